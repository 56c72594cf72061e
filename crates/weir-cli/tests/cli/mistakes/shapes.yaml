steps:
  - type: states
    states:
      Decide:
        branches: [{condition: verified, next: Verified and  Approved}]
      Verified and Approved: {}
  - type: stages
    levels:
      - - {name: Read}
      - - {name: Check, condition: {type: wait, for: 1s}}
      - - {name: Write, after: [Read]}
    loops:
      - {from: Read, to: Check, in: [1], item: row}
      - {from: Check, to: Write, in: [1], item: cell}
