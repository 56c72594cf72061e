triggers: [{type: interval, every: 500ms}]
durable: false
steps:
  - {type: invoke, service: Ask, input: {job: "blink-${$$.trigger.time}", call: end}}
