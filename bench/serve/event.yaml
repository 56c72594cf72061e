# A webhook as it is used: each event is recorded under its key before it is acknowledged.
# The load repeats one request, so the key is made up here.
name: Event
triggers:
  - {type: http, path: /hook/recorded, auth: {connection: shop}, respond: accepted, idempotencyKey: uuid()}
steps:
  - {type: map, replace: {total: "${sum(lines, line => line.qty * line.price)}"}}
