//! What a flow needs to know of the files around it: actor types, and the flows that it calls.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use weir_model::{Code, Content, Name, Node, Report, Span};
use weir_value::{Text, text};

use super::actors::{self, ActorType, fabric, script};
use super::diagram::{Actor, Diagram, Input, Role};
use super::{EXTENSION, read};
use crate::Neighbours;

/// Real types are one or two deep, so this only ends a cycle.
const TYPE_DEPTH: usize = 32;

pub(super) struct Project<'n> {
    pub neighbours: &'n dyn Neighbours,
    types: BTreeMap<Text, Rc<Result<Derived, Text>>>,
    callees: BTreeMap<Text, Option<Rc<Callee>>>,
    uses_session: BTreeMap<Text, bool>,
}

/// A project's own actor type: another type, with some constants set.
struct Derived {
    parent: Text,
    constants: Vec<(Text, Node)>,
}

/// A Broadway flow, as its callers see it.
pub(super) struct Callee {
    pub inputs: BTreeSet<Text>,
    pub outputs: Vec<Text>,
    /// Whether a script in it can read arguments that are not among the inputs.
    pub has_open_inputs: bool,
    has_session_actor: bool,
    calls: Vec<Text>,
}

impl<'n> Project<'n> {
    pub(super) fn new(neighbours: &'n dyn Neighbours) -> Self {
        Self { neighbours, types: BTreeMap::new(), callees: BTreeMap::new(), uses_session: BTreeMap::new() }
    }

    /// Reads a flow, and brings each actor down to a built-in type.
    pub(super) fn load(&mut self, report: &mut Report) -> Option<Diagram> {
        let mut diagram = read::diagram(report)?;
        for actor in &mut diagram.actors {
            actor.built_in = self.resolve(actor);
        }
        match_outputs(&mut diagram, report);
        Some(diagram)
    }

    fn resolve(&mut self, actor: &mut Actor) -> Result<&'static ActorType, Text> {
        let mut name = actor.type_name.value.clone();
        for _ in 0..TYPE_DEPTH {
            let as_type = called_name(actor).and_then(|called| called.strip_suffix(".actor").map(Text::from));
            name = match (actors::find(&name), as_type) {
                (Some(built_in), Some(as_type)) if built_in.name == "InnerFlow" => {
                    actor.inputs.retain(|input| built_in.input(&input.name).is_none());
                    as_type
                }
                (Some(built_in), _) => return Ok(built_in),
                (None, _) => {
                    let derived = self.derived(&name);
                    let Derived { parent, constants } = derived.as_ref().as_ref().map_err(Text::clone)?;
                    constants.iter().for_each(|(name, constant)| inherit(actor, name, constant));
                    parent.clone()
                }
            };
        }
        Err(text!("the actor type `{name}` is derived from itself"))
    }

    fn derived(&mut self, name: &Text) -> Rc<Result<Derived, Text>> {
        let read = || {
            let file = self.neighbours.file(&text!("{name}.actor"));
            let mut file = file.ok_or_else(|| text!("Weir has no `{name}` actor"))?;
            let Some(root) = read::parse(&mut file) else {
                let line = file.diagnostics().first().map_or(1, |first| file.source.line(first.span));
                return Err(text!("{} is malformed at line {line}", file.source.name));
            };
            let parent = root
                .get("parentType")
                .and_then(Node::spelling)
                .filter(|_| root.get("actorClass").is_none_or(Node::is_null));
            let parent = parent.ok_or_else(|| text!("the actor type `{name}` is Java code"))?.value;
            let constant =
                |input: &Node| Some((input.get("name")?.spelling()?.value, input.get("const")?.clone()));
            Ok(match root.get("inputs").map(|inputs| &inputs.content) {
                Some(Content::List(inputs)) => {
                    Derived { parent, constants: inputs.iter().filter_map(constant).collect() }
                }
                _ => Derived { parent, constants: Vec::new() },
            })
        };
        Rc::clone(self.types.entry(name.clone()).or_insert_with(|| Rc::new(read())))
    }

    /// `None` unless the project has a sound Broadway flow of that name.
    pub(super) fn callee(&mut self, name: &Text) -> Option<Rc<Callee>> {
        if !self.callees.contains_key(name) {
            let file = self.neighbours.file(&text!("{name}.{EXTENSION}"));
            let diagram = file.and_then(|mut file| self.load(&mut file));
            self.callees.insert(name.clone(), diagram.map(|diagram| Rc::new(Callee::of(&diagram))));
        }
        self.callees[name].clone()
    }

    /// Whether the flow, or any that it leads to, sets or reads Fabric's session variables.
    pub(super) fn needs_session(&mut self, diagram: &Diagram) -> bool {
        let own = Callee::of(diagram);
        own.has_session_actor || own.calls.iter().any(|name| self.callee_needs_session(name))
    }

    pub(super) fn callee_needs_session(&mut self, name: &Text) -> bool {
        let (mut seen, mut pending) = (BTreeSet::from([name.clone()]), vec![name.clone()]);
        while let Some(next) = pending.pop() {
            let known = self.uses_session.get(&next).copied();
            let callee = self.callee(&next).filter(|_| known.is_none());
            if known == Some(true) || callee.as_ref().is_some_and(|callee| callee.has_session_actor) {
                self.uses_session.insert(name.clone(), true);
                return true;
            }
            let calls = callee.iter().flat_map(|callee| &callee.calls);
            pending.extend(calls.filter(|&call| seen.insert(call.clone())).cloned());
        }
        self.uses_session.extend(seen.into_iter().map(|name| (name, false)));
        false
    }
}

impl Callee {
    fn of(diagram: &Diagram) -> Self {
        let actors = || diagram.actors.iter().filter(|actor| !actor.is_disabled);
        Self {
            inputs: diagram.arguments().map(|name| name.value.clone()).collect(),
            outputs: diagram.results().map(|name| name.value.clone()).collect(),
            has_open_inputs: actors().any(|actor| script::mentions(actor, script::ARGUMENTS)),
            has_session_actor: actors().any(fabric::uses_session),
            calls: actors()
                .flat_map(|actor| called_name(actor).into_iter().chain(actors::errors::called_names(actor)))
                .collect(),
        }
    }
}

fn called_name(actor: &Actor) -> Option<Text> {
    flow_id(actor.fixed("flowName")?)
}

/// `None` if the constant names no flow.
pub(super) fn flow_id(constant: &Node) -> Option<Text> {
    let name = constant.spelling().filter(|name| !name.is_empty())?;
    Some(name.strip_suffix(".flow").unwrap_or(&name).into())
}

fn inherit(actor: &mut Actor, name: &Text, constant: &Node) {
    let span = actor.type_name.span;
    match actor.inputs.iter_mut().find(|input| input.name.value == *name) {
        Some(input) => _ = input.constant.get_or_insert_with(|| moved(constant, span)),
        None => actor.inputs.push(Input {
            name: Name::new(name, span),
            constant: Some(moved(constant, span)),
            links: Vec::new(),
        }),
    }
}

/// A node of another file, with a place in this one.
fn moved(node: &Node, span: Span) -> Node {
    let content = match &node.content {
        Content::List(items) => Content::List(items.iter().map(|item| moved(item, span)).collect()),
        Content::Mapping(entries) => Content::Mapping(
            entries.iter().map(|(key, value)| (Name::new(&key.value, span), moved(value, span))).collect(),
        ),
        scalar => scalar.clone(),
    };
    Node { content, span }
}

/// Few of the ports are documented, so the only output of a type answers to any name.
fn match_outputs(diagram: &mut Diagram, report: &mut Report) {
    let types: Vec<_> = diagram.actors.iter().map(|actor| actor.built_in.clone().ok()).collect();
    let mut fit =
        |actor: usize, port: &mut Name| match types[actor].filter(|built_in| !built_in.has_dynamic_outputs) {
            Some(ActorType { outputs: [only], .. }) => port.value = only.name.into(),
            Some(built_in) if built_in.output(port).is_none() => {
                let message =
                    text!("Weir's `{}` actor has no output `{port}`, so that gives null", built_in.name);
                report
                    .add(Code::Suspicious, port.span, message)
                    .suggest(port, built_in.outputs.iter().map(|output| output.name));
            }
            _ => {}
        };
    for (position, actor) in diagram.actors.iter_mut().enumerate() {
        if let Role::Condition(port) | Role::Handler(port) = &mut actor.role {
            fit(position, port);
        }
        actor.externals.iter_mut().for_each(|external| fit(position, &mut external.port));
        for link in actor.inputs.iter_mut().flat_map(|input| &mut input.links) {
            link.actor.inspect(|&source| fit(source, &mut link.port));
        }
    }
}
