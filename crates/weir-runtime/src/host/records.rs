//! Reading what the store has of runs, and keeping what belongs to none.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use weir_engine::{Ending, StepEnded};
use weir_store::{Document, Query, RunId, Status, Summary};
use weir_value::{Text, Value, encode, text};

use super::{Answer, Host, Refusal, Until, lock};
use crate::Version;

#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    pub summary: Summary,
    pub input: Value,
    pub ending: Option<Ending>,
}

impl Host {
    pub async fn run(&self, run: RunId) -> Result<Record, Refusal> {
        let summary = self.0.store.summary(run).await?.ok_or(Refusal::NoSuchRun)?;
        let input = self.document(run, Document::Input).await?.unwrap_or_default();
        let ending =
            if summary.status.has_ended() { self.document(run, Document::Ending).await? } else { None };
        Ok(Record { summary, input, ending })
    }

    /// Newest first.
    pub async fn runs(&self, query: Query) -> Result<Vec<Summary>, Refusal> {
        Ok(self.0.store.summaries(query).await?)
    }

    pub async fn count_runs(&self, flow: &Text, statuses: &'static [Status]) -> Result<u64, Refusal> {
        Ok(self.0.store.count(flow.clone(), statuses).await?)
    }

    /// The steps that have ended, each with its position.
    pub async fn history(
        &self,
        run: RunId,
        from: u64,
        limit: usize,
    ) -> Result<Vec<(u64, StepEnded)>, Refusal> {
        let (wanted, mut steps) = (from..from.saturating_add(limit as u64), Vec::new());
        for chapter in self.0.store.history(run, wanted.clone()).await? {
            let numbered = chapter.steps.zip(decode::<Vec<StepEnded>>(&chapter.content)?);
            steps.extend(numbered.filter(|(position, _)| wanted.contains(position)));
        }
        if steps.is_empty() && self.0.store.summary(run).await?.is_none() {
            return Err(Refusal::NoSuchRun);
        }
        Ok(steps)
    }

    /// Any that a run has ever had.
    pub async fn version(&self, id: &str) -> Result<Arc<Version>, Refusal> {
        if let Some(known) = lock(&self.0.versions).get(id) {
            return Ok(Arc::clone(known));
        }
        let stored = self.0.store.entry(text!("version:{id}")).await?;
        let stored = stored.ok_or_else(|| Refusal::Conflict(text!("the store has no version `{id}`")))?;
        let version = Arc::new(Version::restore(stored).map_err(Refusal::damaged)?);
        Ok(Arc::clone(lock(&self.0.versions).entry(id.into()).or_insert(version)))
    }

    pub(crate) async fn keep_version(&self, version: &Arc<Version>) -> Result<(), Refusal> {
        if !lock(&self.0.versions).contains_key(version.id()) {
            self.0
                .store
                .set_entry(text!("version:{}", version.id()), Some(version.stored().to_vec()))
                .await?;
            lock(&self.0.versions).insert(version.id().clone(), Arc::clone(version));
        }
        Ok(())
    }

    /// Something that a trigger has to remember. Null if it was never set.
    pub async fn mark(&self, name: &str) -> Result<Value, Refusal> {
        self.entry(mark_name(name), false).await
    }

    /// Those whose names start with `prefix`, by the rest of their names.
    pub async fn marks(&self, prefix: &str) -> Result<Vec<(Text, Value)>, Refusal> {
        let prefix = mark_name(prefix);
        let entries = self.0.store.entries(prefix.clone()).await?;
        entries.iter().map(|(name, content)| Ok((name[prefix.len()..].into(), decode(content)?))).collect()
    }

    /// Null removes it.
    pub async fn set_mark(&self, name: Text, value: Value) -> Result<(), Refusal> {
        self.set_entry(mark_name(&name), value).await
    }

    /// Sets a mark unless it is there, and gives what it holds.
    pub async fn establish_mark(&self, name: &str, value: Value) -> Result<Value, Refusal> {
        decode(&self.0.store.establish(mark_name(name), encode(&value)).await?)
    }

    pub(super) async fn entry(&self, name: Text, is_patient: bool) -> Result<Value, Refusal> {
        let read = || self.0.store.entry(name.clone());
        let found = if is_patient { self.outwait(read).await } else { read().await? };
        found.map_or(Ok(Value::Null), |content| decode(&content))
    }

    pub(super) async fn set_entry(&self, name: Text, value: Value) -> Result<(), Refusal> {
        Ok(self.0.store.set_entry(name, value.present().map(encode)).await?)
    }

    /// What the run has told its first caller already.
    pub(super) async fn stored_answer(&self, run: RunId, until: Until) -> Result<Option<Answer>, Refusal> {
        if until == Until::Recorded {
            return Ok(None);
        }
        Ok(self.stored_answers(run).await?.find(|answer| until.is_met_by(answer)))
    }

    pub(super) async fn stored_answers(
        &self,
        run: RunId,
    ) -> Result<impl Iterator<Item = Answer> + use<>, Refusal> {
        // In this order, so that a run which replies and ends meanwhile is not taken for one that only ended.
        let ending = self.document(run, Document::Ending).await?.map(Answer::Ending);
        let reply = self.document(run, Document::Reply).await?.map(Answer::Reply);
        Ok(reply.into_iter().chain(ending))
    }

    pub(super) async fn document<T: DeserializeOwned>(
        &self,
        run: RunId,
        kind: Document,
    ) -> Result<Option<T>, Refusal> {
        self.0.store.document(run, kind).await?.map(|content| decode(&content)).transpose()
    }
}

pub(super) fn mark_name(name: &str) -> Text {
    text!("mark:{name}")
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Refusal> {
    rmp_serde::from_slice(bytes).map_err(Refusal::damaged)
}
