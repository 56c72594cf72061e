triggers: [{type: http, path: /parallel, respond: accepted}]
pipeline:
  input: {job: string}
  output: {got: object}
steps:
  - type: parallel
    suppressJoinFailure: true
    steps:
      - {name: left, type: invoke, service: Ask, input: {call: left}, output: {ticket: got.left}}
      - {name: right, type: invoke, service: Ask, input: {call: right}, output: {ticket: got.right}}
      - {name: joined, type: invoke, service: Ask, input: {call: joined}, output: {ticket: got.joined}}
      - {name: dead, type: invoke, service: Ask, input: {call: dead}, output: {ticket: got.dead}}
    links:
      - {from: left, to: joined}
      - {from: right, to: joined}
      - {from: left, to: dead, condition: "false"}
  - {type: invoke, service: Ask, input: {call: end}, output: {ticket: got.end}}
