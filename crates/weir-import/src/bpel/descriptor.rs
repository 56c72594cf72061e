//! What `deploy.xml` says about a process.

use weir_model::{Code, Report};
use weir_value::{Text, text};
use weir_xml::{ErrorKind, Name, Node, Xml, trim};

use super::definitions::Files;
use super::element::{Element, Rules, span};
use super::translator::{literal, mapping};

pub const FILE: &str = "deploy.xml";

const NAMESPACES: [&str; 2] =
    ["http://www.apache.org/ode/schemas/dd/2007/03", "http://ode.fivesight.com/schemas/2006/06/27/dd"];
/// Where it is looked for, from the process's folder.
const FOLDERS: [&str; 4] = ["", "../", "../../", "../../../"];
/// The `property` that opens a process's endpoints, with the value `none`.
const AUTH: &str = "weir.auth";
/// The one that names the connection of their callers.
const CALLER: &str = "weir.connection";

/// The default is for a process that has none.
#[derive(Default)]
pub(super) struct Descriptor {
    /// Where it lies, if it names the process.
    pub folder: Option<&'static str>,
    pub is_inactive: bool,
    pub is_retired: bool,
    /// As its triggers have it.
    pub auth: Option<weir_model::Node>,
    pub provided: Vec<Binding>,
    pub invoked: Vec<Binding>,
}

pub(super) struct Binding {
    pub partner_link: Text,
    pub service: Name,
    pub port: Text,
}

impl Descriptor {
    pub(super) fn find(process: Node<'_>, files: &Files<'_>, report: &mut Report) -> Option<Self> {
        let found = FOLDERS.into_iter().find_map(|folder| match files.parse(&text!("{folder}{FILE}")) {
            Err(error) if error.kind() == ErrorKind::Missing => None,
            read => Some((folder, read)),
        });
        let Some((folder, read)) = found else { return Some(Self::default()) };
        let described = read.and_then(|(_, xml)| Self::read(&xml, folder, process, report));
        report.accept(process, "", described.map_err(|error| error.in_file(FILE)))
    }

    fn read(
        xml: &Xml,
        folder: &'static str,
        process: Node<'_>,
        report: &mut Report,
    ) -> weir_xml::Result<Self> {
        let root = xml.root();
        let Some(namespace) = NAMESPACES.into_iter().find(|namespace| root.is(namespace, "deploy")) else {
            let message = text!("expected <deploy xmlns=\"{}\">", NAMESPACES[0]);
            return Err(weir_xml::Error::new(ErrorKind::Malformed, message).at(root));
        };
        let name = Name::new(process.word("targetNamespace"), process.word("name"));
        let entries =
            root.named(namespace, "process").map(|entry| Ok((entry.resolve(entry.word("name"))?, entry)));
        let entries = entries.collect::<weir_xml::Result<Vec<_>>>()?;
        let Some(&(_, entry)) = entries.iter().find(|(named, _)| *named == name) else {
            let message =
                text!("{FILE} has no entry for `{name}`, so each role takes the first port of its type");
            let known = entries.iter().map(|(named, _)| named.to_string());
            report.add(Code::Suspicious, span(process), message).suggest(&name.to_string(), known);
            return Ok(Self::default());
        };
        let says = |setting, words: [&str; 2]| {
            entry.named(namespace, setting).any(|node| words.contains(&trim(&node.text())))
        };
        let bindings = |kind| {
            let services = entry
                .named(namespace, kind)
                .flat_map(|link| link.named(namespace, "service").map(move |service| (link, service)));
            let bind = |(link, service): (Node<'_>, Node<'_>)| {
                let (partner_link, port) = (link.word("partnerLink").into(), service.word("port").into());
                Ok(Binding { partner_link, service: service.resolve(service.word("name"))?, port })
            };
            services.map(bind).collect::<weir_xml::Result<Vec<_>>>()
        };
        let (provided, invoked) = (bindings("provide")?, bindings("invoke")?);
        let links = process.inside().filter(|node| node.local() == "partnerLink");
        let links: Vec<_> = links.map(|link| link.word("name")).collect();
        for Binding { partner_link, .. } in provided.iter().chain(&invoked) {
            if !links.contains(&partner_link.as_str()) {
                let message = text!(
                    "{FILE} binds the partner link `{partner_link:.80}`, which the process does not have"
                );
                report.add(Code::Suspicious, span(process), message).suggest(partner_link, &links);
            }
        }
        let property = |name| {
            let found = entry.named(namespace, "property").find(|property| property.word("name") == name)?;
            Some(Text::from(trim(&found.text())))
        };
        let caller = property(CALLER).map(|name| mapping([("connection", literal(name))]));
        Ok(Self {
            folder: Some(folder),
            is_inactive: says("active", ["false", "0"]),
            is_retired: says("retired", ["true", "1"]),
            auth: caller.or(property(AUTH).filter(|auth| auth == "none").map(literal)),
            provided,
            invoked,
        })
    }
}
