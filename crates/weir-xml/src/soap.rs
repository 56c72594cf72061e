//! SOAP 1.1 envelopes and faults.

use crate::namespace::SOAP;
use crate::{Builder, Error, ErrorKind, Name, Node, Result, Text, Xml, text};

const SOAP_1_2: &str = "http://www.w3.org/2003/05/soap-envelope";

/// The content type of a message that was printed here.
pub const CONTENT_TYPE: &str = "text/xml; charset=utf-8";

#[derive(Debug, Clone)]
pub struct Envelope<'a> {
    pub headers: Vec<Node<'a>>,
    pub body: Vec<Node<'a>>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Fault {
    pub code: Name,
    pub reason: Text,
    pub detail: Vec<Xml>,
}

pub(crate) fn wrong(message: Text) -> Error {
    Error::new(ErrorKind::Soap, message)
}

/// A name of SOAP's own, such as the fault codes `Client` and `Server`.
pub fn name(local: &str) -> Name {
    Name::new(SOAP, local).with_prefix("soap")
}

impl<'a> Envelope<'a> {
    pub fn read(xml: &'a Xml) -> Result<Self> {
        let root = xml.root();
        if root.is(SOAP_1_2, "Envelope") {
            return Err(wrong("the message is SOAP 1.2, and only SOAP 1.1 is supported".into()));
        } else if !root.is(SOAP, "Envelope") {
            return Err(wrong(text!("expected a SOAP envelope, not <{:.200}>", root.name().to_string())));
        }
        let body = root.named(SOAP, "Body").next().ok_or_else(|| wrong("the envelope has no Body".into()))?;
        Ok(Self {
            headers: root.named(SOAP, "Header").flat_map(Node::elements).collect(),
            body: body.elements().collect(),
        })
    }

    pub fn to_xml(&self) -> Result<Xml> {
        envelope(&self.headers, |out| self.body.iter().try_for_each(|&element| out.copy(element)))
    }

    /// The headers that the receiver must act on, or else refuse the message.
    pub fn mandatory_headers(&self) -> impl Iterator<Item = Node<'a>> {
        const NEXT: &str = "http://schemas.xmlsoap.org/soap/actor/next";
        self.headers.iter().copied().filter(|header| {
            matches!(header.attribute_in(SOAP, "mustUnderstand"), Some("1" | "true"))
                && header.attribute_in(SOAP, "actor").is_none_or(|actor| actor == NEXT)
        })
    }

    pub fn fault(&self) -> Result<Option<Fault>> {
        let Some(fault) = self.body.iter().find(|element| element.is(SOAP, "Fault")) else { return Ok(None) };
        // These should have no namespace, but servers that set a default one are common.
        let field = |local: &str| fault.elements().find(|field| field.local() == local);
        let code = field("faultcode")
            .map(|code| code.resolve(&code.text()).unwrap_or_else(|_| Name::new("", code.text())));
        Ok(Some(Fault {
            code: code.unwrap_or_default(),
            reason: field("faultstring").map(Node::text).unwrap_or_default(),
            detail: field("detail")
                .into_iter()
                .flat_map(Node::elements)
                .map(Node::to_xml)
                .collect::<Result<_>>()?,
        }))
    }
}

impl Fault {
    /// The whole envelope.
    pub fn to_xml(&self) -> Result<Xml> {
        envelope(&[], |out| {
            out.start(name("Fault"))?;
            out.start(Name::new("", "faultcode"))?;
            let prefix = out.prefix_for(&self.code)?;
            out.text(&self.code.clone().with_prefix(prefix).written())?;
            out.end();
            out.leaf(Name::new("", "faultstring"), &self.reason)?;
            if !self.detail.is_empty() {
                out.start(Name::new("", "detail"))?;
            }
            self.detail.iter().try_for_each(|detail| out.copy(detail.root()))
        })
    }
}

/// `body` may leave elements open.
pub(crate) fn envelope(headers: &[Node<'_>], body: impl FnOnce(&mut Builder) -> Result<()>) -> Result<Xml> {
    let mut out = Builder::new();
    out.start(name("Envelope"))?;
    if !headers.is_empty() {
        out.start(name("Header"))?;
        headers.iter().try_for_each(|&header| out.copy(header))?;
        out.end();
    }
    out.start(name("Body"))?;
    body(&mut out)?;
    out.finish()
}
