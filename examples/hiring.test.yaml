cases:
  - name: good documents are approved
    input: {name: Asha, verification: success}
    expect: {output: {status: Asha starts on Monday}, path: [Decide, Approved]}

  - name: bad ones are rejected
    input: {name: Asha, verification: failure}
    expect: {error: rejected}
