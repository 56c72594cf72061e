//! What a component does that invokes a source: read, offer, and read again when there is room.

use serde::{Deserialize, Serialize};
use weir_model::{Order, Session};
use weir_value::{Object, Value};

use crate::Effect;
use crate::run::{Attempt, Machine, Next, Outcome, Parcel, Wait};
use crate::steps::Progress;
use crate::steps::invoke::ServiceCall;

#[derive(Debug)]
pub(crate) struct Source(pub(super) ServiceCall);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Reading {
    session: u64,
    input: Object,
    position: Value,
    phase: Phase,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
enum Phase {
    Asking,
    Offering,
    OfferingLast,
}

impl Source {
    pub(in crate::steps) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let input = self.0.inputs(machine)?;
        let reading =
            Reading { session: machine.new_session(), input, position: Value::Null, phase: Phase::Offering };
        self.resume(machine, Box::new(reading), Outcome::Done)
    }

    pub(in crate::steps) fn resume(
        &self,
        machine: &mut Machine<'_>,
        mut reading: Box<Reading>,
        outcome: Outcome,
    ) -> Attempt {
        let next = match (reading.phase, outcome) {
            (Phase::Offering, Outcome::Done) => {
                reading.phase = Phase::Asking;
                let session =
                    Session { id: reading.session, position: reading.position.clone(), order: Order::Read };
                Next::Wait(Wait::Call(machine.start_call(
                    self.0.service,
                    reading.input.clone(),
                    Some(session),
                )))
            }
            (Phase::Asking, Outcome::Done) => {
                let answer = std::mem::take(&mut machine.fiber.result);
                let member = |name| answer.get(name).unwrap_or(Value::NULL);
                reading.position = member("position").clone();
                reading.phase = if member("done").is_true() { Phase::OfferingLast } else { Phase::Offering };
                let chunks = member("chunks").as_list().map(|chunks| chunks.to_vec()).unwrap_or_default();
                machine.offer(match member("records").as_list() {
                    Some(records) => Parcel::Messages(records.to_vec()),
                    None => Parcel::Chunks(chunks, member("progress").clone()),
                })
            }
            (_, outcome) => {
                machine.effects.push(Effect::CloseSession(reading.session));
                return Ok(Next::End(outcome));
            }
        };
        machine.push(Progress::Source(reading));
        Ok(next)
    }
}
