a receive waits for its own signal, and stores the data:
  steps: [{type: receive, signal: go, into: got.it}]
  signals: [[5, other, 1], [9, go, {n: 2}]]
  output: {got: {it: {n: 2}}}
  took: 9

signals that come early are kept in order, and each is taken once:
  steps:
    - {type: wait, for: 10}
    - {type: receive, signal: go, into: a}
    - {type: receive, signal: go, into: b}
    - {type: receive, signal: go, into: c}
  signals: [[1, go, 1], [2, go, 2], [30, go, 3]]
  output: {a: 1, b: 2, c: 3}

of two steps that wait for one signal, the first to wait gets the first:
  steps:
    - type: parallel
      steps:
        - {type: sequence, steps: [{type: wait, for: 1}, {type: receive, signal: go, into: later}]}
        - {type: receive, signal: go, into: sooner}
  signals: [[5, go, 1], [6, go, 2]]
  output: {sooner: 1, later: 2}

a receive that has timed out takes nothing, and ends its subscription:
  steps:
    - {type: try, steps: [{type: receive, signal: go, key: "k${1}", into: first, timeout: 5}], catch: []}
    - {type: map, drop: [_error]}
    - {type: receive, signal: go, into: second}
  signals: [[9, go, 1]]
  output: {second: 1}
  does: [subscribe go k1, unsubscribe@5]

a key that comes out empty fails, since nobody could send to it:
  steps: [{type: receive, signal: go, key: "${$.missing}"}]
  fails: "input: a signal's name and key must have"

a pick takes the signal that comes first, and keeps the other for later:
  steps:
    - type: pick
      choices:
        - {signal: yes, into: yes, steps: [{call: approved}]}
        - {signal: no, into: no, steps: [{call: refused}]}
        - {for: 50, steps: [{call: expired}]}
    - {type: receive, signal: yes, into: after}
  signals: [[5, no, 1], [5, yes, 2]]
  output: {no: 1, after: 2}
  does: [refused@5]

a pick takes the earliest time if no signal comes:
  steps:
    - type: pick
      choices:
        - {signal: go}
        - {for: 50, steps: [{call: late}]}
        - {at: "1970-01-01T00:00:00.020Z", steps: [{call: soon}]}
  does: [soon@20]

links out of the choices that lose turn false:
  steps:
    - type: parallel
      suppressJoinFailure: true
      steps:
        - {type: pick, choices: [{signal: go, steps: [{name: a, call: a}]}, {for: 5}]}
        - {name: b, call: b}
      links: [{from: a, to: b}]
  trace: [b skipped]

a choice is a signal or a time:
  steps: [{type: pick, choices: [{signal: go, for: 5}]}]
  refused: "E"

a reply has a status, headers as text and a body, and the run goes on:
  steps: [{type: reply, status: 201, headers: {X-N: 007}, body: {n: "${1 + 1}"}}, {call: next}]
  does: ['reply 201 {"X-N": "007"} {"n":2}', next]

a durable run is committed before a call and with its answer:
  durable: true
  steps: [{call: a, takes: 5}]
  does: [commit, a, commit@5]

a checkpoint ends the turn:
  durable: true
  steps: [{type: map, set: {a: 1}, checkpoint: true}, {type: map, set: {b: 2}, checkpoint: true}]
  does: [commit, commit@1]

a checkpoint does nothing to a run that is not durable:
  steps: [{type: map, set: {a: 1}, checkpoint: true}, {type: map, set: {b: 2}}]
  does: []
  took: 0

in a stream only a call that is not repeatable asks for commits:
  durable: true
  steps:
    - type: stream
      components: {a: {call: a}, b: {call: b, repeatable: false}}
      wires: [a -> b]
  does: [a, commit, b, commit]
