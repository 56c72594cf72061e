//! Which parts of a record anybody will look at.

use crate::{Key, Text};

/// The members of an object that are wanted. Whatever is not an object is wanted whole.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Projection(Vec<(Text, Wanted)>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Wanted {
    Whole,
    Part(Projection),
}

impl Projection {
    /// Also wants all that lies at `path` in the member `name`.
    pub fn add(&mut self, name: &Text, path: &[Key]) {
        let position = self.0.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
            self.0.push((name.clone(), Wanted::Part(Self::default())));
            self.0.len() - 1
        });
        match (&mut self.0[position].1, path) {
            (Wanted::Part(inner), [Key::Member(name), rest @ ..]) => inner.add(name, rest),
            (wanted, _) => *wanted = Wanted::Whole,
        }
    }

    #[inline]
    pub fn get(&self, name: &str) -> Option<(&Text, &Wanted)> {
        self.0.iter().find(|(known, _)| known == name).map(|(name, wanted)| (name, wanted))
    }
}
