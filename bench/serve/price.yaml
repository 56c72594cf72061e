name: Price
description: Prices an order, with a discount by the customer's tier. Nothing is recorded.
durable: false
triggers:
  - {type: http, method: POST, path: /price, auth: none}
pipeline:
  input: {order_id: string?, customer: object, items: array}
  output: {order_id: string, tier: string, subtotal_cents: int, discount_cents: int, total_cents: int}
steps:
  - type: sequence
    condition: "!order_id"
    steps:
      - {type: reply, status: 400, body: {error: order_id is required}}
      - {type: exit, from: flow, signal: SUCCESS}

  - type: branch
    switch: ${customer.tier}
    cases:
      gold: [{type: map, set: {rate: 0.10}}]
      silver: [{type: map, set: {rate: 0.05}}]
      $default: [{type: map, set: {rate: 0}}]

  - type: map
    set:
      tier: ${customer.tier}
      subtotal_cents: ${sum(items, item => item.quantity * item.price_cents)}
  - {type: map, set: {discount_cents: "${floor(subtotal_cents * rate)}"}}
  - {type: map, set: {total_cents: "${subtotal_cents - discount_cents}"}}
