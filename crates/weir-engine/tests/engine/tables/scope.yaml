variables are read and written by name, but are in neither the pipeline nor the output:
  steps:
    - {type: scope, variables: {n: 1}, steps: [{type: map, set: {n: "${n + 1}"}}, {type: map, set: {seen: "${[n, $]}"}}]}
    - {type: map, set: {after: "${n}"}}
  output: {seen: [2, {}], after: null}

a variable hides a name outside, from which its first value may come:
  input: {n: 1}
  steps:
    - type: scope
      variables: {n: "${n + 1}", old: "${n}"}
      steps: [{type: scope, variables: {n: "${n * 10}"}, steps: [{call: "${n} ${old}"}]}, {call: "${n}"}]
  does: [20 1, "2"]
  output: {n: 1}

each activation has its own variables, which the steps of a parallel share:
  steps:
    - type: loop
      in: [10, 20]
      item: first
      steps:
        - type: scope
          variables: {n: "${first}"}
          steps: [{type: parallel, steps: [&add {type: map, set: {n: "${n + 1}"}}, *add]}, {call: "${n}"}]
  does: ["12", "22"]

variables outlast a replace, and a dropped one is null:
  input: {b: outside}
  steps:
    - type: scope
      variables: {a: 1, b: 2}
      steps: [{type: map, drop: [b]}, {call: "${a} ${b}"}, {type: map, replace: []}, {call: "${a}"}]
  does: ["1 ", "1"]
  output: []

a called flow gets a variable only as a declared input:
  flows:
    - {name: Declares, pipeline: {input: {n: int}, output: {}}, steps: [{call: "declared ${n}"}]}
    - {name: Open, steps: [{call: "open ${n}"}]}
  steps: [{type: scope, variables: {n: 1}, steps: [{type: invoke, service: Declares}, {type: invoke, service: Open}]}]
  does: [declared 1, "open "]

a handler outside does not see the variables, but an undo does:
  steps:
    - type: try
      steps: [{type: scope, variables: {n: 1}, steps: [{type: map, undo: [{call: "undo ${n}"}]}, {type: throw, code: down}]}]
      catch: [{call: "catch ${n}"}, {type: compensate}]
  does: ["catch ", undo 1]

a variable has a plain name:
  steps: [{type: scope, variables: {a.b: 1}, steps: []}]
  refused: "E0203: expected a plain name"

the components of a stream share the variables around it:
  steps:
    - type: scope
      variables: {sum: 0, seen: {}}
      steps:
        - type: stream
          components:
            numbers: {type: loop, in: "${range(20)}", item: n, steps: [{type: emit, value: {n: "${n}"}}]}
            add: {type: map, set: {sum: "${sum + n}"}}
            note: {type: script, code: "({...seen, [n % 2]: n})", into: seen}
            drained: {type: control}
            report: {call: "${sum} ${seen}"}
          wires: [numbers -> add -> note -> drained -> report]
  does: ['190 {"0":18,"1":19}']
