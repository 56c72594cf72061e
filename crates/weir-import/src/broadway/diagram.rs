//! A Broadway flow as its designer shows it, whichever syntax it was saved in.

use std::ops::Range;

use weir_model::{Name, Node};
use weir_value::Text;

use super::actors::{ActorType, State};

/// Stages and actors stand in the order in which they run, and are referred to by position.
#[derive(Default)]
pub(super) struct Diagram {
    pub description: Option<Name>,
    /// The stages of each level. None is empty.
    pub levels: Vec<Range<usize>>,
    pub stages: Vec<Stage>,
    pub actors: Vec<Actor>,
}

pub(super) struct Stage {
    pub name: Name,
    pub remark: Option<Name>,
    pub level: usize,
    /// Empty for all of the level before.
    pub parents: Vec<Name>,
    pub is_else: bool,
    pub closes_loop: bool,
    pub is_transactional: bool,
    pub has_handler: bool,
    pub actors: Range<usize>,
}

pub(super) struct Actor {
    pub name: Name,
    pub remark: Option<Name>,
    pub type_name: Name,
    /// The built-in type that it comes down to, or why it cannot run.
    pub built_in: Result<&'static ActorType, Text>,
    pub stage: usize,
    pub role: Role,
    pub is_disabled: bool,
    pub resets_on_first_pass: bool,
    pub inputs: Vec<Input>,
    pub externals: Vec<External>,
}

/// With the output that decides.
#[derive(PartialEq)]
pub(super) enum Role {
    Plain,
    Condition(Name),
    Handler(Name),
}

pub(super) struct Input {
    pub name: Name,
    /// A null here cancels the type's default.
    pub constant: Option<Node>,
    pub links: Vec<Link>,
}

#[derive(Clone)]
pub(super) struct Link {
    /// `None` for the flow's arguments.
    pub actor: Option<usize>,
    pub port: Name,
    pub path: Vec<Text>,
    pub mode: Mode,
    /// Its place in the list that the input gets.
    pub position: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Value,
    First,
    Iterate,
}

/// An output of an actor that is also an output of the flow.
pub(super) struct External {
    pub port: Name,
    pub path: Vec<Text>,
    pub mode: Mode,
    pub name: Name,
}

impl Diagram {
    pub(super) fn level_of(&self, actor: usize) -> usize {
        self.stage_of(actor).level
    }

    pub(super) fn stage_of(&self, actor: usize) -> &Stage {
        &self.stages[self.actors[actor].stage]
    }

    pub(super) fn actors_of(&self, stage: usize) -> &[Actor] {
        &self.actors[self.stages[stage].actors.clone()]
    }

    /// Every link, after the actor that it leads to.
    pub(super) fn links(&self) -> impl Iterator<Item = (usize, &Link)> {
        self.actors
            .iter()
            .enumerate()
            .flat_map(|(target, actor)| actor.links().map(move |link| (target, link)))
    }

    /// The flow's inputs, with repeats.
    pub(super) fn arguments(&self) -> impl Iterator<Item = &Name> {
        self.links().filter(|(_, link)| link.actor.is_none()).map(|(_, link)| &link.port)
    }

    /// The flow's outputs, with repeats.
    pub(super) fn results(&self) -> impl Iterator<Item = &Name> {
        self.actors.iter().flat_map(|actor| &actor.externals).map(|external| &external.name)
    }
}

impl Actor {
    pub(super) fn is(&self, type_name: &str) -> bool {
        !self.is_disabled && self.built_in.as_ref().is_ok_and(|built_in| built_in.name == type_name)
    }

    /// Whether its first output is made from the one before.
    pub(super) fn accumulates(&self) -> bool {
        self.built_in.as_ref().is_ok_and(|built_in| built_in.state == State::FirstOutput)
    }

    pub(super) fn input(&self, name: &str) -> Option<&Input> {
        self.inputs.iter().find(|input| input.name.value == name)
    }

    /// The input's value, if no link can change it.
    pub(super) fn fixed(&self, name: &str) -> Option<&Node> {
        self.input(name).filter(|input| input.links.is_empty())?.constant.as_ref()
    }

    pub(super) fn links(&self) -> impl Iterator<Item = &Link> {
        self.inputs.iter().flat_map(|input| &input.links)
    }
}

impl Input {
    pub(super) fn is_connected(&self) -> bool {
        !self.links.is_empty() || self.constant.as_ref().is_some_and(|constant| !constant.is_null())
    }
}

impl Link {
    pub(super) fn is_plain(&self) -> bool {
        self.mode == Mode::Value && self.path.is_empty()
    }
}
