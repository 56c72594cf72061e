//! A shared object that keeps the order of its members and is copied on write.

use std::fmt;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use triomphe::Arc;

use crate::limits::{Measure, NAME_OVERHEAD};
use crate::shelf::Stamp;
use crate::{Result, Text, Value};

/// Up to this many members, comparing names is quicker than hashing one.
const SCANNED_MEMBERS: usize = 16;

#[derive(Clone, Default)]
pub struct Object(Arc<Members>);

#[derive(Clone, Default)]
struct Members {
    entries: Vec<(Text, Value)>,
    index: Option<Box<Index>>,
    measure: Measure,
    stamp: Stamp,
}

/// Positions in `entries`, by name.
#[derive(Clone, Default)]
struct Index {
    positions: HashTable<usize>,
    hasher: RandomState,
}

impl Index {
    #[inline(never)]
    fn catch_up(&mut self, entries: &[(Text, Value)]) {
        let hash = |&position: &usize| self.hasher.hash_one(entries[position].0.as_str());
        for position in self.positions.len()..entries.len() {
            self.positions.insert_unique(hash(&position), position, hash);
        }
    }

    #[inline(never)]
    fn find(&self, name: &str, entries: &[(Text, Value)]) -> Option<usize> {
        self.positions.find(self.hasher.hash_one(name), |&position| entries[position].0 == name).copied()
    }
}

impl Members {
    #[inline(always)]
    fn position(&self, name: &str) -> Option<usize> {
        match &self.index {
            None => {
                // `Iterator::position` is not inlined here, which doubles the cost of reading a name.
                for (position, (known, _)) in self.entries.iter().enumerate() {
                    if same_name(known, name) {
                        return Some(position);
                    }
                }
                None
            }
            Some(index) => index.find(name, &self.entries),
        }
    }

    #[inline]
    fn push(&mut self, name: Text, value: Value) {
        self.measure.add(measure_member(&name, &value));
        self.entries.push((name, value));
        self.index_if_wide();
    }

    #[inline(always)]
    fn index_if_wide(&mut self) {
        if self.index.is_some() || self.entries.len() > SCANNED_MEMBERS {
            self.index.get_or_insert_default().catch_up(&self.entries);
        }
    }

    #[inline(always)]
    fn update<T>(&mut self, position: usize, change: impl FnOnce(&mut Value) -> T) -> T {
        self.stamp.erase();
        let value = &mut self.entries[position].1;
        let old = value.measure();
        let result = change(value);
        let new = value.measure();
        if new != old {
            self.measure.replace(old, new, self.entries.iter().map(|(_, value)| value));
        }
        result
    }
}

/// Most names are so short that their two ends cover them, which beats a call to `memcmp`.
#[inline(always)]
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    #[inline(always)]
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    let (a, b) = (a.as_bytes(), b.as_bytes());
    a.len() == b.len()
        && match a.len() {
            0..=1 => a.first() == b.first(),
            2..=3 => same_ends::<2>(a, b),
            4..=7 => same_ends::<4>(a, b),
            8..=16 => same_ends::<8>(a, b),
            _ => a == b,
        }
}

#[inline]
fn measure_member(name: &str, value: &Value) -> Measure {
    let measure = value.measure();
    Measure { size: measure.size.saturating_add(NAME_OVERHEAD + name.len() as u64), ..measure }
}

impl Object {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn with_capacity(members: usize) -> Self {
        Self(Arc::new(Members { entries: Vec::with_capacity(members), ..Members::default() }))
    }

    /// Quicker than collecting them, but no name may occur twice.
    pub fn of_distinct(entries: Vec<(Text, Value)>) -> Self {
        let mut members = Members::default();
        entries.iter().for_each(|(name, value)| members.measure.add(measure_member(name, value)));
        members.entries = entries;
        members.index_if_wide();
        Self(Arc::new(members))
    }

    pub fn len(&self) -> usize {
        self.0.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.entries.is_empty()
    }

    #[inline]
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.position(name).map(|position| &self.0.entries[position].1)
    }

    #[inline]
    pub fn contains(&self, name: &str) -> bool {
        self.0.position(name).is_some()
    }

    /// Adds a member at the end, or replaces its value where it stands.
    #[inline]
    pub fn insert(&mut self, name: impl Into<Text> + AsRef<str>, value: impl Into<Value>) {
        let members = Arc::make_mut(&mut self.0);
        match members.position(name.as_ref()) {
            Some(position) => members.update(position, |old| *old = value.into()),
            None => members.push(name.into(), value.into()),
        }
    }

    /// Inserts all of `more` or, if that would pass a limit, none. No name may occur twice in `more`.
    pub fn extend<'a>(&mut self, more: impl Iterator<Item = (&'a Text, &'a Value)> + Clone) -> Result<()> {
        let mut measure = self.measure();
        for (name, value) in more.clone() {
            measure.add(measure_member(name, value));
            measure.size -= self.get(name).map_or(0, |old| measure_member(name, old).size);
        }
        measure.check()?;
        more.for_each(|(name, value)| self.insert(name, value.clone()));
        Ok(())
    }

    /// Lets `change` alter a member. One that is missing starts as null, and is added if `change` succeeds.
    #[inline(always)]
    pub fn update(&mut self, name: &Text, change: impl FnOnce(&mut Value) -> Result<()>) -> Result<()> {
        let members = Arc::make_mut(&mut self.0);
        if let Some(position) = members.position(name) {
            return members.update(position, change);
        }
        let mut value = Value::Null;
        change(&mut value).map(|()| members.push(name.clone(), value))
    }

    pub fn remove(&mut self, name: &str) -> Option<Value> {
        let position = self.0.position(name)?;
        let Members { entries, index, measure, stamp } = Arc::make_mut(&mut self.0);
        stamp.erase();
        let (name, old) = entries.remove(position);
        measure.subtract(measure_member(&name, &old), entries.iter().map(|(_, value)| value));
        if let Some(index) = index {
            index.positions.retain(|known| *known != position);
            index.positions.iter_mut().filter(|known| **known > position).for_each(|known| *known -= 1);
        }
        Some(old)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Text, &Value)> + DoubleEndedIterator + Clone {
        self.0.entries.iter().map(|(name, value)| (name, value))
    }

    pub fn keys(&self) -> impl ExactSizeIterator<Item = &Text> + Clone {
        self.iter().map(|(name, _)| name)
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = &Value> + Clone {
        self.iter().map(|(_, value)| value)
    }

    pub(crate) fn iter_from(&self, position: usize) -> impl Iterator<Item = (&Text, &Value)> {
        self.0.entries[position..].iter().map(|(name, value)| (name, value))
    }

    pub(crate) fn stamp(&self) -> &Stamp {
        &self.0.stamp
    }

    pub(crate) fn measure(&self) -> Measure {
        self.0.measure
    }
}

impl<K: Into<Text> + AsRef<str>, V: Into<Value>> FromIterator<(K, V)> for Object {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(members: I) -> Self {
        let members = members.into_iter();
        let mut object = Self::with_capacity(members.size_hint().0);
        members.for_each(|(name, value)| object.insert(name, value));
        object
    }
}

impl IntoIterator for Object {
    type Item = (Text, Value);
    type IntoIter = std::vec::IntoIter<(Text, Value)>;

    fn into_iter(self) -> Self::IntoIter {
        Arc::try_unwrap(self.0).map_or_else(|shared| shared.entries.clone(), |own| own.entries).into_iter()
    }
}

/// The order of members does not count.
impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || (self.measure() == other.measure()
                && self.len() == other.len()
                && self.iter().all(|(name, value)| other.get(name) == Some(value)))
    }
}

impl Eq for Object {}

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

/// Builds an object [`Value`]: `object! {"id" => 7, "tags" => tags}`.
#[macro_export]
macro_rules! object {
    ($($name:expr => $value:expr),* $(,)?) => {{
        let members: [(&str, $crate::Value); _] = [$(($name, $crate::Value::from($value))),*];
        $crate::Value::Object($crate::Object::from_iter(members))
    }};
}
