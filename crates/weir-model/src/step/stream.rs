//! Components joined by wires.

use super::Kind;
use crate::record::{choice, record};
use crate::{Content, Count, Entries, Field, Name, Node, Report, Shape, Step};

record! {
    /// Passes messages along wires, from component to component, and ends when none is left.
    ///
    /// ```yaml
    /// - type: stream
    ///   into: counts
    ///   components:
    ///     numbers:
    ///       type: loop
    ///       in: [1, 2, 3]
    ///       item: n
    ///       steps: [{type: emit, value: {n: "${n}"}}]
    ///     odd: {type: map, condition: n % 2 == 1, set: {square: "${n * n}"}}
    ///   wires:
    ///     - numbers -> odd
    /// ```
    pub struct Stream {
        /// Steps by name. Each runs for every message that it gets, with the message as its pipeline.
        required "components" => components: Entries<Component>,
        /// Chains such as `read -> shape -> write`. A wire from `shape.error` carries its failures.
        optional "wires" => wires: Vec<Name>,
        /// Where to store `{in, out, errors}` for each component.
        optional "into" => into: Option<Name>,
    }

    /// The keys that a step may have as a component of a stream.
    pub struct Pacing {
        /// Runs once for up to this many messages, with `{records: [...]}` as the pipeline.
        optional "batch" => batch: Option<Count>,
        /// Works on up to this many messages at once, and so may change their order. On a `loop` it is
        /// that step's own key.
        optional "concurrency" => concurrency: Option<Count>,
        /// Starts at most so often, evenly spaced: `10/s`, `100/m`, `5/200ms`.
        optional "rateLimit" => rate_limit: Option<Name>,
        /// For a source: whether the stream fails at once if it cannot be read to its end. Its `error` wires
        /// then get only bad records.
        optional "mustFinish" => must_finish: bool,
    }

    /// In a component of a stream: sends a message. A component that holds one sends only what it emits.
    ///
    /// ```yaml
    /// - type: stream
    ///   components:
    ///     greet: {type: emit, value: {text: hello}}
    /// ```
    pub struct Emit {
        /// The message. Default: the pipeline.
        optional "value" => value: Option<Node>,
    }

    /// As a component of a stream: absorbs messages, and sends one signal when everything upstream of it
    /// has drained. Its `timeout` is a settling delay after the last message, never a deadline.
    ///
    /// ```yaml
    /// - type: stream
    ///   components:
    ///     work: {type: wait, for: 10}
    ///     drained: {type: control, constraint: success}
    ///     report: {type: invoke, service: "system.utils:Log", input: {message: "${counts}"}}
    ///   wires:
    ///     - work -> drained -> report
    /// ```
    pub struct Control {
        /// Signals on `success`, the default, if there was no error; on `failure`, if there was one; or on
        /// `complete`, in either case.
        optional "constraint" => constraint: Constraint,
        /// Components that it does not wait for.
        optional "ignore" => ignore: Vec<Name>,
        /// Components whose errors do not count.
        optional "ignoreErrors" => ignore_errors: Vec<Name>,
        /// Whether it also watches what lies beyond other Controls.
        optional "inspectFullGraph" => inspect_full_graph: bool,
    }
}

choice! {
    pub enum Constraint: "a constraint" { Success = "success", Failure = "failure", Complete = "complete", }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Component {
    pub step: Step,
    pub pacing: Pacing,
}

impl Field for Component {
    fn shape() -> Shape {
        Shape::Component
    }

    fn read(node: &Node, report: &mut Report) -> Self {
        let step = Step::read_with(node, Pacing::OUTLINE.into(), report);
        let mut pacing = Pacing::read_members(node, report);
        if let Kind::Loop(_) = step.kind {
            pacing.concurrency = None;
        }
        Self { step, pacing }
    }

    fn write(&self) -> Node {
        let mut node = self.step.write();
        if let Content::Mapping(entries) = &mut node.content {
            entries.extend(self.pacing.write_members());
        }
        node
    }
}
