the machine starts in the first state unless it names one, and ends where there is no way on:
  steps:
    - {type: states, states: &two {A: {steps: [{call: a}], next: B}, B: {steps: [{call: b}]}}}
    - {type: states, start: B, states: *two}
    - {call: after}
  does: [a, b, b, after]
  trace: [A succeeded, B succeeded, B succeeded]

branches are tested after the steps, the first true one is taken, and next is the default:
  steps:
    - type: loop
      in: [9, 4, 0]
      item: given
      steps:
        - type: states
          states:
            Sort:
              steps: [{type: map, set: {n: "${given}"}}]
              branches: [{condition: n > 5, next: High}, {condition: n > 1, next: Low}]
              next: None
            High: {steps: [{call: high}]}
            Low: {steps: [{call: low}]}
            None: {steps: [{call: none}]}
  does: [high, low, none]

a branch after the true one is not evaluated:
  steps: [{type: states, states: {A: {branches: [{condition: "true", next: B}, {condition: 1 / 0, next: B}]}, B: {}}}]

every operator of a condition leads on when it holds, and only then:
  input: {paid: true, held: false, qty: 10, price: 2.50, status: success}
  steps:
    - type: states
      states:
        Wrong:
          branches:
            - {condition: $.paid == false, next: Fail}
            - {condition: $.paid != true, next: Fail}
            - {condition: $.qty == 11, next: Fail}
            - {condition: $.qty != 10.0, next: Fail}
            - {condition: $.qty > 10, next: Fail}
            - {condition: $.qty >= 10.5, next: Fail}
            - {condition: $.qty < 10, next: Fail}
            - {condition: $.qty <= 9, next: Fail}
            - {condition: $.status == 'Success', next: Fail}
            - {condition: $.status != 'success', next: Fail}
            - {condition: $.paid == true && $.held == true, next: Fail}
            - {condition: $.held == true || $.qty < 0, next: Fail}
          next: BooleanEquals
        BooleanEquals: {branches: [{condition: $.held == false, next: Not}]}
        Not: {branches: [{condition: $.status != 'failure', next: NumericEquals}]}
        NumericEquals: {branches: [{condition: $.price == 2.5, next: Greater}]}
        Greater: {branches: [{condition: $.qty > 9, next: AtLeast}]}
        AtLeast: {branches: [{condition: $.qty >= 10, next: Less}]}
        Less: {branches: [{condition: $.price < 10, next: AtMost}]}
        AtMost: {branches: [{condition: $.qty <= 10, next: StringEquals}]}
        StringEquals: {branches: [{condition: $.status == 'success', next: And}]}
        And: {branches: [{condition: $.paid == true && $.qty > 1, next: Or}]}
        Or: {branches: [{condition: $.held == true || $.qty > 1, next: AndBindsTighter}]}
        AndBindsTighter: {branches: [{condition: $.paid == true || $.held == true && $.qty < 0, next: Pass}]}
        Pass: {steps: [{call: pass}]}
        Fail: {steps: [{call: fail}]}
  does: [pass]

with branches, none true and no next, the state fails:
  steps: [{name: machine, type: states, states: {Look: {branches: [{condition: "false", next: Look}]}}}]
  fails: "noBranchMatched: no branch of the state `Look` is true"
  trace: [Look failed, machine failed]

a state has run even if its last step was skipped:
  steps: [{type: states, states: {A: {steps: [{name: rare, call: a, condition: "false"}]}}}]
  trace: [rare skipped, A succeeded]

a cycle goes round, and each visit has a key of its own:
  input: {keys: []}
  steps:
    - type: states
      states:
        Again:
          steps: [{type: map, set: {keys: "${append(keys, $$.step.key)}"}}]
          branches: [{condition: len(keys) < 3, next: Again}]
          next: Count
        Count: {steps: [{type: map, replace: "${len(unique(keys))}"}]}
  output: 3

a timeout stops an endless cycle of empty states, and no catch inside sees it:
  steps: [{type: states, timeout: 2, states: {A: {next: A, catches: [{steps: [{call: never}]}]}}}]
  fails: timeout
  does: []

steps and branches see only what inputPath selects, which then takes the pipeline's place:
  input: {order: {qty: 2}, secret: 1}
  steps:
    - type: states
      states:
        A: {inputPath: $.order, steps: [{type: map, set: {saw: "${secret}"}}], branches: [{condition: qty == 2, next: B}]}
        B: {}
  output: {qty: 2, saw: null}

resultPath stores the result in the pipeline as the state found it, or discards it:
  input: {order: {qty: 2}}
  steps:
    - type: states
      states:
        A: {inputPath: $.order, steps: [{type: map, replace: "${qty * 3}"}], resultPath: $.order.total, next: B}
        B: {steps: [{type: map, replace: noise}], resultPath: null}
  output: {order: {qty: 2, total: 6}}

outputPath applies last, after the branches and resultPath:
  input: {go: true}
  steps:
    - type: states
      states:
        A:
          steps: [{type: map, set: {n: 5}}]
          resultPath: made
          outputPath: $.made.n
          branches: [{condition: go, next: B}]
        B: {}
  output: 5

a path that finds nothing fails the state, but one that finds null does not:
  input: {empty: null}
  steps:
    - {type: try, steps: [{type: states, states: {In: {inputPath: $.absent}}}], catch: &tell [{call: "${$$.error.step}: ${_error}"}]}
    - {type: try, steps: [{type: states, states: {Out: {outputPath: $.absent}}}], catch: *tell}
    - {type: states, states: {Empty: {inputPath: $.empty}}}
  does: ["In: `inputPath` finds nothing", "Out: `outputPath` finds nothing"]
  trace: [In failed, Out failed, Empty succeeded]
  output: null

variables and loop items stay in sight of a state that has a view:
  input: {part: {}}
  steps:
    - type: scope
      variables: {count: 0}
      steps:
        - type: loop
          in: [4]
          item: item
          steps: [{type: states, states: {A: {inputPath: part, resultPath: part, steps: [{type: map, set: {count: "${item}"}}]}}}]
        - {call: "${count}"}
  does: ["4"]
  output: {part: {}}

the first catch that fits runs, sees the error, sets no _error and goes on to its next:
  steps:
    - type: states
      states:
        Pay:
          steps: [{name: charge, call: pay, fail: http.503}, {call: never}]
          catches:
            - {on: declined, steps: [{call: never}]}
            - {on: http.5xx, when: $$.error.step == 'other', steps: [{call: never}]}
            - {on: http.5xx, steps: [{call: "caught ${$$.error.code}"}], next: Later}
          next: Never
        Later: {steps: [{call: "later ${$$.error}"}]}
        Never: {steps: [{call: never}]}
  does: [pay, caught http.503, "later "]
  trace: [charge failed, Pay failed, Later succeeded]
  output: {}

a catch without next ends the machine:
  steps: [{type: states, states: {A: {steps: [{type: throw, code: down}], catches: [{}], next: B}, B: {steps: [{call: never}]}}}, {call: after}]
  does: [after]

an error that no catch takes goes on up:
  steps: [{type: states, states: {A: {steps: [{type: throw, code: down}], catches: [{on: other}]}}}]
  fails: down

the error of a catch is not offered to the others:
  steps: [{type: states, states: {A: {steps: [{type: throw, code: down}], catches: [{on: down, steps: [{type: throw, code: worse}]}, {}]}}}]
  fails: worse

catches take the errors of paths and branches too:
  steps:
    - type: states
      states:
        A: {inputPath: $.absent, catches: [{on: expression, next: B}]}
        B: {branches: [{condition: "false", next: A}], catches: [{on: noBranchMatched, next: C}]}
        C: {}
  trace: [A failed, B failed, C succeeded]

a state with a view that fails leaves the pipeline as it found it, and no path applies:
  input: {a: 1}
  steps:
    - type: states
      states:
        InSteps: {resultPath: r, outputPath: $.r, steps: [{type: map, set: {a: 2}}, {type: throw, code: down}], catches: [{next: InBranches}]}
        InBranches: {resultPath: r, branches: [{condition: 1 / 0, next: InOutput}], catches: [{next: InOutput}]}
        InOutput: {resultPath: r, outputPath: $.absent, catches: [{}]}
  output: {a: 1}

a state without a view keeps what it wrote before it failed:
  steps: [{type: states, states: {A: {steps: [{type: map, set: {a: 2}}, {type: throw, code: down}], catches: [{}]}}}]
  output: {a: 2}

an exit passes the catches, and drops the view:
  input: {a: 1}
  steps:
    - type: states
      states: {A: {inputPath: $, steps: [{type: map, set: {a: 2}}, {type: exit, signal: SUCCESS}], catches: [{steps: [{call: never}]}]}}
  does: []
  output: {a: 1}

a cancellation stops the state under way:
  cancelAt: 5
  steps: [{type: states, states: {A: {steps: [{call: a, takes: 1h}], catches: [{next: B}], next: B}, B: {}}}]
  cancelled: true
  trace: [A cancelled]

a state that does not exist is refused with the nearest name:
  steps: [{type: states, states: {A: {branches: [{condition: "false", next: Verified and  Approved}]}, Verified and Approved: {}}}]
  refused: "E0501: no state named `Verified and  Approved`; did you mean `Verified and Approved`?"

start, next and the next of a catch are checked too:
  steps: [{type: states, start: One, states: {Ready: {next: Two, catches: [{next: Three}]}}}]
  refused: |-
    E0501: no state named `One`; known here: Ready
    E0501: no state named `Two`; known here: Ready
    E0501: no state named `Three`; known here: Ready

a machine needs a state:
  steps: [{type: states, states: {}}]
  refused: "E0203: `states` needs at least one state"
