Const:
  - {in: {value: {text: "${not} evaluated", id: 9007199254740993}}, out: {value: {text: "${not} evaluated", id: 9007199254740993}}}
  - {out: {value: null}}
DeepCopy: [{in: {value: [{a: 1}]}, out: {value: [{a: 1}]}}]
NullValue: [{out: {value: null}}]
ToString:
  - {in: {value: null}, out: {string: ""}}
  - {in: {value: {a: [1, true]}}, out: {string: '{"a":[1,true]}'}}
ToNumber:
  - {in: {value: "-1.50"}, out: {number: -1.5}}
  - {in: {value: true}, out: {number: 1}}
  - {in: {value: null}, out: {number: 0}}
  - {in: {value: twelve}, fails: twelve}
  - {in: {value: [1]}, fails: number}
ToBool:
  - {in: {value: "False"}, out: {bool: false}}
  - {in: {value: "0.0"}, out: {bool: true}}
  - {in: {value: {}}, out: {bool: false}}
IsNull: [{in: {value: ""}, out: {result: false}}, {in: {value: null}, out: {result: true}}]
NotNull: [{in: {value: ""}, out: {result: true}}]
Not: [{in: {value: "0"}, out: {result: true}}]
And: [{in: {a: "no", b: 1}, out: {result: true}}, {in: {a: true, b: []}, out: {result: false}}]
Or: [{in: {a: "", b: " "}, out: {result: true}}]
IfElse: [{in: {test: "false", a: 1, b: 2}, out: {result: 2}}]
Elvis: [{in: {a: 0, b: spare}, out: {result: spare}}, {in: {a: 7, b: spare}, out: {result: 7}}]
Equals:
  - {in: {a: true, b: "true"}, out: {result: true}}
  - {in: {a: "7.0", b: 7}, out: {result: true}}
  - {in: {a: "007", b: "7"}, out: {result: false}}
  - {in: {a: null, b: 0}, out: {result: false}}
  - {in: {a: null, b: ""}, out: {result: true}}
NotEquals: [{in: {a: false, b: "false"}, out: {result: false}}, {in: {a: x, b: X}, out: {result: true}}]
EqualsIgnoreCase: [{in: {a: "TRUE", b: true}, out: {result: true}}, {in: {a: x, b: null}, out: {result: false}}]
GreaterThan: [{in: {a: "10", b: 9}, out: {result: true}}, {in: {a: null, b: 0}, out: {result: false}}]
GreaterThanEquals: [{in: {a: 2, b: 2}, out: {result: true}}]
LessThan: [{in: {a: apple, b: pear}, out: {result: true}}]
LessThanEquals: [{in: {a: 2.5, b: 2}, out: {result: false}}]

Uppercase: [{in: {string: [a]}, out: {string: '["A"]'}}]
Lowercase: [{in: {string: ÉCOLE}, out: {string: école}}]
Trim: [{in: {string: " a b\n"}, out: {string: a b}}, {in: {string: null}, out: {string: ""}}]
Concat:
  - {in: {elements: [a, 1, null]}, out: {string: "a,1,"}}
  - {in: {elements: {x: a, y: b}, delimiter: ""}, out: {string: ab}}
StringFormat:
  - {in: {format: "$${price} for ${who}${nobody}", price: 5, who: "${price}"}, out: {string: "$5 for ${price}"}}
  - {in: {format: "${1}-${0}", params: [a, b]}, out: {string: b-a}}
  - {in: {format: "${sku} ${", params: {sku: A}}, out: {string: "A ${"}}
StringBuild: [{in: {input: [a, b], delimiter: ";"}, out: {string: a;b}}]
Substring:
  - {in: {string: harbour, begin: 1.9, end: "4"}, out: {string: arb}}
  - {in: {string: harbour, begin: 4, end: 0}, out: {string: our}}
  - {in: {string: 12345, begin: -2, end: 99}, out: {string: "12345"}}
Split:
  - {in: {string: "a,,b,"}, out: {strings: [a, "", b, ""]}}
  - {in: {string: "a  b", delimiter: '\s+', regex: true}, out: {strings: [a, b]}}
  - {in: {string: ""}, out: {strings: [""]}}
Replace:
  - {in: {string: 1.2.3, search: .}, out: {string: "123"}}
  - {in: {string: "ab cd", search: '(\w)(\w)', replace: $2x$1, regex: true}, out: {string: bxa dxc}}
  - {in: {string: a, search: (, regex: true}, fails: not a regular expression}
Regex:
  - {in: {input: "a=1 b=2", pattern: '(\w)=(\d)'}, out: {strings: [a, "1", b, "2"]}}
  - {in: {input: "#1 2 #3", pattern: '(?<=#)\d'}, out: {strings: ["1", "3"]}}
StringPos:
  - {in: {string: a.b, substring: .}, out: {found: true, position: 1}}
  - {in: {string: abc, substring: '\d', regex: true}, out: {found: false, position: -1}}
StringsToBytes: [{in: {strings: [a, é]}, out: {stream: aé}}]
BytesToStrings: [{in: {stream: aé}, out: {strings: [aé]}}]
JsonStringify: [{in: {object: {a: [null]}}, out: {string: '{"a":[null]}'}}]
JsonParser:
  - {in: {stream: ['{"a":', ' 1}']}, out: {object: {a: 1}}}
  - {in: {stream: "{} [1]\n", single: false}, out: {object: [{}, [1]]}}
  - {in: {stream: "{"}, fails: parseJson}
CsvParser:
  - {in: {stream: "a,b\r\n1,2\r\n\r\n3\r\n"}, fails: "line 4 has 1 cell,"}
  - {in: {stream: "sku,qty\r\n\"A,1\",007\r\n"}, out: {object: [{sku: "A,1", qty: "007"}]}}
  - {in: {stream: "a;b", header: false, delimiter: ";"}, out: {object: [[a, b]]}}
CsvBuilder:
  - {in: {maps: {sku: "A,1", qty: 2}}, out: {csv: "sku,qty\n\"A,1\",2\n"}}
  - {in: {maps: [{a: 1, b: 2}], columns: [b], header: false}, out: {csv: "2\n"}}

MathAdd: [{in: {a: "0.1", b: 0.2}, out: {result: 0.3}}, {in: {a: 1}, out: {result: 1}}]
MathSubtract: [{in: {a: 1, b: 3}, out: {result: -2}}]
MathMultiply: [{in: {a: 1.5, b: "4"}, out: {result: 6}}]
MathDivide: [{in: {a: 7, b: 2}, out: {result: 3.5}}, {in: {a: 1, b: 0}, fails: zero}]
MathPower: [{in: {a: 2, b: 10}, out: {result: 1024}}]
MathDivMod: [{in: {a: -7, b: 2}, out: {div: -3, mod: -1}}]
MathMax: [{in: {input1: "9", input2: 10}, out: {result: 10}}]
MathMin: [{in: {input1: "9", input2: 10}, out: {result: 9}}]
Count: [{out: {value: 1}}]
ForLoop: [{in: {to: 3}, out: {i: [0, 1, 2]}}, {in: {from: 5, to: 0, step: -2}, out: {i: [5, 3, 1]}}]
RandomNumber: [{in: {minimum: 4, maximum: 4}, out: {value: 4}}]
RandomFromCollection:
  - {in: {collection: [x, x, x]}, out: {value: x}}
  - {in: {collection: []}, out: {value: null}}

ConstStrings: [{in: {strings: [a, b]}, out: {strings: [a, b]}}]
ConstTable: [{in: {table: [{a: 1}]}, out: {table: [{a: 1}]}}]
ArrayBuilder: [{in: {input: {a: 1, b: 2}}, out: {array: [1, 2]}}, {out: {array: []}}]
ArrayConcat: [{in: {input: [[1, [2]], [3], 4]}, out: {array: [1, [2], 3, 4]}}]
ArrayToMap: [{in: {keys: [a, 2], values: [1]}, out: {map: {a: 1, "2": null}}}, {in: {keys: [a], values: [1, 2]}, out: {map: {a: 1}}}]
MapCreate: [{in: {b: 1, Content-Type: [x]}, out: {map: {b: 1, Content-Type: [x]}}}]
MapBuild: [{in: {key: 7, value: [1]}, out: {map: {"7": [1]}, previous: null}}]
MapMerge: [{in: {maps: [{a: 1, b: 1}, null, {b: 2}]}, out: {map: {a: 1, b: 2}}}, {in: {maps: [x]}, fails: merge}]
Lookup:
  - {in: {lookupKeys: [id], lookupData: [{id: "1", n: a}, {id: "2", n: b}, {id: "2"}], id: 2}, out: {result: {id: "2", n: b}}}
  - {in: {lookupKeys: [id], lookupData: [{id: 1}], id: 2}, out: {result: {}}}
Mapper: [{in: {values: [1, 2], script: value * by, by: 10}, out: {values: [10, 20]}}]
Filter: [{in: {values: [1, 0, 3], script: "value == 3 ? 'false' : value"}, out: {values: [1]}}]
JavaScript:
  - {in: {script: "({sum: a + b, half: 4 / 2})", a: 1, b: 2}, out: {result: {sum: 3, half: 2}}}
  - {in: {script: "var byName = []; byName[key] = []; byName", key: a}, out: {result: {a: []}}}

DateFormat:
  - {in: {date: "2030-01-31 23:05", format: dd.MM.yy HH:mm, tz: Asia/Tokyo}, out: {string: "01.02.30 08:05"}}
  - {in: {date: "2030-01-31T09:00:00.250+01:00"}, out: {string: "2030-01-31 08:00:00.250"}}
  - {in: {date: null}, out: {string: "1970-01-01 00:00:00.000"}}
  - {in: {date: soon}, fails: soon}
  - {in: {date: 0, format: "X XX XXX xxx '%#z'"}, out: {string: "Z Z Z +00:00 %#z"}}
  - {in: {date: 0, format: X XX XXX, tz: Asia/Tokyo}, out: {string: "+09 +0900 +09:00"}}
DateParse:
  - {in: {string: 31/01/2030 09, format: dd/MM/yyyy HH, tz: Europe/Berlin}, out: {date: "2030-01-31 08:00:00.000"}}
  - {in: {string: 2030-01-31 09Z, format: yyyy-MM-dd HHXXX, tz: Europe/Berlin}, out: {date: "2030-01-31 09:00:00.000"}}
  - {in: {string: "2030-01-31 09+02:00", format: yyyy-MM-dd HHXXX}, out: {date: "2030-01-31 07:00:00.000"}}
DateDuration: [{in: {from: 1000, to: "1970-01-01 00:01"}, out: {millis: 59000}}]
DateAdd: [{in: {date: "2030-01-31 00:00", days: 1, seconds: "-1"}, out: {date: "2030-01-31 23:59:59.000"}}]

Sleep: [{in: {millis: "1"}, out: {}}]
Fail: [{in: {message: "no ${what} left", what: tea}, fails: no tea left}]
assertTrue: [{in: {condition: "yes"}, out: {}}, {in: {condition: 0, message: is off}, fails: "Tested: is off"}]
assertFalse: [{in: {condition: 1}, fails: "`Tested` does not hold"}]
assertNull: [{in: {object: ""}, fails: does not hold}]
assertNotNull: [{in: {object: ""}, out: {}}, {in: {object: null}, fails: does not hold}]
assertEquals: [{in: {expected: 1, actual: 1.05, delta: 0.1}, out: {}}, {in: {expected: a, actual: b}, fails: does not hold}]
assertNotEquals: [{in: {unexpected: 1, actual: "1"}, fails: does not hold}]
