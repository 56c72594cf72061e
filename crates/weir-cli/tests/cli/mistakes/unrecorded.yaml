durable: false
triggers:
  - {type: http, path: /orders, idempotencyKey: id}
  - {type: interval, every: 1m, missed: all}
  - {type: folder, path: inbox}
steps: []
