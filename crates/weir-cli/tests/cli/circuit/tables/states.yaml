the first state is the one that no other leads to, by any kind of link:
  circuit:
    Root: {type: pass}
    Rescue: {type: pass}
    Way: {type: parallel, paths: [{name: p, root: Root}], on_error: [{error_type: execution, fallback: {next: Rescue}}]}
    First: {type: branch, branches: [{condition: "false", next: First}, {condition: "true", next: Way}]}
  output: {p: {}}

a state that nothing leads to is only warned of:
  circuit: {A: {type: pass, start: true}, Lost: {type: pass, start: false}}
  warns: nothing leads to the state `Lost`
  output: {}

a state may be called Steps:
  circuit: {Steps: {type: pass, result: 1}}
  output: 1

a branch tests its narrowed input, and then applies output_path:
  circuit:
    Test: {type: branch, input_path: $.a, output_path: $.b, branches: [{condition: $.n == 1, next: Done}]}
    Done: {type: success}
  input: {a: {n: 1, b: x}, n: 2}
  output: x

a branch with no true condition and no default fails:
  circuit: {Test: {type: branch, branches: [{condition: $.n == 1, next: Done}]}, Done: {type: success}}
  fails: noBranchMatched

as does one with no way at all:
  circuit: {Test: {type: branch, branches: []}}
  fails: noBranchMatched

a wait takes fractions and paths, and leaves the data alone:
  circuit: {A: {type: wait, duration: 0.001, next: B}, B: {type: wait, input_path: $.a, duration: $.seconds}}
  input: {a: {seconds: 0.001}}
  output: {seconds: 0.001}

a computed wait has the same limit:
  circuit: {A: {type: wait, duration: $.seconds}}
  input: {seconds: 2592001}
  fails: 30 days at most

a failure reports its message and its reason, as text:
  circuit: {A: {type: failure, errorMessage: "No ${luck}", reason: rain}}
  fails: "failure]: No ${luck}: rain"

parallel paths start from the same input, may share states, and may nest:
  circuit:
    Fork:
      type: parallel
      input_path: $.in
      result_path: $.out
      next: Shared
      paths: [{name: one way, root: Mark}, {name: other, root: Inner}, {name: none, root: End}]
    Mark: {type: pass, result: true, result_path: $.marked, next: Shared}
    Inner: {type: parallel, paths: [{name: deep, root: Shared}]}
    Shared: {type: pass, result: 1, result_path: $.shared}
  input: {in: {}}
  output: {in: {}, out: {one way: {marked: true, shared: 1}, other: {deep: {shared: 1}}, none: {}}, shared: 1}

a success ends only its path:
  circuit:
    Fork: {type: parallel, paths: [{name: a, root: Done}], next: After}
    Done: {type: success}
    After: {type: pass, result: after, result_path: $.b}
  output: {a: {}, b: after}

a failing path stops the others:
  circuit:
    Fork: {type: parallel, paths: [{name: slow, root: Sleep}, {name: bad, root: Fail}]}
    Sleep: {type: wait, duration: 2592000}
    Fail: {type: failure, error_message: broken}
  fails: broken

a circuit may call itself:
  circuit:
    More?: {type: branch, branches: [{condition: $.inner != null, next: Descend}], next: Done}
    Descend: {type: circuit, circuit_id: main, input_path: $.inner}
    Done: {type: success}
  input: {inner: {inner: {core: 1}}}
  output: {core: 1}

a function may be a built-in service:
  circuit:
    A: {type: function, function_id: "system.math:Add", parameters: {num1: $.a, num2: 2}, result_path: $.sum}
  input: {a: 1}
  output: {a: 1, sum: {result: 3}}

or a flow, which gets only the parameters:
  circuit: {A: {type: function, functionName: greet, parameters: {who: $.name}}}
  beside: {greet: {steps: [{type: map, set: {text: "hi ${who}${name}"}}]}}
  input: {name: Ada}
  output: {who: Ada, text: hi Ada}

a batch gives each job the input and its element, and keeps the order:
  circuit:
    A: {type: batch, circuit_id: job, collection_path: $.waits, collection_variable: wait, result_path: $.done}
  beside: {job: {Sleep: {type: wait, duration: $.wait, next: Say}, Say: {type: pass, result: {said: [$.wait, $.tag]}}}}
  input: {waits: [0.02, 0], tag: t}
  output: {waits: [0.02, 0], tag: t, done: [{said: [0.02, t]}, {said: [0, t]}]}

a batch fills in parameters for each job:
  circuit:
    A:
      type: batch
      input_path: $.order
      collection_path: $.prices
      function_id: system.math:Multiply
      parameters: {num1: $.item, num2: $.rate}
      max_concurrency: 1
      result_selector: {gross: "$[*].result"}
  input: {order: {prices: [1, 2], rate: 1.1}}
  output: {gross: [1.1, 2.2]}

a job gets only its parameters, one of which may have the variable's name:
  circuit: {A: {type: batch, circuit_id: job, collection_path: $.all, collection_variable: the row, parameters: {the row: "$['the row'].id"}}}
  beside: {job: {Echo: {type: pass}}}
  input: {all: [{id: 1}]}
  output: [{the row: 1}]

a job's output may hold the variable's name, or be no object:
  circuit: {A: {type: batch, circuit_id: job, collection_path: $.all}}
  beside: {job: {Pick: {type: pass, output_path: $.item}}}
  input: {all: [{item: inner}, 2]}
  output: [{item: inner}, 2]

a batch over an input that is an array gives each job its element:
  circuit: {A: {type: batch, circuit_id: job}}
  beside: {job: {Echo: {type: pass}}}
  input: [1, 2]
  output: [{item: 1}, {item: 2}]

an empty batch gives an empty array:
  circuit: {A: {type: batch, circuit_id: job, collection_path: $.all}}
  beside: {job: {Fail: {type: failure}}}
  input: {all: []}
  output: []

a batch needs its array:
  circuit: {A: {type: batch, function_id: "system.math:Add", collection_path: $.all}}
  fails: must be a list
