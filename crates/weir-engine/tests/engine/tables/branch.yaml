the switch is compared as text, and only an exact match runs:
  steps:
    - type: loop
      in: [7, "7", true, a, A, null]
      item: value
      steps:
        - type: branch
          switch: ${value}
          cases: {$default: [{call: other}], "7": [{call: seven}], true: [{call: flag}], a: [{call: a}]}
  does: [seven, seven, flag, a, other, other]

the first true condition runs, in the order of the file:
  input: {n: 5}
  steps:
    - type: branch
      cases: {$default: [{call: never}], "${n} > 9": [{call: never}], "${n} > 2": [{call: a}], "${n} > 1": [{call: never}], 1 / 0: []}
  does: [a]

an empty switch is no switch:
  steps: [{type: branch, switch: "", cases: {1 < 2: [{call: a}]}}]
  does: [a]

with no match and no default nothing happens:
  steps:
    - {name: choose, type: branch, switch: "${missing}", cases: {a: [{call: never}]}}
    - {type: branch, cases: {missing > 0: [{call: never}], missing <= 0: [{call: never}]}}
  does: []
  trace: [choose succeeded]

an empty case still counts as the match:
  steps: [{type: branch, cases: {"missing == ''": [], $default: [{call: never}]}}]
  does: []

a failing case fails the branch:
  steps: [{type: branch, cases: {$default: [{call: a, fail: down}, {call: never}]}}]
  fails: down
  does: [a]
