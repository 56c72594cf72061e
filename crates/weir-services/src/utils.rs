//! `system.utils`: logging and housekeeping.

use std::fmt;

use weir_model::{Input, Role, Type};
use weir_value::{Fault, Object, Result, Text, Value, text};

use crate::builtin::Builtin;
use crate::{Reply, Request, Services};

pub(crate) static LOG: Builtin =
    Builtin::new("system.utils:Log", "Writes a line to the log, with the flow's name and the run's id.")
        .takes(&[
            Input::required("message", Type::Any, "What to say. A list or an object is written as JSON."),
            Input::optional(
                "level",
                Type::Text,
                "`DEBUG`, `INFO`, `WARN` (or `WARNING`) or `ERROR`, in any letter case. Default: `INFO`.",
            ),
            Input::optional("target", Type::Text, "A label for the line.").never_automatic(),
        ])
        .example("level: WARN\nmessage: stock is low")
        .role(Role::Inward)
        .performed_by(|services, request| Reply::Now(log(services, request)));

pub(crate) static CLEANUP_METRICS: Builtin =
    Builtin::new("system.utils:CleanupMetrics", "Succeeds, so that Nexus flows which call it run unchanged.")
        .caveat("Weir stores no metrics to prune, so this step does nothing");

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LogLine {
    pub level: Level,
    /// As the flow gave it: whoever prints it must escape line breaks and control characters.
    pub message: Text,
    pub target: Option<Text>,
    pub run: Text,
    pub flow: Text,
}

impl LogLine {
    pub fn info(message: Text, run: &Text, flow: Text) -> Self {
        Self { level: Level::Info, message, target: None, run: run.clone(), flow }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Debug,
    Info,
    Warn,
    Error,
}

impl Level {
    fn read(level: &Value) -> Result<Self> {
        match level.to_text()?.to_ascii_uppercase().as_str() {
            "DEBUG" => Ok(Self::Debug),
            "INFO" => Ok(Self::Info),
            "WARN" | "WARNING" => Ok(Self::Warn),
            "ERROR" => Ok(Self::Error),
            _ => Err(Fault::input(text!(
                "`level` must be DEBUG, INFO, WARN or ERROR, not {}",
                level.describe()
            ))),
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Debug => "DEBUG",
            Self::Info => "INFO",
            Self::Warn => "WARN",
            Self::Error => "ERROR",
        })
    }
}

fn log(services: &Services, Request { input, run, flow, .. }: Request) -> Result<Object> {
    let level = input.get("level").map_or(Ok(Level::Info), Level::read)?;
    let message = input.get("message").unwrap_or(Value::NULL).to_text()?;
    let target = input.get("target").map(Value::to_text).transpose()?;
    (services.log)(&LogLine { level, message, target, run, flow });
    Ok(Object::new())
}
