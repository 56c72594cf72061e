//! What a scope does as it ends: `answers`, `catches`, `onCancel`, and the recording of its `undo`.

use serde::{Deserialize, Serialize};
use weir_model::{Step, step};
use weir_value::Object;

use super::events::Events;
use crate::compile::{Compiler, Fence, LinkRef};
use crate::program::NodeId;
use crate::run::{Attempt, Machine, Next, Outcome, Region};
use crate::steps::filter::{ErrorFilter, Handler, compile_end};
use crate::steps::request::RequestPlace;
use crate::steps::undo::compile_undo;
use crate::steps::{Op, Progress};
use crate::{Effect, Failure};

#[derive(Debug)]
pub(crate) struct Handlers {
    body: NodeId,
    links_leaving_body: Vec<LinkRef>,
    answers: Vec<RequestPlace>,
    catches: Vec<Handler>,
    on_cancel: Option<NodeId>,
    undo: Option<NodeId>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Phase {
    Working(Region),
    Catching(Region, Failure),
    Cancelling(Region),
}

impl Phase {
    pub(crate) fn failure(&self) -> Option<&Failure> {
        if let Self::Catching(_, failure) = self { Some(failure) } else { None }
    }
}

impl Handlers {
    /// Gives the scope's steps and events, inside its handlers if it has any.
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, step: &Step, scope: &step::Scope) -> NodeId {
        let step::Scope { answers, catches, on_cancel, .. } = scope;
        if answers.is_empty() && catches.is_empty() && on_cancel.is_none() && step.common.undo.is_none() {
            return Events::compile(compiler, scope);
        }
        let handlers = compiler.fenced(Fence::Try, |compiler| {
            let (body, links_leaving_body) =
                compiler.with_links_leaving(|compiler| Events::compile(compiler, scope));
            Self {
                body,
                links_leaving_body,
                answers: answers.iter().map(|name| RequestPlace::compile(compiler, name)).collect(),
                catches: (0..)
                    .zip(catches)
                    .map(|(at, catch)| Handler::compile(compiler, at, catch))
                    .collect(),
                on_cancel: on_cancel.as_ref().map(|steps| compile_end(compiler, "onCancel", steps, false)),
                undo: step.common.undo.as_ref().map(|undo| compile_undo(compiler, step, undo)),
            }
        });
        compiler.add("handlers", handlers)
    }

    pub(in crate::steps) fn lets_through(&self, phase: &Phase, failure: &Failure) -> bool {
        matches!(phase, Phase::Working(_))
            && !self.catches.iter().any(|catch| catch.filter.has_code_of(failure))
    }

    /// For the scope's events. A catch that only ends the run has to act before they stop anything, since
    /// stopping runs handlers.
    pub(super) fn halt_early(machine: &mut Machine<'_>, failure: &Failure) -> Option<Next> {
        let program = machine.program;
        let Op::Handlers(handlers) = &program[machine.fiber.frames.last()?.node].op else { return None };
        let catch = handlers.catches.iter().find(|catch| catch.filter.has_code_of(failure))?;
        match &program[catch.body].op {
            Op::Exit(exit) if exit.halts() && catch.filter.takes(machine, failure).ok()? => {
                let caught = Progress::Considering(failure.clone());
                machine
                    .with_frame(caught, |machine| machine.at(catch.body, |machine| exit.start(machine)))
                    .ok()
            }
            _ => None,
        }
    }

    pub(in crate::steps) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let region = machine.open_region();
        machine.enter(Progress::Handlers(Phase::Working(region)), self.body)
    }

    pub(in crate::steps) fn resume(
        &self,
        machine: &mut Machine<'_>,
        phase: Phase,
        outcome: Outcome,
    ) -> Attempt {
        let ended = self.settle(machine, phase, outcome);
        let failure = match &ended {
            Ok(Next::End(outcome)) => outcome.failure(),
            Ok(_) => return ended,
            Err(failure) => Some(failure),
        };
        self.answers.iter().for_each(|place| place.abandon(machine, failure));
        ended
    }

    fn settle(&self, machine: &mut Machine<'_>, phase: Phase, outcome: Outcome) -> Attempt {
        let unanswered = || self.answers.iter().find_map(|place| place.check_answered(machine).err());
        let outcome = outcome.is_good().then(unanswered).flatten().map_or(outcome, Outcome::Failed);
        match phase {
            Phase::Working(region) => self.end_work(machine, region, outcome),
            Phase::Catching(region, _) => {
                machine.forget_undos(region);
                Ok(Next::End(outcome))
            }
            Phase::Cancelling(region) => {
                machine.forget_undos(region);
                machine.effects.extend(outcome.failure().cloned().map(Effect::ReportCleanupFailure));
                Ok(Next::End(Outcome::Cancelled))
            }
        }
    }

    fn end_work(&self, machine: &mut Machine<'_>, region: Region, outcome: Outcome) -> Attempt {
        let (phase, handler) = match outcome {
            Outcome::Failed(failure) => {
                let filters = self.catches.iter().map(|catch| &catch.filter);
                let Some(chosen) = ErrorFilter::first(filters, machine, &failure)? else {
                    return Err(failure);
                };
                machine.kill_links(&self.links_leaving_body);
                (Phase::Catching(region, failure), self.catches[chosen].body)
            }
            Outcome::Cancelled if let Some(handler) = self.on_cancel => (Phase::Cancelling(region), handler),
            outcome => {
                if let Some(undo) = self.undo.filter(|_| outcome.is_good()) {
                    machine.record_undo(undo, Object::new(), Some(region));
                }
                return Ok(Next::End(outcome));
            }
        };
        machine.push(Progress::Handlers(phase));
        machine.enter(Progress::Shielded, handler)
    }
}
