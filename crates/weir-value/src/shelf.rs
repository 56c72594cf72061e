//! Storing something again and again, at a cost that does not grow with the large values in it.
//!
//! Each large value becomes a *part*, which is written once and referred to by its number. When a list or
//! an object has only grown since, the new members are written as one more *piece* of its part.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use rmp_serde::decode::Error as DecodeError;
use serde::Serialize;
use serde::de::{DeserializeOwned, Error};

use crate::Value;
use crate::limits::VALUE_OVERHEAD;

/// The [size](Value::size) from which a value is worth a part.
const LARGE: u64 = 8 << 10;

/// Knows which parts have been stored for one owner, such as a run.
#[derive(Debug, Default)]
pub struct Shelf {
    parts: BTreeMap<u64, Part>,
    numbers: BTreeMap<Identity, u64>,
    last_number: u64,
    /// The parts that the latest packing refers to itself.
    roots: Vec<u64>,
}

/// What to store: `root` takes the place of the one before, and the parts change as listed.
#[derive(Debug, Clone, Default)]
pub struct Packed {
    pub root: Vec<u8>,
    pub pieces: Vec<Piece>,
    pub discarded_parts: Vec<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Piece {
    pub part: u64,
    /// The position of its first member.
    pub offset: u64,
    pub bytes: Vec<u8>,
}

#[derive(Debug)]
struct Part {
    identity: Identity,
    /// How many of its members are stored.
    length: usize,
    refers_to: Vec<u64>,
    references: usize,
    /// A text has no stamp, so it is kept alive to stop another from getting its address.
    _pinned: Option<Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Identity {
    Stamp(u64),
    Address(usize),
}

/// Tells a list or an object from all others, until it changes other than by growing. Holding on to the
/// value instead would make each change copy it.
#[derive(Default)]
pub(crate) struct Stamp(AtomicU64);

impl Stamp {
    #[inline]
    pub(crate) fn erase(&mut self) {
        *self = Self::default();
    }

    fn read(&self) -> u64 {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let issue = |stamp| (stamp == 0).then(|| NEXT.fetch_add(1, Ordering::Relaxed));
        _ = self.0.try_update(Ordering::Relaxed, Ordering::Relaxed, issue);
        self.0.load(Ordering::Relaxed)
    }
}

/// A copy goes its own way.
impl Clone for Stamp {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// The packing or unpacking that is under way. Serde has no other way to hand it to a [`Value`].
#[derive(Default)]
struct Work {
    shelf: Shelf,
    /// The parts that what is being written or read refers to.
    referred_to: Vec<u64>,
    written: Vec<Piece>,
    unread: BTreeMap<u64, Vec<Piece>>,
    read: BTreeMap<u64, Value>,
}

thread_local! {
    static WORK: RefCell<Option<Work>> = const { RefCell::new(None) };
}

impl Shelf {
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// The result of every earlier packing must be stored before this one's.
    pub fn pack(&mut self, root: &impl Serialize) -> Packed {
        let work = Work { shelf: std::mem::take(self), ..Work::default() };
        let (root, Work { shelf, referred_to, written, .. }) = work.during(|| encode(root));
        *self = shelf;
        let unreferred = std::mem::replace(&mut self.roots, referred_to);
        Packed { root, pieces: written, discarded_parts: self.release(unreferred) }
    }

    /// `pieces` are all that are stored, in order. The shelf can pack the result again.
    pub fn unpack<T: DeserializeOwned>(root: &[u8], pieces: Vec<Piece>) -> Result<(T, Self), DecodeError> {
        let mut work = Work::default();
        for piece in pieces {
            work.shelf.last_number = work.shelf.last_number.max(piece.part);
            work.unread.entry(piece.part).or_default().push(piece);
        }
        let (root, Work { shelf, referred_to, .. }) = work.during(|| rmp_serde::from_slice(root));
        Ok((root?, Self { roots: referred_to, ..shelf }))
    }

    /// Gives the parts that nothing refers to any longer.
    fn release(&mut self, mut unreferred: Vec<u64>) -> Vec<u64> {
        let mut discarded = Vec::new();
        while let Some(number) = unreferred.pop() {
            let part = self.part(number);
            part.references -= 1;
            if part.references == 0 {
                unreferred.append(&mut part.refers_to);
                let identity = part.identity;
                self.numbers.remove(&identity);
                self.parts.remove(&number);
                discarded.push(number);
            }
        }
        discarded
    }

    fn add(&mut self, number: u64, value: &Value, length: usize, refers_to: Vec<u64>) {
        let identity = identity(value);
        let _pinned = matches!(identity, Identity::Address(_)).then(|| value.clone());
        self.numbers.insert(identity, number);
        self.parts.insert(number, Part { identity, length, refers_to, references: 0, _pinned });
    }

    fn part(&mut self, number: u64) -> &mut Part {
        self.parts.get_mut(&number).expect("a part lasts while anything refers to it")
    }
}

impl Work {
    fn during<T>(self, serde: impl FnOnce() -> T) -> (T, Self) {
        WORK.set(Some(self));
        (serde(), WORK.take().expect("packings do not nest"))
    }

    fn with<T>(act: impl FnOnce(&mut Self) -> T) -> Option<T> {
        WORK.with_borrow_mut(|work| work.as_mut().map(act))
    }

    /// Also gives the parts that `serde` has come upon.
    fn noting_references<T>(serde: impl FnOnce() -> T) -> Option<(T, Vec<u64>)> {
        let outer = Self::with(|work| std::mem::take(&mut work.referred_to))?;
        let result = serde();
        Some((result, Self::with(|work| std::mem::replace(&mut work.referred_to, outer))?))
    }

    fn refer_to(&mut self, number: u64) {
        self.shelf.part(number).references += 1;
        self.referred_to.push(number);
    }
}

/// During a packing: the part that stands for `value`, unless it is to be written where it is.
pub(crate) fn shelve(value: &Value) -> Option<u64> {
    if value.size() < LARGE || is_mostly_references(value) {
        return None;
    }
    let (number, stored) = Work::with(|Work { shelf, .. }| {
        let number = shelf.numbers.get(&identity(value)).copied().unwrap_or_else(|| {
            shelf.last_number += 1;
            shelf.add(shelf.last_number, value, 0, Vec::new());
            shelf.last_number
        });
        (number, std::mem::replace(&mut shelf.part(number).length, length(value)))
    })?;
    if stored < length(value) {
        let (bytes, refers_to) = Work::noting_references(|| encode(&crate::stored::Tail(value, stored)))?;
        Work::with(|work| {
            work.written.push(Piece { part: number, offset: stored as u64, bytes });
            work.shelf.part(number).refers_to.extend(refers_to);
        });
    }
    Work::with(|work| work.refer_to(number)).map(|()| number)
}

/// During an unpacking: the value that part `number` holds.
pub(crate) fn fetch(number: u64) -> Result<Value, DecodeError> {
    let missing = || DecodeError::custom(format_args!("part {number} is missing"));
    if let Some(pieces) = Work::with(|work| work.unread.remove(&number)).ok_or_else(missing)? {
        let (value, refers_to) = Work::noting_references(|| join(&pieces)).ok_or_else(missing)?;
        let value = value?;
        Work::with(|work| {
            work.shelf.add(number, &value, length(&value), refers_to);
            work.read.insert(number, value);
        });
    }
    let value = Work::with(|work| work.read.get(&number).cloned().inspect(|_| work.refer_to(number)));
    value.flatten().ok_or_else(missing)
}

fn join(pieces: &[Piece]) -> Result<Value, DecodeError> {
    pieces.iter().try_fold(Value::Null, |whole, piece| match (whole, rmp_serde::from_slice(&piece.bytes)?) {
        (Value::Null, first) => Ok(first),
        (Value::List(mut list), Value::List(more)) => {
            list.extend(&more).map(|()| list.into()).map_err(DecodeError::custom)
        }
        (Value::Object(mut object), Value::Object(more)) => {
            object.extend(more.iter()).map(|()| object.into()).map_err(DecodeError::custom)
        }
        _ => Err(DecodeError::custom("the pieces of a part do not fit together")),
    })
}

/// Such as a pipeline, which changes with every step while its large members do not.
fn is_mostly_references(value: &Value) -> bool {
    fn are_few<'v>(mut members: impl Iterator<Item = (usize, &'v Value)>) -> bool {
        let add = |total: u64, (name, member): (usize, &Value)| {
            let own = if member.size() < LARGE { member.size() } else { VALUE_OVERHEAD };
            Some(total + name as u64 + own).filter(|&total| total < LARGE)
        };
        members.try_fold(0, add).is_some()
    }
    match value {
        Value::List(list) => are_few(list.iter().map(|item| (0, item))),
        Value::Object(object) => are_few(object.iter().map(|(name, member)| (name.len(), member))),
        _ => false,
    }
}

fn identity(large: &Value) -> Identity {
    match large {
        Value::List(list) => Identity::Stamp(list.stamp().read()),
        Value::Object(object) => Identity::Stamp(object.stamp().read()),
        Value::Text(text) => Identity::Address(text.as_ptr().addr()),
        Value::Bytes(bytes) => Identity::Address(bytes.as_ptr().addr()),
        Value::Xml(xml) => Identity::Address(xml.address()),
        Value::Null | Value::Bool(_) | Value::Number(_) => unreachable!("these are never large"),
    }
}

fn length(value: &Value) -> usize {
    match value {
        Value::List(list) => list.len(),
        Value::Object(object) => object.len(),
        _ => 1,
    }
}

/// In the stored form. Members are named, so that a later version may add some.
pub fn encode(plain: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(1 << 10);
    rmp_serde::encode::write_named(&mut bytes, plain).expect("plain data can always be written to memory");
    bytes
}
