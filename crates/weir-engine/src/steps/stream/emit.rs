//! The `emit` step.

use weir_expr::Env;
use weir_model::{Code, step};

use crate::compile::{Compiler, Formula};
use crate::run::{Attempt, Machine, Parcel};

#[derive(Debug)]
pub(crate) struct Emit(Option<Formula>);

impl Emit {
    pub(in crate::steps) fn compile(compiler: &mut Compiler<'_, '_>, emit: &step::Emit) -> Self {
        if !compiler.within.a_component {
            let span = compiler.span();
            compiler.report.add(Code::Misplaced, span, "`emit` belongs in a component of a `stream`");
        }
        compiler.usage.emits += 1;
        Self(emit.value.as_ref().map(|value| compiler.data(value)))
    }

    pub(in crate::steps) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let message =
            self.0.as_ref().map_or_else(|| Ok(machine.pipeline()), |value| machine.evaluate(value))?;
        Ok(machine.offer(Parcel::Messages(vec![message])))
    }
}
