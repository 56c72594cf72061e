it stops the call, passes every handler, and runs finally and then undo:
  cancelAt: 10
  steps:
    - {call: book, undo: [{call: release}]}
    - name: guard
      type: try
      steps: [{name: slow, call: slow, takes: 1s, retry: {count: 3}}]
      catch: [{call: never}]
      finally: [{name: close, call: close, takes: 5}]
    - {name: never, call: never}
  does: [book, slow, stop slow@10, close@10, release@15]
  trace: [slow cancelled, close succeeded, guard cancelled]
  cancelled: true

it waits for a finally that is under way:
  cancelAt: 10
  steps: [{type: try, steps: [], finally: [{call: close, takes: 50}, {call: closed}]}, {call: never}]
  does: [close, closed@50]
  cancelled: true

it waits for the undo of a run that has failed, which stays failed:
  cancelAt: 10
  steps: [{call: a, undo: [{call: undo a}]}, {call: b, undo: [{call: undo b, takes: 50}]}, {type: throw, code: down}]
  does: [a, b, undo b, undo a@50]
  fails: down

it interrupts compensate between two undos, and the flow runs the rest:
  cancelAt: 10
  steps:
    - type: try
      steps: [{call: a, undo: [{call: undo a}]}, {call: b, undo: [{call: undo b, takes: 50}]}, {type: throw, code: down}]
      catch: [{type: compensate}, {call: never}]
  does: [a, b, undo b, undo a@50]
  cancelled: true

a cleanup cannot turn it into a failure or a success:
  cancelAt: 10
  steps:
    - type: try
      steps: [{type: try, steps: [{type: wait, for: 1s}], finally: [{type: throw, code: worse}]}]
      finally: [{type: exit, signal: SUCCESS}]
  does: [report worse@10]
  cancelled: true

concurrent passes unwind before what encloses them:
  cancelAt: 10
  steps:
    - type: try
      steps:
        - type: loop
          in: [20, 5]
          item: ms
          concurrency: 2
          steps: [{type: try, steps: [{type: wait, for: 1s}], finally: [{call: "close${ms}", takes: "${ms}"}]}]
      finally: [{call: outer}]
  does: [close20@10, close5@10, outer@30]
  cancelled: true

it stops a loop that never waits:
  cancelAt: 2
  steps: [{type: repeat, steps: []}]
  cancelled: true

it stops one long expression:
  cancelAt: 2
  steps: [{type: try, steps: [{type: map, set: {n: "${map(range(9999), a => sum(map(range(9999), b => b)))}"}}]}]
  cancelled: true
  took: 2
