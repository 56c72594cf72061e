inputs come from the pipeline by name, and results go there by name:
  input: {num1: 5, num2: 3}
  steps: [{type: invoke, service: system.math:Subtract}]
  output: {num1: 5, num2: 3, result: 2}

listed inputs win, mix with automatic ones, and are not written:
  input: {num1: 5, num2: 3}
  steps: [{type: invoke, service: system.math:Subtract, input: {num2: 1}}]
  output: {num1: 5, num2: 3, result: 4}

a renamed result has only its new name, and unlisted ones are discarded:
  steps: [{type: invoke, service: system.json:Parse, input: {json: "[1]", path: "[0]"}, output: {value: box.first}}]
  output: {box: {first: 1}}

a destination or credentials never come from the pipeline:
  input: {url: elsewhere, headers: {a: b}, auth: {}, query: {a: b}, timeout: 2}
  steps: [{type: invoke, service: system.http:Get, input: {url: here}}]
  does: ['{"url": "here", "timeout": 2}']

a GET or HEAD takes no body from the pipeline:
  input: {data: private}
  steps:
    - {type: invoke, service: system.http:Request, input: {url: a}}
    - {type: invoke, service: system.http:Request, input: {url: b, method: head}}
    - {type: invoke, service: system.http:Request, input: {url: c, data: listed}}
    - {type: map, set: {method: PUT}}
    - {type: invoke, service: system.http:Request, input: {url: d}}
  does:
    - '{"url": "a"}'
    - '{"url": "b", "method": "head"}'
    - '{"url": "c", "data": "listed"}'
    - '{"url": "d", "method": "PUT", "data": "private"}'

a flow that declares input gets only that, and gives only its output:
  flows:
    - name: Add
      namespace: sums.02-basic
      pipeline: {input: {a: int, b: int}, output: {sum: int, leaked: any}}
      steps: [{type: map, set: {sum: "${a + b}", leaked: "${secret}", a: 0}}]
  input: {a: 1, secret: 9}
  steps: [{type: invoke, service: sums.02-basic:Add, input: {b: 2}}]
  output: {a: 1, secret: 9, sum: 3, leaked: null}

a flow that declares no input starts from a copy of the pipeline:
  flows: [{name: Add, steps: [{type: map, set: {sum: "${a + b + x}", a: 0}}]}]
  input: {a: 1}
  steps: [{type: loop, in: [4], item: x, steps: [{type: invoke, service: Add, input: {b: 2}, output: {sum: total}}]}]
  output: {a: 1, total: 7}

$ takes the whole output, and an output that is no object is the result:
  flows: [{name: Pair, steps: [{type: map, replace: {a: 1}}]}, {name: List, steps: [{type: map, replace: [1]}]}]
  steps: [{type: invoke, service: Pair, output: {$: whole}}, {type: invoke, service: List}]
  output: {whole: {a: 1}, result: [1]}

a called flow's input is checked:
  flows: [{name: Strict, pipeline: {input: {a: int}}, steps: []}]
  steps: [{type: invoke, service: Strict}]
  fails: "input: the input `a` is missing"

a flow that fails after a wait reaches its caller's catch, and leaves nothing in its pipeline:
  flows: [{name: Late, steps: [{type: map, set: {a: 1}}, {type: wait, for: 3d}, {name: late, type: throw, code: down}]}]
  steps: [{type: try, steps: [{type: invoke, service: Late}], catch: [{type: map, set: {at: "${$$.error.step}"}}]}]
  output: {_error: down, at: late}

a called flow has a context of its own:
  flows: [{name: Look, pipeline: {input: {a: int}}, steps: [{type: map, replace: "${[$$.input, $$.flow.id, $$.error]}"}]}]
  steps: [{type: try, steps: [{type: throw, code: x}], catch: [{type: invoke, service: Look, input: {a: 1}}]}]
  output: {_error: x, result: [{a: 1}, Look, null]}

a flow may call itself:
  pipeline: {input: {n: int}, output: {product: int}}
  input: {n: 25}
  steps:
    - {type: map, set: {product: 1}}
    - {type: invoke, service: Main, condition: n > 1, input: {n: "${n - 1}"}}
    - {type: map, set: {product: "${product * n}"}}
  output: {product: 15511210043330985984000000}

but not for ever:
  steps: [{type: invoke, service: Main, retry: {count: 3}}]
  fails: "tooLarge: flows call each other deeper than the limit of 1000"

a mistake in a called flow is found before anything runs:
  flows: [{name: Broken, steps: [{type: mpa}]}]
  steps: [{type: invoke, service: Broken, condition: false}]
  refused: "E0204: `mpa` is not a type of step; did you mean `map`?"

an optional service that is missing fails only the step that reaches it:
  steps:
    - {type: invoke, service: Later, optional: true, condition: false}
    - {type: invoke, service: Later, optional: true}
  fails: "unsupported: no service or flow named `Later`"

a computed service calls the flow of that name, which gets only what input lists:
  input: {other: 1}
  flows: [{name: ByAir, steps: [{call: "air ${kg} ${other}"}]}, {name: BySea, steps: [{type: map, set: {days: 30}}]}]
  steps: [{type: loop, in: [Air, Sea], item: way, steps: [{type: invoke, service: "By${way}", input: {kg: 2}}]}]
  does: ["air 2 "]
  output: {other: 1, kg: 2, days: 30}

a computed service never calls a built-in one:
  input: {name: Call}
  steps: [{type: invoke, service: "${name}"}]
  fails: "input: no flow named `Call`"

a broken flow fails only the computed call that reaches it:
  flows: [{name: Sound, steps: [{call: sound}]}, {name: Broken, steps: [{type: invoke, service: Absent}]}]
  steps: [{type: loop, in: [Sound, Broken], item: name, steps: [{type: invoke, service: "${name}"}]}]
  does: [sound]
  fails: "input: the flow `Broken` has errors"
