use weir_value::{Value, object};

use crate::{check, evaluate};

/// Gets at the built-ins without a word that would earn the script a realm of its own.
const UNSEEN: &str = "
    const P = 'proto' + 'type', C = 'constr' + 'uctor', G = this, O = ({})[C], R = G['Ref' + 'lect'];
    const above = R['getProto' + 'typeOf'], run = G['ev' + 'al'];
    const attempt = change => { try { change() } catch {} };";

/// Collects in `all` every object that can be reached from the globals or from syntax.
const WALK: &str = "
    const all = new Set([G, function* () {}, async function () {}, async function* () {},
        [].keys(), ''[Symbol.iterator](), new Map().keys(), new Set().keys(),
        ''.matchAll(/a/g), [].keys().drop(0), Iterator.from({next() {}}), Iterator.concat(), Iterator.zip([]),
        Array.fromAsync([]), (function () { 'use strict'; return arguments })(), (s => s)`a`].map(above));
    all.add(O.getOwnPropertyDescriptor((function () { 'use strict'; return arguments })(), 'callee').get);
    for (const object of all) {
        if (O(object) !== object || object === G) { all.delete(object); continue }
        if (above(object)) all.add(above(object));
        for (const key of R.ownKeys(object)) {
            const {value, get, set} = O.getOwnPropertyDescriptor(object, key);
            let got;
            attempt(() => got = object[key]);
            for (const next of [value, get, set, got]) if (O(next) === next && next !== G) all.add(next);
        }
    }";

fn run(code: &str) -> Value {
    evaluate(&format!("{UNSEEN}{code}"), Value::Null).result.unwrap_or_else(|fault| panic!("{code}: {fault}"))
}

#[test]
fn every_shared_object_is_frozen() {
    let found = run(&format!("{WALK} [all.size > 500, [...all].filter(o => !O.isFrozen(o)).map(R.ownKeys)]"));
    assert_eq!(found.to_string(), "[true,[]]");
}

#[test]
fn no_setter_of_a_built_in_keeps_anything() {
    let each = |action: &str| {
        run(&format!(
            "{WALK} const seen = []; for (const o of all) for (const k of R.ownKeys(o)) {action}; seen"
        ))
    };
    let read = "attempt(() => seen.push(O(o[k]) === o[k] ? typeof o[k] : String(o[k])))";
    let before = each(read);
    each("attempt(() => { /(leak)/.exec('leak'); o[k] = 7; o[k] = () => 'leak' })");
    assert_eq!(each(read), before);
}

#[test]
fn nothing_is_left_for_the_next_script() {
    let probe = "G.fresh = 1; [typeof leak, typeof [].leak, typeof Math.leak, R.ownKeys(G).length, fresh,
                 JSON.stringify([1]), new Error().stack.length > 0]";
    let clean = run(probe);
    for code in [
        "leak = 1",
        "var leak = 1",
        "let leak = 1",
        "function leak() {}",
        "{ function leak() {} }",
        "class leak {}",
        "leak = 1; throw 1",
        "(function () { this['le' + 'ak'] = 1 })()",
        "run('var leak = 1')",
        "G[Symbol.for('leak')] = G[0] = 1",
        "O.defineProperty(G, 'leak', {value: 1})",
        "O.defineProperty(G, 'JSON', {value: 1, configurable: true})",
        "O.setPrototypeOf(G, {leak: 1})",
        "O.preventExtensions(G)",
        "above(G).leak = 1; delete above(G).JSON",
        "O[P].leak = 1; G['Ma' + 'th'].leak = 1",
        "G['Err' + 'or'].stackTraceLimit = 0",
        "Object.prototype.leak = Math.leak = 1; JSON.stringify = null",
        "Promise.resolve().then(() => leak = 1); throw 1",
        "({get a() { Promise.resolve().then(() => leak = 1) }})",
        "({get a() { leak = 1; Promise.reject(1) }})",
        "throw {get message() { leak = 1 }}",
    ] {
        evaluate(&format!("{UNSEEN}{code}"), Value::Null);
        assert_eq!(run(probe), clean, "{code}");
        assert_eq!(run(probe), clean, "{code}");
    }
    evaluate("leak", object! {"leak" => 1});
    assert_eq!(run(probe), clean);
}

#[test]
fn a_script_does_not_meet_its_own_past() {
    let script = crate::compile(
        "var n = (n ?? 0) + 1; const strings = (s => s)`a`, pattern = /a/g; function f() {}
         strings.n = strings.raw.n = 1; f.n = (f.n ?? 0) + 1;
         [n, f.n, pattern.test('a'), strings.n, strings.raw.n, list.push(1)]",
    );
    let env = crate::env(crate::parse(r#"{"list": []}"#));
    for _ in 0..3 {
        let result = script.run(&env, &weir_value::Object::new(), &[]).result;
        assert_eq!(result.unwrap().to_string(), "[1,1,true,null,null,1]");
    }
}

#[test]
fn freezing_goes_unnoticed() {
    check(
        r#"{"words": ["constructor", "toString", "map"]}"#,
        &[
            (
                "const o = {}; for (const w of words) o[w] = 1; o",
                r#"{"constructor": 1, "toString": 1, "map": 1}"#,
            ),
            ("const a = []; a[words[2]] = 1; a.keys = 2; [a.map, a.keys]", "[1, 2]"),
            ("Object.assign({}, {valueOf: 1})", r#"{"valueOf": 1}"#),
            ("const e = new TypeError; e.name = 'Late'; e.message = 'm'; `${e}`", r#""Late: m""#),
            ("function f() {} f.toString = () => 'f'; `${f}`", r#""f""#),
            ("Array.prototype.last = function () { return this.at(-1) }; words.last()", r#""map""#),
            (
                "''.__proto__.x = 1; [].constructor.y = 2; Object.getPrototypeOf(1).z = 3; [''.x, Array.y, 1..z]",
                "[1, 2, 3]",
            ),
            ("String['prototype'].x = 1; ''.x", "1"),
            ("Math.half = n => n / 2; Math.half(4)", "2"),
            ("Math['x'] ??= 1; Math.x", "1"),
            ("const m = Math; m.x = 1; m.x", "1"),
            ("Object.assign(JSON, {x: 1}).x", "1"),
            ("delete Math.max; typeof Math.max", r#""undefined""#),
            ("function parseInt() { return 1 } parseInt('2')", "1"),
        ],
    );
}

#[test]
fn nothing_reaches_the_host() {
    let names = "performance process require std os fetch setTimeout WeakRef Atomics scriptArgs";
    let found = format!("'{names}'.split(' ').filter(name => name in this)");
    check("{}", &[(&found, "[]"), ("import('os').then(() => 'loaded', () => 'refused')", r#""refused""#)]);
}
