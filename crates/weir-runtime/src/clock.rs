//! The time of day, as a run sees it.

use std::time::Instant;

use jiff::Timestamp;
use weir_value::Time;

/// Reads the wall clock once and counts from there, so that setting it cannot stretch or cut a timeout.
pub(crate) struct Clock {
    started: Time,
    origin: Instant,
}

impl Clock {
    pub(crate) fn start() -> Self {
        Self { started: Timestamp::now().into(), origin: Instant::now() }
    }

    pub(crate) fn now(&self) -> Time {
        self.started.after(self.origin.elapsed())
    }
}
