//! Checks flows and turns them into nodes. Each step type compiles itself, with the tools that are here.

mod connections;
mod formula;
mod links;
mod names;
mod order;
mod usage;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::sync::{Arc, OnceLock};

pub(crate) use formula::{AtLeastOne, Cast, Formula, Setting, Target};
use links::Links;
pub(crate) use links::{Ends, Fence, LinkRef};
use names::Names;
use usage::Usage;
use weir_model::step::Kind;
use weir_model::{Callee, Catalog, Code, Flow, FlowFile, Name, Report, Role, Service, Span, Step, Trigger};
use weir_value::{Key, Text, Value, text};

use crate::admission::Keys;
use crate::program::{CompiledFlow, FlowId, Node, NodeId, Site};
use crate::steps::{self, Op};
use crate::{Place, Program};

/// Starts the name of a flow that is called by its file's name.
const BESIDE: &str = "./";

pub struct Compiled {
    /// `None` if any report has an error.
    pub program: Option<Program>,
    /// One for the flow, then one for each flow that it calls, directly or not.
    pub reports: Vec<Report>,
}

impl Compiled {
    /// The error has a line for each diagnostic.
    pub fn into_program(self) -> Result<Program, String> {
        self.program.ok_or_else(|| self.reports.iter().map(Report::to_string).collect())
    }
}

pub fn compile(entry: Arc<FlowFile>, catalog: &dyn Catalog) -> Compiled {
    let (ids, namesakes, files, flows, nodes, defined) = Default::default();
    let mut linker = Linker {
        catalog,
        ids,
        namesakes,
        files,
        flows,
        nodes,
        defined,
        has_computed_call: false,
        reads_request: false,
    };
    linker.include(entry);
    let reports = linker.compile_included();
    if reports.iter().any(Report::has_errors) {
        return Compiled { program: None, reports };
    }
    // Any flow may be called, but a broken one is an error only for the run that does call it.
    if linker.has_computed_call {
        for name in catalog.names() {
            if let Some(Callee::Flow(file)) = catalog.find(&name) {
                linker.include(file);
            }
        }
        linker.compile_included();
    }
    let Linker { ids: flow_ids, flows, nodes, defined, reads_request, .. } = linker;
    let has_scripts = nodes.iter().any(|node| matches!(node.op, Op::Script(_)));
    let program = Program {
        nodes,
        flows,
        flow_ids,
        defined,
        vars: catalog.vars(),
        reads_request,
        has_scripts,
        by_address: OnceLock::new(),
    };
    Compiled { program: Some(program), reports }
}

/// What the flows of one program share.
struct Linker<'c> {
    catalog: &'c dyn Catalog,
    /// The flows that are called by their id.
    ids: BTreeMap<Text, FlowId>,
    /// The flows that have each id. Those that are called by their file's name may share one.
    namesakes: BTreeMap<Text, Vec<FlowId>>,
    /// Every flow met so far, compiled or not.
    files: Vec<Arc<FlowFile>>,
    flows: Vec<CompiledFlow>,
    nodes: Vec<Node>,
    defined: BTreeMap<&'static str, &'static Service>,
    has_computed_call: bool,
    reads_request: bool,
}

impl Linker<'_> {
    /// Compiles the flows that are waiting, and those that they call.
    fn compile_included(&mut self) -> Vec<Report> {
        let mut reports = Vec::new();
        while let Some(file) = self.files.get(self.flows.len()).cloned() {
            let id = FlowId(self.flows.len());
            let (flow, report) = Compiler::new(self, id, &file).flow(file);
            self.flows.push(flow);
            reports.push(report);
        }
        reports
    }

    fn include(&mut self, file: Arc<FlowFile>) -> FlowId {
        let id = file.id();
        let flow = self.ids.get(&id).copied().unwrap_or_else(|| self.include_file(file));
        *self.ids.entry(id).or_insert(flow)
    }

    fn include_file(&mut self, file: Arc<FlowFile>) -> FlowId {
        let namesakes = self.namesakes.entry(file.id()).or_default();
        let known = namesakes.iter().find(|known| self.files[known.0].source().name == file.source().name);
        known.copied().unwrap_or_else(|| {
            self.files.push(file);
            *namesakes.push_mut(FlowId(self.files.len() - 1))
        })
    }

    /// What places and saved runs call a flow: its id or, if another flow had that first, its file.
    fn label(&self, flow: FlowId) -> Text {
        let file = &self.files[flow.0];
        if self.namesakes[&file.id()][0] == flow { file.id() } else { file.source().name.clone() }
    }
}

fn with_own_vars(flow: &Flow, of_project: Value) -> Value {
    if flow.vars.is_empty() {
        return of_project;
    }
    let mut vars = of_project.as_object().cloned().unwrap_or_default();
    flow.vars.iter().for_each(|(name, node)| vars.insert(&name.value, node.to_value()));
    vars.into()
}

/// Compiles one flow.
pub(crate) struct Compiler<'l, 'c> {
    linker: &'l mut Linker<'c>,
    /// The step being compiled.
    site: Arc<Site>,
    reads_input: bool,
    /// Whether `$$.step` has been read since the last node was added.
    has_read_step: bool,
    pub report: Report,
    pub names: Names,
    pub links: Links,
    pub usage: Usage,
    /// The component of a stream that is being compiled.
    pub component: Option<Text>,
    /// If somebody wants them: the paths of the pipeline that are looked at.
    pub paths_read: Option<Vec<Vec<Key>>>,
    pub within: Within,
    /// The names of the steps so far that have an `undo`.
    pub undoable: BTreeSet<Text>,
}

/// What encloses the step being compiled.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Within {
    pub a_loop: bool,
    /// A `sequence`, or a case of a `branch`.
    pub a_parent: bool,
    pub a_handler: bool,
    pub a_component: bool,
    pub an_undo: bool,
    /// A handler, `finally`, or the `undo` of a scope.
    pub may_compensate: bool,
    pub suppressed_join_failure: bool,
}

/// A step, or a named piece of one such as a state, that traces and errors can point at.
pub(crate) struct Part<'m> {
    pub type_name: &'static str,
    pub name: Option<&'m Name>,
    pub span: Span,
    pub service: Option<&'m Name>,
}

impl<'m> Part<'m> {
    pub(crate) fn of(step: &'m Step) -> Self {
        let service = if let Kind::Invoke(invoke) = &step.kind { Some(&invoke.service) } else { None };
        Self { type_name: step.kind.type_name(), name: step.common.name.as_ref(), span: step.span, service }
    }
}

pub(crate) enum Resolved {
    Service(&'static Service),
    Flow(FlowId, Arc<FlowFile>),
}

impl<'l, 'c> Compiler<'l, 'c> {
    fn new(linker: &'l mut Linker<'c>, flow: FlowId, file: &FlowFile) -> Self {
        let place = Place {
            flow: linker.label(flow),
            path: Text::new(),
            name: Some(file.id()),
            component: None,
            source: 0..0,
        };
        let site = Arc::new(Site { flow, place, type_name: "flow", service: None });
        let (names, links, usage, component, paths_read, within) = Default::default();
        Self {
            linker,
            site,
            reads_input: false,
            has_read_step: false,
            report: file.report.clone(),
            names,
            links,
            usage,
            component,
            paths_read,
            within,
            undoable: BTreeSet::new(),
        }
    }

    fn flow(mut self, file: Arc<FlowFile>) -> (CompiledFlow, Report) {
        for (name, types) in file.flow.triggers.iter().filter_map(Trigger::watched_connection) {
            self.check_connection(name, &types, false);
        }
        let keys = Keys::compile(&mut self, &file.flow);
        let root = steps::compile_flow(&mut self, &file.flow);
        self.names.warn_of_unset(&file.flow, &mut self.report);
        let results = self.names.results_since(0);
        let results = self.names.are_all_known().then_some(results);
        let is_broken = self.report.has_errors();
        let label = self.site.place.flow.clone();
        let vars = with_own_vars(&file.flow, self.linker.catalog.vars());
        (
            CompiledFlow { label, file, root, is_broken, reads_input: self.reads_input, results, keys, vars },
            self.report,
        )
    }

    /// Adds a node to the current step. No two of its nodes may have one `role`.
    pub(crate) fn add(&mut self, role: impl Into<Text>, op: impl Into<Op>) -> NodeId {
        let op = op.into();
        // `$$.step` is worked out from the frames, which whoever does a node at once may not have pushed.
        let reads_step = std::mem::take(&mut self.has_read_step);
        let is_instant = !reads_step && op.is_instant(|child| self.linker.nodes[child.0 as usize].is_instant);
        self.usage.ties += usize::from(reads_step || op.needs_its_run());
        let node = Node { op, is_instant, site: Arc::clone(&self.site), role: role.into(), is_traced: false };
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
        let node = self.part(key, Part::of(step), |compiler| steps::compile_step(compiler, step));
        self.traced(node)
    }

    /// Compiles what stands under `key` of the current step as a place of its own.
    pub(crate) fn part<T>(
        &mut self,
        key: impl Display,
        part: Part<'_>,
        compile: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = Arc::clone(&self.site);
        let place = Place {
            flow: outer.place.flow.clone(),
            path: if outer.place.path.is_empty() {
                text!("{key}")
            } else {
                text!("{}.{key}", outer.place.path)
            },
            name: part.name.map(|name| name.value.clone()),
            component: self.component.clone(),
            source: part.span.range(),
        };
        let service = part.service.map(|service| service.value.clone());
        self.site = Arc::new(Site { flow: outer.flow, place, type_name: part.type_name, service });
        let compiled = compile(self);
        self.site = outer;
        compiled
    }

    /// Adds the node whose end a trace reports as that of the current part.
    pub(crate) fn add_traced(&mut self, op: impl Into<Op>) -> NodeId {
        let node = self.add("", op);
        self.traced(node)
    }

    pub(crate) fn traced(&mut self, node: NodeId) -> NodeId {
        self.linker.nodes[node.0 as usize].is_traced = true;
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

    /// The results that a service or flow declares, in order.
    pub(crate) fn results_of(&self, name: &str) -> Option<Vec<Text>> {
        match self.find(name)? {
            Callee::Service(service) => {
                Some(service.results.iter().map(|result| result.name.into()).collect())
            }
            Callee::Flow(file) => Some(file.flow.pipeline.output.as_ref()?.names().cloned().collect()),
            Callee::Ambiguous(_) => None,
        }
    }

    /// For what may read `$$.input` other than through an expression.
    pub(crate) fn keep_input(&mut self) {
        self.reads_input = true;
    }

    pub(crate) fn keep_request(&mut self) {
        self.linker.reads_request = true;
    }

    /// Notes that the step writes `name` or, with none, that it may write anything.
    pub(crate) fn note_write(&mut self, name: Option<&Text>, accumulates: bool) {
        self.usage.ties += usize::from(name.is_some_and(|name| self.names.is_local(name)));
        self.names.note_write(name, accumulates);
    }

    /// The service that `step` invokes, if that is a source or a sink.
    pub(crate) fn streaming_service(&self, step: &Step) -> Option<&'static Service> {
        let Kind::Invoke(invoke) = &step.kind else { return None };
        let Callee::Service(service) = self.find(&invoke.service)? else { return None };
        matches!(service.role, Role::Source(_) | Role::Sink(_)).then_some(service)
    }

    /// Refuses the step being compiled, if it is part of a run that is never recorded.
    pub(crate) fn require_durability(&mut self, what: &str) {
        let first = &self.linker.files[0];
        if first.flow.durable == Some(false) {
            let message = text!("{what} needs a recorded run, and `{}` has `durable: false`", first.id());
            self.report.add(Code::Conflict, self.span(), message);
        }
    }

    pub(crate) fn note_computed_call(&mut self) {
        self.linker.has_computed_call = true;
    }

    pub(crate) fn find(&self, name: &str) -> Option<Callee> {
        if let Some(stem) = name.strip_prefix(BESIDE) {
            return self.linker.catalog.find_beside(&self.report.source, stem).map(Callee::Flow);
        }
        let known = self.linker.ids.get(name).map(|id| Callee::Flow(Arc::clone(&self.linker.files[id.0])));
        known.or_else(|| self.linker.catalog.find(name))
    }

    pub(crate) fn resolve(&mut self, name: &Name) -> Option<Resolved> {
        match self.find(name) {
            Some(Callee::Service(service)) => {
                self.linker.defined.extend(service.definition.map(|_| (service.name, service)));
                return Some(Resolved::Service(service));
            }
            Some(Callee::Flow(file)) => {
                let include = if name.starts_with(BESIDE) { Linker::include_file } else { Linker::include };
                return Some(Resolved::Flow(include(self.linker, Arc::clone(&file)), file));
            }
            Some(Callee::Ambiguous(files)) => {
                self.report
                    .add(Code::AmbiguousService, name.span, text!("more than one file defines `{name}`"))
                    .hint(text!("rename one of {}", files.join(", ")));
            }
            None => _ = self.report_unknown(Code::UnknownService, name),
        }
        None
    }

    /// Gives the message.
    pub(crate) fn report_unknown(&mut self, code: Code, name: &Name) -> Text {
        let (wanted, message) = match name.strip_prefix(BESIDE) {
            Some(stem) => (stem, text!("no flow file named `{stem}` lies beside this one")),
            None => (name.as_str(), text!("no service or flow named `{name}`")),
        };
        let mut known = self.linker.catalog.names();
        known.retain(|known| known != wanted);
        let diagnostic = self.report.add(code, name.span, &message);
        if weir_value::nearest(wanted, &known).is_some() {
            diagnostic.suggest(wanted, known);
        }
        message
    }
}
