//! Those who wait for a run's answer. They outlast the run's stays in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;
use weir_engine::{Ending, Reply};
use weir_store::RunId;

use super::lock;

/// How long a launch waits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Until {
    Recorded,
    /// For a `reply`, or the end.
    Answered,
    Ended,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Reply(Reply),
    Ending(Ending),
}

impl Until {
    pub(super) fn is_met_by(self, answer: &Answer) -> bool {
        self == Self::Answered || (self == Self::Ended && matches!(answer, Answer::Ending(_)))
    }
}

#[derive(Default)]
pub(super) struct Callers {
    waiting: Mutex<BTreeMap<Ticket, (Until, oneshot::Sender<Answer>)>>,
    issued: AtomicU64,
}

type Ticket = (RunId, u64);

/// Dropping it gives up the wait.
pub(super) struct Waiting<'c> {
    callers: &'c Callers,
    ticket: Ticket,
    answer: oneshot::Receiver<Answer>,
}

impl Callers {
    pub(super) fn wait_for(&self, run: RunId, until: Until) -> Waiting<'_> {
        let (ticket, (sender, answer)) =
            ((run, self.issued.fetch_add(1, Ordering::Relaxed)), oneshot::channel());
        if until != Until::Recorded {
            lock(&self.waiting).insert(ticket, (until, sender));
        }
        Waiting { callers: self, ticket, answer }
    }

    /// Says whether anybody has waited for it.
    pub(super) fn answer(&self, run: RunId, answer: &Answer) -> bool {
        let mut waiting = lock(&self.waiting);
        let met = waiting.extract_if(tickets_for(run), |_, (until, _)| until.is_met_by(answer));
        met.filter_map(|(_, (_, caller))| caller.send(answer.clone()).ok()).count() > 0
    }

    pub(super) fn wait_on(&self, run: RunId) -> bool {
        lock(&self.waiting).range(tickets_for(run)).next().is_some()
    }

    pub(super) fn awaited(&self) -> BTreeSet<RunId> {
        lock(&self.waiting).keys().map(|(run, _)| *run).collect()
    }

    pub(super) fn dismiss(&self, run: RunId) {
        lock(&self.waiting).extract_if(tickets_for(run), |_, _| true).for_each(drop);
    }

    pub(super) fn dismiss_all(&self) {
        lock(&self.waiting).clear();
    }
}

fn tickets_for(run: RunId) -> RangeInclusive<Ticket> {
    (run, 0)..=(run, u64::MAX)
}

impl Waiting<'_> {
    /// `None` if none was wanted, or none will come from this host.
    pub(super) async fn answer(mut self) -> Option<Answer> {
        (&mut self.answer).await.ok()
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        if !self.answer.is_terminated() {
            lock(&self.callers.waiting).remove(&self.ticket);
        }
    }
}
