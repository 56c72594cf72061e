//! `undo`, on any step, and the `compensate` step.

use weir_expr::Env;
use weir_model::step::Kind;
use weir_model::{Code, Step};
use weir_value::{Object, Text};

use super::Progress;
use crate::compile::{Compiler, Fence, Within};
use crate::program::NodeId;
use crate::run::{Attempt, Machine, Next, Outcome};

/// Its progress is what the undo will recall, which an `invoke` adds to as it goes.
#[derive(Debug)]
pub(crate) struct Undoable {
    /// The names that the step sets. A running total is not among them: an undo needs that as it is now.
    results: Vec<Text>,
    undo: NodeId,
    body: NodeId,
}

impl Undoable {
    pub(super) fn wrap(
        compiler: &mut Compiler<'_, '_>,
        step: &Step,
        undo: &[Step],
        writes_before: usize,
        body: NodeId,
    ) -> NodeId {
        let results = compiler.names.results_since(writes_before);
        let inputs = if let Kind::Invoke(invoke) = &step.kind { &invoke.input[..] } else { &[] };
        let outer = compiler.names.open_locals(inputs.iter().map(|(name, _)| name.value.clone()));
        // An undo runs long after the loops and handlers around its step have ended.
        let undo = compiler.inside(
            |within| {
                *within = Within {
                    an_undo: true,
                    suppressed_join_failure: within.suppressed_join_failure,
                    ..Within::default()
                }
            },
            |compiler| {
                compiler.fenced(Fence::Repeating("an `undo`"), |compiler| compiler.block("undo", undo))
            },
        );
        compiler.names.close_locals(outer);
        compiler.add("undoable", Self { results, undo, body })
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        machine.enter(Progress::Undoable(Object::new()), self.body)
    }

    pub(super) fn resume(
        &self,
        machine: &mut Machine<'_>,
        mut recalled: Object,
        outcome: Outcome,
    ) -> Attempt {
        if outcome.is_good() {
            for name in &self.results {
                recalled.insert(name, machine.variable(name));
            }
            machine.record_undo(self.undo, recalled);
        }
        Ok(Next::End(outcome))
    }
}

impl Machine<'_> {
    /// What the undo of the current step will recall. Only for a step that has an undo.
    pub(super) fn recalled(&mut self) -> &mut Object {
        let recalled = self.fiber.frames.iter_mut().rev().find_map(|frame| match &mut frame.progress {
            Progress::Undoable(recalled) => Some(recalled),
            _ => None,
        });
        recalled.expect("a step with an undo runs above its frame")
    }
}

#[derive(Debug)]
pub(crate) struct Compensate;

impl Compensate {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>) -> Self {
        if !compiler.within.the_end_of_a_try {
            let span = compiler.span();
            compiler.report.add(
                Code::Misplaced,
                span,
                "`compensate` belongs in the `catch`, `catches` or `finally` of a `try`",
            );
        }
        Self
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let region = machine.enclosing_frames().find_map(|frame| match &frame.progress {
            Progress::Try(phase) => phase.ended_region(),
            _ => None,
        });
        Ok(region.map_or(Next::DONE, |region| machine.compensate(region)))
    }
}
