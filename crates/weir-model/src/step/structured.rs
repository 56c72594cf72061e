//! The steps that call, assign, choose, repeat and wait.

use crate::record::{choice, record};
use crate::{Count, Duration, Entries, Expression, Name, Node, Step, Template};

record! {
    /// Calls a built-in service or another flow.
    ///
    /// Each input comes from `input` if it is listed there, and otherwise from the pipeline's member of
    /// the same name. A flow that declares no input starts from a copy of the caller's pipeline.
    ///
    /// ```yaml
    /// - type: invoke
    ///   service: system.math:Multiply
    ///   input: {num1: 21, num2: 2}
    ///   output: {result: answer}
    /// ```
    pub struct Invoke {
        /// The service or flow to call, as `namespace:Name`. A template may name any flow of the project,
        /// but no built-in service; that flow gets only what `input` lists. `./name` is the flow in the
        /// file of that name beside this one, whatever its extension and its id.
        required "service" => service: Name,
        /// Whether the flow may run although nothing has that name yet. `weir check` then only warns, and
        /// the step fails with `unsupported`. A connection that is not declared is then only a warning too.
        optional "optional" => optional: bool,
        /// Values for the service's inputs. They are not written to the pipeline.
        optional "input" => input: Entries<Node>,
        /// Where in the pipeline each result goes; the others are discarded. Default: each under its own name.
        optional "output" => output: Option<Entries<Name>>,
        /// Whether a server may make the call again after a crash. Default: true.
        optional "repeatable" => repeatable: Option<bool>,
    }

    /// Changes the pipeline: `replace` first, then `set`, then `drop`.
    ///
    /// All values are worked out from the pipeline as it was before the step.
    ///
    /// ```yaml
    /// - type: map
    ///   set: {total: "${3 * 1.10}", box.size.width: 4}
    ///   drop: [draft]
    /// ```
    pub struct Map {
        /// A value that takes the place of the whole pipeline.
        optional "replace" => replace: Option<Node>,
        /// Values by path: `a`, `a.b[0]`, `['a.b']`. Missing objects on the way are made.
        optional "set" => set: Entries<Node>,
        /// Paths to remove, if they are there.
        optional "drop" => drop: Vec<Name>,
        /// Further sets, each of which sees those before it. If one fails, the step has changed nothing.
        optional "then" => then: Vec<Entries<Node>>,
    }

    /// Runs JavaScript, in which the pipeline's members are variables. The value of its last expression
    /// is the result.
    ///
    /// ```yaml
    /// - type: script
    ///   code: "[3, 1, 2].sort().join(separator)"
    ///   input: {separator: "-"}
    ///   into: sorted
    /// ```
    pub struct Script {
        /// The script. It is never a template.
        required "code" => code: Name,
        /// More variables for the script. They are not written to the pipeline.
        optional "input" => input: Entries<Node>,
        /// Where the result goes. Default: `result`.
        optional "into" => into: Option<Name>,
        /// Variables of the script whose final values come out too, each with where it goes.
        optional "output" => output: Entries<Name>,
    }

    /// Runs the first case that fits, or `$default`, or nothing.
    ///
    /// ```yaml
    /// - type: branch
    ///   cases:
    ///     "total >= 50": [{type: map, set: {postage: 0}}]
    ///     $default: [{type: map, set: {postage: 4.95}}]
    /// ```
    pub struct Branch {
        /// A value to compare, as text, with the keys of `cases`. Without it, the keys are conditions.
        optional "switch" => switch: Option<Template>,
        /// The steps of each case.
        required "cases" => cases: Entries<Vec<Step>>,
    }

    /// Groups steps.
    ///
    /// ```yaml
    /// - type: sequence
    ///   exitOn: SUCCESS
    ///   steps:
    ///     - {type: throw, code: down}
    ///     - {type: map, set: {source: mirror}}
    /// ```
    pub struct Sequence {
        /// `FAILURE`, the default, stops at the first step that fails. `SUCCESS` stops at the first that
        /// succeeds, and fails with the last error if none does. `DONE` runs all, and always succeeds.
        optional "exitOn" => exit_on: ExitOn,
        /// The steps, in order.
        required "steps" => steps: Vec<Step>,
    }

    /// Runs its steps for each item of a list.
    ///
    /// ```yaml
    /// - type: loop
    ///   in: [2, 3, 4]
    ///   item: side
    ///   collect: {value: "${area}", into: areas}
    ///   steps: [{type: map, set: {area: "${side * side}"}}]
    /// ```
    pub struct Loop {
        /// The list, which is read once.
        required "in" => items: Node,
        /// The name of the current item. It is gone after the loop.
        required "item" => item: Name,
        /// The name of its position, from 0. It is gone after the loop.
        optional "index" => index: Option<Name>,
        /// Gathers one value from each pass, in the order of the list.
        optional "collect" => collect: Option<Collect>,
        /// Runs up to this many passes at once. Each then has a private copy of the pipeline, and only
        /// `collect` comes out. One that fails cancels the others.
        optional "concurrency" => concurrency: Option<Count>,
        /// With `concurrency`: the passes share the pipeline, as the steps of a `parallel` do.
        optional "shared" => shared: bool,
        /// Tested after each pass. Once it is true no pass starts, and those under way are cancelled.
        optional "until" => until: Option<Expression>,
        /// The steps of one pass.
        optional "steps" => steps: Vec<Step>,
    }

    pub struct Collect {
        /// Evaluated at the end of each pass.
        required "value" => value: Node,
        /// Where the list goes when the loop has ended well.
        required "into" => into: Name,
    }

    /// Runs its steps again and again.
    ///
    /// With `while` or `until`, a pass that fails makes the step fail. With neither, and no `repeatOn`,
    /// it goes on whatever happens. `tooLarge` always ends it.
    ///
    /// ```yaml
    /// - {type: map, set: {n: 1}}
    /// - type: repeat
    ///   while: n < 100
    ///   steps: [{type: map, set: {n: "${n * 2}"}}]
    /// ```
    pub struct Repeat {
        /// The most passes. Absent or negative: no limit.
        optional "count" => count: Option<Count>,
        /// Tested before each pass.
        optional "while" => while_true: Option<Expression>,
        /// Tested after each pass.
        optional "until" => until: Option<Expression>,
        /// `FAILURE` goes on until a pass succeeds, and fails with the last error if none does. `SUCCESS`
        /// goes on until a pass fails, and then succeeds.
        optional "repeatOn" => repeat_on: Option<Signal>,
        /// The pause between passes.
        optional "interval" => interval: Option<Duration>,
        /// The steps of one pass.
        required "steps" => steps: Vec<Step>,
    }

    /// Pauses, for a duration or until a time.
    ///
    /// ```yaml
    /// - {type: wait, for: 50ms}
    /// ```
    pub struct Wait {
        /// How long.
        optional "for" => duration: Option<Duration>,
        /// Until when: a time with its offset, such as `2030-01-31T09:00:00Z`. One in the past is no wait.
        optional "at" => time: Option<Template>,
    }

    /// Leaves the flow, a loop or a group of steps. No `catch` or `retry` on the way stops it, but
    /// `finally` blocks run.
    ///
    /// ```yaml
    /// - {type: exit, condition: "len(orders) == 0", signal: SUCCESS}
    /// ```
    pub struct Exit {
        /// `flow`, the default; the nearest `loop`, which may also be a `repeat` or a loop of `stages`; only
        /// the current `pass` of that; or the `parent`, which is the nearest `sequence` or case of a `branch`.
        /// `run` ends the whole run at once, with no `finally`, `undo` or other handler, and no output.
        optional "from" => from: ExitFrom,
        /// `FAILURE` makes what is left fail, with the code `exit`. It is the default for `flow` and `run`.
        optional "signal" => signal: Option<Signal>,
        /// The error's message; or, on success, a line for the log.
        optional "message" => message: Option<Template>,
    }
}

choice! {
    pub enum ExitOn: "a value of `exitOn`" { Failure = "FAILURE", Success = "SUCCESS", Done = "DONE", }
    pub enum Signal: "an outcome" { Failure = "FAILURE", Success = "SUCCESS", }
    pub enum ExitFrom: "something to exit from" {
        Flow = "flow", Loop = "loop", Pass = "pass", Parent = "parent", Run = "run",
    }
}
