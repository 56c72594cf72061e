mocks:
  - step: read
    records:
      - {id: 9007199254740993001, name: Ada, updatedAt: 2030-01-01T09:05:00Z}
      - {id: 2, name: Grace, updatedAt: 2030-01-01T09:02:00Z}
  - {step: save}

cases:
  - name: the first run takes everything, and keeps the newest time
    expect:
      calls:
        - {step: read, input: {query: {updatedSince: 1970-01-01T00:00:00Z}}}
        - {step: save, records: [{id: 9007199254740993001}, {id: 2}]}
      state: {contactsSince: 2030-01-01T09:05:00Z}

  - name: with no changes the cursor stays
    state: {contactsSince: 2030-01-01T09:00:00Z}
    mocks: [{step: read, records: []}]
    expect:
      calls: [{step: read, input: {query: {updatedSince: 2030-01-01T09:00:00Z}}}]
      state: {contactsSince: 2030-01-01T09:00:00Z}

  - name: the cursor stays if the CRM breaks off
    state: {contactsSince: 2030-01-01T09:00:00Z}
    mocks: [{step: read, records: [{id: 1, name: Ada, updatedAt: 2030-01-01T09:05:00Z}], fails: http.503}]
    expect: {error: http.503, state: {contactsSince: 2030-01-01T09:00:00Z}}

  - name: the cursor stays if a contact cannot be saved
    state: {contactsSince: 2030-01-01T09:00:00Z}
    mocks: [{step: save, rejects: [{record: {id: 2}, code: sql.constraint}]}]
    expect: {error: sql.constraint, state: {contactsSince: 2030-01-01T09:00:00Z}}
