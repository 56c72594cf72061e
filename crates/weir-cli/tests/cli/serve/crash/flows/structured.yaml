triggers: [{type: http, path: /structured, respond: accepted}]
pipeline:
  input: {job: string}
  output: {got: object}
steps:
  - {type: invoke, service: Ask, input: {call: first}, output: {ticket: got.first}}
  - type: loop
    in: [a, b, c]
    item: letter
    concurrency: 2
    collect: {value: "${got.pass}", into: passes}
    steps:
      - {type: invoke, service: Ask, input: {call: "pass ${letter}"}, output: {ticket: got.pass}}
  - {type: map, set: {got.passes: "${passes}"}}
  - type: try
    steps:
      - type: sequence
        steps:
          - {type: invoke, service: Ask, input: {call: book}, output: {ticket: got.book}}
        undo:
          - {type: invoke, service: Ask, input: {call: unbook}, output: {ticket: got.unbook}}
      - {type: wait, for: 20ms}
      - {type: throw, code: full}
    catch: [{type: compensate}]
    finally:
      - {type: invoke, service: Ask, input: {call: finally}, output: {ticket: got.finally}}
  - {type: invoke, service: system.file:Copy, input: {from: rows.jsonl, to: "out/${job}.copy"}}
  - {type: invoke, service: system.file:Move, input: {from: "out/${job}.copy", to: "out/${job}.moved"}}
  - {type: invoke, service: Tally, input: {list: "ends of ${job}", item: end}, output: {items: got.ends}}
