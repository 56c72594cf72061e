//! Where each value is kept: in a variable with its actor's name, or straight in an output of the flow.

use std::collections::{BTreeMap, BTreeSet};

use weir_value::{Text, text};

use super::actors::{fabric, script};
use super::diagram::{Diagram, Input, Mode};
use super::loops::Loops;
use crate::write::{is_word, member};

/// What a variable is for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Purpose {
    /// The outputs of an actor.
    Actor(usize),
    /// Something else that belongs to an actor.
    Of(usize, &'static str),
    /// Which of these actors ran last.
    Latest(Vec<usize>),
    /// The item or the index of a loop.
    Pass(usize, &'static str),
    /// The member for an actor's port in the item of a loop over several lists.
    Column(usize, Text),
    /// One for the whole flow.
    Shared(&'static str),
    /// The parameter of a lambda, or the item of a `loop` step.
    Parameter(&'static str),
    /// The rows of a lookup table.
    Table(Text),
}

pub(super) struct Variables<'d> {
    diagram: &'d Diagram,
    /// Every name in use, with how many others have asked for it.
    taken: BTreeMap<Text, usize>,
    names: BTreeMap<Purpose, Text>,
    /// The ports that are kept in an output of the flow.
    externals: BTreeMap<(usize, Text), Text>,
    /// For each actor, the outputs that links read.
    linked: Vec<BTreeSet<Text>>,
    /// For each actor, those that link to it.
    readers: Vec<BTreeSet<usize>>,
    /// The actors whose variable is read whole: by a script, or to see whether they have run.
    exposed: BTreeSet<usize>,
    /// For each actor, the sets of rivals among which it has to say that it ran last.
    rivals: Vec<BTreeSet<Vec<usize>>>,
    arguments: BTreeSet<&'d Text>,
    has_argument_scripts: bool,
}

impl<'d> Variables<'d> {
    pub(super) fn plan(diagram: &'d Diagram, loops: &Loops, named_by_scripts: BTreeSet<usize>) -> Self {
        let pipeline = diagram.arguments().chain(diagram.results()).map(|name| name.value.clone());
        let reserved = script::RESERVED.iter().copied().chain([fabric::SESSION]).map(Text::from);
        let mut plan = Self {
            diagram,
            taken: pipeline.chain(reserved).map(|name| (name, 0)).collect(),
            names: BTreeMap::new(),
            externals: BTreeMap::new(),
            linked: vec![BTreeSet::new(); diagram.actors.len()],
            readers: vec![BTreeSet::new(); diagram.actors.len()],
            exposed: named_by_scripts,
            rivals: vec![BTreeSet::new(); diagram.actors.len()],
            arguments: diagram.arguments().map(|name| &name.value).collect(),
            has_argument_scripts: diagram
                .actors
                .iter()
                .any(|actor| script::mentions(actor, script::ARGUMENTS)),
        };
        for (reader, link) in diagram.links() {
            if let Some(source) = link.actor {
                plan.linked[source].insert(link.port.value.clone());
                plan.readers[source].insert(reader);
            }
        }
        let inputs = diagram.actors.iter().flat_map(|actor| &actor.inputs);
        for sources in
            inputs.flat_map(|input| sources(diagram, input).into_values()).filter(|sources| sources.len() > 1)
        {
            if take_turns(diagram, loops, &sources) {
                sources.iter().for_each(|&source| _ = plan.rivals[source].insert(sources.clone()));
            } else {
                plan.exposed.extend(sources);
            }
        }
        (0..diagram.actors.len()).for_each(|actor| _ = plan.turn_markers(actor));
        plan.keep_in_externals();
        plan
    }

    /// A port needs no place of its own if nothing else can change the flow's output, or nothing reads the port.
    fn keep_in_externals(&mut self) {
        let mut writers = BTreeMap::<&Text, usize>::new();
        self.diagram.results().for_each(|name| *writers.entry(&name.value).or_default() += 1);
        for (position, actor) in self.diagram.actors.iter().enumerate() {
            let is_guarded = self.diagram.stage_of(position).has_handler;
            let has_fixed_outputs =
                actor.built_in.as_ref().is_ok_and(|built_in| !built_in.has_dynamic_outputs);
            if !has_fixed_outputs
                || self.exposed.contains(&position)
                || script::mentions(actor, script::ARGUMENTS)
            {
                continue;
            }
            for external in actor
                .externals
                .iter()
                .filter(|external| external.path.is_empty() && external.mode == Mode::Value)
            {
                let is_private =
                    writers[&external.name.value] == 1 && !self.is_read(&external.name) && !is_guarded;
                if is_private
                    || !(actor.accumulates() || self.linked[position].contains(&external.port.value))
                {
                    self.externals
                        .entry((position, external.port.value.clone()))
                        .or_insert(external.name.value.clone());
                }
            }
        }
    }

    /// Whether anything in the flow can read this member of the pipeline.
    pub(super) fn is_read(&self, argument: &Text) -> bool {
        self.has_argument_scripts || self.arguments.contains(argument)
    }

    pub(super) fn may_be_read_as_argument(&self, actor: usize, port: &str) -> bool {
        self.externals.get(&(actor, port.into())).is_some_and(|name| self.is_read(name))
    }

    pub(super) fn name(&mut self, purpose: Purpose) -> Text {
        if let Some(name) = self.names.get(&purpose) {
            return name.clone();
        }
        let wanted = identifier(&match &purpose {
            Purpose::Actor(actor) => self.diagram.actors[*actor].name.value.clone(),
            Purpose::Of(actor, what) => text!("{} {what}", self.diagram.actors[*actor].name),
            Purpose::Column(actor, port) => text!("{} {port}", self.diagram.actors[*actor].name),
            Purpose::Latest(_) => "ranLast".into(),
            Purpose::Pass(_, name) | Purpose::Shared(name) | Purpose::Parameter(name) => (*name).into(),
            Purpose::Table(name) => text!("{name} rows"),
        });
        let mut name = wanted.clone();
        while self.taken.contains_key(&name) || !is_word(&name) || weir_script::is_built_in(&name) {
            let asked = self.taken.entry(wanted.clone()).or_default();
            *asked += 1;
            name = text!("{wanted}_{}", *asked + 1);
        }
        self.taken.insert(name.clone(), 0);
        self.names.insert(purpose, name.clone());
        name
    }

    pub(super) fn is_taken(&self, name: &str) -> bool {
        self.taken.contains_key(name)
    }

    pub(super) fn existing(&self, purpose: &Purpose) -> Option<&Text> {
        self.names.get(purpose)
    }

    /// The path of an actor's output.
    pub(super) fn place(&mut self, actor: usize, port: &str) -> Text {
        match self.externals.get(&(actor, port.into())) {
            Some(external) => member("$", external),
            None => member(&self.name(Purpose::Actor(actor)), port),
        }
    }

    pub(super) fn linked(&self, actor: usize) -> &BTreeSet<Text> {
        &self.linked[actor]
    }

    pub(super) fn readers(&self, actor: usize) -> impl Iterator<Item = &usize> {
        self.readers[actor].iter()
    }

    pub(super) fn is_exposed(&self, actor: usize) -> bool {
        self.exposed.contains(&actor)
    }

    /// The variables in which the actor notes that it ran.
    pub(super) fn turn_markers(&mut self, actor: usize) -> Vec<Text> {
        self.rivals[actor].clone().into_iter().map(|rivals| self.name(Purpose::Latest(rivals))).collect()
    }

    /// The flow's outputs that stand in for a port that is read, and so must start out empty.
    pub(super) fn borrowed_outputs(&self) -> impl Iterator<Item = &Text> {
        let is_read = |(actor, port): &(usize, Text)| {
            self.diagram.actors[*actor].accumulates() || self.linked[*actor].contains(port)
        };
        self.externals.iter().filter(move |(port, _)| is_read(port)).map(|(_, name)| name)
    }

    /// Those that the flow's scope has to declare.
    pub(super) fn declared(&self) -> impl Iterator<Item = (&Purpose, &Text)> {
        self.names.iter().filter(|(purpose, _)| {
            !matches!(purpose, Purpose::Pass(..) | Purpose::Column(..) | Purpose::Parameter(_))
        })
    }
}

/// For each position of the input's list, the actors that link to it, in order. No position counts as 0.
pub(super) fn sources(diagram: &Diagram, input: &Input) -> BTreeMap<u64, Vec<usize>> {
    let mut sources = BTreeMap::<u64, BTreeSet<usize>>::new();
    for link in &input.links {
        let source = link.actor.filter(|&source| !diagram.actors[source].is_disabled);
        sources.entry(link.position.unwrap_or(0)).or_default().extend(source);
    }
    sources.into_iter().map(|(position, actors)| (position, actors.into_iter().collect())).collect()
}

/// Whether a loop can run these actors in another order than that of the file.
fn take_turns(diagram: &Diagram, loops: &Loops, actors: &[usize]) -> bool {
    let around =
        |actor: usize| loops.innermost(diagram.level_of(actor)).map(|inner| loops.all[inner].outermost);
    actors.windows(2).any(|pair| around(pair[0]).is_some() && around(pair[0]) == around(pair[1]))
}

/// `Split values` becomes `Split_values`.
fn identifier(name: &str) -> Text {
    let words: Vec<_> =
        name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    let joined = words.join("_");
    if joined.starts_with(|first: char| first.is_alphabetic() || first == '_') {
        joined.into()
    } else {
        text!("_{joined}")
    }
}
