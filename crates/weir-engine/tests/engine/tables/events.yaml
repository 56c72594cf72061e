each signal has its own run of the handler, and the scope waits for them:
  steps:
    - type: scope
      steps: [{type: wait, for: 10}]
      events: [{signal: go, variables: {got: null}, into: got, steps: [{type: wait, for: 8}, {call: "${got}"}]}]
    - {type: receive, signal: go, into: after}
  signals: [[3, go, 1], [4, go, 2], [11, go, 3]]
  does: [1@11, 2@12]
  output: {after: 3}

alarms ring once, or again and again, until the steps end:
  steps:
    - type: scope
      steps: [{type: wait, for: 11}]
      events:
        - {for: 3, steps: [{call: once}]}
        - {every: 5, steps: [{call: tick}]}
        - {for: 1, every: 8, steps: [{call: tock}]}
        - {for: 20, steps: [{call: never}]}
  does: [tock@1, once@3, tick@5, tock@9, tick@10]
  took: 11

keys are worked out when the steps first wait:
  steps:
    - type: scope
      steps: [{type: map, set: {id: 7}}, {type: wait, for: 5}]
      events: [{signal: go, key: "${id}", steps: []}]
  does: [subscribe go 7, unsubscribe@5]

a handler that fails stops the steps, and the scope catches it:
  steps:
    - type: scope
      steps: [{call: slow, takes: 9}]
      events: [{for: 2, steps: [{type: throw, code: late}]}]
      catches: [{on: late, steps: [{call: caught}]}]
  does: [slow, stop slow@2, caught@2]

links enter and leave the steps of a scope that has events:
  steps:
    - type: parallel
      steps:
        - {name: c, call: c}
        - {type: scope, steps: [{name: b, call: b, takes: 1}], events: [{for: 9, steps: []}]}
        - {name: a, call: a, takes: 1}
      links: [{from: a, to: b}, {from: b, to: c}]
  does: [a, b@1, c@2]

no link leaves a handler:
  steps:
    - type: parallel
      steps: [{type: scope, steps: [], events: [{for: 9, steps: [{name: a, call: a}]}]}, {name: b, call: b}]
      links: [{from: a, to: b}]
  refused: E0503

an interval of nothing is an error:
  steps: [{type: scope, steps: [{type: wait, for: 1}], events: [{every: 0, steps: []}]}]
  fails: "expression: `every`"
