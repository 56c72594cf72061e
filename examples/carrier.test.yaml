cases:
  - name: a light parcel at home is a letter
    input: {country: de, kg: 1}
    expect: {output: {label: DE by letter}, path: [Home, letter, Merge], never: [Abroad, van]}

  - name: a heavy one abroad goes by sea
    input: {country: NZ, kg: 80}
    expect: {output: {label: NZ by sea}, steps: {Home: skipped, print: 1}}
