//! XPath, by the examples of its standard and beside another implementation.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use weir_xml::xpath::{Item, Path, XPath};

use crate::{assert_refused, xml};

#[test]
fn edge_cases_give_what_the_standard_says() {
    let document = xml("<r xmlns:p='urn:p'><a k='x'>1</a><a k='y'>2</a><p:a>3</p:a><div>4</div></r>");
    for (path, expected) in [
        ("a > 1 and a != 1 and a = 1", "true"),
        ("(a)[last()]/@k", "y"),
        ("count(a) + count(p:*)", "3"),
        ("div div div", "1"),
        ("div/preceding-sibling::*[1]", "3"),
        ("count(namespace::*)", "2"),
        ("substring('12345', 1.5, 2.6)", "234"),
        ("substring('12345', -1 div 0, 1 div 0)", ""),
        ("translate('--aaa--', 'abc-', 'ABC')", "AAA"),
        ("round(-2.5)", "-2"),
        ("-5 mod 2", "-1"),
        ("1 div -0", "-Infinity"),
        ("number('1e3')", "NaN"),
        ("none = false()", "true"),
    ] {
        let found = XPath::at(path, document.root()).unwrap().evaluate(Some(document.root()), &()).unwrap();
        assert_eq!(found.to_text(), expected, "{path}");
    }
    assert_refused(Path::parse(&"(".repeat(10_000)), "48 levels");
}

fn document() -> impl Strategy<Value = String> {
    let element = |inner: BoxedStrategy<String>| {
        (select(&["a", "b"][..]), select(&["", " k='1'", " k='2'"][..]), prop::collection::vec(inner, 0..4))
            .prop_map(|(name, attribute, inner)| format!("<{name}{attribute}>{}</{name}>", inner.concat()))
    };
    let leaf = select(&["1", "2", "x", "<a/>", "<b k='2'>3</b>", "<!--c-->"][..]).prop_map(String::from);
    element(leaf.prop_recursive(3, 20, 4, element).boxed())
}

fn path() -> impl Strategy<Value = String> {
    const AXES: &[&str] = &[
        "",
        "",
        "descendant::",
        "descendant-or-self::",
        "parent::",
        "ancestor::",
        "ancestor-or-self::",
        "following::",
        "following-sibling::",
        "preceding::",
        "preceding-sibling::",
        "self::",
    ];
    const TESTS: &[&str] = &["a", "b", "*", "*", "node()", "text()", "comment()"];
    const FILTERS: &[&str] = &[
        "",
        "",
        "",
        "[1]",
        "[2]",
        "[last()]",
        "[@k]",
        "[@k > 1]",
        "[. = 1]",
        "[position() > 1][1]",
        "[not(b)]",
    ];
    let step = (select(AXES), select(TESTS), select(FILTERS))
        .prop_map(|(axis, test, filter)| [axis, test, filter].concat());
    (prop::collection::vec(step, 1..3), select(&["", "", "/@k"][..]))
        .prop_map(|(steps, end)| format!("//{}{end}", steps.join("/")))
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn another_implementation_agrees(
        text in document(),
        (a, b) in (path(), path()),
        form in select(&["count(A)", "string(A)", "name(A)", "count(A | B)", "string((A | B)[last()])", "A = B", "A != B", "A < B", "A >= 2", "count(A) mod 2 - count(B)", "substring(A, 2)"][..]),
    ) {
        let path = form.replace('A', &a).replace('B', &b);
        let (ours, theirs) = (xml(&text), oxml::parse(&text).unwrap());
        let found: Item<'_> = XPath::at(&path, ours.root()).unwrap().evaluate(Some(ours.document()), &()).unwrap();
        let expected = oxml::XPath::compile(&path).unwrap().evaluate(&theirs).to_str(&theirs);
        prop_assert_eq!(found.to_text().to_string(), expected, "{} in {}", path, text);
    }
}
