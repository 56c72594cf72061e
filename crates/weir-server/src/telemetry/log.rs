//! What the server has to say. How it looks is up to the sink.

use std::sync::Arc;

use weir_model::settings::LogLevel;
use weir_model::{Report, Severity};
pub use weir_services::Level;
use weir_services::LogLine;
use weir_value::{Object, Value, object};

use crate::views;

pub trait LogSink: Send + Sync {
    /// All of it may come from a stranger, so control characters must be escaped.
    fn line(&self, level: Level, message: &str, fields: &Object);

    fn report(&self, report: &Report) {
        for diagnostic in views::worst_diagnostics(report) {
            let is_error = diagnostic.code.severity() == Severity::Error;
            let fields = Object::from_iter([
                ("code", Value::from(diagnostic.code.id())),
                ("file", (&report.source.name).into()),
                ("line", report.source.line(diagnostic.span).into()),
                ("hint", diagnostic.hint.as_ref().into()),
            ]);
            self.line(if is_error { Level::Error } else { Level::Warn }, &diagnostic.message, &fields);
        }
    }
}

#[derive(Clone)]
pub(crate) struct Log {
    sink: Arc<dyn LogSink>,
    least: Level,
}

impl Log {
    pub(crate) fn new(sink: Arc<dyn LogSink>, least: LogLevel) -> Self {
        let least = match least {
            LogLevel::Debug => Level::Debug,
            LogLevel::Info => Level::Info,
            LogLevel::Warn => Level::Warn,
            LogLevel::Error => Level::Error,
        };
        Self { sink, least }
    }

    /// `fields` gives an object, or null for none.
    pub(crate) fn write(&self, level: Level, message: &str, fields: impl FnOnce() -> Value) {
        if level >= self.least {
            self.sink.line(level, message, &fields().as_object().cloned().unwrap_or_default());
        }
    }

    pub(crate) fn write_for_flow(&self, LogLine { level, message, target, run, flow }: &LogLine) {
        self.write(*level, message, || object! {"run" => run, "flow" => flow, "target" => target.as_ref()});
    }

    pub(crate) fn report(&self, report: &Report) {
        if report.has_errors() || self.least <= Level::Warn {
            self.sink.report(report);
        }
    }
}
