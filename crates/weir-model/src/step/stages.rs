//! Levels of stages.

use crate::record::record;
use crate::{Expression, Field, Name, Node, Report, Shape, Step};

record! {
    /// Runs levels in order, and the stages of a level in order. A stage runs if a parent did, and its
    /// condition holds.
    ///
    /// ```yaml
    /// - type: stages
    ///   levels:
    ///     - - {name: Read, steps: [{type: map, set: {total: 120}}]}
    ///     - - {name: Large, condition: total > 100, steps: [{type: map, set: {size: L}}]}
    ///       - {name: Small, else: true, steps: [{type: map, set: {size: S}}]}
    ///     - - {name: Label, steps: [{type: map, set: {label: "box ${size}"}}]}
    /// ```
    pub struct Stages {
        /// The levels, each a list of stages.
        required "levels" => levels: Vec<Vec<Stage>>,
        /// Runs of levels that are repeated for each item of a list. They may nest, but not overlap.
        optional "loops" => loops: Vec<StageLoop>,
    }

    pub struct Stage {
        /// What `after` and `loops` call the stage.
        optional "name" => name: Option<Name>,
        /// What the stage is for.
        optional "description" => description: Option<Name>,
        /// Its parents, on the level before. Default: all of that level.
        optional "after" => after: Vec<Name>,
        /// Whether it runs only if no condition on its level is true. With a `condition` of its own, it is an else-if.
        optional "else" => is_else: bool,
        /// An expression; or a step whose first output is tested: an `invoke`, a `script`, a `map`, or a
        /// `sequence` that ends in one.
        optional "condition" => condition: Option<StageCondition>,
        /// Stages with this that run one after another share a [transaction](sql.md#transactions). It commits
        /// before the next stage without it, or at the end.
        optional "transactional" => is_transactional: bool,
        /// What to do when the condition, or one of the steps, fails.
        optional "onError" => on_error: Option<OnError>,
        /// What the stage does.
        optional "steps" => steps: Vec<Step>,
    }

    pub struct OnError {
        /// Run first. They see the error in `$$.error`, and the failed step's attempt in `$$.step.attempt`.
        optional "steps" => steps: Vec<Step>,
        /// If this is then true, the failed step runs again.
        optional "retry" => retry: Option<Expression>,
        /// Otherwise, if this is true, the stage goes on with its next step; a condition that failed is
        /// false. If neither is true, the error goes on up.
        optional "resume" => resume: Option<Expression>,
    }

    pub struct StageLoop {
        /// A stage on the loop's first level.
        required "from" => from: Name,
        /// A stage on its last level. Default: the last level of the loop around it, or of all.
        optional "to" => to: Option<Name>,
        /// The list, which is read once, when the first level is reached.
        required "in" => items: Node,
        /// The name of the current item.
        required "item" => item: Name,
        /// The name of its position, from 0.
        optional "index" => index: Option<Name>,
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum StageCondition {
    Expression(Expression),
    Step(Box<Step>),
}

impl Default for StageCondition {
    fn default() -> Self {
        Self::Expression(Expression::default())
    }
}

impl Field for StageCondition {
    fn shape() -> Shape {
        Shape::Either(Box::new([Shape::Expression, Shape::Step]))
    }

    fn read(node: &Node, report: &mut Report) -> Self {
        match node.entries() {
            Some(_) => Self::Step(Box::new(Step::read(node, report))),
            None => Self::Expression(Expression::read(node, report)),
        }
    }

    fn write(&self) -> Node {
        match self {
            Self::Expression(expression) => expression.write(),
            Self::Step(step) => step.write(),
        }
    }
}
