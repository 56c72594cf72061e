the first failure skips the rest, and its message stays in _error:
  steps:
    - {type: try, steps: [{type: throw, code: down, message: no luck}, {call: never}], catch: [{call: "${_error}"}]}
    - {call: next}
  does: [no luck, next]
  output: {_error: no luck}

without a failure no handler runs:
  steps: [{type: try, steps: [{call: a}], catch: [{call: never}]}]
  does: [a]
  output: {}

a bare try ignores the error:
  steps: [{type: try, steps: [{type: throw, code: down}]}]
  output: {_error: down}

a failing handler raises its own error:
  steps:
    - type: try
      steps: [{type: throw, code: first}]
      catches: [{on: first, steps: [{type: throw, code: second}]}]
      catch: [{call: never}]
  fails: second
  does: []

the first of catches that fits runs, and catch takes the rest:
  steps:
    - type: loop
      in: [http.503, http.500, timeout, http.404, http.5000]
      item: code
      steps:
        - type: try
          steps: [{type: throw, code: "${code}"}]
          catches: [{on: [http.503], steps: [{call: exact}]}, {on: [timeout, http.5xx], steps: [{call: class}]}]
          catch: [{call: other}]
  does: [exact, class, class, other, other]

with catches and no catch, other errors go on up:
  steps: [{type: try, steps: [{type: throw, code: down}], catches: [{on: [other], steps: []}]}]
  fails: down

a handler sees the whole error, and no step after it does:
  steps:
    - type: try
      steps: [{name: charge, type: throw, code: declined, message: "no ${1 + 1}", data: {left: "${3}"}}]
      catch: [{type: map, replace: {inside: "${$$.error}"}}]
    - {type: map, set: {after: "${$$.error}"}}
  output: {inside: {code: declined, message: no 2, data: {left: 3}, step: charge, via: charge}, after: null}

a plain catch gets expression, size and timeout errors, each with its step:
  steps:
    - {type: try, steps: [{name: divide, type: map, set: {x: "${1 / 0}"}}], catch: &tell [{call: "${$$.error.code} ${$$.error.step}"}]}
    - {type: try, steps: [{type: map, set: {x: "${range(1e9)}"}}], catch: *tell}
    - {type: try, steps: [{name: slow, type: wait, for: 1h, timeout: 5}], catch: *tell}
  does: [expression divide, "tooLarge steps[1].steps[0]", timeout slow@5]

a bare throw raises the handler's own error again, even after an inner try:
  steps:
    - type: try
      steps:
        - type: try
          steps: [{name: origin, type: throw, code: first, data: 1}]
          catch: [{type: try, steps: [{type: throw, code: inner}]}, {type: throw}]
      catch: [{type: map, replace: "${$$.error}"}]
  output: {code: first, message: first, data: 1, step: origin, via: origin}

a throw with only a message has the code error:
  steps: [{type: throw, message: no luck}]
  fails: "error: no luck"

finally runs after success, and after the handler:
  steps:
    - {type: try, steps: [{call: a}], finally: [{call: close}]}
    - {type: try, steps: [{call: b, fail: down}], catch: [{call: handle}], finally: [{call: close}]}
  does: [a, close, b, handle, close]

finally runs after a failure, which it sees and which goes on up:
  steps: [{type: try, steps: [{type: throw, code: down}], finally: [{call: "close ${$$.error.code}"}]}]
  fails: down
  does: [close down]

finally runs after a failing handler:
  steps: [{type: try, steps: [{type: throw, code: down}], catch: [{type: throw, code: worse}], finally: [{call: close}]}]
  fails: worse
  does: [close]

finally runs on an exit, innermost first:
  steps:
    - type: try
      steps: [{type: try, steps: [{type: exit, signal: SUCCESS}], finally: [{call: inner}]}]
      finally: [{call: outer}, {type: map, set: {closed: true}}]
    - {call: never}
  does: [inner, outer]
  output: {closed: true}

a failing finally decides the outcome, and the error that it hides is reported:
  steps: [{type: try, steps: [{type: throw, code: down}], finally: [{type: throw, code: worse}]}]
  fails: worse
  does: [report down]

a handler leaves a pipeline that is no object as it is:
  input: [1]
  steps: [{type: try, steps: [{type: throw, code: down}]}]
  output: [1]

when chooses among catches by what the error holds:
  steps:
    - type: try
      steps: [{type: throw, code: low, data: {left: 3}}]
      catches: [{when: $$.error.data.left == 0, steps: [{call: never}]}, {on: low, when: $$.error.data.left < 5, steps: [{call: few}]}]
  does: [few]

a when that fails raises its own error, and finally still runs:
  steps: [{type: try, steps: [{type: throw, code: down}], catches: [{when: 1 / 0}], catch: [{call: never}], finally: [{call: close}]}]
  fails: expression
  does: [close]

via is the step of the handler's own flow through which the error came:
  flows:
    - {name: Middle, steps: [{type: try, steps: [{name: deeper, type: invoke, service: Inner}], catch: [&via {call: "${$$.error.step} via ${$$.error.via}"}, {type: throw}]}]}
    - {name: Inner, steps: [{name: origin, type: throw, code: down}]}
  steps: [{type: try, steps: [{name: deep, type: invoke, service: Middle}], catch: [*via]}]
  does: [origin via deeper, origin via deep]

only the catches of a state have a next:
  steps: [{type: try, steps: [], catches: [{next: A}]}]
  refused: E0206
