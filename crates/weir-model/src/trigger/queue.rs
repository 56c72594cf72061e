//! Which messages a `nats` trigger takes.

use weir_value::Text;

use super::{Deliver, Trigger, TriggerKind};
use crate::connection::Nats;
use crate::{Code, Name, Report};

const BACKLOG: usize = 1000;

#[derive(Debug, Clone, PartialEq)]
pub struct Queue {
    pub connection: Text,
    pub stream: Text,
    /// Empty for all of the stream.
    pub subject: Text,
    pub consumer: Option<Text>,
    pub deliver: Deliver,
    /// The unfinished runs at which no more messages are taken.
    pub backlog: usize,
}

impl Queue {
    /// `None` if the trigger is of another type, or has a mistake.
    pub fn read(trigger: &Trigger, report: &mut Report) -> Option<Self> {
        if trigger.kind != TriggerKind::Nats {
            return None;
        }
        let mut checked = |written: &Option<Name>, check: fn(&str) -> Result<(), Text>| {
            let Some(written) = written else { return Some(None) };
            let verdict = match written.contains("${") {
                true => Err("this is taken as it is written, so it cannot have `${...}`".into()),
                false => check(written),
            };
            verdict.map_err(|problem| _ = report.add(Code::WrongValue, written.span, problem)).ok()?;
            Some(Some(written.value.clone()))
        };
        let stream = checked(&trigger.stream, Nats::check_name);
        let subject = checked(&trigger.subject, Nats::check_filter);
        let consumer = checked(&trigger.consumer, Nats::check_name);
        Some(Self {
            connection: trigger.connection.as_ref()?.value.clone(),
            stream: stream??,
            subject: subject?.unwrap_or_default(),
            consumer: consumer?,
            deliver: trigger.deliver,
            backlog: trigger.backlog.map_or(BACKLOG, |amount| amount.0),
        })
    }
}
