//! Checks flows and turns them into nodes. Each step type compiles itself, with the tools that are here.

mod formula;
mod names;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::{Arc, OnceLock};

pub(crate) use formula::{Cast, Formula, Setting, Target};
use names::Names;
use weir_model::{Callee, Catalog, Code, FlowFile, Name, Report, Span, Step};
use weir_value::{Text, text};

use crate::program::{CompiledFlow, FlowId, Node, NodeId, Site};
use crate::steps::{self, Op};
use crate::{Place, Program};

pub struct Compiled {
    /// `None` if any report has an error.
    pub program: Option<Program>,
    /// One for the flow, then one for each flow that it calls, directly or not.
    pub reports: Vec<Report>,
}

pub fn compile(entry: Arc<FlowFile>, catalog: &dyn Catalog) -> Compiled {
    let mut linker = Linker { catalog, ids: BTreeMap::new(), files: Vec::new(), nodes: Vec::new() };
    linker.include(entry);
    let (mut flows, mut reports) = (Vec::new(), Vec::new());
    while let Some(file) = linker.files.get(flows.len()).cloned() {
        let (flow, report) = Compiler::new(&mut linker, FlowId(flows.len()), &file).flow(file);
        flows.push(flow);
        reports.push(report);
    }
    let program = Program { nodes: linker.nodes, flows, vars: catalog.vars(), by_address: OnceLock::new() };
    Compiled { program: (!reports.iter().any(Report::has_errors)).then_some(program), reports }
}

/// What the flows of one program share.
struct Linker<'c> {
    catalog: &'c dyn Catalog,
    ids: BTreeMap<Text, FlowId>,
    /// Every flow met so far, compiled or not.
    files: Vec<Arc<FlowFile>>,
    nodes: Vec<Node>,
}

impl Linker<'_> {
    fn include(&mut self, file: Arc<FlowFile>) -> FlowId {
        *self.ids.entry(file.id()).or_insert_with(|| {
            self.files.push(file);
            FlowId(self.files.len() - 1)
        })
    }
}

/// Compiles one flow.
pub(crate) struct Compiler<'l, 'c> {
    linker: &'l mut Linker<'c>,
    /// The step being compiled.
    site: Arc<Site>,
    reads_input: bool,
    pub report: Report,
    pub names: Names,
    pub within: Within,
}

/// What encloses the step being compiled.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Within {
    pub a_loop: bool,
    /// A `sequence`, or a case of a `branch`.
    pub a_parent: bool,
    pub a_handler: bool,
    /// A handler or `finally`.
    pub the_end_of_a_try: bool,
}

pub(crate) enum Resolved {
    Service(&'static weir_model::Service),
    Flow(FlowId, Arc<FlowFile>),
}

impl<'l, 'c> Compiler<'l, 'c> {
    fn new(linker: &'l mut Linker<'c>, flow: FlowId, file: &FlowFile) -> Self {
        let place = Place { flow: file.id(), path: Text::new(), name: Some(file.id()), source: 0..0 };
        let site = Arc::new(Site { flow, place, type_name: "flow" });
        let (names, within) = Default::default();
        Self { linker, site, reads_input: false, report: file.report.clone(), names, within }
    }

    fn flow(mut self, file: Arc<FlowFile>) -> (CompiledFlow, Report) {
        let root = steps::compile_flow(&mut self, &file.flow);
        self.names.warn_of_unset(&file.flow.pipeline, &mut self.report);
        let results = self.names.results_since(0);
        let results = self.names.are_all_known().then_some(results);
        (CompiledFlow { file, root, reads_input: self.reads_input, results }, self.report)
    }

    /// Adds a node to the current step. No two of its nodes may have one `role`.
    pub(crate) fn add(&mut self, role: impl Into<Text>, op: impl Into<Op>) -> NodeId {
        let node = Node { op: op.into(), site: Arc::clone(&self.site), role: role.into(), is_traced: false };
        self.linker.nodes.push(node);
        NodeId(self.linker.nodes.len() as u32 - 1)
    }

    /// The steps under `key` of the current step, each on its own.
    pub(crate) fn steps(&mut self, key: impl Display, steps: &[Step]) -> Vec<NodeId> {
        steps
            .iter()
            .enumerate()
            .map(|(index, step)| self.step(format_args!("{key}[{index}]"), step))
            .collect()
    }

    /// The steps under `key` of the current step, to be run in order.
    pub(crate) fn block(&mut self, key: impl Display, steps: &[Step]) -> NodeId {
        let steps = self.steps(&key, steps);
        self.chain(key, steps)
    }

    /// Runs `nodes` in order, until one ends badly.
    pub(crate) fn chain(&mut self, role: impl Display, nodes: Vec<NodeId>) -> NodeId {
        match nodes[..] {
            [only] => only,
            _ => self.add(text!("{role}"), steps::Block::new(nodes)),
        }
    }

    pub(crate) fn step(&mut self, key: impl Display, step: &Step) -> NodeId {
        let outer = Arc::clone(&self.site);
        let place = Place {
            flow: outer.place.flow.clone(),
            path: if outer.place.path.is_empty() {
                text!("{key}")
            } else {
                text!("{}.{key}", outer.place.path)
            },
            name: step.common.name.as_ref().map(|name| name.value.clone()),
            source: step.span.range(),
        };
        self.site = Arc::new(Site { flow: outer.flow, place, type_name: step.kind.type_name() });
        let node = steps::compile_step(self, step);
        self.linker.nodes[node.0 as usize].is_traced = true;
        self.site = outer;
        node
    }

    /// Compiles with a change to what encloses the steps.
    pub(crate) fn inside<T>(
        &mut self,
        change: impl FnOnce(&mut Within),
        compile: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.within;
        change(&mut self.within);
        let compiled = compile(self);
        self.within = outer;
        compiled
    }

    /// The step being compiled, for a mistake that has no place of its own.
    pub(crate) fn span(&self) -> Span {
        self.site.place.source.clone().into()
    }

    pub(crate) fn resolve(&mut self, name: &Name) -> Option<Resolved> {
        let known =
            self.linker.ids.get(&name.value).map(|id| Callee::Flow(Arc::clone(&self.linker.files[id.0])));
        match known.or_else(|| self.linker.catalog.find(name)) {
            Some(Callee::Service(service)) => return Some(Resolved::Service(service)),
            Some(Callee::Flow(file)) => {
                return Some(Resolved::Flow(self.linker.include(Arc::clone(&file)), file));
            }
            Some(Callee::Ambiguous(files)) => {
                self.report
                    .add(Code::AmbiguousService, name.span, text!("more than one file defines `{name}`"))
                    .hint(text!("rename one of {}", files.join(", ")));
            }
            None => {
                let known = self.linker.catalog.names();
                let diagnostic = self.report.add(
                    Code::UnknownService,
                    name.span,
                    text!("no service or flow named `{name}`"),
                );
                if weir_value::nearest(name, &known).is_some() {
                    diagnostic.suggest(name, known);
                }
            }
        }
        None
    }
}
