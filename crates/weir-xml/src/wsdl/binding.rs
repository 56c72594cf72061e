//! Reading how a binding puts an operation into SOAP.

use super::{Layout, Message, Operation, Wsdl, operation_in, reference, required, wrong};
use crate::namespace::{WSDL, WSDL_SOAP};
use crate::soap::Fault;
use crate::{Error, ErrorKind, Name, Node, Result, Text, text, words};

#[derive(Debug, Clone, PartialEq)]
pub struct BoundOperation {
    pub operation: Operation,
    /// For the `SOAPAction` header, without its quotes.
    pub action: Text,
    pub request: Layout,
    pub response: Option<Layout>,
}

impl BoundOperation {
    /// The declared fault whose element is in the detail of `fault`.
    pub fn declared(&self, fault: &Fault) -> Option<&(Name, Message)> {
        let is_in_detail = |name: &Name| fault.detail.iter().any(|detail| detail.root().name() == name);
        self.operation
            .faults
            .iter()
            .find(|(_, message)| message.parts.iter().any(|part| is_in_detail(&part.element)))
    }
}

fn unsupported(node: Node<'_>, what: &str) -> Error {
    Error::new(ErrorKind::Unsupported, text!("{what} is not supported")).at(node)
}

impl Wsdl {
    pub fn bound(&self, binding: &Name, name: &str) -> Result<BoundOperation> {
        let operation = self.operation(&self.port_type_of(binding)?, name)?;
        self.find("binding", binding)?.read(|binding| {
            let soap = binding
                .named(WSDL_SOAP, "binding")
                .next()
                .ok_or_else(|| unsupported(binding, "a binding that is not SOAP 1.1"))?;
            let node = operation_in(binding, name)?;
            let own = |attribute| node.named(WSDL_SOAP, "operation").next()?.attribute(attribute);
            let is_rpc = own("style").or(soap.attribute("style")) == Some("rpc");
            let layout = |direction, message, suffix| {
                let wrapper = is_rpc.then(|| text!("{name}{suffix}"));
                self.layout(node.named(WSDL, direction).next().unwrap_or(node), message, wrapper)
            };
            let request = layout("input", &operation.input, "")?;
            let response =
                operation.output.as_ref().map(|output| layout("output", output, "Response")).transpose()?;
            Ok(BoundOperation {
                action: own("soapAction").unwrap_or_default().into(),
                request,
                response,
                operation: operation.clone(),
            })
        })
    }

    fn layout(&self, direction: Node<'_>, message: &Message, wrapper: Option<Text>) -> Result<Layout> {
        if let Some(node) = direction.descendants().find(|node| node.attribute("use") == Some("encoded")) {
            return Err(unsupported(node, "use=\"encoded\""));
        } else if let Some(node) = direction.elements().find(|node| node.local() == "multipartRelated") {
            return Err(unsupported(node, "a message with attachments"));
        }
        let header = |node: Node<'_>| {
            let (message, name) = (self.message(&reference(node, "message")?)?, required(node, "part")?);
            let part = message.parts.into_iter().find(|part| part.name == name);
            part.ok_or_else(|| wrong(text!("the message has no part `{name:.80}`")).at(node))
        };
        let headers = direction.named(WSDL_SOAP, "header").map(header).collect::<Result<Vec<_>>>()?;
        let stated = |attribute| direction.named(WSDL_SOAP, "body").next()?.attribute(attribute);
        let in_body = message.parts.iter().filter(|part| match stated("parts") {
            Some(listed) => words(listed).any(|name| part.name == name),
            None => !headers.contains(part),
        });
        let namespace = stated("namespace").or(direction
            .top()
            .elements()
            .next()
            .and_then(|root| root.attribute("targetNamespace")));
        let wrapper = wrapper.map(|local| Name::new(namespace.unwrap_or_default(), local).with_prefix("rpc"));
        Ok(Layout { wrapper, body: in_body.cloned().collect(), headers })
    }
}
