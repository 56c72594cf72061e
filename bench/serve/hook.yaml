# The same work behind a signature and behind the token, so that the difference is the signature's cost.
name: Hook
durable: false
triggers:
  - {type: http, path: /hook/signed, auth: {connection: shop}}
  - {type: http, path: /hook/token}
pipeline:
  input: {event: string, lines: array}
  output: {event: string, total: number}
steps:
  - {type: map, set: {total: "${sum(lines, line => line.qty * line.price)}"}}
