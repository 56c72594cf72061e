//! Checks and compiles flows, and runs them.
//!
//! [`compile`] turns a flow and those that it calls into a [`Program`]. A [`Run`] of it does no IO and
//! reads no clock: the host delivers [`Event`]s, asks for a turn, and carries out the [`Effect`]s.
//! All of a run is plain data, and can be [saved](Run::save) between any two turns.

mod admission;
mod compile;
mod failure;
pub mod limits;
mod program;
mod protocol;
mod run;
mod steps;

pub use admission::{Admission, Slot};
pub use compile::{Compiled, compile};
pub use failure::{Failure, Place};
pub use program::{Program, Site};
pub use protocol::{
    Call, CallId, ComponentProgress, Effect, Ending, Event, Moment, Reply, Signal, StepEnded, StepStatus,
    Subscription, Turn, Watch, Workers,
};
pub use run::{Contact, LoadError, Pauses, Position, Run, StandIns, Start, Taped};
