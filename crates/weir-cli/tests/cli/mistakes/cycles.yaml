steps:
  - type: parallel
    steps:
      - type: sequence
        steps:
          - {name: quote, type: map}
          - {name: sign, type: map}
      - {name: check, type: map}
      - {name: approve, type: map}
      - {name: deliver, type: sequence, steps: [{name: load, type: map}]}
      - {name: wait, type: map}
    links:
      - {from: sign, to: check}
      - {from: check, to: deliver}
      - {from: check, to: approve}
      - {from: approve, to: quote}
      - {from: load, to: deliver}
      - {from: wait, to: wait}
