//! WSDL and SOAP.

use weir_xml::soap::{self, Envelope, Fault};
use weir_xml::wsdl::Wsdl;
use weir_xml::{Name, no_files};

use crate::{assert_refused, only, xml};

const OUTER: &str =
    "<definitions xmlns='http://schemas.xmlsoap.org/wsdl/'><import location='../stock.wsdl'/></definitions>";

#[test]
fn the_sample_of_an_imported_operation_unpacks_into_its_parts() {
    let wsdl =
        Wsdl::read(&xml(OUTER), "a/outer.wsdl", &mut only("stock.wsdl", include_str!("stock.wsdl"))).unwrap();
    let (schemas, ports) = (wsdl.schemas(&mut no_files).unwrap(), wsdl.ports().unwrap());
    for (operation, signature, expected) in
        [("GetStock", "{urn:shop}sku", "request=text "), ("Add", "{urn:math}Add", "a=0 b=0 ")]
    {
        let layout = wsdl.bound(&ports[0].binding, operation).unwrap().request;
        let sample = xml(&layout.sample(&schemas).unwrap().to_string());
        let parts = layout.unpack(&Envelope::read(&sample).unwrap()).unwrap();
        assert_eq!(
            parts.iter().map(|(name, xml)| format!("{name}={} ", xml.root().text())).collect::<String>(),
            expected
        );
        assert_eq!(layout.signature().unwrap().to_string(), signature);
    }
}

#[test]
fn a_missing_import_is_named_with_its_place() {
    assert_refused(
        Wsdl::read(&xml(OUTER), "outer.wsdl", &mut no_files),
        "outer.wsdl, line 1: there is no file `../stock.wsdl`",
    );
}

#[test]
fn a_fault_reads_back_as_it_was_written() {
    for code in [soap::name("Server"), Name::new("urn:shop", "soldOut")] {
        let fault =
            Fault { code, reason: "a < b".into(), detail: vec![xml("<why xmlns='urn:shop'>1</why>")] };
        let sent = xml(&fault.to_xml().unwrap().to_string());
        assert_eq!(Envelope::read(&sent).unwrap().fault().unwrap(), Some(fault));
    }
    assert_refused(
        Envelope::read(&xml("<Envelope xmlns='http://www.w3.org/2003/05/soap-envelope'/>")),
        "SOAP 1.2",
    );
}
