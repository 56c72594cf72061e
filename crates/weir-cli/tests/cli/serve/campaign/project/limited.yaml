concurrency: {key: "${number(split(job, '-')[1]) % 4}", limit: 2}
triggers: [{type: http, path: /limited, respond: accepted}]
pipeline:
  input: {job: string}
  output: {got: object}
steps:
  - {type: invoke, service: Ask, input: {call: enter}, output: {ticket: got.enter}}
  - {type: wait, for: 10ms}
  - {type: invoke, service: Ask, input: {call: end}, output: {ticket: got.end}}
