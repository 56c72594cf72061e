a handler runs only after an error:
  stages:
    S: {actors: {Catch: {parent: Count, error: value, out: {value: {external: caught}}}, A: {parent: Const}}}
  output: {}

after true the failed actor gives null, the next one runs, and the handler can be linked:
  stages:
    S: {actors: {A: {parent: Const, in: {value: {const: ["1", x]}}}}}
    Each:
      actors:
        Catch: {parent: JavaScript, error: result, in: {script: {const: "error.stage + '/' + error.actor"}}}
        Parse: {parent: ToNumber, in: {value: {link: {path: A/value, iterate: Iterate}}}}
        All:
          parent: ArrayBuilder
          in: {input: {link: [{path: Parse/number, pos: 0}, {path: Catch/result, pos: 1}]}}
          out: {array: {external: all}}
  output: {all: [1, null, null, Each/Parse]}

after false the first error goes on:
  stages:
    S: {actors: {Catch: {parent: Const, error: value, in: {value: {const: "0"}}}, A: {parent: Fail, in: {message: {const: no tea}}}}}
  fails: no tea

retry runs the failed actor again, and no other:
  stages:
    S:
      actors:
        Catch: {parent: JavaScript, error: result, in: {script: {const: "(self.n = (self.n || 0) + 1) < 3 ? 'retry' : self.n"}}, out: {result: {external: tries}}}
        Before: {parent: Count, out: {value: {external: before}}}
        A: {parent: Fail}
  output: {before: 1, tries: 3}

a handler with state keeps it from one error to the next:
  stages:
    S:
      actors:
        Catch: {parent: StringBuild, error: string, in: {input: {const: x}}, out: {string: {external: marks}}}
        A: {parent: Fail}
        B: {parent: Fail}
  output: {marks: "x,x"}

a condition that fails is false:
  stages:
    S: {}
    Then:
      split: "-"
      actors:
        If: {parent: ToNumber, condition: number, in: {value: {const: x}}}
        Catch: {parent: Const, error: value, in: {value: {const: true}}}
        A: {parent: Count, out: {value: {external: then}}}
    Else: {else: true, actors: {B: {parent: Count, out: {value: {external: else}}}}}
  output: {else: 1}

the first rule of an ErrorHandler that fits decides:
  stages:
    S:
      actors:
        Catch:
          parent: ErrorHandler
          error: result
          in:
            config:
              const:
                - {exceptionKey: java.lang.Exception, conditions: {message: fatal}, actions: {suppress: false}}
                - exceptionKey: java.lang.Exception
                  conditions: {message: "timed out.*"}
                  actions: {suppress: true, log: true, flowName: "", number_of_retries: "", retry_interval: ""}
        A: {parent: Fail, in: {message: {const: it timed out}}}
        B: {parent: Fail, in: {message: {const: "fatal: timed out"}}}
  logs: "A: it timed out"
  fails: "fatal: timed out"

with no rule that fits, the error goes on:
  stages:
    S:
      actors:
        Catch: {parent: ErrorHandler, error: result, in: {config: {const: [{exceptionKey: java.sql.SQLException, actions: {suppress: true}}]}}}
        A: {parent: Fail, in: {message: {const: no tea}}}
  warns: this rule never applies
  fails: no tea

retries are counted for each actor, and then the flow of the rule has the last word:
  stages:
    S:
      actors:
        Catch:
          parent: ErrorHandler
          error: result
          in:
            config: {const: [{exceptionKey: java.lang.Exception, actions: {number_of_retries: "2", retry_interval: "1", flowName: judge}}]}
            spare: {const: B}
        A: {parent: InnerFlow, in: {flowName: {const: judge}}}
        B: {parent: Fail}
        C: {parent: Fail, in: {message: {const: not spared}}}
  beside:
    judge.flow:
      stages:
        S:
          actors:
            Error: {parent: Const, in: {value: {external: error}}}
            Spared: {parent: Equals, in: {a: {link: Error/value/actor}, b: {external: spare}}, out: {result: {external: result}}}
  fails: not spared

ErrorFields suppresses, and tells of the error:
  stages:
    S:
      actors:
        Catch:
          parent: ErrorFields
          error: result
          out: {message: {external: message}, flow: {external: flow}, stage: {external: stage}, actor: {external: actor}, attempt: {external: attempt}}
        A: {parent: Fail, in: {message: {const: no tea}}}
  output: {message: no tea, flow: main, stage: S, actor: A, attempt: 1}

ErrorFields suppresses whichever output it names:
  stages:
    S: {actors: {Catch: {parent: ErrorFields, error: message}, A: {parent: Fail}, B: {parent: Count, out: {value: {external: x}}}}}
  output: {x: 1}

an error in an inner flow is one of the actor that called it:
  stages:
    S:
      actors:
        Catch: {parent: ErrorFields, error: result, out: {message: {external: message}, actor: {external: actor}}}
        Call: {parent: InnerFlow, in: {flowName: {const: inner}}}
  beside: {inner.flow: {stages: {S: {actors: {Deep: {parent: Fail, in: {message: {const: no tea}}}}}}}}
  output: {message: no tea, actor: Call}

no handler hides an actor that Weir lacks:
  stages: {S: {actors: {Catch: {parent: ErrorFields, error: result}, Load: {parent: Graphit}}}}
  warns: Graphit
  fails: "`Load` cannot run"
