//! A server's log, on standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use weir_model::Report;
use weir_model::settings::LogFormat;
use weir_server::{Level, LogSink};
use weir_value::{Object, Time, Value, json};

use crate::render;

pub(crate) fn sink(format: Option<LogFormat>) -> Arc<dyn LogSink> {
    match format.unwrap_or(if io::stderr().is_terminal() { LogFormat::Text } else { LogFormat::Json }) {
        LogFormat::Json => Arc::new(JsonLines),
        LogFormat::Text => Arc::new(TextLines),
    }
}

fn now() -> Time {
    jiff::Timestamp::now().into()
}

struct JsonLines;

impl LogSink for JsonLines {
    fn line(&self, level: Level, message: &str, fields: &Object) {
        let mut line = Object::from_iter([
            ("time", Value::from(now())),
            ("level", level.to_string().to_lowercase().into()),
            ("message", message.into()),
        ]);
        fields
            .iter()
            .filter(|(_, value)| !value.is_null())
            .for_each(|(name, value)| line.insert(name, value));
        // One write for the line, so that the lines of different threads do not mix.
        let mut bytes = Vec::with_capacity(256);
        let _ = json::write(&mut bytes, &line.into(), json::Style::COMPACT);
        bytes.push(b'\n');
        let _ = io::stderr().write_all(&bytes);
    }
}

struct TextLines;

impl LogSink for TextLines {
    fn line(&self, level: Level, message: &str, fields: &Object) {
        let fields = fields.iter().filter(|(_, value)| !value.is_null());
        let fields: String = fields.map(|(name, value)| format!(" {name}={value}")).collect();
        render::plain(&format!("{} {level:<5} {message}{fields}", now()));
    }

    fn report(&self, report: &Report) {
        render::report(report);
    }
}
