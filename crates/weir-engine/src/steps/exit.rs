//! The `exit` step.

use weir_model::Code;
use weir_model::step::{self, ExitFrom, Signal};
use weir_value::{Fault, Value, code};

use crate::compile::{Compiler, Formula};
use crate::run::{self, Attempt, Machine, Next, Outcome};
use crate::{Effect, Ending};

#[derive(Debug)]
pub(crate) struct Exit {
    from: ExitFrom,
    fails: bool,
    message: Option<Formula>,
}

impl Exit {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, exit: &step::Exit) -> Self {
        let is_enclosed = match exit.from {
            ExitFrom::Flow | ExitFrom::Run => true,
            ExitFrom::Loop | ExitFrom::Pass => compiler.within.a_loop,
            ExitFrom::Parent => compiler.within.a_parent,
        };
        if !is_enclosed {
            let span = compiler.span();
            compiler.report.add(
                Code::Suspicious,
                span,
                "nothing of that kind encloses this `exit`, so it leaves the flow",
            );
        }
        Self {
            from: if is_enclosed { exit.from } else { ExitFrom::Flow },
            fails: exit.signal.map_or(matches!(exit.from, ExitFrom::Flow | ExitFrom::Run), |signal| {
                signal == Signal::Failure
            }),
            message: exit.message.as_ref().map(|message| compiler.template(&message.0)),
        }
    }

    pub(super) fn halts(&self) -> bool {
        self.from == ExitFrom::Run
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let message = self.message.as_ref().map(|message| machine.text(message)).transpose()?;
        let failure = if self.fails {
            Some(
                machine.fail(Fault::new(code::EXIT, message.unwrap_or_else(|| "exited with FAILURE".into()))),
            )
        } else {
            let flow = &machine.site().place.flow;
            machine.effects.extend(message.map(|message| Effect::Log { flow: flow.clone(), message }));
            None
        };
        Ok(Next::End(Outcome::Exited(match self.from {
            ExitFrom::Flow => run::Exit::Flow(failure),
            ExitFrom::Run => {
                return Ok(machine.halt(failure.map_or(Ending::Succeeded(Value::Null), Ending::Failed)));
            }
            ExitFrom::Loop => run::Exit::Loop(failure),
            ExitFrom::Pass => run::Exit::Pass(failure),
            ExitFrom::Parent => run::Exit::Parent(failure),
        })))
    }
}
