name: Risk
pipeline: {input: {total: number}, output: {risk: number}}
steps:
  - {name: rate, type: map, set: {risk: "${total / 10}"}}
