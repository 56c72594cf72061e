//! What a turn is given of the world, on a thread that other runs are waiting for.

use std::sync::Once;

use tokio::runtime::Handle;
use tokio::task::block_in_place;
use weir_engine::{Moment, Watch, Workers};
use weir_value::Time;

use super::presence::Presence;
use crate::threads::Threads;

/// Lasts for one turn.
pub(super) struct Lookout<'p> {
    presence: Option<&'p Presence>,
    stepping_aside: Once,
}

impl<'p> Lookout<'p> {
    pub(super) fn new(presence: Option<&'p Presence>) -> Self {
        Self { presence, stepping_aside: Once::new() }
    }

    pub(super) fn moment(&self, now: Time) -> Moment<'_> {
        Moment { now, seed: rand::random(), watch: self, workers: Some(self) }
    }
}

impl Watch for Lookout<'_> {
    /// Only a long computation asks. That cannot pause, so it must not keep the others waiting.
    fn now(&self) -> Time {
        self.stepping_aside.call_once(step_aside);
        jiff::Timestamp::now().into()
    }

    fn is_cancel_requested(&self) -> bool {
        self.presence.is_some_and(Presence::is_cancelled)
    }
}

impl Workers for Lookout<'_> {
    fn run_all(&self, tasks: Vec<Box<dyn FnOnce() + Send + '_>>) {
        if tasks.len() > 1 { block_in_place(|| Threads.run_all(tasks)) } else { Threads.run_all(tasks) }
    }
}

/// Offers this thread's tasks to a new one, and returns once some other thread is seen to run tasks.
fn step_aside() {
    if let Ok(runtime) = Handle::try_current() {
        _ = block_in_place(|| runtime.block_on(runtime.spawn(async {})));
    }
}
