steps start together in the order written, share the pipeline, and all are awaited:
  steps:
    - type: parallel
      steps:
        - {type: sequence, steps: [{call: slow, takes: 30}, {type: map, set: {seen: "${quick}"}}]}
        - {type: sequence, steps: [{call: quick, takes: 10}, {type: map, set: {quick: true}}]}
    - {call: after}
  does: [slow, quick, after@30]
  output: {quick: true, seen: true}

with no steps it ends at once:
  steps: [{type: parallel, steps: [], into: all}]
  output: {all: {}}

a busy step starves no other:
  steps: [{type: parallel, steps: [{type: repeat, until: done, steps: []}, {type: map, set: {done: true}}]}]
  output: {done: true}

the siblings of a failed step are stopped and traced before the catch starts:
  steps:
    - type: try
      steps:
        - type: parallel
          steps:
            - {name: tidy, type: try, steps: [{call: a, takes: 1h}], catch: [{call: never}], finally: [{call: close, takes: 5}]}
            - {name: burn, call: b, takes: 10, fail: fire}
            - {name: waiting, call: never}
          links: [{from: burn, to: waiting}]
      catch: [{name: report, call: "${$$.error.step}"}]
  does: [a, b, stop a@10, close@10, burn@15]
  trace: [burn failed, waiting cancelled, tidy cancelled, report succeeded]

with each step in a try of its own, all of them finish:
  steps:
    - type: parallel
      steps:
        - {type: try, steps: [{call: a, takes: 10, fail: down}], catch: [{call: caught a}]}
        - {type: try, steps: [{call: b, takes: 20, fail: down}], catch: [{call: caught b}]}
        - {type: try, steps: [{call: c, takes: 30}], catch: []}
  does: [a, b, c, caught a@10, caught b@20]
  took: 30

with `finish` the others end first, and then all that they did is undone:
  steps:
    - type: parallel
      onFailure: finish
      steps:
        - {call: a, takes: 30, undo: [{call: not a}]}
        - {call: b, takes: 20, fail: late}
        - {call: c, takes: 10, fail: first}
        - {call: d, takes: 5, undo: [{call: not d}]}
  does: [a, b, c, d, not a@30, not d@30]
  fails: first

with `finish` a timeout still stops them all:
  steps:
    - {type: parallel, onFailure: finish, timeout: 20, steps: [{call: a, takes: 1h}, {call: b, takes: 10, fail: down}]}
  does: [a, b, stop a@20]
  fails: timeout

a sibling that is stopped before it could act is traced all the same:
  steps:
    - {type: try, steps: [{type: parallel, steps: &race [{name: first, type: throw, code: down}, {name: second, call: never}]}]}
    - {type: try, steps: [{type: parallel, into: all, steps: *race}]}
  does: []
  trace: [first failed, second cancelled, first failed, second cancelled]

the first failure is the outcome, whatever the cleanup of the others raises:
  steps:
    - type: parallel
      steps: [{type: try, steps: [{type: wait, for: 1h}], finally: [{type: throw, code: worse}]}, {type: throw, code: down}]
  fails: down
  does: [report worse]

an exit stops the siblings on its way out:
  steps:
    - {type: sequence, steps: [{type: parallel, steps: [{call: a, takes: 1h}, {type: exit, from: parent}]}, {call: never}]}
    - {call: after}
  does: [a, stop a, after]

a timeout stops every step:
  steps: [{type: parallel, timeout: 10, steps: [{call: a, takes: 1h}, {call: b, takes: 1h}]}]
  does: [a, b, stop a@10, stop b@10]
  fails: timeout

what completed is undone in the reverse order of completion:
  steps:
    - type: parallel
      steps:
        - {call: a, takes: 20, undo: [{call: undo a}]}
        - {call: b, takes: 10, undo: [{call: undo b}]}
        - {call: c, takes: 30, fail: down, undo: [{call: never}]}
  does: [a, b, c, undo a@30, undo b@30]
  fails: down

into gives each step a private copy, and stores them in the order written:
  input: {n: 1}
  steps:
    - type: parallel
      into: all
      steps:
        - {name: slow, type: sequence, steps: [{type: wait, for: 5}, {type: map, set: {n: "${n + 1}"}}]}
        - {name: quick, type: map, replace: text}
        - {name: skipped, type: map, condition: "false", replace: never}
  output: {n: 1, all: {slow: {n: 2}, quick: text, skipped: {n: 1}}}

a private copy sees the item of a loop, but does not hold it:
  steps:
    - {type: loop, in: [7], item: item, steps: [{type: parallel, into: $, steps: [{name: a, type: map, set: {n: "${item}"}}]}]}
  output: {a: {n: 7}}

with into, a link's condition sees the copy of its source:
  steps:
    - type: parallel
      into: all
      steps: [{name: b, call: "b ${go}"}, {name: a, type: map, set: {go: true}}]
      links: [{from: a, to: b, condition: go}]
  does: ["b "]

with into, a failure stores nothing:
  steps: [{type: try, steps: [{type: parallel, into: all, steps: [{name: a, type: map}, {name: b, type: throw, code: down}]}]}]
  output: {_error: down}

with into, steps need names of their own:
  steps: [{type: parallel, into: all, steps: [{type: map}, {name: a, type: map}, {name: a, type: map}]}]
  refused: |-
    E0202: with `into`, each step of a `parallel` needs a `name`
    E0502: two steps are named `a`
