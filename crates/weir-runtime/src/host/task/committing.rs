//! Writing a run to the store, and making sure that it is still this node's.

use std::sync::Arc;

use weir_engine::{Ending, Turn};
use weir_store::{Commit, Committed, Created, Hold, NewRun, Status};
use weir_value::text;

use super::{Gone, Task};
use crate::host::Refusal;
use crate::host::presence::Order;

impl Task {
    /// Makes the run in the store. With no `turn` it has had none, since it may have to queue or be a repeat.
    pub(in crate::host) async fn create(
        &mut self,
        new: NewRun,
        turn: Option<&Turn>,
    ) -> Result<Created, Refusal> {
        self.has_distant_callers = new.key.is_some();
        let (status, commit) = self.take_commit(turn.unwrap_or(&Turn::GaveWay));
        let created = self.stay.host.0.store.create(new, Arc::clone(&commit)).await?;
        match &created {
            Created::Admitted(committed) => _ = self.after_commit(status, &commit, committed, turn),
            Created::Queued => self.tell_status(Status::Queued, None),
            Created::Duplicate(_) | Created::Skipped | Created::Forestalled => {}
        }
        Ok(created)
    }

    pub(super) fn needs_commit(&self, turn: &Turn) -> bool {
        let (Some(journal), host) = (&self.journal, &self.stay.host) else { return false };
        journal.is_urgent() || self.pace.wants_commit(turn, host.now()) || self.term != host.term()
    }

    pub(super) async fn commit(&mut self, turn: &mut Turn) -> Result<(), Gone> {
        self.flush(turn);
        let (status, commit) = self.take_commit(turn);
        let committed = self.persist(&commit).await?;
        self.after_commit(status, &commit, &committed, Some(turn))
    }

    /// A node that has been frozen or cut off must make no call for a run that another has taken over. While its
    /// lease is valid none has, and if its term has ended, a commit shows whether one has.
    pub(super) async fn make_sure_of_claim(&mut self, turn: &mut Turn) -> Result<(), Gone> {
        while let Some(peers) = self.stay.host.peers()
            && self.journal.is_some()
            && !matches!(turn, Turn::Ended(_))
            && Some(peers.valid_lease().await.ok_or(Gone)?.term) != self.term
        {
            self.commit(turn).await?;
        }
        Ok(())
    }

    /// Takes no further turn, which could leave a call that is not `repeatable` recorded and never made.
    pub(super) async fn hand_over(&mut self) -> Result<(), Gone> {
        while self.calls.are_under_way() && self.stay.host.0.presences.order() != Order::Leave {
            self.wait(None).await;
        }
        let mut turn = Turn::GaveWay;
        self.flush(&mut turn);
        self.pace.end_rest();
        let (_, mut commit) = self.take_commit(&turn);
        Arc::make_mut(&mut commit).hold = Hold::Release(Some(self.stay.host.now()));
        self.persist(&commit).await.and(Err(Gone))
    }

    /// A commit counts on what the sessions have written. After a flush that has failed a later one proves nothing,
    /// so the run ends instead.
    fn flush(&mut self, turn: &mut Turn) {
        if !matches!(turn, Turn::Ended(_))
            && let Err(error) = self.calls.flush_sessions()
        {
            // The journal has these already.
            self.tell_steps();
            self.effects.clear();
            self.break_off(text!("what the run has written cannot be brought to the disk: {error}"));
            *turn = self.turn();
        }
    }

    fn take_commit(&mut self, turn: &Turn) -> (Status, Arc<Commit>) {
        let now = self.stay.host.now();
        let status = self.pace.status(turn, now);
        let journal = self.journal.as_mut().expect("only a durable run is committed");
        let mut commit =
            journal.take_commit(&mut self.run, self.version.program(), status, ending_of(turn), now);
        if !self.calls.has_sessions() {
            commit.hold = self.pace.hold(journal.has_large_values(), now);
        }
        self.term = self.stay.host.term();
        (status, Arc::new(commit))
    }

    /// The run does nothing until the store is well again.
    async fn persist(&self, commit: &Arc<Commit>) -> Result<Committed, Gone> {
        let host = &self.stay.host;
        host.insist(|| host.0.store.commit(Arc::clone(commit))).await.or(Err(Gone))
    }

    fn after_commit(
        &mut self,
        status: Status,
        commit: &Commit,
        committed: &Committed,
        turn: Option<&Turn>,
    ) -> Result<(), Gone> {
        let (Committed::Done { roused }, Some(journal)) = (committed, &mut self.journal) else {
            return Err(Gone);
        };
        journal.note_committed(status, commit);
        self.pace.note_commit(commit.now, self.stay.host.now());
        if commit.status.is_some() {
            self.tell_steps();
            self.tell_status(status, turn.and_then(ending_of));
        }
        roused.iter().for_each(|&run| self.stay.host.rouse(run));
        Ok(())
    }
}

fn ending_of(turn: &Turn) -> Option<&Ending> {
    if let Turn::Ended(ending) = turn { Some(ending) } else { None }
}
