triggers: [{type: http, path: /states, respond: accepted}]
pipeline:
  input: {job: string}
  output: {got: object}
steps:
  - {type: map, set: {visit: 0}}
  - type: states
    states:
      Visit:
        steps:
          - {type: map, set: {visit: "${visit + 1}"}}
          - {type: invoke, service: Ask, input: {call: "visit ${visit}"}, output: {ticket: got.visit}}
        branches: [{condition: visit < 3, next: Visit}]
        next: Wait
      Wait:
        steps: [{type: receive, signal: go, key: "${job}"}]
        next: Leave
      Leave:
        steps:
          - {type: invoke, service: Ask, input: {call: leave}, output: {ticket: got.leave}}
  - {type: invoke, service: Tally, input: {list: "ends of ${job}", item: end}, output: {items: got.ends}}
