cases:
  - name: a trip within the budget is booked
    input: {budget: 600}
    expect:
      output: {status: booked, cost: 560.50}
      never: [pay]

  - name: a trip over it is taken back
    input: {budget: 500}
    expect:
      output: {status: "declined: 560.5 is over the budget of 500", cost: 0}
      steps: {book: 2, pay: failed}
      logs: [releasing the hotel, releasing the flight]
