//! Growing a value where it lies is the same as assigning it anew.

use proptest::prelude::*;
use proptest::sample::select;
use weir_expr::{Expr, parse_path};
use weir_value::{Value, object};

use crate::support::{bindings, evaluate, json, parse, seeded};

const VALUES: &[&str] =
    &["null", "1", "'text'", "bytes('b')", "[]", "[1, [2]]", "{}", "{a: [1], b: 'x'}", "{a: 'x'}"];

fn template() -> impl Strategy<Value = String> {
    const OPERANDS: &[&str] = &[
        "t",
        "t",
        "t",
        "$.t",
        "t.a",
        "t.a",
        "t[-1]",
        "other",
        "(t ?? [])",
        "(t.a ?? other)",
        "(other ?? t)",
        "1 / 0",
    ];
    const SHAPES: &[&str] = &[
        "append(A, B)",
        "concat(A, B, C)",
        "concat(A, B)",
        "put(A, 'a', B)",
        "merge(A, B, C)",
        "(A ? B : C)",
        "(A ?? B)",
    ];
    let fill = |shapes: &'static [&'static str], inner: BoxedStrategy<String>| {
        (select(shapes), inner.clone(), inner.clone(), inner)
            .prop_map(|(shape, a, b, c)| shape.replace('A', &a).replace('B', &b).replace('C', &c))
    };
    let expression =
        select(OPERANDS).prop_map(String::from).prop_recursive(2, 6, 2, move |inner| fill(SHAPES, inner));
    fill(&["${A}", "${A}", "${A}-${B}", "${A}${B}${C}"], expression.boxed())
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn planning_and_applying_equals_evaluating(
        template in template(),
        target in select(&["t", "t", "t.a", "t[-1]"][..]),
        t in select(VALUES),
        other in select(VALUES),
    ) {
        let before = evaluate(&format!("{{t: {t}, other: {other}}}"), &Value::Null)?;
        let (expression, path) = (Expr::template(&template).unwrap(), parse_path(target).unwrap());
        let env = bindings(before.clone());

        let (mut assigned, mut grown) = (before.clone(), before);
        let assigning = expression.evaluate(&env).and_then(|value| {
            assigned.update_at(&path, |old| {
                *old = value;
                Ok(())
            })
        });
        let growing = expression.plan(&path, &env).and_then(|update| grown.update_at(&path, |old| update.apply(old)));
        prop_assert_eq!(growing, assigning);
        prop_assert_eq!(grown.to_string(), assigned.to_string());
        prop_assert_eq!(grown, assigned);
    }
}

/// A copy would lie elsewhere at every pass; a buffer that doubles moves only now and then.
#[test]
fn a_loop_that_grows_a_value_does_not_copy_it() {
    fn address(value: &Value) -> usize {
        match value {
            Value::Text(text) => text.as_ptr().addr(),
            Value::List(list) => list.as_ptr().addr(),
            _ => value.get("first").map_or(0, |first| std::ptr::from_ref(first).addr()),
        }
    }
    let path = parse_path("t").unwrap();
    for (start, expression) in [
        ("[]", parse("append(t ?? [], i)")),
        ("[]", parse("i >= 0 ? concat(t, [i], [i]) : t")),
        (r#""""#, parse("concat(t, i)")),
        (r#""""#, Expr::template("${t},${i}").unwrap()),
        (r#"{"first": 0}"#, parse("put(t, i, i)")),
        (r#"{"first": 0}"#, parse("merge(t, {[i]: i})")),
    ] {
        assert!(expression.grows(&path));
        let (mut value, mut moves) = (json(start), 0);
        for i in 0..1000 {
            let update = expression.plan(&path, &bindings(object! {"t" => &value, "i" => i})).unwrap();
            let before = address(&value);
            update.apply(&mut value).unwrap();
            moves += usize::from(address(&value) != before);
        }
        assert!(moves < 20 && value.size() > 2000, "{expression:?} moved {moves} times");
    }
}
