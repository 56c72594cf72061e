//! How a stream reads from a source and writes to a sink: a series of calls that share a session.
//!
//! Each answer may hold a `position`, which means nothing to the engine and comes back with the next
//! order. It says all that is needed to go on from there, so it is what a checkpoint keeps.

use serde::{Deserialize, Serialize};
use weir_value::{Fault, List, Object, Projection, Value};

/// What a service is when a component invokes it. Anywhere else it is an ordinary call.
#[derive(Debug, Clone, Copy)]
pub enum Role {
    Ordinary,
    /// Ordinary, but nothing outside Weir depends on it, so a durable run is not committed around it.
    Inward,
    /// Answers [`Order::Read`] with chunks, which this turns into records on whatever thread has time.
    Source(Decode),
    /// Says from its inputs whether each record can be encoded on its own, and so on whatever thread made it.
    Sink(fn(&Object) -> Option<Encode>),
}

/// Appends the record. If it says no, it has appended nothing, and the record goes in an [`Order::Write`].
pub type Encode = fn(record: &Value, out: &mut Vec<u8>) -> bool;

/// Hands over the records of a chunk, in order. Members outside the projection may be left out.
pub type Decode =
    fn(chunk: &Value, wanted: Option<&Projection>, each: &mut dyn FnMut(Result<Value, BadRecord>));

#[derive(Debug, Clone, PartialEq)]
pub struct BadRecord {
    /// As much of it as could be read.
    pub raw: Value,
    pub fault: Fault,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Session {
    /// Unique within its run. The first order opens the session.
    pub id: u64,
    /// From the last answer; null at first.
    pub position: Value,
    pub order: Order,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Order {
    /// Answer: `chunks`, a list; `done`, true with the last; and `progress`, from 0 to 1, if it is known.
    /// A list of `records`, which need no decoding, may take the place of the chunks.
    Read,
    /// Answer: `rejected`, a list of `{index, code, message}` for records that alone could not be written.
    Write(List),
    /// Blocks of bytes from the sink's [`Encode`]. In `rejected`, `index` is that of a block, and `position` and
    /// `value` are the record's in it.
    Append(List),
    /// Make all that was written so far visible, at once. More may be written afterwards.
    Publish,
}

/// The transaction that a call is part of. It is also a session, whose id it shares: [`Order::Publish`]
/// commits it, and closing it without that rolls it back.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transaction {
    pub id: u64,
    /// Whether it can no longer be committed, so that the call has to fail.
    pub is_lost: bool,
}

impl Transaction {
    pub fn is_ended_by(self, session: Option<&Session>) -> bool {
        session.is_some_and(|session| session.id == self.id)
    }
}
