triggers: [{type: http, path: /structured, respond: accepted}]
pipeline:
  input: {job: string}
  output: {got: object}
steps:
  - type: loop
    in: [a, b]
    item: letter
    concurrency: 2
    collect: {value: "${got.pass}", into: passes}
    steps: [{type: invoke, service: Ask, input: {call: "pass ${letter}"}, output: {ticket: got.pass}}]
  - {type: map, set: {got.passes: "${passes}"}}
  - type: try
    steps:
      - type: sequence
        steps: [{type: invoke, service: Ask, input: {call: book}, output: {ticket: got.book}}]
        undo: [{type: invoke, service: Ask, input: {call: unbook}, output: {ticket: got.unbook}}]
      # Every other run leaves memory here, and any node may wake it.
      - {type: wait, for: "${number(split(job, '-')[1]) % 2 == 1 ? 3000 : 20}"}
      - {type: throw, code: full}
    catch: [{type: compensate}]
  - {type: invoke, service: Ask, input: {call: end}, output: {ticket: got.end}}
