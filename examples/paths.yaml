# weir run examples/paths.yaml --input '{"stock": "local", "express": true}'
name: Paths
description: Six steps that start together, of which links let one of three paths run.

pipeline:
  input: {stock: string, express: boolean}
  output: {done: array}

steps:
  - {type: map, set: {done: []}}

  - type: parallel
    suppressJoinFailure: true
    steps:
      - {name: accept, type: map, set: {done: "${append(done, 'accept')}"}}

      - name: route
        type: branch
        switch: ${stock}
        cases:
          local: [{name: fromShelf, type: map, set: {done: "${append(done, 'route')}"}}]
          supplier: [{name: fromSupplier, type: map, set: {done: "${append(done, 'route')}"}}]
          $default: [{type: throw, code: unknownStock, message: "no stock is called ${stock}"}]

      - {name: forward, type: map, set: {done: "${append(done, 'forward')}"}}
      - {name: pick, type: map, set: {done: "${append(done, 'pick')}"}}
      - {name: pack, type: map, set: {done: "${append(done, 'pack')}"}}
      - {name: courier, type: map, set: {done: "${append(done, 'courier')}"}}

    # A link out of a step that does not run turns false, so the steps behind it are skipped too.
    links:
      - {from: accept, to: route}
      - {from: fromSupplier, to: forward}
      - {from: fromShelf, to: pick}
      - {from: pick, to: pack}
      - {from: pack, to: courier, condition: express}
