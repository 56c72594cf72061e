the body shares the pipeline, and the item and index are gone afterwards:
  input: {row: earlier, total: 0}
  steps:
    - {type: loop, in: [5, 6], item: row, index: i, steps: [{type: map, set: {total: "${total + row * i}", seen: "${$.row}"}}]}
  output: {total: 6, seen: 6}

a failing pass ends the loop, and the item is gone then too:
  steps:
    - type: try
      steps:
        - type: loop
          in: ["", down, ""]
          item: code
          index: i
          collect: {value: 1, into: never}
          steps: [{call: "pass ${i}", fail: "${code}"}]
  output: {_error: as asked}
  does: [pass 0, pass 1]

the list is read once:
  input: {list: [1, 2]}
  steps: [{type: loop, in: "${list}", item: x, steps: [{type: map, set: {list: "${append(list, x)}"}}]}]
  output: {list: [1, 2, 1, 2]}

what is no list fails the step:
  steps: [{type: loop, in: "${missing}", item: x, steps: []}]
  fails: "expression: `in` must be a list, not null"

nested loops run every pair once:
  steps:
    - type: loop
      in: [a, b]
      item: outer
      steps: [{type: loop, in: [1, 2], item: inner, steps: [{call: "${outer}${inner}"}]}]
  does: [a1, a2, b1, b2]

an inner item of the same name hides the outer one only for a while:
  steps:
    - {type: loop, in: [a], item: x, steps: [{type: loop, in: [b], item: x, steps: [{call: "${x}"}]}, {call: "${x}"}]}
  does: [b, a]

after an empty list the next step runs once:
  steps:
    - {type: loop, in: [], item: x, collect: {value: 1, into: a}, steps: [{call: never}]}
    - {type: loop, in: [], item: x, concurrency: 3, collect: {value: 1, into: b}, steps: [{call: never}]}
    - {call: next}
  output: {a: [], b: []}
  does: [next]

every pass has all its retries:
  steps:
    - type: loop
      in: [a, b]
      item: x
      steps: [{call: "${x}${$$.step.attempt}", fail: "${$$.step.attempt < 2 ? 'down' : ''}", retry: {count: 1}}]
  does: [a1, a2, b1, b2]

a pass may change its item, and collect sees that:
  input: {rows: [{n: 1}]}
  steps:
    - {type: loop, in: "${rows}", item: row, collect: {value: "${row}", into: out.rows}, steps: [{type: map, set: {row.m: 2}}]}
  output: {rows: [{n: 1}], out: {rows: [{n: 1, m: 2}]}}

concurrent passes keep to their limit, and are collected in the order of the list:
  steps:
    - {type: loop, in: [30, 10, 5, 1], item: ms, concurrency: 2, collect: {value: "${ms}", into: all}, steps: [{call: "c${ms}", takes: "${ms}"}]}
  output: {all: [30, 10, 5, 1]}
  does: [c30, c10, c5@10, c1@15]
  took: 30

each concurrent pass has a private pipeline, even at a limit of one:
  input: {n: 0}
  steps:
    - {type: loop, in: [1, 2], item: x, concurrency: 1, collect: {value: "${n}", into: all}, steps: [{type: map, set: {n: "${n + x}"}}]}
  output: {n: 0, all: [1, 2]}

a failing pass cancels the others, which clean up before the handler starts:
  steps:
    - type: try
      steps:
        - type: loop
          in: [{takes: 50}, {takes: 10, fail: down}, {takes: 1}]
          item: x
          index: i
          concurrency: 2
          steps:
            - type: try
              steps: [{name: work, call: "work${i}", takes: "${x.takes}", fail: "${x.fail}"}]
              finally: [{call: "close${i}", takes: 5}]
      catch: [{call: "caught ${$$.error.code}"}]
  does: [work0, work1, close1@10, stop work0@15, close0@15, caught down@20]
  trace: [work failed, work cancelled]

leaving a concurrent loop lets earlier passes finish, and stops later ones:
  steps:
    - type: loop
      in: [30, 10, 20, 1]
      item: ms
      concurrency: 3
      collect: {value: "${ms}", into: all}
      steps: [{call: "c${ms}", takes: "${ms}"}, {type: exit, from: loop, condition: ms == 10}]
  output: {all: [30]}
  does: [c30, c10, c20, stop c20@10]

a busy pass does not starve the others:
  steps:
    - type: loop
      in: [true, false]
      item: isBusy
      concurrency: 2
      steps: [{type: repeat, condition: isBusy, steps: []}, {type: throw, code: reached}]
  fails: reached

a concurrency below one fails:
  input: {width: 0}
  steps: [{type: loop, in: [1], item: x, concurrency: "${width}", steps: []}]
  fails: "expression: expected at least 1, not 0"

too many passes at once, counting the run itself, are refused before any starts:
  steps: [{type: loop, in: "${range(250001)}", item: x, concurrency: 1000000, steps: [{call: never}]}]
  fails: "tooLarge: 250002 branches at once are over the limit of 250000"
  does: []

until ends a loop after the pass that makes it true:
  steps: [{type: loop, in: [1, 2, 3], item: n, until: last == 2, collect: {value: "${n}", into: seen}, steps: [{type: map, set: {last: "${n}"}}]}]
  output: {last: 2, seen: [1, 2]}

passes that share the pipeline can end the loop early, which cancels the rest:
  input: {done: 0}
  steps:
    - type: loop
      in: [9, 1, 2]
      item: n
      concurrency: 3
      shared: true
      until: done == 2
      collect: {value: "${n}", into: seen}
      steps: [{call: "${n}", takes: "${n}"}, {type: map, set: {done: "${done + 1}"}}]
  does: ["9", "1", "2", stop 9@2]
  output: {done: 2, seen: [1, 2]}
