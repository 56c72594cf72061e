//! `timeout`, on any step.

use serde::{Deserialize, Serialize};
use weir_value::{Duration, Fault, code, text};

use super::Progress;
use crate::compile::{Compiler, Setting};
use crate::program::NodeId;
use crate::run::{Attempt, Machine, Next, Outcome, Timer};

#[derive(Debug)]
pub(crate) struct Timeout {
    limit: Setting<Duration>,
    body: NodeId,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Deadline {
    pub timer: Timer,
    /// Set by the scheduler, which thereby stops everything above this frame.
    pub has_passed: bool,
    pub limit: Duration,
}

impl Timeout {
    pub(super) fn wrap(
        compiler: &mut Compiler<'_, '_>,
        limit: &weir_model::Duration,
        body: NodeId,
    ) -> NodeId {
        let limit = compiler.setting(&limit.0);
        compiler.add("timeout", Self { limit, body })
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let limit = machine.setting(&self.limit)?;
        if !limit.is_zero() {
            let timer = machine.start_timer(machine.now().after(limit));
            machine.push(Progress::Timeout(Box::new(Deadline { timer, has_passed: false, limit })));
        }
        Ok(Next::Start(self.body))
    }

    #[expect(clippy::boxed_local, reason = "frames keep their progress small")]
    pub(super) fn resume(
        &self,
        machine: &mut Machine<'_>,
        deadline: Box<Deadline>,
        outcome: Outcome,
    ) -> Attempt {
        if !deadline.has_passed {
            machine.stop_timer(deadline.timer);
            return Ok(Next::End(outcome));
        }
        machine.fiber.expired_deadlines -= 1;
        // Work that was over before the stop could reach it keeps its own outcome.
        if !matches!(outcome, Outcome::Cancelled) || machine.fiber.is_stopping() {
            return Ok(Next::End(outcome));
        }
        Err(machine.fail(Fault::new(code::TIMEOUT, text!("the step took longer than {:?}", deadline.limit))))
    }
}
