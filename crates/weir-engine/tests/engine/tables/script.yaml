only the value of the last expression comes out:
  input: {order: {lines: [1, 2]}}
  steps:
    - {type: script, code: "order.lines.push(3); var n = order.lines.length; `${n} lines`"}
    - {type: script, code: result.toUpperCase(), into: label.text}
  output: {order: {lines: [1, 2]}, result: 3 lines, label: {text: 3 LINES}}

input adds variables that hide the pipeline's, and output reads variables back:
  input: {n: 1}
  steps: [{type: script, code: "let twice = n * 2; n += 1; 'done'", input: {n: "${n + 9}"}, output: {twice: a, n: b.c}}]
  output: {n: 1, a: 20, b: {c: 11}, result: done}

a script sees scope variables, loop items and the context:
  input: {n: 1}
  steps:
    - {type: map, set: {n: 2}}
    - type: scope
      variables: {local: 3}
      steps: [{type: loop, in: [4], item: item, steps: [{type: script, code: "[$$.input.n, $.n, local, item, $$.vars.region]"}]}]
  output: {n: 2, result: [1, 2, 3, 4, north]}

nothing is carried from one execution to the next:
  steps: [{type: repeat, count: 2, steps: [{type: script, code: "var count = (typeof count == 'number' ? count : 0) + 1; count"}]}]
  output: {result: 1}

what it prints is logged even if it then fails, and nothing is written:
  steps:
    - type: try
      steps: [{type: script, code: "print('before'); var n = 1;\nthrow new RangeError('too far')", output: {n: n}}]
      catch: [{type: map, set: {error: "${[$$.error.code, $$.error.data]}"}}]
  does: [log before]
  output: {_error: too far, error: [script, {line: 2, name: RangeError}]}

a timeout stops an endless script, which cannot catch that, and the next one runs:
  steps:
    - type: try
      steps: [{name: endless, type: script, timeout: 5, code: &endless "for (;;) { try { for (;;) {} } catch (e) {} }"}]
      catch: &tell [{type: map, replace: {caught: "${$$.error.code} ${$$.error.step}"}}]
    - {type: script, code: 6 * 7}
  output: {caught: timeout endless, result: 42}

a cancellation stops an endless script:
  cancelAt: 5
  steps: [{type: try, steps: [{type: script, code: *endless}], catch: [{call: never}]}]
  cancelled: true
  does: []

a script that eats memory fails its own step, and the next one runs:
  steps:
    - type: try
      steps: [{name: hungry, type: script, code: "const all = []; for (;;) { try { all.push(new ArrayBuffer(1 << 26)) } catch (e) {} }"}]
      catch: *tell
    - {type: script, code: 6 * 7}
  output: {caught: tooLarge hungry, result: 42}

endless recursion fails its own step:
  steps: [{type: try, steps: [{name: deep, type: script, code: "(function down() { return 1 + down() })()"}], catch: *tell}]
  output: {caught: tooLarge deep}

a script is the condition of a stage by its value:
  steps: [{type: stages, levels: [[{condition: {type: script, code: "''"}, steps: [{call: never}]}, {condition: {type: script, code: "'a'", into: b}, steps: [{call: b}]}]]}]
  does: [b]

outside a stream there is nowhere to send:
  steps: [{type: script, code: send(1)}]
  fails: "unsupported: the script calls `send`, but is not in a stream"

a syntax error is found by the check:
  steps: [{type: script, condition: "false", code: return 1}]
  refused: "E0305: a script has no `return`"
