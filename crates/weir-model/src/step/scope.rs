//! The `scope` step, and what it can listen for.

use crate::record::record;
use crate::step::{Catch, Cue};
use crate::{Duration, Entries, Name, Node, Step};

record! {
    /// Groups steps, with variables and handlers of their own. See [Scopes](scopes.md).
    ///
    /// The variables start afresh each time, hide members of the pipeline with the same names, and are
    /// no part of `$` or of the output. The scope's `undo` sees them as they were left, and takes the place
    /// of the undos inside, which it can `compensate`.
    ///
    /// ```yaml
    /// - type: scope
    ///   variables: {rate: 0.19}
    ///   steps: [{type: map, set: {tax: "${200 * rate}"}}]
    /// ```
    pub struct Scope {
        /// Names with their first values.
        optional "variables" => variables: Entries<Node>,
        /// Of a run's scopes with the same lock, one goes on at a time. Those inside it need not wait.
        optional "lock" => lock: Option<Name>,
        /// Variables that must hold no unanswered `request` when the steps or a handler end well. One that
        /// does raises `missingReply`.
        optional "answers" => answers: Vec<Name>,
        /// The steps, in order.
        required "steps" => steps: Vec<Step>,
        /// Signals and times to act on, beside the steps and for as long as they run.
        optional "events" => events: Vec<Event>,
        /// Handlers for errors. The first that fits runs, and no timeout or cancellation interrupts it.
        /// What it does not `compensate` is never undone.
        optional "catches" => catches: Vec<Catch>,
        /// Runs, in the same way, when the scope has been stopped from outside. Its errors are only reported.
        optional "onCancel" => on_cancel: Option<Vec<Step>>,
    }

    pub struct Event {
        ..cue: Cue,
        /// The steps run again and again at this interval, which starts after `for` or `at`.
        optional "every" => every: Option<Duration>,
        /// Names with their first values, for each run of the steps. `into` and `request` may name them.
        optional "variables" => variables: Entries<Node>,
        /// What to do, for each signal or time that comes.
        required "steps" => steps: Vec<Step>,
    }
}
