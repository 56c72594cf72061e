set adds and overwrites, with any value:
  input: {a: 1, b: 2}
  steps: [{type: map, set: {a: null, c: [true, {d: "${b}"}]}}]
  output: {a: null, b: 2, c: [true, {d: 2}]}

all values come from the pipeline as it was:
  input: {a: 1, b: 2, list: [1]}
  steps: [{type: map, set: {a: "${b}", b: "${a}", list: "${append(list, 2)}", before: "${list}"}}]
  output: {a: 2, b: 1, list: [1, 2], before: [1]}

set comes before drop, and dropping nothing is no error:
  input: {old: 1, box: {a: 1, b: 2}}
  steps: [{type: map, drop: [old, box.a, missing, no.such.path], set: {new: "${old}"}}]
  output: {box: {b: 2}, new: 1}

a key is a path, along which objects are made:
  input: {box: {kept: 1}, list: [{a: 1}, {a: 2}]}
  steps: [{type: map, set: {box.size.width: 4, "list[1].a": 3, "['a.b']": 5}}]
  output: {box: {kept: 1, size: {width: 4}}, list: [{a: 1}, {a: 3}], a.b: 5}

a write through a copy leaves the original:
  input: {a: {n: 1}}
  steps: [{type: map, set: {b: "${a}"}}, {type: map, set: {b.n: 2}}]
  output: {a: {n: 1}, b: {n: 2}}

a path through something that is no object fails:
  input: {box: 1}
  steps: [{type: map, set: {box.size: 4}}]
  fails: expression

replace comes before set and drop, which read the old pipeline:
  input: {a: 1, b: 2}
  steps: [{type: map, replace: {x: "${a}", y: 0}, set: {z: "${b}"}, drop: [y]}]
  output: {x: 1, z: 2}

the pipeline may be any value:
  input: [1, 2]
  steps: [{type: map, replace: "${sum($)}"}, {type: map, replace: "${$ * 2}"}]
  output: 6

replace takes null:
  steps: [{type: map, replace: null}]
  output: null

a value that cannot be computed leaves the pipeline as it was:
  input: {list: [1]}
  steps: [{type: try, steps: [{type: map, set: {list: "${append(list, 2)}", bad: "${1 / 0}"}}]}]
  output: {list: [1], _error: division by zero}

each set of then sees those before it:
  steps: [{type: map, set: {a: 1}, then: [{b: "${a + 1}"}, {a: "${b + 1}"}]}]
  output: {a: 3, b: 2}

if a set of then fails, nothing has changed:
  input: {a: {n: 1}, gone: 1}
  steps:
    - {type: try, steps: [{type: map, set: {a.n: 2, b: 1}, drop: [gone], then: [{a.n: 3}, {c: "${1 / 0}"}]}]}
    - {type: map, replace: "${[a, b, gone]}"}
  output: [{n: 1}, null, 1]
