count is the number of passes, with a pause between them and none after:
  steps: [{type: repeat, count: 3, interval: 10, steps: [{call: a}]}]
  does: [a, a@10, a@20]
  took: 20

a count of zero runs nothing:
  steps: [{type: repeat, count: 0, repeatOn: FAILURE, steps: [{call: never}]}]
  does: []

a negative count, or none, is no limit:
  input: {n: 0}
  steps:
    - {type: repeat, count: -1, steps: &body [{type: map, set: {n: "${n + 1}"}}, {type: exit, from: loop, condition: n % 50 == 0}]}
    - {type: repeat, steps: *body}
  output: {n: 100}

without repeatOn it goes on whatever happens:
  steps: [{type: repeat, count: 2, steps: [{call: a, fail: down}, {call: never}]}]
  does: [a, a]

on FAILURE, a success ends it, and the writes of failed passes stay:
  input: {n: 0}
  steps: [{type: repeat, count: 9, repeatOn: FAILURE, steps: [{type: map, set: {n: "${n + 1}"}}, {type: throw, code: down, condition: n < 3}]}]
  output: {n: 3}

on FAILURE, it fails with the last error:
  input: {n: 0}
  steps: [{type: repeat, count: 2, repeatOn: FAILURE, interval: 10, steps: [{type: map, set: {n: "${n + 1}"}}, {type: throw, code: "e${n}"}]}]
  fails: e2
  took: 10

on SUCCESS, a failure ends it well:
  input: {n: 0}
  steps: [{type: repeat, count: 9, repeatOn: SUCCESS, steps: [{type: map, set: {n: "${n + 1}"}}, {type: throw, code: down, condition: n == 3}]}]
  output: {n: 3}

on SUCCESS, the count ends it too:
  steps: [{type: repeat, count: "${1 + 1}", repeatOn: SUCCESS, steps: [{call: a}]}]
  does: [a, a]

while is tested before a pass, and until after it:
  steps: [{type: repeat, while: false, steps: [{call: never}]}, {type: repeat, until: true, steps: [{call: once}]}]
  does: [once]

neither while nor until pauses after the last pass:
  input: {n: 0}
  steps:
    - {type: repeat, while: n < 2, interval: 10, steps: &count [{type: map, set: {n: "${n + 1}"}}]}
    - {type: repeat, until: n == 4, interval: 100, steps: *count}
  output: {n: 4}
  took: 110

with while, a failing pass fails the step:
  steps: [{type: repeat, while: true, steps: [{call: a, fail: down}]}]
  fails: down

with until, a failing pass fails the step:
  steps: [{type: repeat, until: false, count: 3, steps: [{call: a, fail: down}]}]
  fails: down
  does: [a]

tooLarge always ends it:
  steps: [{type: repeat, repeatOn: FAILURE, steps: [{call: a, fail: tooLarge}]}]
  fails: tooLarge
  does: [a]
