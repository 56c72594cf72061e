//! A compiled flow, with every flow that it calls.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use weir_model::{FlowFile, Service, Source};
use weir_value::{Object, Text, Value, text};

use crate::Place;
use crate::admission::Keys;
use crate::steps::Op;

#[derive(Debug)]
pub struct Program {
    pub(crate) nodes: Vec<Node>,
    /// The flow that a run starts with comes first.
    pub(crate) flows: Vec<CompiledFlow>,
    pub(crate) flow_ids: BTreeMap<Text, FlowId>,
    /// The services that it calls and that are not built in.
    pub(crate) defined: BTreeMap<&'static str, &'static Service>,
    pub(crate) vars: Value,
    pub(crate) reads_request: bool,
    pub(crate) has_scripts: bool,
    pub(crate) by_address: OnceLock<BTreeMap<Text, NodeId>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct NodeId(pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct FlowId(pub usize);

/// One operation. A step is its own operation, inside one more for each of `timeout`, `retry` and so on.
#[derive(Debug)]
pub(crate) struct Node {
    pub op: Op,
    pub site: Arc<Site>,
    /// Which of its step's nodes this is.
    pub role: Text,
    /// Whether it is the outermost node of a step, whose end a trace reports.
    pub is_traced: bool,
    /// Whether it is made only of `map` steps and their conditions, and needs no frame around it.
    pub is_instant: bool,
}

/// The step that a node belongs to.
#[derive(Debug)]
pub struct Site {
    pub(crate) flow: FlowId,
    pub place: Place,
    pub type_name: &'static str,
    /// What an `invoke` step calls, as it is written.
    pub service: Option<Text>,
}

#[derive(Debug)]
pub(crate) struct CompiledFlow {
    /// What a [`Place`] calls it.
    pub label: Text,
    pub file: Arc<FlowFile>,
    pub root: NodeId,
    /// Only a flow that no other names outright can be broken in a program.
    pub is_broken: bool,
    /// Whether the input must be kept, for `$$.input`.
    pub reads_input: bool,
    /// The names that it gives a value of its own, if that can be known.
    pub results: Option<Vec<Text>>,
    pub keys: Keys,
    /// `$$.vars`
    pub vars: Value,
}

impl Node {
    /// Names the node in saved runs. Unlike its id, this depends on the flow alone, not on the compiler.
    pub(crate) fn address(&self) -> Text {
        text!("{} {}#{}", self.site.place.flow, self.site.place.path, self.role)
    }
}

impl Program {
    /// The text of the flow that a [`Place`] names.
    pub fn source(&self, flow: &str) -> Option<&Source> {
        self.flows.iter().find(|known| known.label == flow).map(|found| &**found.file.source())
    }

    /// The sound flows that it is made of, the first one first. Each comes with whether it is the one that
    /// its id means here; any other is called by its file's name.
    pub fn files(&self) -> impl Iterator<Item = (&Arc<FlowFile>, bool)> {
        let sound = self.flows.iter().enumerate().filter(|(_, flow)| !flow.is_broken);
        sound.map(|(id, flow)| (&flow.file, self.flow_ids.get(&flow.file.id()) == Some(&FlowId(id))))
    }

    /// The services that it calls and that are not built in.
    pub fn defined_services(&self) -> impl Iterator<Item = &'static Service> {
        self.defined.values().copied()
    }

    pub fn defined_service(&self, name: &str) -> Option<&'static Service> {
        self.defined.get(name).copied()
    }

    /// Each step, state and stage of its flows, once.
    pub fn steps(&self) -> impl Iterator<Item = &Site> {
        let mut seen = BTreeSet::new();
        let sites = self.nodes.iter().map(|node| &*node.site);
        sites.filter(move |&site| !site.place.path.is_empty() && seen.insert((site.flow.0, &site.place.path)))
    }

    /// With these in place of any variables of the same name, whether a flow's or the project's.
    #[must_use]
    pub fn with_vars(mut self, given: &Object) -> Self {
        for flow in &mut self.flows {
            let mut vars = flow.vars.as_object().cloned().unwrap_or_default();
            given.iter().for_each(|(name, value)| vars.insert(name, value));
            flow.vars = vars.into();
        }
        self
    }

    pub fn vars(&self) -> &Value {
        &self.vars
    }

    /// Whether anything reads `$$.request`.
    pub fn reads_request(&self) -> bool {
        self.reads_request
    }

    /// A script cannot pause, so a turn with one may be long.
    pub fn has_scripts(&self) -> bool {
        self.has_scripts
    }

    pub(crate) fn node_at(&self, address: &str) -> Option<NodeId> {
        let index = || (0..).zip(&self.nodes).map(|(id, node)| (node.address(), NodeId(id))).collect();
        self.by_address.get_or_init(index).get(address).copied()
    }
}

impl Index<NodeId> for Program {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl Index<FlowId> for Program {
    type Output = CompiledFlow;

    fn index(&self, id: FlowId) -> &CompiledFlow {
        &self.flows[id.0]
    }
}
