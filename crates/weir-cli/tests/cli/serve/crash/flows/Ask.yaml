description: Calls the partner, and shows it the tickets of earlier calls.
pipeline:
  input: {job: string?, call: string, got: object?}
  output: {ticket: string}
steps:
  - type: invoke
    service: system.http:Request
    input:
      method: POST
      url: ${$$.vars.partner}
      timeout: 600
      data: {job: "${job}", call: "${call}", key: "${$$.step.key}", got: "${got}"}
    output: {body: ticket}
