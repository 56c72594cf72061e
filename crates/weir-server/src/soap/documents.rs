//! `?wsdl`, and what that imports, with addresses that lead to this server.

use hyper::StatusCode;
use percent_encoding::utf8_percent_encode;
use weir_value::{Text, text};
use weir_xml::edit::{self, Content};
use weir_xml::namespace::{WSDL, WSDL_SOAP, XSD};
use weir_xml::{Node, Xml, resolve};

use super::{ESCAPED, Exchange, envelope, path_of};
use crate::problem::{Problem, Result};
use crate::request;

impl Exchange<'_> {
    pub(super) fn document(&self) -> Result {
        let file = match request::query(self.head).next().transpose()? {
            Some((name, _)) if name.eq_ignore_ascii_case("wsdl") => self.endpoint.file.clone(),
            Some((name, file)) if name == "file" => file,
            _ => return Err(Problem::bad_request("send a SOAP request with POST, or ask for ?wsdl")),
        };
        let xml = self
            .endpoint
            .documents
            .get(&file)
            .ok_or_else(|| Problem::not_found("the WSDL imports no such file"))?;
        Ok(envelope(StatusCode::OK, self.relocated(xml, &file)))
    }

    fn relocated(&self, original: &Xml, file: &str) -> weir_xml::Result<Xml> {
        let (origin, mut xml) = (self.origin(), original.clone());
        for (position, location) in locations(original).enumerate() {
            if let Some(path) = self.path_for(location, file) {
                let target = locations(&xml).nth(position).expect("only values have changed");
                xml = edit::set(&xml, target, Content::Text(&text!("{origin}{path}")), false)?;
            }
        }
        Ok(xml)
    }

    /// `None` for what is not served here.
    fn path_for(&self, location: Node<'_>, file: &str) -> Option<Text> {
        let Some(service) = location.lineage().find(|outer| outer.is(WSDL, "service")) else {
            let imported = Some(resolve(file, location.value()))
                .filter(|imported| self.endpoint.documents.contains_key(imported))?;
            return Some(text!(
                "{}?file={}",
                path_of(self.package, &self.endpoint.service.local),
                utf8_percent_encode(&imported, ESCAPED)
            ));
        };
        let name = service.attribute("name")?;
        self.package.endpoints.contains_key(name).then(|| path_of(self.package, name))
    }
}

/// The attributes that hold the address of a port or of another document.
fn locations(xml: &Xml) -> impl Iterator<Item = Node<'_>> {
    let refers = |node: &Node<'_>| {
        node.is(WSDL_SOAP, "address")
            || node.is(WSDL, "import")
            || node.is(XSD, "import")
            || node.is(XSD, "include")
    };
    let attributes = xml.root().descendants().filter(refers).flat_map(Node::attributes);
    attributes.filter(|attribute| matches!(attribute.local(), "location" | "schemaLocation"))
}
