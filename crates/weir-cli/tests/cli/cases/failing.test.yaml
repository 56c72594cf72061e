flow: order.yaml
mocks:
  - {service: Risk, gives: {risk: 1}}
cases:
  - name: the output differs
    input: &small {id: 7, total: 20}
    mocks: &sound [{step: send, gives: {json: {lines: [{sku: A, qty: 1}, {sku: B, qty: 2}]}}}]
    expect:
      output: {id: 7, answer: {lines: [{sku: A}, {sku: B, qty: "2"}]}}
      reply: {status: "${it < 201}"}

  - name: the path and the calls differ
    input: *small
    mocks: *sound
    expect:
      path: [send, score]
      never: [rest]
      steps: {review: succeeded}
      calls:
        - {step: send, times: 2}
        - {step: send, input: {method: GET}}
        - {step: send, at: [1m]}
      logs: [nothing]
      took: 59m

  - name: the run fails
    input: *small
    mocks: [{step: send, fails: http.500}]

  - name: a call has no mock
    input: *small

  - name: a mock does not fit
    input: *small
    mocks: [{step: send, input: {data: {id: 8}}}]

  - name: the run is left waiting
    input: {id: 7, total: 500}
    stopAfter: 1d
