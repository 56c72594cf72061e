triggers: [{type: interval, every: 500ms, missed: all}]
steps:
  - {type: invoke, service: Ask, input: {job: "tick-${$$.trigger.time}", call: end}}
