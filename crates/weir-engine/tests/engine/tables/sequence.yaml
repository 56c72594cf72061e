by default it stops at the first failure, and earlier writes stay:
  steps:
    - type: try
      steps: [{type: sequence, steps: [{type: map, set: {a: 1}}, {type: throw, code: down}, {call: never}]}]
  output: {a: 1, _error: down}
  does: []

SUCCESS passes over failed and skipped steps, up to the first success:
  steps:
    - type: sequence
      exitOn: SUCCESS
      steps: [{call: a, fail: down}, {call: never, condition: false}, {call: b}, {call: never}]
  does: [a, b]

SUCCESS fails with the last error if nothing succeeds:
  steps:
    - type: sequence
      exitOn: SUCCESS
      steps: [{call: a, fail: first}, {call: b, fail: last}, {call: never, condition: false}]
  fails: last

a group whose only step is skipped has still succeeded:
  steps:
    - {type: sequence, exitOn: SUCCESS, steps: [{type: try, steps: [&skipped {call: never, condition: false}]}, {call: never}]}
    - {type: sequence, exitOn: SUCCESS, steps: [{type: branch, cases: {$default: [*skipped]}}, {call: never}]}
    - {type: sequence, exitOn: SUCCESS, steps: [{type: sequence, steps: [*skipped]}, {call: never}]}
  does: []

DONE runs everything and succeeds:
  steps: [{type: sequence, exitOn: DONE, steps: [{call: a, fail: down}, {call: b}, {call: c, fail: down}]}]
  does: [a, b, c]

an empty one succeeds:
  steps: [{type: sequence, exitOn: SUCCESS, steps: []}, {call: a}]
  does: [a]

sequences make a try and catch:
  steps:
    - type: sequence
      exitOn: SUCCESS
      steps:
        - {type: sequence, exitOn: FAILURE, steps: [{call: attempt, fail: down}, {call: never}]}
        - {type: sequence, exitOn: DONE, steps: [{call: recover}]}
  does: [attempt, recover]
