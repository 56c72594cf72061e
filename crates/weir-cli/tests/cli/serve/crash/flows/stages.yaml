triggers: [{type: http, path: /stages, respond: accepted}]
pipeline:
  input: {job: string}
  output: {got: object}
steps:
  - type: stages
    levels:
      - - name: Open
          steps:
            - {type: invoke, service: Ask, input: {call: open}, output: {ticket: got.open}}
      - - name: Large
          condition: size > 1
          steps:
            - {type: invoke, service: Ask, input: {call: "large ${size}"}, output: {ticket: got.large}}
        - name: Small
          else: true
          steps:
            - {type: invoke, service: Ask, input: {call: "small ${size}"}, output: {ticket: got.small}}
      - - name: Close
          steps:
            - {type: invoke, service: Ask, input: {call: close}, output: {ticket: got.close}}
    loops: [{from: Large, to: Large, in: [1, 2, 3], item: size}]
  - {type: invoke, service: Tally, input: {list: "ends of ${job}", item: end}, output: {items: got.ends}}
