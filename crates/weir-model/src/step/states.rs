//! The state machine.

use super::Catch;
use crate::record::record;
use crate::{Entries, Expression, Name, Node, Step};

record! {
    /// Goes from state to state, until one has no way on. Cycles are allowed.
    ///
    /// ```yaml
    /// - type: states
    ///   start: Check
    ///   states:
    ///     Check:
    ///       branches: [{condition: "score >= 600", next: Approve}]
    ///       next: Review
    ///     Approve: {steps: [{type: map, set: {approved: true}}]}
    ///     Review: {steps: [{type: map, set: {approved: false}}]}
    /// ```
    pub struct States {
        /// The state to begin in. Default: the one written first.
        optional "start" => start: Option<Name>,
        /// The states, by name.
        required "states" => states: Entries<State>,
    }

    pub struct State {
        /// What the state is for.
        optional "description" => description: Option<Name>,
        /// The part of the pipeline that the state's steps and branches take for their pipeline.
        optional "inputPath" => input_path: Option<Expression>,
        /// What the state does.
        optional "steps" => steps: Vec<Step>,
        /// Where the pipeline that the steps leave is stored, in the pipeline as the state found it;
        /// `null` discards it. Default: it takes that one's place.
        optional "resultPath" => result_path: Option<Node>,
        /// The part of the pipeline that goes on.
        optional "outputPath" => output_path: Option<Expression>,
        /// Ways on, tested after the steps. The first true one is taken.
        optional "branches" => branches: Vec<Transition>,
        /// The default way on. Without it the machine ends or, if the state has `branches`, fails with
        /// `noBranchMatched`.
        optional "next" => next: Option<Name>,
        /// Handlers for the state's errors. Each goes on to its own `next`, or ends the machine.
        optional "catches" => catches: Vec<Catch>,
    }

    pub struct Transition {
        /// When to go this way.
        required "condition" => condition: Expression,
        /// The state to go to.
        required "next" => next: Name,
    }
}
