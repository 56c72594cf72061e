description: Calls the partner, and shows it the tickets of earlier calls.
pipeline:
  input: {job: string?, call: string, got: object?}
  output: {ticket: string}
steps:
  - type: invoke
    service: system.http:Request
    input: {connection: partner, url: ask, method: POST, timeout: 600, data: "|${job}|${call}|${$$.step.key}|${got}|"}
    output: {body: ticket}
