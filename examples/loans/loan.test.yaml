cases:
  - name: a small loan is approved at once
    signals:
      - signal: client.apply
        data:
          body: ${xml('<apply xmlns="urn:example:loans"><id>17</id><amount>2500</amount></apply>')}
    expect:
      reply: {body: {body: "${xpathText(it, '.') == 'approved'}"}}
      never: [Review]

  - name: a large one lapses after 30 days
    signals:
      - signal: client.apply
        data:
          body: ${xml('<apply xmlns="urn:example:loans"><id>17</id><amount>90000</amount></apply>')}
    expect: {path: [Refer, Answer, Lapsed], took: 30d}
