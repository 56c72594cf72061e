arithmetic is exact, and takes numeric text and the other names of its operands:
  steps:
    - {type: invoke, service: system.math:Add, input: {num1: 0.1, num2: "0.2"}, output: {result: sum}}
    - {type: invoke, service: system.math:Subtract, input: {a: 100, b: 7.69}, output: {result: difference}}
    - {type: invoke, service: system.math:Multiply, input: {value1: 1.5, value2: 4}, output: {result: product}}
    - {type: invoke, service: system.math:Divide, input: {num1: 2, num2: 3}}
  output: {sum: 0.3, difference: 92.31, product: 6, result: 0.6666666666666666666666666667}

the other names count only in input:
  input: {a: 1, b: 2}
  steps: [{type: invoke, service: system.math:Add}]
  fails: "input: system.math:Add: the input `num1` is missing"

an input of the wrong type fails the step:
  input: {text: 7}
  steps: [{type: invoke, service: system.string:Uppercase}]
  fails: "input: system.string:Uppercase: the input `text` must be text, not the number 7"

division by zero fails, and sets error:
  steps: [{type: try, steps: [{type: invoke, service: system.math:Divide, input: {num1: 1, num2: 0}}]}]
  output: {error: division by zero, _error: division by zero}

texts change case and lose their margins:
  input: {text: " Straße É "}
  steps:
    - {type: invoke, service: system.string:Uppercase, output: {result: upper}}
    - {type: invoke, service: system.string:Lowercase, output: {result: lower}}
    - {type: invoke, service: system.string:Trim, output: {result: text}}
  output: {text: Straße É, upper: " STRASSE É ", lower: " straße é "}

Parse gives a value only for a path:
  steps:
    - {type: invoke, service: system.json:Parse, input: {json: '{"a": [1.50]}'}}
    - {type: invoke, service: system.json:Parse, input: {json: '{"a": [{"b": 2}]}', path: "a[0].b"}, output: {value: found}}
  output: {parsed: {a: [1.5]}, found: 2}

bad JSON fails the step:
  steps: [{type: invoke, service: system.json:Parse, input: {json: "{"}}]
  fails: expression

Extract gives null for a path to nothing:
  steps:
    - {type: invoke, service: system.json:Extract, input: {data: {crew: [{deck: 3}]}, path: "crew[0].deck"}, output: {value: deck}}
    - {type: invoke, service: system.json:Extract, input: {data: {crew: []}, path: "crew[2].cabin.deck"}}
  output: {deck: 3, value: null}

Format sorts members, and indents by two spaces if asked:
  steps:
    - {type: invoke, service: system.json:Format, input: {data: {b: {d: 1, c: 2}, a: null}}, output: {json: compact}}
    - {type: invoke, service: system.json:Format, input: {data: {a: [1]}, indent: true}}
  output: {compact: '{"a":null,"b":{"c":2,"d":1}}', json: "{\n  \"a\": [\n    1\n  ]\n}"}

CleanupMetrics succeeds and does nothing:
  steps: [{type: invoke, service: system.utils:CleanupMetrics}]
  output: {}
  does: []

data is never spliced into a template, though a whole one may be computed:
  input: {a: "{{ secret }}", data: {}}
  steps:
    - {type: invoke, service: "system.template:Render", input: {template: "${a} ${a}"}}
    - {type: invoke, service: "system.template:Render", input: {template: "${{ a }}"}}
    - {type: invoke, service: "system.template:Render", input: {template: "${a}"}}
  does:
    - '{"template": "${a} ${a}", "data": {}}'
    - '{"template": "${{ a }}", "data": {}}'
    - '{"template": "{{ secret }}", "data": {}}'
