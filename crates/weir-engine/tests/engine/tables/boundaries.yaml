two links may not have one name:
  steps:
    - type: parallel
      steps: &three [{name: a, type: map}, {name: b, type: map}, {name: c, type: map}]
      links: [{name: x, from: a, to: b}, {name: x, from: a, to: c}]
  refused: "E0502: two links are named `x`"

two links may not join the same steps:
  steps: [{type: parallel, steps: *three, links: [{name: x, from: a, to: b}, {name: y, from: a, to: b}]}]
  refused: "E0502: two links lead from `a` to `b`"

a link needs both ends:
  steps: [{type: parallel, steps: *three, links: [{from: a}]}]
  refused: E0202

both ends are inside the parallel that has the link:
  steps: [{name: before, type: map}, {type: parallel, steps: *three, links: [{from: before, to: a}]}]
  refused: "E0501: this `parallel` has no step named `before`"

an end is exactly one step:
  steps: [{type: parallel, steps: [{name: a, type: map}, {type: sequence, steps: *three}], links: &link [{from: a, to: b}]}]
  refused: "E0502: more than one step here is named `a`"

steps that no link names may share a name:
  steps: [{type: parallel, steps: [{name: c, type: map}, {type: sequence, steps: *three}], links: *link}]

a link may not leave a loop:
  steps: [{type: parallel, steps: [{type: loop, in: [1], item: i, steps: [&a {name: a, type: map}]}, &b {name: b, type: map}], links: *link}]
  refused: "E0503: the link from `a` to `b` leaves a `loop`"

a link may not enter a repeat:
  steps: [{type: parallel, steps: [*a, {type: repeat, count: 1, steps: [*b]}], links: *link}]
  refused: "E0503: the link from `a` to `b` enters a `repeat`"

a link may not leave a step that is retried:
  steps: [{type: parallel, steps: [{type: sequence, retry: {count: 1}, steps: [*a]}, *b], links: *link}]
  refused: "E0503: the link from `a` to `b` leaves a step that is retried"

a link may not enter a state:
  steps: [{type: parallel, steps: [*a, {type: states, states: {S: {steps: [*b]}}}], links: *link}]
  refused: "E0503: the link from `a` to `b` enters a `states` step"

a link may not leave a stage:
  steps: [{type: parallel, steps: [{type: stages, levels: [[{steps: [*a]}]]}, *b], links: *link}]
  refused: "E0503: the link from `a` to `b` leaves a `stages` step"

a link may not enter an undo:
  steps: [{type: parallel, steps: [*a, {type: map, undo: [*b]}], links: *link}]
  refused: "E0503: the link from `a` to `b` enters an `undo`"

a link within a loop belongs to a parallel within that loop:
  steps: [{type: parallel, steps: [{type: loop, in: [1, 2], item: i, concurrency: 2, steps: [*a, *b]}], links: *link}]
  refused: "E0503: the link from `a` to `b` is declared outside a `loop` that holds both its ends"

a link may not enter a handler:
  steps: [{type: parallel, steps: [*a, {type: try, steps: [], catch: [*b]}], links: *link}]
  refused: "E0503: the link from `a` to `b` enters a handler"

a link may not enter a finally, even from its own try:
  steps: [{type: parallel, steps: [{type: try, steps: [*a], finally: [*b]}], links: *link}]
  refused: "E0503: the link from `a` to `b` enters a handler or `finally`"

a link may not lead from a handler into its own try:
  steps: [{type: parallel, steps: [{type: try, steps: [*b], catches: [{steps: [{type: try, steps: [*a]}]}]}], links: *link}]
  refused: "E0503: the link from `a` to `b` leads from a handler back into its own `try`"

links may not make a cycle:
  steps: [{type: parallel, steps: *three, links: [{from: a, to: b}, {from: b, to: c}, {from: c, to: a, condition: "false"}]}]
  refused: E0504

a step may not wait for itself:
  steps: [{type: parallel, steps: [*a], links: [{from: a, to: a}]}]
  refused: E0504

a step may not wait for one inside it:
  steps: [{type: parallel, steps: [{name: b, type: sequence, steps: [*a]}], links: *link}]
  refused: E0504

a step may not wait for one around it:
  steps: [{type: parallel, steps: [{name: a, type: sequence, steps: [*b]}], links: *link}]
  refused: E0504

a step may not wait for one after it:
  steps: [{type: parallel, steps: [{type: sequence, steps: [*b, *a]}], links: *link}]
  refused: E0504

a cycle may be made of the links of several parallel steps:
  steps: [{type: parallel, steps: [{type: parallel, steps: [*a, *b], links: *link}], links: [{from: b, to: a}]}]
  refused: E0504

the cases of a branch have no order:
  steps: [{type: parallel, suppressJoinFailure: true, steps: [{type: branch, cases: {"true": [*b], $default: [*a]}}], links: *link}]
  trace: [b skipped]

a join needs a link:
  steps: [{type: map, join: x}]
  refused: "E0505: no link leads to this step"

a join names only the links that enter its step:
  steps: [{type: parallel, steps: [*a, {name: b, type: map, join: piad}], links: [{name: paid, from: a, to: b}]}]
  refused: "E0505: no link named `piad` leads to this step; did you mean `paid`?"

a join is logic and nothing else:
  steps: [{type: parallel, steps: [*a, {name: b, type: map, join: x && $$.vars.region}], links: [{name: x, from: a, to: b}]}]
  refused: "E0505: a `join` may use only"
