a flow that succeeds undoes nothing:
  steps: [{call: a, undo: [{call: never}]}, {type: exit, signal: SUCCESS}]
  does: [a]

a flow that fails undoes what completed, latest first, and sees the error:
  steps:
    - {call: a, undo: [{call: "undo a after ${$$.error.code}"}]}
    - {call: b, undo: [{call: undo b}]}
    - {call: c, fail: down, undo: [{call: never}]}
  does: [a, b, c, undo b, undo a after down]
  fails: down

a step that an exit passes through has not completed:
  steps:
    - {type: sequence, steps: [{type: try, steps: [{type: exit, from: parent}], undo: [{call: never}]}], undo: [{call: undo group}]}
    - {type: throw, code: stop}
  does: [undo group]
  fails: stop

a failing exit undoes too:
  steps: [{call: a, undo: [{call: undo a}]}, {type: exit}]
  does: [a, undo a]
  fails: exit

compensate undoes only the steps of its try, and only once:
  steps:
    - {call: before, undo: [{call: undo before}]}
    - type: try
      steps: [{call: a, undo: [{call: undo a}]}, {type: throw, code: down}]
      catch: [{call: b, undo: [{call: undo b}]}, {type: compensate}, {type: compensate}, {call: handled}]
    - {type: throw, code: stop}
  does: [before, a, b, undo a, handled, undo b, undo before]
  fails: stop

a handler that does not compensate leaves the undos for later:
  steps:
    - type: try
      steps:
        - {type: try, steps: [{call: a, undo: [{call: undo a}]}, {type: throw, code: down}]}
        - {call: b}
      finally: [{type: compensate}]
  does: [a, b, undo a]

each pass is undone with its own item, input and result:
  steps:
    - type: loop
      in: [a, b]
      item: x
      steps:
        - {type: invoke, service: Call, input: {say: "${upper(x)}"}, output: {said: id}, undo: [{call: "${x} ${say} ${id}"}]}
    - {type: map, drop: [id]}
    - {type: throw, code: stop}
  does: [A, B, b B B, a A A]
  fails: stop

an undo reads and writes the live pipeline, and sees a running total as it is now:
  input: {total: 0}
  steps:
    - type: try
      steps:
        - type: loop
          in: [1, 20]
          item: x
          steps:
            - type: map
              set: {total: "${total + x}", seat: "s${x}"}
              undo: [{type: map, set: {total: "${total - x}", freed: "${freed}${seat}${note}"}}]
        - {type: map, set: {total: "${total + 300}", note: "!"}}
      finally: [{type: compensate}]
  output: {total: 300, seat: s20, note: "!", freed: s20!s1!}

writing a remembered name changes the live one:
  steps:
    - type: try
      steps:
        - {type: map, set: {seat: {id: 1}}, undo: [{type: map, set: {seat.free: true}}]}
        - {type: map, set: {seat: {id: 2}}}
      finally: [{type: compensate}]
  output: {seat: {id: 1, free: true}}

a group's undo runs before those of its steps, not instead of them:
  steps:
    - {type: sequence, steps: [{call: a, undo: [{call: undo a}]}], undo: [{call: undo group}]}
    - {type: throw, code: stop}
  does: [a, undo group, undo a]
  fails: stop

a retry undoes nothing, and every attempt's work is undone in the end:
  steps:
    - {type: sequence, retry: {count: 1}, steps: [{call: "a${$$.step.attempt}", undo: [{call: "undo ${say}"}]}, {type: throw, code: down}]}
  does: [a1, a2, undo a2, undo a1]
  fails: down

concurrent passes are undone in the reverse order of completing, each on its private pipeline:
  steps:
    - type: try
      steps:
        - type: loop
          in: [20, 10]
          item: ms
          concurrency: 2
          steps: [{call: "c${ms}", takes: "${ms}", undo: [{call: "undo ${ms}"}, {type: map, set: {private: true}}]}]
      finally: [{type: compensate}]
  does: [c20, c10, undo 20@20, undo 10@20]
  output: {}

a called flow that fails undoes its own work before its caller hears:
  flows: [{name: Book, steps: [{call: a, undo: [{call: undo a}]}, {type: throw, code: down}]}]
  steps: [{type: try, steps: [{type: invoke, service: Book}], catch: [{call: caught}, {type: compensate}]}]
  does: [a, undo a, caught]

a called flow that times out does so too:
  flows: [{name: Book, steps: [{call: a, undo: [{call: undo a, takes: 50}]}, {type: wait, for: 1s}]}]
  steps: [{type: invoke, service: Book, timeout: 10}]
  does: [a, undo a@10]
  took: 60
  fails: timeout

a called flow that succeeded is undone with its caller, on its own pipeline:
  flows: [{name: Book, pipeline: {input: {what: string}, output: {}}, steps: [{call: "${what}", undo: [{call: "undo ${what}"}]}]}]
  input: {what: outer}
  steps: [{type: invoke, service: Book, input: {what: inner}}, {type: throw, code: stop}]
  does: [inner, undo inner]
  fails: stop

a failing undo does not stop the others, and compensate fails with the first error:
  steps:
    - type: try
      steps: [{call: a, undo: [{call: undo a, fail: second}]}, {call: b, undo: [{call: undo b, fail: first}]}]
      finally: [{type: compensate}]
  does: [a, b, undo b, undo a, report second]
  fails: first

a failing undo does not replace the flow's own error:
  steps: [{call: a, undo: [{type: throw, code: worse}]}, {type: throw, code: down}]
  does: [a, report worse]
  fails: down

what an undo does is not undone in turn:
  steps: [{call: a, undo: [{call: undo a, undo: [{call: never}]}]}, {type: throw, code: down}]
  does: [a, undo a]
  fails: down

a call in an undo takes no optional input by itself, least of all from the call that it undoes:
  input: {message: hello}
  steps:
    - type: invoke
      service: system.http:Request
      input: {url: made, method: POST, data: 1}
      undo:
        - {type: invoke, service: "system.http:Request", input: {url: "${url}/cancel"}}
        - {type: invoke, service: "system.utils:Log"}
    - {type: throw, code: down}
  does: ['{"url": "made", "method": "POST", "data": 1}', '{"url": "made/cancel"}', '{"message": "hello"}']
  fails: down
