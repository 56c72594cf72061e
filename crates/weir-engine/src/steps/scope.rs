//! The `scope` step.

use weir_model::step;
use weir_value::Text;

use super::Progress;
use super::items::check_plain_name;
use crate::compile::{Compiler, Formula};
use crate::program::NodeId;
use crate::run::{Attempt, Machine, Next, Outcome, ScopeKind};

#[derive(Debug)]
pub(crate) struct Scope {
    variables: Vec<(Text, Formula)>,
    body: NodeId,
}

impl Scope {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, scope: &step::Scope) -> Self {
        scope.variables.iter().for_each(|(name, _)| check_plain_name(name, &mut compiler.report));
        let variables = compiler.members(&scope.variables);
        let outer = compiler.names.open_locals(scope.variables.names().cloned());
        let body = compiler.block("steps", &scope.steps);
        compiler.names.close_locals(outer);
        Self { variables, body }
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let variables = machine.evaluate_members(&self.variables)?;
        machine.push(Progress::Scope(()));
        machine.open_scope(ScopeKind::Local, variables);
        Ok(Next::Start(self.body))
    }

    pub(super) fn resume(&self, _: &mut Machine<'_>, (): (), outcome: Outcome) -> Attempt {
        Ok(Next::End(outcome.of_container()))
    }
}
