//! What a store is asked to write.

use weir_value::{Packed, Text, Time};

use crate::{Chapter, Document, RunId, Status};

#[derive(Debug, Clone)]
pub struct NewRun {
    pub flow: Text,
    pub version: Text,
    pub created: Time,
    /// A flow has at most one run with each.
    pub key: Option<Text>,
    pub seat: Option<Seat>,
    pub opening: Option<Opening>,
}

/// The signal that starts a run, provided that no run waits for it under one of its keys, or holds one.
#[derive(Debug, Clone)]
pub struct Opening {
    pub signal: Text,
    pub keys: Vec<Text>,
    /// The number of the [stray](crate::Claims::strays) that it comes from, which must still be waiting.
    pub stray: Option<u64>,
}

/// A place among the runs of one flow that share a limit.
#[derive(Debug, Clone)]
pub struct Seat {
    pub key: Text,
    pub limit: usize,
    /// Whether the run is to wait its turn if all are taken, rather than not to be made.
    pub queues: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Created {
    Admitted(Committed),
    /// It can be claimed when its turn has come.
    Queued,
    /// This one has the key. Of the commit, only the entries have been written.
    Duplicate(RunId),
    /// All seats are taken. Of the commit, only the entries have been written.
    Skipped,
    /// Its [`Opening`] belongs to another run. Nothing of the commit has been written.
    Forestalled,
}

/// All that has become of a run since its last commit.
#[derive(Debug, Clone)]
pub struct Commit {
    pub run: RunId,
    /// As the last claim or commit has left it.
    pub sequence: u64,
    pub now: Time,
    /// `None` if it is as before.
    pub status: Option<Status>,
    pub hold: Hold,
    /// `None` for a run that has ended for good.
    pub state: Option<Packed>,
    /// One that the run has already is not replaced.
    pub documents: Vec<(Document, Vec<u8>)>,
    pub history: Option<Chapter>,
    pub taken_letters: Vec<u64>,
    /// The signals in the state that no step has taken.
    pub kept_signals: usize,
    pub subscribed: Vec<Subscription>,
    /// A letter that one of these has brought, and that was not taken, is routed anew.
    pub unsubscribed: Vec<u64>,
    /// See [`Store::set_entry`](crate::Store::set_entry).
    pub entries: Vec<(Text, Option<Vec<u8>>)>,
}

impl Commit {
    /// One that keeps the claim, and has nothing else yet.
    pub fn new(run: RunId, sequence: u64, now: Time) -> Self {
        Self {
            run,
            sequence,
            now,
            status: None,
            hold: Hold::Keep,
            state: None,
            documents: Vec::new(),
            history: None,
            taken_letters: Vec::new(),
            kept_signals: 0,
            subscribed: Vec::new(),
            unsubscribed: Vec::new(),
            entries: Vec::new(),
        }
    }

    pub(crate) fn ends_run(&self) -> bool {
        self.status.is_some_and(Status::has_ended)
    }
}

/// What becomes of the claim on a run that has not ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hold {
    Keep,
    /// The run can be claimed again at that time, or when a letter comes.
    Release(Option<Time>),
}

/// It brings at most one letter. One whose `signal` is empty brings none, but *holds* its key.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Subscription {
    /// Unique within the run.
    pub number: u64,
    pub signal: Text,
    pub key: Text,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Committed {
    /// With the runs that have something new to do: they have got a letter, or a seat. The run
    /// itself is among them if it may have left strays behind.
    Done { roused: Vec<RunId> },
    /// The sequence number has moved on. Nothing was written.
    Fenced,
}
