name: SupplierFile
description: Replaces the table of products by the supplier's file, once all of that has been loaded
triggers:
  - {type: cron, schedule: "30 2 * * *", zone: Europe/Berlin, missed: latest}
concurrency: {limit: 1}
pipeline: {output: {loaded: int, rejected: int}}

steps:
  - {type: map, set: {night: "${formatDate(now(), '%Y-%m-%d/%H%M%S', 'Europe/Berlin')}"}}
  - type: try
    steps:
      - type: sequence
        description: A file that is missing or half uploaded may be whole a little later
        retry:
          count: 8
          initialInterval: ${$$.vars.pause}
          on: [file.notFound, file.archive, file.changed, connection, timeout]
        steps:
          - name: prepare
            type: invoke
            service: system.sql:Execute
            input:
              connection: shop
              sql: [drop table if exists products_next, create table products_next (like products including all)]
          - type: stream
            into: counts
            components:
              read:
                type: invoke
                service: system.file:ReadRecords
                input: {connection: supplier, path: products.zip}
                mustFinish: true
              load:
                type: invoke
                service: system.sql:WriteRecords
                input: {connection: shop, table: products_next, key: sku}
              rejects:
                type: invoke
                service: system.file:WriteRecords
                input: {connection: archive, path: "${$$.parent.night}-rejects.jsonl"}
            wires: [read -> load, read.error -> rejects, load.error -> rejects]

      - {type: map, set: {loaded: "${counts.load.out}", rejected: "${counts.rejects.in}"}}
      - {type: throw, condition: loaded == 0, code: emptyFile, message: the file has no good row}
      - {type: throw, condition: rejected > loaded, code: badFile, message: "${rejected} rows are rejected, and only ${loaded} are good"}
      - name: swap
        type: invoke
        service: system.sql:Execute
        retry: &patiently {count: 8, initialInterval: "${$$.vars.pause}", on: [connection, timeout, sql.conflict, mail.deferred]}
        input: {connection: shop, sql: call swap_products()}
      - name: archive
        type: invoke
        service: system.file:Move
        retry: *patiently
        input:
          fromConnection: supplier
          from: products.zip
          toConnection: archive
          to: ${night}-products.zip
          overwrite: true
    catch:
      - name: alert
        type: invoke
        service: system.mail:Send
        retry: *patiently
        input: {connection: mail, to: "${$$.vars.team}", subject: Supplier file failed, text: "${$$.error.message}"}
      - {type: throw}

  - name: report
    type: invoke
    service: system.mail:Send
    retry: *patiently
    input:
      connection: mail
      to: ${$$.vars.team}
      subject: "Supplier file: ${loaded} loaded, ${rejected} rejected"
      text: The file and its rejects are archived as ${night}.
