by default it fails the flow, with its message:
  steps: [{type: exit, message: "over ${1 + 1} kg"}, {call: never}]
  fails: "exit: over 2 kg"
  does: []

with SUCCESS the flow gives its normal output, and the message is logged:
  pipeline: {output: {a: int}}
  input: {a: 1, b: 2}
  steps: [{type: exit, condition: a == 2}, {type: exit, signal: SUCCESS, message: early}, {call: never}]
  output: {a: 1}
  does: [log early]

no try, sequence, repeat or retry stops an exit from the flow:
  steps:
    - type: repeat
      count: 2
      retry: {count: 2}
      steps:
        - type: sequence
          exitOn: DONE
          steps: [{type: try, steps: [{call: once}, {type: exit, retry: {count: 2}}], catch: [{call: never}]}, {call: never}]
  fails: exit
  does: [once]

from loop it leaves the nearest loop, without an error:
  steps:
    - type: repeat
      count: 2
      steps:
        - type: loop
          in: [a, b, c]
          item: x
          collect: {value: "${x}", into: all}
          steps: [{type: sequence, steps: [{type: exit, from: loop, condition: "x == 'b'"}]}, {call: "${x}"}]
        - {call: after}
  does: [a, after, a, after]
  output: {all: [a]}

from loop with FAILURE makes the loop fail:
  steps:
    - {type: try, steps: [{name: each, type: loop, in: [1], item: x, steps: &leave [{type: exit, from: loop, signal: FAILURE}]}]}
    - {name: again, type: repeat, count: 2, steps: *leave}
  fails: exit
  trace: [each failed, again failed]

from parent it leaves the nearest sequence or case, through try and loops:
  steps:
    - type: sequence
      steps:
        - {type: branch, cases: {$default: [{type: exit, from: parent}, {call: never}]}}
        - {call: after case}
        - type: repeat
          steps: [{type: loop, in: [1], item: x, steps: [{type: try, steps: [{type: exit, from: parent}], catch: [{call: never}]}]}]
        - {call: never}
    - {call: after sequence}
  does: [after case, after sequence]

from parent with FAILURE makes even a DONE sequence fail:
  steps:
    - {type: try, steps: [{type: sequence, exitOn: DONE, steps: [{type: exit, from: parent, signal: FAILURE, message: bad}]}]}
  output: {_error: bad}

with nothing of the kind around it, it leaves the flow:
  steps: [{type: exit, from: loop}, {call: never}]
  does: []

it never reaches beyond its own flow:
  flows:
    - {name: Leave, steps: [{type: exit, from: loop}]}
    - {name: Fail, steps: [{type: exit, message: bad}]}
  steps:
    - {type: loop, in: [a, b], item: x, steps: [{type: invoke, service: Leave, output: {}}, {call: "${x}"}]}
    - {type: try, steps: [{type: invoke, service: Fail}]}
  does: [a, b]
  output: {_error: bad}

an exit from the pass goes on with the next, and collects nothing:
  steps:
    - {type: loop, in: [1, 2, 3], item: n, collect: {value: "${n}", into: kept}, steps: &skip [{type: exit, from: pass, condition: n == 2}]}
    - {type: loop, in: [1, 2, 3], item: n, concurrency: 3, collect: {value: "${n}", into: together}, steps: *skip}
  output: {kept: [1, 3], together: [1, 3]}

an exit from the pass of a repeat counts as a pass:
  steps: [{type: repeat, count: 2, steps: [{call: a}, {type: exit, from: pass}, {call: never}]}]
  does: [a, a]

an exit from the pass that fails is a pass that failed:
  steps:
    - {type: repeat, count: 2, steps: &fail [{call: a}, {type: exit, from: pass, signal: FAILURE}]}
    - {type: loop, in: [1, 2], item: n, steps: *fail}
  does: [a, a, a]
  fails: exit
