//! What is too deep, too large or too much work is refused, and all below that runs.

use weir_expr::{Expr, SyntaxErrorKind};
use weir_value::limits::{TEXT_BYTES, VALUE_DEPTH};
use weir_value::{Text, Value, code, object};

use crate::support::{Run, bindings, fails, parse};

/// What to repeat before and after `a`.
const NESTINGS: &[(&str, &str)] = &[
    ("(", ")"),
    ("${", "}"),
    ("[", "]"),
    ("{a: ", "}"),
    ("{[", "]: 1}.a"),
    ("!", ""),
    ("-", ""),
    ("", " + 1"),
    ("1 * (", ")"),
    ("", " && a"),
    ("", " ?? a"),
    ("", " == a"),
    ("", " in list"),
    ("a ? ", " : 0"),
    ("!a ? 0 : ", ""),
    ("(", " ? 1 : 0)"),
    ("", ".a"),
    ("", "[0]"),
    ("", "[a]"),
    ("list[", "]"),
    ("(", ".a)"),
    ("[", "][0]"),
    ("", "[*]"),
    ("", "..a"),
    ("(", "[*])"),
    ("list[0, ", "]"),
    ("list[len(", "):]"),
    ("list[?", "]"),
    ("list[?!", "]"),
    ("list[?length(", ") == 1]"),
    ("deep..[?@ == 1 && ", "]"),
    ("abs(", ")"),
    ("append(", ", 1)"),
    ("merge({}, {a: ", "})"),
    ("map(list, x => ", ")"),
    ("filter(list, x => ", ")"),
    ("sort(list, x => ", ")"),
    ("groupBy(list, x => len(", "))"),
    ("sum(list, x => ", ")"),
    ("flatMap(list, x => ", ")"),
    ("reduce(list, x => ", ", 0)"),
    ("mapValues({a}, x => ", ")"),
    ("partition(list, x => ", ")"),
    ("(1 + 2 * ", " - 3 < 4 || 5 ? 1 : 0)"),
];

fn nest((before, after): (&str, &str), core: &str, times: usize) -> String {
    format!("{}{core}{}", before.repeat(times), after.repeat(times))
}

#[test]
fn every_way_of_nesting_100_000_deep_is_refused() {
    for &nesting in NESTINGS {
        let text = nest(nesting, "a", 100_000);
        for parsed in [Expr::parse(&text), Expr::template(&format!("${{{text}}}"))] {
            let kind = parsed.err().map(|errors| errors[0].kind);
            assert_eq!(kind, Some(SyntaxErrorKind::TooDeep), "{nesting:?}");
        }
    }
}

/// At the bottom of each, the functions that recurse furthest work on the deepest value.
#[test]
fn the_deepest_expressions_run_on_a_small_stack() {
    const CORE: &str =
        "len([parseJson(toJson(deep)) == deep, unique(deep), sort(deep), flatten(deep, 999)][0])";
    let deep = (1..VALUE_DEPTH).fold(Value::from(1), |inner, _| vec![inner].into());
    let pipeline = object! {"a" => 1, "list" => vec![Value::from(1)], "deep" => deep};
    let run_all = move || {
        for &nesting in NESTINGS {
            let times = Vec::from_iter(0..1000)
                .partition_point(|&times| Expr::parse(&nest(nesting, CORE, times)).is_ok());
            assert!(times > 30, "{nesting:?} is refused at {times} levels");
            let deepest = parse(&nest(nesting, CORE, times - 1)).clone();
            assert!(!deepest.variables().is_empty());
            if let Err(fault) = deepest.evaluate(&bindings(pipeline.clone())) {
                assert!(fault.message().starts_with("append"), "{nesting:?}: {fault}");
            }
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run_all).unwrap().join().unwrap();
}

#[test]
fn a_result_over_a_limit_is_too_large() {
    // `Text::from` copies byte by byte in a debug build.
    let text = |bytes| Text::new() + "x".repeat(bytes).as_str();
    let pipeline = object! {"huge" => text(TEXT_BYTES), "large" => text(11 << 20), "some" => text(1 << 10)};
    fails(
        code::TOO_LARGE,
        &pipeline,
        &[
            ("repeat('ab', 9e18)", "text"),
            ("padStart('', 9e18)", "text"),
            ("padEnd('', 1e9, 'ab')", "text"),
            ("randomText(1e9)", "text"),
            ("replace(some, 'x', large)", "text"),
            ("replacePattern(some, 'x', large)", "text"),
            ("join(range(100), large)", "text"),
            ("join([huge, 1])", "text"),
            ("concat(huge, 1)", "text"),
            ("toHex(huge)", "text"),
            ("toBase64(huge)", "text"),
            ("formatNumber(1e900, 0, {thousands: large})", "text"),
            ("split(large, '')", "list"),
            ("range(1e7 + 1)", "list"),
            ("range(-9e18, 9e18)", "list"),
            ("map(range(100), i => large)", "value"),
            ("sort(range(100), i => large)", "value"),
            ("mapValues(countBy(range(100)), n => large)", "value"),
            ("append([], huge, huge, huge, huge)", "value"),
            ("reduce(range(100), all => [all, all], 1)", "value"),
            ("reduce(range(300), inner => {inner}, 1)", "nested"),
            ("parseJson(repeat('[', 1000))", "nesting"),
            ("escapePattern(large)", "pattern"),
            ("matches('a', large)", "pattern"),
            ("['a'][?search(@, large)]", "pattern"),
        ],
    );
}

#[test]
fn long_work_is_accounted_for_so_that_a_timeout_can_stop_it() {
    let pipeline = object! {"list" => Value::List((0..100_000).collect()), "text" => "x".repeat(1 << 20)};
    for expression in [
        "map(range(100), a => map(range(100), b => 0))",
        "len(range(1e5))",
        "len(repeat('x', 1e6))",
        "len(text)",
        "sum(list)",
        "list == list",
        "-1 in list",
        "indexOf(list, -1)",
        "len(unique([list]))",
        "len(difference([list], [list]))",
        "hash('md5', text)",
        "matches(text, 'y')",
        "len($..x)",
        "len(list[?false])",
        "len([list][?@ == list])",
        "len([text][?search(@, 'y')])",
    ] {
        let fault = parse(expression).evaluate(&Run::new(pipeline.clone(), 5000)).err();
        assert_eq!(fault.map(|fault| fault.code().clone()), Some(code::TIMEOUT.into()), "{expression}");
    }
}
