steps:
  - type: parallel
    steps:
      - {name: order, type: map}
      - type: loop
        in: [1, 2]
        item: line
        steps:
          - {name: pick, type: map}
          - {name: pack, type: map}
      - type: try
        steps: [{name: charge, type: map}]
        catch: [{name: remind, type: map}]
      - {type: sequence, retry: {count: 3}, steps: [{name: send, type: map}]}
      - {name: close, type: map, join: sent && billed}
    links:
      - {from: pack, to: close}
      - {from: pick, to: pack}
      - {from: order, to: remind}
      - {from: remind, to: charge}
      - {name: sent, from: send, to: close}
      - {from: order, to: charge}
      - {from: order, to: charge, condition: paid}
