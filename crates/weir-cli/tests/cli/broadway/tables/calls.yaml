a callee gets its dynamic inputs and nothing else, and has fresh state each time:
  stages:
    S: {actors: {A: {parent: Const, in: {value: {external: secret}}}, N: {parent: ForLoop, in: {to: {const: 2}}}}}
    Each:
      actors:
        Call:
          parent: InnerFlow
          in: {flowName: {const: inner.flow}, n: {link: {path: N/i, iterate: Iterate}}, extra: {const: 1}}
          out: {all: {external: all}}
  beside:
    deep/inner.flow:
      stages:
        S:
          actors:
            Runs: {parent: Count}
            All: {parent: MapCreate, in: {n: {external: n}, secret: {external: secret}, runs: {link: Runs/value}}, out: {map: {external: all}}}
  input: {secret: s}
  output: {all: {n: 1, secret: null, runs: 1}}

the name of the flow may come from a link:
  stages: {S: {actors: {Call: {parent: InnerFlow, in: {flowName: {external: which}}, out: {n: {external: n}}}}}}
  beside: {one.flow: {stages: {S: {actors: {A: {parent: Count, out: {value: {external: n}}}}}}}}
  input: {which: one.flow}
  output: {n: 1}

a flow may call itself:
  stages:
    S: {actors: {N: {parent: Const, in: {value: {external: n}}, out: {value: {external: sum}}}}}
    More:
      actors:
        If: {parent: Const, condition: value, in: {value: {link: N/value}}}
        Less: {parent: MathSubtract, in: {a: {link: N/value}, b: {const: 1}}}
        Rest: {parent: InnerFlow, in: {flowName: {const: main}, n: {link: Less/result}}}
        Sum: {parent: MathAdd, in: {a: {link: N/value}, b: {link: Rest/sum}}, out: {result: {external: sum}}}
  input: {n: 4}
  output: {sum: 10}

a flow that is not there fails when it is called:
  stages: {S: {actors: {Call: {parent: InnerFlow, in: {flowName: {const: elsewhere}}}}}}
  warns: elsewhere
  fails: elsewhere

Mapper and Filter may run a flow:
  stages:
    S:
      actors:
        Less: {parent: Mapper, in: {values: {const: [1, 2, 3]}, flowName: {const: less}, by: {const: 2}}}
        Left: {parent: Filter, in: {values: {link: Less/values}, flowName: {const: less}, by: {const: 1}}, out: {values: {external: x}}}
  beside:
    less.flow:
      stages: {S: {actors: {A: {parent: MathSubtract, in: {a: {external: value}, b: {external: by}}, out: {result: {external: result}}}}}}
  output: {x: [-1, 0]}

a type of the project is its parent with some constants set:
  stages:
    S:
      actors:
        A: {parent: Shout, in: {text: {const: hi}}, out: {loud: {external: a}}}
        B: {parent: InnerFlow, in: {flowName: {const: Shout.actor}}, out: {loud: {external: b}}}
  beside:
    Shout.actor: {type: Shout, parentType: InnerFlow, inputs: [{name: flowName, const: shout}, {name: text, const: hey}]}
    shout.flow: {stages: {S: {actors: {A: {parent: Uppercase, in: {string: {external: text}}, out: {string: {external: loud}}}}}}}
  output: {a: HI, b: HEY}

one that is Java code cannot run:
  stages: {S: {actors: {A: {parent: Own}}}}
  beside: {Own.actor: {type: Own, actorClass: com.example.Own}}
  warns: is Java code
  fails: "`Own` is Java code"

nor can one that is its own parent:
  stages: {S: {actors: {A: {parent: Own}}}}
  beside: {Own.actor: {parentType: Own}}
  warns: derived from itself
  fails: derived from itself

session variables pass into callees and back, and start as the vars of the project:
  stages:
    S:
      actors:
        Set: {parent: FabricSet, in: {key: {const: who}, value: {const: ada}}}
        Call: {parent: InnerFlow, in: {flowName: {const: middle}}}
        Who: {parent: FabricSetRead, in: {key: {const: who}}, out: {result: {external: who}}}
        Site: {parent: FabricSetRead, in: {key: {const: site}}, out: {result: {external: site}}}
  beside:
    weir.yaml: "vars: {site: north}"
    middle.flow: {stages: {S: {actors: {Call: {parent: InnerFlow, in: {flowName: {const: inner}}}}}}}
    inner.flow:
      stages:
        S:
          actors:
            Get: {parent: FabricSetRead, in: {key: {const: who}}}
            Loud: {parent: Uppercase, in: {string: {link: Get/result}}}
            Set: {parent: FabricSet, in: {key: {const: who}, value: {link: Loud/string}}}
  output: {who: ADA, site: north, fabricSession: {who: ADA}}

MTableLookup reads the CSV file of that name:
  stages:
    S:
      actors:
        A: {parent: MTableLookup, in: {mtable: {const: ports}, land: {const: "NO"}}, out: {result: {external: rows}}}
        B:
          parent: MTableLookup
          in: {mtable: {const: ports}, mtableKey: {const: {land: se}}, mtableCaseSensitive: {const: false}}
          out: {port: {external: port}}
  beside: {ports.csv: "land,port\nNO,Bergen\nSE,Malmö\n"}
  output: {rows: [{land: "NO", port: Bergen}], port: Malmö}
