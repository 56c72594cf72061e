//! XML. The first part of an input is a path, a stylesheet, a schema or a WSDL, and the second a document for it.

#![no_main]

use weir_fuzz::{Budget, SEPARATOR};
use weir_xml::wsdl::{Port, Wsdl};
use weir_xml::xpath::{Host, XPath};
use weir_xml::xsd::Schemas;
use weir_xml::xslt::{Output, Stylesheet};
use weir_xml::{Result, Xml, no_files};

weir_fuzz::text_target!(|text| drop(check(text)));

fn check(text: &str) -> Result<()> {
    let (first, second) = text.split_once(SEPARATOR).unwrap_or((text, "<r/>"));
    let (document, budget) = (Xml::parse(second)?, Budget::default());
    check_printing(&document);
    if !first.starts_with('<') {
        let found = XPath::at(first, document.root())?.evaluate(Some(document.root()), &budget)?;
        _ = (found.to_text(), found.to_number());
        let mut elements = found.into_nodes()?.into_iter().filter(|node| node.is_element());
        return elements.try_for_each(|element| element.to_xml().map(|xml| check_printing(&xml)));
    }
    let (definition, spend) = (Xml::parse(first)?, |work| budget.spend(work));
    match definition.root().local() {
        "schema" => {
            let schemas = Schemas::compile(&[("main.xsd".into(), definition)], &mut no_files)?;
            schemas.validate(document.root(), None, &spend)?;
            check_printing(&schemas.sample(document.root().name(), None)?);
        }
        "definitions" => check_wsdl(&definition)?,
        _ => {
            let stylesheet = Stylesheet::compile(&definition, "main.xsl", &mut no_files)?;
            if let Output::Xml(xml) = stylesheet.apply(&document, &[], &spend)? {
                check_printing(&xml);
            }
        }
    }
    Ok(())
}

fn check_wsdl(xml: &Xml) -> Result<()> {
    let wsdl = Wsdl::read(xml, "main.wsdl", &mut no_files)?;
    wsdl.schemas(&mut no_files)?;
    for Port { binding, .. } in wsdl.ports()? {
        for operation in wsdl.operation_names(&wsdl.port_type_of(&binding)?)? {
            wsdl.bound(&binding, operation)?;
        }
    }
    Ok(())
}

/// A stored run keeps a document as text, so each must read back the same.
fn check_printing(xml: &Xml) {
    let printed = xml.to_string();
    let again = Xml::parse(&printed).unwrap_or_else(|error| panic!("{error:?} in {printed}"));
    assert!(again == *xml, "{printed} reads back as {again}");
}
