a handler retries, and then falls back with the state's whole input:
  circuit:
    Call:
      type: function
      function_id: down
      parameters: {a: 2}
      output_path: $.never
      onError:
        - errorType: Error.ExecutionFailure
          retry: {attempt: 2, delay: 0.001, stepDelay: 2}
          fallback: {next: End, errorPath: $.why, errorSelector: {text: $.error_description, at: $$.state.name}}
  beside:
    down: &down {steps: [{type: invoke, service: "system.utils:Log", input: {message: tick}}, {type: throw, code: E1, message: down}]}
  input: {a: 1}
  logs: 3
  output: {a: 1, why: {text: down, at: Call}}

without a selector the whole error is stored:
  circuit:
    Call: {type: circuit, circuit_id: fail, input_path: $.a, on_error: [{error_type: execution, fallback: {next: Done, error_path: $.e}}]}
    Done: {type: success}
  beside: {fail: {Fail: {type: failure, error_message: bad}}}
  input: {a: 1}
  output: {a: 1, e: {error_code: failure, error_description: bad, error_message: bad}}

without an error_path the input goes on unchanged:
  circuit: {Call: {type: circuit, circuit_id: down, on_error: [{error_type: execution, fallback: {next: End, error_selector: {a: 1}}}]}}
  beside: {down: *down}
  input: [1]
  logs: 1
  output: [1]

without a fallback the error goes up, past later handlers:
  circuit:
    Call:
      type: circuit
      circuit_id: down
      on_error:
        - {error_type: execution, retry: {attempt: 3}, fallback: {next: End}}
        - {error_type: custom, exception_type: error_code, exception_value: E1}
  beside: {down: *down}
  logs: 1
  fails: down

a timeout is no execution failure:
  circuit:
    Call:
      type: function
      function_id: slow
      timeout: 0.01
      on_error:
        - {error_type: Error.ExecutionFailure, fallback: {next: End}}
        - {error_type: timeout_error, fallback: {next: End, error_path: $, error_selector: {code: $.error_code}}}
  beside: {slow: {Sleep: {type: wait, duration: 1000}}}
  output: {code: timeout}

but to a calling circuit it is one:
  circuit: {Call: {type: circuit, circuit_id: inner, on_error: [{error_type: execution, fallback: {next: End}}]}}
  beside:
    inner: {Call: {type: function, function_id: slow, timeout: 0.01}}
    slow: {Sleep: {type: wait, duration: 1000}}
  output: {}

a handler that can never apply is warned of:
  circuit: {Call: {type: circuit, circuit_id: down, on_error: [{error_type: Error.TimeOut, fallback: {next: End}}]}}
  beside: {down: *down}
  warns: never fails with `Error.TimeOut`
  logs: 1
  fails: down

a custom error is found in an output, and retried from the same input:
  circuit:
    Call:
      type: function
      function_id: answer
      parameters: {code: $.code}
      on_error: &custom
        - error_type: Error.Custom
          exception_type: error_code
          exception_value: 42
          retry: {attempt: 1}
          fallback: {next: End, error_path: $.e, error_selector: {code: $.error_code, text: $.error_message}}
  beside:
    answer: &answer
      steps:
        - {type: invoke, service: "system.utils:Log", input: {message: tick}}
        - {type: map, replace: {error_code: "${code}", error_message: busy}}
  input: {code: 42}
  logs: 2
  output: {code: 42, e: {code: "42", text: busy}}

any other output is a result:
  circuit: {Call: {type: function, function_id: answer, on_error: *custom}}
  beside: {answer: *answer}
  input: {code: 420}
  logs: 1
  output: {error_code: 420, error_message: busy}

a custom handler may go by the message:
  circuit:
    Call:
      type: circuit
      circuit_id: down
      on_error: [{error_type: custom, exceptionType: errorMessage, exceptionValue: down, fallback: {next: End}}]
  beside: {down: *down}
  logs: 1
  output: {}

an unknown function is an execution failure:
  circuit:
    Call:
      type: function
      function_id: later
      on_error: [{error_type: execution, fallback: {next: End, error_path: $, error_selector: {why: $.error_description}}}]
  warns: no service or flow named `later`
  output: {why: "no service or flow named `later`"}

a webhook with no connection of its name fails by that name:
  circuit: {Call: {type: webhook, webhook_id: crm}}
  warns: declare one of type `http`
  fails: "no connection named `crm`"

a batch retries each job, and falls back as a whole:
  circuit:
    Each:
      type: batch
      circuit_id: down
      collection_path: $.all
      max_concurrency: 1
      on_error: [{error_type: execution, retry: {attempt: 1}, fallback: {next: End}}]
  beside: {down: *down}
  input: {all: [1, 2, 3]}
  logs: 2
  output: {all: [1, 2, 3]}

a parallel state retries all its paths:
  circuit:
    Fork: {type: parallel, paths: [{name: a, root: Mark}], on_error: [{error_type: execution, retry: {attempt: 1}, fallback: {next: End}}]}
    Mark: {type: pass, result: 1, result_path: $.mark, next: Call}
    Call: {type: circuit, circuit_id: down}
  beside: {down: *down}
  logs: 2
  output: {}

a built-in service that fails leaves the input for the retry and the fallback:
  circuit:
    Call:
      type: function
      function_id: system.math:Divide
      on_error: [{error_type: execution, retry: {attempt: 1}, fallback: {next: End, error_path: $.e, error_selector: {code: $.error_code}}}]
  input: {num1: 1, num2: 0}
  output: {num1: 1, num2: 0, e: {code: expression}}
