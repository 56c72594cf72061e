//! From a file to a [`Diagram`]: what the two syntaxes share. Unknown keys are ignored, as Broadway does.

mod json;
mod rules;
mod yaml;

use std::collections::BTreeMap;

use weir_model::{Code, Content, Field, Name, Node, Report, Span, document};
use weir_value::{Text, text};

use super::diagram::{Actor, Diagram, Input, Link, Mode, Role, Stage};

/// Both syntaxes have one extension.
pub(super) fn parse(report: &mut Report) -> Option<Node> {
    let root = match report.source.text.trim_start().starts_with('{') {
        _ if report.has_errors() => None,
        true => document::parse_json(report),
        false => document::parse_yaml(report),
    };
    root.filter(|_| !report.has_errors())
}

/// `None` if the file has errors.
pub(super) fn diagram(report: &mut Report) -> Option<Diagram> {
    let root = parse(report)?;
    let diagram = Diagram { description: remark(&root, "description"), ..Diagram::default() };
    let mut reader = Reader { report, diagram, actors: BTreeMap::new(), inputs: BTreeMap::new() };
    match (root.get("stages"), root.get("levels")) {
        (Some(_), _) => yaml::read(&mut reader, &root),
        (None, Some(_)) => json::read(&mut reader, &root),
        (None, None) => {
            let start = root.span.range().start;
            reader.refuse((start..start).into(), "a Broadway flow has `stages`, or `levels` if it is JSON");
        }
    }
    let Reader { diagram, report, .. } = reader;
    if !report.has_errors() {
        rules::check(&diagram, report);
    }
    (!report.has_errors()).then_some(diagram)
}

/// What one syntax calls the keys of a stage and of an actor.
struct Keys {
    parents: &'static str,
    is_else: &'static str,
    closes_loop: &'static str,
    is_transactional: &'static str,
    handler: &'static str,
    is_disabled: &'static str,
    position: &'static str,
}

struct Reader<'r> {
    report: &'r mut Report,
    diagram: Diagram,
    /// Those of each name, in order.
    actors: BTreeMap<Text, Vec<usize>>,
    /// Where each actor has its input of a name.
    inputs: BTreeMap<(usize, Text), usize>,
}

impl Reader<'_> {
    fn refuse(&mut self, span: Span, message: impl Into<Text>) {
        self.report.add(Code::InvalidImport, span, message);
    }

    /// The items under `key`, which may be left out.
    fn list<'n>(&mut self, node: &'n Node, key: &str) -> &'n [Node] {
        match node.get(key).filter(|list| !list.is_null()) {
            Some(Node { content: Content::List(items), .. }) => return items,
            Some(other) => other.refuse("a list", self.report),
            None => {}
        }
        &[]
    }

    /// The entries under `key`, which may be left out.
    fn entries<'n>(&mut self, node: &'n Node, key: &str) -> &'n [(Name, Node)] {
        node.get(key).filter(|entries| self.is_mapping(entries)).and_then(Node::entries).unwrap_or_default()
    }

    /// Reports anything else but null.
    fn is_mapping(&mut self, node: &Node) -> bool {
        if node.entries().is_none() && !node.is_null() {
            node.refuse("a mapping", self.report);
        }
        node.entries().is_some()
    }

    /// The text under `key`. If there is none, the complaint points at `owner`.
    fn name(&mut self, node: &Node, key: &str, owner: Span) -> Name {
        let Some(name) = node.get(key) else {
            self.report.add(Code::MissingKey, owner, text!("`{key}` is missing"));
            return Name::new("", owner);
        };
        Name::read(name, self.report)
    }

    fn add_stage(&mut self, name: Name, node: &Node, keys: &Keys, starts_level: bool) {
        self.is_mapping(node);
        let Diagram { levels, stages, actors, .. } = &mut self.diagram;
        match levels.last_mut().filter(|_| !starts_level) {
            Some(level) => level.end += 1,
            None => levels.push(stages.len()..stages.len() + 1),
        }
        stages.push(Stage {
            name,
            remark: remark(node, "remark"),
            level: levels.len() - 1,
            parents: node
                .get(keys.parents)
                .map(|parents| Vec::read(parents, self.report))
                .unwrap_or_default(),
            is_else: flag(node, keys.is_else),
            closes_loop: flag(node, keys.closes_loop),
            is_transactional: flag(node, keys.is_transactional),
            has_handler: false,
            actors: actors.len()..actors.len(),
        });
    }

    /// Adds to the last stage, and gives the actor's position.
    fn add_actor(&mut self, name: Name, type_name: Name, node: &Node, keys: &Keys) -> usize {
        let (position, stage) = (self.diagram.actors.len(), self.diagram.stages.len() - 1);
        let namesakes = self.actors.entry(name.value.clone()).or_default();
        if let Some(&first) = namesakes.first() {
            self.report
                .add(Code::Suspicious, name.span, text!("two actors are named `{name}`"))
                .related(self.diagram.actors[first].name.span, "the other")
                .hint("a link from that name means the last of them that comes before its target");
        }
        namesakes.push(position);
        let is_disabled = flag(node, keys.is_disabled);
        let port = |key| node.get(key).filter(|_| flag(node, key) && !is_disabled).and_then(Node::spelling);
        let (condition, handler) = (port("condition"), port(keys.handler));
        if let (Some(_), Some(handler)) = (&condition, &handler) {
            let message = text!("`{name}` is the condition of its stage, so it handles no errors");
            self.report.add(Code::NoEffect, handler.span, message);
        }
        let role = condition.map(Role::Condition).or(handler.map(Role::Handler));
        self.diagram.stages[stage].actors.end += 1;
        self.diagram.stages[stage].has_handler |= matches!(role, Some(Role::Handler(_)));
        self.diagram.actors.push(Actor {
            name,
            remark: remark(node, "remark"),
            type_name,
            built_in: Err(Text::new()),
            stage,
            role: role.unwrap_or(Role::Plain),
            is_disabled,
            resets_on_first_pass: flag(node, "resetOnFirstIteration"),
            inputs: Vec::new(),
            externals: Vec::new(),
        });
        position
    }

    /// Adds the input if it is new.
    fn input(&mut self, actor: usize, name: &Name) -> &mut Input {
        let inputs = &mut self.diagram.actors[actor].inputs;
        let position = *self.inputs.entry((actor, name.value.clone())).or_insert_with(|| {
            inputs.push(Input { name: name.clone(), constant: None, links: Vec::new() });
            inputs.len() - 1
        });
        &mut inputs[position]
    }

    /// A link from the flow's arguments, until [`source`](Self::source) says otherwise.
    fn link(&mut self, port: Name, path: Vec<Text>, node: &Node, keys: &Keys) -> Link {
        let given = |key| node.get(key).filter(|given| !given.is_null());
        let mode = match given("iterate").map(|mode| Name::read(mode, self.report)) {
            Some(mode) if mode.value == "Iterate" => Mode::Iterate,
            Some(mode) if mode.value == "First" => Mode::First,
            Some(mode) if !matches!(mode.as_str(), "" | "Value") => {
                let message = text!("`{mode}` is no kind of link, so the value is passed as it is");
                self.report.add(Code::Suspicious, mode.span, message).suggest(&mode, ["Iterate", "First"]);
                Mode::Value
            }
            _ => Mode::Value,
        };
        let position = given(keys.position).and_then(|position| {
            let number = position.to_value().to_number().and_then(|number| number.as_i64());
            if number.is_none() {
                position.refuse("a whole number", self.report);
            }
            number?.try_into().ok()
        });
        Link { actor: None, port, path, mode, position }
    }

    /// The last actor of that name before `target`.
    fn source(&self, name: &str, target: usize) -> Option<usize> {
        let namesakes = self.actors.get(name)?;
        namesakes[..namesakes.partition_point(|&actor| actor < target)].last().copied()
    }

    fn refuse_backward_link(&mut self, source: &Name, target: usize) {
        let (actors, later) = (&self.diagram.actors, self.actors[&source.value][0]);
        let message =
            text!("`{}` takes a link from `{source}`, which does not run before it", actors[target].name);
        self.report
            .add(Code::InvalidImport, source.span, message)
            .related(actors[later].name.span, "it stands here");
    }
}

fn flag(node: &Node, key: &str) -> bool {
    node.get(key).is_some_and(|flag| flag.to_value().is_true())
}

fn remark(node: &Node, key: &str) -> Option<Name> {
    let remark = node.get(key)?.spelling().filter(|remark| !remark.trim().is_empty())?;
    Some(Name::new(remark.trim().replace("\r\n", "\n"), remark.span))
}
