name: Onboard
description: Checks a new colleague's documents, asks their manager, and makes their accounts.

triggers:
  - {type: http, path: /onboarding, auth: {connection: portal}, respond: accepted}

pipeline:
  input: {name: string, login: string, role: string, manager: string}
  output: {outcome: string}

steps:
  - name: check
    type: invoke
    service: system.http:Get
    input: {connection: records, url: "/documents/${urlEncode(login)}"}
    output: {json: documents}
    retry: &again {count: 5, initialInterval: 10s, backoffRate: 2, on: [connection, timeout, http.5xx, mail.deferred]}
  - {type: map, set: {outcome: documents missing}}
  - {type: exit, condition: "!documents.complete", signal: SUCCESS}

  - type: invoke
    service: system.approval:Link
    input:
      signal: decided
      question: Shall ${name} get accounts?
      details: {Role: "${role}", Login: "${login}"}
      validFor: ${$$.vars.patience}

  - type: scope
    steps:
      - name: ask
        type: invoke
        service: system.mail:Send
        input: {connection: mail, to: "${manager}", subject: "Please decide on ${name}", text: "${link}"}
        retry: *again
      - type: pick
        choices:
          - {signal: decided, into: decision, steps: [{type: map, set: {outcome: rejected}}]}
          - {for: "${$$.vars.patience}", steps: [{type: map, set: {outcome: unanswered}}]}
    events:
      - for: ${$$.vars.remindAfter}
        steps:
          - name: remind
            type: invoke
            service: system.mail:Send
            input: {connection: mail, to: "${manager}", subject: "Reminder: ${name} is waiting", text: "${link}"}
            retry: *again
  - {type: exit, condition: "decision.choice != 'Approve'", signal: SUCCESS}

  # If one fails, the other two still finish, and are then undone.
  - type: parallel
    onFailure: finish
    steps:
      - {name: mailbox, type: invoke, service: Account, input: {system: mailbox}}
      - {name: chat, type: invoke, service: Account, input: {system: chat}}
      - {name: payroll, type: invoke, service: Account, input: {system: payroll}}
  - {type: map, set: {outcome: onboarded}}
