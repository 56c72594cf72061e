//! The `try` step.

use serde::{Deserialize, Serialize};
use weir_model::{Step, step};
use weir_value::Text;

use super::Progress;
use crate::compile::{Compiler, Within};
use crate::program::NodeId;
use crate::run::{Attempt, Machine, Next, Outcome, Region};
use crate::{Effect, Failure};

const ERROR_MESSAGE: &str = "_error";

#[derive(Debug)]
pub(crate) struct Try {
    body: NodeId,
    handlers: Vec<Handler>,
    finally: Option<NodeId>,
}

#[derive(Debug)]
struct Handler {
    /// `None` takes every error.
    codes: Option<Vec<Text>>,
    body: NodeId,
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
        let body = compiler.block("steps", &attempt.steps);
        let mut handler = |key: &str, codes, steps: &[Step]| {
            compiler.names.note_write(Some(&ERROR_MESSAGE.into()), true);
            let enter = |within: &mut Within| (within.a_handler, within.the_end_of_a_try) = (true, true);
            Handler { codes, body: compiler.inside(enter, |compiler| compiler.block(key, steps)) }
        };
        let mut handlers = Vec::new();
        for (position, catch) in attempt.catches.iter().flatten().enumerate() {
            let codes = catch.on.iter().map(|code| code.value.clone()).collect();
            handlers.push(handler(&format!("catches[{position}].steps"), Some(codes), &catch.steps));
        }
        if attempt.catch.is_some() || (attempt.catches.is_none() && attempt.finally.is_none()) {
            handlers.push(handler("catch", None, attempt.catch.as_deref().unwrap_or_default()));
        }
        let finally = attempt.finally.as_ref().map(|steps| {
            compiler
                .inside(|within| within.the_end_of_a_try = true, |compiler| compiler.block("finally", steps))
        });
        Self { body, handlers, finally }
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

    fn handle(&self, machine: &mut Machine<'_>, region: Region, failure: Failure) -> Attempt {
        let takes = |handler: &&Handler| {
            handler.codes.as_ref().is_none_or(|codes| codes.iter().any(|code| failure.fault().matches(code)))
        };
        let Some(handler) = self.handlers.iter().find(takes) else {
            return self.close(machine, region, Outcome::Failed(failure));
        };
        if machine.bare_pipeline().as_object().is_some() {
            machine.write_name(ERROR_MESSAGE.into(), failure.fault().message().into())?;
        }
        machine.enter(Progress::Try(Phase::Handling(region, failure)), handler.body)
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
