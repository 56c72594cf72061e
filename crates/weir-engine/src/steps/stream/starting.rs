//! Starts a component's step, in a fiber of its own, for a message or a batch.

use weir_value::{List, object};

use super::state::{Message, Taken, Trail};
use super::{Pump, Work};
use crate::run::Attempt;

/// A child's position is its component's, and below that the number of the start. That makes fibers run
/// in the order of the components.
const START_BITS: u32 = 48;

pub(super) fn component_of(child: u64) -> usize {
    (child >> START_BITS) as usize
}

impl Pump<'_, '_> {
    pub(super) fn start_steps(&mut self, position: usize) -> Attempt<bool> {
        let starts_before = self.state.stations[position].starts;
        while self.can_start(position) {
            self.machine.reserve_children(1)?;
            self.start_step(position);
        }
        Ok(self.state.stations[position].starts > starts_before)
    }

    fn can_start(&mut self, position: usize) -> bool {
        let station = &self.state.stations[position];
        station.queue.len() > 0
            && station.running.len() < station.concurrency
            && self.has_room(position)
            && (!station.lacks_messages() || self.is_starved(position))
            && self.is_time(station.not_before)
    }

    /// Whether nothing can bring the component another message, unless it sends one itself.
    fn is_starved(&self, position: usize) -> bool {
        let [outside, in_cycle] = &self.components[position].feeders;
        // Others in a cycle may be holding part batches too, and somebody has to go first.
        let is_stalled = |&other: &usize| {
            let station = &self.state.stations[other];
            match &self.components[other].work {
                Work::Control(control) => !self.is_round_drained(other, control),
                _ => station.is_resting() && station.lacks_messages(),
            }
        };
        outside.iter().all(|&feeder| self.is_quiet(feeder)) && in_cycle.iter().all(is_stalled)
    }

    fn start_step(&mut self, position: usize) {
        let (component, station) = (&self.components[position], &mut self.state.stations[position]);
        let messages: Vec<Message> = station.queue.take(station.batch.unwrap_or(1)).collect();
        let trail = messages.iter().map(|message| message.trail).reduce(Trail::with).unwrap_or_default();
        let (count, originals) =
            (messages.len(), if component.error_wires.is_empty() { Vec::new() } else { messages.clone() });
        let mut values = messages.into_iter().map(|message| message.value);
        let pipeline = match station.batch {
            Some(_) => object! {"records" => values.collect::<List>()},
            None => values.next().unwrap_or_default(),
        };
        let child = (position as u64) << START_BITS | station.starts;
        station.starts += 1;
        station.running.insert(child, Taken { count, trail, originals });
        if let Some(spacing) = component.spacing {
            station.not_before = self.machine.now().after(spacing);
        }
        self.machine.fork_message(child, component.node, pipeline, trail.lineage);
    }
}
