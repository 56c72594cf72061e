//! What a stream under way remembers. All of it is plain data, so it is also what a checkpoint holds.

use std::collections::{BTreeMap, VecDeque};
use std::ops::{AddAssign, Sub};

use serde::{Deserialize, Serialize};
use weir_value::{Time, Value, object};

use super::bulk::Job;
use super::sink::{Files, Writing};
use super::{Component, Work};
use crate::run::{Attempt, Lineage, Machine, Sender, Timer};
use crate::{ComponentProgress, Failure};

/// A queue that holds this many messages, or this much, slows down what feeds it.
const FULL_MESSAGES: usize = 4096;
const FULL_SIZE: u64 = 4 << 20;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Flowing {
    pub(super) stations: Vec<Station>,
    /// The first that nothing took care of.
    pub(super) first_error: Option<Failure>,
    pub(super) alarm: Option<Timer>,
}

/// The state of one component.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Station {
    pub counts: Counts,
    pub queue: Queue,
    pub batch: Option<usize>,
    pub concurrency: usize,
    /// How often its step has been started.
    pub starts: u64,
    /// Before this it may not start again or, for a Control, decide.
    pub not_before: Time,
    /// By the position of the child fiber.
    pub running: BTreeMap<u64, Taken>,
    /// Children that wait for room to send more.
    pub senders: Vec<Sender>,
    /// Bulk work that stopped because its output had grown large, and what may not overtake that.
    pub unfinished: VecDeque<Job>,
    /// The laps that have ended here and count towards the limit.
    pub counted_laps: u32,

    /// For a source: what it has read and not yet decoded, and how far it has got.
    pub chunks: VecDeque<Chunk>,
    /// The records, good or bad, that each child's chunks have held so far.
    pub decoded: BTreeMap<u64, u64>,
    pub share_read: Value,

    /// For a sink.
    pub files: Files,
    pub writing: Writing,

    /// For a Control: the counts of what it watches when its last round ended, and how many rounds have.
    pub counts_before: Vec<Counts>,
    pub rounds: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Message {
    pub value: Value,
    pub trail: Trail,
    /// Unless it is 0, `value` is so many messages as their sink has had them encoded.
    pub encoded: u32,
}

impl Message {
    pub(super) fn new(value: Value, trail: Trail) -> Self {
        Self { value, trail, encoded: 0 }
    }

    pub(super) fn count(&self) -> usize {
        self.encoded.max(1) as usize
    }
}

/// Where a message has come from.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Trail {
    pub lineage: Lineage,
    /// How often it, or what caused it, has gone round the cycle that it is in.
    pub laps: u32,
}

impl Trail {
    /// For one of several messages that come of this one.
    #[inline]
    pub(super) fn then(self, choice: u64) -> Self {
        Self { lineage: self.lineage.then(choice), ..self }
    }

    /// For a batch.
    pub(super) fn with(self, other: Self) -> Self {
        Self { lineage: self.lineage.with(other.lineage), laps: self.laps.max(other.laps) }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Chunk {
    pub content: Value,
    /// The position of the child that read it.
    pub reader: u64,
    pub trail: Trail,
}

/// The messages that one start of a step is working on.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Taken {
    pub count: usize,
    pub trail: Trail,
    /// As they entered. Kept only for an error wire, since a second holder makes every change a copy.
    pub originals: Vec<Message>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Queue {
    messages: VecDeque<Message>,
    /// More than there are, if some are encoded.
    count: usize,
    size: u64,
}

impl Queue {
    pub(super) fn len(&self) -> usize {
        self.count
    }

    pub(super) fn size(&self) -> u64 {
        self.size
    }

    #[inline]
    pub(super) fn push(&mut self, message: Message) {
        (self.count, self.size) = (self.count + message.count(), self.size + message.value.size());
        self.messages.push_back(message);
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Message> {
        self.messages.iter()
    }

    /// The first `most` messages, or all if there are fewer.
    pub(super) fn take(&mut self, most: usize) -> impl Iterator<Item = Message> {
        self.messages.drain(..most.min(self.messages.len())).inspect(|message| {
            self.count -= message.count();
            self.size -= message.value.size();
        })
    }
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Counts {
    pub received: u64,
    pub sent: u64,
    pub errors: u64,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, more: Self) {
        *self = Self {
            received: self.received + more.received,
            sent: self.sent + more.sent,
            errors: self.errors + more.errors,
        };
    }
}

impl Sub for Counts {
    type Output = Self;

    fn sub(self, before: Self) -> Self {
        Self {
            received: self.received - before.received,
            sent: self.sent - before.sent,
            errors: self.errors - before.errors,
        }
    }
}

impl From<Counts> for Value {
    fn from(counts: Counts) -> Self {
        object! {"in" => counts.received, "out" => counts.sent, "errors" => counts.errors}
    }
}

impl Station {
    pub(super) fn new(component: &Component, machine: &mut Machine<'_>) -> Attempt<Self> {
        machine.at(component.node, |machine| {
            let mut station = Self {
                batch: machine.optional_setting(&component.batch)?.map(|batch| batch.0),
                concurrency: machine.optional_setting(&component.concurrency)?.map_or(1, |limit| limit.0),
                ..Self::default()
            };
            match &component.work {
                Work::Sink(sink) => sink.open_fixed_file(machine, &mut station.files)?,
                Work::Control(control) => {
                    station.counts_before = vec![Counts::default(); control.watched.len()]
                }
                Work::Step { .. } | Work::Source { .. } => {}
            }
            Ok(station)
        })
    }

    /// Whether it is doing nothing, though messages may be queued.
    pub(super) fn is_resting(&self) -> bool {
        self.running.is_empty()
            && self.chunks.is_empty()
            && self.unfinished.is_empty()
            && self.writing.calls.is_empty()
    }

    pub(super) fn is_idle(&self) -> bool {
        self.queue.len() == 0 && self.is_resting()
    }

    /// Whether it holds too few messages to start on.
    pub(super) fn lacks_messages(&self) -> bool {
        self.queue.len() < self.batch.unwrap_or(1)
    }

    pub(super) fn has_bulk_work(&self, component: &Component) -> bool {
        match component.work {
            _ if !self.unfinished.is_empty() => true,
            Work::Source { .. } => !self.chunks.is_empty(),
            _ => self.queue.len() > 0 && self.is_resting(),
        }
    }

    pub(super) fn is_full(&self) -> bool {
        (self.queue.len() >= FULL_MESSAGES || self.queue.size() >= FULL_SIZE) && !self.lacks_messages()
    }

    pub(super) fn progress(&self, component: &Component) -> ComponentProgress {
        let Counts { received, sent, errors } = self.counts;
        let pending = self.queue.len()
            + self.running.values().map(|taken| taken.count).sum::<usize>()
            + self.unfinished.iter().map(Job::len).sum::<usize>()
            + self.writing.len();
        ComponentProgress {
            name: component.name.clone(),
            is_source: component.is_entry || matches!(component.work, Work::Source { .. }),
            received,
            sent,
            errors,
            pending: pending as u64,
            share_read: self.share_read.to_number().map(|share| share.to_f64()),
        }
    }
}
