//! Gathers what a durable run's next commit has to say.

use std::collections::BTreeMap;

use weir_engine::{Effect, Ending, Program, Reply, Run, StepEnded};
use weir_store::{Chapter, Commit, Document, Hold, RunId, Status};
use weir_value::{Shelf, Text, Time, Value, encode};

use super::orders::stored_form;
use crate::Version;

/// The steps that a history has data for, and those that it has at all. Failed ones are always added.
const STEPS_WITH_DATA: u64 = 10_000;
const STEPS: u64 = 1_000_000;
const STEPS_PER_COMMIT: usize = 5000;

pub(super) struct Journal {
    /// As the store has it. `None` until the run is made.
    status: Option<Status>,
    /// Whether the last commit gave up the claim.
    pub is_released: bool,
    /// All but the state, the history and the entries.
    next: Commit,
    shelf: Shelf,
    steps: Vec<StepEnded>,
    history_length: u64,
    entries: BTreeMap<Text, Value>,
    is_urgent: bool,
}

impl Journal {
    pub(super) fn new(run: RunId, now: Time, input: &Value) -> Self {
        let mut journal = Self::resume(Commit::new(run, 0, now), None, Shelf::default(), 0);
        journal.next.documents.push((Document::Input, encode(input)));
        journal
    }

    pub(super) fn resume(next: Commit, status: Option<Status>, shelf: Shelf, history_length: u64) -> Self {
        Self {
            status,
            is_released: false,
            next,
            shelf,
            steps: Vec::new(),
            history_length,
            entries: BTreeMap::new(),
            is_urgent: status.is_none(),
        }
    }

    pub(super) fn note(&mut self, effect: &Effect, version: &Version) {
        match effect {
            Effect::Commit | Effect::Reply(Reply { request: Some(_), .. }) => {}
            Effect::Reply(reply) => self.next.documents.push((Document::Reply, encode(reply))),
            Effect::Subscribe(subscription) => self.next.subscribed.push(stored_form(subscription, version)),
            Effect::Unsubscribe(number) => {
                match self.next.subscribed.iter().rposition(|new| new.number == *number) {
                    Some(position) => _ = self.next.subscribed.remove(position),
                    None => self.next.unsubscribed.push(*number),
                }
            }
            Effect::Trace(step) => return self.note_step(step),
            _ => return,
        }
        self.is_urgent = true;
    }

    fn note_step(&mut self, step: &StepEnded) {
        match self.history_length + self.steps.len() as u64 {
            ..STEPS_WITH_DATA => self.steps.push(step.clone()),
            STEPS.. if step.failure.is_none() => {}
            _ => self.steps.push(StepEnded { input: Value::Null, output: Value::Null, ..step.clone() }),
        }
        self.is_urgent |= self.steps.len() >= STEPS_PER_COMMIT;
    }

    pub(super) fn note_letter_taken(&mut self, number: u64) {
        self.next.taken_letters.push(number);
        self.is_urgent = true;
    }

    pub(super) fn run(&self) -> RunId {
        self.next.run
    }

    pub(super) fn add_document(&mut self, document: Document, content: &Value) {
        self.next.documents.push((document, encode(content)));
        self.is_urgent = true;
    }

    /// Null removes it.
    pub(super) fn set_entry(&mut self, name: Text, value: Value) {
        self.entries.insert(name, value);
    }

    /// One that has been set, and is not yet committed.
    pub(super) fn entry(&self, name: &str) -> Option<&Value> {
        self.entries.get(name)
    }

    /// Whether it has something that must be committed before the run acts.
    pub(super) fn is_urgent(&self) -> bool {
        self.is_urgent
    }

    /// Whether loading the run again would take more than a moment.
    pub(super) fn has_large_values(&self) -> bool {
        !self.shelf.is_empty()
    }

    /// The commit must succeed before another is taken.
    pub(super) fn take_commit(
        &mut self,
        run: &mut Run,
        program: &Program,
        status: Status,
        ending: Option<&Ending>,
        now: Time,
    ) -> Commit {
        let after = Commit::new(self.next.run, self.next.sequence + 1, now);
        let mut commit =
            Commit { now, kept_signals: run.kept_signals(), ..std::mem::replace(&mut self.next, after) };
        commit.status = Some(status).filter(|&status| self.status != Some(status));
        commit.state = match ending {
            None => Some(run.save(program, &mut self.shelf)),
            Some(Ending::Failed(_)) => {
                run.take_setback().map(|setback| setback.save(program, &mut self.shelf))
            }
            Some(_) => None,
        };
        commit.documents.extend(ending.map(|ending| (Document::Ending, encode(ending))));
        let steps = self.history_length..self.history_length + self.steps.len() as u64;
        (self.history_length, self.is_urgent) = (steps.end, false);
        commit.history = (!steps.is_empty()).then(|| Chapter { steps, content: encode(&self.steps) });
        self.steps.clear();
        let entries = std::mem::take(&mut self.entries).into_iter();
        commit.entries = entries.map(|(name, value)| (name, value.present().map(encode))).collect();
        commit
    }

    pub(super) fn note_committed(&mut self, status: Status, commit: &Commit) {
        (self.status, self.is_released) = (Some(status), commit.hold != Hold::Keep);
    }
}
