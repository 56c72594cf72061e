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
        next: Wait
      Wait:
        steps: [{type: receive, signal: go, key: "${job}.${visit}", into: signal}]
        branches: [{condition: visit < 2, next: Visit}]
        next: Leave
      Leave:
        steps: [{type: map, set: {got.signal: "${signal}"}}]
  - {type: invoke, service: Ask, input: {call: end}, output: {ticket: got.end}}
