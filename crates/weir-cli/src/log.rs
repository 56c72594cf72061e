//! A server's log, on standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use weir_model::Report;
use weir_model::settings::LogFormat;
use weir_server::{Level, LogSink};
use weir_value::{Object, Time, Value, json};

use crate::backlog::{self, Backlog};
use crate::render;

/// The sink works for as long as the backlog is kept.
pub(crate) fn open(format: Option<LogFormat>) -> io::Result<(Arc<dyn LogSink>, Backlog)> {
    let usual = if io::stderr().is_terminal() { LogFormat::Text } else { LogFormat::Json };
    let (sink, out): (Arc<dyn LogSink>, Box<dyn Write + Send>) = match format.unwrap_or(usual) {
        LogFormat::Json => (Arc::new(JsonLines), Box::new(io::stderr())),
        LogFormat::Text => (Arc::new(TextLines), Box::new(anstream::stderr())),
    };
    let log = Arc::clone(&sink);
    let tell_dropped = move |lines: u64| {
        let fields = Object::from_iter([("lines", Value::from(lines))]);
        log.line(Level::Warn, "the log was read too slowly, and lines were dropped", &fields);
    };
    Ok((sink, Backlog::open(out, tell_dropped)?))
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
        let mut bytes = Vec::with_capacity(256);
        let _ = json::write(&mut bytes, &line.into(), json::Style::COMPACT);
        bytes.push(b'\n');
        backlog::offer(&bytes);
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
        render::report_in_log(report);
    }
}
