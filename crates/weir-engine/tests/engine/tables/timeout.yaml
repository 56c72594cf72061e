each attempt has the whole time, and its call is stopped before the next starts:
  steps: [{call: a, takes: 1s, timeout: 20, retry: {count: 1}}]
  does: [a, stop a@20, a@20, stop a@40]
  fails: "timeout: the step took longer than 20ms"

the late answer to a stopped call is not taken for that of the next:
  steps:
    - {type: invoke, service: Call, input: {say: "try ${$$.step.attempt}", takes: "${40 - $$.step.attempt * 12}"}, timeout: 20, retry: {count: 1}}
  output: {said: try 2}
  took: 36

a step that ends in time leaves no timer behind, and 0 is no limit:
  steps: [{call: a, takes: 5, timeout: 20}, {call: b, takes: 100, timeout: 0}]
  does: [a, b@5]
  took: 105

it ends a pause in the middle:
  steps: [{type: repeat, count: 2, interval: 1h, timeout: 30, steps: []}]
  fails: timeout
  took: 30

nothing inside the step can swallow it:
  steps:
    - name: outer
      type: repeat
      timeout: 10
      steps:
        - type: sequence
          exitOn: DONE
          steps: [{type: try, steps: [{name: inner, call: a, takes: 1s, retry: {count: 3}}], catch: [{call: never}]}, {call: never}]
  does: [a, stop a@10]
  trace: [inner cancelled, outer failed]
  fails: timeout

it stops a loop that never waits:
  steps: [{type: repeat, timeout: 2, steps: []}]
  fails: timeout

it stops one long expression, before the next attempt:
  steps:
    - type: sequence
      timeout: 2
      retry: {count: 1}
      steps: [{call: begin}, {type: map, set: {n: "${map(range(9999), a => sum(map(range(9999), b => b)))}"}}, {call: never}]
  does: [begin, begin@2]
  fails: timeout

it reaches into called flows and concurrent passes:
  flows: [{name: Both, steps: [{type: loop, in: [a, b], item: x, concurrency: 2, steps: [{call: "${x}", takes: 1s}]}]}]
  steps: [{type: invoke, service: Both, timeout: 10}]
  does: [a, b, stop a@10, stop b@10]
  fails: timeout

of two that pass together, the outer one wins:
  steps:
    - type: try
      steps: [{name: outer, type: try, timeout: 10, steps: [{type: wait, for: 1s, timeout: 10}], catch: [{call: never}]}]
      catch: [{call: "${$$.error.step}"}]
  does: [outer@10]

finally runs to its end after a timeout:
  steps: [{type: try, timeout: 10, steps: [{call: a, takes: 1s}], finally: [{call: close, takes: 50}, {call: closed}]}]
  does: [a, stop a@10, close@10, closed@60]
  fails: timeout

a timeout that passes during finally takes effect after it:
  steps:
    - type: sequence
      timeout: 10
      steps: [{type: try, steps: [], finally: [{call: close, takes: 50}, {call: closed}]}, {call: never}]
  does: [close, closed@50]
  fails: timeout

if that finally was the last of the work, the step keeps its outcome:
  steps: [{type: try, timeout: 10, steps: [], finally: [{call: close, takes: 50}]}, {call: next}]
  does: [close, next@50]

a step inside finally keeps its own timeout:
  steps: [{type: try, timeout: 10, steps: [{type: wait, for: 1s}], finally: [{call: close, takes: 1h, timeout: 5}]}]
  does: [close@10, stop close@15, report timeout@15]
  fails: "timeout: the step took longer than 10ms"
