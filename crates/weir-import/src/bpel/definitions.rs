//! What a process imports: its WSDL, its schemas, and BPEL's additions to WSDL.

use std::collections::BTreeMap;

use weir_model::Report;
use weir_value::{Text, text};
use weir_xml::namespace::{WSDL, XSD};
use weir_xml::wsdl::{Port, Wsdl};
use weir_xml::xsd::Schemas;
use weir_xml::{Error, ErrorKind, Name, Node, Result, Xml, resolve};

use super::descriptor::Descriptor;
use super::element::{Element, Rules};
use crate::Neighbours;

/// The namespaces of the standard and of its drafts.
const LINK_TYPES: [&str; 2] =
    ["http://docs.oasis-open.org/wsbpel/2.0/plnktype", "http://schemas.xmlsoap.org/ws/2004/03/partner-link/"];
const PROPERTIES: [&str; 2] = ["http://docs.oasis-open.org/wsbpel/2.0/varprop", super::DRAFT];

/// Locations are relative to the process.
pub(super) struct Files<'n> {
    neighbours: &'n dyn Neighbours,
    /// The WSDL and the schemas that have been loaded.
    pub texts: BTreeMap<Text, Text>,
}

impl<'n> Files<'n> {
    pub(super) fn new(neighbours: &'n dyn Neighbours) -> Self {
        Self { neighbours, texts: BTreeMap::new() }
    }

    pub(super) fn parse(&self, location: &str) -> Result<(Text, Xml)> {
        crate::read_xml(self.neighbours, location)
    }

    fn load(&mut self, location: &str) -> Result<Xml> {
        let (text, xml) = self.parse(location)?;
        self.texts.insert(location.into(), text);
        Ok(xml)
    }
}

pub(super) struct Definitions {
    pub wsdl: Wsdl,
    /// A process that validates nothing can do without them.
    pub schemas: Result<Schemas>,
    pub ports: Vec<Port>,
}

/// What an alias is for: `messageType`, `element` or `type`, with its name.
pub(super) type Subject<'s> = (&'static str, &'s Name);

#[derive(Clone, Copy)]
pub(super) struct Alias<'a> {
    pub part: &'a str,
    pub query: Option<Node<'a>>,
}

impl Definitions {
    pub(super) fn read(
        process: Node<'_>,
        descriptor: &Descriptor,
        files: &mut Files<'_>,
        report: &mut Report,
    ) -> Option<Self> {
        let mut wsdl = Wsdl::default();
        for import in process.all("import").filter(|import| !import.word("location").is_empty()) {
            let location = resolve("", import.word("location"));
            let added = add(&mut wsdl, &location, files);
            if let Some(target) =
                report.accept(import, "", added).filter(|target| target != import.word("namespace"))
            {
                report.warn(
                    import,
                    "SA00011",
                    text!("the namespace of {location} is `{target}`, and not the import's"),
                );
            }
        }
        // ODE reads every WSDL of a package, so the services need not be among those that are imported.
        let ports = wsdl.ports().unwrap_or_default();
        let mut bound = descriptor.provided.iter().chain(&descriptor.invoked);
        if bound.any(|binding| ports.iter().all(|port| port.service != binding.service)) {
            let folder = descriptor.folder.unwrap_or_default();
            for name in files.neighbours.names_in(folder).iter().filter(|name| name.ends_with(".wsdl")) {
                report.accept(process, "", add(&mut wsdl, &text!("{folder}{name}"), files));
            }
        }
        let (ports, schemas) =
            (report.accept(process, "", wsdl.ports())?, wsdl.schemas(&mut |file| files.load(file)));
        match &schemas {
            _ if report.has_errors() => return None,
            Err(error) if matches!(error.kind(), ErrorKind::Schema | ErrorKind::Unsupported) => {
                report.warn(
                    process,
                    "",
                    text!("the schemas cannot be used, so their types all count as complex: {error}"),
                );
            }
            Err(error) => report.accept(process, "", Err(error.clone()))?,
            Ok(_) => {}
        }
        Some(Self { wsdl, schemas, ports })
    }

    /// The built-in type that a simple type derives from. `None` for a complex one.
    pub(super) fn builtin_of(&self, name: &Name) -> Result<Option<Text>> {
        match &self.schemas {
            Ok(schemas) => Ok(schemas.builtin_of(name)?.map(Text::from)),
            Err(_) => Ok((name.namespace == XSD && name.local != "anyType").then(|| name.local.clone())),
        }
    }

    pub(super) fn port_type(&self, link_type: &Name, role: &str) -> Result<Name> {
        let found = self.extension(LINK_TYPES, "partnerLinkType", link_type)?;
        let role = found
            .elements()
            .find(|known| known.local() == "role" && known.word("name") == role)
            .ok_or_else(|| {
                Error::new(ErrorKind::Wsdl, text!("the partner link type `{link_type}` has no role `{role}`"))
            })?;
        role.resolve(role.word("portType"))
    }

    /// The built-in type by which the property's values compare.
    pub(super) fn property_type(&self, name: &Name) -> Result<Text> {
        let property = self.extension(PROPERTIES, "property", name)?;
        let declared = property.attribute("type").map(|written| self.builtin_of(&property.resolve(written)?));
        Ok(declared.transpose()?.flatten().unwrap_or("token".into()))
    }

    pub(super) fn alias(&self, property: &Name, (kind, subject): Subject<'_>) -> Result<Alias<'_>> {
        let names = |node: Node<'_>, attribute, name: &Name| {
            node.resolve(node.word(attribute)).is_ok_and(|found| found == *name)
        };
        let mut aliases = PROPERTIES
            .into_iter()
            .flat_map(|namespace| self.wsdl.definitions(namespace, "propertyAlias"))
            .map(|found| found.node);
        let found =
            aliases.find(|&alias| names(alias, "propertyName", property) && names(alias, kind, subject));
        let alias = found.ok_or_else(|| {
            Error::new(ErrorKind::Wsdl, text!("no alias finds the property `{property}` in `{subject}`"))
        })?;
        Ok(Alias { part: alias.word("part"), query: alias.elements().find(|query| query.local() == "query") })
    }

    /// The file that defines the port's service.
    pub(super) fn file_of(&self, port: &Port) -> &str {
        self.wsdl
            .definitions(WSDL, "service")
            .find(|service| service.name == port.service)
            .map_or("", |service| service.file)
    }

    fn extension(&self, namespaces: [&str; 2], kind: &str, name: &Name) -> Result<Node<'_>> {
        let mut all = namespaces.into_iter().flat_map(|namespace| self.wsdl.definitions(namespace, kind));
        all.find(|definition| definition.name == *name)
            .map(|found| found.node)
            .ok_or_else(|| Error::new(ErrorKind::Wsdl, text!("there is no {kind} `{name}`")))
    }
}

/// Gives the file's target namespace.
fn add(wsdl: &mut Wsdl, location: &str, files: &mut Files<'_>) -> Result<Text> {
    let xml = files.load(location)?;
    wsdl.add(&xml, location, &mut |file| files.load(file)).map(|()| xml.root().word("targetNamespace").into())
}
