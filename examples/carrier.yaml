# weir run examples/carrier.yaml --input '{"country": "DE", "kg": 1}'
name: Carrier
description: Splits twice into four ways to ship, of which exactly one runs, and merges them again.

pipeline:
  input: {country: string, kg: number}
  output: {label: string}

steps:
  - type: stages
    levels:
      - - {name: Start, steps: [{type: map, set: {country: "${upper(country)}"}}]}

      - - {name: Home, condition: country == 'DE'}
        - {name: Abroad, else: true}

      - - {after: [Home], condition: kg <= 2, steps: [{name: letter, type: map, set: {way: letter}}]}
        - {after: [Home], else: true, steps: [{name: van, type: map, set: {way: van}}]}
        - {after: [Abroad], condition: kg <= 30, steps: [{name: air, type: map, set: {way: air}}]}
        - {after: [Abroad], else: true, steps: [{name: sea, type: map, set: {way: sea}}]}

      - - {name: Merge, steps: [{name: print, type: map, set: {label: "${country} by ${way}"}}]}
