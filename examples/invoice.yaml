# weir run examples/invoice.yaml --input @examples/order.json
name: Invoice
description: Prices an order to the cent, with tax for each rate.

pipeline:
  input: {id: int, lines: array, tier: string?}
  output: {id: int, net: number, tax: object, total: number}

steps:
  - type: exit
    condition: len(lines) == 0
    message: order ${id} is empty

  - type: loop
    in: ${lines}
    item: line
    collect:
      value: {rate: "${line.taxRate}", amount: "${amount}"}
      into: priced
    steps:
      - type: map
        set: {amount: "${line.qty * line.price}"}
      - type: map
        condition: tier == 'gold'
        set: {amount: "${round(amount * 0.9, 2)}"}

  - type: map
    set:
      net: ${sum(priced[*].amount)}
      tax: >-
        ${mapValues(groupBy(priced, line => line.rate),
                    lines => round(sum(lines[*].amount) * lines[0].rate / 100, 2))}

  - type: map
    set: {total: "${net + sum(values(tax))}"}
