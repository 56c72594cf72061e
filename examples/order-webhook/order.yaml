name: Order
description: Saves each order that the shop announces, and hands it to the ERP.

triggers:
  - {type: http, path: /hooks/orders, auth: {connection: shop}, respond: accepted, idempotencyKey: event}

concurrency: {key: "${order.customer}", limit: 1}

pipeline:
  input: {event: string, order: object}
  output: {document: string}

steps:
  - type: try
    steps:
      - name: save
        type: invoke
        service: system.sql:WriteRecords
        input: {connection: orders, table: orders, key: id, columns: [id, customer, total], records: ["${order}"]}
        retry: &patiently
          count: 7
          initialInterval: ${$$.vars.firstPause}
          backoffRate: 2
          on: [connection, timeout, sql.conflict, http.429, http.5xx, mail.deferred]

      - name: send
        type: invoke
        service: system.http:Request
        input:
          connection: erp
          method: POST
          url: /orders
          # The same in every attempt, also after a crash, so the ERP can tell a repeat.
          headers: {Idempotency-Key: "${$$.step.key}"}
          data: ${order}
        output: {json: booked}
        retry: *patiently

    catch:
      - name: alert
        type: invoke
        service: system.mail:Send
        input:
          connection: mail
          to: ${$$.vars.operators}
          subject: Order ${order.id} has not reached the ERP
          text: |
            ${$$.error.message}

            To try again: weir runs retry ${$$.run.id}
        retry: *patiently
      - type: throw

  - {type: map, set: {document: "${booked.document}"}}
