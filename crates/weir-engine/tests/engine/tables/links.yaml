a target waits for all its links, even once one is true:
  steps:
    - type: parallel
      steps: [{name: c, call: c}, {name: a, call: a, takes: 10}, {name: b, call: b, takes: 20}]
      links: [{from: a, to: c}, {from: b, to: c, condition: "false"}]
  does: [a, b, c@20]

a target also waits for its turn, and links reach any depth:
  steps:
    - type: parallel
      steps:
        - {type: sequence, steps: [{call: before, takes: 20}, {type: parallel, steps: [{name: b, call: b}]}]}
        - {type: scope, steps: [{type: try, steps: [{name: a, call: a, takes: 10}, {call: more, takes: 50}]}]}
      links: [{from: a, to: b}]
  does: [before, a, more@10, b@20]

a condition is evaluated when its source completes, with the variables around the source:
  steps:
    - type: parallel
      steps:
        - {type: scope, variables: {go: true}, steps: [{name: a, type: map}, {type: map, set: {go: false}}]}
        - {type: sequence, steps: [{type: wait, for: 5}, {name: b, call: b}]}
      links: [{from: a, to: b, condition: go}]
  does: [b@5]

a false join fails the target, past its own handlers and retries:
  steps:
    - type: parallel
      steps: [{name: a, type: map}, {name: b, type: try, retry: {count: 2, initialInterval: 5}, steps: [], catch: [{call: never}]}]
      links: [{from: a, to: b, condition: "false"}]
  fails: "joinFailure: the join of `b` is false"
  trace: [a succeeded, b failed]
  took: 0

a suppressed failure skips the target, its sequence goes on, and the path behind it dies:
  steps:
    - type: parallel
      suppressJoinFailure: true
      steps:
        - {name: a, type: map}
        - {type: sequence, steps: [{name: b, type: sequence, steps: [{name: inner, call: never}]}, {name: next, type: map}]}
        - {name: c, call: never}
        - {name: d, type: map, join: "!dead"}
      links: [{from: a, to: b, condition: "false"}, {from: inner, to: c, condition: 1 / 0}, {name: dead, from: c, to: d}]
  trace: [a succeeded, b skipped, next succeeded, c skipped, d succeeded]

suppression comes from the step itself, or else the nearest around it that sets it:
  steps:
    - type: scope
      suppressJoinFailure: true
      steps:
        - type: parallel
          steps:
            - {name: a, type: map}
            - {name: inherits, type: map}
            - {type: try, suppressJoinFailure: false, steps: [{name: own, type: map, suppressJoinFailure: true}, {name: strict, type: map}]}
          links: [{from: a, to: inherits, condition: "false"}, {from: a, to: own, condition: "false"}, {from: a, to: strict, condition: "false"}]
  trace: [a succeeded, inherits skipped, own skipped, strict failed]

a called flow does not inherit suppression:
  flows:
    - name: Inner
      steps: [{type: parallel, steps: [{name: a, type: map}, {name: b, type: map}], links: [{from: a, to: b, condition: "false"}]}]
  steps: [{type: invoke, service: Inner, suppressJoinFailure: true}]
  fails: joinFailure

a join sees its links and not the pipeline:
  input: {x: false, y: true}
  steps:
    - type: parallel
      steps: [{name: a, type: map}, {name: b, type: map}, {name: c, call: c, join: x != y && x == true && (y || !y)}]
      links: [{name: x, from: a, to: c}, {name: y, from: b, to: c, condition: "false"}]
  does: [c]

the link of an inner parallel hides an outer one of its name, which is still awaited:
  steps:
    - type: parallel
      steps:
        - {name: outer, call: outer, takes: 5}
        - {type: parallel, steps: [{name: inner, type: map}, {name: c, call: c, join: go}], links: [{name: go, from: inner, to: c}]}
      links: [{name: go, from: outer, to: c, condition: "false"}]
  does: [outer, c@5]

a step's condition is tested after its join, and if it is false so are its links:
  steps:
    - type: parallel
      suppressJoinFailure: true
      steps: [{name: b, type: map, condition: "!done"}, {name: c, type: map}, {name: a, type: map, set: {done: true}}]
      links: [{from: a, to: b}, {from: b, to: c}]
  trace: [a succeeded, b skipped, c skipped]

a group has completed even if its last step was skipped:
  steps:
    - type: parallel
      steps:
        - {name: a, type: sequence, steps: &skipped [{type: map, condition: "false"}]}
        - {name: b, type: scope, steps: *skipped}
        - {name: c, type: try, steps: *skipped}
        - {name: d, type: branch, cases: {$default: *skipped}}
        - {name: all, call: all, join: a && b && c && d}
      links: [{name: a, from: a, to: all}, {name: b, from: b, to: all}, {name: c, from: c, to: all}, {name: d, from: d, to: all}]
  does: [all]

a condition that fails fails its source, and the links after it turn false:
  steps:
    - type: parallel
      suppressJoinFailure: true
      steps: [{type: try, steps: [{name: a, type: map}]}, {name: b, type: map}, {name: c, type: map}, {name: d, type: map}]
      links: [{from: a, to: b}, {from: a, to: c, condition: 1 / 0}, {from: a, to: d}]
  trace: [a failed, b succeeded, c skipped, d skipped]

the cases that a branch does not take die as soon as it has chosen:
  steps:
    - type: parallel
      steps:
        - {type: branch, cases: {"false": [{name: a, type: map}], $default: [{call: long, takes: 50}]}}
        - &fallback {name: fallback, call: fallback, join: "!reached"}
      links: &unreached [{name: reached, from: a, to: fallback}]
  does: [long, fallback]

what a failure cuts short dies when the handler starts:
  steps:
    - type: parallel
      steps:
        - {type: try, steps: [{call: x, takes: 10, fail: down}, {name: a, type: map}], catch: [{call: handle, takes: 50}]}
        - *fallback
      links: *unreached
  does: [x, handle@10, fallback@10]

what a timeout cuts short dies:
  steps:
    - {type: parallel, steps: [{type: try, steps: [{type: scope, timeout: 10, steps: [{name: a, type: wait, for: 1h}]}]}, *fallback], links: *unreached}
  does: [fallback@10]

what a failed sibling cancels dies:
  steps:
    - type: parallel
      steps: [{type: try, steps: [{type: parallel, steps: [{name: a, type: wait, for: 1h}, {call: x, takes: 10, fail: down}]}]}, *fallback]
      links: *unreached
  does: [x, fallback@10]

what an exit passes over dies:
  steps: [{type: parallel, steps: [{type: sequence, steps: [{type: exit, from: parent}, {name: a, type: map}]}, *fallback], links: *unreached}]
  does: [fallback]

what a sequence does not need dies:
  steps: [{type: parallel, steps: [{type: sequence, exitOn: SUCCESS, steps: [{type: map}, {name: a, type: map}]}, *fallback], links: *unreached}]
  does: [fallback]

a failure that a sequence passes over kills its links at once:
  steps:
    - type: parallel
      steps: [{type: sequence, exitOn: DONE, steps: [{name: a, type: throw, code: down}, {call: long, takes: 50}]}, *fallback]
      links: *unreached
  does: [long, fallback]

a handler that did not run dies when its try ends:
  steps: [{type: parallel, steps: [{type: try, steps: [{call: x, takes: 10}], catch: [{name: a, type: map}]}, *fallback], links: *unreached}]
  does: [x, fallback@10]

a try that has handled an error sets its links, as do its handler and its finally:
  steps:
    - type: parallel
      steps:
        - {name: a, type: try, steps: [{type: throw, code: down}], catch: [{name: b, type: map}], finally: [{name: c, type: map}]}
        - {name: all, call: all, join: a && b && c}
      links: [{name: a, from: a, to: all}, {name: b, from: b, to: all}, {name: c, from: c, to: all}]
  does: [all]

an error that nothing stops is not hidden by the join behind it:
  steps:
    - type: parallel
      steps: [{name: b, type: map}, {type: try, steps: [{name: a, type: throw, code: down}], finally: [{type: wait, for: 5}]}]
      links: [{from: a, to: b}]
  fails: down

a retried source sets its links once, at the end:
  steps:
    - type: parallel
      steps: [{name: a, call: a, fail: "${$$.step.attempt < 3 ? 'down' : ''}", retry: {count: 2, initialInterval: 5}}, {name: b, call: b}]
      links: [{from: a, to: b}]
  does: [a, a@5, a@10, b@10]

a target's own timeout starts after its join:
  steps: [{type: parallel, steps: [{name: a, type: wait, for: 50}, {name: b, call: b, timeout: 5}], links: [{from: a, to: b}]}]
  does: [b@50]

a link whose target has stopped waiting wakes nothing else:
  steps:
    - type: parallel
      steps:
        - {name: a, type: wait, for: 20}
        - {type: try, steps: [{type: scope, timeout: 10, steps: [{name: b, call: never}]}], catch: [{call: x, takes: 50}, {call: y}]}
      links: [{from: a, to: b}]
  does: [x@10, y@60]

links start afresh in each pass, and in passes that run side by side:
  steps:
    - type: loop
      in: [true, false, true]
      item: go
      steps: &gate
        - type: parallel
          suppressJoinFailure: true
          steps: [{name: b, call: "${go}"}, {name: a, type: wait, for: 5}]
          links: [{from: a, to: b, condition: go}]
    - {type: loop, in: [false, 1, 2], item: go, concurrency: 3, steps: *gate}
  does: [true@5, true@15, 1@20, 2@20]

a finally keeps its own links while the parallel around it is being stopped:
  steps:
    - type: parallel
      steps:
        - {type: try, steps: [{type: wait, for: 1h}], finally: [{type: parallel, steps: [{name: b, call: b}, {name: a, call: a, takes: 5}]}]}
        - {type: throw, code: down}
      links: [{from: a, to: b}]
  does: [a, b@5]
  fails: down
