a scope's handler sees its variables, and the flow goes on:
  steps:
    - type: scope
      variables: {n: 1}
      steps: [{type: throw, code: down}]
      catches: [{on: other, steps: [{call: wrong}]}, {steps: [{call: "${n} ${$$.error.code}"}]}]
    - {call: next}
  does: [1 down, next]
  output: {}

a scope's handler is left to finish:
  cancelAt: 5
  steps: [{type: scope, steps: [{type: throw, code: down}], catches: [{steps: [{call: a, takes: 9}, {call: b}]}]}, {call: next}]
  does: [a, b@9]
  cancelled: true

cancelled scopes run their handlers innermost first, whose errors go no further:
  steps:
    - type: parallel
      steps:
        - type: scope
          steps: [{type: scope, steps: [{type: wait, for: 9}], onCancel: [{call: inner, takes: 2, fail: oops}]}]
          onCancel: [{call: outer}]
        - {call: fails, takes: 1, fail: down}
  does: [fails, inner@1, report oops@3, outer@3]
  fails: down

a link out of a handler that did not run turns false:
  steps:
    - type: parallel
      suppressJoinFailure: true
      steps: [{type: scope, steps: [], onCancel: [{name: a, call: a}]}, {name: b, call: b}]
      links: [{from: a, to: b}]
  trace: [b skipped]

a scope's undo sees its own variables as they were left, and all else as it is now:
  steps:
    - type: loop
      in: [1, 2]
      item: pass
      steps:
        - type: scope
          variables: {own: null}
          steps: [{type: map, set: {own: "${pass * 10}", shared: "${pass}"}}]
          undo: [{call: "${own} ${shared}"}]
    - {type: throw, code: down}
  does: [20 2, 10 2]
  fails: down

a scope's undo takes the place of those inside, and may run them:
  steps:
    - {type: scope, steps: [{type: map, undo: [{call: never}]}], undo: [{call: first}]}
    - {type: scope, steps: [{type: map, undo: [{call: inner}]}], undo: [{call: before}, {type: compensate}, {call: after}]}
    - {type: throw, code: down}
  does: [before, inner, after, first]
  fails: down

compensate can name a step, and undoes it once:
  steps:
    - type: scope
      steps: [{name: a, type: map, undo: [{call: a}]}, {name: b, type: map, undo: [{call: b}]}, {type: throw, code: down}]
      catches: [{steps: [{type: compensate, step: a}, {type: compensate, step: a}, {type: compensate}]}]
  does: [a, b]

compensate names a step that has an undo:
  steps: [{type: scope, steps: [{name: a, type: map}], catches: [{steps: [{type: compensate, step: a}]}]}]
  refused: E0501

what a scope's handler leaves is never undone, nor is what it does:
  steps:
    - type: scope
      steps: [{type: map, undo: [{call: left}]}, {type: throw, code: down}]
      catches: [{steps: [{type: map, undo: [{call: done}]}, {type: throw}]}]
  does: []
  fails: down

compensate can stop at an undo that fails:
  steps:
    - type: scope
      steps: [{type: map, undo: [{call: a}]}, {type: map, undo: [{call: b, fail: stuck}]}, {type: throw, code: down}]
      catches: [{steps: [{type: compensate, stopOnError: true}]}]
  does: [b]
  fails: stuck

an exit from the run stops everything, and runs no handler:
  steps:
    - {type: map, undo: [{call: undo}]}
    - type: parallel
      steps:
        - {type: try, steps: [], finally: [{call: closing, takes: 9}, {call: closed}]}
        - {type: scope, steps: [{type: wait, for: 9}], onCancel: [{call: cancelled}]}
        - {type: try, steps: [{type: wait, for: 1}, {type: exit, from: run, message: over}], catch: [{call: caught}], finally: [{call: finally}]}
  does: [closing, stop closing@1]
  fails: "exit: over"

scopes with one lock take turns, and one that gives up its wait holds up nobody:
  steps:
    - type: parallel
      steps:
        - {type: scope, lock: l, steps: [{type: scope, lock: l, steps: [{call: a, takes: 5}]}]}
        - {type: try, steps: [{type: scope, lock: l, timeout: 2, steps: [{call: b}]}]}
        - {type: scope, lock: l, steps: [{call: c}]}
        - {type: scope, lock: other, steps: [{call: d}]}
  does: [a, d, c@5]
