# yaml-language-server: $schema=../.weir.schema.json
namespace: shop
name: Quote
description: Prices an order.

# `weir serve` answers this. Without `auth: none`, a caller needs the server's token.
triggers:
  - {type: http, method: POST, path: /quotes, auth: none}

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
