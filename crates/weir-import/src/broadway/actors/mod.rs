//! The table of the actor types that Weir runs: one file for each area.

mod collections;
pub(super) mod control;
mod database;
mod dates;
pub(super) mod errors;
pub(super) mod fabric;
mod flows;
mod logic;
mod numbers;
mod outside;
pub(super) mod script;
mod texts;

use super::call::{Built, Call};
use super::term::{Cast, Kind, Term};

const AREAS: &[&[ActorType]] = &[
    logic::TYPES,
    texts::TYPES,
    numbers::TYPES,
    collections::TYPES,
    dates::TYPES,
    control::TYPES,
    script::TYPES,
    flows::TYPES,
    errors::TYPES,
    outside::TYPES,
    database::TYPES,
    fabric::TYPES,
];

pub(super) fn all() -> impl Iterator<Item = &'static ActorType> {
    AREAS.iter().copied().flatten()
}

pub(super) fn find(name: &str) -> Option<&'static ActorType> {
    all().find(|built_in| built_in.name == name)
}

type Build = fn(&mut Call<'_, '_, '_>) -> Built;

pub(super) struct ActorType {
    pub name: &'static str,
    pub inputs: &'static [Port],
    pub outputs: &'static [Output],
    pub has_dynamic_inputs: bool,
    pub has_dynamic_outputs: bool,
    pub state: State,
    /// The kind of the elements of its output, if that is a list.
    pub element: Kind,
    pub build: Build,
}

/// What an actor keeps from one run to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    None,
    FirstOutput,
    /// In a variable of its own.
    Apart,
}

#[derive(Clone, Copy)]
pub(super) struct Port {
    pub name: &'static str,
    pub cast: Cast,
    /// As JSON.
    pub default: Option<&'static str>,
}

pub(super) struct Output {
    pub name: &'static str,
    pub kind: Kind,
    pub formula: Formula,
}

/// In the notation of [`Call::fill`].
#[derive(Clone, Copy)]
pub(super) enum Formula {
    Plain(&'static str),
    /// An input, the formula if it is true, and the formula otherwise.
    Flagged(&'static str, &'static str, &'static str),
    Built(fn(&mut Call<'_, '_, '_>) -> Term),
    /// The type's own step sets it.
    FromStep,
}

impl ActorType {
    /// Unless it is [`built`](Self::built) otherwise, it is one `map` step that sets its outputs.
    const fn new(name: &'static str, inputs: &'static [Port], outputs: &'static [Output]) -> Self {
        let (has_dynamic_inputs, has_dynamic_outputs, state, element) =
            (false, false, State::None, Kind::Any);
        Self {
            name,
            inputs,
            outputs,
            has_dynamic_inputs,
            has_dynamic_outputs,
            state,
            element,
            build: |call| call.compute(),
        }
    }

    const fn built(self, build: Build) -> Self {
        Self { build, ..self }
    }

    const fn with_dynamic_inputs(self) -> Self {
        Self { has_dynamic_inputs: true, ..self }
    }

    const fn with_dynamic_outputs(self) -> Self {
        Self { has_dynamic_outputs: true, ..self }
    }

    const fn keeping(self, state: State) -> Self {
        Self { state, ..self }
    }

    const fn of(self, element: Kind) -> Self {
        Self { element, ..self }
    }

    pub(super) fn input(&self, name: &str) -> Option<&Port> {
        self.inputs.iter().find(|port| port.name == name)
    }

    pub(super) fn output(&self, name: &str) -> Option<&Output> {
        self.outputs.iter().find(|output| output.name == name)
    }
}

impl Port {
    const fn or(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }
}

const fn port(name: &'static str, cast: Cast) -> Port {
    Port { name, cast, default: None }
}

const fn any(name: &'static str) -> Port {
    port(name, Cast::None)
}

const fn text(name: &'static str) -> Port {
    port(name, Cast::Spelling)
}

const fn number(name: &'static str) -> Port {
    port(name, Cast::Number)
}

const fn integer(name: &'static str) -> Port {
    port(name, Cast::Integer)
}

const fn list(name: &'static str) -> Port {
    port(name, Cast::List)
}

const fn gives(name: &'static str, kind: Kind, formula: &'static str) -> Output {
    Output { name, kind, formula: Formula::Plain(formula) }
}

const fn flagged(name: &'static str, kind: Kind, flag: &'static str, [yes, no]: [&'static str; 2]) -> Output {
    Output { name, kind, formula: Formula::Flagged(flag, yes, no) }
}

/// The term says what kind it is.
const fn built(name: &'static str, build: fn(&mut Call<'_, '_, '_>) -> Term) -> Output {
    Output { name, kind: Kind::Any, formula: Formula::Built(build) }
}

const fn from_step(name: &'static str, kind: Kind) -> Output {
    Output { name, kind, formula: Formula::FromStep }
}
