//! A turn: wakes the fibers whose wait is over, and runs the ready ones in order.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_value::{Fault, Text, Time, code};

use super::fiber::{EndedChild, Fiber, FiberId};
use super::machine::{Interruption, Machine, Pause, SLICE, Surroundings};
use super::{Next, Outcome, Run, Timer, Wait};
use crate::program::FlowId;
use crate::steps::Progress;
use crate::{Effect, Ending, Event, Failure, Moment, Pauses, Program, Turn};

/// Ready fibers, in document order. One that has used a whole slice waits for the next lap, so that it
/// cannot starve those after it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct ReadyQueue {
    lap: u64,
    fibers: BTreeMap<(u64, Vec<u64>), FiberId>,
}

impl ReadyQueue {
    pub(super) fn push(&mut self, id: FiberId, fiber: &Fiber, laps_later: u64) {
        self.fibers.insert((self.lap + laps_later, fiber.order.clone()), id);
    }

    fn pop(&mut self) -> Option<FiberId> {
        let ((lap, _), id) = self.fibers.pop_first()?;
        self.lap = lap;
        Some(id)
    }
}

impl Run {
    /// Takes note of `event`. Steps run only in a [`turn`](Self::turn), which should follow.
    pub fn deliver(&mut self, program: &Program, event: Event, effects: &mut Vec<Effect>) {
        self.tape_event(&event);
        match event {
            Event::CancelRequested if self.ending.is_some() => {}
            Event::CancelRequested => {
                self.cancel(Self::ROOT, effects);
                self.continue_with(Pauses::default());
            }
            Event::Continued(pauses) => self.continue_with(pauses),
            Event::CallFinished(call, result) => self.finish_call(program, call, result, effects),
            Event::Signalled(signal) => self.hear(signal, effects),
        }
    }

    /// Ends the run as failed where it stands, with no handler and no retry, since its state cannot be trusted.
    /// Of the `effects` that are not yet carried out, only those about subscriptions and history stay.
    pub fn break_off(&mut self, program: &Program, cause: Text, effects: &mut Vec<Effect>) {
        effects.retain(|effect| {
            matches!(effect, Effect::Subscribe(_) | Effect::Unsubscribe(_) | Effect::Trace(_))
        });
        effects.extend(
            self.signals.subscriptions().map(|subscription| Effect::Unsubscribe(subscription.number)),
        );
        self.holds.release_all(effects);
        let place = program[program[FlowId(0)].root].site.place.clone();
        let failure = Failure::new(Fault::new(code::BROKEN_OFF, cause), place);
        (self.ending, self.setback) = (Some(Ending::Failed(failure)), None);
    }

    /// Advances until every fiber waits, or a share of work is used up. Appends to `effects`.
    pub fn turn(&mut self, program: &Program, moment: Moment<'_>, effects: &mut Vec<Effect>) -> Turn {
        self.now = self.now.max(moment.now);
        self.tape.stamp(self.now);
        let surroundings = Surroundings::new(program, moment);
        let turn = loop {
            if let Some(ending) = &self.ending {
                return Turn::Ended(ending.clone());
            }
            if surroundings.work() >= SLICE {
                while self.fire_next_timers(effects) {}
                break Turn::GaveWay;
            }
            // Timers fire an instant at a time, so that a host which is late sees the same order of things.
            match self.ready.pop() {
                Some(id) => self.run_fiber(id, &surroundings, effects),
                None if self.fire_next_timers(effects) => {}
                None => break Turn::Waiting { until: self.next_timer() },
            }
        };
        // A run that is being stopped gives its ending for an answer.
        if !self.fibers.get(Self::ROOT.0).is_cancelled {
            self.signals.answer_abandoned(effects);
        }
        turn
    }

    pub fn next_timer(&self) -> Option<Time> {
        self.timers.first().map(|timer| timer.at)
    }

    /// Evaluates something as the first fiber would, and changes nothing.
    pub(crate) fn inspect<T>(
        &mut self,
        program: &Program,
        moment: Moment<'_>,
        look: impl FnOnce(&mut Machine<'_>) -> T,
    ) -> T {
        let (surroundings, mut fiber) = (Surroundings::new(program, moment), self.fibers.take(Self::ROOT.0));
        let seen = look(&mut Machine::new(&surroundings, self, Self::ROOT, &mut fiber, &mut Vec::new()));
        self.fibers.put_back(Self::ROOT.0, fiber);
        seen
    }

    fn run_fiber(&mut self, id: FiberId, surroundings: &Surroundings<'_>, effects: &mut Vec<Effect>) {
        let mut fiber = self.fibers.take(id.0);
        let pause = Machine::new(surroundings, self, id, &mut fiber, effects).run();
        let interruption = match pause {
            Pause::Ended(outcome) => return self.end_fiber(id, *fiber, outcome, effects),
            Pause::Waiting => return self.fibers.put_back(id.0, fiber),
            Pause::SliceUsed => None,
            Pause::Interrupted(interruption) => Some(interruption),
        };
        self.ready.push(id, &fiber, u64::from(interruption.is_none()));
        self.fibers.put_back(id.0, fiber);
        match interruption {
            Some(Interruption::Cancel) => self.cancel(Self::ROOT, effects),
            Some(Interruption::Deadline(at)) => {
                self.now = self.now.max(at);
                while self.fire_next_timers(effects) {}
            }
            None => {}
        }
    }

    fn end_fiber(&mut self, id: FiberId, mut fiber: Fiber, outcome: Outcome, effects: &mut Vec<Effect>) {
        if fiber.message.is_some() {
            fiber.result = self.scopes.bare_pipeline(fiber.scope).clone();
        }
        self.fibers.free(id.0);
        self.scopes.release(fiber.scope);
        let (Some(parent_id), Some(&position)) = (fiber.parent, fiber.order.last()) else {
            (self.scopes, self.undo_log) = Default::default();
            self.holds.release_all(effects);
            self.ending = Some(match outcome {
                _ if let Some(ending) = self.halt.take() => ending,
                Outcome::Cancelled => Ending::Cancelled,
                Outcome::Failed(failure) => Ending::Failed(failure),
                _ => Ending::Succeeded(fiber.result),
            });
            return;
        };
        let parent = self.fibers.get_mut(parent_id.0);
        parent.children.remove(&position);
        parent.ended.push_back(EndedChild { position, outcome, result: fiber.result });
        match parent.next {
            Next::Wait(Wait::AnyChild | Wait::News(_)) => self.wake(parent_id, Outcome::Done),
            Next::Wait(Wait::LastChild) if parent.children.is_empty() => self.wake(parent_id, Outcome::Done),
            _ => {}
        }
    }

    pub(super) fn add_fiber(&mut self, fiber: Box<Fiber>) -> FiberId {
        let id = FiberId(self.fibers.insert(fiber));
        self.ready.push(id, self.fibers.get(id.0), 0);
        id
    }

    pub(super) fn wake(&mut self, id: FiberId, outcome: Outcome) {
        let fiber = self.fibers.get_mut(id.0);
        fiber.next = Next::End(outcome);
        self.ready.push(id, fiber, 0);
    }

    /// Fires the timers of the earliest instant, if it has come.
    fn fire_next_timers(&mut self, effects: &mut Vec<Effect>) -> bool {
        let Some(instant) = self.next_timer().filter(|&at| at <= self.now) else {
            return false;
        };
        while let Some(&timer) = self.timers.first().filter(|timer| timer.at == instant) {
            self.timers.remove(&timer);
            self.fire(timer, effects);
        }
        true
    }

    fn fire(&mut self, timer: Timer, effects: &mut Vec<Effect>) {
        let fiber = self.fibers.get_mut(timer.fiber.0);
        if matches!(fiber.next, Next::Wait(Wait::Timer(awaited) | Wait::News(Some(awaited))) if awaited == timer)
        {
            return self.wake(timer.fiber, Outcome::Done);
        }
        for frame in &mut fiber.frames {
            if let Progress::Timeout(deadline) = &mut frame.progress
                && deadline.timer == timer
            {
                deadline.has_passed = true;
                fiber.expired_deadlines += 1;
            }
        }
        self.interrupt(timer.fiber, effects);
    }

    pub(super) fn cancel(&mut self, id: FiberId, effects: &mut Vec<Effect>) {
        self.fibers.get_mut(id.0).is_cancelled = true;
        self.interrupt(id, effects);
    }

    /// Ends the wait of a fiber that has to stop. One that is ready will notice by itself.
    fn interrupt(&mut self, id: FiberId, effects: &mut Vec<Effect>) {
        let fiber = self.fibers.get(id.0);
        if let Next::Wait(wait) = fiber.next
            && fiber.is_stopping()
            && self.abandon(wait, effects)
        {
            self.wake(id, Outcome::Cancelled);
        }
    }

    /// Takes back whatever would have ended `wait`, unless it has to be seen through.
    pub(super) fn abandon(&mut self, wait: Wait, effects: &mut Vec<Effect>) -> bool {
        match wait {
            Wait::Timer(timer) => {
                self.timers.remove(&timer);
            }
            Wait::Call(call) => {
                self.calls.remove(&call);
                effects.push(Effect::CancelCall(call));
            }
            Wait::Link { .. } | Wait::Pause | Wait::AnyChild | Wait::News(_) | Wait::Room(_) => {}
            Wait::LastChild => return false,
        }
        true
    }
}
