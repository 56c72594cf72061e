flow: load.yaml
cases:
  - name: a source and a sink are mocked
    mocks:
      - {step: read, records: [{n: 1}, {n: 2}]}
      - {service: "system.file:WriteRecords"}
      - {step: again}
    expect:
      output: {counts: {read: {out: 2}}}
      path: [double, write, done, again]
      calls: [{step: write, times: 1, records: [{n: 2}, {n: 4}]}, {step: rejects, records: []}]

  - name: a sink rejects one record of many
    mocks:
      - {step: read, records: "${map(range(0, 2000), n => {n: n})}"}
      - {step: write, rejects: [{record: {n: 14}, code: full}]}
      - {step: rejects}
    expect:
      output: {counts: {write: {out: 1999, errors: 1}}}
      never: [again]
      calls: [{step: rejects, records: [{value: {n: 14}, error: {code: full}}]}]

  - name: a source breaks off
    mocks:
      - {step: read, records: [{n: 1}], fails: connection}
      - {service: "system.file:WriteRecords"}
    expect: {error: connection, steps: {double: 1}}

  - name: real files are read and written
    files: {in.csv: {from: numbers.csv}}
    expect:
      files: {out.csv: "n\n6\n", other.csv: null}
