steps:
  - type: map
    set: {total: ${net + tax}}
