//! The `transaction` step.

use serde::{Deserialize, Serialize};
use weir_model::step;

use super::Progress;
use crate::compile::Compiler;
use crate::program::NodeId;
use crate::run::{Attempt, Machine, Next, Outcome, TransactionId};

#[derive(Debug)]
pub(crate) struct Transaction(NodeId);

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Share {
    Own(TransactionId),
    /// That of a step around it, which alone may end it.
    Joined(TransactionId),
}

impl Transaction {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, transaction: &step::Transaction) -> Self {
        Self(compiler.block("steps", &transaction.steps))
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let share = match machine.enclosing_transaction() {
            Some(outer) => Share::Joined(outer),
            None => Share::Own(machine.begin_transaction()),
        };
        machine.enter(Progress::Transaction(share), self.0)
    }

    pub(super) fn resume(&self, machine: &mut Machine<'_>, share: Share, outcome: Outcome) -> Attempt {
        let outcome = outcome.of_container();
        match share {
            Share::Own(id) => return Ok(machine.end_transaction(id, outcome)),
            Share::Joined(_) if outcome.is_success() => {}
            // Whoever catches the error would otherwise commit half of these steps.
            Share::Joined(outer) => machine.spoil_transaction(outer, "a `transaction` inside it has failed"),
        }
        Ok(Next::End(outcome))
    }
}
