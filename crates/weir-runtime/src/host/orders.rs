//! Telling a run something: a signal, to stop, or to try again.

use std::sync::Arc;

use weir_engine::Signal;
use weir_store::{Addressee, Commit, Committed, Posted, RunId, Status, Subscription};
use weir_value::{Text, Value, encode, text};

use super::bulletins::Bulletin;
use super::messages::Envelope;
use super::{Host, Notice, Refusal};
use crate::Version;

impl Host {
    /// Returns when the signal is recorded.
    pub async fn signal(&self, to: Addressee, name: Text, data: Value) -> Result<(), Refusal> {
        let envelope = Envelope::around(Signal::new(name.clone(), data));
        self.post(to, Some(name), encode(&envelope)).await.map(drop)
    }

    /// Returns when that is recorded. The run then unwinds, through its `finally` and `undo` steps.
    pub async fn cancel(&self, run: RunId) -> Result<(), Refusal> {
        let posted = self.post(Addressee::Run(run), None, Vec::new()).await.map(drop);
        match (posted, self.0.presences.of(run)) {
            // One that is here and not in the store is not durable.
            (Ok(()) | Err(Refusal::NoSuchRun), Some(presence)) => {
                presence.cancel();
                Ok(())
            }
            (posted, _) => posted.inspect(|()| self.spread(|| Bulletin::Cancelled(run))),
        }
    }

    pub(super) async fn post(
        &self,
        to: Addressee,
        signal: Option<Text>,
        data: Vec<u8>,
    ) -> Result<Posted, Refusal> {
        let posted = self.0.store.post(to, signal, data, self.now()).await?;
        match posted {
            Posted::To(run) => self.rouse(run),
            Posted::Kept | Posted::Unwanted | Posted::Repeated => {}
            Posted::NoSuchRun => return Err(Refusal::NoSuchRun),
            Posted::Ended(status) => {
                return Err(Refusal::Conflict(text!("the run has ended as {}", status.name())));
            }
            Posted::TooMany => return Err(Refusal::Overloaded),
        }
        Ok(posted)
    }

    /// Has a failed run go on from the step that failed, on its own version or on another.
    pub async fn retry(&self, id: RunId, on: Option<Arc<Version>>) -> Result<(), Refusal> {
        self.reopen(id, on, None).await
    }

    /// Has a failed run start over, with the input that it had.
    pub async fn replay(&self, id: RunId, on: Arc<Version>) -> Result<(), Refusal> {
        self.reopen(id, Some(on), Some(self.run(id).await?.input)).await
    }

    async fn reopen(&self, id: RunId, on: Option<Arc<Version>>, input: Option<Value>) -> Result<(), Refusal> {
        let only_failed = || Refusal::Conflict("only a run that has failed can be retried".into());
        let (stored, old, mut run, mut shelf) = match self.load(id).await {
            Ok(loaded) if loaded.0.summary.status == Status::Failed => loaded,
            Ok(_) => return Err(only_failed()),
            Err(Refusal::NoSuchRun) => {
                let undone =
                    "the work before the step that failed has been undone or broken off; start a new run";
                return Err(match self.0.store.summary(id).await? {
                    Some(run) if run.status == Status::Failed => Refusal::Conflict(undone.into()),
                    Some(_) => only_failed(),
                    None => Refusal::NoSuchRun,
                });
            }
            Err(other) => return Err(other),
        };
        let version = on.unwrap_or_else(|| Arc::clone(&old));
        if let Some(input) = input {
            run = run.start_over(version.program(), input);
        } else if version.id() != old.id() {
            let refuse =
                |change| Refusal::Conflict(text!("the run cannot move to the corrected flow: {change}"));
            run = run.move_to(old.program(), version.program()).map_err(refuse)?;
        }
        self.keep_version(&version).await?;
        let mut commit = Commit::new(id, stored.sequence, self.now());
        commit.subscribed =
            run.resume(commit.now).into_iter().map(|wanted| stored_form(&wanted, &version)).collect();
        commit.kept_signals = run.kept_signals();
        commit.state = Some(run.save(version.program(), &mut shelf));
        if self.0.store.reopen(Arc::new(commit), version.id().clone()).await? == Committed::Fenced {
            return Err(only_failed());
        }
        self.tell(Notice::Status {
            run: id,
            version: &version,
            status: Status::Running,
            started: run.started(),
            ending: None,
        });
        self.rouse(id);
        Ok(())
    }
}

pub(super) fn stored_form(subscription: &weir_engine::Subscription, version: &Version) -> Subscription {
    let weir_engine::Subscription { number, signal, key } = subscription;
    Subscription { number: *number, signal: signal.clone(), key: version.stored_key(signal, key) }
}
