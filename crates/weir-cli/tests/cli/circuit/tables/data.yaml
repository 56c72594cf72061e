a result is stored in the input as it was before input_path, and output_path picks from that:
  circuit: {A: {type: pass, input_path: $.a, result: {from: $.n}, result_path: $.b.c, output_path: $.b}}
  input: {a: {n: 1}, b: {kept: true}}
  output: {kept: true, c: {from: 1}}

the spellings may be mixed, and keys in data are never renamed:
  circuit: {A: {type: pass, inputPath: $.a, result: {input_path: $, resultPath: 2}, result_path: $.out}}
  input: {a: 1}
  output: {a: 1, out: {input_path: 1, resultPath: 2}}

without a result, the narrowed input is the result:
  circuit: {A: {type: pass, input_path: "$.a[1]", result_path: $.copy}}
  input: {a: [1, 2]}
  output: {a: [1, 2], copy: 2}

a result of null is a result:
  circuit: {A: {type: pass, result: null, result_path: $.a}}
  input: {a: 1}
  output: {a: null}

a result_path of null discards the result:
  circuit: {A: {type: pass, input_path: $.a, result: 2, result_path: null}}
  input: {a: 1}
  output: {a: 1}

a result_path of $, like an empty one, replaces the input:
  circuit:
    A: {type: pass, result: {a: 1}, result_path: $, next: B}
    B: {type: pass, input_path: "", result: [$.a], result_path: "", output_path: $}
  output: [1]

a result can go to an element and to an odd name:
  circuit:
    A: {type: pass, result: 9, result_path: "$.a[1]", next: B}
    B: {type: pass, result: 8, result_path: "$['x.y ${z}'].null.content-type"}
  input: {a: [1, 2]}
  output: {a: [1, 9], "x.y ${z}": {"null": {content-type: 8}}}

something that is no object is in the way of a result:
  circuit: {A: {type: pass, result: 9, result_path: $.a.b}}
  input: {a: text}
  fails: cannot set member `b`

a selector sees the result, and is filled at any depth:
  circuit: {A: {type: pass, result: {n: 2}, result_selector: {deep: [{n: $.n}], lost: $.gone}, result_path: $.r}}
  input: {n: 1, gone: 1}
  output: {n: 1, gone: 1, r: {deep: [{n: 2}], lost: null}}

text that is no path stays text:
  circuit: {A: {type: pass, result: [$5, $$5, "${a}", "$${a}", "a $.b", "007"]}}
  input: {a: 1}
  output: [$5, $$5, "${a}", "$${a}", "a $.b", "007"]

two numbers in brackets are a start and a count:
  circuit: {A: {type: pass, result: ["$.a[2,3]", "$.a[1, 1]", "$.a[4,9]", "$.a[0,0]", "$.a[-2,2]", "$.a[-3,1]"]}}
  input: {a: [0, 1, 2, 3, 4, 5]}
  output: [[2, 3, 4], [1], [4, 5], [], [4, 5], [3]]

the rest of JSONPath is as in the standard:
  circuit:
    A:
      type: pass
      result: ["$.a[1:].n", "$.a[*].n", "$..n", "$.a[-1].n", "$.a[?(@.n > $.least)]['odd, ]']", "$.a[0].*", "$.a[0,1].n"]
  input: {a: [{n: 1}, {n: 2, "odd, ]": x}], least: 1}
  output: [[2], [1, 2], [1, 2], 2, [x], [1], [1]]

the data may be an array:
  circuit: {A: {type: pass, input_path: "$[1]", result_path: "$[0]"}}
  input: [a, b]
  output: [b, b]

an input_path that finds nothing fails the state:
  circuit: {A: {type: pass, input_path: $.a.b}}
  input: {a: {}}
  fails: finds nothing

so does an output_path:
  circuit: {A: {type: pass, output_path: "$.a[2]"}}
  input: {a: [1]}
  fails: finds nothing

but null is something:
  circuit: {A: {type: pass, input_path: $.a}}
  input: {a: null}
  output: null

parameters look in the narrowed input first, and then in the original:
  circuit:
    A:
      type: circuit
      circuit_id: echo
      input_path: $.guest
      parameters: {name: $.name, note: $.note, room: $.room, full: $.guest.name, all: $, tags: "$.tags[*]"}
  beside: {echo: {Echo: {type: pass}}}
  input: {guest: {name: Ada, note: null}, name: Hotel, note: outer, room: 7, tags: [a]}
  output: {name: Ada, note: null, room: 7, full: Ada, all: {name: Ada, note: null}, tags: [a]}

with parameters too, an input_path must find something:
  circuit: {A: {type: circuit, circuit_id: echo, input_path: $.guest, parameters: {a: 1}}}
  beside: {echo: {Echo: {type: pass}}}
  fails: finds nothing

the context tells of the circuit and the state:
  circuit: {"It's me": {type: pass, input_path: $$.circuit, result: [$.name, $$.state, $$.execution.origin, $$.portal.id]}}
  output: [main, {name: "It's me"}, manual, null]

the context has a clock and ids:
  circuit:
    Note: {type: pass, result: $$, next: Check}
    Check:
      type: branch
      branches:
        - condition: >-
            $.execution.id == $$.execution.id && $.system.uuid != $$.system.uuid && $.system.timestamp > 1e12
            && $.system.current_date != null && $.system.current_time != null && $.execution.start_time != null
          next: Good
    Good: {type: pass, result: good}
  output: good

an unknown part of the context is null:
  circuit: {A: {type: pass, result: $$.execution.idd}}
  warns: did you mean `id`?
  output: null

an unknown field is ignored:
  circuit: {A: {type: pass, position: {x: 1}, comment: hello}}
  output: {}

a misspelt field is warned of:
  circuit: {A: {type: pass, result: 1, result_pth: $.a}}
  warns: did you mean `result_path`?
  output: 1

as is one that its state does not take:
  circuit: {A: {type: wait, duration: 0, resultPath: $.a}}
  warns: "`resultPath` has no effect in a `wait` state"
  output: {}
