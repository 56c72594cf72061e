cases:
  - name: a new colleague gets a badge
    input: {verification: success, employee: {name: Asha, team: lab}}
    mocks:
      - {step: Issue a badge, input: {name: Asha}, gives: {number: 17}}
    expect:
      output: {badge: {number: 17}}
      path: [Papers in order?, Issue a badge, Hired]
