//! The `wait` step.

use weir_model::{Code, step};
use weir_value::{Duration, Time};

use crate::compile::{Compiler, Setting};
use crate::run::{Attempt, Machine};

#[derive(Debug)]
pub(crate) enum Wait {
    For(Setting<Duration>),
    Until(Setting<Time>),
}

impl Wait {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, wait: &step::Wait) -> Self {
        let span = compiler.span();
        match (&wait.duration, &wait.time) {
            (Some(duration), None) => return Self::For(compiler.setting(&duration.0)),
            (None, Some(time)) => return Self::Until(compiler.setting(&time.0)),
            (None, None) => compiler.report.add(Code::MissingKey, span, "`wait` needs `for` or `at`"),
            (Some(_), Some(time)) => {
                compiler.report.add(Code::Conflict, time.0.span, "`wait` takes `for` or `at`, not both")
            }
        };
        Self::For(Setting::Fixed(Duration::ZERO))
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let duration = match self {
            Self::For(duration) => machine.setting(duration)?,
            Self::Until(time) => machine.setting(time)?.since(machine.now()),
        };
        Ok(machine.sleep(duration))
    }
}
