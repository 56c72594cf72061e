flow: Order
cases:
  - name: slips
    inptu: {}
    now: tomorrow
    input: {price: "${cost}"}
    files: {../out.csv: a, in.csv: {from: nowhere.csv}}
    mocks:
      - {step: sned}
      - {step: rest}
      - {service: "system.http:Requets"}
      - {gives: {}}
      - {step: send, input: {ulr: x}, gives: {jsno: 1}, fails: connection}
      - {step: send, records: [], after: soon, when: "1 +"}
    expect:
      output: {}
      error: timeout
      steps: {send: faild}
  - name: slips
