an external that is absent is null, and a constant is its fallback:
  stages:
    S:
      actors:
        A: {parent: Const, in: {value: {external: a}}, out: {value: {external: x}}}
        B: {parent: Const, in: {value: {external: b, const: spare, default: true}}, out: {value: {external: y}}}
        C: {parent: Const, in: {value: {external: c, const: spare}}, out: {value: {external: z}}}
  input: {c: ""}
  output: {x: null, y: spare, z: ""}

a constant of null cancels the default of the type:
  stages:
    S: {actors: {A: {parent: Concat, in: {elements: {const: [a, b]}, delimiter: {const: null}}, out: {string: {external: x}}}}}
  output: {x: ab}

an output is its last write, is absent without one, and is seen by later readers of its name:
  stages:
    S:
      actors:
        A: {parent: Const, in: {value: {const: 1}}, out: {value: {external: n}}}
        B: {parent: MathAdd, in: {a: {external: n}, b: {link: A/value}}, out: {result: {external: n}}}
        C: {parent: Const, in: {value: {link: A/value}}, out: {value: {external: first}}}
    Never: {actors: {If: {parent: Const, condition: value}, D: {parent: Count, out: {value: {external: never}}}}}
  input: {n: 50}
  output: {n: 2, first: 1}

of several links the source that ran last wins, even with null:
  stages:
    S:
      actors:
        A: {parent: Const, in: {value: {const: early}}}
        B: {parent: NullValue}
    Dead: {split: "-", actors: {If: {parent: Const, condition: value}, C: {parent: Const, in: {value: {const: dead}}}}}
    Live: {}
    End:
      actors:
        X: {parent: Const, in: {value: {link: [B/value, A/value]}}, out: {value: {external: x}}}
        Y: {parent: Const, in: {value: {link: [A/value, C/value]}}, out: {value: {external: y}}}
  output: {x: null, y: early}

positions make a list, in their order:
  stages:
    S:
      actors:
        A: {parent: Const, in: {value: {const: [1]}}}
        B: {parent: Const, in: {value: {const: b}}}
        X: {parent: Const, in: {value: {link: [{path: A/value, pos: 1}, {path: B/value, pos: 0}]}}, out: {value: {external: x}}}
        Y: {parent: Const, in: {value: {link: {path: A/value, pos: 0}}}, out: {value: {external: y}}}
  output: {x: [b, [1]], y: [[1]]}

First, and a path through a list, take the first element:
  stages:
    S:
      actors:
        a/b: {parent: Const, in: {value: {const: [{tags: [p, q], none: [], x/y: 1}, {x/y: 2}]}}}
        X:
          parent: MapCreate
          in:
            field: {link: a%2Fb/value/x%2Fy}
            list: {link: a%2Fb/value/tags}
            first: {link: {path: a%2Fb/value/x%2Fy, iterate: First}}
            missing: {link: a%2Fb/value/none/deeper}
          out: {map: {external: x}}
  output: {x: {field: 1, list: [p, q], first: 1, missing: null}}

a disabled actor gives null, and a disabled condition is none:
  stages:
    S:
      actors:
        If: {parent: Const, condition: value, disabled: true}
        Off: {parent: Unheard, disabled: true}
        X: {parent: IsNull, in: {value: {link: Off/value}}, out: {result: {external: x}}}
  output: {x: true}

a condition tests the output that it names, which can be linked even if it is false:
  stages:
    S: {}
    Found:
      split: "-"
      actors:
        Find: {parent: StringPos, condition: position, in: {string: {const: abc}, substring: {const: a}}}
        A: {parent: Const, out: {value: {external: never}}}
    "Else  ":
      else: true
      actors: {B: {parent: Const, in: {value: {link: Find/found}}, out: {value: {external: x}}}}
  output: {x: true}

names may be any text, and clash with nothing:
  stages:
    "${S}":
      actors:
        "null": {parent: Const, in: {value: {external: "null"}}}
        "1 'x'": {parent: Const, in: {value: {link: null/value}}}
        1_x: {parent: MathAdd, in: {a: {link: "1 'x'/value"}, b: {external: a.b}}, out: {result: {external: 1_x}}}
  input: {"null": 1, a.b: 2}
  output: {1_x: 3}

the older syntax has the same meaning:
  levels:
    - stages: [{name: S, actors: [{name: Rows, actorType: {parentType: Const}}]}]
    - stages:
        - name: Big
          isLast: 1
          dependsOnList: [S]
          actors:
            - {name: If, condition: result, actorType: {parentType: GreaterThan, inputs: [{name: b, const: 1}]}}
            - {name: Keep, actorType: {parentType: ArrayBuilder}}
        - {name: Small, hasElse: true, isLast: 1, actors: [{name: Others, actorType: {parentType: Count}}]}
  connections:
    - {leftPort: {actor: flowArgs, name: rows}, rightPort: {actor: Rows, name: value}}
    - {leftPort: {actor: Rows, name: value}, rightPort: {actor: If, name: a}, path: [n], iterate: Iterate}
    - {leftPort: {actor: Rows, name: value}, rightPort: {actor: Keep, name: input}, iterate: Iterate, arrayPosition: 0}
    - {leftPort: {actor: Keep, name: array}, rightPort: {actor: flowArgs, name: big}}
    - {leftPort: {actor: Others, name: value}, rightPort: {actor: flowArgs, name: small}}
  input: {rows: [{n: 1}, {n: 2}, {n: 0}]}
  output: {big: [{n: 2}], small: 2}

a connection to an output of the flow may pick a field or an element:
  levels: [{stages: [{name: S, actors: [{name: A, actorType: {parentType: Const, inputs: [{name: value, const: [{n: 1}, {n: 2}]}]}}]}]}]
  connections:
    - {leftPort: {actor: A, name: value}, rightPort: {actor: flowArgs, name: first}, iterate: First}
    - {leftPort: {actor: A, name: value}, rightPort: {actor: flowArgs, name: last}, iterate: Iterate, path: [n]}
  output: {first: {n: 1}, last: 2}

a connection to a deleted actor is left out:
  levels: [{stages: [{name: S, actors: [{name: A, actorType: {parentType: Const, inputs: [{name: value, const: 1}]}}]}]}]
  connections:
    - {leftPort: {actor: Gone, name: value}, rightPort: {actor: A, name: value}}
    - {leftPort: {actor: A, name: value}, rightPort: {actor: flowArgs, name: x}}
  warns: no actor named `Gone`
  output: {x: 1}

two actors may have one name:
  levels:
    - stages: [{name: S, actors: [{name: A, actorType: {parentType: Count}}, {name: A, actorType: {parentType: Not}}]}]
  connections: [{leftPort: {actor: A, name: result}, rightPort: {actor: flowArgs, name: x}}]
  warns: two actors are named `A`
  output: {x: true}

an actor that Weir lacks does no harm until it is reached:
  stages:
    S: {actors: {If: {parent: Const, condition: value}, Load: {parent: Graphit, out: {affected: {external: n}}}}}
  warns: no `Graphit` actor
  output: {}

and then fails by name:
  stages: {S: {actors: {Load: {parent: Graphit}}}}
  warns: no `Graphit` actor
  fails: "`Load` cannot run: Weir has no `Graphit` actor"

Logger fills its message in:
  stages: {S: {actors: {Say: {parent: Logger, in: {message: {const: "${n} left"}, level: {const: warning}, n: {external: n}}}}}}
  input: {n: 3}
  output: {}
  logs: 3 left

the two outputs of Now are one moment, and a date casts to its milliseconds:
  stages:
    S:
      actors:
        Clock: {parent: Now}
        Gap: {parent: MathSubtract, in: {a: {link: Clock/date}, b: {link: Clock/timestamp}}, out: {result: {external: gap}}}
        Late: {parent: GreaterThan, in: {a: {link: Clock/timestamp}, b: {const: 1.7e12}}, out: {result: {external: late}}}
  output: {gap: 0, late: true}

RandomUUID gives a new one each time:
  stages:
    S:
      actors:
        A: {parent: RandomUUID}
        B: {parent: RandomUUID}
        Same: {parent: Equals, in: {a: {link: A/value}, b: {link: B/value}}, out: {result: {external: same}}}
        Dash: {parent: StringPos, in: {string: {link: A/value}, substring: {const: "-"}}, out: {position: {external: dash}}}
  output: {same: false, dash: 8}

constant patterns may use what only Java has:
  stages:
    S:
      actors:
        A:
          parent: Replace
          in: {string: {const: "a.b<1 axb<2"}, search: {const: '\Qa.b\E\<(\p{Digit})'}, replace: {const: '\$$1'}, regex: {const: true}}
          out: {string: {external: x}}
  output: {x: $1 axb<2}

SysEnv reads the vars of the project, and not the environment:
  stages:
    S:
      actors:
        A: {parent: SysEnv, in: {name: {const: REGION}}, out: {value: {external: region}}}
        B: {parent: SysEnv, in: {name: {const: PATH}}, out: {value: {external: path}}}
  beside: {weir.yaml: "vars: {REGION: north}"}
  output: {region: north, path: null}

a constant pattern is read as Java reads it:
  stages:
    S:
      actors:
        Class: {parent: Regex, in: {input: {const: "a-b.c @d"}, pattern: {const: '[\w-.]+'}}, out: {strings: {external: class}}}
        End: {parent: Regex, in: {input: {const: "a\nb\n"}, pattern: {const: '\p{Alpha}\Z'}}, out: {strings: {external: end}}}
        Quote:
          parent: Replace
          in: {string: {const: "1.5 x 105"}, search: {const: '\Q1.5\E\h'}, replace: {const: '\$'}, regex: {const: true}}
          out: {string: {external: quote}}
  output: {class: [a-b.c, d], end: [b], quote: $x 105}

a condition runs first wherever it stands:
  stages:
    S: {actors: {A: {parent: Count, out: {value: {external: ran}}}, B: {parent: Const, condition: value, in: {value: {link: A/value}}}}}
  warns: so it runs before the actors above it
  output: {}

a condition is no handler:
  stages:
    S: {actors: {A: {parent: Count, condition: value, error: value}, B: {parent: Fail, in: {message: {const: no tea}}}}}
  warns: so it handles no errors
  fails: no tea
