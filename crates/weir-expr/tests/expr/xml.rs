//! XML in expressions. The standards themselves are tested in `weir-xml`.

use weir_expr::Expr;
use weir_value::{Shelf, Value, Xml, object};

use crate::support::{Run, fails, gives, json, parse};

const DATA: &str = r#"{"doc": "<a xmlns:p='urn:p' k='1'><b>1</b><b>2</b><p:c>x</p:c></a>", "path": "b["}"#;

#[test]
fn paths_read_variables_and_changes_follow_the_rules_of_copying() {
    gives(
        DATA,
        &[
            ("xpathText(doc, 'p:c')", r#""x""#),
            ("xpath(doc, '/a/@k + 1')", "2"),
            ("xpath(doc, 'p:c + 1')", r#""NaN""#),
            ("xpath(null, '$n + 1', {variables: {n: 9007199254740993}})", "9007199254740994"),
            ("xpath(doc, 'count($all)', {variables: {all: xpath(doc, 'b')}})", "2"),
            ("xpath(doc, 'b[. = $text]', {variables: {text: \"1' or '1\"}})", "[]"),
            ("xmlSet('<a k=\"1\"><b/></a>', '.', '<c/>')", r#""<a k=\"1\">&lt;c/&gt;</a>""#),
            ("xmlSet('<a k=\"1\"/>', '.', xml('<c j=\"2\"/>'))", r#""<a j=\"2\"/>""#),
            ("xmlSet('<a><b/></a>', 'b', xml('<c/>'), {rename: true})", r#""<a><c/></a>""#),
            (
                "xmlSet('<a><b/><b/></a>', 'b[1]/c/d', 1, {create: true})",
                r#""<a><b><c><d>1</d></c></b><b/></a>""#,
            ),
            (
                "map([xml('<a><b/></a>')], x => xmlSet(x, '$m.part/b', 1, {variables: {m: {part: x}}}))",
                r#"["<a><b>1</b></a>"]"#,
            ),
            ("jsonToXml(xmlToJson(doc)) == xml(doc)", "true"),
        ],
    );
}

#[test]
fn a_variable_that_cannot_be_worked_out_fails_only_a_path_that_reads_it() {
    let options = "{variables: {bad: fail('own', 'as it was'), n: 1 + 1}}";
    let unread = [
        (format!("xpath(doc, '$n = 2 or $bad', {options})"), "true"),
        (format!("xpath(doc, 'none[$bad]', {options})"), "[]"),
        (format!("xmlSet('<a/>', 'self::*[$n > 1 or $bad]', 1, {options})"), r#""<a>1</a>""#),
        ("map([5], x => xpath(null, '$x', {variables: {x: x}}))".into(), "[5]"),
    ];
    gives(DATA, &unread.each_ref().map(|(expression, expected)| (expression.as_str(), *expected)));
    for path in ["$n = 2 and $bad", "$bad.part"] {
        fails("own", &json(DATA), &[(&format!("xpath(doc, '{path}', {options})"), "as it was")]);
    }
}

#[test]
fn each_kind_of_mistake_has_its_code() {
    for (code, expression, words) in [
        ("xml.malformed", "xml('<a>')", "ends too soon"),
        ("xml.malformed", "xmlElement('a b')", "not an XML name"),
        ("xml.path", "xpath(doc, path)", "needs a name or a value"),
        ("xml.path", "xpath(doc, 'q:c')", "`q` is not declared"),
        ("xml.unset", "xpath(doc, '$m.part', {variables: {m: {}}})", "`$m.part` has no value"),
        ("xml.selection", "xpathOne(doc, 'b')", "selects 2 nodes"),
        ("xml.selection", "xmlSet(doc, 'none', 1)", "`none`: the path must select one node"),
        ("xml.selection", "xmlSet(doc, '$o', 1, {variables: {o: xml('<o/>')}})", "outside the XML"),
        ("xml.mismatch", "xmlSet(doc, '@k', xml('<c/>'), {rename: true})", "keep its name"),
        ("xml.stylesheet", "transformXml(doc, doc)", "not an XSLT stylesheet"),
        ("xml.schema", "validateXml(doc, doc)", "neither a schema nor a WSDL"),
        ("expression", "xpath(1, 'a')", "must be XML"),
        ("expression", "jsonToXml({a: 1, b: 2})", "one member"),
    ] {
        fails(code, &json(DATA), &[(expression, words)]);
    }
}

#[test]
fn constants_are_checked_when_the_expression_is_parsed() {
    for (expression, words) in [
        ("xpath(doc, 'b[')", "needs a name or a value"),
        ("xmlSet(doc, 'matches(b)', 1)", "`matches` is not supported"),
        ("transformXml(doc, '<a/>')", "not an XSLT stylesheet"),
        ("validateXml(doc, '<a/>')", "neither a schema"),
    ] {
        let mistakes = format!("{:?}", Expr::parse(expression).unwrap_err());
        assert!(mistakes.contains(words), "{mistakes}");
    }
}

#[test]
fn a_long_path_stops_with_the_run() {
    let pipeline = object! {"doc" => format!("<a>{}</a>", "<b/>".repeat(300))};
    let fault = parse("xpath(doc, 'count(//*[count(//*[count(//*) > 0]) > 0])')")
        .evaluate(&Run::new(pipeline, 10_000));
    assert_eq!(fault.unwrap_err().code(), "timeout");
}

#[test]
fn stored_xml_is_xml_again_and_a_large_one_is_written_once() {
    let xml = |items: usize| {
        Xml::parse(&format!("<a xmlns='urn:a'>{}</a>", "<b k='é&#10;'>&#13;</b>".repeat(items))).unwrap()
    };
    let (pipeline, mut shelf) = (object! {"small" => xml(1), "large" => xml(500)}, Shelf::default());
    let packed = shelf.pack(&pipeline);
    assert_eq!((packed.pieces.len(), shelf.pack(&pipeline).pieces.len()), (1, 0));
    assert_eq!(Shelf::unpack::<Value>(&packed.root, packed.pieces).unwrap().0, pipeline);
}
