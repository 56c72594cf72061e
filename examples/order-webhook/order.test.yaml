mocks:
  - {step: save}
  - {step: send, gives: {json: {document: SO-1}}}
  - {step: alert}

cases:
  - name: an order is saved and sent with every digit
    input: &event
      event: evt_1
      order: &order {id: 9999999999999999991, customer: 1234567890123456789, total: 7.69}
    expect:
      output: {document: SO-1}
      path: [save, send]
      never: [alert]
      calls:
        - {step: save, input: {records: [*order]}}
        - {step: send, input: {data: *order}}

  - name: a busy ERP is asked again after ever longer pauses
    input: *event
    mocks: [{step: send, fails: http.503, times: 3}]
    expect:
      output: {document: SO-1}
      calls: [{step: save, times: 1}, {step: send, at: [0s, 30s, 1m 30s, 3m 30s]}]

  - name: the operators are told when the retries run out
    input: *event
    mocks: [{step: send, fails: connection}]
    expect:
      error: connection
      took: 1h 3m 30s
      calls:
        - {step: send, times: 8}
        - {step: alert, times: 1, input: {subject: Order 9999999999999999991 has not reached the ERP}}

  - name: an order that the ERP refuses is not sent again
    input: *event
    mocks: [{step: send, fails: http.422}]
    expect:
      error: http.422
      calls: [{step: send, times: 1}, {step: alert, times: 1}]
