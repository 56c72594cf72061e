//! The `reply` step.

use weir_model::{Type, step};
use weir_value::{Fault, Result, Text, Value, text};

use super::request::RequestPlace;
use crate::Effect;
use crate::compile::{Cast, Compiler, Formula, Setting};
use crate::run::{Attempt, Machine, Next};

#[derive(Debug)]
pub(crate) struct Reply {
    request: Option<RequestPlace>,
    fault: Option<Text>,
    status: Option<Setting<Status>>,
    headers: Vec<(Text, Formula)>,
    body: Option<Formula>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Status(u16);

impl Cast for Status {
    fn cast(value: &Value) -> Result<Self> {
        match i64::cast(value)? {
            status @ 200..=599 => Ok(Self(status as u16)),
            other => Err(Fault::expression(text!("expected a status from 200 to 599, not {other}"))),
        }
    }
}

impl Reply {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, reply: &step::Reply) -> Self {
        let headers = reply.headers.iter();
        Self {
            request: reply.request.as_ref().map(|name| RequestPlace::compile(compiler, name)),
            fault: reply.fault.as_ref().map(|name| name.value.clone()),
            headers: headers
                .map(|(name, text)| (name.value.clone(), compiler.typed_data(text, Type::Text)))
                .collect(),
            status: reply.status.as_ref().map(|status| compiler.setting(&status.0)),
            body: reply.body.as_ref().map(|body| compiler.data(body)),
        }
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let headers = self.headers.iter().map(|(name, value)| Ok((name, machine.text(value)?)));
        let reply = crate::Reply {
            request: self.request.as_ref().map(|place| place.get(machine)).transpose()?,
            fault: self.fault.clone(),
            status: machine.optional_setting(&self.status)?.map_or(200, |status| status.0),
            headers: headers.collect::<Attempt<_>>()?,
            body: self.body.as_ref().map(|body| machine.evaluate(body)).transpose()?.into(),
            failure: None,
        };
        let Some((place, request)) = self.request.as_ref().zip(reply.request.as_ref()) else {
            machine.effects.push(Effect::Reply(reply));
            machine.checkpoint();
            return Ok(Next::DONE);
        };
        // The turn goes on, so that the sender's next message finds the keys that the run is about to have.
        place.clear(machine);
        if machine.close_request(request) {
            machine.effects.push(Effect::Reply(reply));
        }
        Ok(Next::DONE)
    }
}
