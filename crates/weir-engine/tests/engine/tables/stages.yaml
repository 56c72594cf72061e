a whole level runs before the next, one stage at a time:
  steps:
    - type: stages
      levels:
        - [{name: A, steps: [{call: a, takes: 10}]}, {name: B, steps: [{call: b, takes: 10}]}]
        - [{after: [B], steps: [{call: under b}]}, {after: [A], steps: [{call: under a}]}]
  does: [a, b@10, under b@20, under a@20]

a dead stage evaluates nothing, and when none is live only the step ends:
  steps:
    - type: stages
      levels:
        - [{name: Gate, condition: "false"}]
        - [{name: If, condition: 1 / 0}, {name: Else, else: true, steps: [{call: never}]}]
    - {call: after}
  does: [after]
  trace: [Gate skipped, If skipped, Else skipped]

a merged stage runs once if any parent ran:
  steps:
    - type: stages
      levels:
        - [{name: A}, {name: B}, {name: C, condition: "false"}, {name: D, condition: "false"}]
        - [{after: [A, B], steps: [{call: both}]}, {after: [B, C], steps: [{call: one}]}, {after: [C, D], steps: [{call: never}]}, {steps: [{call: all}]}]
  does: [both, one, all]

a stage has run even if its last step was skipped:
  steps: [{type: stages, levels: [[{name: A, steps: [{call: never, condition: "false"}]}], [{name: B}]]}]
  trace: [A succeeded, B succeeded]

every true condition runs its stage, and sees what the stages above it wrote:
  steps:
    - {type: stages, levels: [[{condition: "true", steps: [{type: map, set: {n: 1}}]}, {condition: n == 1, steps: [{call: second}]}]]}
  does: [second]

a plain stage has no bearing on an else, and nor has a dead one:
  steps:
    - type: stages
      levels:
        - [{name: Live}, {name: Dead, condition: "false"}]
        - [{after: [Live]}, {after: [Dead], condition: "true"}, {after: [Live], else: true, steps: [{call: else}]}]
  does: [else]

an else yields to a condition under another parent:
  steps:
    - type: stages
      levels:
        - [{name: A}, {name: B}]
        - [{after: [A], else: true, steps: [{call: never}]}, {after: [B], condition: "true", steps: [{call: if}]}]
  does: [if]

else-ifs come after the plain conditions, in order, and before an else:
  steps:
    - type: loop
      in: [4, 3, 2, 1]
      item: n
      steps:
        - type: stages
          levels:
            - - {else: true, steps: [{call: else}]}
              - {else: true, condition: n > 2, steps: [{call: first}]}
              - {else: true, condition: n > 1, steps: [{call: second}]}
              - {condition: n > 3, steps: [{call: plain}]}
  does: [plain, first, second, else]

a look-ahead runs each condition once, stops at the first true one, and records each in its turn:
  steps:
    - type: stages
      levels:
        - - {else: true}
          - {steps: [{name: between, call: between}]}
          - {condition: {name: c1, type: invoke, service: Call, input: {say: 0}}}
          - {condition: {name: c2, type: invoke, service: Call, input: {say: 2}}, steps: [{name: then, call: then}]}
          - {condition: {name: c3, type: invoke, service: Call, input: {say: 3}}}
  does: ["0", "2", between, then, "3"]
  trace: [between succeeded, c1 succeeded, c2 succeeded, then succeeded, c3 succeeded]

a look-ahead that finds nothing true is recorded at once:
  steps:
    - {type: stages, levels: [[{name: Else, else: true}, {name: If, condition: &no {name: no, type: map, set: {x: false}}}]]}
  trace: [no succeeded, Else succeeded, If skipped]

an else-if that has no rival left releases nothing ahead of its turn:
  steps:
    - type: stages
      levels: [[{else: true}, {else: true, condition: *no}, {name: Between}, {else: true, condition: {name: yes, type: map, set: {x: true}}}]]
  trace: [no succeeded, Between succeeded, yes succeeded]

all that a condition holds is recorded in its turn, whatever its shape:
  steps:
    - type: stages
      levels:
        - - {else: true}
          - {name: Between}
          - condition:
              type: sequence
              steps:
                - {type: parallel, steps: [{name: forked, type: map}]}
                - {type: stages, levels: [[{else: true}, {condition: *no}]]}
                - {type: map, set: {x: true}}
  trace: [Between succeeded, forked succeeded, no succeeded]

what a look-ahead held back is recorded even if its turn never comes:
  steps:
    - type: stages
      levels: [[{else: true}, {steps: [{type: throw, code: down}]}, {condition: {name: yes, type: map, set: {x: true}}}]]
  fails: down
  trace: [yes succeeded]

a condition step is judged by its first output, by the one rule of truth:
  flows: [{name: Check, pipeline: {output: {ok: any, other: any}}, steps: [{type: map, set: {other: false, ok: text}}]}]
  steps:
    - type: stages
      levels:
        - - {condition: {type: map, set: {a.b: [0], c: false}}, steps: [{call: map}]}
          - {condition: {type: map, set: {a: "false", c: true}}, steps: [{call: never}]}
          - {condition: {type: invoke, service: Check}, steps: [{call: result}]}
          - {condition: {type: invoke, service: Check, output: {other: d, ok: e}}, steps: [{call: never}]}
          - {condition: {type: sequence, steps: [{type: map, set: {f: 0}}, {type: map, set: {g: 1}}]}, steps: [{call: sequence}]}
  does: [map, result, sequence]

a condition step that is skipped is false, whatever its output held before:
  input: {x: true}
  steps:
    - type: stages
      levels:
        - - {condition: {type: map, condition: "false", set: {x: true}}, steps: [{call: never}]}
          - {condition: {type: sequence, steps: [{type: throw, code: down, condition: "false"}]}, steps: [{call: never}]}
  does: []

a condition that fails fails the step, in the name of its stage:
  steps: [{type: try, steps: [{type: stages, levels: [[{name: If, condition: 1 / 0}]]}], catch: [{call: "${$$.error.step}"}]}]
  does: [If]
  trace: [If failed]

onError runs for each step that fails, and resume goes on with the next:
  steps:
    - type: stages
      levels:
        - - name: A
            onError: {steps: [{call: "saw ${$$.error.code}"}], resume: "true"}
            steps: [{type: throw, code: one}, {call: fine}, {type: throw, code: two}]
        - [{name: B}]
  does: [saw one, fine, saw two]
  trace: [A succeeded, B succeeded]
  output: {}

onError retries only the step that failed, counts for each step, and then lets the error through:
  steps:
    - type: stages
      levels:
        - - onError: {retry: $$.step.attempt < 3, resume: $$.error.code == 'mild'}
            steps: [{call: a}, {call: "b${$$.step.attempt}", fail: mild}, {call: "c${$$.step.attempt}", fail: grave}]
  does: [a, b1, b2, b3, c1, c2, c3]
  fails: grave

onError has a key of its own for each step that it handles:
  input: {keys: []}
  steps:
    - type: stages
      levels:
        - - onError: {steps: [{type: map, set: {keys: "${append(keys, $$.step.key)}"}}], resume: "true"}
            steps: [{type: throw, code: one}, {type: throw, code: two}]
    - {type: map, replace: "${len(unique(keys))}"}
  output: 2

a condition that fails and is resumed is false:
  steps:
    - type: stages
      levels:
        - - {onError: {resume: "true"}, condition: 1 / 0, steps: [{call: never}]}
          - {onError: {resume: "true"}, condition: {type: throw, code: down}, steps: [{call: never}]}
          - {else: true, steps: [{call: else}]}
  does: [else]

onError that fails raises its own error:
  steps: [{type: stages, levels: [[{onError: {steps: [{type: throw, code: worse}], resume: "true"}, steps: [{type: throw, code: down}]}]]}]
  fails: worse

onError sees neither an exit nor a timeout from outside:
  steps:
    - {type: try, steps: [{type: stages, timeout: 5, levels: [[{onError: &never {steps: [{call: never}]}, steps: [{type: wait, for: 1h}]}]]}]}
    - {type: stages, levels: [[{onError: *never, steps: [{type: exit}]}]]}
  does: []
  fails: exit

a loop repeats whole levels with conditions anew, reads its list once, and leaves no item behind:
  input: {list: [1, 2, 3]}
  steps:
    - type: stages
      loops: [{from: Odd, to: Show, in: "${list}", item: n, index: at}]
      levels:
        - [{name: Odd, condition: n % 2 == 1, steps: [{type: map, set: {list: []}}]}]
        - [{name: Show, steps: [{call: "${n} at ${at}"}]}]
        - [{steps: [{call: "behind ${n}"}]}]
  does: [1 at 0, 3 at 2, "behind "]
  output: {list: []}

behind a loop, a stage is live if its ancestor before the loop ran, even with no item:
  steps:
    - type: stages
      loops: [{from: A1, to: A1, in: [], item: n}]
      levels:
        - [{name: A}, {name: B, condition: "false"}]
        - [{name: A1, after: [A], condition: "false"}, {name: B1, after: [B]}]
        - [{after: [A1], steps: [{call: a}]}, {after: [B1], steps: [{call: never}]}]
  does: [a]

a loop that nothing live leads to does not read its list:
  steps: [{type: stages, loops: [{from: B, in: "${1 / 0}", item: n}], levels: [[{condition: "false"}], [{name: B}]]}]

loops nest, may start on one level, and end by default where the one around them does:
  steps:
    - type: stages
      loops: [{from: A, to: B, in: [[1, 2], [3]], item: row}, {from: A, in: "${row}", item: n}, {from: C, in: [x, y], item: n}]
      levels: [[{name: A}], [{name: B, steps: [{call: "${n}"}]}], [{name: C, steps: [{call: "${n}"}]}]]
  does: ["1", "2", "3", x, y]

an exit from the pass skips, and one from the loop stops, the innermost loop at once:
  steps:
    - type: stages
      loops: [{from: Inner, in: [a, b], item: outer}, {from: Inner, to: Show, in: [1, 2, 3, 4], item: n}]
      levels:
        - [{name: Inner, steps: [{type: exit, from: pass, condition: n == 1}, {type: exit, from: loop, condition: n == 3}]}]
        - [{name: Show, steps: [{call: "${outer}${n}"}]}]
        - [{steps: [{call: "end ${outer}"}]}]
  does: [a2, end a, b2, end b]

outside its own loops, an exit reaches the loop around the step:
  steps:
    - type: loop
      in: [1, 2]
      item: n
      steps:
        - type: stages
          loops: [{from: A, to: A, in: [0], item: m}]
          levels: [[{name: A, steps: [{call: "${n}"}]}], [{steps: [{type: exit, from: loop}]}]]
  does: ["1"]

an exit that fails fails the step, and the item is gone:
  steps:
    - type: try
      steps: [{type: stages, loops: [{from: A, in: [1, 2], item: n}], levels: [[{name: A, steps: [{type: exit, from: pass, signal: FAILURE}]}]]}]
      catch: [{call: "${$$.error.code} ${n}"}]
  does: ["exit "]

each pass has a key of its own:
  input: {keys: []}
  steps:
    - type: stages
      loops: [{from: A, in: [1, 2], item: a}, {from: A, in: [1, 2], item: b}]
      levels: [[{name: A, steps: [{type: map, set: {keys: "${append(keys, $$.step.key)}"}}]}]]
    - {type: map, replace: "${len(unique(keys))}"}
  output: 4

a loop in which no stage runs still gives way:
  steps:
    - type: parallel
      steps:
        - name: busy
          type: stages
          loops: [{from: A, in: "${range(60000)}", item: a}, {from: A, in: [], item: b}]
          levels: [[{name: A}]]
        - {name: other, type: map}
  trace: [other succeeded, busy succeeded]

what is no list fails the step:
  steps: [{type: stages, loops: [{from: A, in: "${absent}", item: n}], levels: [[{name: A}]]}]
  fails: "expression: `in` must be a list"

a parent stands on the level before:
  steps: [{type: stages, levels: [[{name: Read}], [{after: [Raed]}], [{after: [Read]}]]}]
  refused: |-
    E0501: no stage named `Raed`; did you mean `Read`?
    E0501: `Read` is not on the level before this one

stages have names of their own, and a level has a stage:
  steps: [{type: stages, levels: [[{name: A}], [], [{name: A}]]}]
  refused: |-
    E0203: level 2 has no stage
    E0502: two stages are named `A`

a condition step needs an output:
  steps: [{type: stages, levels: [[{condition: {type: wait, for: 1}}]]}]
  refused: "E0203: this step has no first output to test"

a loop may not end before it starts:
  steps: [{type: stages, levels: &four [[{name: A}], [{name: B}], [{name: C}], [{name: D}]], loops: [{from: B, to: A, in: [], item: n}]}]
  refused: "E0205: this loop ends before it starts"

loops may not overlap:
  steps: [{type: stages, levels: *four, loops: [{from: A, to: B, in: [], item: a}, {from: B, to: C, in: [], item: b}]}]
  refused: "E0205: this loop starts inside another, but ends behind it"

nor may they if a third starts on the same level:
  steps:
    - type: stages
      levels: *four
      loops: [{from: A, to: C, in: [], item: a}, {from: B, to: B, in: [], item: b}, {from: B, to: D, in: [], item: c}]
  refused: "E0205: this loop starts inside another, but ends behind it"
