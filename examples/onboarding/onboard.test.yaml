mocks:
  - {step: check, gives: {json: {complete: true}}}
  - {service: "system.mail:Send"}
  - {step: remove}
  - {step: create, after: 2s}

cases:
  - name: an approval on the first day needs no reminder
    input: &asha {name: Asha Rao, login: asha, role: Engineer, manager: lena@example.com}
    signals: [{signal: decided, data: {choice: Approve}, after: 5h}]
    expect:
      output: {outcome: onboarded}
      never: [remind, remove]
      calls:
        - {step: ask, times: 1, input: {to: lena@example.com}}
        - {step: create, at: [5h, 5h, 5h]}

  - name: the manager is reminded once, and has three days
    input: *asha
    expect:
      output: {outcome: unanswered}
      took: 3d
      calls: [{step: remind, at: [2d]}, {step: create, times: 0}]

  - name: a rejection after the reminder makes no account
    input: *asha
    signals: [{signal: decided, data: {choice: Reject}, after: 2d 23h}]
    expect: {output: {outcome: rejected}, path: [ask, remind], never: [create]}

  - name: without documents nobody is asked
    input: *asha
    mocks: [{step: check, gives: {json: {complete: false}}}]
    expect: {output: {outcome: documents missing}, never: [ask]}

  - name: when one account fails the others are removed, though they took longer
    input: *asha
    signals: [{signal: decided, data: {choice: Approve}}]
    mocks: [{step: create, input: {url: /chat/asha}, fails: http.409}]
    expect:
      error: http.409
      calls: [{step: remove, inputs: [{url: /payroll/asha}, {url: /mailbox/asha}]}]
