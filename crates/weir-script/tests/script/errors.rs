use std::cell::Cell;

use weir_expr::{Context, Env};
use weir_script::Script;
use weir_value::{Fault, Object, Result, Time, Value};

use crate::{compile, evaluate, failure, parse};

#[test]
fn a_syntax_error_has_its_place() {
    for (code, found, message) in [
        ("const é = 1;\nconst b = é +* 2", "*", "unexpected token in expression: '*'"),
        (
            "1;\r\n  return 2",
            "return",
            "a script has no `return`: the value of its last expression is its result",
        ),
        ("1 +", "", "the script ends in the middle of an expression"),
    ] {
        let error = Script::compile(code).unwrap_err();
        assert_eq!((&code[error.at], error.message.as_str()), (found, message));
    }
    assert_eq!(Script::compile(&"[".repeat(100_000)).unwrap_err().message, "the script is nested too deeply");
}

#[test]
fn cut_code_never_panics() {
    let code = "const {é, send: [s]} = $; /* c */ if (é) /[/\\]]é/u.test(`a\\`${ {b: '\\é\"'}.b }é\\é`); \0 (send) => 1";
    for (cut, _) in code.char_indices() {
        for part in [&code[..cut], &code[cut..]] {
            if let Err(error) = Script::compile(part) {
                assert!(part.get(error.at).is_some(), "{part}");
            }
        }
    }
}

#[test]
fn a_throw_has_its_message_and_line() {
    for (code, message, data) in [
        ("try { throw 1 } catch {}\nthrow 'no stock'", "no stock", r#"{"line": 2}"#),
        (
            "function f() {\n\n throw new RangeError('far') }\nf()",
            "far",
            r#"{"line": 3, "name": "RangeError"}"#,
        ),
        ("\nmissing + 1", "missing is not defined", r#"{"line": 2, "name": "ReferenceError"}"#),
        ("throw {code: 'stock.out', message: 'none'}", "none", r#"{"line": 1, "code": "stock.out"}"#),
        ("throw {sku: 7}", r#"{"sku":7}"#, r#"{"line": 1}"#),
        ("throw null", "null", r#"{"line": 1}"#),
        ("throw new Error", "Error", r#"{"line": 1, "name": "Error"}"#),
        ("throw {get a() { throw this }}", "[object Object]", r#"{"line": 1}"#),
        ("\nsend(NaN)", "NaN cannot leave a script", r#"{"line": 2, "name": "TypeError"}"#),
        ("({get a() {\n throw 'late' }})", "late", r#"{"line": 2}"#),
        ("(async () => {\n await 1; throw 'later' })()", "later", r#"{"line": 2}"#),
        ("Promise.reject(new Error('lost')); 1", "lost", r#"{"line": 1, "name": "Error"}"#),
    ] {
        assert_eq!(failure(code), Fault::new("script", message).with_data(parse(data)), "{code}");
    }
}

#[test]
fn a_limit_fails_one_script_and_not_the_next() {
    let nest = "let v = []; for (let i = 0; i < 255; i++) v = {v};";
    let cases = [
        ("const all = []; for (;;) all.push(new ArrayBuffer(1 << 24))", "memory limit of 256 MiB"),
        ("try { new ArrayBuffer(1 << 30) } catch {} 1", "memory limit of 256 MiB"),
        ("const all = [new ArrayBuffer(250 << 20)]; for (;;) all.push({a: [all.length]})", "memory limit"),
        ("function f() { f() } f()", "stack limit of 768 KiB"),
        (
            "const all = [new ArrayBuffer(254 << 20)]; let chain;
             for (;;) try { for (;;) try { chain = new Error('', {cause: chain}); chain = {chain} } catch {} } catch {}",
            "memory limit",
        ),
        ("JSON.parse('['.repeat(1e6))", "stack limit"),
        ("const o = {get a() { send(o) }}; o", "stack limit"),
        (&format!("{nest} function f() {{ try {{ f() }} catch (e) {{ send(v); send([v]) }} }} f()"), "limit"),
        ("let v = [1]; for (let i = 0; i < 100; i++) v = [v, v]; v", "limit of 512 MiB"),
        ("let v = [1]; for (let i = 0; i < 22; i++) v = {a: v, b: v}; for (;;) send(v)", "limit of 512 MiB"),
        ("let v = []; for (let i = 0; i < 1e4; i++) v = [v]; v", "limit of 256 levels"),
        ("const f = () => ({toJSON: f}); f()", "limit of 256 levels"),
        ("let s = 'x'; for (;;) s += s", "limit"),
        ("'x'.repeat(2 ** 31)", "length of a string"),
        ("2n ** 2n ** 40n", "size of a BigInt"),
        ("new Array(1e9)", "limit of 10000000"),
        ("10n ** 1001n", "1000 digits"),
    ];
    std::thread::scope(|scope| {
        let small_stack = std::thread::Builder::new().stack_size(2 << 20);
        let tests = small_stack.spawn_scoped(scope, || {
            for (code, limit) in cases {
                let fault = failure(code);
                assert!(fault.code() == "tooLarge" && fault.message().contains(limit), "{code}: {fault}");
                assert_eq!(evaluate("6 * 7", Value::Null).result, Ok(42.into()));
            }
        });
        tests.unwrap();
    });
}

/// Runs out after some work, as the `timeout` of a step does.
struct Deadline(Cell<u64>);

impl Env for Deadline {
    fn variable(&self, _: &str) -> Option<&Value> {
        None
    }
    fn pipeline(&self) -> Value {
        Value::Null
    }
    fn context(&self, _: Context) -> Value {
        Value::Null
    }
    fn now(&self) -> Time {
        Time::default()
    }
    fn random(&self) -> u128 {
        0
    }
    fn spend(&self, work: u64) -> Result<()> {
        self.0.set(self.0.get().checked_sub(work).ok_or_else(|| Fault::new("deadline", "too late"))?);
        Ok(())
    }
}

#[test]
fn no_script_outlives_its_deadline() {
    for code in [
        "for (;;) { try { for (;;) {} } catch (e) {} }",
        "for (;;) { try { for (;;) {} } finally { continue } }",
        "for (;;) new Promise(() => { for (;;) {} })",
        "for (;;) (async () => { for (;;) {} })()",
        "for (;;) print({get a() { for (;;) {} }})",
        "for (;;) try { print({get a() { for (;;) {} }}) } catch {}",
        "for (;;) try { send({get a() { for (;;) {} }}) } catch {}",
        "function f() { Promise.resolve().then(f, f).catch(f) } f()",
        "function f() { try { f() } finally { f() } } f()",
        "/(a+)+$/.test('a'.repeat(50) + '!')",
        "for (;;) try { 'x'.repeat(1e7) } catch {}",
        "throw {get message() { for (;;) {} }}",
        "Error.prepareStackTrace = () => { for (;;) {} }; for (;;) new Error",
        "new Array(5e6)",
    ] {
        let evaluation = compile(code).run(&Deadline(200_000.into()), &Object::new(), &[]);
        assert_eq!(evaluation.result, Err(Fault::new("deadline", "too late")), "{code}");
        assert_eq!(evaluate("6 * 7", Value::Null).result, Ok(42.into()));
    }
}

#[test]
fn a_script_may_be_stopped_at_any_point() {
    let work = "const rows = Array.from({length: 40}, (_, i) => ({i: 10n ** 30n, at: new Date(i), s: 'é'.repeat(i * 20)}));
                send(new Map(rows.entries())); print(rows); (async () => rows.map(row => row.s.split(/(x)/)))()";
    for code in [work.to_string(), format!("eval; {work}")] {
        let script = compile(&code);
        let run = |budget: u64| script.run(&Deadline(budget.into()), &Object::new(), &["rows".into()]).result;
        let stopped = (0..).map(|step| run(step * 701)).map_while(Result::err);
        assert!(stopped.inspect(|fault| assert_eq!(fault.code(), "deadline")).count() > 10);
    }
}
