without a declared output, the whole pipeline comes out:
  input: {given: 1}
  steps: [{type: map, set: {made: 2}}]
  output: {given: 1, made: 2}

the output is cut down to its declared names, set or not, of any type:
  pipeline: {output: {b: int, never: string, a: int}}
  steps: [{type: map, set: {a: text, b: 2, c: 3}}]
  output: {b: 2, a: text}

undeclared input is still readable:
  pipeline: {input: {a: int}}
  input: {a: 1, extra: 2}
  steps: [{type: map, replace: "${a + extra}"}]
  output: 3

each type takes its own values, and an unknown type takes any:
  pipeline:
    input: {s: string, i: int, j: integer, n: number, f: float, b: boolean, c: bool, o: object, l: array, x: any, u: odd}
    output: {}
  input: {s: "", i: 2.0, j: -1, n: 1.5, f: 1, b: false, c: true, o: {}, l: [], x: null, u: [1]}
  steps: []
  output: {}

a missing input fails before any step:
  pipeline: {input: {a: int}}
  steps: [{call: never}]
  fails: "input: the input `a` is missing"
  does: []

a fraction is not an int:
  pipeline: {input: {a: int}}
  input: {a: 1.5}
  steps: []
  fails: "input: the input `a` must be a whole number, not the number 1.5"

numeric text is not a number in a flow's input:
  pipeline: {input: {a: number}}
  input: {a: "1"}
  steps: []
  fails: "input: the input `a` must be a number"

an optional input may be absent or null:
  pipeline: {input: {a: string?, b: string?}}
  input: {b: null}
  steps: []
  output: {b: null}

an optional input is still checked:
  pipeline: {input: {a: string?}}
  input: {a: 1}
  steps: []
  fails: "input: the input `a` must be text"

a failure that nothing handles ends the flow:
  steps: [{call: a}, {call: b, fail: down}, {call: never}]
  fails: down
  does: [a, b]

a false condition skips the step, with its timeout, retry and undo:
  steps:
    - {name: guarded, call: never, condition: "${missing} > 1", retry: {count: 1}, undo: [{call: never}]}
    - {name: next, type: throw, code: stop}
  fails: stop
  does: []
  trace: [guarded skipped, next failed]

a condition that fails is its step's failure, and is not retried:
  steps: [{name: guarded, call: never, condition: 1 / 0, retry: {count: 1, initialInterval: 5}}]
  fails: "expression: division by zero"
  took: 0
  trace: [guarded failed]

the context tells of the run, and keeps the input as it came:
  input: {a: 1}
  steps:
    - {type: map, set: {a: 2}}
    - {name: look, type: map, replace: "${[$$.input, $$.vars.region, $$.run.id, $$.flow.id, $$.step.name, $$.error]}"}
  output: [{a: 1}, north, run-1, Main, look, null]

steps are traced as they end, inner ones first:
  steps:
    - name: outer
      type: sequence
      exitOn: DONE
      steps: [{name: bad, type: throw, code: x}, {name: leave, type: exit, from: parent}, {name: never, call: never}]
  trace: [bad failed, leave succeeded, outer succeeded]

a wait lasts for a duration or until a time, which may have passed:
  steps:
    - {type: wait, for: 250}
    - {call: a}
    - {type: wait, for: "${'1m 30s'}"}
    - {call: b}
    - {type: wait, at: 1970-01-04T01:00:00+01:00}
    - {type: wait, at: 1970-01-01T00:00:00Z}
  does: [a@250, b@90250]
  took: 259200000

a computed duration that is none fails the step:
  input: {delay: soon}
  steps: [{type: wait, for: "${delay}"}]
  fails: "expression: expected a duration"

a flow's vars are constants that only it sees:
  vars: {rate: "${2}"}
  flows: [{name: Other, steps: [{call: "other ${$$.vars.rate}"}]}]
  steps: [{call: "${$$.vars.rate}"}, {type: invoke, service: Other}]
  does: ["${2}", "other "]
