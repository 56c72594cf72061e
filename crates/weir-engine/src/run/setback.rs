//! Going on from the step at which a durable run failed.

use super::{Machine, Next, Run, Start, Timer};
use crate::steps::Progress;
use crate::{Failure, Program, Subscription};
use weir_value::{Time, Value};

impl Machine<'_> {
    /// At the end of a step that has failed. If anything around it may act on the failure, that is left
    /// to be the step that failed, since its handlers may have reversed what came before.
    pub(crate) fn note_setback(&mut self, failure: &Failure) {
        let is_wanted = self.run.is_durable && self.run.setback.is_none() && !self.fiber.is_stopping();
        let is_fatal = || {
            self.enclosing_frames()
                .all(|frame| self.program[frame.node].op.lets_through(&frame.progress, failure))
        };
        if is_wanted && !self.run.has_undone && is_fatal() {
            let (mut run, mut fiber) = (Box::new(self.run.clone()), Box::new(self.fiber.clone()));
            fiber.next = Next::Start(self.here);
            run.ready.push(self.id, &fiber, 0);
            run.fibers.put_back(self.id.0, fiber);
            self.run.setback = Some(run);
        }
    }

    /// Nothing can go on from a step once the work before it is reversed.
    pub(super) fn forget_setback(&mut self) {
        self.run.has_undone |= self.run.setback.take().is_some();
    }
}

impl Run {
    /// For a run that has failed: the run as it can be [resumed](Self::resume), if it can.
    pub fn take_setback(&mut self) -> Option<Self> {
        self.setback.take().map(|run| *run)
    }

    /// The same run before its first step, with what started it, and so with the same step keys.
    #[must_use]
    pub fn start_over(self, program: &Program, input: Value) -> Self {
        let Self { id, started: now, tracing, is_durable, trigger, request, serial, .. } = self;
        // A sink must not take what its earlier session has left for its own.
        Self { serial, ..Self::new(program, Start { id, input, now, tracing, is_durable, trigger, request }) }
    }

    /// Gives the steps under way their whole `timeout` again, and says what the run subscribes to.
    pub fn resume(&mut self, now: Time) -> Vec<Subscription> {
        for frame in self.fibers.iter_mut().flat_map(|fiber| &mut fiber.frames) {
            if let Progress::Timeout(deadline) = &mut frame.progress
                && self.timers.remove(&deadline.timer)
            {
                deadline.timer = Timer { at: now.after(deadline.limit), ..deadline.timer };
                self.timers.insert(deadline.timer);
            }
        }
        self.signals.subscriptions().chain(self.holds.subscriptions()).collect()
    }
}
