cases:
  - name: the supplier's path leaves out all that follows the shelf
    input: {stock: supplier, express: true}
    expect:
      path: [accept, fromSupplier, forward]
      steps: {pick: skipped, pack: skipped, courier: skipped}

  - name: express goods from the shelf go by courier
    input: {stock: local, express: true}
    expect:
      output: {done: [accept, route, pick, pack, courier]}
