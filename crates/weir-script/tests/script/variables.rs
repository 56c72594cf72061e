use weir_expr::{Context, Env};
use weir_script::{Script, limits};
use weir_value::{Object, Result, Text, Time, Value, object};

use crate::{check, compile, env, evaluate, parse};

#[test]
fn members_are_variables_wherever_they_are_named() {
    check(
        r#"{"a": 6, "b": 3, "name": "n", "größe": 1, "odd key": 2}"#,
        &[
            ("[name, größe, $['odd key'], this.a, typeof missing]", r#"["n", 1, 2, 6, "undefined"]"#),
            ("`\\`${`${a}`}}'${{b}.b}${name}`", r#""`6}'3n""#),
            ("(12) / a / b * 3", "2"),
            ("let n = 12; n++ / a / 2", "1"),
            ("if (true) /'/.test(''); a + /[/']/.source.length + b // '", "13"),
            ("[...[a], 1. + b, true ? a : b, true ?.5 : b]", "[6, 4, 6, 0.5]"),
            ("[eval('a'), globalThis['odd key'], new Function('return $.b')(), \\u0062]", "[6, 2, 3, 3]"),
            ("Object.keys($$).includes('run')", "true"),
        ],
    );
}

#[test]
fn members_may_be_declared_again() {
    check(
        r#"{"a": 1}"#,
        &[
            ("var a; a", "1"),
            ("var a = a + 1; a", "2"),
            ("let a = 3; [a, $.a]", "[3, 1]"),
            ("const a = 4; a", "4"),
            ("function a() { return 5 } a()", "5"),
            ("a = 6; b = 7; [a, b]", "[6, 7]"),
            ("var escape = 8; const Map = 9; print = 10; [escape, Map, print]", "[8, 9, 10]"),
        ],
    );
}

#[test]
fn members_hide_no_built_in() {
    let pipeline = r#"{"JSON": 1, "undefined": 2, "send": 3, "__proto__": {"x": 4}, "$": 5, "toString": 6}"#;
    check(
        pipeline,
        &[
            ("[JSON.stringify(1), typeof undefined, typeof send]", r#"["1", "undefined", "function"]"#),
            ("[$.JSON, $.undefined, $.send, $.$, toString]", "[1, 2, 3, 5, 6]"),
            ("[__proto__.x, typeof x]", r#"[4, "undefined"]"#),
        ],
    );
}

#[test]
fn given_values_come_first() {
    let given = parse(r#"{"a": 1, "Map": {"size": 2}, "undefined": 3}"#);
    let script = compile("[a, b, Map.size, undefined, new Set([5])]");
    let evaluation = script.run(&env(parse(r#"{"a": 0, "b": 4}"#)), given.as_object().unwrap(), &[]);
    assert_eq!(evaluation.result, Ok(parse("[1, 4, 2, null, [5]]")));
}

#[test]
fn variables_of_every_kind_can_be_read_back() {
    let names = ["kept", "list", "a", "b", "c", "d", "late", "missing", "odd key", "class"].map(Text::from);
    let env = env(parse(r#"{"kept": 0.12345678901234567890123, "list": [1], "odd key": 7}"#));
    let body = "list.push(2); var a = 3; let b = 4; const c = 5; let d, late; \
                Promise.resolve().then(() => late = 6); 'done' // the end";
    for start in ["", "'use strict';", "eval('');"] {
        let script = compile(&format!("{start}{body}"));
        let evaluation = script.run(&env, &Object::new(), &names);
        assert_eq!(evaluation.result, Ok("done".into()));
        let values = Value::from(evaluation.read_back[1..].to_vec());
        assert_eq!(values, parse("[[1, 2], 3, 4, 5, null, 6, null, 7, null]"));
        assert_eq!(script.run(&env, &Object::new(), &names[3..4]).read_back, [4.into()]);
    }
    let untouched = compile("1").run(&env, &Object::new(), &names[..1]);
    assert_eq!(untouched.read_back, [parse("0.12345678901234567890123")]);
    assert_eq!(
        compile("var a = 1; throw 2").run(&env, &Object::new(), &names[2..3]).read_back,
        [Value::Null]
    );
}

#[test]
fn what_a_script_does_not_read_is_not_converted() {
    let text = Value::from("x".repeat(1 << 20));
    let too_large = Value::from(vec![text; 2 + (limits::MEMORY >> 20)]);
    let pipeline = object! {"rows" => &too_large, "order" => object! {"id" => 1, "scan" => too_large}};
    for code in ["order.id", "$.order.id", "[1].map(rows => rows)[0]", "rows = 1; rows", "eval('order.id')"] {
        assert_eq!(evaluate(code, pipeline.clone()).result, Ok(1.into()), "{code}");
    }
    assert_eq!(evaluate("rows.length", pipeline).result.unwrap_err().code(), "tooLarge");
}

#[test]
fn the_pipeline_and_the_context_are_built_only_if_named() {
    struct OnlyVariables(Value);
    impl Env for OnlyVariables {
        fn variable(&self, _: &str) -> Option<&Value> {
            Some(&self.0)
        }
        fn pipeline(&self) -> Value {
            unreachable!()
        }
        fn context(&self, _: Context) -> Value {
            unreachable!()
        }
        fn now(&self) -> Time {
            unreachable!()
        }
        fn random(&self) -> u128 {
            unreachable!()
        }
        fn spend(&self, _: u64) -> Result<()> {
            Ok(())
        }
    }
    let evaluation = compile("`$${a}` + '$$' // $").run(&OnlyVariables(1.into()), &Object::new(), &[]);
    assert_eq!(evaluation.result, Ok("$1$$".into()));
}

#[test]
fn only_the_global_send_counts() {
    for code in [
        "send(1)",
        "rows.forEach(send)",
        "`${send(1)}`",
        "if (a) { send(1) }",
        "function f(send) { send(1) } send(2)",
        "{ const send = 1 } send(2)",
        "rows.map(send => send); send(1)",
        "rows.forEach(function (row) { send(row) })",
    ] {
        assert!(compile(code).sends(), "{code}");
    }
    for code in [
        "mail.send(1); mail?.send(2); resend(3)",
        "'send(1)' + `send(2)` + /send(3)/ // send(4)",
        "send(1); function send(x) {}",
        "const send = x => x; send(1)",
        "let a = 1, send = x => x; send(1)",
        "const {mail: {send}} = $; send(1)",
        "((a, send) => send(1))(1, String)",
        "({send(x) {}, a: {send: 1}})",
        "class Mail { send(x) { this.send(x) } }",
    ] {
        assert!(!compile(code).sends(), "{code}");
    }
}

#[test]
fn a_message_is_sent_as_it_was_at_the_time() {
    let evaluation = evaluate("const m = {n: 1}; send(m); m.n++; [m].forEach(send); send()", Value::Null);
    assert_eq!(Value::from(evaluation.sent), parse(r#"[{"n": 1}, {"n": 2}, null]"#));
}

#[test]
fn logging_shows_any_value_and_is_bounded() {
    let code = "print('a', 1n, [{b: null}], undefined, NaN); console.warn(new Error('e'), Symbol()); throw 1";
    assert_eq!(
        evaluate(code, Value::Null).logged,
        [r#"a 1 [{"b":null}] undefined NaN"#, "Error: e [symbol]"]
    );

    let logged =
        evaluate("for (let i = 0; i < 1100; i++) print('€'.repeat(i ? 1 : 1e5))", Value::Null).logged;
    assert_eq!(logged.len(), limits::LOG_LINES + 1);
    assert!(logged[0].len() <= limits::LINE_BYTES + '…'.len_utf8());
    assert!(logged[limits::LOG_LINES].contains("dropped"));
}

#[test]
fn one_script_runs_on_many_threads() {
    let script: Script = compile("n * 2");
    std::thread::scope(|scope| {
        for n in 0..3 {
            let script = &script;
            scope.spawn(move || {
                assert_eq!(
                    script.run(&env(object! {"n" => n}), &Object::new(), &[]).result,
                    Ok((n * 2).into())
                );
            });
        }
    });
}
