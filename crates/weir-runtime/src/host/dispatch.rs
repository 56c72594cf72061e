//! Brings runs back from the store when they have something to do, and clears old ones out.

use std::sync::Arc;

use weir_engine::{Event, Run};
use weir_store::{Commit, RunId, Status, Stored};
use weir_value::{Duration, Shelf};

use super::journal::Journal;
use super::presence::Order;
use super::task::{Stay, Task};
use super::{Host, Notice, Refusal};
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
        let claims = self.0.store.claim(self.now(), rooms.len()).await?;
        for ((run, sequence), room) in claims.runs.into_iter().zip(rooms) {
            tokio::spawn(self.clone().go_on_with(Stay::begin(self, run, room), run, sequence));
        }
        // In order, since the run that one starts may be the one that the next is for.
        for stray in claims.strays {
            self.adopt(stray).await?;
        }
        Ok(claims.next.map_or(POLL, |next| next.since(self.now()).min(POLL)))
    }

    async fn go_on_with(self, stay: Stay, id: RunId, sequence: u64) {
        let (Stored { summary, history_length, letters, .. }, version, mut run, shelf) =
            match self.load(id).await {
                Ok(loaded) => loaded,
                Err(error) => {
                    self.tell(Notice::Trouble(&Unloadable(id, error)));
                    _ = self.0.store.postpone(id, self.now().after(POSTPONEMENT)).await;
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
