# yaml-language-server: $schema=../.weir.schema.json
namespace: shop
name: Quote
description: Prices an order.

pipeline:
  input: {items: array}
  output: {goods: number, postage: number, total: number}

steps:
  - type: exit
    condition: len(items) == 0
    message: the order is empty

  - type: map
    set: {goods: "${sum(map(items, item => item.qty * item.price))}"}

  - type: invoke
    service: shop:Postage

  - type: map
    set: {total: "${goods + postage}"}
