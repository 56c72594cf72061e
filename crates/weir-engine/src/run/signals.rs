//! Who in a run waits for which signal, and the signals that nobody has waited for yet.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use serde::{Deserialize, Serialize};
use weir_value::{Text, Value};

use super::fiber::FiberId;
use super::{Machine, Next, Outcome, Run, Wait};
use crate::{Effect, Signal, Subscription};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Signals {
    early: VecDeque<(Text, Value)>,
    /// By number, and so the longest waiting first.
    listeners: BTreeMap<u64, Listener>,
    /// For fibers that have yet to look: the choice, and its data.
    heard: BTreeMap<FiberId, (usize, Value)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Listener {
    signal: Text,
    key: Option<Text>,
    choice: usize,
    fiber: FiberId,
    rivals: Listening,
}

/// The numbers of the listeners of one step, of which only one may hear.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Listening(Range<u64>);

impl Listener {
    fn subscription(&self, number: u64) -> Option<Subscription> {
        Some(Subscription { number, signal: self.signal.clone(), key: self.key.clone()? })
    }
}

impl Signals {
    pub(super) fn subscriptions(&self) -> impl Iterator<Item = Subscription> {
        self.listeners.iter().filter_map(|(&number, listener)| listener.subscription(number))
    }

    fn close(&mut self, Listening(numbers): Listening, effects: &mut Vec<Effect>) {
        let closed = self.listeners.extract_if(numbers, |_, _| true);
        effects.extend(
            closed.filter_map(|(number, listener)| listener.key.map(|_| Effect::Unsubscribe(number))),
        );
    }
}

impl Run {
    /// The names of the signals that some step waits for.
    pub fn awaited_signals(&self) -> impl Iterator<Item = &Text> {
        self.signals.listeners.values().map(|listener| &listener.signal)
    }

    /// How many signals have come that no step has taken.
    pub fn kept_signals(&self) -> usize {
        self.signals.early.len()
    }

    /// A signal for a subscription that has ended belongs to somebody else.
    pub fn is_subscribed(&self, number: u64) -> bool {
        self.signals.listeners.contains_key(&number)
    }

    pub(super) fn hear(&mut self, Signal { name, data, subscription }: Signal, effects: &mut Vec<Effect>) {
        let listeners = &self.signals.listeners;
        let listener = match subscription {
            Some(number) => listeners.get(&number),
            None => listeners.values().find(|listener| listener.signal == name),
        };
        let Some(Listener { choice, fiber, rivals, .. }) = listener.cloned() else {
            return self.signals.early.push_back((name, data));
        };
        self.signals.close(rivals, effects);
        self.signals.heard.insert(fiber, (choice, data));
        if let Next::Wait(Wait::News(_)) = self.fibers.get(fiber.0).next {
            self.wake(fiber, Outcome::Done);
        }
    }
}

impl Machine<'_> {
    /// Listens for the first of `wanted`, each a choice with its signal and key. If one came early, the
    /// error is its choice and its data.
    pub(crate) fn listen(
        &mut self,
        wanted: Vec<(usize, Text, Option<Text>)>,
    ) -> Result<Listening, (usize, Value)> {
        let early = &mut self.run.signals.early;
        let choice_for =
            |name: &Text| wanted.iter().find(|(_, signal, _)| signal == name).map(|found| found.0);
        let found = early.iter().enumerate().find_map(|(at, (name, _))| Some((at, choice_for(name)?)));
        if let Some((at, choice)) = found {
            return Err((choice, early.remove(at).unwrap_or_default().1));
        }
        let first = self.run.serial + 1;
        let rivals = Listening(first..first + wanted.len() as u64);
        for (choice, signal, key) in wanted {
            let listener = Listener { signal, key, choice, fiber: self.id, rivals: rivals.clone() };
            let number = self.run.next_serial();
            self.effects.extend(listener.subscription(number).map(Effect::Subscribe));
            self.run.signals.listeners.insert(number, listener);
        }
        Ok(rivals)
    }

    /// Gives the choice that was heard, with its data.
    pub(crate) fn stop_listening(&mut self, listening: Listening) -> Option<(usize, Value)> {
        self.run.signals.close(listening, self.effects);
        self.run.signals.heard.remove(&self.id)
    }
}
