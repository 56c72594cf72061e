//! The `lock` of a scope.

use weir_model::Name;
use weir_value::Text;

use crate::compile::Compiler;
use crate::program::NodeId;
use crate::run::{Attempt, Machine, Next, Outcome, Wait};
use crate::steps::Progress;

/// Its progress is whether the body has started.
#[derive(Debug)]
pub(crate) struct Lock {
    name: Text,
    body: NodeId,
}

impl Lock {
    pub(super) fn wrap(compiler: &mut Compiler<'_, '_>, name: &Name, body: NodeId) -> NodeId {
        compiler.add("lock", Self { name: name.value.clone(), body })
    }

    pub(in crate::steps) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        if machine.has_lock(&self.name) {
            return Ok(Next::Start(self.body));
        }
        let is_free = machine.queue_for_lock(&self.name);
        machine.push(Progress::Lock(false));
        Ok(if is_free { Next::DONE } else { Next::Wait(Wait::News(None)) })
    }

    pub(in crate::steps) fn resume(
        &self,
        machine: &mut Machine<'_>,
        has_started: bool,
        outcome: Outcome,
    ) -> Attempt {
        if !has_started && outcome.is_good() {
            return machine.enter(Progress::Lock(true), self.body);
        }
        machine.leave_lock(&self.name);
        Ok(Next::End(outcome))
    }
}
