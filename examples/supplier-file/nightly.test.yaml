mocks:
  - {step: read, records: [{sku: A-1, name: Bolt, price: "7.69"}, {sku: A-2, name: Nut, price: "-1"}]}
  - {step: load, rejects: [{record: {sku: A-2}, code: sql.constraint}]}
  - {service: system.sql:Execute}
  - {service: system.file:WriteRecords}
  - {service: system.file:Move}
  - {service: system.mail:Send}

cases:
  - name: good rows are loaded and bad ones kept
    now: 2030-01-31T01:30:00Z
    expect:
      output: {loaded: 1, rejected: 1}
      path: [prepare, swap, archive, report]
      calls:
        - {step: rejects, records: [{value: {sku: A-2}, error: {code: sql.constraint}}]}
        - {step: archive, input: {to: 2030-01-31/023000-products.zip}}
        - {step: report, input: {subject: "Supplier file: 1 loaded, 1 rejected"}}

  - name: an empty file leaves the products as they are
    mocks: [{step: read, records: []}]
    expect: {error: emptyFile, path: [alert], never: [swap, archive]}

  - name: a file that is mostly bad leaves the products as they are
    mocks: [{step: read, records: [{sku: A-1, name: Bolt, price: "7.69"}, {sku: A-2, price: "7,69"}, {sku: A-2, price: "1,50"}]}]
    expect: {error: badFile, path: [alert], never: [swap, archive]}

  - name: a database that is away for the swap is waited for
    mocks: [{step: swap, fails: connection, times: 1}]
    expect: {output: {loaded: 1}, took: 15m, never: [alert]}

  - name: a half-uploaded file is waited for
    mocks: [{step: read, fails: file.archive, times: 2}]
    expect: {output: {loaded: 1}, took: 30m, steps: {prepare: 3, swap: 1}}

  - name: a file that keeps breaking off is never swapped in
    mocks: [{step: read, records: [{sku: A-1, name: Bolt, price: "7.69"}], fails: connection}]
    expect: {error: connection, took: 2h, path: [alert], never: [swap]}
