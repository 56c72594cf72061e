//! What a run and its host say to each other.

use serde::{Deserialize, Serialize};
use weir_model::{Dropped, Session, Transaction};
use weir_value::{Object, Result, Text, Time, Value};

use crate::{Failure, Pauses, Place, Taped};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CallId(pub(crate) u64);

#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    /// One that the run no longer waits for is ignored, since an answer can race a cancellation.
    CallFinished(CallId, Result<Object>),
    CancelRequested,
    Signalled(Signal),
    /// Paused steps may start, and these are the pauses from now on.
    Continued(Pauses),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Signal {
    pub name: Text,
    pub data: Value,
    /// For one that was sent to a key: the [`Subscription`] by which it found the run.
    pub subscription: Option<u64>,
    /// Every key under which it looked for a run, if there may be several.
    pub keys: Vec<Text>,
    /// If its sender waits for an answer: what the [`Reply`] will name.
    pub request: Option<Text>,
}

impl Signal {
    pub fn new(name: impl Into<Text>, data: Value) -> Self {
        Self { name: name.into(), data, ..Self::default() }
    }
}

/// The run waits for the signal that is sent to `key` or, if `signal` is empty, only holds the key.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Subscription {
    pub number: u64,
    pub signal: Text,
    pub key: Text,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    /// That of a [`Signal`]. `None` answers whoever started the run.
    pub request: Option<Text>,
    pub fault: Option<Text>,
    pub status: u16,
    /// The values are text.
    pub headers: Object,
    pub body: Value,
    /// In the place of all that, if the request's scope has ended without an answer and the run goes on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
}

/// What the outside world is like during one turn.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub now: Time,
    /// Fresh random bits, from which all of the turn's randomness comes.
    pub seed: u128,
    pub watch: &'a dyn Watch,
    /// Without them, a stream takes its messages one at a time.
    pub workers: Option<&'a dyn Workers>,
}

impl<'a> Moment<'a> {
    /// For a host with one thread and no clock to offer during a turn, which nothing then interrupts.
    pub fn at(now: &'a Time, seed: u128) -> Self {
        Self { now: *now, seed, watch: now, workers: None }
    }
}

/// Threads to share a turn's work with. The result does not depend on how many there are.
pub trait Workers: Sync {
    /// Returns when every task has run.
    fn run_all(&self, tasks: Vec<Box<dyn FnOnce() + Send + '_>>);
}

/// Consulted only during a single long computation, which cannot pause for the next turn.
pub trait Watch: Sync {
    fn now(&self) -> Time;

    /// Whether [`Event::CancelRequested`] is on its way.
    fn is_cancel_requested(&self) -> bool;
}

/// A clock that has stopped.
impl Watch for Time {
    fn now(&self) -> Time {
        *self
    }

    fn is_cancel_requested(&self) -> bool {
        false
    }
}

/// How a turn left the run.
#[derive(Debug, Clone, PartialEq)]
pub enum Turn {
    /// It has used its share of work, and wants another turn.
    GaveWay,
    /// It wants a turn after the next event, or at `until` if that is sooner.
    Waiting {
        until: Option<Time>,
    },
    Ended(Ending),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Succeeded(Value),
    Failed(Failure),
    Cancelled,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    /// Only for a durable run: commit it before carrying out any effect of this turn.
    Commit,
    StartCall(Call),
    /// Stop the work. The run expects no answer.
    CancelCall(CallId),
    /// Forget a [`Session`], with whatever it has not published.
    CloseSession(u64),
    Subscribe(Subscription),
    Unsubscribe(u64),
    Reply(Reply),
    Log {
        flow: Text,
        message: Text,
    },
    /// Tell somebody of an error in `finally` or `undo` that could not be raised, because another
    /// error or a cancellation was already on its way up.
    ReportCleanupFailure(Failure),
    /// Only if the run is traced or durable.
    Trace(StepEnded),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub id: CallId,
    /// The step that makes it, if the run has been given [stand-ins](crate::StandIns).
    #[serde(skip)]
    pub step: Option<Box<Place>>,
    /// Or the id of a flow that the host [stands in for](crate::StandIns).
    pub service: Text,
    pub input: Object,
    /// For a call by a stream to a source or a sink.
    pub session: Option<Session>,
    pub flow: Text,
    /// `$$.step.key`, which tells an attempt from another step's call. Empty if nothing outside is called.
    #[serde(default)]
    pub key: Text,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transaction: Option<Transaction>,
    /// Whether the run is committed before the call starts.
    #[serde(default)]
    pub is_recorded: bool,
    /// Whether it may have been made before a crash.
    #[serde(skip)]
    pub may_be_repeat: bool,
    /// Not saved, since the flow may have been corrected before the call is made again.
    #[serde(skip)]
    pub dropped: Dropped,
}

impl Call {
    /// Whether it commits a transaction, and so is no step's own call.
    pub fn is_commit(&self) -> bool {
        self.transaction.is_some_and(|joined| joined.is_ended_by(self.session.as_ref()))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StepEnded {
    pub place: Place,
    pub type_name: Text,
    pub status: StepStatus,
    pub started: Time,
    pub ended: Time,
    pub failure: Option<Failure>,
    /// For a durable run: the pipeline before and after, [abridged](Value::abridged). Otherwise null.
    pub input: Value,
    pub output: Value,
    /// For a durable run, where they apply: its `retries`, the `next` of a state, its outgoing `links` by
    /// their targets, and the counts of a stream's `components`. Otherwise null.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub details: Value,
    /// For a durable run: its contacts with the outside since the last step ended.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tape: Vec<Taped>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum StepStatus {
    Succeeded,
    Failed,
    Skipped,
    Cancelled,
}

impl StepStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Succeeded => "succeeded",
            Self::Failed => "failed",
            Self::Skipped => "skipped",
            Self::Cancelled => "cancelled",
        }
    }
}

/// How one component of a stream under way is getting on.
#[derive(Debug, Clone, PartialEq)]
pub struct ComponentProgress {
    pub name: Text,
    /// Whether messages come into the stream here.
    pub is_source: bool,
    pub received: u64,
    pub sent: u64,
    pub errors: u64,
    /// Queued, batched or being worked on.
    pub pending: u64,
    /// From 0 to 1, for a source that knows how much there is to read.
    pub share_read: Option<f64>,
}
