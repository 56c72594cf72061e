//! Reading and printing.

use weir_xml::edit::{self, Content};
use weir_xml::{Name, Xml, limits};

use crate::{assert_refused, xml};

#[test]
fn bytes_are_read_as_their_declaration_says() {
    let text = |encoding: &str| format!("<?xml version='1.0' encoding='{encoding}'?>\r\n<a>é\u{85}</a>");
    let units = |mark: &str, bytes: fn(u16) -> [u8; 2]| {
        (mark.to_owned() + &text("UTF-16")).encode_utf16().flat_map(bytes).collect()
    };
    let forms: [Vec<u8>; 6] = [
        text("UTF-8").into(),
        ("\u{feff}".to_owned() + &text("utf-8")).into(),
        text("ISO-8859-1").chars().map(|c| c as u8).collect(),
        units("\u{feff}", u16::to_le_bytes),
        units("\u{feff}", u16::to_be_bytes),
        units("", u16::to_le_bytes),
    ];
    for bytes in forms {
        assert_eq!(Xml::from_bytes(&bytes).unwrap().root().text(), "é\u{85}");
    }
    assert_refused(Xml::from_bytes(b"<a>\xe9</a>"), "not valid UTF-8");
}

#[test]
fn what_is_unsafe_or_broken_is_refused_by_its_cause() {
    for (text, words) in [
        ("<!DOCTYPE a [<!ENTITY e 'x'>]><a>&e;</a>", "a DTD is not accepted"),
        ("<!DOCTYPE a SYSTEM 'a.dtd'><a/>", "a DTD is not accepted"),
        (&"<a>".repeat(100_000), "256 levels"),
        ("<a>\n<b></a>", "line 2"),
        ("<p:a/>", "not well-formed"),
        ("<a/><b/>", "line 1"),
        ("{}", "this is not XML"),
        (" ", "empty"),
    ] {
        assert_refused(Xml::parse(text), words);
    }
    assert_refused(Xml::element(Name::new("", "a"), "\0"), "U+0000");
}

#[test]
fn the_deepest_document_can_be_copied_and_printed() {
    let deep = xml(&("<a>".repeat(limits::DEPTH) + &"</a>".repeat(limits::DEPTH)));
    assert_eq!(xml(&deep.root().to_xml().unwrap().to_string()), deep);
}

#[test]
fn copied_names_keep_their_namespaces() {
    let target = xml("<p:a xmlns:p='urn:1' xmlns='urn:2'><p:b/></p:a>");
    let source = xml("<x xmlns:p='urn:3' p:k='1'><y/><p:z/></x>");
    let changed =
        edit::set(&target, target.root().elements().next().unwrap(), Content::Element(source.root()), false);
    let expected = "<a xmlns='urn:1'><b xmlns:q='urn:3' q:k='1'><y xmlns=''/><q:z/></b></a>";
    assert_eq!(xml(&changed.unwrap().to_string()), xml(expected));
}
