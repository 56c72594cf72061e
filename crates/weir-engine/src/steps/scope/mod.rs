//! The `scope` step. From the outside in, it is its variables, its lock, its handlers and its events; each
//! but the first is a node only if the step has it.

pub(super) mod events;
pub(super) mod handlers;
pub(super) mod lock;

use weir_model::{Entries, Node, Step, step};
use weir_value::Text;

use self::handlers::Handlers;
use self::lock::Lock;
use super::Progress;
use super::items::check_plain_name;
use crate::compile::{Compiler, Formula};
use crate::program::NodeId;
use crate::run::{Attempt, Machine, Next, Outcome, ScopeId, ScopeKind};

/// Its progress is the scope to return to.
#[derive(Debug)]
pub(crate) struct Scope {
    variables: Vec<(Text, Formula)>,
    body: NodeId,
}

impl Scope {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, step: &Step, scope: &step::Scope) -> Self {
        let (variables, body) = with_variables(compiler, &scope.variables, |compiler| {
            let body = Handlers::compile(compiler, step, scope);
            scope.lock.as_ref().map_or(body, |name| Lock::wrap(compiler, name, body))
        });
        Self { variables, body }
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let variables = machine.evaluate_members(&self.variables)?;
        let outer = machine.enter_scope(ScopeKind::Local, variables.into());
        machine.enter(Progress::Scope(outer), self.body)
    }

    pub(super) fn resume(&self, machine: &mut Machine<'_>, outer: ScopeId, outcome: Outcome) -> Attempt {
        machine.release_holds();
        machine.leave_scope(outer);
        Ok(Next::End(outcome.of_container()))
    }
}

/// Gives the first values of `variables`, and what `compile` makes with them in view.
fn with_variables<T>(
    compiler: &mut Compiler<'_, '_>,
    variables: &Entries<Node>,
    compile: impl FnOnce(&mut Compiler<'_, '_>) -> T,
) -> (Vec<(Text, Formula)>, T) {
    variables.iter().for_each(|(name, _)| check_plain_name(name, &mut compiler.report));
    let first_values = compiler.members(variables);
    let outer = compiler.names.open_locals(variables.names().cloned());
    let compiled = compile(compiler);
    compiler.names.close_locals(outer);
    (first_values, compiled)
}
