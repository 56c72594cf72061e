//! How the runs that are in memory are reached from outside their tasks.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::sync::{Arc, Mutex};

use tokio::sync::{Notify, OwnedSemaphorePermit, SetOnce};
use weir_store::RunId;

use super::{Host, lock};

/// What the host wants of all its runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    Work,
    /// Start nothing new.
    Finish,
    /// Wait for nothing more.
    Leave,
}

#[derive(Default)]
pub(super) struct Presences {
    by_run: Mutex<HashMap<RunId, Arc<Presence>>>,
    order: AtomicU8,
}

#[derive(Default)]
pub(super) struct Presence {
    /// Rung after any of the flags, or the order, has changed.
    pub bell: Notify,
    has_letters: AtomicBool,
    is_cancelled: AtomicBool,
    has_left: SetOnce<()>,
}

/// A run's place in memory.
pub(super) struct Stay {
    pub host: Host,
    pub id: RunId,
    pub presence: Arc<Presence>,
    /// That of a task which has lost or given up its claim, and has yet to end.
    predecessor: Option<Arc<Presence>>,
    _room: OwnedSemaphorePermit,
}

impl Stay {
    pub(super) fn begin(host: &Host, id: RunId, _room: OwnedSemaphorePermit) -> Self {
        let presence = Arc::<Presence>::default();
        let predecessor = lock(&host.0.presences.by_run).insert(id, Arc::clone(&presence));
        Self { host: host.clone(), id, presence, predecessor, _room }
    }

    /// Two tasks of one run would share its sessions.
    pub(super) async fn await_predecessor(&mut self) {
        if let Some(predecessor) = self.predecessor.take() {
            predecessor.bell.notify_one();
            predecessor.has_left.wait().await;
        }
    }
}

impl Drop for Stay {
    fn drop(&mut self) {
        self.host.0.presences.leave(self.id, &self.presence);
        _ = self.presence.has_left.set(());
        if std::thread::panicking() {
            self.host.0.callers.dismiss(self.id);
        }
    }
}

impl Presences {
    /// The run may have been claimed again already, by a task that has its own presence.
    fn leave(&self, run: RunId, presence: &Arc<Presence>) {
        let mut by_run = lock(&self.by_run);
        if by_run.get(&run).is_some_and(|current| Arc::ptr_eq(current, presence)) {
            by_run.remove(&run);
        }
    }

    pub(super) fn tell_all_of_letters(&self) {
        lock(&self.by_run).values().for_each(|presence| presence.tell_of_letters());
    }

    pub(super) fn of(&self, run: RunId) -> Option<Arc<Presence>> {
        lock(&self.by_run).get(&run).cloned()
    }

    pub(super) fn order(&self) -> Order {
        [Order::Work, Order::Finish, Order::Leave][usize::from(self.order.load(Ordering::SeqCst))]
    }

    pub(super) fn give(&self, order: Order) {
        self.order.store(order as u8, Ordering::SeqCst);
        lock(&self.by_run).values().for_each(|presence| presence.bell.notify_one());
    }
}

impl Presence {
    pub(super) fn tell_of_letters(&self) {
        self.has_letters.store(true, Ordering::SeqCst);
        self.bell.notify_one();
    }

    /// Says so once for each time that it was told.
    pub(super) fn has_letters(&self) -> bool {
        self.has_letters.swap(false, Ordering::SeqCst)
    }

    /// Unlike a letter, this also reaches a run in the middle of a long computation.
    pub(super) fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::SeqCst);
        self.bell.notify_one();
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::SeqCst)
    }
}
