//! The `wait` step.

use weir_model::{Code, Template, step};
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
        Self::compile_if_given(compiler, &wait.duration, &wait.time).unwrap_or_else(|| {
            compiler.report.add(Code::MissingKey, compiler.span(), "`wait` needs `for` or `at`");
            Self::For(Setting::Fixed(Duration::ZERO))
        })
    }

    pub(super) fn compile_if_given(
        compiler: &mut Compiler<'_, '_>,
        duration: &Option<weir_model::Duration>,
        time: &Option<Template>,
    ) -> Option<Self> {
        if let (Some(_), Some(time)) = (duration, time) {
            compiler.report.add(Code::Conflict, time.0.span, "`wait` takes `for` or `at`, not both");
        }
        let duration = duration.as_ref().map(|duration| Self::For(compiler.setting(&duration.0)));
        duration.or_else(|| time.as_ref().map(|time| Self::Until(compiler.setting(&time.0))))
    }

    pub(super) fn duration(&self, machine: &Machine<'_>) -> Attempt<Duration> {
        match self {
            Self::For(duration) => machine.setting(duration),
            Self::Until(time) => Ok(machine.setting(time)?.since(machine.now())),
        }
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        Ok(machine.sleep(self.duration(machine)?))
    }
}
