//! `concurrency` for runs that are not durable, and so have no seat in the store.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use tokio::sync::Notify;
use weir_engine::Slot;
use weir_model::Overflow;
use weir_value::Text;

use super::lock;

/// By flow and key: the runs in the order of their arrival, of which the first few are under way.
#[derive(Default, Clone)]
pub(super) struct Gates(Arc<Mutex<HashMap<(Text, Text), Line>>>);

type Line = VecDeque<Arc<Notify>>;

/// A place in the line. Dropping it lets the next run through.
pub(super) struct Pass {
    gates: Gates,
    key: (Text, Text),
    limit: usize,
    turn: Arc<Notify>,
}

impl Gates {
    /// `None` if the run is to be skipped.
    pub(super) fn join(&self, flow: &Text, Slot { key, limit, overflow }: Slot) -> Option<Pass> {
        let (key, turn) = ((flow.clone(), key), Arc::new(Notify::new()));
        let mut gates = lock(&self.0);
        let line = gates.entry(key.clone()).or_default();
        if line.len() < limit {
            turn.notify_one();
        } else if overflow == Overflow::Skip {
            return None;
        }
        line.push_back(Arc::clone(&turn));
        Some(Pass { gates: self.clone(), key, limit, turn })
    }
}

impl Pass {
    pub(super) async fn await_turn(self) -> Self {
        self.turn.notified().await;
        self
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        let mut gates = lock(&self.gates.0);
        let Some(line) = gates.get_mut(&self.key) else { return };
        let position = line.iter().position(|turn| Arc::ptr_eq(turn, &self.turn));
        position.and_then(|position| line.remove(position));
        line.iter().take(self.limit).for_each(|turn| turn.notify_one());
        if line.is_empty() {
            gates.remove(&self.key);
        }
    }
}
