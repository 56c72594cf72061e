//! Values survive JSON and the stored format.

use proptest::prelude::*;
use weir_value::json::{self, Style};
use weir_value::limits::VALUE_DEPTH;
use weir_value::{Value, code};

use crate::support::{nested, seeded, value};

fn stored_and_loaded(value: &Value) -> Value {
    rmp_serde::from_slice(&rmp_serde::to_vec(value).unwrap()).unwrap()
}

/// JSON has no bytes, so they come back as their base64.
fn with_bytes_as_text(value: &Value) -> Value {
    match value {
        Value::Bytes(_) | Value::Xml(_) => value.to_text().unwrap().into(),
        Value::List(list) => Value::List(list.iter().map(with_bytes_as_text).collect()),
        Value::Object(object) => {
            Value::Object(object.iter().map(|(name, value)| (name, with_bytes_as_text(value))).collect())
        }
        _ => value.clone(),
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn json_reads_back_as_it_was_written(value in value(), indent: bool, sort_keys: bool) {
        let style = Style { indent, sort_keys };
        let text = json::to_text(&value, style)?;
        let read = json::parse(text.as_bytes())?;
        prop_assert_eq!(&read, &with_bytes_as_text(&value));
        prop_assert_eq!(json::to_text(&read, style)?, text);
    }

    #[test]
    fn a_stored_value_keeps_its_types_and_order(value in value()) {
        let loaded = stored_and_loaded(&value);
        prop_assert_eq!(loaded.to_string(), value.to_string());
        prop_assert_eq!(loaded, value);
    }

    #[test]
    fn damaged_json_is_accepted_exactly_when_it_is_still_json(value in value(), at: prop::sample::Index, byte in 32..127u8) {
        let mut text = value.to_string().into_bytes();
        *at.get_mut(&mut text) = byte;
        let read = json::parse(&text);
        prop_assume!(!read.as_ref().is_err_and(|error| error.too_large));
        // serde_json refuses a number that no float can hold.
        let oracle = serde_json::from_slice::<serde_json::Value>(&text);
        prop_assert_eq!(read.is_ok(), oracle.map_or_else(|error| error.to_string().contains("out of range"), |_| true));
    }
}

#[test]
fn json_keeps_every_digit_and_the_order_of_members() {
    for (text, compact) in [
        (
            "[9007199254740993, 123456789012345678901234567890, 7.69]",
            "[9007199254740993,123456789012345678901234567890,7.69]",
        ),
        ("[1.50, -0, 1E2, 1e-20]", "[1.5,0,100,0.00000000000000000001]"),
        (r#"{"b": 1, "a": 2, "b": 3}"#, r#"{"b":3,"a":2}"#),
        (r#""\ud83d\ude00\u0000\/""#, r#""😀\u0000/""#),
        ("\u{feff}{\r\n}\r\n", "{}"),
    ] {
        assert_eq!(json::parse(text.as_bytes()).unwrap().to_string(), compact);
    }
    let value = json::parse(br#"{"a": [1, {}], "b": []}"#).unwrap();
    assert_eq!(format!("{value:#}"), "{\n  \"a\": [\n    1,\n    {}\n  ],\n  \"b\": []\n}");
}

#[test]
fn bad_json_is_refused_with_its_place() {
    for (text, message) in [
        (&b"{\n  \"a\": ,\n}"[..], "expected value at line 2, column 8"),
        (b"[1, 2", "the text ends inside a list at line 1, column 5"),
        (b"[1,]", "trailing comma at line 1, column 4"),
        (b"1 2", "trailing characters at line 1, column 3"),
        (b"NaN", "expected value at line 1, column 1"),
        (b"", "the text ends inside a value at line 1, column 1"),
    ] {
        let fault = json::parse(text).unwrap_err().into_fault(code::INPUT);
        assert_eq!(fault.to_string(), format!("input: invalid JSON: {message}"));
    }
    for text in [&b"\"\xff\""[..], br#""\ud83d""#, b"01", b"+1", b".5", b"-Infinity", b"{a: 1}", b"\"a\nb\""]
    {
        assert!(!json::parse(text).unwrap_err().too_large);
    }
}

#[test]
fn json_over_a_limit_is_too_large() {
    let one_too_deep = nested(VALUE_DEPTH + 1).to_string();
    for text in [one_too_deep, "[".repeat(100_000), r#"{"a":"#.repeat(100_000), "1e1000".into()] {
        assert_eq!(json::parse(text.as_bytes()).unwrap_err().into_fault(code::INPUT).code(), code::TOO_LARGE);
    }
}

#[test]
fn the_deepest_value_survives_both_formats() {
    let deepest = nested(VALUE_DEPTH);
    assert_eq!(json::parse(deepest.to_string().as_bytes()).unwrap(), deepest);
    assert_eq!(stored_and_loaded(&deepest), deepest);
}

/// Lines that share most of their members, as those of one file do, and are often damaged.
fn similar_lines() -> impl Strategy<Value = Vec<String>> {
    let name = proptest::sample::select(&[r#""a""#, r#""b""#, r#" "b" "#, r#""\u0061""#, r#""c""#]);
    let values = &[
        "7",
        "07",
        "-1.50",
        r#""x\n""#,
        "null",
        "{}",
        r#"{"a":1,"b":2}"#,
        r#"[{"b":1},{"b":2,}]"#,
        r#"[{"b":1},{"a":[]}]"#,
    ];
    let member = (name, proptest::sample::select(values)).prop_map(|(name, value)| format!("{name}:{value}"));
    let line =
        proptest::collection::vec(member, 0..3).prop_map(|members| format!("{{{}}}", members.join(",")));
    proptest::collection::vec(line, 1..30)
}

proptest! {
    #![proptest_config(crate::support::seeded(200))]

    #[test]
    fn a_parser_that_has_learnt_shapes_reads_what_a_fresh_one_would(lines in similar_lines()) {
        let mut only_a = weir_value::Projection::default();
        only_a.add(&"a".into(), &[]);
        let (mut whole, mut projected) = (json::Parser::new(None), json::Parser::new(Some(&only_a)));
        for line in lines.iter().map(String::as_bytes) {
            let expected = json::parse(line);
            prop_assert_eq!(format!("{:?}", whole.parse(line)), format!("{expected:?}"));
            let member = |record: Value| record.get("a").cloned();
            prop_assert_eq!(projected.parse(line).map(member), expected.map(member));
        }
    }
}
