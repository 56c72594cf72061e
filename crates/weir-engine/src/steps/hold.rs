//! The `hold` step.

use weir_model::{Code, step};
use weir_value::{Text, text};

use super::cue::required_text;
use crate::compile::{Compiler, Formula};
use crate::run::{Attempt, Machine, Next};

#[derive(Debug)]
pub(crate) struct Hold {
    key: Formula,
    with: Option<Text>,
}

impl Hold {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, hold: &step::Hold) -> Self {
        compiler.require_durability("holding a key");
        if let Some(name) = hold.with.as_ref().filter(|name| !compiler.names.is_local(name)) {
            let message = text!("no scope around this step has a variable `{name}`");
            compiler.report.add(Code::UnknownTarget, name.span, message);
        }
        let with = hold.with.as_ref().map(|name| name.value.clone());
        Self { key: compiler.computed_template(&hold.key.0), with }
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        machine.hold(required_text(machine, &self.key)?, self.with.as_ref());
        Ok(Next::DONE)
    }
}
