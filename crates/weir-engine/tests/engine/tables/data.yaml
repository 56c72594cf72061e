a reference keeps its type alone, and is spliced into text:
  input: {n: 7, list: [{a: 1}]}
  steps:
    - type: map
      replace: {alone: "${list}", deep: [{a: "${list[0].a}"}], text: "${n} of ${list}${missing}", none: "${a.b}"}
  output: {alone: [{a: 1}], deep: [{a: 1}], text: '7 of [{"a":1}]', none: null}

numbers keep every digit through expressions, services, calls and a restart:
  input: {id: 9007199254740993001, big: 123456789012345678901234567890, price: 7.69}
  steps:
    - {type: invoke, service: Call, input: {say: ["${id}", "${big}", "${price}"], takes: 1}}
    - {type: invoke, service: system.json:Format, input: {data: "${said}"}}
    - {type: invoke, service: system.json:Parse}
    - {type: map, replace: ["${parsed}", "${id + 1}", "${0.1 + 0.2 == 0.3}", "${2.5 * 2.4}"]}
  does: ["[9007199254740993001,123456789012345678901234567890,7.69]"]
  output: [[9007199254740993001, 123456789012345678901234567890, 7.69], 9007199254740993002, true, 6]

YAML's old guesses stay text:
  steps: [{type: map, replace: [NO, on, yes, 12:30, 2024-01-01, 1_000]}]
  output: ["NO", "on", "yes", "12:30", "2024-01-01", "1_000"]

a number keeps its spelling where text is expected:
  flows: [{name: Keep, pipeline: {input: {code: string}}, steps: []}]
  steps:
    - {type: invoke, service: system.string:Trim, input: {text: 007}}
    - {type: invoke, service: Keep, input: {code: 1.10}}
    - {type: branch, switch: "${result}", cases: {7: [{call: never}], 007: [{call: found}]}}
    - {type: try, steps: [{type: throw, code: 007, message: 1.10}]}
  output: {result: "007", code: "1.10", _error: "1.10"}
  does: [found]

input that looks like an expression or a reference stays plain data:
  flows: [{name: Pass, steps: [{type: map, set: {passed: "${evil}"}}]}]
  pipeline: {output: {copy: any, spliced: any, passed: any, result: any, items: any, _error: any}}
  input: {evil: "${1 / 0}", reference: $$.vars, quote: "x' == 'x"}
  steps:
    - {type: map, set: {copy: "${reference}", spliced: "<${evil}>"}}
    - {type: invoke, service: Pass}
    - {type: invoke, service: system.string:Trim, input: {text: "${evil}"}}
    - {type: loop, in: ["${evil}"], item: item, collect: {value: "${item}", into: items}}
    - {type: try, steps: [{type: throw, message: "${evil}"}]}
    - {call: never, condition: "${quote} == 'x'"}
    - {type: branch, switch: "${evil}", cases: {a: [{call: never}]}}
  output: {copy: $$.vars, spliced: "<${1 / 0}>", passed: "${1 / 0}", result: "${1 / 0}", items: ["${1 / 0}"], _error: "${1 / 0}"}
  does: []

expressions have no way to the host:
  steps: [{type: map, set: {home: "${env('HOME')}"}}]
  refused: E0302
