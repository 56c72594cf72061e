name: SyncContacts
description: Copies the contacts that have changed in the CRM to the warehouse
triggers: [{type: interval, every: 5m}]
concurrency: {limit: 1, overflow: skip}
steps:
  - type: invoke
    service: system.state:Get
    input: {key: contactsSince, default: 1970-01-01T00:00:00Z}
    output: {value: since}

  - type: scope
    variables: {newest: "${since}"}
    steps:
      - type: stream
        into: counts
        components:
          read:
            type: invoke
            service: system.http:ReadPages
            input:
              connection: crm
              url: /contacts
              query: {updatedSince: "${since}"}
              items: json.contacts
              by: cursor
              next: json.next
          note: {type: map, set: {newest: "${max([newest, updatedAt])}"}}
          save:
            type: invoke
            service: system.sql:WriteRecords
            input: {connection: warehouse, table: contacts, key: id, columns: [id, name, email]}
        wires: [read -> note -> save]

      # Reached only if every page was read and every contact saved.
      - {name: advance, type: invoke, service: system.state:Set, input: {key: contactsSince, value: "${newest}"}}
