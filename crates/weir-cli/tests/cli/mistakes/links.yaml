steps:
  - type: parallel
    steps:
      - {name: pack, type: map}
      - {name: ship, type: map, join: paid > 1}
      - {type: repeat, count: 2, steps: [{name: scan, type: map}]}
    links:
      - {name: paid, from: pack, to: ship}
      - {name: paid, from: ship, to: pack}
      - {from: pakc, to: ship}
      - {from: pack, to: scan}
