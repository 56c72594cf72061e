//! `checkpoint`, on any step.

use super::Progress;
use crate::program::NodeId;
use crate::run::{Attempt, Machine, Next, Outcome};

#[derive(Debug)]
pub(crate) struct Checkpoint(pub(super) NodeId);

impl Checkpoint {
    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        machine.enter(Progress::Checkpoint(()), self.0)
    }

    pub(super) fn resume(&self, machine: &mut Machine<'_>, (): (), outcome: Outcome) -> Attempt {
        machine.checkpoint();
        Ok(Next::End(outcome))
    }
}
