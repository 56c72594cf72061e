# weir run examples/customers.yaml --input '{"api": "https://crm.example.com", "token": "..."}'
name: Customers
description: >-
  Pages through GET /customers, which answers {"ids": [...], "next": CURSOR}, and then fetches each
  customer, eight at a time.

pipeline:
  input: {api: string, token: string}
  output: {customers: array}

steps:
  - {type: map, set: {ids: [], page: null}}

  - type: repeat
    until: page.next == null
    steps:
      - name: list
        type: invoke
        service: system.http:Get
        input:
          url: ${api}/customers
          query: {cursor: "${page.next}"}
          auth: {type: bearer, token: "${token}"}
        output: {json: page}
        retry: &patiently
          count: 4
          initialInterval: 200ms
          backoffRate: 2
          jitter: true
          on: [connection, timeout, http.429, http.5xx]
      - {type: map, set: {ids: "${concat(ids, page.ids)}"}}

  - type: loop
    in: ${ids}
    item: id
    concurrency: 8
    collect:
      value: {id: "${id}", name: "${trim(customer.name)}"}
      into: customers
    steps:
      - name: fetch
        type: invoke
        service: system.http:Get
        input:
          url: ${api}/customers/${urlEncode(id)}
          auth: {type: bearer, token: "${token}"}
        output: {json: customer}
        timeout: 10s
        retry: *patiently
