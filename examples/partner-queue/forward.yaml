name: Forward
description: Posts each payment to the partner as XML, in order for each customer.

triggers:
  - {type: nats, connection: events, stream: PAYMENTS, backlog: 1000}

concurrency: {key: "${customer}", limit: 1}

pipeline:
  input: {id: int, customer: int, amount: number}
  output: {status: int}

steps:
  - name: enrich
    type: invoke
    service: system.sql:Query
    input:
      connection: customers
      sql: select name, currency from customers where id = :customer
      params: {customer: "${customer}"}
    output: {row: payer}
    # An outage is waited out, for a day. Any other error sets the payment aside.
    retry: &patiently
      count: 1440
      initialInterval: ${$$.vars.firstPause}
      maxInterval: ${$$.vars.longestPause}
      backoffRate: 2
      on: [connection, timeout, http.429, http.5xx]

  - {type: throw, condition: payer == null, code: unknownCustomer, message: "there is no customer ${customer}"}

  - name: shape
    type: map
    set:
      payment:
        "@id": ${id}
        payer: ${payer.name}
        amount: {"@currency": "${payer.currency}", "#text": "${amount}"}

  - name: post
    type: invoke
    service: system.http:Request
    input:
      connection: partner
      method: POST
      url: /payments
      # The same in every attempt, also after a crash, so the partner can tell a repeat.
      headers: {Idempotency-Key: "${$$.step.key}"}
      data: "${jsonToXml({payment: payment})}"
    retry: *patiently
