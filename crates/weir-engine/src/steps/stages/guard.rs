//! What goes around the steps of a stage: its `onError`, and the test after a condition.

use serde::{Deserialize, Serialize};
use weir_model::step;
use weir_value::text;

use crate::Failure;
use crate::compile::{Compiler, Formula};
use crate::program::NodeId;
use crate::run::{Attempt, Machine, Next, Outcome};
use crate::steps::Progress;

#[derive(Debug, Clone)]
pub(crate) struct Guard {
    handler: NodeId,
    retry: Option<Formula>,
    resume: Option<Formula>,
    body: NodeId,
    position: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Guarding {
    /// 0 for the stage's condition, and from 1 for its steps.
    pub position: u32,
    /// From 1.
    pub attempt: u64,
    /// While the handler runs.
    pub failure: Option<Failure>,
}

impl Guard {
    /// A pattern for [`wrap`](Self::wrap), so that a stage's steps share one handler.
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, on_error: &step::OnError) -> Self {
        let handler = compiler.inside(
            |within| within.a_handler = true,
            |compiler| compiler.block("onError.steps", &on_error.steps),
        );
        let [retry, resume] = [&on_error.retry, &on_error.resume]
            .map(|test| test.as_ref().map(|test| compiler.expression(test)));
        Self { handler, retry, resume, body: handler, position: 0 }
    }

    pub(super) fn wrap(&self, compiler: &mut Compiler<'_, '_>, position: usize, body: NodeId) -> NodeId {
        compiler.add(text!("guard[{position}]"), Self { body, position: position as u32, ..self.clone() })
    }

    pub(in crate::steps) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        self.attempt(machine, 1)
    }

    fn attempt(&self, machine: &mut Machine<'_>, attempt: u64) -> Attempt {
        machine
            .enter(Progress::Guard(Guarding { position: self.position, attempt, failure: None }), self.body)
    }

    pub(in crate::steps) fn resume(
        &self,
        machine: &mut Machine<'_>,
        guarding: Guarding,
        outcome: Outcome,
    ) -> Attempt {
        match (&guarding.failure, outcome) {
            (None, Outcome::Failed(failure)) => {
                machine.enter(Progress::Guard(Guarding { failure: Some(failure), ..guarding }), self.handler)
            }
            (Some(failure), outcome) if outcome.is_good() => {
                let mut holds = |test: &Option<Formula>| {
                    // The tests see the error and the attempt as the handler did.
                    machine.with_frame(Progress::Guard(guarding.clone()), |machine| {
                        test.as_ref().map_or(Ok(false), |test| machine.test(test))
                    })
                };
                if holds(&self.retry)? {
                    self.attempt(machine, guarding.attempt + 1)
                } else if holds(&self.resume)? {
                    Ok(Next::End(Outcome::Skipped))
                } else {
                    Err(failure.clone())
                }
            }
            (_, outcome) => Ok(Next::End(outcome)),
        }
    }
}

/// Runs `then` only if `first` really ran.
#[derive(Debug)]
pub(crate) struct Then {
    pub(super) first: NodeId,
    pub(super) then: NodeId,
}

impl Then {
    pub(in crate::steps) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        machine.enter(Progress::Then(()), self.first)
    }

    pub(in crate::steps) fn resume(&self, _: &mut Machine<'_>, (): (), outcome: Outcome) -> Attempt {
        Ok(if let Outcome::Done = outcome { Next::Start(self.then) } else { Next::End(outcome) })
    }
}
