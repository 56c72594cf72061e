triggers: [{type: http, path: /stream, respond: accepted}]
pipeline:
  input: {job: string}
  output: {got: object}
steps:
  - {type: invoke, service: Ask, input: {call: before}, output: {ticket: got.before}}
  - type: stream
    components:
      read: {type: invoke, service: system.file:ReadRecords, input: {path: rows.jsonl}}
      work:
        type: sequence
        steps:
          - type: sequence
            condition: n % 50 == 0
            steps:
              - {type: invoke, service: Ask, input: {job: "${$$.parent.job}", call: "row ${n}"}}
              # The API shows this list as of the last checkpoint.
              - {type: invoke, service: Tally, input: {list: "${$$.parent.job}", item: "${ticket}"}}
              - {type: sequence, condition: n % 150 == 0, steps: [{type: sequence, checkpoint: true, steps: []}]}
          - {type: map, replace: {n: "${n}", text: "${text}"}}
      aside:
        type: invoke
        service: Ask
        input: {job: "${$$.parent.job}", call: "aside ${n}"}
        condition: n % 100 == 7
        concurrency: 3
      lines: {type: invoke, service: system.file:WriteRecords, input: {path: "out/${$$.parent.job}.jsonl"}}
      table: {type: invoke, service: system.file:WriteRecords, input: {path: "out/${$$.parent.job}.csv"}}
      packed: {type: invoke, service: system.file:WriteRecords, input: {path: "out/${$$.parent.job}.csv.gz"}}
      drained: {type: control}
      tell:
        type: sequence
        steps:
          - {type: invoke, service: Tally, input: {list: "${$$.parent.job}"}, output: {items: got.rows}}
          - {type: invoke, service: Ask, input: {job: "${$$.parent.job}", call: drained}}
    wires:
      - read -> work -> lines -> drained -> tell
      - work -> table -> drained
      - work -> packed
      - read -> aside
  - {type: invoke, service: Tally, input: {list: "${job}"}, output: {items: got.rows}}
  - {type: invoke, service: Ask, input: {call: after}, output: {ticket: got.after}}
  - {type: invoke, service: Tally, input: {list: "ends of ${job}", item: end}, output: {items: got.ends}}
