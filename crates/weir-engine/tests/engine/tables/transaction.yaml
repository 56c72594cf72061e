the calls inside join it, also in branches and called flows, and it commits after them:
  flows: [{name: Inner, steps: [{call: c}]}]
  steps:
    - {call: before}
    - {type: transaction, steps: [{call: a}, {type: parallel, steps: [{call: b}]}, {type: invoke, service: Inner}]}
    - {call: after}
  does: [before, join a, join b, join c, commit transaction, close, after]

one that nothing has joined makes no call:
  steps: [{type: transaction, steps: [{type: map, set: {a: 1}}]}]
  does: []
  output: {a: 1}

a failure closes it without a commit, before the handler runs:
  steps: [{type: try, steps: [{type: transaction, steps: [{call: a}, {type: throw, code: oops}]}], catch: [{call: b}]}]
  does: [join a, close, b]

a timeout does too, and a retry has a transaction of its own:
  steps: [{type: transaction, timeout: 10, retry: {count: 1}, steps: [{call: a, takes: "${$$.step.attempt == 1 ? 50 : 0}"}]}]
  does: [join a, stop a@10, close@10, join a@10, commit transaction@10, close@10]

so does a cancellation:
  steps: [{type: transaction, steps: [{call: a}, {type: wait, for: 1s}]}]
  cancelAt: 5
  cancelled: true
  does: [join a, close@5]

an exit commits unless it is a failure:
  steps:
    - {type: loop, in: [1, 2], item: n, steps: [{type: transaction, steps: [{call: a}, {type: exit, from: loop}]}]}
    - {type: transaction, steps: [{call: b}, {type: exit, from: flow, signal: FAILURE}]}
  does: [join a, commit transaction, close, join b, close]
  fails: exit

one inside another is part of that:
  steps: [{type: transaction, steps: [{type: transaction, steps: [{call: a}]}, {call: b}]}]
  does: [join a, join b, commit transaction, close]

and if it fails, the outer cannot commit half of it:
  steps:
    - type: transaction
      steps: [{type: try, steps: [{type: transaction, steps: [{call: a}, {type: throw, code: oops}]}]}]
  does: [join a, close]
  fails: "transactionLost: the transaction is rolled back, because a `transaction` inside it has failed"

a durable run is committed around the commit, and not around the calls:
  durable: true
  steps: [{type: transaction, steps: [{call: a}, {call: b}]}]
  does: [join a, join b, commit, commit transaction, commit, close]

transactional stages share one, which commits before a stage that is not, and at the end:
  steps:
    - type: stages
      levels:
        - [{transactional: true, steps: [{call: a}]}]
        - [{condition: "false", steps: [{call: never}]}, {else: true, transactional: true, steps: [{call: b}]}]
        - [{steps: [{call: c}]}]
        - [{transactional: true, steps: [{call: d}]}]
  does: [join a, join b, commit transaction, close, c, join d, commit transaction, close]

a loop of transactional stages commits once, and one with another stage each time:
  steps:
    - {type: stages, loops: [{from: A, in: [1, 2], item: n}], levels: [[{name: A, transactional: true, steps: [{call: a}]}]]}
    - {type: stages, loops: [{from: B, in: [1, 2], item: n}], levels: [[{name: B, transactional: true, steps: [{call: b}]}], [{}]]}
  does: [join a, join a, commit transaction, close, join b, commit transaction, close, join b, commit transaction, close]

an error that a stage resumes from leaves it open, and any other rolls it back:
  steps:
    - type: stages
      levels:
        - [{transactional: true, onError: {resume: "true"}, steps: [{call: a, fail: oops}]}]
        - [{transactional: true, steps: [{call: b, fail: again}]}]
  does: [join a, join b, close]
  fails: again

stages inside a transaction never end it:
  steps:
    - type: transaction
      steps: [{type: stages, levels: [[{transactional: true, steps: [{call: a}]}], [{steps: [{call: b}]}]]}, {call: c}]
  does: [join a, join b, join c, commit transaction, close]
