//! What a host tells of its runs as they go.

use weir_engine::{ComponentProgress, Ending, Failure, StepEnded};
use weir_store::{RunId, Status};
use weir_value::Time;

use crate::Version;

pub trait Listener: Send + Sync {
    /// Called on the run's own task, so it must be quick.
    fn hear(&self, notice: Notice<'_>);
}

#[derive(Clone, Copy)]
pub enum Notice<'a> {
    /// A run has begun, or its status has changed. For a durable run, this has been committed.
    Status {
        run: RunId,
        version: &'a Version,
        status: Status,
        started: Time,
        ending: Option<&'a Ending>,
    },
    /// Only for durable runs.
    Step {
        run: RunId,
        version: &'a Version,
        step: &'a StepEnded,
    },
    /// Of a stream under way, a few times a second.
    Progress {
        run: RunId,
        components: &'a [ComponentProgress],
    },
    CleanupFailed {
        run: RunId,
        failure: &'a Failure,
    },
    /// The host's own, which it will get over if it can.
    Trouble(&'a dyn std::error::Error),
}
