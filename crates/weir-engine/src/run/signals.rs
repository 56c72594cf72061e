//! Who in a run waits for which signal, and the signals that nobody has waited for yet.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;

use serde::{Deserialize, Serialize};
use weir_value::{Fault, Text, code, text};

use super::fiber::FiberId;
use super::{Machine, Next, Outcome, Run, Wait};
use crate::{Effect, Failure, Reply, Signal, Subscription};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Signals {
    early: VecDeque<Signal>,
    /// By number, and so the longest waiting first.
    listeners: BTreeMap<u64, Listener>,
    /// For fibers that have yet to look.
    heard: BTreeMap<FiberId, Heard>,
    /// Those that have come and have had no reply.
    requests: BTreeSet<Text>,
    /// Those that no step can answer any longer. They wait for the end of the turn, in case the run ends too.
    #[serde(skip)]
    abandoned: Vec<(Text, Failure)>,
}

/// What one choice of a step waits for.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Wanted {
    pub choice: usize,
    pub signal: Text,
    pub key: Option<Text>,
    pub is_exclusive: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Heard {
    pub choice: usize,
    /// The error is that it was not this listener's alone.
    pub signal: Result<Signal, Fault>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Listener {
    wanted: Wanted,
    fiber: FiberId,
    rivals: Listening,
}

/// The numbers of the listeners of one step, of which only one may hear.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Listening(Range<u64>);

impl Wanted {
    fn subscription(&self, number: u64) -> Option<Subscription> {
        Some(Subscription { number, signal: self.signal.clone(), key: self.key.clone()? })
    }

    fn clash(&self, other: &Self, signal: &Signal) -> Option<Fault> {
        let (code, keys) = match &other.key {
            _ if other.signal != self.signal => return None,
            key if *key == self.key => (code::CONFLICTING_RECEIVE, "the same key"),
            Some(key) if signal.keys.contains(key) => (code::AMBIGUOUS_RECEIVE, "two keys that it has"),
            _ => return None,
        };
        Some(Fault::new(code, text!("two steps wait for `{}` at once, under {keys}", self.signal)))
    }
}

impl Signals {
    pub(super) fn subscriptions(&self) -> impl Iterator<Item = Subscription> {
        self.listeners.iter().filter_map(|(&number, listener)| listener.wanted.subscription(number))
    }

    pub(super) fn answer_abandoned(&mut self, effects: &mut Vec<Effect>) {
        for (request, failure) in self.abandoned.drain(..) {
            if self.requests.remove(&request) {
                let reply = Reply { request: Some(request), failure: Some(failure), ..Reply::default() };
                effects.push(Effect::Reply(reply));
            }
        }
    }

    fn close(&mut self, Listening(numbers): Listening, effects: &mut Vec<Effect>) {
        let closed = self.listeners.extract_if(numbers, |_, _| true);
        effects.extend(
            closed.filter_map(|(number, listener)| listener.wanted.key.map(|_| Effect::Unsubscribe(number))),
        );
    }
}

impl Run {
    /// The names of the signals that some step waits for.
    pub fn awaited_signals(&self) -> impl Iterator<Item = &Text> {
        self.signals.listeners.values().map(|listener| &listener.wanted.signal)
    }

    /// How many signals have come that no step has taken.
    pub fn kept_signals(&self) -> usize {
        self.signals.early.len()
    }

    /// Once the run has ended, its ending is their answer.
    pub fn unanswered_requests(&self) -> impl Iterator<Item = &Text> {
        self.signals.requests.iter()
    }

    /// A signal for a subscription that has ended belongs to somebody else.
    pub fn is_subscribed(&self, number: u64) -> bool {
        self.signals.listeners.contains_key(&number)
    }

    pub(super) fn hear(&mut self, signal: Signal, effects: &mut Vec<Effect>) {
        self.signals.requests.extend(signal.request.clone());
        let listeners = &self.signals.listeners;
        let found = match signal.subscription {
            Some(number) => listeners.get_key_value(&number),
            None => listeners.iter().find(|(_, listener)| listener.wanted.signal == signal.name),
        };
        let Some((number, Listener { wanted, fiber, rivals })) = found else {
            return self.signals.early.push_back(signal);
        };
        let clash = wanted.is_exclusive.then(|| {
            let mut others = listeners.iter().filter(|(other, _)| *other != number);
            others.find_map(|(_, other)| wanted.clash(&other.wanted, &signal))
        });
        let heard = Heard { choice: wanted.choice, signal: clash.flatten().map_or(Ok(signal), Err) };
        let (fiber, rivals) = (*fiber, rivals.clone());
        self.signals.close(rivals, effects);
        self.signals.heard.insert(fiber, heard);
        self.wake_for_news(fiber);
    }

    pub(super) fn wake_for_news(&mut self, fiber: FiberId) {
        if let Next::Wait(Wait::News(_)) = self.fibers.get(fiber.0).next {
            self.wake(fiber, Outcome::Done);
        }
    }
}

impl Machine<'_> {
    /// Listens for the first of `wanted`. The error is one that came early.
    pub(crate) fn listen(&mut self, wanted: Vec<Wanted>) -> Result<Listening, Box<Heard>> {
        let early = &mut self.run.signals.early;
        let choice_for =
            |name: &Text| wanted.iter().find(|wanted| wanted.signal == *name).map(|found| found.choice);
        let found = early.iter().enumerate().find_map(|(at, early)| Some((at, choice_for(&early.name)?)));
        if let Some((at, choice)) = found {
            return Err(Box::new(Heard { choice, signal: Ok(early.remove(at).unwrap_or_default()) }));
        }
        let first = self.run.serial + 1;
        let rivals = Listening(first..first + wanted.len() as u64);
        for wanted in wanted {
            let number = self.run.next_serial();
            self.effects.extend(wanted.subscription(number).map(Effect::Subscribe));
            let listener = Listener { wanted, fiber: self.id, rivals: rivals.clone() };
            self.run.signals.listeners.insert(number, listener);
        }
        Ok(rivals)
    }

    /// If there is anything, the listening has stopped.
    pub(crate) fn take_heard(&mut self) -> Option<Heard> {
        self.run.signals.heard.remove(&self.id)
    }

    pub(crate) fn stop_listening(&mut self, listening: Listening) -> Option<Heard> {
        self.run.signals.close(listening, self.effects);
        self.take_heard()
    }

    pub(crate) fn abandon_request(&mut self, request: Text, failure: Failure) {
        self.run.signals.abandoned.push((request, failure));
    }

    /// Says whether its sender has yet to be answered.
    pub(crate) fn close_request(&mut self, request: &Text) -> bool {
        self.run.signals.requests.remove(request)
    }
}
