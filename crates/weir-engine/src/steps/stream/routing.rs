//! Puts messages and errors on wires, and says whether there is room for more.

use weir_value::{Fault, Value, object, text};

use super::state::{Message, Station, Trail};
use super::{Pump, Wire, Work};
use crate::Failure;
use crate::limits::{CYCLE_LAPS, CYCLE_MESSAGES, CYCLE_SIZE, FREE_LAPS};
use crate::run::Attempt;

/// A source stops reading while it has more chunks than this to decode.
const CHUNKS_AHEAD: usize = 16;
/// The choice of staying in a cycle. No copy has that number.
const ONWARD: u64 = u64::MAX - 1;

impl Pump<'_, '_> {
    #[inline]
    pub(super) fn receive(&mut self, position: usize, value: Value, trail: Trail) {
        let station = &mut self.state.stations[position];
        station.counts.received += 1;
        match &self.components[position].work {
            Work::Control(control) => station.not_before = self.machine.now().after(control.settling_delay),
            _ => station.queue.push(Message::new(value, trail)),
        }
    }

    /// Sends a component's message, and counts it.
    #[inline]
    pub(super) fn send(&mut self, from: usize, value: Value, trail: Trail) -> Attempt<()> {
        self.state.stations[from].counts.sent += 1;
        self.carry(&self.components[from].wires, value, trail)
    }

    /// Ends one message of a component with `failure`, and counts that.
    pub(super) fn send_error(
        &mut self,
        from: usize,
        value: Value,
        trail: Trail,
        failure: &Failure,
    ) -> Attempt<()> {
        let component = &self.components[from];
        self.state.stations[from].counts.errors += 1;
        if !component.are_errors_handled {
            self.state.first_error.get_or_insert_with(|| failure.clone());
        }
        if component.error_wires.is_empty() {
            return Ok(());
        }
        self.carry(&component.error_wires, object! {"value" => value, "error" => failure.to_value()}, trail)
    }

    #[inline]
    pub(super) fn carry(&mut self, wires: &[Wire], value: Value, trail: Trail) -> Attempt<()> {
        match wires {
            [] => Ok(()),
            [only] => self.carry_on(*only, value, trail),
            // The copies may meet again.
            [others @ .., last] => {
                for (wire, copy) in others.iter().zip(1..) {
                    self.carry_on(*wire, value.clone(), trail.then(copy))?;
                }
                self.carry_on(*last, value, trail.then(0))
            }
        }
    }

    #[inline]
    fn carry_on(&mut self, wire: Wire, value: Value, trail: Trail) -> Attempt<()> {
        let trail =
            if wire.is_cyclic { self.go_round(wire, &value, trail)? } else { Trail { laps: 0, ..trail } };
        self.receive(wire.to, value, trail);
        Ok(())
    }

    /// Nothing slows a cycle down, so this is where one that runs away is stopped.
    fn go_round(&mut self, wire: Wire, value: &Value, trail: Trail) -> Attempt<Trail> {
        let component = &self.components[wire.to];
        let Station { queue, counted_laps, .. } = &mut self.state.stations[wire.to];
        let laps = trail.laps + u32::from(wire.leads_back);
        *counted_laps += u32::from(wire.leads_back && laps > FREE_LAPS);
        let excess = if *counted_laps > CYCLE_LAPS {
            text!(
                "its messages have made more than the limit of {CYCLE_LAPS} laps beyond their first {FREE_LAPS}"
            )
        } else if queue.len() >= CYCLE_MESSAGES {
            text!("more messages wait than the limit of {CYCLE_MESSAGES}")
        } else if queue.size() > CYCLE_SIZE {
            text!("the waiting messages are larger than the limit of {} MiB", CYCLE_SIZE >> 20)
        } else if let Err(too_large) = value.check_limits() {
            too_large.message().clone()
        } else {
            return Ok(Trail { laps, ..trail }.then(ONWARD));
        };
        let fault = Fault::too_large(text!("the cycle through `{}` runs away: {excess}", component.name));
        Err(self.machine.at(component.node, |machine| machine.fail(fault)))
    }

    pub(super) fn has_room(&self, position: usize) -> bool {
        !self.components[position].slowed_by.iter().any(|&other| self.state.stations[other].is_full())
    }

    pub(super) fn release_senders(&mut self, position: usize) {
        let station = &self.state.stations[position];
        if !station.senders.is_empty() && station.chunks.len() <= CHUNKS_AHEAD && self.has_room(position) {
            self.state.stations[position].senders.drain(..).for_each(|sender| self.machine.release(sender));
        }
    }
}
