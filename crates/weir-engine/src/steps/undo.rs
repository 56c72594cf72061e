//! `undo`, on any step, and the `compensate` step.

use weir_expr::Env;
use weir_model::step::{self, Kind};
use weir_model::{Code, Step};
use weir_value::{Object, Text, text};

use super::Progress;
use crate::compile::{Compiler, Fence, Within};
use crate::program::NodeId;
use crate::run::{Attempt, Machine, Next, Outcome, Selection};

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
        let undo = compile_undo(compiler, step, undo);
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
            machine.record_undo(self.undo, recalled, None);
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

/// An undo runs long after the loops and handlers around its step have ended.
pub(super) fn compile_undo(compiler: &mut Compiler<'_, '_>, step: &Step, undo: &[Step]) -> NodeId {
    compiler.undoable.extend(step.common.name.as_ref().map(|name| name.value.clone()));
    let may_compensate = matches!(step.kind, Kind::Scope(_));
    compiler.inside(
        |within| {
            let suppressed_join_failure = within.suppressed_join_failure;
            *within = Within { an_undo: true, suppressed_join_failure, may_compensate, ..Within::default() }
        },
        |compiler| compiler.fenced(Fence::Repeating("an `undo`"), |compiler| compiler.block("undo", undo)),
    )
}

#[derive(Debug)]
pub(crate) struct Compensate(Selection);

impl Compensate {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, compensate: &step::Compensate) -> Self {
        if !compiler.within.may_compensate {
            let message = "`compensate` belongs in the `catch`, `catches` or `finally` of a `try`, or in a \
                handler or the `undo` of a `scope`";
            compiler.report.add(Code::Misplaced, compiler.span(), message);
        }
        if let Some(name) = compensate.step.as_ref().filter(|name| !compiler.undoable.contains(&name.value)) {
            let message = text!("no step before this one is named `{name}` and has an `undo`");
            compiler.report.add_unknown(Code::UnknownTarget, name, message, &compiler.undoable);
        }
        let step = compensate.step.as_ref().map(|name| name.value.clone());
        Self(Selection { step, stops_on_error: compensate.stop_on_error })
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let region = machine.enclosing_frames().find_map(|frame| frame.progress.ended_region());
        Ok(region.map_or(Next::DONE, |region| machine.compensate(region, self.0.clone())))
    }
}
