//! What a store says about runs.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use uuid::Uuid;
use weir_value::{Piece, Text, Time};

/// A version 7 UUID, so ids sort by the time at which they were made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "u128", into = "u128")]
pub struct RunId(pub(crate) Uuid);

impl RunId {
    /// Uses 62 bits of `random`.
    pub fn new(time: Time, random: u64) -> Self {
        let micros = time.as_micros().max(0) as u64;
        let mut rest = [0; 10];
        rest[..2].copy_from_slice(&((micros % 1000 * 4) as u16).to_be_bytes());
        rest[2..].copy_from_slice(&random.to_be_bytes());
        Self(uuid::Builder::from_unix_timestamp_millis(micros / 1000, &rest).into_uuid())
    }
}

impl From<u128> for RunId {
    fn from(number: u128) -> Self {
        Self(Uuid::from_u128(number))
    }
}

impl From<RunId> for u128 {
    fn from(run: RunId) -> Self {
        run.0.as_u128()
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for RunId {
    type Err = uuid::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

/// The numbers are stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Status {
    Queued = 0,
    Running = 1,
    Waiting = 2,
    Succeeded = 3,
    Failed = 4,
    Cancelled = 5,
}

impl Status {
    pub const ALL: [Self; 6] =
        [Self::Queued, Self::Running, Self::Waiting, Self::Succeeded, Self::Failed, Self::Cancelled];

    pub fn name(self) -> &'static str {
        ["queued", "running", "waiting", "succeeded", "failed", "cancelled"][self as usize]
    }

    pub fn has_ended(self) -> bool {
        self >= Self::Succeeded
    }
}

impl FromStr for Status {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        Self::ALL.into_iter().find(|status| status.name() == name).ok_or(())
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Summary {
    pub id: RunId,
    pub flow: Text,
    pub version: Text,
    pub status: Status,
    pub created: Time,
    pub ended: Option<Time>,
}

#[derive(Debug, Clone, Default)]
pub struct Query {
    pub flow: Option<Text>,
    pub status: Option<Status>,
    /// Only runs older than this one.
    pub before: Option<RunId>,
    pub limit: usize,
}

impl Query {
    pub(crate) fn statuses(&self) -> impl Iterator<Item = Status> {
        Status::ALL.into_iter().filter(|&status| self.status.is_none_or(|wanted| wanted == status))
    }
}

/// The runs that would go on if they could.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Backlog {
    /// For a node to claim them.
    pub due: usize,
    /// For a seat.
    pub queued: usize,
}

/// What is written once for a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Document {
    Input,
    Reply,
    Ending,
    /// Something that the run asks a person, under a number below 2^60.
    Question(u64),
    Answer(u64),
}

impl Document {
    /// As it is stored.
    pub fn number(self) -> i64 {
        match self {
            Self::Input => 0,
            Self::Reply => 1,
            Self::Ending => 2,
            Self::Question(number) => 16 + 2 * number as i64,
            Self::Answer(number) => 17 + 2 * number as i64,
        }
    }
}

/// The steps of a run's history that one commit has added.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Chapter {
    pub steps: std::ops::Range<u64>,
    pub content: Vec<u8>,
}

/// All that is needed to go on with a run.
#[derive(Debug, Clone)]
pub struct Stored {
    pub summary: Summary,
    pub sequence: u64,
    pub history_length: u64,
    pub state: Vec<u8>,
    pub pieces: Vec<Piece>,
    pub letters: Vec<Letter>,
}

#[derive(Debug, Clone, Default)]
pub struct Claims {
    /// Each with the sequence number that its next commit must give.
    pub runs: Vec<(RunId, u64)>,
    /// Letters that may start a run, and that no run seems to want any more. They are not claimed: each is
    /// listed until its [`Opening`](crate::Opening) has been tried.
    pub strays: Vec<Letter>,
    /// When the next unclaimed run is due.
    pub next: Option<Time>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Addressee {
    Run(RunId),
    /// As `Run`, unless the run has this document. The letter's data becomes that document.
    Once(RunId, Document),
    /// The run that has waited longest for the signal under this key or, if none does, the next to do so.
    Key(Text),
    Keys(Keys),
}

/// As [`Addressee::Key`], for the first of several keys that has a run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Keys {
    pub keys: Vec<Text>,
    /// Such a letter is kept only while a run holds one of its keys.
    pub may_start: bool,
    /// From then on it goes to no run.
    pub expires: Option<Time>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Letter {
    pub number: u64,
    pub sent: Time,
    /// `None` asks for a cancellation.
    pub signal: Option<Text>,
    pub data: Vec<u8>,
    /// The subscription by which it was routed.
    pub subscription: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Posted {
    To(RunId),
    /// Until a run subscribes to it.
    Kept,
    /// It may start a run, and has to. Nothing has been written.
    Unwanted,
    /// See [`Addressee::Once`]. Nothing has been written.
    Repeated,
    NoSuchRun,
    Ended(Status),
    /// See [`WAITING_SIGNALS`](crate::WAITING_SIGNALS).
    TooMany,
}
