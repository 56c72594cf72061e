cases:
  - name: each line is priced by the inner flow
    input: {order: {lines: [{qty: 2, price: 3}, {qty: 1, price: 5}]}}
    mocks:
      - {step: Line, gives: {total: 10}}
    expect:
      calls: [{step: Line, inputs: [{line: {qty: 2}}, {line: {qty: 1}}]}]
