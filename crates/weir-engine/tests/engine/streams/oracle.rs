//! Judges the Controls of a run from its trace. It keeps its own books, and shares no code with the engine.

use std::collections::BTreeSet;

use weir_engine::{Effect, Ending, StepEnded, StepStatus};
use weir_value::{Duration, Value, object};

use super::network::{Component, Control, Kind, Network};
use crate::sim::Record;

#[derive(Default)]
struct Books {
    received: u64,
    sent: u64,
    errors: u64,
    /// The messages that it is done with.
    settled: u64,
    /// For a Control.
    watched: BTreeSet<usize>,
    has_round: bool,
    has_round_errors: bool,
    rests_until: Duration,
}

struct Oracle<'n> {
    components: &'n [Component],
    books: Vec<Books>,
    now: Duration,
}

pub(super) fn judge(network: &Network, record: &Record) {
    let books =
        network.all().map(|position| Books { watched: network.watched(position), ..Books::default() });
    let mut oracle = Oracle { components: &network.components, books: books.collect(), now: Duration::ZERO };
    network.all().filter(|&position| network.is_entry(position)).for_each(|entry| oracle.arrive(entry));
    for (at, effect) in &record.effects {
        oracle.let_time_pass(*at);
        if let Effect::Trace(step) = effect {
            oracle.note(step);
        }
    }
    let Ending::Succeeded(output) = &record.ending else { panic!("the run ended as {:?}", record.ending) };
    oracle.close(output);
}

impl Oracle<'_> {
    fn arrive(&mut self, at: usize) {
        self.books[at].received += 1;
        if let Some(control) = self.components[at].control() {
            self.books[at].has_round = true;
            self.books[at].rests_until = self.now + Duration::from_millis(control.delay);
        }
        self.books.iter_mut().for_each(|books| books.has_round |= books.watched.contains(&at));
    }

    fn send(&mut self, from: usize) {
        self.books[from].sent += 1;
        self.components[from].wires.iter().for_each(|&to| self.arrive(to));
    }

    fn fail(&mut self, from: usize) {
        self.books[from].errors += 1;
        for (component, books) in self.components.iter().zip(&mut self.books) {
            let counts = |control: &Control| !control.ignore_errors.contains(&from);
            books.has_round_errors |=
                books.watched.contains(&from) && component.control().is_some_and(counts);
        }
        self.components[from].error_wires.iter().for_each(|&to| self.arrive(to));
    }

    fn is_pending(&self, position: usize) -> bool {
        let books = &self.books[position];
        if self.components[position].control().is_some() {
            books.has_round
        } else {
            books.settled != books.received
        }
    }

    fn is_drained(&self, position: usize, control: &Control) -> bool {
        !self.books[position].watched.difference(&control.ignore).any(|&other| self.is_pending(other))
    }

    fn let_time_pass(&mut self, until: Duration) {
        for (position, (component, books)) in self.components.iter().zip(&self.books).enumerate() {
            let is_ripe = books.has_round
                && component.control().is_some_and(|control| self.is_drained(position, control));
            let due = books.rests_until.max(self.now);
            assert!(!is_ripe || until <= due, "c{position} is late: it was due at {due:?}");
        }
        self.now = until;
    }

    fn note(&mut self, step: &StepEnded) {
        let Some(position) = step.place.component.as_ref().map(|name| name[1..].parse().unwrap()) else {
            return;
        };
        if step.type_name == "emit" {
            self.send(position);
        }
        if step.place.name.is_none() {
            return;
        }
        let books = &mut self.books[position];
        books.settled += 1;
        match (&self.components[position].kind, step.status) {
            (Kind::Control(control), status) => {
                self.decide(position, control, status == StepStatus::Succeeded)
            }
            (Kind::Batch, _) => books.settled = books.sent,
            (&Kind::Source { good, bad }, _) => {
                (0..good).for_each(|_| self.send(position));
                (0..bad).for_each(|_| self.fail(position));
            }
            (Kind::Plain | Kind::Sink, StepStatus::Succeeded) => self.send(position),
            _ => {}
        }
        if step.status == StepStatus::Failed {
            self.fail(position);
        }
    }

    fn decide(&mut self, position: usize, control: &Control, signals: bool) {
        let (now, is_drained) = (self.now, self.is_drained(position, control));
        let books = &mut self.books[position];
        assert!(books.has_round, "c{position} decides twice on one round, at {now:?}");
        assert!(is_drained && books.rests_until <= now, "c{position} is early, at {now:?}");
        let verdict = if books.has_round_errors { "failure" } else { "success" };
        let holds = ["complete", verdict].contains(&control.constraint);
        assert_eq!(signals, holds, "c{position} misjudges a {verdict}, at {now:?}");
        (books.has_round, books.has_round_errors) = (false, false);
        if signals {
            self.send(position);
        }
    }

    fn close(&self, output: &Value) {
        let mut has_loose_error = false;
        for (position, books) in self.books.iter().enumerate() {
            assert!(!self.is_pending(position), "the stream ended with work left at c{position}");
            let counts = object! {"in" => books.received, "out" => books.sent, "errors" => books.errors};
            assert_eq!(
                output.get("counts").unwrap().get(&format!("c{position}")),
                Some(&counts),
                "at c{position}"
            );

            let takes_care = |(other, books): (&Component, &Books)| {
                books.watched.contains(&position)
                    && other.control().is_some_and(|control| control.constraint == "failure")
            };
            let is_wired = !self.components[position].error_wires.is_empty();
            has_loose_error |=
                books.errors > 0 && !is_wired && !self.components.iter().zip(&self.books).any(takes_care);
        }
        assert_eq!(output.get("_error").is_some(), has_loose_error, "whether the stream failed");
    }
}
