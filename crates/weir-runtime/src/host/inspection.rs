//! Looking into a run: where it stands, what its history adds up to, and pausing it.

use std::collections::{BTreeMap, BTreeSet};

use weir_engine::{Pauses, Position, StepEnded, StepStatus};
use weir_store::{Addressee, RunId};
use weir_value::{Duration, Text, Value, encode};

use super::{Host, Refusal};

/// The name of a letter that holds [`Pauses`]. No signal can have it.
pub(super) const CONTINUE: &str = "";
/// The steps that one call adds up.
const STRETCH: usize = 20_000;

/// All that a stretch of a history has of one step.
#[derive(Debug, Clone, PartialEq)]
pub struct Tally {
    pub count: u64,
    pub skipped: u64,
    pub failed: u64,
    pub retries: u64,
    pub time: Duration,
    /// For a state: those that it went on to.
    pub ways: BTreeSet<Text>,
    /// With its position in the history.
    pub last: (u64, StepEnded),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Tallies {
    pub tallies: Vec<Tally>,
    /// Where the next stretch starts.
    pub end: u64,
    pub has_more: bool,
}

impl Tally {
    /// `passes` are of one step, and not empty.
    fn of(passes: &[&(u64, StepEnded)]) -> Self {
        let steps = || passes.iter().map(|(_, step)| step);
        let having = |status| steps().filter(|step| step.status == status).count() as u64;
        let details = |name| steps().filter_map(move |step| step.details.get(name));
        let whole = |value: &Value| u64::try_from(value.to_number()?.as_i64()?).ok();
        Self {
            count: passes.len() as u64,
            skipped: having(StepStatus::Skipped),
            failed: having(StepStatus::Failed),
            retries: details("retries").filter_map(whole).sum(),
            time: steps().map(|step| step.ended.since(step.started)).sum(),
            ways: details("next").filter_map(Value::as_str).map(Text::from).collect(),
            last: passes[passes.len() - 1].clone(),
        }
    }
}

impl Host {
    /// Adds up a stretch of the history, so that the cost of a call does not grow with the run.
    pub async fn tally(&self, run: RunId, from: u64) -> Result<Tallies, Refusal> {
        let history = self.history(run, from, STRETCH).await?;
        let mut by_place = BTreeMap::<_, Vec<_>>::new();
        for pass @ (_, step) in &history {
            by_place.entry((&step.place.flow, &step.place.path)).or_default().push(pass);
        }
        Ok(Tallies {
            tallies: by_place.values().map(|passes| Tally::of(passes)).collect(),
            end: history.last().map_or(from, |(position, _)| position + 1),
            has_more: history.len() == STRETCH,
        })
    }

    /// As of its last commit. A run that has ended stands nowhere.
    pub async fn position(&self, run: RunId) -> Result<Position, Refusal> {
        match self.load(run).await {
            Ok((stored, version, run, _)) if !stored.summary.status.has_ended() => {
                Ok(run.position(version.program()))
            }
            Ok(_) => Ok(Position::default()),
            Err(Refusal::NoSuchRun) => {
                self.0.store.summary(run).await?.map(|_| Position::default()).ok_or(Refusal::NoSuchRun)
            }
            Err(other) => Err(other),
        }
    }

    /// Has a run go on if it is paused, and pause at these from now on. Returns when that is recorded.
    pub async fn continue_with(&self, run: RunId, pauses: &Pauses) -> Result<(), Refusal> {
        self.post(Addressee::Run(run), Some(CONTINUE.into()), encode(pauses)).await.map(drop)
    }
}
