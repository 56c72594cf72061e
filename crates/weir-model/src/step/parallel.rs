//! Concurrent steps, and the links between them.

use crate::record::{choice, record};
use crate::{Expression, Name, Step};

record! {
    /// Starts its steps together, and ends when all have. One that fails cancels the others.
    ///
    /// ```yaml
    /// - type: parallel
    ///   suppressJoinFailure: true
    ///   steps:
    ///     - {name: score, type: map, set: {risk: 2}}
    ///     - {name: ship, type: map, set: {shipped: true}}
    ///     - {name: review, type: map, set: {held: true}}
    ///   links:
    ///     - {from: score, to: ship, condition: risk < 3}
    ///     - {from: score, to: review, condition: risk >= 3}
    /// ```
    pub struct Parallel {
        /// The steps, which share the pipeline.
        required "steps" => steps: Vec<Step>,
        /// Make one step wait for another.
        optional "links" => links: Vec<Link>,
        /// Gives each step a private copy of the pipeline instead, and stores here an object from each
        /// step's name to what its copy became.
        optional "into" => into: Option<Name>,
        /// With `finish`, a step that fails or exits cancels no other, so that all they do can be undone.
        /// Its outcome is the `parallel`'s once all have ended. Default: `cancel`.
        optional "onFailure" => on_failure: OnFailure,
    }

    pub struct Link {
        /// What the target's `join` calls the link.
        optional "name" => name: Option<Name>,
        /// The step, at any depth, whose completion sets the link.
        required "from" => from: Name,
        /// The step, at any depth, that waits for it.
        required "to" => to: Name,
        /// What the link is set to. Default: true. It is false if its source never completes.
        optional "condition" => condition: Option<Expression>,
    }
}

choice! {
    pub enum OnFailure: "a rule for the other steps" { Cancel = "cancel", Finish = "finish", }
}
