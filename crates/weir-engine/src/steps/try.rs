//! The `try` step.

use serde::{Deserialize, Serialize};
use weir_model::step;

use super::Progress;
use super::filter::{ErrorFilter, Handler, compile_end};
use crate::compile::{Compiler, Fence, LinkRef};
use crate::program::NodeId;
use crate::run::{Attempt, Machine, Next, Outcome, Region};
use crate::{Effect, Failure};

const ERROR_MESSAGE: &str = "_error";

#[derive(Debug)]
pub(crate) struct Try {
    body: NodeId,
    links_leaving_body: Vec<LinkRef>,
    handlers: Vec<Handler>,
    finally: Option<NodeId>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Phase {
    Attempting(Region),
    Handling(Region, Failure),
    /// `finally` is running, and this outcome is held back.
    Closing(Region, Box<Outcome>),
}

impl Phase {
    pub(crate) fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Attempting(_) => None,
            Self::Handling(_, failure) => Some(failure),
            Self::Closing(_, outcome) => outcome.failure(),
        }
    }

    pub(super) fn ended_region(&self) -> Option<Region> {
        match self {
            Self::Attempting(_) => None,
            Self::Handling(region, _) | Self::Closing(region, _) => Some(*region),
        }
    }
}

impl Try {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, attempt: &step::Try) -> Self {
        compiler.fenced(Fence::Try, |compiler| {
            let (body, links_leaving_body) =
                compiler.with_links_leaving(|compiler| compiler.block("steps", &attempt.steps));
            let catches = attempt.catches.iter().flatten().enumerate();
            let mut handlers: Vec<_> =
                catches.map(|(at, catch)| Handler::compile(compiler, at, catch)).collect();
            if attempt.catch.is_some() || (attempt.catches.is_none() && attempt.finally.is_none()) {
                let body = compile_end(compiler, "catch", attempt.catch.as_deref().unwrap_or_default(), true);
                handlers.push(Handler { filter: ErrorFilter::default(), body });
            }
            let finally =
                attempt.finally.as_ref().map(|steps| compile_end(compiler, "finally", steps, false));
            compiler.note_write(Some(&ERROR_MESSAGE.into()), true);
            Self { body, links_leaving_body, handlers, finally }
        })
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let region = machine.open_region();
        machine.enter(Progress::Try(Phase::Attempting(region)), self.body)
    }

    pub(super) fn resume(&self, machine: &mut Machine<'_>, phase: Phase, outcome: Outcome) -> Attempt {
        match (phase, outcome) {
            (Phase::Attempting(region), Outcome::Failed(failure)) => self.handle(machine, region, failure),
            (Phase::Attempting(region) | Phase::Handling(region, _), outcome) => {
                self.close(machine, region, outcome)
            }
            (Phase::Closing(_, held), closing) => Ok(Next::End(after_cleanup(machine, *held, closing))),
        }
    }

    pub(super) fn lets_through(&self, phase: &Phase, failure: &Failure) -> bool {
        let has_handler = self.handlers.iter().any(|handler| handler.filter.has_code_of(failure));
        matches!(phase, Phase::Attempting(_)) && !has_handler && self.finally.is_none()
    }

    fn handle(&self, machine: &mut Machine<'_>, region: Region, failure: Failure) -> Attempt {
        match self.choose_handler(machine, &failure) {
            Ok(Some(handler)) => {
                machine.kill_links(&self.links_leaving_body);
                machine.enter(Progress::Try(Phase::Handling(region, failure)), handler.body)
            }
            Ok(None) => self.close(machine, region, Outcome::Failed(failure)),
            Err(instead) => self.close(machine, region, Outcome::Failed(instead)),
        }
    }

    fn choose_handler(&self, machine: &mut Machine<'_>, failure: &Failure) -> Attempt<Option<&Handler>> {
        let chosen =
            ErrorFilter::first(self.handlers.iter().map(|handler| &handler.filter), machine, failure)?;
        if chosen.is_some() && machine.bare_pipeline().as_object().is_some() {
            machine.write_name(ERROR_MESSAGE.into(), failure.fault().message().into())?;
        }
        Ok(chosen.map(|position| &self.handlers[position]))
    }

    fn close(&self, machine: &mut Machine<'_>, region: Region, outcome: Outcome) -> Attempt {
        let outcome = outcome.of_container();
        let Some(finally) = self.finally else { return Ok(Next::End(outcome)) };
        machine.push(Progress::Try(Phase::Closing(region, Box::new(outcome))));
        machine.enter(Progress::Shielded, finally)
    }
}

/// A cleanup that fails or exits decides the outcome, unless the work was cancelled. An error that
/// loses is reported, so that none vanishes.
fn after_cleanup(machine: &mut Machine<'_>, held: Outcome, cleanup: Outcome) -> Outcome {
    let (winner, loser) = if cleanup.is_good() || matches!(held, Outcome::Cancelled) {
        (held, cleanup)
    } else {
        (cleanup, held)
    };
    machine.effects.extend(loser.failure().cloned().map(Effect::ReportCleanupFailure));
    winner
}
