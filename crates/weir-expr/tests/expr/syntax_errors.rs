//! A mistake is reported with its place, and no text makes the parser panic.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use weir_expr::{Expr, SyntaxError, parse_path};

use crate::support::{bindings, json, seeded};

/// The text with «» around the place, the message, and any hint.
fn show(text: &str, error: &SyntaxError) -> String {
    let SyntaxError { message, hint, at, .. } = error;
    let hint = hint.as_ref().map(|hint| format!(" ({hint})")).unwrap_or_default();
    format!("{}«{}»{}: {message}{hint}", &text[..at.start], &text[at.clone()], &text[at.end..])
}

#[test]
fn each_mistake_has_a_place_a_message_and_often_a_hint() {
    let expressions = [
        "",
        "1 +",
        "a b",
        "(a",
        "[1 2]",
        "{a 1}",
        "{1: 2}",
        "a ? b",
        "'open",
        r"'\u12'",
        r"'\ud83d'",
        "1e9999",
        "a = 1",
        "a === 1",
        "a and b",
        "a | b",
        "total > && paid",
        "|| paid",
        "a > == b",
        "a &&& b",
        "not a",
        "a?.b",
        "name.upper()",
        "x => x",
        "list.0",
        "list[]",
        "@.a",
        "é € §",
        "lenght(a)",
        "frobnicate(a)",
        "round()",
        "upper(a, b)",
        "map(a, b)",
        "len(x => x)",
        "map(a, (x, y, z) => x)",
        "$$.inptu",
        "$$.run.name",
        "uper(a) + lowr(b) +",
    ];
    let templates = ["Hello ${name", "${}", "a ${b c} d"];
    let parsed = expressions
        .map(|text| (text, Expr::parse(text)))
        .into_iter()
        .chain(templates.map(|text| (text, Expr::template(text))));
    let lines: Vec<_> = parsed
        .flat_map(|(text, parsed)| parsed.unwrap_err().into_iter().map(|error| show(text, &error)))
        .collect();
    insta::assert_snapshot!(lines.join("\n"));
}

const PIECES: &[&str] = &[
    "a", "b", "1", "0.5", "e", "-", "+", "*", "/", "%", "!", "?", ":", "??", "&&", "==", "<", " in ", "=>",
    ",", ".", "..", "(", ")", "[", "]", "[?", "{", "}", "${", "$", "$$", "@", "'", "\"", "\\", "\\u", "d83d",
    " ", "\u{a0}", "😀", "map(", "len(", "count(", "null",
];

fn any_text() -> impl Strategy<Value = String> {
    prop_oneof![
        4 => vec(select(PIECES), 0..10).prop_map(|pieces| pieces.concat()),
        1 => vec(any::<char>(), 0..10).prop_map(String::from_iter),
    ]
}

proptest! {
    #![proptest_config(seeded(15_000))]

    #[test]
    fn any_text_runs_or_is_refused_at_a_place_inside_it(text in any_text()) {
        let env = bindings(json(r#"{"a": [1, {"b": "x"}], "b": 2}"#));
        let mut errors = Vec::from_iter(parse_path(&text).err());
        for parsed in [Expr::parse(&text), Expr::template(&text)] {
            match parsed {
                Ok(expression) => prop_assert_eq!(expression.test(&env), expression.evaluate(&env).map(|value| value.is_true())),
                Err(more) => errors.extend(more),
            }
        }
        prop_assert!(errors.iter().all(|error| text.get(error.at.clone()).is_some()));
    }
}
