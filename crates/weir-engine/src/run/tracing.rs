//! Reporting the end of each step, for a trace or for a durable run's history.

use weir_expr::Env;
use weir_value::{Time, Value};

use super::{Machine, Outcome};
use crate::limits::HISTORY_SIZE;
use crate::program::{NodeId, Site};
use crate::steps::Progress;
use crate::{Effect, StepEnded, StepStatus};

impl Machine<'_> {
    /// Abridged, so that the history neither grows with the data nor makes the next change copy it.
    pub(super) fn pipeline_for_history(&self) -> Value {
        if self.run.is_durable { self.pipeline().abridged(HISTORY_SIZE) } else { Value::Null }
    }

    pub(super) fn trace(&mut self, started: Time, input: Value, outcome: &Outcome) {
        let failure = outcome.failure().cloned();
        let status = match outcome {
            Outcome::Skipped => StepStatus::Skipped,
            Outcome::Cancelled => StepStatus::Cancelled,
            _ if failure.is_some() => StepStatus::Failed,
            _ => StepStatus::Succeeded,
        };
        let Site { place, type_name, .. } = self.site();
        let (place, type_name, ended) = (place.clone(), (*type_name).into(), self.run.now);
        let output = if status == StepStatus::Succeeded { self.pipeline_for_history() } else { Value::Null };
        let (details, tape) = (self.details.take().into(), self.run.tape.take());
        self.record_trace(StepEnded {
            place,
            type_name,
            status,
            started,
            ended,
            failure,
            input,
            output,
            details,
            tape,
        });
    }

    /// Adds to what the history will say of the step that is ending.
    #[inline]
    pub(crate) fn note_detail(&mut self, name: &str, detail: impl FnOnce(&mut Self) -> Value) {
        if self.is_tracing && self.run.is_durable {
            let detail = detail(self);
            self.details.get_or_insert_default().insert(name, detail);
        }
    }

    /// Reports the end of a step, unless a look-ahead of `stages` around it holds that back.
    pub(crate) fn record_trace(&mut self, mut step: StepEnded) {
        let mut fiber = &mut *self.fiber;
        loop {
            let unheld =
                fiber.frames.iter_mut().rev().try_fold(step, |step, frame| match &mut frame.progress {
                    Progress::Stages(walk) => walk.hold_if_looking_ahead(step),
                    _ => Some(step),
                });
            match (unheld, fiber.parent) {
                (Some(unheld), Some(parent)) => (step, fiber) = (unheld, self.run.fibers.get_mut(parent.0)),
                (unheld, _) => return self.effects.extend(unheld.map(Effect::Trace)),
            }
        }
    }

    /// For a state or a stage, whose end only its own step can tell.
    #[inline]
    pub(crate) fn trace_part(&mut self, node: NodeId, started: Time, outcome: impl FnOnce() -> Outcome) {
        if self.is_tracing {
            // An abandoned computation has not failed.
            let outcome = self.interruption.get().map_or_else(outcome, |_| Outcome::Cancelled);
            self.at(node, |machine| machine.trace(started, Value::Null, &outcome.of_container()));
        }
    }

    /// For a part of a step that is passed over without being started.
    #[inline]
    pub(crate) fn trace_skipped(&mut self, node: NodeId) {
        if self.is_tracing {
            self.at(node, |machine| machine.trace(machine.now(), Value::Null, &Outcome::Skipped));
        }
    }

    /// For a message that its stream deals with itself.
    #[inline]
    pub(crate) fn trace_ended(&mut self, node: NodeId, outcome: &Outcome) {
        if self.run.tracing {
            self.at(node, |machine| machine.trace(machine.now(), Value::Null, outcome));
        }
    }
}
