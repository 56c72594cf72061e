//! `condition`, on any step.

use weir_model::Expression;

use crate::compile::{Compiler, Formula};
use crate::program::NodeId;
use crate::run::{Attempt, Machine, Next, Outcome};

#[derive(Debug)]
pub(crate) struct Condition {
    test: Formula,
    pub(super) body: NodeId,
}

impl Condition {
    pub(super) fn wrap(compiler: &mut Compiler<'_, '_>, test: &Expression, body: NodeId) -> NodeId {
        let test = compiler.expression(test);
        compiler.add("condition", Self { test, body })
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        Ok(if machine.test(&self.test)? { Next::Start(self.body) } else { Next::End(Outcome::Skipped) })
    }

    pub(super) fn do_at_once(&self, machine: &mut Machine<'_>) -> Attempt<Outcome> {
        if machine.test(&self.test)? { machine.do_at_once(self.body) } else { Ok(Outcome::Skipped) }
    }
}
