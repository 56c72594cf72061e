a loop opens behind its source, even if its first consumer comes later:
  stages:
    S: {actors: {Words: {parent: Const, in: {value: {const: [a, "", c]}}}}}
    Between: {actors: {Passes: {parent: Count, out: {value: {external: passes}}}}}
    Use: {last: 1, actors: {Line: {parent: StringBuild, in: {input: {link: {path: Words/value, iterate: Iterate}}}}}}
    Behind:
      last: 1
      actors:
        Once: {parent: Count, out: {value: {external: behind}}}
        X: {parent: Const, in: {value: {link: Line/string}}, out: {value: {external: line}}}
        Stray: {parent: Const, in: {value: {link: {path: Words/value, iterate: Iterate}}}, out: {value: {external: stray}}}
  output: {passes: 3, behind: 1, line: "a,,c", stray: c}

lists of one level advance together, a map gives its values, and the shorter gives null:
  stages:
    S: {actors: {A: {parent: Const, in: {value: {const: [1, 2, 3]}}}, B: {parent: Const, in: {value: {const: {p: x, q: y}}}}}}
    Each:
      actors:
        All:
          parent: ArrayBuilder
          in: {input: {link: [{path: A/value, iterate: Iterate, pos: 0}, {path: B/value, iterate: Iterate, pos: 1}]}}
          out: {array: {external: all}}
  output: {all: [1, x, 2, y, 3, null]}

a link by value into the list sees the current element:
  stages:
    S: {actors: {Order: {parent: Const, in: {value: {const: {id: 7, lines: [{sku: a, qty: 1}, {sku: b, qty: 2}]}}}}}}
    Each:
      actors:
        Label:
          parent: StringFormat
          in:
            format: {const: "${id}${sku}${qty}"}
            id: {link: Order/value/id}
            sku: {link: {path: Order/value/lines/sku, iterate: Iterate}}
            qty: {link: Order/value/lines/qty}
        All: {parent: StringBuild, in: {input: {link: Label/string}}, out: {string: {external: all}}}
  output: {all: "7a1,7b2"}

a path through two lists visits every inner element, and one mark closes it:
  stages:
    S: {actors: {A: {parent: Const, in: {value: {const: [{in: [{n: 1}, {n: 2}]}, {in: [{n: 3}]}]}}}}}
    Each:
      last: 1
      actors: {All: {parent: ArrayBuilder, in: {input: {link: {path: A/value/in/n, iterate: Iterate}}}, out: {array: {external: all}}}}
    Behind: {actors: {Once: {parent: Count, out: {value: {external: behind}}}}}
  output: {all: [1, 2, 3], behind: 1}

loops close from the inside, and state lasts across outer passes unless it is reset:
  stages:
    S: {actors: {Rows: {parent: Const, in: {value: {const: [[a, b], [c]]}}}}}
    Outer: {actors: {Row: {parent: Const, in: {value: {link: {path: Rows/value, iterate: Iterate}}}}}}
    Inner:
      last: 1
      actors:
        Fresh: {parent: StringBuild, resetOnFirstIteration: true, in: {input: {link: {path: Row/value, iterate: Iterate}}}}
        Kept: {parent: Count, out: {value: {external: cells}}}
    Close: {last: 1, actors: {Lines: {parent: ArrayBuilder, in: {input: {link: Fresh/string}}, out: {array: {external: lines}}}}}
  output: {cells: 3, lines: ["a,b", c]}

ResetActors clears state, and leaves the outputs until the next run:
  stages:
    S: {actors: {N: {parent: ForLoop, in: {to: {const: 2}}}}}
    Each:
      actors:
        Seen: {parent: ArrayBuilder, in: {input: {link: {path: N/i, iterate: Iterate}}}}
        Clear: {parent: ResetActors, in: {actorId: {const: [Seen]}}}
        X: {parent: Const, in: {value: {link: Seen/array}}, out: {value: {external: x}}}
  output: {x: [1]}

behind a loop its conditions are forgotten, and an empty list is passed over:
  stages:
    S: {actors: {A: {parent: Const, in: {value: {const: [1, 0]}}}}}
    Each:
      last: 1
      actors:
        If: {parent: Const, condition: value, in: {value: {link: {path: A/value, iterate: Iterate}}}}
        True: {parent: Count, out: {value: {external: passed}}}
    Again: {actors: {B: {parent: NullValue}}}
    Never:
      last: 1
      actors: {C: {parent: Const, in: {value: {link: {path: B/value, iterate: Iterate}}}, out: {value: {external: never}}}}
    End: {actors: {D: {parent: Count, out: {value: {external: end}}}}}
  output: {passed: 1, end: 1}

branches hand over anew in each pass:
  stages:
    S: {actors: {A: {parent: Const, in: {value: {const: [1, 0, 1]}}}}}
    Then:
      split: "-"
      actors:
        If: {parent: Const, condition: value, in: {value: {link: {path: A/value, iterate: Iterate}}}}
        Yes: {parent: Const, in: {value: {const: y}}}
    Else: {else: true, actors: {No: {parent: Const, in: {value: {const: n}}}}}
    Join:
      actors:
        All: {parent: StringBuild, in: {input: {link: [{path: Yes/value, pos: 0}, {path: No/value, pos: 0}]}}, out: {string: {external: all}}}
  output: {all: "y,n,y"}

a skip and a stop wait for the end of their stage:
  stages:
    S: {actors: {N: {parent: ForLoop, in: {to: {const: 9}}}}}
    Skip:
      split: "-"
      actors:
        One: {parent: Equals, condition: result, in: {a: {link: {path: N/i, iterate: Iterate}}, b: {const: 1}}}
        Next: {parent: LoopSkip}
        Skips: {parent: Count, out: {value: {external: skips}}}
    Stop:
      split: "-"
      actors:
        Three: {parent: Equals, condition: result, in: {a: {link: {path: N/i, iterate: Iterate}}, b: {const: 3}}}
        Enough: {parent: LoopStop}
    Other: {else: true}
    Keep:
      last: 1
      actors: {All: {parent: ArrayBuilder, in: {input: {link: {path: N/i, iterate: Iterate}}}, out: {array: {external: all}}}}
    Behind: {actors: {Once: {parent: Count, out: {value: {external: behind}}}}}
  output: {skips: 1, all: [0, 2], behind: 1}

MapBuild gives the value that it replaced:
  stages:
    S: {actors: {A: {parent: Const, in: {value: {const: [a, b, a]}}}}}
    Each:
      actors:
        N: {parent: Count}
        Map:
          parent: MapBuild
          in: {key: {link: {path: A/value, iterate: Iterate}}, value: {link: N/value}}
          out: {map: {external: map}, previous: {external: previous}}
  output: {map: {a: 3, b: 2}, previous: 1}

or refuses a repeated key:
  stages:
    S: {actors: {A: {parent: Const, in: {value: {const: [a, a]}}}}}
    Each: {actors: {Map: {parent: MapBuild, in: {key: {link: {path: A/value, iterate: Iterate}}, duplicateKeys: {const: allUnique}}}}}
  fails: "`Map` already has the key a"

CsvBuilder writes its header once:
  stages:
    S: {actors: {A: {parent: Const, in: {value: {const: [{n: 1}, {n: 2}]}}}}}
    Each:
      actors:
        Row: {parent: CsvBuilder, in: {maps: {link: {path: A/value, iterate: Iterate}}}}
        All: {parent: StringBuild, in: {input: {link: Row/csv}, delimiter: {const: ""}}, out: {string: {external: csv}}}
  output: {csv: "n\n1\n2\n"}
