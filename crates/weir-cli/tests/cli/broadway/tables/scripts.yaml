the source is run, and not its translation:
  stages:
    S: {actors: {A: {parent: JavaScript, in: {script: {const: {userCode: "`${1 + 1}`", script: "'old'"}}}, out: {result: {external: x}}}}}
  output: {x: "2"}

an earlier actor is a variable, unless an input has its name:
  stages:
    S:
      actors:
        Orders: {parent: Const, in: {value: {const: 2}}}
        Rate: {parent: Const, in: {value: {const: 3}}}
        A: {parent: JavaScript, in: {script: {const: Orders.value * Rate}, Rate: {const: 10}}, out: {result: {external: x}}}
  output: {x: 20}

flowArgs can be read, written and listed:
  stages:
    S:
      actors:
        A: {parent: JavaScript, in: {script: {const: "flowArgs.seen = Object.keys(flowArgs).join(); flowArgs['n'] += 1"}}}
        B: {parent: Const, in: {value: {external: n}}, out: {value: {external: next}}}
  input: {n: 1, other: 0}
  output: {next: 2, seen: "n,other"}

self lasts between runs, and contextLoop counts, skips and stops:
  stages:
    S: {actors: {N: {parent: ForLoop, in: {from: {const: 10}, to: {const: 19}}}}}
    Each:
      actors:
        Sum:
          parent: JavaScript
          in:
            n: {link: {path: N/i, iterate: Iterate}}
            script:
              const: |
                if (contextLoop.index() == 1) contextLoop.skip()
                if (n == 13) { contextLoop.stop(); contextLoop.skip() }
                self.sum = (self.sum || 0) + n
        Same: {parent: Count, out: {value: {external: passes}}}
    Keep: {actors: {All: {parent: ArrayBuilder, in: {input: {link: Sum/result}}, out: {array: {external: sums}}}}}
  output: {passes: 4, sums: [10, 33]}

flowGlobals is shared by the scripts of a flow:
  stages:
    S:
      actors:
        A: {parent: JavaScript, in: {script: {const: flowGlobals.n = 4}}}
        B: {parent: JavaScript, in: {script: {const: flowGlobals.n + 1}}, out: {result: {external: x}}}
  output: {x: 5}

a variable that a script declares starts empty, whatever the flow has of that name:
  stages:
    S: {actors: {A: {parent: Const, in: {value: {const: [1, 0]}}}}}
    Each:
      actors:
        B:
          parent: JavaScript
          in: {script: {const: "var mark; if (n) mark = 'set'; mark"}, n: {link: {path: A/value, iterate: Iterate}}}
          out: {result: {external: mark}}
  output: {mark: null}

for each goes through values:
  stages:
    S:
      actors:
        A:
          parent: JavaScript
          in: {script: {const: "var all = []; for each (var row in rows) for each(n in row) all.push(n); all"}, rows: {const: [{a: 1}, null, [2, 3]]}}
          out: {result: {external: x}}
  output: {x: [1, 2, 3]}

maps, lists and texts have the common methods of Java's:
  stages:
    S:
      actors:
        A:
          parent: JavaScript
          in:
            map: {const: {size: [x, Y], get: {n: 1}}}
            script:
              const: |
                function second(list) { return(list).get(1) }
                if (map.containsKey('get')) map.get('size').add('z')
                map.put('new', [].isEmpty());
                [map.keySet(), map.keySet().size(), map['get'].values(), map.get('toString'), !map.size.contains('z'),
                 second(map.size).equalsIgnoreCase('y'), `a${map.get('get').get('n')}`.equals('a1'), 'map.get(1)',
                 1 + new Array(1, 2).size(), map.gone?.size()]
          out: {result: {external: x}}
  output: {x: [[size, get, new], 3, [1], null, false, true, true, map.get(1), 3, null]}

maps have entries, and the methods of texts take patterns as Java's do:
  stages:
    S:
      actors:
        A:
          parent: JavaScript
          in:
            map: {const: {a: 1}}
            script:
              const: |
                var all = []
                map.putAll({b: 2})
                for each (var entry in map.entrySet()) all.addAll([entry.getKey(), entry.getValue()])
                flowArgs.put('all', all);
                ['a b c'.replaceAll('\\s', '_'), 'a b c'.replaceAll(/(\w) /g, '$1'), 'a b c'.replaceFirst('\\s', ''),
                 'a1'.matches('[a-z]|\\d'), 'a1'.matches('[a-z]\\d')]
          out: {result: {external: x}}
  output: {all: [a, 1, b, 2], x: [a_b_c, abc, ab c, false, true]}

an object that has such a method itself keeps it:
  stages:
    S:
      actors:
        A:
          parent: JavaScript
          in: {script: {const: "[new Map([[1, 2]]).get(1), [...new Set().add(3).values()], {size: () => 4}.size(), Object.values({a: 5})]"}}
          out: {result: {external: x}}
  output: {x: [2, [3], 4, [5]]}

with all of that, a script still runs on the shared built-ins, which are fast and ignore changes:
  stages:
    S:
      actors:
        A:
          parent: JavaScript
          in:
            m: {const: {a: 1}}
            script:
              const: |
                for each (var key in m.keySet()) m.put(key, m.get(key) + m.size() + m.values().add(contextLoop.index()));
                m.equals(m.isEmpty()) || 'a'.equalsIgnoreCase('b') || 'a'.contains(m.containsKey('a'));
                [].map.note = 'changed';
                [m.a, [].map.note]
          out: {result: {external: x}}
  output: {x: [3, null]}

print logs, and throw fails:
  stages: {S: {actors: {A: {parent: JavaScript, in: {script: {const: "print('kettle ' + 'on'); throw 'no ' + 'tea'"}}}}}}
  logs: kettle on
  fails: no tea

a script that is not JavaScript fails only when it is reached:
  stages: {S: {actors: {A: {parent: JavaScript, in: {script: {const: "1;\n2 +* 3"}}}}}}
  warns: line 2 of its script
  fails: line 2 of its script

data is never run as a script:
  stages: {S: {actors: {A: {parent: JavaScript, in: {script: {external: code}}}}}}
  input: {code: "1"}
  warns: never runs data as code
  fails: never runs data as code
