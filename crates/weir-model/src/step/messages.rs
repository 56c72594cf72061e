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
        /// Where to keep the request, for a `reply`. If one is unanswered there, the step fails with
        /// `conflictingRequest`.
        optional "request" => request: Option<Name>,
        /// Makes it an error if another step of the run waits for the signal that comes: `conflictingReceive`
        /// under the same key, `ambiguousReceive` under another. Default: the longest waiting takes it.
        optional "exclusive" => exclusive: bool,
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

    /// A signal or a time.
    pub struct Cue {
        /// The name of a signal.
        optional "signal" => signal: Option<Template>,
        /// With one, a sender may give this instead of the run's id.
        optional "key" => key: Option<Template>,
        /// Where to store the signal's data.
        optional "into" => into: Option<Name>,
        /// Where to keep the request, for a `reply`.
        optional "request" => request: Option<Name>,
        /// As for `receive`.
        optional "exclusive" => exclusive: bool,
        /// How long to wait.
        optional "for" => duration: Option<Duration>,
        /// Until when to wait.
        optional "at" => time: Option<Template>,
    }

    pub struct Choice {
        ..cue: Cue,
        /// What to do if this comes first.
        optional "steps" => steps: Vec<Step>,
    }

    /// Answers a request, and the run goes on. Only the first reply to each is sent.
    ///
    /// ```yaml
    /// - {type: reply, status: 202, headers: {X-Queue: main}, body: {accepted: true}}
    /// ```
    pub struct Reply {
        /// Where a `receive` has kept the request, which is then removed. If none is there, the step fails
        /// with `missingRequest`. Default: the HTTP request that started the run.
        optional "request" => request: Option<Name>,
        /// For a SOAP request: the name of the operation's fault, whose message is then the `body`.
        optional "fault" => fault: Option<Name>,
        /// From 200 to 599. Default: 200.
        optional "status" => status: Option<Count>,
        /// Names with their values.
        optional "headers" => headers: Entries<Node>,
        /// The answer. Default: none.
        optional "body" => body: Option<Node>,
    }

    /// Makes a key the run's own: a message that has it starts no other run, but waits for a `receive`.
    ///
    /// ```yaml
    /// - {type: hold, key: "order ${$$.run.id}"}
    /// ```
    pub struct Hold {
        /// One of those that the flow's triggers work out in `keys`.
        required "key" => key: Template,
        /// A variable. The key is given up when the scope that declares it ends. Default: when the run does.
        optional "with" => with: Option<Name>,
    }
}
