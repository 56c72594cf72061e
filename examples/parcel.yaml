# weir run examples/parcel.yaml --input '{"kg": 3, "value": 900}' --trace trace.jsonl
name: Parcel
description: Prices a parcel. Two conditions, an else and a plain stage share one level, each with a stage behind it.

pipeline:
  input: {kg: number, value: number}
  output: {price: number, labels: array}

steps:
  - type: stages
    levels:
      - - name: Start
          steps: [{name: open, type: map, set: {price: 5, labels: []}}]

      - - name: Heavy
          condition: {name: isHeavy, type: script, code: kg > 20}
          steps: [{name: surcharge, type: map, set: {price: "${price + 12}"}}]
        # It stands above Valuable, and still yields to it.
        - name: Ordinary
          else: true
          steps: [{name: discount, type: map, set: {price: "${price - 0.50}"}}]
        - name: Always
          steps: [{name: toll, type: map, set: {price: "${price + 0.20}"}}]
        - name: Valuable
          condition: {name: isValuable, type: script, code: value > 500}
          steps: [{name: insure, type: map, set: {price: "${price + value / 100}"}}]

      - - after: [Heavy]
          steps: [{name: markHeavy, type: map, set: {labels: "${append(labels, 'two people')}"}}]
        - after: [Ordinary]
          steps: [{name: markOrdinary, type: map, set: {labels: "${append(labels, 'leave at the door')}"}}]
        - after: [Always]
          steps: [{name: address, type: map, set: {labels: "${append(labels, 'address')}"}}]
        - after: [Valuable]
          steps: [{name: markValuable, type: map, set: {labels: "${append(labels, 'signature')}"}}]
