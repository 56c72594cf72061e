//! The steps that hear from the world outside a run, and answer it.

use crate::record::record;
use crate::{Count, Duration, Entries, Name, Node, Step, Template};

record! {
    /// Waits for a signal. One that was sent earlier has been kept, and is taken at once.
    ///
    /// ```yaml
    /// - {type: receive, signal: approved, into: approval, timeout: 3d}
    /// ```
    pub struct Receive {
        /// The signal's name.
        required "signal" => signal: Template,
        /// With one, a sender may give this instead of the run's id.
        optional "key" => key: Option<Template>,
        /// Where to store the signal's data. Default: nowhere.
        optional "into" => into: Option<Name>,
    }

    /// Waits for the first of several signals and times, and runs the steps of that choice.
    ///
    /// ```yaml
    /// - type: pick
    ///   choices:
    ///     - {signal: paid, into: payment, steps: [{type: map, set: {ship: true}}]}
    ///     - {for: 50ms, steps: [{type: map, set: {ship: false}}]}
    /// ```
    pub struct Pick {
        /// Each has one of `signal`, `for` and `at`.
        required "choices" => choices: Vec<Choice>,
    }

    pub struct Choice {
        /// The name of a signal.
        optional "signal" => signal: Option<Template>,
        /// With one, a sender may give this instead of the run's id.
        optional "key" => key: Option<Template>,
        /// Where to store the signal's data.
        optional "into" => into: Option<Name>,
        /// How long to wait.
        optional "for" => duration: Option<Duration>,
        /// Until when to wait.
        optional "at" => time: Option<Template>,
        /// What to do if this comes first.
        optional "steps" => steps: Vec<Step>,
    }

    /// Answers the request that started the run, which then goes on. Only the first reply is sent.
    ///
    /// ```yaml
    /// - {type: reply, status: 202, headers: {X-Queue: main}, body: {accepted: true}}
    /// ```
    pub struct Reply {
        /// From 200 to 599. Default: 200.
        optional "status" => status: Option<Count>,
        /// Names with their values.
        optional "headers" => headers: Entries<Node>,
        /// The answer. Default: none.
        optional "body" => body: Option<Node>,
    }
}
