//! Validation, and samples.

use weir_xml::xsd::Schemas;
use weir_xml::{Name, Result, UNMETERED};

use crate::{assert_refused, only, xml};

const XS: &str = "xmlns:xs='http://www.w3.org/2001/XMLSchema'";

fn compile(body: &str) -> Result<Schemas> {
    let other =
        format!("<xs:schema {XS} targetNamespace='urn:o'><xs:element name='o' type='xs:int'/></xs:schema>");
    let schema = xml(&format!("<xs:schema {XS} xmlns:o='urn:o'>{body}</xs:schema>"));
    Schemas::compile(&[("in/main.xsd".into(), schema)], &mut only("other.xsd", &other))
}

fn problems(schemas: &Schemas, text: &str) -> String {
    let document =
        xml(&text.replacen("xsi:", "xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance' xsi:", 1));
    let problems = schemas.validate(document.root(), None, UNMETERED).unwrap();
    problems.iter().map(|problem| format!("{}: {}\n", problem.path, problem.message)).collect()
}

#[test]
fn simple_types_take_their_values_and_no_others() {
    for (base, facets, good, bad) in [
        ("int", "", " +7 |-2147483648", "2147483648|1.0|1e3|"),
        ("decimal", "totalDigits=3 fractionDigits=1", "012.50|.5|1.", "1.25|1234|.|1.2.3"),
        ("double", "minExclusive=0", "1e3|INF", "0|inf|NaN"),
        ("int", "minInclusive=1 maxExclusive=13", "1|12", "0|13"),
        ("int", "enumeration=5 enumeration=7", "05|7", "6"),
        ("boolean", "", "true|0", "TRUE"),
        ("date", "", "2024-02-29|2024-01-01-05:00", "2023-02-29|2024-1-1|2024-01-01+15:00"),
        (
            "dateTime",
            "maxInclusive=2024-01-01T00:00:00Z",
            "2024-01-01T01:00:00+01:00|2023-12-31T24:00:00",
            "2024-01-01T00:00:00.1Z|2023-01-01",
        ),
        ("time", "", "23:59:59.5Z", "24:00:01"),
        ("gMonthDay", "", "--02-29", "--02-30|02-01"),
        ("gDay", "", "---31Z", "---32"),
        ("duration", "", "P1Y2DT3.5S|-PT0S", "P|P1DT|1D"),
        ("base64Binary", "length=2", "AA A=", "AA==|!"),
        ("string", "minLength=5 maxLength=5", "ééééé|  a  ", "abcd"),
        ("string", r"pattern=[a-z-[aeiou]]+\d?$", "xyz$|x1$", "abc$|xyz|-xyz$"),
        ("token", r"pattern=\i\c*\s[^\w]", " a-1  ! ", "1a !|a b"),
    ] {
        let facet = |(name, value)| format!("<xs:{name} value='{value}'/>");
        let facets: String = facets.split(' ').filter_map(|each| each.split_once('=')).map(facet).collect();
        let schemas = compile(&format!("<xs:element name='v'><xs:simpleType><xs:restriction base='xs:{base}'>{facets}</xs:restriction></xs:simpleType></xs:element>")).unwrap();
        for (texts, is_valid) in [(good, true), (bad, false)] {
            for text in texts.split('|') {
                assert_eq!(
                    problems(&schemas, &format!("<v>{text}</v>")).is_empty(),
                    is_valid,
                    "{text} as {base} {facets}"
                );
            }
        }
    }
}

const ORDER: &str = "
    <xs:import namespace='urn:o' schemaLocation='../other.xsd'/>
    <xs:element name='order' type='Order'/>
    <xs:element name='note' type='xs:string' nillable='true'/>
    <xs:element name='warning' substitutionGroup='note'/>
    <xs:complexType name='Order'>
      <xs:sequence>
        <xs:element name='qty' type='Qty' maxOccurs='2'/>
        <xs:choice minOccurs='0'><xs:element ref='note'/><xs:element ref='o:o'/></xs:choice>
        <xs:group ref='more' minOccurs='0'/>
      </xs:sequence>
      <xs:attribute name='id' type='xs:positiveInteger' use='required'/>
    </xs:complexType>
    <xs:group name='more'><xs:sequence><xs:element name='more'>
      <xs:complexType><xs:group ref='more' minOccurs='0'/></xs:complexType>
    </xs:element></xs:sequence></xs:group>
    <xs:complexType name='Qty'><xs:simpleContent><xs:extension base='xs:int'>
      <xs:attribute name='unit' fixed='kg'/>
    </xs:extension></xs:simpleContent></xs:complexType>
    <xs:complexType name='Rush'><xs:complexContent><xs:extension base='Order'>
      <xs:sequence><xs:any namespace='##other' processContents='skip'/></xs:sequence>
    </xs:extension></xs:complexContent></xs:complexType>";

#[test]
fn content_is_checked_and_each_problem_has_its_place() {
    let schemas = compile(ORDER).unwrap();
    for (attributes, content, expected) in [
        ("id='1'", "<qty unit='kg'>1</qty><warning/><more><more/></more>", ""),
        ("id='1'", "<qty>1</qty><note xsi:nil='true'/>", ""),
        ("id='1' xsi:type='Rush'", "<qty>1</qty><x xmlns='urn:x'/>", ""),
        ("id='1' xsi:type='Qty'", "<qty>1</qty>", "/order: the type `Qty` cannot stand here"),
        ("id='1'", "", "/order: <qty> is missing"),
        ("id='1'", "<note/>", "/order: expected <qty>, not <note>"),
        ("id='1'", "<qty>1</qty><more/><more/>", "/order: <more> is not expected here"),
        ("id='1'", "<qty>1</qty><qty>x</qty>", "/order/qty[2]: `x` is not a valid int"),
        ("id='1'", "<qty>1</qty><o xmlns='urn:o'/>", "/order/o: `` is not a valid int"),
        ("id='1'", "<qty unit='g'>1</qty>", "/order/qty/@unit: `g` must be `kg`"),
        ("id='1'", "<qty>1</qty>x", "/order: text is not allowed here"),
        (
            "k='1'",
            "<qty>1</qty>",
            "/order/@k: the attribute is not allowed\n/order: the attribute `id` is missing",
        ),
    ] {
        assert_eq!(
            problems(&schemas, &format!("<order {attributes}>{content}</order>")).trim_end(),
            expected
        );
    }
}

#[test]
fn a_sample_is_valid_even_if_its_type_holds_itself() {
    let schemas = compile(ORDER).unwrap();
    let sample = schemas.sample(&Name::new("", "order"), None).unwrap().to_string();
    assert_eq!(sample, r#"<order id="1"><qty unit="kg">0</qty><note>text</note><more/></order>"#);
    assert_eq!(problems(&schemas, &sample), "");
}

#[test]
fn a_wrong_or_unsupported_schema_is_refused_when_it_is_compiled() {
    for (body, words) in [
        ("<xs:element name='a' type='B'/>", "in/main.xsd, line 1: no schema declares the type `B`"),
        ("<xs:include schemaLocation='gone.xsd'/>", "no file `in/gone.xsd`"),
        ("<xs:simpleType name='A'><xs:restriction base='A'/></xs:simpleType>", "rests on itself"),
        ("<xs:simpleType name='A'><xs:union memberTypes='A A'/></xs:simpleType>", "rests on itself"),
        ("<xs:element name='a' substitutionGroup='a'/>", "rests on itself"),
        ("<xs:element name='a'><xs:key name='k'/></xs:element>", "<xs:key> in <xs:element> is not supported"),
        ("<xs:redefine schemaLocation='a.xsd'/>", "<xs:redefine> is not supported"),
    ] {
        assert_refused(compile(body), words);
    }
}
