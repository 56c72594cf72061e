description: Adds an item to a list that is committed with the run. With no item, it only reads the list.
durable: false
pipeline:
  input: {list: string, item: any?}
  output: {items: array}
steps:
  - {type: invoke, service: system.state:Get, input: {key: "${list}", default: []}, output: {value: items}}
  - type: sequence
    condition: item
    steps:
      - {type: map, set: {items: "${append(items, item)}"}}
      - {type: invoke, service: system.state:Set, input: {key: "${list}", value: "${items}"}}
