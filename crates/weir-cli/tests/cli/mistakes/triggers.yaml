pipeline:
  input: {shop: string, limit: int?}
triggers:
  - {type: webhook, path: /orders}
  - {type: http, method: PSOT, path: orders, zone: UTC}
  - {type: http, path: "/orders/{id}", auth: none}
  - {type: http, path: /api/v1/runs/new, auth: {conection: shop}}
  - {type: http, path: /orders/:id/lines/:id, auth: basic}
  - {type: http, paht: /orders}
  - {type: cron, schedule: "30 25 * * *", zone: Europe/Berln, input: {shop: a, limit: many}}
  - {type: cron, schedule: "0 0 30 2 *", zone: CEST+1, input: {shop: "${now()}"}}
  - {type: cron, schedule: daily}
  - {type: cron, every: 5m, input: {shop: a}}
  - {type: interval, every: 30, input: {shop: a}}
  - {type: folder, path: inbox/*.csv, marker: done, input: {shop: a, name: b}}
  - {type: folder, path: inbox, pattern: "[a", stableFor: long, input: {shop: a}}
  - {type: nats, stream: a.b, subject: "a.>.b", consumer: "${shop}", backlog: 0}
steps: []
