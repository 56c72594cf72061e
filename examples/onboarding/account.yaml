name: Account
description: Makes one account, and removes it again if the run goes on to fail.

pipeline:
  input: {system: string, login: string, name: string}
  output: {}

steps:
  - name: create
    type: invoke
    service: system.http:Request
    input: {connection: accounts, method: PUT, url: &account "/${system}/${urlEncode(login)}", data: {name: "${name}"}}
    retry: &again {count: 5, initialInterval: 10s, backoffRate: 2, on: [connection, timeout, http.5xx]}
    undo:
      - name: remove
        type: invoke
        service: system.http:Request
        input: {connection: accounts, method: DELETE, url: *account, accept: [404]}
        retry: *again
