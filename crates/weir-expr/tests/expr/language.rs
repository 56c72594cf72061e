//! Templates, data, operators, numbers, comparing and truth.

use weir_expr::{Context, Expr, parse_path};
use weir_value::{Key, code};

use crate::support::{Run, bindings, fails, gives, json, parse};

const DATA: &str = r#"{
    "n": 4, "zero": 0, "zip": "0042", "city": "Oslo", "none": null, "odd key": 1, "größe": 2, "in": 3,
    "cart": {"items": [{"sku": "x", "qty": 2}, {"sku": "y", "qty": 5}]}, "byId": {"4": "four"},
    "sly": "${n}"
}"#;

#[test]
fn a_lone_expression_keeps_its_type_and_others_are_spliced_in() {
    for (template, expected) in [
        ("${n}", "4"),
        ("${ cart.items[0] }", r#"{"sku": "x", "qty": 2}"#),
        ("${none}", "null"),
        (" ${n}", r#"" 4""#),
        ("${n}${n}", r#""44""#),
        ("<${none}|${true}|${1.50}|${[1, 'a']}|${{a: null}}>", r#""<|true|1.5|[1,\"a\"]|{\"a\":null}>""#),
        ("${1e21} ${1e-7}", r#""1000000000000000000000 0.0000001""#),
        ("${'}'}${\"${\"}", r#""}${""#),
        ("$${n} is ${n}", r#""${n} is 4""#),
        ("${'$'}${n}", r#""$4""#),
        ("$5, {n} and $$", r#""$5, {n} and $$""#),
        ("", r#""""#),
        ("${sly}!", r#""${n}!""#),
    ] {
        assert_eq!(
            Expr::template(template).unwrap().evaluate(&bindings(json(DATA))),
            Ok(json(expected)),
            "{template}"
        );
    }
}

#[test]
fn in_a_bare_expression_the_braces_are_brackets() {
    gives(
        DATA,
        &[("${n + 1} * 2", "10"), ("${city} == 'Oslo' && ${n} > 3", "true"), ("${cart}.items[1].qty", "5")],
    );
}

#[test]
fn paths_read_data_and_what_is_missing_is_null() {
    gives(
        DATA,
        &[
            ("cart.items[1].sku", r#""y""#),
            ("$.cart['items'][-1].qty", "5"),
            ("[$['odd key'], größe, $.in]", "[1, 2, 3]"),
            ("len($)", "11"),
            ("cart.items[n - 4].sku", r#""x""#),
            ("[byId[n], byId['4'], byId[4]]", r#"["four", "four", null]"#),
            ("$[lower('N')]", "4"),
            (
                "[absent, absent.a[0].b, n.a, city[0], cart.items[2], cart.items[-3], cart.items[0.5]]",
                "[null, null, null, null, null, null, null]",
            ),
            ("{n, 'a b': 1, [city]: [], n2: {},}", r#"{"n": 4, "a b": 1, "Oslo": [], "n2": {}}"#),
            (r#"['it\'s', "\u00e9\ud83d\ude00\n", '\d\b']"#, r#"["it's", "é😀\n", "\\d\\b"]"#),
        ],
    );
}

#[test]
fn the_context_comes_from_the_environment() {
    let expression = parse("[$$.run.id, $$.input.id, $$['vars'].id, $$.vars.other]");
    assert_eq!(expression.evaluate(&Run::new(json("{}"), 0)), Ok(json(r#"["run", "input", "vars", null]"#)));
    assert!(parse("1 + $$.error.code").reads_context(Context::Error));
    assert!(!parse("$$.run.id").reads_context(Context::Error));
}

#[test]
fn operators_bind_in_the_documented_order() {
    gives(
        DATA,
        &[
            ("1 + 2 * 3 - 8 / 4 % 3", "5"),
            ("10 - 3 - 2", "5"),
            ("24 / 4 / 2", "3"),
            ("-n * -2 - -1", "9"),
            ("1 + 1 in [2] == 1 < 2", "true"),
            ("true || false && false", "true"),
            ("!zero == true", "true"),
            ("n ?? 1 + 1", "4"),
            ("zero ?? false || true", "0"),
            ("none ?? zero ? 1 : 2", "2"),
            ("zero ? 1 : n ? 2 : 3", "2"),
            ("n ? zero ? 1 : 2 : 3", "2"),
            ("n\n  > 3", "true"),
        ],
    );
}

#[test]
fn logic_short_circuits_and_gives_booleans() {
    gives(
        DATA,
        &[
            ("[zero && 1 / 0, n || 1 / 0, n && city, none || '']", "[false, true, true, false]"),
            ("[n ?? 1 / 0, n ? 1 : 1 / 0]", "[4, 1]"),
            ("[none ?? absent ?? 1, zero ?? 1, '' ?? 1, false ?? 1]", r#"[1, 0, "", false]"#),
        ],
    );
}

#[test]
fn in_looks_in_lists_objects_and_texts() {
    gives(
        DATA,
        &[
            ("[42 in [zip], '42' in [zip], [1] in [[1]]]", "[true, false, true]"),
            ("['none' in $, n in byId, 'four' in byId]", "[true, true, false]"),
            ("['sl' in city, none in city, 1 in absent]", "[true, false, false]"),
        ],
    );
}

#[test]
fn a_lambda_sees_the_names_around_it_and_hides_its_own() {
    gives(
        DATA,
        &[
            ("map([1, 2], a => map([10, 20], (b, i) => a + b + i + n))", "[[15, 26], [16, 27]]"),
            ("map([1], n => [n, $.n, map([2], n => n), {n}])", r#"[[1, 4, [2], {"n": 1}]]"#),
            ("map([2, 5], q => cart.items[?@.qty == q].sku)", r#"[["x"], ["y"]]"#),
        ],
    );
    let expression = parse("map(rows, r => r.a + rate) ?? $.other");
    let names: Vec<_> = expression.variables().into_iter().map(|(name, at)| (name.as_str(), at)).collect();
    assert_eq!(names, [("rows", 4..8), ("rate", 21..25), ("other", 30..37)]);
}

#[test]
fn numbers_are_exact() {
    gives(
        DATA,
        &[
            ("0.1 + 0.2 == 0.3", "true"),
            ("1.1 * 3", "3.3"),
            ("9223372036854775807 + 1", "9223372036854775808"),
            ("999999999999999999999999999999 - 1", "999999999999999999999999999998"),
            ("1234567890123456789 == 1234567890123456788", "false"),
            ("2 / 3", "0.6666666666666666666666666667"),
            ("-200 / 3", "-66.66666666666666666666666667"),
            ("1 / 30000", "0.00003333333333333333333333333333"),
            ("1e30 / 3", "333333333333333333333333333300"),
            ("123456789012345678901234567891 / 2", "61728394506172839450617283945.5"),
            ("[7 % 3, -7 % 3, 7 % -3, 5.5 % 2]", "[1, -1, 1, 1.5]"),
            ("[zip + '8', zip * 2, -zip]", "[50, 84, -42]"),
        ],
    );
}

#[test]
fn failed_arithmetic_names_its_cause() {
    fails(
        code::EXPRESSION,
        &json(DATA),
        &[
            ("1 / zero", "division by zero"),
            ("1 % 0", "division by zero"),
            ("1e999 * 10", "overflow"),
            ("cart.total + 1", "cannot add `cart.total`, which is null"),
            ("-none", "cannot negate `none`, which is null"),
            ("city + '!'", "to join texts"),
            ("'' * 2", "cannot multiply the text \"\""),
            ("true - 1", "true"),
            ("[1] + [2]", "cannot add a list"),
            ("1 in n", "`in` looks in a list, an object or a text"),
        ],
    );
}

#[test]
fn numeric_text_is_a_number_only_beside_a_number_or_in_an_order() {
    let holds = [
        "zip == 42",
        "42.0 == zip",
        "zip != '42'",
        "'1.0' != '1'",
        "'10' > '9'",
        "'10' > 9",
        "zip <= '42'",
        "'10' < '9a'",
        "'B' < 'a'",
        "none == ''",
        "'' == absent",
        "none == null",
        "none != 0",
        "none != false",
        "'' != 0",
        "city != 0",
        "true != 1",
        "true != 'true'",
        "[1, '2'] == [1.0, 2]",
        "[1] != [1, 1]",
        "{a: 1, b: 2} == {b: 2, a: 1}",
        "{a: null} != {b: null}",
        "[] != null",
        "!(none < 1) && !(none >= 1)",
        "!(city < 1) && !(city > 1)",
        "!([1] < [2])",
    ];
    gives(DATA, &holds.map(|expression| (expression, "true")));
}

#[test]
fn there_is_one_rule_of_truth() {
    let falsehoods = ["false", "null", "0", "0.0", "''", "'0'", "'false'", "'fAlSe'", "[]", "{}"];
    let truths = ["true", "0.1", "-1", "' '", "'00'", "'no'", "'null'", "[false]", "{a: null}"];
    let env = bindings(json("{}"));
    for (values, truth) in [(&falsehoods[..], false), (&truths[..], true)] {
        for value in values {
            for test in [
                "V",
                "!!V",
                "V ? true : false",
                "V && true",
                "V || false",
                "boolean(V)",
                "any([V])",
                "filter([1], x => V)",
            ] {
                assert_eq!(parse(&test.replace('V', value)).test(&env), Ok(truth), "{test} for {value}");
            }
        }
    }
}

#[test]
fn a_plain_path_names_one_place() {
    let member = |name: &str| Key::Member(name.into());
    for (text, path) in [
        ("$", vec![]),
        ("$.a", vec![member("a")]),
        ("$ref", vec![member("$ref")]),
        ("headers.content-type", vec![member("headers"), member("content-type")]),
        ("odd key[-1][0].b", vec![member("odd key"), Key::Index(-1), Key::Index(0), member("b")]),
        ("['a.b'].c", vec![member("a.b"), member("c")]),
    ] {
        assert_eq!(parse_path(text), Ok(path));
    }
    for text in ["", "a.", ".a", "a..b", "a[", "a[x]", "a[*]", "a[0]b", "a['b", &"a.".repeat(100_000)] {
        assert!(parse_path(text).is_err(), "{text:.20}");
    }
}
