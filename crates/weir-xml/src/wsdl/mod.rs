//! WSDL 1.1. A definition is read when it is asked for, so one that nobody uses cannot stand in the way.

mod binding;
mod layout;

pub use self::binding::BoundOperation;
pub use self::layout::Layout;
use crate::files::import;
use crate::namespace::{WSDL, WSDL_SOAP, XSD};
use crate::xsd::Schemas;
use crate::{Error, ErrorKind, Load, Name, Node, Result, Text, Xml, resolve, text};

/// Some WSDL files, with all that they import.
#[derive(Debug, Clone, Default)]
pub struct Wsdl {
    files: Vec<(Text, Xml)>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Message {
    pub name: Name,
    pub parts: Vec<Part>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Part {
    pub name: Text,
    /// The element that holds its value. For a part with a type, it is named after the part.
    pub element: Name,
    pub of_type: Option<Name>,
}

/// An operation of a port type.
#[derive(Debug, Clone, PartialEq)]
pub struct Operation {
    pub name: Text,
    pub input: Message,
    pub output: Option<Message>,
    /// Each is named in the namespace of the port type.
    pub faults: Vec<(Name, Message)>,
}

/// A port with a SOAP 1.1 address.
#[derive(Debug, Clone, PartialEq)]
pub struct Port {
    pub service: Name,
    pub name: Text,
    pub binding: Name,
    pub address: Text,
}

impl Port {
    pub fn full_name(&self) -> Text {
        text!("{}/{}", self.service.local, self.name)
    }

    /// Its own name, unless another service has a port of that name.
    pub fn name_among(&self, all: &[Self]) -> Text {
        let has_namesake = all.iter().any(|other| other.name == self.name && other.service != self.service);
        if has_namesake { self.full_name() } else { self.name.clone() }
    }
}

/// A child of `definitions`.
#[derive(Debug, Clone)]
pub struct Definition<'a> {
    /// The local part is empty if it has no `name`.
    pub name: Name,
    pub node: Node<'a>,
    pub file: &'a str,
}

impl<'a> Definition<'a> {
    fn read<T>(&self, read: impl FnOnce(Node<'a>) -> Result<T>) -> Result<T> {
        read(self.node).map_err(|error| error.at(self.node).in_file(self.file))
    }
}

fn wrong(message: Text) -> Error {
    Error::new(ErrorKind::Wsdl, message)
}

fn required<'a>(node: Node<'a>, attribute: &str) -> Result<&'a str> {
    node.attribute(attribute).ok_or_else(|| wrong(text!("<{}> needs `{attribute}`", node.local())).at(node))
}

fn reference(node: Node<'_>, attribute: &str) -> Result<Name> {
    node.resolve(required(node, attribute)?).map_err(|error| error.of_kind(ErrorKind::Wsdl))
}

impl Wsdl {
    pub fn read(xml: &Xml, file: &str, load: Load<'_>) -> Result<Self> {
        let mut wsdl = Self::default();
        wsdl.add(xml, file, load).map(|()| wsdl)
    }

    /// Adds a WSDL or a schema, unless that file is there already.
    pub fn add(&mut self, xml: &Xml, file: &str, load: Load<'_>) -> Result<()> {
        let root = xml.root();
        if self.has(file) {
            return Ok(());
        } else if !root.is(WSDL, "definitions") && !root.is(XSD, "schema") {
            return Err(wrong(text!("<{:.200}> is not WSDL 1.1", root.name().to_string()))
                .at(root)
                .in_file(file));
        }
        self.files.push((file.into(), xml.clone()));
        let follow = |node: Node<'_>| {
            let location = resolve(file, required(node, "location")?);
            if self.has(&location) {
                return Ok(());
            }
            let other = import(load, &location, node, self.files.len())?;
            crate::deeper(|| self.add(&other, &location, load))
        };
        root.named(WSDL, "import").try_for_each(follow).map_err(|error| error.in_file(file))
    }

    fn has(&self, file: &str) -> bool {
        self.files.iter().any(|(known, _)| known == file)
    }

    pub fn files(&self) -> &[(Text, Xml)] {
        &self.files
    }

    pub fn schemas(&self, load: Load<'_>) -> Result<Schemas> {
        Schemas::compile(&self.files, load)
    }

    /// Those of one kind in every file, which is also how to find extensions.
    pub fn definitions(&self, namespace: &str, kind: &str) -> impl Iterator<Item = Definition<'_>> {
        self.files.iter().flat_map(move |(file, xml)| {
            let target = xml.root().attribute("targetNamespace").unwrap_or_default();
            let define = move |node| Definition {
                node,
                file,
                name: Name::new(target, Node::attribute(node, "name").unwrap_or_default()),
            };
            xml.root().named(namespace, kind).map(define)
        })
    }

    fn find(&self, kind: &str, name: &Name) -> Result<Definition<'_>> {
        let found = self.definitions(WSDL, kind).find(|definition| definition.name == *name);
        found.ok_or_else(|| wrong(text!("there is no {kind} `{:.200}`", name.to_string())))
    }

    pub fn message(&self, name: &Name) -> Result<Message> {
        let part = |node: Node<'_>| {
            let name = Text::from(required(node, "name")?);
            Ok(match node.attribute("element") {
                Some(_) => Part { name, element: reference(node, "element")?, of_type: None },
                None => Part {
                    element: Name::new("", name.clone()),
                    name,
                    of_type: Some(reference(node, "type")?),
                },
            })
        };
        let parts = self.find("message", name)?.read(|node| node.named(WSDL, "part").map(part).collect())?;
        Ok(Message { name: name.clone(), parts })
    }

    pub fn operation_names(&self, port_type: &Name) -> Result<Vec<&str>> {
        self.find("portType", port_type)?
            .read(|node| node.named(WSDL, "operation").map(|each| required(each, "name")).collect())
    }

    pub fn operation(&self, port_type: &Name, name: &str) -> Result<Operation> {
        self.find("portType", port_type)?.read(|node| {
            let node = operation_in(node, name)?;
            let message =
                |node: Node<'_>| self.message(&reference(node, "message")?).map_err(|error| error.at(node));
            let fault =
                |node| Ok((Name::new(port_type.namespace.clone(), required(node, "name")?), message(node)?));
            let first = node.elements().find(|first| first.is(WSDL, "input") || first.is(WSDL, "output"));
            let input = first.filter(|first| first.local() == "input");
            Ok(Operation {
                name: name.into(),
                input: message(
                    input.ok_or_else(|| wrong(text!("`{name}` must start with an input")).at(node))?,
                )?,
                output: node.named(WSDL, "output").next().map(message).transpose()?,
                faults: node.named(WSDL, "fault").map(fault).collect::<Result<_>>()?,
            })
        })
    }

    pub fn ports(&self) -> Result<Vec<Port>> {
        let mut ports = Vec::new();
        for service in self.definitions(WSDL, "service") {
            for address in service.node.named(WSDL, "port").flat_map(|port| port.named(WSDL_SOAP, "address"))
            {
                let port = address.parent().unwrap_or(address);
                ports.push(service.read(|_| {
                    Ok(Port {
                        service: service.name.clone(),
                        name: required(port, "name")?.into(),
                        binding: reference(port, "binding")?,
                        address: required(address, "location")?.into(),
                    })
                })?);
            }
        }
        Ok(ports)
    }

    pub fn port_type_of(&self, binding: &Name) -> Result<Name> {
        self.find("binding", binding)?.read(|node| reference(node, "type"))
    }
}

/// In a port type or a binding.
fn operation_in<'a>(parent: Node<'a>, name: &str) -> Result<Node<'a>> {
    let all = || parent.named(WSDL, "operation");
    let mut named = all().filter(|node| node.attribute("name") == Some(name));
    match (named.next(), named.next()) {
        (Some(only), None) => Ok(only),
        (_, Some(second)) => Err(wrong(text!("overloading, as of `{name}`, is not supported")).at(second)),
        (None, None) => {
            let names: Vec<_> = all().filter_map(|node| node.attribute("name")).take(20).collect();
            Err(wrong(text!("there is no operation `{name:.80}`; there are {}", names.join(", "))))
        }
    }
}
