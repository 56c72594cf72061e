//! What an `invoke` can call, and how a built-in service declares itself.

use std::sync::Arc;

use weir_value::{Object, Text, Value};

use crate::{Connection, Entries, FlowFile, Node, Report, Role, Source, Type};

pub trait Catalog {
    fn find(&self, name: &str) -> Option<Callee>;

    /// The flow in the file that lies beside `caller`, and is called `stem` without its extension.
    fn find_beside(&self, _caller: &Source, _stem: &str) -> Option<Arc<FlowFile>> {
        None
    }

    /// Every name that `find` knows, from which to suggest one.
    fn names(&self) -> Vec<Text>;

    /// The project's `vars`.
    fn vars(&self) -> Value;

    /// Those that flows may name. `None` if that is known only in a run, as for a stored version.
    fn connections(&self) -> Option<&Entries<Connection>> {
        None
    }
}

/// For a flow that calls only these services.
impl<const N: usize> Catalog for [&'static Service; N] {
    fn find(&self, name: &str) -> Option<Callee> {
        self.iter().copied().find(|service| service.name == name).map(Callee::Service)
    }

    fn names(&self) -> Vec<Text> {
        self.iter().map(|service| service.name.into()).collect()
    }

    fn vars(&self) -> Value {
        Object::new().into()
    }
}

#[derive(Debug, Clone)]
pub enum Callee {
    Service(&'static Service),
    Flow(Arc<FlowFile>),
    /// The files that all claim the name.
    Ambiguous(Vec<Text>),
}

#[derive(Debug)]
pub struct Service {
    /// `system.math:Add`
    pub name: &'static str,
    /// Markdown.
    pub summary: &'static str,
    pub inputs: &'static [Input],
    pub results: &'static [Output],
    /// Whether the host performs it. Otherwise the engine computes its results, without waiting.
    pub has_effects: bool,
    pub role: Role,
    /// Whether a call with these inputs is part of a transaction around it.
    pub joins_transaction: fn(&Object) -> bool,
    /// For a sink with these inputs: whether a write can be neither taken back nor safely made again, so
    /// that a durable run is committed before each.
    pub writes_for_good: fn(&Object) -> bool,
    /// A warning for every flow that calls it.
    pub caveat: Option<&'static str>,
    /// The `input` of an `invoke` step, in YAML.
    pub example: &'static str,
    /// `None` if it is built in.
    pub definition: Option<&'static Definition>,
}

/// What makes a service of a project's own, such as an operation of an API.
#[derive(Debug)]
pub struct Definition {
    /// Enough to declare and to perform it, and so what a stored version keeps.
    pub data: Value,
    /// Reports what is wrong with an input as a flow writes it.
    pub check: fn(data: &Value, input: &str, written: &Node, report: &mut Report),
}

impl Service {
    /// One that the host performs, with no page in a manual.
    pub const fn new(name: &'static str, inputs: &'static [Input], results: &'static [Output]) -> Self {
        Self {
            name,
            summary: "",
            inputs,
            results,
            has_effects: true,
            role: Role::Ordinary,
            joins_transaction: |_| false,
            writes_for_good: |_| false,
            caveat: None,
            example: "",
            definition: None,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Input {
    pub name: &'static str,
    /// The engine checks it before the call, and turns numeric text into a number where one is wanted.
    pub kind: Type,
    pub summary: &'static str,
    pub required: bool,
    /// Whether it is taken from the pipeline when `input` does not list it.
    pub automatic: bool,
    /// Can rule that out for one call. It sees the listed inputs, and those declared before this one.
    pub automatic_if: fn(&Object) -> bool,
    /// Whether it is a program of some kind, into which no data may be spliced.
    pub is_code: bool,
    /// For code in which `${` can only be an attempt to splice: what to do instead.
    pub instead_of_splicing: Option<&'static str>,
    /// Other names for it in `input`.
    pub aliases: &'static [&'static str],
    /// If it names a connection: the types that will do.
    pub connection_types: &'static [&'static str],
}

impl Input {
    pub const fn required(name: &'static str, kind: Type, summary: &'static str) -> Self {
        Self {
            name,
            kind,
            summary,
            required: true,
            automatic: true,
            automatic_if: |_| true,
            is_code: false,
            instead_of_splicing: None,
            aliases: &[],
            connection_types: &[],
        }
    }

    pub const fn optional(name: &'static str, kind: Type, summary: &'static str) -> Self {
        Self { required: false, ..Self::required(name, kind, summary) }
    }

    /// For a destination, headers or credentials, which a flow's data must not choose by accident.
    #[must_use]
    pub const fn never_automatic(self) -> Self {
        Self { automatic: false, ..self }
    }

    /// For the name of a connection of one of these types.
    #[must_use]
    pub const fn naming(self, connection_types: &'static [&'static str]) -> Self {
        Self { connection_types, ..self.never_automatic() }
    }

    #[must_use]
    pub const fn code(self) -> Self {
        Self { is_code: true, ..self.never_automatic() }
    }

    #[must_use]
    pub const fn instead_of_splicing(self, advice: &'static str) -> Self {
        Self { instead_of_splicing: Some(advice), ..self }
    }

    #[must_use]
    pub const fn automatic_if(self, automatic_if: fn(&Object) -> bool) -> Self {
        Self { automatic_if, ..self }
    }

    #[must_use]
    pub const fn also_called(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Output {
    pub name: &'static str,
    pub summary: &'static str,
    pub origin: Origin,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The host's answer to the call.
    Host,
    /// An expression over the inputs and the earlier results.
    Formula(&'static str),
    /// As `Formula`, but there is a result only if the named input was given.
    FormulaIfGiven(&'static str, &'static str),
    /// The message, when a formula fails. The step fails all the same.
    Failure,
}

impl Output {
    pub const fn new(name: &'static str, origin: Origin, summary: &'static str) -> Self {
        Self { name, summary, origin }
    }
}

/// The results that a step's `output` drops, and that a service therefore need not make.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Dropped(u64);

impl Dropped {
    pub fn of(results: &[Output], is_kept: impl Fn(&str) -> bool) -> Self {
        let dropped = (0..u64::BITS).zip(results).filter(|(_, result)| !is_kept(result.name));
        Self(dropped.map(|(position, _)| 1 << position).sum())
    }

    pub fn includes(self, results: &[Output], name: &str) -> bool {
        (0..u64::BITS)
            .zip(results)
            .any(|(position, result)| self.0 >> position & 1 == 1 && result.name == name)
    }
}
