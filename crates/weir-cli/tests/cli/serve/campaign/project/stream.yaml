triggers: [{type: http, path: /stream, respond: accepted}]
pipeline:
  input: {job: string}
  output: {got: object}
steps:
  - type: stream
    components:
      rows: {type: loop, in: [1, 2, 3], item: n, steps: [{type: emit, value: {job: "${job}", n: "${n}"}}]}
      work:
        type: sequence
        steps:
          - {type: invoke, service: Ask, input: {call: "row ${n}"}}
          - {type: invoke, service: system.state:Get, input: {key: "${job}", default: []}}
          - {type: invoke, service: system.state:Set, input: {key: "${job}", value: "${append(value, ticket)}"}}
          - {type: sequence, condition: n == 2, checkpoint: true, steps: []}
      drained: {type: control}
      tell: {type: invoke, service: Ask, input: {job: "${$$.parent.job}", call: drained}}
    wires: [rows -> work -> drained -> tell]
  - {type: invoke, service: system.state:Get, input: {key: "${job}"}, output: {value: got.rows}}
  - {type: invoke, service: Ask, input: {call: end}, output: {ticket: got.end}}
