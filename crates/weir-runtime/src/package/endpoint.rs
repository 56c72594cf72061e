//! A SOAP service of a package, and the flows that take its operations.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::Path;
use std::sync::Arc;

use weir_engine::Ending;
use weir_import::{Neighbours, bpel, read_xml};
use weir_model::{Code, Name, Report, Trigger, TriggerKind};
use weir_value::{Object, Text, Value, code, text};
use weir_xml::edit::Content;
use weir_xml::soap::{self, Envelope};
use weir_xml::wsdl::{BoundOperation, Part, Wsdl};
use weir_xml::xsd::Schemas;
use weir_xml::{Error, ErrorKind, Result, Xml, resolve};

use crate::neighbours::{Around, Listings};
use crate::{Reply, Version};

pub struct Endpoint {
    pub service: weir_xml::Name,
    /// Where in the package its WSDL is.
    pub file: Text,
    /// That file and all that it imports, by their paths.
    pub documents: BTreeMap<Text, Xml>,
    pub inlets: Vec<Inlet>,
    wsdl: Wsdl,
    schemas: Result<Schemas>,
}

/// An operation, with the trigger that takes it.
pub struct Inlet {
    pub bound: BoundOperation,
    pub version: Arc<Version>,
    pub position: usize,
}

fn wrong(message: Text) -> Error {
    Error::new(ErrorKind::Wsdl, message)
}

fn word(name: &Option<Name>) -> &str {
    name.as_ref().map_or("", |name| name)
}

impl Endpoint {
    /// Adds the `soap` triggers of the flow in the file at `path`. Locations in `files` start from the top.
    pub(crate) fn gather(
        endpoints: &mut BTreeMap<Text, Self>,
        version: &Arc<Version>,
        path: &str,
        files: &dyn Neighbours,
        report: &mut Report,
    ) {
        let triggers = version.file().flow.triggers.iter().enumerate();
        for (position, trigger) in triggers.filter(|(_, trigger)| trigger.kind == TriggerKind::Soap) {
            let (file, service) = (resolve(path, word(&trigger.wsdl)), word(&trigger.service));
            let endpoint = match endpoints.entry(service.into()) {
                Entry::Occupied(known) if known.get().file == file => Ok(known.into_mut()),
                Entry::Occupied(known) => Err(wrong(text!(
                    "{} has a service `{service}` too, and they would share one address",
                    known.get().file
                ))),
                Entry::Vacant(new) => Self::read(file, service, files).map(|endpoint| new.insert(endpoint)),
            };
            if let Err(error) = endpoint.and_then(|endpoint| endpoint.add(version, position, trigger)) {
                let span = trigger.operation.as_ref().map(|operation| operation.span).unwrap_or_default();
                report.add(Code::WrongValue, span, text!("{error}"));
            }
        }
    }

    /// Those of a flow that was read from a file, and is in no package.
    pub fn beside(version: &Arc<Version>, report: &mut Report) -> BTreeMap<Text, Self> {
        let (mut endpoints, listings) = (BTreeMap::new(), Listings::default());
        let files = Around { file: Path::new(version.file().source().name.as_str()), listings: &listings };
        Self::gather(&mut endpoints, version, "", &files, report);
        endpoints
    }

    fn read(file: Text, service: &str, files: &dyn Neighbours) -> Result<Self> {
        let mut documents = BTreeMap::new();
        let mut load = |location: &str| {
            let (_, xml) = read_xml(files, location)?;
            documents.insert(location.into(), xml.clone());
            Ok(xml)
        };
        let wsdl = Wsdl::read(&load(&file)?, &file, &mut load)?;
        let schemas = wsdl.schemas(&mut load);
        let port = wsdl.ports()?.into_iter().find(|port| port.service.local == service);
        let service = port
            .ok_or_else(|| wrong(text!("{file} has no service `{service}` with a SOAP 1.1 port")))?
            .service;
        Ok(Self { service, file, documents, inlets: Vec::new(), wsdl, schemas })
    }

    fn add(&mut self, version: &Arc<Version>, position: usize, trigger: &Trigger) -> Result<()> {
        let (wanted, operation) = (word(&trigger.port), word(&trigger.operation));
        let mut ports = self.wsdl.ports()?.into_iter();
        let port =
            ports.find(|port| port.service == self.service && (wanted.is_empty() || port.name == wanted));
        let port =
            port.ok_or_else(|| wrong(text!("`{}` has no SOAP 1.1 port `{wanted}`", self.service.local)))?;
        let new = Inlet {
            bound: self.wsdl.bound(&port.binding, operation)?,
            version: Arc::clone(version),
            position,
        };
        let looks_alike = |other: &&Inlet| {
            other.bound.request.signature() == new.bound.request.signature()
                && other.bound.action == new.bound.action
        };
        match self.inlets.iter().find(looks_alike) {
            // Two ports of one service may lead to the same place.
            Some(other)
                if Arc::ptr_eq(&other.version, version)
                    && other.trigger().signal_name() == trigger.signal_name() => {}
            Some(other) => {
                let (name, flow) = (&other.bound.operation.name, other.version.flow_id());
                return Err(wrong(text!(
                    "a request for `{operation}` cannot be told from one for `{name}`, which `{flow}` takes"
                )));
            }
            None => self.inlets.push(new),
        }
        Ok(())
    }

    /// The body's first element decides. Among operations that share it, the `SOAPAction` does.
    pub fn inlet_for(&self, envelope: &Envelope<'_>, action: &str) -> Result<&Inlet> {
        let first = envelope.body.first().map(|element| element.name());
        let fitting = self.inlets.iter().filter(|inlet| inlet.bound.request.signature() == first);
        fitting.min_by_key(|inlet| inlet.bound.action != action).ok_or_else(|| {
            let shown = |name: Option<&weir_xml::Name>| {
                name.map_or("an empty body".into(), |name| format!("<{:.200}>", name.to_string()))
            };
            let known: Vec<_> =
                self.inlets.iter().map(|inlet| shown(inlet.bound.request.signature())).collect();
            Error::new(
                ErrorKind::Soap,
                text!("no operation takes {}; there are {}", shown(first), known.join(", ")),
            )
        })
    }

    /// A request for a person to fill in.
    pub fn sample(&self, inlet: &Inlet) -> Result<Xml> {
        inlet.bound.request.sample(self.schemas.as_ref().map_err(Clone::clone)?)
    }
}

impl Inlet {
    pub fn trigger(&self) -> &Trigger {
        &self.version.file().flow.triggers[self.position]
    }

    /// The data of the signal: each part by its name.
    pub fn parts(&self, request: &Envelope<'_>) -> Result<Value> {
        Ok(self.bound.request.unpack(request)?.into_iter().collect::<Object>().into())
    }

    /// The envelope for a flow's reply, whose body has each part by its name.
    pub fn response(&self, Reply { fault, body, .. }: &Reply) -> Result<Xml> {
        let operation = &self.bound.operation;
        let texts: Vec<_> = body
            .as_object()
            .into_iter()
            .flat_map(Object::iter)
            .filter(|(_, value)| value.as_xml().is_none())
            .collect();
        let texts: Object = texts
            .into_iter()
            .filter_map(|(name, value)| Some((name, value.present()?.to_text().ok()?)))
            .collect();
        let content = |part: &Part| match body.get(&part.name)? {
            Value::Xml(xml) => Some(Content::Element(xml.root())),
            _ => texts.get(&part.name)?.as_str().map(Content::Text),
        };
        let Some(fault) = fault else {
            let layout = self
                .bound
                .response
                .as_ref()
                .ok_or_else(|| wrong(text!("`{}` is one-way", operation.name)))?;
            return layout.pack(&[], content);
        };
        let declared = operation.faults.iter().find(|(name, _)| name.local == *fault);
        let (name, message) =
            declared.ok_or_else(|| wrong(text!("`{}` has no fault `{fault}`", operation.name)))?;
        let detail = message.parts.iter().map(|part| match content(part) {
            Some(Content::Element(element)) => element.to_xml(),
            Some(Content::Text(text)) => Xml::element(part.element.clone(), text),
            None => Err(wrong(text!("the part `{}` has no value", part.name))),
        });
        soap::Fault {
            code: soap::name("Server"),
            reason: text!("{name}"),
            detail: detail.collect::<Result<_>>()?,
        }
        .to_xml()
    }
}

/// The answer to a request whose run has ended without a reply. Any XML in the error's data is the detail.
pub fn fault_of(ending: &Ending, with_message: bool) -> soap::Fault {
    let (code, message, data) = match ending {
        Ending::Failed(failure) => {
            (failure.fault().code().as_str(), failure.fault().message().as_str(), failure.fault().data())
        }
        Ending::Succeeded(_) => (code::MISSING_REPLY, "the run has ended without a reply", Value::NULL),
        Ending::Cancelled => ("cancelled", "the run was cancelled", Value::NULL),
    };
    let name = bpel::fault_name(code);
    let reason = if with_message && message != code { text!("{name}: {message}") } else { name.into() };
    soap::Fault { code: soap::name("Server"), reason, detail: xml_in(data) }
}

fn xml_in(value: &Value) -> Vec<Xml> {
    match value {
        Value::Xml(xml) => vec![xml.clone()],
        Value::List(items) => items.iter().flat_map(xml_in).collect(),
        Value::Object(members) => members.iter().flat_map(|(_, member)| xml_in(member)).collect(),
        _ => Vec::new(),
    }
}
