use weir_value::{Bytes, Value, object};

use crate::{check, evaluate, failure};

#[test]
fn the_last_expression_is_the_value() {
    check(
        "{}",
        &[
            ("6 * 7", "42"),
            ("", "null"),
            ("if (true) { 'a' } else { 'b' }", r#""a""#),
            ("for (const n of [1, 2]) n", "2"),
            ("1; const two = 2 // the end", "1"),
            ("'use strict'; (function () { return this === undefined })()", "true"),
            ("(async () => await 1 + await 2)()", "3"),
            ("Promise.reject(1).catch(n => n + 1)", "2"),
        ],
    );
}

#[test]
fn numbers_are_exact_where_javascript_allows() {
    let pipeline = r#"{"safe": 9007199254740991, "id": 9007199254740993, "price": 19.99,
        "huge": -123456789012345678901234567890, "round": 1e30, "long": 0.12345678901234567890123}"#;
    check(
        pipeline,
        &[
            (
                "[safe, id, huge, round, price].map(n => typeof n)",
                r#"["number","bigint","bigint","bigint","number"]"#,
            ),
            (
                "[safe, id + 1n, huge, round + 1n]",
                "[9007199254740991, 9007199254740994, -123456789012345678901234567890, 1000000000000000000000000000001]",
            ),
            (
                "[price, 0.1 + 0.2, -0, 1e21, 1.5e-9, 2 ** 31]",
                "[19.99, 0.30000000000000004, 0, 1e21, 1.5e-9, 2147483648]",
            ),
            ("long", "0.12345678901234568"),
        ],
    );
}

#[test]
fn a_double_comes_out_as_javascript_prints_it() {
    let code = "Array.from({length: 3000}, (_, i) => Math.round((Math.random() - 0.5) * 10 ** (i % 19)) / 10 ** (i % 7))
                    .map(n => [n, `${n}`])";
    for pair in evaluate(code, Value::Null).result.unwrap().as_list().unwrap() {
        let pair = pair.as_list().unwrap();
        assert_eq!(pair[0].to_number(), pair[1].to_number(), "{pair:?}");
    }
}

#[test]
fn objects_of_every_kind_become_data() {
    check(
        "{}",
        &[
            (
                "({b: undefined, a: [undefined, , () => 1], f() {}})",
                r#"{"b": null, "a": [null, null, null]}"#,
            ),
            (
                "[new Date(0), new Set([1, 1, 2]), /a/g, Object(1), new Int16Array([-1])]",
                r#"["1970-01-01T00:00:00.000Z", [1, 2], "/a/g", 1, [-1]]"#,
            ),
            ("new Map([['b', 1], ['__proto__', 2]])", r#"{"b": 1, "__proto__": 2}"#),
            ("[new Map([[{}, 1]]), new Map([[1, 1], ['1', 2]])]", r#"[[[{}, 1]], [[1, 1], ["1", 2]]]"#),
            (
                "class A { x = 1; get y() { return 2 } }; class B { toJSON() { return 'b' } }; [new A, new B]",
                r#"[{"x": 1}, "b"]"#,
            ),
            ("[new Proxy([1], {}), new Proxy({a: 1}, {})]", r#"[[1], {"a": 1}]"#),
            ("new RangeError('far')", r#"{"name": "RangeError", "message": "far"}"#),
            ("const part = {a: 1}; [part, part]", r#"[{"a": 1}, {"a": 1}]"#),
            (r"({['\ud800']: 'a\udc00😀\0'})", r#"{"\ufffd": "a\ufffd😀\u0000"}"#),
            (
                "let s = ''; for (let i = 0; i < 3; i++) s += 'x'.repeat(9000); [s].map(s => s.length)",
                "[27000]",
            ),
        ],
    );
}

#[test]
fn data_passes_through_unchanged() {
    let data = r#"{"z": 1, "__proto__": {"admin": true}, "constructor": [], "": "é\u0000😀", "toJSON": 1}"#;
    check(&format!(r#"{{"data": {data}}}"#), &[("data", data), ("data.admin", "null")]);

    let large = Value::from("é".repeat(9000));
    let pipeline = object! {"a" => 1, "large" => object! {"text" => &large, "again" => &large}, "z" => 2};
    assert_eq!(evaluate("$", pipeline.clone()).result.unwrap().to_string(), pipeline.to_string());
    let joined = evaluate("large.text + large.again", pipeline).result;
    assert_eq!(joined, Ok("é".repeat(18_000).into()));
}

#[test]
fn bytes_are_a_uint8array() {
    let code = "[file instanceof Uint8Array, file.subarray(1), file.buffer]";
    let result = evaluate(code, object! {"file" => Bytes::from([1, 2])}).result.unwrap();
    assert_eq!(result, vec![true.into(), Bytes::from([2]).into(), Bytes::from([1, 2]).into()].into());
}

#[test]
fn what_is_not_data_is_refused_by_name() {
    for (code, message) in [
        ("0 / 0", "NaN cannot leave a script"),
        ("({lines: [{total: -1 / 0}]})", "-Infinity cannot leave a script, found at `lines[0].total`"),
        ("() => 1", "a function cannot leave a script"),
        ("[Symbol()]", "a symbol cannot leave a script, found at `[0]`"),
        ("const a = {}; a.b = [a]; a", "a value that contains itself cannot leave a script, found at `b[0]`"),
        ("const s = new Set; s.add(s)", "a value that contains itself cannot leave a script, found at `[0]`"),
        ("new Date('soon')", "an invalid date cannot leave a script"),
        ("new WeakMap", "an object of the kind WeakMap cannot leave a script"),
        ("[Promise.resolve()]", "a promise inside a value cannot leave a script, found at `[0]`"),
        ("new Promise(() => {})", "the script's value is a promise that nothing will settle"),
    ] {
        assert_eq!(failure(code).to_string(), format!("script: {message}"));
    }
}

#[test]
fn time_and_chance_come_from_the_run() {
    check(
        "{}",
        &[
            (
                "[new Date, Date.now(), Date()]",
                r#"["2030-01-31T09:00:00.123Z", 1896080400123, "Thu Jan 31 2030 09:00:00 GMT+0000"]"#,
            ),
            (
                "[new (new Date(0).constructor)().getTime(), new (class extends Date {})().getTime()]",
                "[1896080400123, 1896080400123]",
            ),
            ("[Math.random(), Math.random()].map(n => n.toFixed(3))", r#"["0.618", "0.236"]"#),
        ],
    );
}

#[test]
fn the_zone_is_utc() {
    check(
        "{}",
        &[
            (
                "['2030-07-01T12:00', '2030-07-01 12:00', 'July 1, 2030 12:00', '2030-07-01T14:00+02:00',
           '1 Jul 2030 08:00 EDT', 'Mon Jul 01 2030 14:00:00 GMT+0200', ['7/1/2030 12:00 PM']]
           .map(text => new Date(text) - new Date(2030, 6, 1, 12))",
                "[0, 0, 0, 0, 0, 0, 0]",
            ),
            (
                "const d = new Date('2030-07-01'); d.setHours(23); [d, d.getDate(), d.getTimezoneOffset()]",
                r#"["2030-07-01T23:00:00.000Z", 1, 0]"#,
            ),
            ("new Date(new Date(5)).toLocaleString()", r#""01/01/1970, 12:00:00 AM""#),
        ],
    );
}

#[cfg(unix)]
#[test]
fn the_zone_of_the_host_does_not_matter() {
    let mut tests = std::process::Command::new(std::env::current_exe().unwrap());
    let output = tests.args(["the_zone_is_utc", "time_and_chance"]).env("TZ", "XXX-9").output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("ok. 2 passed"), "{report}");
}
