//! Partner links: the ports that their roles are bound to, and their addresses.

use weir_value::{Text, text};
use weir_xml::wsdl::{Operation, Port};
use weir_xml::{Name, Node, namespace};

use super::assign::importing;
use super::descriptor::{Binding, FILE};
use super::element::{Element, Rules};
use super::expression::Selector;
use super::faults::failing;
use super::names::Sort;
use super::translator::{Translator, literal, mapping};
use crate::write::quoted;

const REFERENCE: &str = "<sref:service-ref xmlns:sref=\"http://docs.oasis-open.org/wsbpel/2.0/serviceref\">\
    <EndpointReference xmlns=\"http://www.w3.org/2005/08/addressing\"><Address/></EndpointReference></sref:service-ref>";
/// Where an endpoint reference has its address. As in ODE, the address alone will do.
const ADDRESS: &str = "normalize-space(descendant::*[local-name() = 'Address'] | descendant::*[local-name() = 'address']/@location | descendant-or-self::*[not(*)][count(ancestor::*) < 2])";

#[derive(Clone)]
pub(super) struct PartnerLink<'a> {
    /// The variable that holds the partner's address.
    word: Text,
    pub own: Option<Role<'a>>,
    pub partner: Option<Role<'a>>,
}

#[derive(Clone)]
pub(super) struct Role<'a> {
    pub port_type: Name,
    pub ports: Vec<&'a Port>,
    /// For a partner that has a port: the expression for the constant that describes it.
    pub constant: Option<Text>,
}

impl<'a> Translator<'a, '_> {
    pub(super) fn declare_partner_link(&mut self, node: Node<'a>) {
        let (name, descriptor) = (node.word("name"), self.descriptor);
        if node.attribute("myRole").or(node.attribute("partnerRole")).is_none() {
            self.report.refuse(node, "SA00016", "a partner link needs `myRole`, `partnerRole` or both");
        }
        let own = self.role(node, "myRole", &descriptor.provided);
        let mut partner = self.role(node, "partnerRole", &descriptor.invoked);
        let word = self.words.word(Sort::PartnerLink, name);
        if let Some(partner) = &mut partner {
            partner.constant = partner.ports.first().and_then(|port| self.describe_partner(node, port));
            // A descriptor that leaves the partner out leaves its address to the process.
            let is_bound = descriptor.folder.is_none()
                || descriptor.invoked.iter().any(|binding| binding.partner_link == name);
            let address = partner
                .constant
                .as_ref()
                .filter(|_| is_bound)
                .map_or("null".into(), |constant| text!("{constant}.address"));
            self.frame().locals.push((word.clone(), address));
        }
        self.frame().partner_links.push((name, PartnerLink { word, own, partner }));
    }

    fn role(&mut self, node: Node<'a>, attribute: &str, bindings: &[Binding]) -> Option<Role<'a>> {
        let (role, definitions) = (node.attribute(attribute)?, self.definitions);
        let port_type = definitions.port_type(&self.qualified(node, "partnerLinkType")?, role);
        let port_type = self.report.accept(node, "SA00010", port_type)?;
        let fits =
            |port: &&Port| definitions.wsdl.port_type_of(&port.binding).is_ok_and(|found| found == port_type);
        let mut ports = Vec::new();
        for Binding { service, port: name, .. } in
            bindings.iter().filter(|binding| binding.partner_link == node.word("name"))
        {
            match definitions
                .ports
                .iter()
                .find(|port| port.service == *service && port.name == *name)
                .filter(fits)
            {
                Some(port) if ports.contains(&port) => {}
                Some(port) => ports.push(port),
                None => {
                    let message = text!(
                        "{FILE} names the port `{name}` of `{service}`, but there is no such SOAP 1.1 port for `{}`",
                        port_type.local
                    );
                    self.report.refuse(node, "", message);
                }
            }
        }
        if ports.is_empty() {
            ports.extend(definitions.ports.iter().find(fits));
        }
        Some(Role { port_type, ports, constant: None })
    }

    fn describe_partner(&mut self, node: Node<'a>, port: &Port) -> Option<Text> {
        let wsdl = importing(namespace::WSDL, "definitions", "location", [self.definitions.file_of(port)]);
        let wsdl = literal(self.report.accept(node, "", wsdl)?);
        let port_name = port.name_among(&self.definitions.ports);
        let described =
            mapping([("address", literal(&port.address)), ("port", literal(&port_name)), ("wsdl", wsdl)]);
        let name = node.word("name");
        self.constant("partners", name, described.clone())
            .or_else(|| self.constant("partners", &text!("{name} at {}", node.span().start), described))
    }

    /// The one that `node` names, with the position of its frame.
    pub(super) fn partner_link(&mut self, node: Node<'a>) -> Option<(usize, PartnerLink<'a>)> {
        let name = node.word("partnerLink");
        let found = self.declared(name, |frame| &frame.partner_links);
        if found.is_none() {
            let known = self.frames.iter().flat_map(|frame| &frame.partner_links).map(|(known, _)| known);
            self.report
                .refuse(node, "", text!("no partner link `{name}` is declared here"))
                .suggest(name, known);
        }
        found
    }

    pub(super) fn own_role(&mut self, node: Node<'a>, rule: &str) -> Option<(usize, Role<'a>)> {
        let (depth, link) = self.partner_link(node)?;
        link.own.map(|role| (depth, role)).or_else(|| self.lacks_role(node, rule, "myRole"))
    }

    /// The variable that holds it.
    pub(super) fn partner_address(&mut self, node: Node<'a>, rule: &str) -> Option<(Text, Role<'a>)> {
        let (_, link) = self.partner_link(node)?;
        link.partner.map(|role| (link.word, role)).or_else(|| self.lacks_role(node, rule, "partnerRole"))
    }

    /// A role that could not be read has been reported already.
    fn lacks_role<T>(&mut self, node: Node<'a>, rule: &str, role: &str) -> Option<T> {
        let name = node.word("partnerLink");
        let mut declarations =
            self.frames.iter().rev().flat_map(|frame| frame.node.listed("partnerLinks", "partnerLink"));
        let is_declared = declarations.find(|link| link.word("name") == name)?.attribute(role).is_some();
        if is_declared {
            None
        } else {
            self.refuse(node, rule, text!("the partner link `{name}` has no `{role}`"))
        }
    }

    /// The one that `node` names, which the role's port must be able to carry.
    pub(super) fn operation(&mut self, node: Node<'a>, role: &Role<'a>) -> Option<Operation> {
        if node.attribute("portType").is_some() && self.qualified(node, "portType")? != role.port_type {
            self.report.warn(node, "SA00005", text!("the port type of this role is `{}`", role.port_type));
        }
        let (wsdl, name) = (&self.definitions.wsdl, node.word("operation"));
        let operation = self.report.accept(node, "", wsdl.operation(&role.port_type, name))?;
        if role.ports.is_empty() {
            return self.refuse(node, "", text!("no service has a SOAP 1.1 port for `{}`", role.port_type));
        }
        self.report.accept(
            node,
            "",
            role.ports.iter().try_for_each(|port| wsdl.bound(&port.binding, name).map(drop)),
        )?;
        Some(operation)
    }

    /// For a `from` that names a partner link.
    pub(super) fn endpoint_reference(&mut self, from: Node<'a>) -> Option<Text> {
        let address = match from.word("endpointReference") {
            "partnerRole" => known_address(&self.partner_address(from, "SA00037")?.0),
            "myRole" => {
                let (_, role) = self.own_role(from, "SA00035")?;
                let service = role.ports.first().map_or("", |port| &port.service.local);
                text!("join([$$.trigger.address, {}], '/')", quoted(service))
            }
            _ => {
                return self.refuse(from, "SA00032", "`endpointReference` must be `myRole` or `partnerRole`");
            }
        };
        Some(Selector { path: "*/*".into(), options: Vec::new() }.call(
            "xmlSet",
            &quoted(REFERENCE),
            Some(&address),
        ))
    }

    pub(super) fn address_in(&self, reference: &str) -> Text {
        let found = Selector { path: ADDRESS.into(), options: Vec::new() }.call(
            "xpathText",
            &text!("xmlElement('reference', {reference})"),
            None,
        );
        text!(
            "extract({found}, '^https?://.+') ?? {}",
            failing("unsupportedReference", "the endpoint reference has no HTTP address")
        )
    }
}

pub(super) fn known_address(word: &str) -> Text {
    text!("required({word}, 'uninitializedPartnerRole')")
}
