//! The `throw` step.

use weir_model::{Code, step};
use weir_value::Fault;

use crate::compile::{Compiler, Formula};
use crate::run::{Attempt, Machine};

const DEFAULT_CODE: &str = "error";

#[derive(Debug)]
pub(crate) struct Throw {
    code: Option<Formula>,
    message: Option<Formula>,
    data: Option<Formula>,
}

impl Throw {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, throw: &step::Throw) -> Self {
        let op = Self {
            code: throw.code.as_ref().map(|code| compiler.template(&code.0)),
            message: throw.message.as_ref().map(|message| compiler.template(&message.0)),
            data: throw.data.as_ref().map(|data| compiler.data(data)),
        };
        if op.is_bare() && !compiler.within.a_handler {
            let span = compiler.span();
            compiler.report.add(
                Code::Misplaced,
                span,
                "outside a handler, `throw` needs a `code` or a `message`",
            );
        }
        op
    }

    fn is_bare(&self) -> bool {
        self.code.is_none() && self.message.is_none() && self.data.is_none()
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        if let Some(original) = self.is_bare().then(|| machine.handled_failure()).flatten() {
            return Err(original.clone());
        }
        let code = self.code.as_ref().map_or(Ok(DEFAULT_CODE.into()), |code| machine.text(code))?;
        let message = self.message.as_ref().map_or(Ok(code.clone()), |message| machine.text(message))?;
        let data = self.data.as_ref().map(|data| machine.evaluate(data)).transpose()?;
        Err(machine.fail(Fault::new(code, message).with_data(data)))
    }
}
