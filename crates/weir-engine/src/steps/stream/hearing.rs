//! Takes in what has happened since the stream last looked.

use weir_value::Value;

use super::starting::component_of;
use super::state::{Chunk, Message, Taken, Trail};
use super::{Pump, Work};
use crate::run::{Attempt, Lineage, Mail, Outcome, Parcel};

impl Pump<'_, '_> {
    pub(super) fn hear(&mut self) -> Attempt<()> {
        // Mail comes first, since a child that has ended may have offered something before.
        while let Some(mail) = self.machine.fiber.mail.pop_front() {
            match mail {
                Mail::Answer(call, answer) => self.hear_from_sink(call, answer)?,
                Mail::Offer { position: child, parcel, origin, sender } => {
                    self.state.stations[component_of(child)].senders.push(sender);
                    self.accept(child, parcel, origin)?;
                }
            }
        }
        while let Some(child) = self.machine.next_ended_child() {
            let position = component_of(child.position);
            if let Some(taken) = self.state.stations[position].running.remove(&child.position) {
                self.finish(position, taken, &child.outcome, child.result)?;
            }
        }
        Ok(())
    }

    fn accept(&mut self, child: u64, parcel: Parcel, origin: Lineage) -> Attempt<()> {
        let position = component_of(child);
        let station = &mut self.state.stations[position];
        let laps = station.running.get(&child).map_or(0, |taken| taken.trail.laps);
        let trail = Trail { lineage: origin, laps };
        match parcel {
            Parcel::Messages(values) => values
                .into_iter()
                .zip(0..)
                .try_for_each(|(value, index)| self.send(position, value, trail.then(index))),
            Parcel::Chunks(chunks, share_read) => {
                station.chunks.extend(chunks.into_iter().map(|content| Chunk {
                    content,
                    reader: child,
                    trail,
                }));
                station.share_read = share_read;
                Ok(())
            }
        }
    }

    fn finish(&mut self, position: usize, taken: Taken, outcome: &Outcome, pipeline: Value) -> Attempt<()> {
        let Taken { count, trail, originals } = taken;
        if let Some(failure) = outcome.failure() {
            if self.components[position].must_finish {
                return Err(failure.clone());
            }
            let unkept = std::iter::repeat(Message::new(Value::Null, trail));
            let mut messages = originals.into_iter().chain(unkept).take(count);
            return messages.try_for_each(|Message { value, trail, .. }| {
                self.send_error(position, value, trail, failure)
            });
        }
        match self.components[position].work {
            Work::Step { emits: false, .. } if has_result(outcome) => self.send(position, pipeline, trail),
            _ => Ok(()),
        }
    }
}

/// Whether a step that did not fail sends its pipeline on.
pub(super) fn has_result(outcome: &Outcome) -> bool {
    matches!(outcome, Outcome::Done | Outcome::Exited(_))
}
