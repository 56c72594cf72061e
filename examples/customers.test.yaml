mocks:
  - {step: fetch, gives: {json: {name: " ${after(url, 'customers/')} "}}, after: 1s}

cases:
  - name: pages are followed past a busy server
    input: &crm {api: "https://crm.example.com", token: secret}
    mocks:
      - step: list
        answers:
          - gives: {json: {ids: [7, 8], next: p2}}
          - fails: {code: http.429, data: {retryAfter: 30s}}
          - gives: {json: {ids: [9]}}
    expect:
      output: {customers: [{id: 7, name: "7"}, {id: 8, name: "8"}, {id: 9, name: "9"}]}
      calls:
        - step: list
          inputs: [{query: {cursor: null}}, {query: {cursor: p2}}, {query: {cursor: p2}}]
          at: [0s, 0s, 30s]
      took: 31s

  - name: a customer that never comes is given up after five attempts
    input: *crm
    mocks:
      - {step: list, gives: {json: {ids: [7]}}}
      - {step: fetch, hangs: true}
    expect:
      error: {code: timeout, step: fetch}
      calls: [{step: fetch, times: 5}]
