# `weir test` runs these against quote.yaml.
cases:
  - name: a small order pays postage
    input: {items: [{qty: 3, price: 1.10}]}
    expect:
      output: {goods: 3.30, postage: 4.95, total: 8.25}

  - name: a large order does not
    input: {items: [{qty: 2, price: 25}]}
    expect:
      output: {postage: 0}

  - name: the postage is whatever shop:Postage says
    input: {items: [{qty: 1, price: 10}]}
    mocks:
      - {service: "shop:Postage", input: {goods: 10}, gives: {postage: 2}}
    expect:
      output: {total: 12}

  - name: an empty order is refused
    input: {items: []}
    expect:
      error: {message: the order is empty}
