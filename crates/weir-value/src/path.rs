//! Reading and writing inside a value.

use std::fmt;

use crate::{Fault, Object, Result, Text, Value, text};

/// One move into a value. A negative index counts from the end.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Key {
    Member(Text),
    Index(i64),
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Member(name) => write!(f, "member `{name}`"),
            Self::Index(index) => write!(f, "item {index}"),
        }
    }
}

impl Value {
    #[inline]
    pub fn child(&self, key: &Key) -> Option<&Self> {
        match (self, key) {
            (Self::Object(object), Key::Member(name)) => object.get(name),
            (Self::List(list), Key::Index(index)) => list.get(list.position(*index)?),
            _ => None,
        }
    }

    #[inline]
    pub fn at(&self, path: &[Key]) -> Option<&Self> {
        path.iter().try_fold(self, Self::child)
    }

    /// Lets `change` alter the value at `path`, making missing objects on the way.
    /// If `change` fails and leaves its value alone, nothing has changed.
    #[inline(always)]
    pub fn update_at(&mut self, path: &[Key], change: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        match (self, path) {
            (value, []) => change(value),
            (Self::Object(object), [Key::Member(name)]) => object.update(name, change),
            (value, [key, rest @ ..]) => value.update_child(key, rest, change),
        }
    }

    #[inline(never)]
    fn update_child(
        &mut self,
        key: &Key,
        rest: &[Key],
        change: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let descend = |child: &mut Self| child.update_at(rest, change);
        match (&mut *self, key) {
            (Self::Object(object), Key::Member(name)) => object.update(name, descend),
            (Self::Null, Key::Member(name)) => {
                let mut object = Object::new();
                object.update(name, descend).map(|()| *self = object.into())
            }
            (Self::List(list), Key::Index(index)) => match list.position(*index) {
                Some(position) => list.update(position, descend),
                None => Err(Fault::expression(text!("cannot set {key} of a list of {}", list.len()))),
            },
            _ => Err(Fault::expression(text!("cannot set {key} of {}", self.describe()))),
        }
    }

    /// Removes what is at `path`, if anything is.
    pub fn remove_at(&mut self, path: &[Key]) {
        let Some((last, parents)) = path.split_last().filter(|_| self.at(path).is_some()) else { return };
        let removed = self.update_at(parents, |parent| {
            match (parent, last) {
                (Self::Object(object), Key::Member(name)) => object.remove(name),
                (Self::List(list), Key::Index(index)) => list.position(*index).map(|at| list.remove(at)),
                _ => None,
            };
            Ok(())
        });
        debug_assert!(removed.is_ok(), "a path that can be read can be written");
    }
}
