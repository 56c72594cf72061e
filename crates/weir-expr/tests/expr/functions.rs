//! What the examples of the functions leave out: edges, refusals and arbitrary arguments.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use weir_expr::{Expr, functions};
use weir_value::{Value, code, object};

use crate::support::{Run, bindings, evaluate, fails, gives, json, parse, seeded};

#[test]
fn positions_count_characters_and_stop_at_the_ends() {
    gives(
        "{}",
        &[
            ("[len('😀é'), len(1200), indexOf('😀éx', 'x'), indexOf(null, 'x')]", "[2, 4, 2, -1]"),
            (
                "[slice('😀éx', -2, -1), slice('abc', 2, 1), slice('abc', -9, 9), slice(null, 1)]",
                r#"["é", "", "abc", null]"#,
            ),
            ("slice([1, 2], -9223372036854775808, 9223372036854775807)", "[1, 2]"),
            ("[padStart('é', 4, '😀-'), padEnd('long', 2)]", r#"["😀-😀é", "long"]"#),
            (
                "[truncate('éé', 2, '…'), truncate('ééé', 2, '....'), truncate('ab', 0)]",
                r#"["éé", "..", ""]"#,
            ),
            ("[split('a😀', ''), split(null, ','), split(',', ',')]", r#"[["a", "😀"], [], ["", ""]]"#),
            ("[replace('aaa', 'aa', 'b'), replace('ab', '', 'x'), repeat('', 1e18)]", r#"["ba", "ab", ""]"#),
            (
                r"[trim('\u00a0a\t\r\n'), upper(null), lower('ΟΔΟΣ'), capitalize('')]",
                r#"["a", "", "οδος", ""]"#,
            ),
            (
                "[camelCase('__XMLHttp_request'), snakeCase('größeInÄ')]",
                r#"["xmlHttpRequest", "größe_in_ä"]"#,
            ),
        ],
    );
}

#[test]
fn lists_and_objects_treat_null_as_empty() {
    gives(
        "{}",
        &[
            (
                "[map(null, x => 1), filter(null, x => 1), sort(null), keys(null), concat(null), unique(null)]",
                "[[], [], [], [], [], []]",
            ),
            (
                "[sum(null), max(null), first(null), average(null), join(null, ',')]",
                r#"[0, null, null, null, ""]"#,
            ),
            (
                "[merge(null), merge(null, {a: 1}, {b: 2}, {a: 3}), put(null, 1, 2)]",
                r#"[{}, {"a": 3, "b": 2}, {"1": 2}]"#,
            ),
            (
                "[get({a: 1}, ''), get({a: 1}, '$.a'), get([5], 0), get(null, 'a')]",
                r#"[{"a": 1}, 1, 5, null]"#,
            ),
            ("[concat(null, 'a', 1), toHex(concat('a', bytes('ff', 'hex'), 1))]", r#"["a1", "61ff31"]"#),
            ("[range(0), range(-2), range(3, 1), range(0, 5, 5), range(1, 1, -1)]", "[[], [], [], [0], []]"),
            ("range(-9e18, 9e18, 7e18)", "[-9e18, -2e18, 5e18]"),
            ("find([1, 0], n => 1 / n)", "1"),
        ],
    );
}

#[test]
fn sorting_is_stable_and_numeric_only_where_every_key_is() {
    gives(
        "{}",
        &[
            ("sort(['10', null, '9', '1e0'])", r#"[null, "1e0", "9", "10"]"#),
            ("sort(['9', '1a', '10'])", r#"["10", "1a", "9"]"#),
            (
                "sort([{}, [1], 'a', 10, true, null, 9, false, []])",
                r#"[null, false, true, 9, 10, "a", [], [1], {}]"#,
            ),
            ("sort([['b', '10'], ['b', '9'], ['a', '11']])", r#"[["a", "11"], ["b", "9"], ["b", "10"]]"#),
            ("sortDescending(['a', 'bb', 'c'], s => len(s))", r#"["bb", "a", "c"]"#),
            ("max([1234567890123456789, 1234567890123456788])", "1234567890123456789"),
            (
                "unique([1, '1', {a: 1, b: 2}, {b: 2, a: 1}, null, ''])",
                r#"[1, "1", {"a": 1, "b": 2}, null, ""]"#,
            ),
            ("countBy([2, null, '2', 1])", r#"{"2": 2, "": 1, "1": 1}"#),
        ],
    );
}

#[test]
fn number_functions_are_exact() {
    gives(
        "{}",
        &[
            (
                "[round(0.5), round(-0.5), round(2.675, 2), round(-0.4), round('9.995', 2), round(5, -1)]",
                "[1, -1, 2.68, 0, 10, 10]",
            ),
            ("[pow(0, 0), pow(-2, 3), pow(1.1, 2), pow(-1, 9223372036854775807)]", "[1, -8, 1.21, -1]"),
            ("[formatNumber(-0.004, 2), formatNumber(999.5, 0, {thousands: ' '})]", r#"["0.00", "1 000"]"#),
        ],
    );
}

#[test]
fn patterns_and_encodings_handle_their_edges() {
    gives(
        "{}",
        &[
            (r"replacePattern('1 2', '(?<n>\d)(x)?', '$1st${n}$2$$$')", r#""1st1$$ 2st2$$""#),
            (
                "[replacePattern('é😀', '', '-'), extract('a', 'b'), captures('a', 'b')]",
                r#"["-é-😀-", null, null]"#,
            ),
            (r"matches('a cat', '\bcat\b')", "true"),
            (r"fromBase64('w6k=\r\n')", r#""é""#),
            ("parseQuery(toQuery({'a b': '+&=%', é: ''}))", r#"{"a b": "+&=%", "é": ""}"#),
            ("parseQuery('a&&b=1=2&b=3&b=4')", r#"{"a": "", "b": ["1=2", "3", "4"]}"#),
            ("parseJson(bytes('[1]'))", "[1]"),
        ],
    );
}

/// The expected values were computed with Python's `hashlib` and `hmac`.
#[test]
fn a_webhook_signature_is_one_expression() {
    gives(
        r#"{"secret": "whsec_/wD+gA==", "id": "msg_1", "timestamp": 1896080400, "body": "{\"é\": 1}"}"#,
        &[
            (
                "concat('sha256=', hmac('sha256', secret, body))",
                r#""sha256=2d10895ab7f12d7b77f98edcba820808bfba540fbddd14ab8ba085ad6372cd3a""#,
            ),
            (
                "hmac('sha256', secret, concat(timestamp, '.', bytes(body)))",
                r#""69d2baf7bd84764e4322ffcbb30f4e5a159b31a1736370892de91e6c73b0cbda""#,
            ),
            (
                "hmac('sha256', bytes(after(secret, 'whsec_'), 'base64'), concat(id, '.', timestamp, '.', body), 'base64')",
                r#""8gm2bTaUHsBQz8mud5zNwa0PzVjtGAApoWb7Z9fIPoA=""#,
            ),
            (
                "hmac('sha512', hash('sha384', secret, 'bytes'), body, 'base64url')",
                r#""BrJePry83eOeqWm5fCdVU6KceEAvY8Pk8HHRYGMdI3_hmcHNsu2tl2vtDwAiKWGiDWHpg4lOlTBQ_z3MCqUBqw""#,
            ),
            (
                "[secureEquals(id, bytes(id)), secureEquals(id, 'msg_2'), secureEquals(id, 'msg_')]",
                "[true, false, false]",
            ),
        ],
    );
}

#[test]
fn random_values_come_from_the_environment_and_cover_their_range() {
    let draw = |expression| evaluate(expression, &Value::Null).unwrap();
    assert_eq!(draw("uuid()"), draw("uuid()"));
    gives(
        "{}",
        &[
            ("len(unique(map(range(100), i => uuid())))", "100"),
            (
                "matches(uuid(), '^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$')",
                "true",
            ),
            ("sort(unique(map(range(100), i => randomInt(-1, 1))))", "[-1, 0, 1]"),
            ("shuffle(range(20)) == range(20)", "false"),
        ],
    );
}

#[test]
fn a_wrong_argument_is_named() {
    fails(
        code::EXPRESSION,
        &json(r#"{"order": {"lines": []}}"#),
        &[
            ("upper(order.lines)", "upper: `text` must be text, but `order.lines` is a list"),
            ("map(order, x => x)", "map: `list` must be a list, but `order` is an object"),
            ("round(order.total)", "round: `number` must be a number, but `order.total` is null"),
            ("number('12 kg')", "must be a number, not the text \"12 kg\""),
            ("sum([1, null])", "sum: cannot add null, at item 1"),
            ("append(order, 1)", "append: expected a list to append to, not an object"),
            ("concat([1], 2)", "concat: expected a list after a list, not the number 2"),
            ("concat('a', [1])", "concat: expected text or bytes, not a list"),
            ("merge(order, [])", "merge: expected an object, not a list"),
            ("get(order, 'a[')", "get: in the path `a[`"),
            ("fromEntries([1])", "an entry is `{key, value}` or a list of two"),
            ("parseJson('{')", "parseJson: invalid JSON"),
            ("toJson(1, {pretty: true})", "no option `pretty`; there are indent, sortKeys"),
            ("range(1, 5, 0)", "`step` must be above or below 0"),
            ("chunk([1], 0)", "`size` must be 1 or more"),
            ("repeat('a', -1)", "`times` must be 0 or more"),
            ("pow(2, 0.5)", "`exponent` must be a whole number"),
            ("pow(7, 1e18)", "overflow"),
            ("pow(0, -1)", "division by zero"),
            ("hash('sha3', '')", "one of md5, sha1, sha256, sha384, sha512"),
            ("hmac('sha256', order.secret, '')", "`key` must be at least one byte"),
            ("fromBase64('/w==')", "not UTF-8"),
            ("bytes('abc', 'hex')", "not hex"),
            ("matches('a', '(')", "`(` is not a regular expression: unclosed group"),
            ("replacePattern('a', 'a', '$1')", "no group `1`"),
            ("toQuery({order})", "a field cannot hold an object"),
        ],
    );
}

const AWKWARD: &[&str] = &[
    "null",
    "true",
    "0",
    "1",
    "2",
    "-1",
    "0.5",
    "1e999",
    "-1e-999",
    "9223372036854775807",
    "-9223372036854775808",
    "''",
    "'é😀 Aß'",
    "'10'",
    "'9'",
    "'1a'",
    "'$1${'",
    "'%'",
    "'%Y%999d'",
    "'(a)|'",
    "'day'",
    "'sha1'",
    "'Asia/Tokyo'",
    "'9999-12-30T22:00:00Z'",
    "'-009999-01-03'",
    "'2030-01-31'",
    "bytes('ff', 'hex')",
    "[]",
    "[null, 1, 'a', [2], {}]",
    "[['1', 2], [], '3']",
    "{}",
    "{a: {b: []}, '': 1}",
];

proptest! {
    #![proptest_config(seeded(100))]

    /// A panic is what would fail this.
    #[test]
    fn every_function_gives_a_value_or_a_fault_for_any_arguments(arguments in vec(select(AWKWARD), 4)) {
        let mut called = BTreeSet::new();
        for (function, count) in functions::all().flat_map(|function| (0..=4).map(move |count| (function, count))) {
            let mut arguments: Vec<_> = arguments[..count].iter().map(ToString::to_string).collect();
            if function.signature.contains("=>") && count > 1 {
                arguments[1] = format!("x => x ?? {}", arguments[1]);
            }
            // Some constants are refused while parsing, so they get a second try in disguise.
            let parse = |separator| Expr::parse(&format!("{}({})", function.name(), arguments.join(separator)));
            let Ok(call) = parse(", ").or_else(|_| parse(", unset ?? ")) else { continue };
            called.insert(function.name());
            if let Err(fault) = call.evaluate(&Run::new(Value::Null, u64::MAX)) {
                let takes_its_code = function.signature.contains("code,") || function.signature.contains("code?");
                let is_usual = [code::EXPRESSION, code::TOO_LARGE].contains(&fault.code().as_str());
                prop_assert!(takes_its_code || is_usual || fault.code().starts_with("xml."), "{}", function.name());
            }
        }
        prop_assert_eq!(called.len(), functions::all().count());
    }

    #[test]
    fn any_mixture_sorts_to_one_order(items in vec(select(AWKWARD), 0..60)) {
        // Objects tie, so two that differ could come in either order.
        let items: Vec<_> = items.into_iter().filter(|item| !item.starts_with("{a")).collect();
        let list = evaluate(&format!("[{}]", items.join(", ")), &Value::Null)?;
        let env = bindings(object! {"list" => list});
        prop_assert!(parse("sort(list) == sort(shuffle(list)) && len(sort(list)) == len(list)").test(&env)?);
    }
}
