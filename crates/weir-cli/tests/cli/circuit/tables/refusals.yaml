a state needs a type:
  circuit: {A: {next: End}}
  refused: "`type` is missing"

the type must be known:
  circuit: {A: {type: pas}}
  refused: "did you mean `pass`?"

a state is an object:
  circuit: {A: {type: pass}, B: 1}
  refused: "expected a state"

next must name a state:
  circuit: {A: {type: pass, next: end}}
  refused: "did you mean `End`?"

so must a branch:
  circuit: {A: {type: branch, branches: [{condition: 'true', next: B}]}}
  refused: "no state named `B`"

and a root:
  circuit: {A: {type: parallel, paths: [{name: a, root: B}]}}
  refused: "no state named `B`"

and a fallback:
  circuit: {A: {type: function, function_id: f, on_error: [{error_type: timeout, fallback: {next: B}}]}}
  refused: "no state named `B`"

a branch cannot lead to End:
  circuit: {A: {type: branch, branches: [{condition: 'true', next: End}]}}
  refused: "cannot lead to `End`"

nor can its default:
  circuit: {A: {type: branch, next: End, branches: [{condition: 'true', next: A}]}}
  refused: "cannot lead to `End`"

a branch needs a condition:
  circuit: {A: {type: branch, branches: [{next: A}]}}
  refused: "`condition` is missing"

and a next:
  circuit: {A: {type: branch, branches: [{condition: 'true'}]}}
  refused: "`next` is missing"

success cannot be first:
  circuit: {A: {type: success}}
  refused: "cannot be the first"

success has no next:
  circuit: {A: {type: pass, next: B}, B: {type: success, next: End}}
  refused: "cannot have `next`"

nor has failure:
  circuit: {A: {type: failure, next: B}, B: {type: pass}}
  refused: "cannot have `next`"

a wait lasts 30 days at most:
  circuit: {A: {type: wait, duration: 2592000.5}}
  refused: "30 days"

and is not negative:
  circuit: {A: {type: wait, duration: -1}}
  refused: "30 days"

only one state has start:
  circuit: {A: {type: pass, start: true}, B: {type: pass, start: true}}
  refused: "more than one state has `start`"

without start, two states with no way in are unclear:
  circuit: {A: {type: pass}, B: {type: pass}}
  refused: "the first state is unclear"

as is a ring:
  circuit: {A: {type: pass, next: B}, B: {type: pass, next: A}}
  refused: "every state follows another"

no state is called End:
  circuit: {A: {type: pass, next: End}, End: {type: pass}}
  refused: "no state can be called `End`"

paths have different names:
  circuit: {A: {type: parallel, paths: [{name: a, root: End}, {name: a, root: End}]}}
  refused: "two paths are called `a`"

a path cannot lead back to its parallel state:
  circuit: {A: {type: parallel, start: true, paths: [{name: a, root: B}]}, B: {type: pass, next: A}}
  refused: "leads back to it"

a field has one spelling at a time:
  circuit: {A: {type: pass, input_path: $, inputPath: $}}
  refused: "another spelling"

a path starts with a dollar:
  circuit: {A: {type: pass, input_path: a.b}}
  refused: "expected `$`"

its brackets are closed:
  circuit: {A: {type: pass, result: '$.a[1'}}
  refused: "never closed"

they hold no expression:
  circuit: {A: {type: pass, output_path: '$.a[uuid()]'}}
  refused: "expected an index"

and no negative count:
  circuit: {A: {type: pass, output_path: '$.a[1,-1]'}}
  refused: "expected an index"

a slice cannot be written to:
  circuit: {A: {type: pass, result_path: '$.a[0,1]'}}
  refused: "cannot be written to"

nor can the context:
  circuit: {A: {type: pass, result_path: $$.a}}
  refused: "cannot be written to"

a condition compares with two signs:
  circuit: {A: {type: branch, branches: [{condition: $.a = 1, next: A}]}}
  refused: "invalid condition"

its text is in quotes:
  circuit: {A: {type: branch, branches: [{condition: $.a == yes, next: A}]}}
  refused: "text in quotes"

it has no arithmetic:
  circuit: {A: {type: branch, branches: [{condition: $.a + 1 > 2, next: A}]}}
  refused: "invalid condition"

a batch runs exactly one thing:
  circuit: {A: {type: batch, function_id: f, circuit_id: c}}
  refused: "exactly one of"

a webhook says what to call:
  circuit: {A: {type: webhook}}
  refused: "needs `url` or `webhook_id`"

a circuit must be there:
  circuit: {A: {type: circuit, circuit_id: gone}}
  refused: "no flow file named `gone`"

its id is no path:
  circuit: {A: {type: circuit, circuit_id: ../main}}
  refused: "expected a name"

the type of an error must be known:
  circuit: {A: {type: function, function_id: f, on_error: [{error_type: oops}]}}
  refused: "not a type of error"

attempts are whole:
  circuit: {A: {type: function, function_id: f, on_error: [{error_type: timeout, retry: {attempt: 1.5}}]}}
  refused: "a whole number"
