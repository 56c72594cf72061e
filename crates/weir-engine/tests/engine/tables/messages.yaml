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

several requests can be open, and each reply goes to its own:
  steps:
    - {type: receive, signal: ask, request: a}
    - {type: receive, signal: ask, request: b}
    - {type: reply, request: b, body: 2}
    - {type: reply, request: a, body: 1}
  signals: [[0, ask, 0, first], [0, ask, 0, second]]
  does: [answer second 2, answer first 1]
  output: {}

a signal whose sender does not wait can be answered all the same:
  steps: [{type: receive, signal: ask, request: a}, {type: reply, request: a}]
  does: []

a request cannot take the place of one that is unanswered:
  steps: [&ask {type: receive, signal: ask, request: a}, *ask]
  fails: conflictingRequest

a request is answered once:
  steps: [{type: receive, signal: ask, request: a}, &answer {type: reply, request: a}, *answer]
  fails: missingRequest

a scope can insist on an answer, and catch its lack:
  steps:
    - type: scope
      answers: [a]
      steps: [{type: receive, signal: ask, request: a}]
      catches: [{on: missingReply, steps: [{type: reply, request: a, body: sorry}]}]
  signals: [[0, ask, 0, first]]
  does: ['answer first "sorry"']

a request that outlasts its scope gets the scope's error, if the run goes on:
  steps:
    - {type: try, catch: [], steps: [{type: scope, answers: [a], steps: [&take {type: receive, signal: ask, request: a}]}]}
    - {type: try, catch: [], steps: [{type: scope, answers: [a], steps: [*take, {type: throw, code: own}]}]}
    - {type: try, catch: [], steps: [{type: scope, answers: [a], timeout: 1, steps: [*take, {type: wait, for: 1d}]}]}
    - {type: wait, for: 1}
  signals: [[0, ask, 0, first], [1, ask, 0, second], [1, ask, 0, third]]
  does: [refuse first missingReply, refuse second own@1, refuse third missingReply@2]

an exclusive receive fails if another waits under its key:
  steps: [{type: parallel, steps: [&one {type: receive, signal: go, key: "${1}", exclusive: true}, *one]}]
  fails: conflictingReceive

an exclusive receive fails if another waits under a second key of the signal:
  steps: &two [{type: parallel, steps: [{type: receive, signal: go, key: "${1}", exclusive: true}, {type: receive, signal: go, key: "${2}"}]}]
  signals: [[1, go, 0, first, "1", "2"]]
  fails: ambiguousReceive

an exclusive receive does not mind one under a key that the signal lacks:
  steps: *two
  signals: [[1, go, 0, first, "1"], [2, go, 0]]
  took: 2

a key is held until the scope of its variable ends, or else the run:
  steps:
    - {type: scope, variables: {id: 1}, steps: [&hold {type: hold, key: "${id}", with: id}, *hold, {type: hold, key: "${2}"}, {type: wait, for: 1}]}
    - {type: wait, for: 1}
  does: ["subscribe  1", "subscribe  2", unsubscribe@1, unsubscribe@2]
