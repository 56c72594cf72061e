//! Queries select what RFC 9535 says.

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value as Json, json};
use serde_json_path::JsonPath;

use crate::support::{evaluate, gives, json, seeded};

const SHOP: &str = r#"{
    "limit": 10, "field": "note",
    "items": [
        {"id": 9007199254740992, "price": 8, "tags": ["a"], "note": null},
        {"id": 9007199254740993, "price": "8", "tags": [], "note": "x\ry"},
        {"id": 3, "price": 12.5}
    ]
}"#;

#[test]
fn a_query_gives_a_list_and_a_plain_path_its_value() {
    gives(
        SHOP,
        &[
            ("$.items[2].price", "12.5"),
            ("items[2:].price", "[12.5]"),
            ("$..price", r#"[8, "8", 12.5]"#),
            ("items[*].note", r#"[null, "x\ry"]"#),
            ("items[-1, 0, 0].price", "[12.5, 8, 8]"),
            ("absent[*]", "[]"),
            ("range(6)[::-2]", "[5, 3, 1]"),
            ("range(6)[limit - 9:-1:9223372036854775807]", "[1]"),
            ("range(6)[::0]", "[]"),
            ("(items[*].id)[2]", "3"),
        ],
    );
}

#[test]
fn a_filter_tests_existence_and_compares_strictly() {
    gives(
        SHOP,
        &[
            ("items[?@.id == 9007199254740993].price", r#"["8"]"#),
            ("items[?@.price == 8].price", "[8]"),
            ("items[?@.price < $.limit].price", "[8]"),
            ("items[?@.note].price", r#"[8, "8"]"#),
            ("items[?@[field]].price", r#"[8, "8"]"#),
            ("items[?@.note == null].price", "[8]"),
            ("items[?@.note == @.absent].price", "[12.5]"),
            ("items[?@.note <= @.absent].price", "[12.5]"),
            ("items[?@.tags >= @.tags && @.note <= null].price", "[8]"),
            ("items[?@.tags[-1] == 'a'].price", "[8]"),
            ("items[?@.tags > $.items[1].tags].price", "[]"),
            ("items[?match(@.note, 'x.y')].price", "[]"),
            ("items[?match(@.note, 'x)|(y')].price", "[]"),
            ("items[?@.price * 2 > limit * 2 || 'a' in @.tags].price", "[8, 12.5]"),
        ],
    );
}

fn document() -> impl Strategy<Value = Json> {
    let scalar = select(vec![
        json!(null),
        json!(true),
        json!(0),
        json!(1),
        json!(1.5),
        json!(""),
        json!("1"),
        json!("ab"),
        json!("é\r"),
    ]);
    let container = |inner: BoxedStrategy<Json>| {
        prop_oneof![
            vec(inner.clone(), 1..5).prop_map(Json::from),
            btree_map(select(&["a", "b", "é"][..]), inner, 0..4).prop_map(|members| json!(members)),
        ]
    };
    container(scalar.prop_recursive(3, 30, 4, container).boxed())
}

fn one_of(spellings: &'static [&'static str]) -> BoxedStrategy<String> {
    select(spellings).prop_map(String::from).boxed()
}

fn test() -> BoxedStrategy<String> {
    let operand = one_of(&[
        "@",
        "@",
        "@.a",
        "@['b']",
        "@[0]",
        "@[1].a",
        "$.a",
        "$[0]",
        "$",
        "1",
        "1.5",
        "-0",
        "1e0",
        "'1'",
        "\"ab\"",
        "''",
        "null",
        "true",
        "length(@)",
        "length(@.a)",
        "count(@.*)",
        "count(@..a)",
        "count(@.a)",
        "value(@.*)",
        "value(@..b)",
    ]);
    // The other implementation departs from the RFC in two ways, which the table above covers instead: `<=`,
    // `>=` and `>` between values that have no order, and a negative index in a comparison.
    let comparison = prop_oneof![
        3 => (operand.clone(), one_of(&["==", "!=", "<"]), operand.clone()),
        1 => (operand, one_of(&["<=", ">=", ">"]), one_of(&["1", "'ab'"])),
    ];
    let simple = prop_oneof![
        comparison.prop_map(|(left, operator, right)| format!("{left} {operator} {right}")),
        one_of(&[
            "@",
            "@.a",
            "!@.b",
            "@.*",
            "@[1:]",
            "$.b",
            "$",
            "@..a",
            "match(@, 'a.?')",
            "match(@, '..')",
            "search(@, 'b|1')",
            "!search(@.a, '^$')",
            "match(@, 1)",
            "match(@, '(')",
        ]),
    ];
    let combined = |inner: BoxedStrategy<String>| {
        (inner.clone(), one_of(&["A && B", "A || B", "!(A)", "(A) && (B)", "@[?A]"]), inner)
            .prop_map(|(a, shape, b)| shape.replace('A', &a).replace('B', &b))
    };
    simple.prop_recursive(2, 4, 2, combined).boxed()
}

fn query() -> impl Strategy<Value = String> {
    let bound = || one_of(&["", "", "0", "1", "2", "7", "-1", "-2", "-7"]);
    let selector = prop_oneof![
        1 => one_of(&["*", "'a'", "\"b\"", r"'\u00e9'", "0", "1", "-1", "-9"]),
        1 => (bound(), bound(), bound()).prop_map(|(start, end, step)| format!("{start}:{end}:{step}")),
        3 => test().prop_map(|test| format!("?{test}")),
    ];
    let bracketed = (one_of(&["", ".."]), vec(selector, 1..3))
        .prop_map(|(lead, all)| format!("{lead}[{}]", all.join(", ")));
    let segment = prop_oneof![1 => one_of(&[".a", ".é", ".*", "..*", "..b"]), 3 => bracketed];
    vec(segment, 1..3).prop_map(|segments| format!("${}", segments.concat()))
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn queries_agree_with_another_implementation(query in query(), document in document()) {
        let nodes = JsonPath::parse(&query)?.query(&document).all();
        let found = evaluate(&query, &json(&document.to_string()))?;
        let is_plain = !query.contains(['*', ':', '?', ',']) && !query.contains("..");
        let expected = if is_plain { json!(nodes.first()) } else { json!(nodes) };
        prop_assert_eq!(found, json(&expected.to_string()));
    }
}
