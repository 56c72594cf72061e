//! A flow with all that it calls, fixed as it was when it was deployed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use weir_engine::Program;
use weir_import::nexus;
use weir_model::{Callee, Catalog, Field, FlowFile, Name, Report, Service, Source, Span, Trigger, document};
use weir_value::{Object, Text, Value, text};

pub struct Version {
    id: Text,
    flow_id: Text,
    file: Arc<FlowFile>,
    program: Arc<Program>,
    /// A [`Bundle`].
    stored: Vec<u8>,
}

/// Enough to compile the same program again, with no folder and no importer.
#[derive(Serialize, Deserialize)]
struct Bundle {
    /// The first is the one that a run starts with.
    files: Vec<BundledFile>,
    vars: Value,
    /// The definitions of the services that are not built in.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    services: Vec<Value>,
}

#[derive(Serialize, Deserialize)]
struct BundledFile {
    name: Text,
    /// A Weir flow, whatever the name suggests.
    text: String,
    is_called_by_id: bool,
    /// A package gives its flows its own name, whatever their text says.
    #[serde(default)]
    namespace: Option<Text>,
    /// In YAML, if other files of the project have changed them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    triggers: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("a stored version of a flow cannot be used: {0}")]
pub(crate) struct Unusable(Text);

impl Version {
    pub fn new(program: Program) -> Self {
        let files = program.files().map(|(file, is_called_by_id)| BundledFile {
            name: file.source().name.clone(),
            // An imported flow is kept as it was translated, so a change to its importer cannot move its steps.
            text: translation(file).unwrap_or_else(|| file.source().text.clone()),
            is_called_by_id,
            namespace: file
                .flow
                .namespace
                .as_ref()
                .filter(|name| name.span.is_nowhere())
                .map(|name| name.value.clone()),
            triggers: changed_triggers(file),
        });
        let services =
            program.defined_services().filter_map(|service| Some(service.definition?.data.clone()));
        let bundle =
            Bundle { files: files.collect(), vars: program.vars().clone(), services: services.collect() };
        let stored = weir_value::encode(&bundle);
        Self::of(program, stored)
    }

    pub(crate) fn restore(stored: Vec<u8>) -> Result<Self, Unusable> {
        let Bundle { files, vars, services } =
            rmp_serde::from_slice(&stored).map_err(|error| Unusable(text!("{error}")))?;
        let parse = |file: BundledFile| {
            let mut parsed = FlowFile::parse(Source::new(file.name, &file.text));
            parsed.flow.namespace =
                file.namespace.map(|name| Name::new(name, Span::NOWHERE)).or(parsed.flow.namespace);
            if let Some(triggers) = file.triggers {
                let mut report = Report::new(Arc::new(Source::new("", &triggers)));
                let node = document::parse(&mut report).unwrap_or_default();
                let read = Vec::<Trigger>::read(&node, &mut report);
                parsed.flow.triggers = read.iter().map(|trigger| nexus::detached(trigger, &report)).collect();
            }
            (Arc::new(parsed), file.is_called_by_id)
        };
        let services = services.into_iter().map(weir_services::openapi::service).collect();
        let catalog = Closed { files: files.into_iter().map(parse).collect(), services, vars };
        let (first, _) = catalog.files.first().ok_or_else(|| Unusable("it is empty".into()))?;
        let program = weir_engine::compile(Arc::clone(first), &catalog).program;
        let broken = || Unusable(text!("`{}` has errors in this version of Weir", first.id()));
        program.map(|program| Self::of(program, stored)).ok_or_else(broken)
    }

    fn of(program: Program, stored: Vec<u8>) -> Self {
        let file = Arc::clone(program.files().next().expect("a program starts with a sound flow").0);
        Self {
            id: hex::encode(&Sha256::digest(&stored)[..10]).into(),
            flow_id: file.id(),
            file,
            program: Arc::new(program),
            stored,
        }
    }

    /// Changes with the text of any of its flows, with the operations that they call, and with the project's `vars`.
    pub fn id(&self) -> &Text {
        &self.id
    }

    pub fn flow_id(&self) -> &Text {
        &self.flow_id
    }

    pub fn file(&self) -> &FlowFile {
        &self.file
    }

    pub fn is_durable(&self) -> bool {
        self.file.flow.durable != Some(false)
    }

    /// Another product's flow as a Weir flow.
    pub fn translation(&self) -> Option<String> {
        translation(&self.file)
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    /// The keys that a flow holds, and those of its triggers' signals, are apart from all other flows'.
    pub(crate) fn stored_key(&self, signal: &Text, key: &Text) -> Text {
        let is_own = self.file.flow.triggers.iter().any(|trigger| trigger.signal_name() == Some(signal));
        if is_own || signal.is_empty() { text!("{}\n{key}", self.flow_id) } else { key.clone() }
    }

    pub(crate) fn stored(&self) -> &[u8] {
        &self.stored
    }
}

/// A translation has them as they are, but a flow's own text may not.
fn changed_triggers(file: &FlowFile) -> Option<String> {
    let Source { name, text } = &**file.source();
    let has_others = || FlowFile::parse(Source::new(name, text)).flow.triggers != file.flow.triggers;
    let is_changed = !file.flow.triggers.is_empty() && translation(file).is_none() && has_others();
    is_changed.then(|| document::to_yaml(&file.flow.triggers.write()))
}

/// `None` if the file's own text is a Weir flow.
pub(crate) fn translation(file: &FlowFile) -> Option<String> {
    let Source { name, text } = &**file.source();
    let is_yaml = name.ends_with(".yaml") || name.ends_with(".yml");
    let is_own = is_yaml || FlowFile::parse(Source::new(name, text)).flow == file.flow;
    (!is_own).then(|| document::to_yaml(&file.flow.write()))
}

/// Flows that can call only each other.
pub(crate) struct Closed {
    files: Vec<(Arc<FlowFile>, bool)>,
    services: Vec<&'static Service>,
    vars: Value,
}

impl Closed {
    pub(crate) fn of(files: impl Iterator<Item = Arc<FlowFile>>) -> Self {
        Self {
            files: files.map(|file| (file, true)).collect(),
            services: Vec::new(),
            vars: Object::new().into(),
        }
    }

    fn called_by_id(&self) -> impl Iterator<Item = &Arc<FlowFile>> {
        self.files.iter().filter_map(|(file, is_called_by_id)| is_called_by_id.then_some(file))
    }
}

impl Catalog for Closed {
    fn find(&self, name: &str) -> Option<Callee> {
        let flow = || self.called_by_id().find(|file| file.id() == name).cloned().map(Callee::Flow);
        let defined = self.services.iter().copied().find(|service| service.name == name);
        defined.map(Callee::Service).or_else(flow).or_else(|| weir_services::find(name).map(Callee::Service))
    }

    fn find_beside(&self, caller: &Source, stem: &str) -> Option<Arc<FlowFile>> {
        let at = |path: PathBuf| {
            self.files.iter().find(|(file, _)| Path::new(file.source().name.as_str()) == path)
        };
        crate::project::paths_beside(caller, stem).find_map(at).map(|(file, _)| Arc::clone(file))
    }

    fn names(&self) -> Vec<Text> {
        self.called_by_id().map(|file| file.id()).collect()
    }

    fn vars(&self) -> Value {
        self.vars.clone()
    }
}
