//! The steps that raise errors, handle them and reverse work.

use crate::record::record;
use crate::{Expression, Name, Node, Step, Template};

record! {
    /// Handles the errors of its steps.
    ///
    /// A handler finds the error in `$$.error`, and its message in `_error`. With no `catch`, an error
    /// that `catches` does not take goes on up; but a `try` with nothing except `steps` ignores errors.
    ///
    /// ```yaml
    /// - type: try
    ///   steps: [{type: throw, code: http.503, message: down}]
    ///   catches:
    ///     - on: [timeout, http.5xx]
    ///       steps: [{type: map, set: {later: true}}]
    ///   finally: [{type: map, set: {closed: true}}]
    /// ```
    pub struct Try {
        /// The steps to attempt.
        required "steps" => steps: Vec<Step>,
        /// Handlers for certain codes. The first that fits runs.
        optional "catches" => catches: Option<Vec<Catch>>,
        /// The handler for any other error.
        optional "catch" => catch: Option<Vec<Step>>,
        /// Runs last on every way out: success, failure, `exit`, a timeout or a cancellation, neither of
        /// which interrupts it.
        optional "finally" => finally: Option<Vec<Step>>,
    }

    /// Makes the database calls of its steps one transaction. It commits if the steps end well, and otherwise
    /// rolls back. See [SQL databases](sql.md#transactions).
    ///
    /// ```yaml
    /// - type: transaction
    ///   steps: [{type: map, set: {booked: true}}]
    ///   retry: {count: 3, on: [transactionLost, sql.conflict]}
    /// ```
    pub struct Transaction {
        /// The steps, in order. The flows that they call take part too.
        required "steps" => steps: Vec<Step>,
    }

    pub struct Catch {
        /// Error codes. `http.5xx` matches a whole class. Default: any.
        optional "on" => on: Option<Vec<Name>>,
        /// Takes the error only if this is true. It sees `$$.error`.
        optional "when" => when: Option<Expression>,
        /// The handler.
        optional "steps" => steps: Vec<Step>,
        /// Only in a state: the state to go to afterwards.
        optional "next" => next: Option<Name>,
    }

    /// Raises an error. With no keys, in a handler, it raises the handler's own error again.
    ///
    /// ```yaml
    /// - type: throw
    ///   condition: qty > stock
    ///   code: outOfStock
    ///   message: "only ${stock} left"
    ///   data: {missing: "${qty - stock}"}
    /// ```
    pub struct Throw {
        /// What `catches` and `retry` know the error by. Default: `error`.
        optional "code" => code: Option<Template>,
        /// For people. Default: the code.
        optional "message" => message: Option<Template>,
        /// Anything else that a handler may need.
        optional "data" => data: Option<Node>,
    }

    /// In a handler or `finally`: runs the `undo` of each step that completed in the `try` or `scope`, latest
    /// first. It may also stand in a scope's `undo`.
    ///
    /// ```yaml
    /// - type: try
    ///   steps:
    ///     - type: map
    ///       set: {seat: 12A}
    ///       undo: [{type: map, set: {released: "${seat}"}}]
    ///     - {type: throw, code: declined}
    ///   catch: [{type: compensate}]
    /// ```
    pub struct Compensate {
        /// Undoes only the step of this name, once for each time that it has completed.
        optional "step" => step: Option<Name>,
        /// Whether an undo that fails keeps the others from running. Default: they run all the same.
        optional "stopOnError" => stop_on_error: bool,
    }
}
