//! Brings runs back from the store when they have something to do, and clears old ones out.

use std::sync::Arc;
use std::time::Instant;

use weir_engine::{Event, Run};
use weir_store::{Commit, RunId, Status, Stored, Term};
use weir_value::{Duration, Shelf};

use super::journal::Journal;
use super::presence::{Order, Stay};
use super::task::Task;
use super::{Host, Notice, Refusal, lock};
use crate::Version;

/// A run leaves memory only if its timer is further off than this, so looking this often misses none.
const POLL: Duration = Duration::from_secs(1);
/// How long to wait for room in memory.
const CROWDED: Duration = Duration::from_millis(10);
const CLAIMED_AT_ONCE: usize = 256;
/// When to try again with a run that could not be loaded.
const POSTPONEMENT: Duration = Duration::from_mins(1);
const PRUNED_AT_ONCE: usize = 200;

impl Host {
    pub(super) async fn dispatch(self) {
        tokio::spawn(self.clone().clear_up());
        let pruning = self.0.policy.retention.map(|retention| tokio::spawn(self.clone().prune(retention)));
        while self.0.presences.order() == Order::Work {
            let pause = self.claim().await.unwrap_or_else(|error| {
                self.tell(Notice::Trouble(&error));
                POLL
            });
            if !pause.is_zero() {
                _ = tokio::time::timeout(pause, self.0.stir.notified()).await;
            }
        }
        pruning.iter().for_each(|pruning| pruning.abort());
    }

    /// Says how long it is until more may be due.
    async fn claim(&self) -> Result<Duration, Refusal> {
        // Half of the room is left for launches meanwhile.
        let share = self.0.room.available_permits().div_ceil(2).min(CLAIMED_AT_ONCE);
        let rooms: Vec<_> = (0..share).map_while(|_| self.take_room().ok()).collect();
        if rooms.is_empty() {
            return Ok(CROWDED);
        }
        let (term, most) = (self.term(), rooms.len());
        let claims = self.0.store.claim(self.now(), most).await?;
        let pause = claims.next.map_or(POLL, |next| next.since(self.now()).min(POLL));
        if claims.runs.len() < most {
            *lock(&self.0.caught_up_until) = Instant::now() + pause;
        }
        for ((run, sequence), room) in claims.runs.into_iter().zip(rooms) {
            tokio::spawn(self.clone().go_on_with(Stay::begin(self, run, room), sequence, term));
        }
        // In order, since the run that one starts may be the one that the next is for.
        for stray in claims.strays {
            self.adopt(stray).await?;
        }
        Ok(claims.next.map_or(POLL, |next| next.since(self.now()).min(POLL)))
    }

    async fn go_on_with(self, mut stay: Stay, sequence: u64, term: Option<Term>) {
        stay.await_predecessor().await;
        let id = stay.id;
        let once_available = || async {
            match self.load(id).await {
                Err(Refusal::Store(error @ weir_store::Error::Unavailable(_))) => Err(error),
                loaded => Ok(loaded),
            }
        };
        let (Stored { summary, history_length, letters, .. }, version, mut run, shelf) =
            match self.insist(once_available).await {
                Ok(Ok(loaded)) if loaded.0.sequence == sequence => loaded,
                // Another node has taken it since, or will when this one has stopped.
                Ok(Ok(_) | Err(Refusal::NoSuchRun)) | Err(_) => return,
                Ok(Err(error)) => {
                    self.tell(Notice::Trouble(&Unloadable(id, error)));
                    _ = self.insist(|| self.0.store.postpone(id, self.now().after(POSTPONEMENT))).await;
                    return;
                }
            };
        let mut effects = Vec::new();
        // Only a cancellation brings a run out of its queue without a seat.
        match summary.status {
            Status::Queued => run.deliver(version.program(), Event::CancelRequested, &mut effects),
            _ => run.recover(version.program(), &mut effects),
        }
        let journal = Journal::resume(
            Commit::new(id, sequence, self.now()),
            Some(summary.status),
            shelf,
            history_length,
        );
        let mut task = Task::new(stay, version, run, Some(journal));
        (task.effects, task.letters) = (effects, letters.into());
        (task.term, task.has_distant_callers) = (term, true);
        task.drive(None).await;
    }

    /// The state is taken out of what is stored.
    pub(super) async fn load(&self, id: RunId) -> Result<(Stored, Arc<Version>, Run, Shelf), Refusal> {
        let mut stored = self.0.store.load(id).await?.ok_or(Refusal::NoSuchRun)?;
        let version = self.version(&stored.summary.version).await?;
        let (state, pieces) = (std::mem::take(&mut stored.state), std::mem::take(&mut stored.pieces));
        let (run, shelf) = Run::load(version.program(), &state, pieces).map_err(Refusal::damaged)?;
        Ok((stored, version, run, shelf))
    }

    /// Removes the drafts that a crash has left. A run that goes on may need its own, until it ends.
    async fn clear_up(self) {
        for run in self.0.services.runs_with_leftovers() {
            let summary = if let Ok(id) = run.parse() { self.0.store.summary(id).await } else { Ok(None) };
            match summary {
                Ok(Some(summary)) if !summary.status.has_ended() => {}
                Ok(_) => tokio::task::block_in_place(|| self.clear_up_after(&run)),
                Err(error) => self.tell(Notice::Trouble(&error)),
            }
        }
    }

    pub(super) fn clear_up_after(&self, run: &str) {
        if let Err(error) = self.0.services.clear_up_after(run) {
            self.tell(Notice::Trouble(&error));
        }
    }

    async fn prune(self, retention: Duration) {
        let interval = (retention / 10).clamp(Duration::from_millis(100), Duration::from_mins(1));
        loop {
            tokio::time::sleep(interval).await;
            let before = self.now().before(retention);
            loop {
                match self.0.store.prune(before, PRUNED_AT_ONCE).await {
                    Ok(PRUNED_AT_ONCE) => {}
                    Ok(_) => break,
                    Err(error) => break self.tell(Notice::Trouble(&error)),
                }
            }
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the run {0} cannot go on: {1}")]
struct Unloadable(RunId, Refusal);
