//! Steps: what all of them share, and the table of their types.

mod errors;
mod messages;
mod parallel;
mod scope;
mod stages;
mod states;
mod stream;
mod structured;

pub use errors::*;
pub use messages::*;
pub use parallel::*;
pub use scope::*;
pub use stages::*;
pub use states::*;
pub use stream::*;
pub use structured::*;
use weir_value::{Number, nearest};

use crate::record::{check_keys, read_choice, record};
use crate::{
    Code, Content, Count, Duration, Expression, Field, Name, Node, OneOrMore, Outline, Report, Shape, Span,
    Spanned,
};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Step {
    pub common: Common,
    pub kind: Kind,
    pub span: Span,
}

record! {
    /// The keys that every step may have.
    pub struct Common {
        /// What traces, errors and links call the step.
        optional "name" => name: Option<Name>,
        /// Which kind of step this is.
        required "type" => type_name: Name,
        /// What the step is for.
        optional "description" => description: Option<Name>,
        /// If this is false, the step is skipped.
        optional "condition" => condition: Option<Expression>,
        /// For the target of links in a `parallel`: whether to run, once they are all set. It may use only
        /// their names, `&&`, `||`, `!`, `==` and `!=`. Default: any is true.
        optional "join" => join: Option<Expression>,
        /// Whether a false join skips the step instead of failing with `joinFailure`. The steps inside
        /// inherit it. Default: false.
        optional "suppressJoinFailure" => suppress_join_failure: Option<bool>,
        /// How long each attempt may take; 0 is no limit. The work is then stopped, `finally` blocks
        /// inside it run, and the step fails with `timeout`.
        optional "timeout" => timeout: Option<Duration>,
        /// Runs the step again when it fails. Of several policies, the first that covers the error decides,
        /// and each counts its own attempts.
        optional "retry" => retry: OneOrMore<Retry>,
        /// Steps that reverse this one, once it has completed. They run on `compensate`, and when the
        /// flow fails or is cancelled.
        optional "undo" => undo: Option<Vec<Step>>,
        /// Whether a server records the run after this step. `weir run` records nothing.
        optional "checkpoint" => checkpoint: bool,
    }

    pub struct Retry {
        /// The most attempts after the first.
        required "count" => count: Count,
        /// The pause after the first failure. Default: none.
        optional "initialInterval" => initial_interval: Option<Duration>,
        /// Each later pause is the one before times this. Default: 1.
        optional "backoffRate" => backoff_rate: Option<Spanned<Number>>,
        /// The longest pause.
        optional "maxInterval" => max_interval: Option<Duration>,
        /// Shortens each pause at random: `true` by up to half, a number from 0 to 1 by up to that share.
        optional "jitter" => jitter: Option<Node>,
        /// The error codes to retry. Default: all but `tooLarge`.
        optional "on" => on: Option<Vec<Name>>,
        /// Retries only if this is true. It sees `$$.error`.
        optional "when" => when: Option<Expression>,
    }
}

macro_rules! step_types {
    ($($name:literal => $record:ident,)+) => {
        #[derive(Debug, Clone, Default, PartialEq)]
        pub enum Kind {
            /// The placeholder for a step whose type is missing or unknown.
            #[default]
            Unreadable,
            $($record(Box<$record>),)+
        }

        /// Each value of `type`, with the keys that it adds.
        pub const TYPES: &[(&str, &Outline)] = &[$(($name, $record::OUTLINE)),+];

        const TYPE_NAMES: &[&str] = &[$($name),+];
        const READERS: &[fn(&Node, &mut Report) -> Kind] =
            &[$(|node, report| Kind::$record(Box::new($record::read_members(node, report)))),+];

        impl Kind {
            pub fn type_name(&self) -> &'static str {
                match self {
                    Self::Unreadable => "",
                    $(Self::$record(_) => $name,)+
                }
            }

            fn write_members(&self) -> Vec<(Name, Node)> {
                match self {
                    Self::Unreadable => Vec::new(),
                    $(Self::$record(record) => record.write_members(),)+
                }
            }
        }

        $(impl From<$record> for Kind {
            fn from(record: $record) -> Self {
                Self::$record(Box::new(record))
            }
        })+
    };
}

step_types! {
    "invoke" => Invoke,
    "map" => Map,
    "script" => Script,
    "branch" => Branch,
    "sequence" => Sequence,
    "scope" => Scope,
    "loop" => Loop,
    "repeat" => Repeat,
    "wait" => Wait,
    "receive" => Receive,
    "pick" => Pick,
    "reply" => Reply,
    "hold" => Hold,
    "exit" => Exit,
    "try" => Try,
    "transaction" => Transaction,
    "throw" => Throw,
    "compensate" => Compensate,
    "states" => States,
    "parallel" => Parallel,
    "stages" => Stages,
    "stream" => Stream,
    "emit" => Emit,
    "control" => Control,
}

impl Step {
    /// A step with no name and no policies. Errors in it point at `span`.
    pub fn new(kind: impl Into<Kind>, span: Span) -> Self {
        let kind = kind.into();
        Self {
            common: Common { type_name: Name::new(kind.type_name(), span), ..Common::default() },
            kind,
            span,
        }
    }

    /// The keys of `extra` are somebody else's to read.
    fn read_with(node: &Node, extra: Option<&Outline>, report: &mut Report) -> Self {
        let Some(entries) = node.entries() else {
            node.refuse("a step, which is a mapping with `type`", report);
            return Self::default();
        };
        let position = match node.get("type") {
            Some(name) => read_choice(name, "a type of step", TYPE_NAMES, report),
            None => {
                let misspelt = entries.iter().find(|(key, _)| nearest(key, ["type"]).is_some());
                let span = misspelt.map_or(node.span, |(key, _)| key.span);
                report.add(Code::MissingKey, span, "the step has no `type`").suggest("", TYPE_NAMES);
                None
            }
        };
        let kind = position.map_or(Kind::Unreadable, |position| {
            let outlines: Vec<_> = [TYPES[position].1, Common::OUTLINE].into_iter().chain(extra).collect();
            check_keys(node, &outlines, report);
            READERS[position](node, report)
        });
        Self { common: Common::read_members(node, report), kind, span: node.span }
    }
}

impl Field for Step {
    fn shape() -> Shape {
        Shape::Step
    }

    fn read(node: &Node, report: &mut Report) -> Self {
        Self::read_with(node, None, report)
    }

    /// What the step is and whether it runs, then what it does, then its policies.
    fn write(&self) -> Node {
        let mut entries = self.common.write_members();
        let is_policy =
            |(key, _): &(Name, Node)| matches!(key.as_str(), "timeout" | "retry" | "undo" | "checkpoint");
        let policies = entries.iter().position(is_policy).unwrap_or(entries.len());
        entries.splice(policies..policies, self.kind.write_members());
        Node { content: Content::Mapping(entries), span: self.span }
    }
}
