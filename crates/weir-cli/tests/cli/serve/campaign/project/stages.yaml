triggers: [{type: http, path: /stages, respond: accepted}]
pipeline:
  input: {job: string}
  output: {got: object}
steps:
  - type: stages
    levels:
      - - {name: Open, steps: []}
      - - name: Large
          condition: size > 1
          steps: [{type: invoke, service: Ask, input: {call: large}, output: {ticket: got.large}}]
        - name: Small
          else: true
          steps: [{type: invoke, service: Ask, input: {call: small}, output: {ticket: got.small}}]
    loops: [{from: Large, to: Large, in: [1, 2], item: size}]
  - {type: invoke, service: Ask, input: {call: end}, output: {ticket: got.end}}
