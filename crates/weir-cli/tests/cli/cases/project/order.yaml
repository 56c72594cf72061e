name: Order
triggers:
  - {type: http, method: PUT, path: /orders}
  - {type: cron, schedule: "0 2 * * *", input: {id: 0, total: 1}}
steps:
  - {name: cursor, type: invoke, service: "system.state:Get", input: {key: seen, default: 0}, output: {value: seen}}
  - {type: reply, status: 202, headers: {X-Order: "${id}"}, body: {id: "${id}"}}
  - {name: score, type: invoke, service: Risk, input: {total: "${total}"}}
  - name: review
    type: sequence
    condition: total > $$.vars.limit
    steps:
      - {name: approval, type: receive, signal: approved, key: "order ${id}", into: approval, timeout: 3d}
  - name: send
    type: invoke
    service: system.http:Request
    input: {url: "https://erp.invalid/orders/${id}", method: POST, data: {id: "${id}", key: "${$$.step.key}"}}
    output: {json: answer}
    timeout: 10s
    retry: {count: 2, initialInterval: 1s, backoffRate: 2}
    undo: [{name: takeBack, type: invoke, service: "system.utils:Log", input: {message: "taking back"}}]
  - {name: rest, type: wait, for: 1h}
  - {type: invoke, service: "system.state:Set", input: {key: seen, value: "${seen + 1}"}}
  - {type: map, set: {at: "${now()}", trigger: "${$$.trigger}", request: "${$$.request}"}}
