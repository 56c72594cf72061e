//! Names for a flow, which are plainer than XML's and share one space.

use std::collections::{BTreeMap, BTreeSet};

use weir_value::{Text, text};

use crate::write::is_word;

/// Gives each thing a name of its own, as near to the one that it wants as can be.
pub(super) struct Names<K> {
    given: BTreeMap<K, Text>,
    taken: BTreeSet<Text>,
    /// How many things have wanted each name.
    counts: BTreeMap<Text, usize>,
}

impl<K> Default for Names<K> {
    fn default() -> Self {
        Self { given: BTreeMap::new(), taken: BTreeSet::new(), counts: BTreeMap::new() }
    }
}

impl<K: Ord> Names<K> {
    pub(super) fn of(&mut self, thing: K, wanted: &str) -> Text {
        let Self { given, taken, counts } = self;
        let unique = || {
            let count = counts.entry(wanted.into()).or_default();
            loop {
                *count += 1;
                let name = if *count == 1 { wanted.into() } else { text!("{wanted}_{count}") };
                if taken.insert(name.clone()) {
                    return name;
                }
            }
        };
        given.entry(thing).or_insert_with(unique).clone()
    }
}

/// What a word stands for. Things of one sort and one name share a word, so they hide each other as in BPEL.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sort {
    Variable,
    PartnerLink,
    CorrelationSet,
    Request,
    Link,
    /// One that the translation needs for itself.
    Helper,
}

impl Names<(Sort, Text)> {
    /// One that can stand in an expression.
    pub(super) fn word(&mut self, sort: Sort, name: &str) -> Text {
        let plain = name.replace(|character: char| !character.is_alphanumeric(), "_");
        self.of((sort, name.into()), &if is_word(&plain) { plain } else { format!("_{plain}") })
    }
}
