//! Which fiber of a run has each lock, and which wait for it.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};
use weir_value::Text;

use super::Machine;
use super::fiber::FiberId;

/// The first of each line has the lock.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Locks(BTreeMap<Text, VecDeque<FiberId>>);

impl Machine<'_> {
    /// Whether this fiber has it, or one that forked it.
    pub(crate) fn has_lock(&self, name: &Text) -> bool {
        let mut lineage = self.ancestry().filter_map(|fiber| fiber.parent).chain([self.id]);
        self.run.locks.0.get(name).is_some_and(|line| lineage.any(|fiber| line.front() == Some(&fiber)))
    }

    /// Says whether it is the fiber's at once. If not, that will be news.
    pub(crate) fn queue_for_lock(&mut self, name: &Text) -> bool {
        let line = self.run.locks.0.entry(name.clone()).or_default();
        line.push_back(self.id);
        line.len() == 1
    }

    /// Gives up the lock, or the wait for it.
    pub(crate) fn leave_lock(&mut self, name: &Text) {
        let Some(line) = self.run.locks.0.get_mut(name) else { return };
        let position = line.iter().position(|&fiber| fiber == self.id);
        position.and_then(|position| line.remove(position));
        match line.front() {
            None => _ = self.run.locks.0.remove(name),
            Some(&next) if position == Some(0) => self.run.wake_for_news(next),
            Some(_) => {}
        }
    }
}
