# yaml-language-server: $schema=../.weir.schema.json
namespace: shop
name: Postage
description: What it costs to send goods of some value.

pipeline:
  input: {goods: number}
  output: {postage: number}

steps:
  - type: branch
    cases:
      goods >= $$.vars.freePostageFrom:
        - {type: map, set: {postage: 0}}
      $default:
        - {type: map, set: {postage: 4.95}}
