mocks:
  - {step: enrich, gives: {row: {name: R&D <Labs>, currency: CHF}}}
  - {step: post, gives: {status: 201}}

cases:
  - name: a payment is posted as XML, with every digit and its text escaped
    input: &payment {id: 9007199254740993001, customer: 7, amount: 7.69}
    expect:
      output: {status: 201}
      calls:
        - {step: enrich, input: {params: {customer: 7}}}
        - step: post
          input:
            data: <payment id="9007199254740993001"><payer>R&amp;D &lt;Labs&gt;</payer><amount currency="CHF">7.69</amount></payment>

  - name: the partner is down for an hour
    input: *payment
    mocks: [{step: post, fails: connection, times: 63}]
    expect:
      output: {status: 201}
      took: 1h 15s
      calls: [{step: enrich, times: 1}, {step: post, times: 64}]

  - name: a payment that the partner rejects is set aside at once
    input: *payment
    mocks: [{step: post, gives: {status: 422}}]
    expect: {error: http.422, calls: [{step: post, times: 1}]}

  - name: a payment of an unknown customer is set aside
    input: *payment
    mocks: [{step: enrich, gives: {row: null}}]
    expect: {error: unknownCustomer, never: [post]}

  - name: a message that is no payment is set aside
    input: {body: "{not json"}
    expect: {error: input, never: [enrich]}
