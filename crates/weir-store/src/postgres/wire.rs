//! What is written, as the composite types of the schema, and what comes back.

use std::sync::Arc;

use bytes::{BufMut, BytesMut};
use tokio_postgres::Row;
use tokio_postgres::types::{FromSql, IsNull, Kind, ToSql, Type, to_sql_checked};
use uuid::Uuid;
use weir_value::{Text, Time};

use super::line::Parameters;
use crate::{Addressee, Commit, Hold, Keys, NewRun, RunId, Status};

type Converted<T> = Result<T, Box<dyn std::error::Error + Sync + Send>>;

#[derive(Debug)]
pub(super) enum Order {
    Change(Change),
    Post(Post),
}

#[derive(Debug)]
pub(super) struct Change {
    pub commit: Arc<Commit>,
    pub purpose: Purpose,
}

#[derive(Debug)]
pub(super) enum Purpose {
    Create(Box<NewRun>),
    Advance,
    /// On this version.
    Reopen(Text),
}

#[derive(Debug)]
pub(super) struct Post {
    pub to: Addressee,
    pub signal: Option<Text>,
    pub data: Vec<u8>,
    pub sent: Time,
}

impl Order {
    /// Whether it is known to concern more than its own run, or to race with what does.
    pub(super) fn has_ties(&self) -> bool {
        let Self::Change(Change { commit, purpose }) = self else { return true };
        let is_tied = match purpose {
            Purpose::Create(new) => new.key.is_some() || new.seat.is_some() || new.opening.is_some(),
            Purpose::Advance => false,
            Purpose::Reopen(_) => true,
        };
        is_tied
            || (commit.hold != Hold::Keep && !commit.ends_run())
            || !(commit.subscribed.is_empty() && commit.unsubscribed.is_empty() && commit.entries.is_empty())
    }

    /// Roughly, in bytes.
    pub(super) fn size(&self) -> usize {
        let commit = match self {
            Self::Change(change) => &change.commit,
            Self::Post(post) => return post.data.len(),
        };
        let state = commit.state.iter();
        let state =
            state.flat_map(|state| state.pieces.iter().map(|piece| &piece.bytes).chain([&state.root]));
        let documents = commit.documents.iter().map(|(_, content)| content);
        let entries = commit.entries.iter().flat_map(|(_, content)| content);
        let history = commit.history.iter().map(|chapter| &chapter.content);
        state.chain(documents).chain(entries).chain(history).map(Vec::len).sum()
    }
}

/// With the position of its order in the batch.
#[derive(Debug)]
pub(super) struct Item<T>(i32, T);

#[derive(Debug)]
pub(super) struct Attachment<'o> {
    run: RunId,
    place: [u64; 2],
    content: &'o [u8],
}

#[derive(Default)]
pub(super) struct Batch<'o> {
    pub posts: Vec<Item<&'o Post>>,
    pub changes: Vec<Item<&'o Change>>,
    pub pieces: Vec<Item<Attachment<'o>>>,
    pub documents: Vec<Item<Attachment<'o>>>,
    pub chapters: Vec<Item<Attachment<'o>>>,
}

impl<'o> FromIterator<&'o Order> for Batch<'o> {
    fn from_iter<I: IntoIterator<Item = &'o Order>>(orders: I) -> Self {
        let mut batch = Self::default();
        for (item, order) in (0..).zip(orders) {
            match order {
                Order::Post(post) => batch.posts.push(Item(item, post)),
                Order::Change(change) => batch.add(item, change),
            }
        }
        batch
    }
}

impl<'o> Batch<'o> {
    fn add(&mut self, item: i32, change: &'o Change) {
        let Commit { run, state, documents, history, .. } = &*change.commit;
        let attach = |place, content: &'o [u8]| Item(item, Attachment { run: *run, place, content });
        let pieces = state.iter().flat_map(|state| &state.pieces);
        self.changes.push(Item(item, change));
        self.pieces.extend(pieces.map(|piece| attach([piece.part, piece.offset], &piece.bytes)));
        self.documents
            .extend(documents.iter().map(|(kind, content)| attach([kind.number() as u64, 0], content)));
        self.chapters
            .extend(history.iter().map(|new| attach([new.steps.start, new.steps.end], &new.content)));
    }
}

/// Null if it is empty.
fn list<T>(members: impl Iterator<Item = T>) -> Option<Vec<T>> {
    Some(members.collect::<Vec<_>>()).filter(|list| !list.is_empty())
}

fn numbers(numbers: &[u64]) -> Option<Vec<i64>> {
    list(numbers.iter().map(|&number| number as i64))
}

fn bytes(text: &Text) -> &[u8] {
    text.as_bytes()
}

/// A composite value is the number of its fields, and then the type, the length and the bytes of each.
fn write_fields(composite: &Type, out: &mut BytesMut, values: &Parameters<'_>) -> Converted<IsNull> {
    let Kind::Composite(fields) = composite.kind() else { return Err("it is no composite type".into()) };
    out.put_i32(values.len() as i32);
    for (field, value) in fields.iter().zip(values) {
        out.put_u32(field.type_().oid());
        out.put_i32(-1);
        let start = out.len();
        if let IsNull::No = value.to_sql_checked(field.type_(), out)? {
            let length = i32::try_from(out.len() - start)?;
            out[start - 4..start].copy_from_slice(&length.to_be_bytes());
        }
    }
    Ok(IsNull::No)
}

/// The rest of a [`ToSql`] for the type with this name.
macro_rules! is_sent_as {
    ($name:literal) => {
        fn accepts(wanted: &Type) -> bool {
            wanted.name() == $name
        }

        to_sql_checked!();
    };
}

impl ToSql for Item<&Change> {
    fn to_sql(&self, composite: &Type, out: &mut BytesMut) -> Converted<IsNull> {
        let Self(item, Change { commit, purpose }) = self;
        let (new, version) = match purpose {
            Purpose::Create(new) => (Some(new), Some(&new.version)),
            Purpose::Advance => (None, None),
            Purpose::Reopen(version) => (None, Some(version)),
        };
        let (seat, opening) =
            (new.and_then(|new| new.seat.as_ref()), new.and_then(|new| new.opening.as_ref()));
        let (state, subscribed, entries) = (commit.state.as_ref(), &commit.subscribed, &commit.entries);
        let due = match commit.hold {
            Hold::Release(until) if !commit.ends_run() => until.map(|until| until.as_micros().max(0)),
            _ => None,
        };
        let values: &Parameters<'_> = &[
            item,
            &commit.run,
            &(commit.sequence as i64),
            &commit.now.as_micros(),
            &commit.status.map(|status| status as i16),
            &(commit.hold == Hold::Keep && !commit.ends_run()),
            &due,
            &(commit.kept_signals as i32),
            &state.map(|state| &state.root),
            &state.and_then(|state| numbers(&state.discarded_parts)),
            &numbers(&commit.taken_letters),
            &numbers(&commit.unsubscribed),
            &list(subscribed.iter().map(|new| new.number as i64)),
            &list(subscribed.iter().map(|new| bytes(&new.signal))),
            &list(subscribed.iter().map(|new| bytes(&new.key))),
            &list(entries.iter().map(|(name, _)| bytes(name))),
            &list(entries.iter().map(|(_, content)| content)),
            &version.map(bytes),
            &new.map(|new| bytes(&new.flow)),
            &new.map(|new| new.created.as_micros()),
            &new.and_then(|new| new.key.as_ref()).map(bytes),
            &seat.map(|seat| bytes(&seat.key)),
            &seat.map(|seat| i64::try_from(seat.limit).unwrap_or(i64::MAX)),
            &seat.map(|seat| seat.queues),
            &opening.map(|opening| bytes(&opening.signal)),
            &opening.and_then(|opening| list(opening.keys.iter().map(bytes))),
            &opening.and_then(|opening| opening.stray).map(|number| number as i64),
        ];
        write_fields(composite, out, values)
    }

    is_sent_as!("change");
}

impl ToSql for Item<&Post> {
    fn to_sql(&self, composite: &Type, out: &mut BytesMut) -> Converted<IsNull> {
        let Self(item, Post { to, signal, data, sent }) = self;
        let (run, keys, may_start, expires) = match to {
            Addressee::Run(run) | Addressee::Once(run, _) => (Some(run), &[][..], false, None),
            Addressee::Key(key) => (None, std::slice::from_ref(key), false, None),
            Addressee::Keys(Keys { keys, may_start, expires }) => (None, &keys[..], *may_start, *expires),
        };
        let (keys, signal) = (list(keys.iter().map(bytes)), signal.as_ref().map(bytes));
        let (expires, sent) = (expires.map(Time::as_micros), sent.as_micros());
        let document = if let Addressee::Once(_, document) = to { Some(document.number()) } else { None };
        write_fields(
            composite,
            out,
            &[item, &run, &document, &keys, &may_start, &expires, &signal, data, &sent],
        )
    }

    is_sent_as!("post");
}

impl ToSql for Item<Attachment<'_>> {
    fn to_sql(&self, composite: &Type, out: &mut BytesMut) -> Converted<IsNull> {
        let Self(item, Attachment { run, place: [major, minor], content }) = self;
        write_fields(composite, out, &[item, run, &(*major as i64), &(*minor as i64), content])
    }

    is_sent_as!("attachment");
}

impl ToSql for RunId {
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> Converted<IsNull> {
        out.put_slice(self.0.as_bytes());
        Ok(IsNull::No)
    }

    is_sent_as!("uuid");
}

impl FromSql<'_> for RunId {
    fn from_sql(_: &Type, raw: &[u8]) -> Converted<Self> {
        Ok(Self(Uuid::from_bytes(raw.try_into()?)))
    }

    fn accepts(given: &Type) -> bool {
        *given == Type::UUID
    }
}

pub(super) struct Outcome {
    pub item: usize,
    pub verdict: Verdict,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Roused(RunId),
    Fenced,
    Queued,
    Duplicate(RunId),
    Skipped,
    Forestalled,
    Kept,
    Unwanted,
    Repeated,
    NoSuchRun,
    Ended(Status),
    TooMany,
    Claimed(RunId, u64),
    Next(Option<Time>),
    Strays,
}

impl From<&Row> for Outcome {
    fn from(row: &Row) -> Self {
        let (run, number) = (|| row.get(2), || row.get::<_, i64>(3));
        let verdict = match row.get(1) {
            "roused" => Verdict::Roused(run()),
            "fenced" => Verdict::Fenced,
            "queued" => Verdict::Queued,
            "duplicate" => Verdict::Duplicate(run()),
            "skipped" => Verdict::Skipped,
            "forestalled" => Verdict::Forestalled,
            "kept" => Verdict::Kept,
            "unwanted" => Verdict::Unwanted,
            "repeated" => Verdict::Repeated,
            "unknown" => Verdict::NoSuchRun,
            "ended" => Verdict::Ended(Status::ALL[number() as usize]),
            "too many" => Verdict::TooMany,
            "claimed" => Verdict::Claimed(run(), number() as u64),
            "next" => Verdict::Next(row.get::<_, Option<i64>>(3).map(Time::from_micros)),
            "strays" => Verdict::Strays,
            other => unreachable!("the schema has no verdict `{other}`"),
        };
        Self { item: row.get::<_, i32>(0) as usize, verdict }
    }
}
