//! The Control barrier. It counts rather than polls, so no timing can make it early or lose its signal.

use std::collections::BTreeSet;

use weir_model::step::{self, Constraint};
use weir_model::{Code, Name};
use weir_value::{Duration, Object, object, text};

use super::graph::Graph;
use super::state::{Counts, Trail};
use super::{Pump, Work};
use crate::compile::Compiler;
use crate::run::{Attempt, Outcome};

#[derive(Debug, Default)]
pub(super) struct Control {
    pub constraint: Constraint,
    pub settling_delay: Duration,
    /// What is upstream, in the order of the file, and last the Control itself.
    pub watched: Vec<usize>,
    /// Those that must be quiet.
    awaited: Vec<usize>,
    errors_ignored: BTreeSet<usize>,
}

impl Control {
    /// `controls` has an entry for each component.
    pub(super) fn compile(
        compiler: &mut Compiler<'_, '_>,
        graph: &Graph<'_>,
        controls: &[Option<&step::Control>],
        position: usize,
        settling_delay: Duration,
    ) -> Self {
        let Some(model) = controls[position] else { return Self::default() };
        let mut watched =
            graph.upstream(position, |other| model.inspect_full_graph || controls[other].is_none());
        watched.retain(|&other| other != position);
        let [ignored, errors_ignored] =
            [&model.ignore, &model.ignore_errors].map(|names| find_watched(compiler, graph, &watched, names));
        // Two Controls on one cycle that both inspect the full graph would wait for each other, so the
        // first in the file does not wait for the second.
        let waits_for_this = |other: usize| {
            controls[other].is_some_and(|other| other.inspect_full_graph)
                && graph.share_cycle(position, other)
        };
        let is_awaited =
            |&other: &usize| !(ignored.contains(&other) || (other > position && waits_for_this(other)));
        let awaited = watched.iter().copied().filter(is_awaited).collect();
        watched.push(position);
        Self { constraint: model.constraint, settling_delay, watched, awaited, errors_ignored }
    }
}

fn find_watched(
    compiler: &mut Compiler<'_, '_>,
    graph: &Graph<'_>,
    watched: &[usize],
    names: &[Name],
) -> BTreeSet<usize> {
    let find = |name: &Name| {
        let position = graph.find(name, &mut compiler.report)?;
        if !watched.contains(&position) {
            compiler.report.add(
                Code::NoEffect,
                name.span,
                text!("this Control does not watch `{name}` anyway"),
            );
        }
        Some(position)
    };
    names.iter().filter_map(find).collect()
}

impl Pump<'_, '_> {
    /// The counts of the current round, for each component that is watched.
    fn round_counts<'s>(
        &'s self,
        position: usize,
        control: &'s Control,
    ) -> impl Iterator<Item = (usize, Counts)> + 's {
        let before = &self.state.stations[position].counts_before;
        control
            .watched
            .iter()
            .zip(before)
            .map(|(&watched, &before)| (watched, self.state.stations[watched].counts - before))
    }

    pub(super) fn is_round_open(&self, position: usize, control: &Control) -> bool {
        self.round_counts(position, control).any(|(_, counts)| counts.received > 0)
    }

    /// Whether a round is open in which nothing is pending.
    pub(super) fn is_round_drained(&self, position: usize, control: &Control) -> bool {
        control.awaited.iter().all(|&awaited| self.is_quiet(awaited)) && self.is_round_open(position, control)
    }

    /// Ends the round if it is over, and says whether it did.
    pub(super) fn decide(&mut self, position: usize, control: &Control) -> Attempt<bool> {
        if !(self.is_round_drained(position, control)
            && self.is_time(self.state.stations[position].not_before))
        {
            return Ok(false);
        }
        let counted = |(watched, counts): (usize, Counts)| {
            counts.errors > 0 && !control.errors_ignored.contains(&watched)
        };
        let has_errors = self.round_counts(position, control).any(counted);
        let (hit, holds) = match control.constraint {
            Constraint::Success => ("success", !has_errors),
            Constraint::Failure => ("failure", has_errors),
            Constraint::Complete => ("complete", true),
        };
        if holds && !self.publish(control.awaited.iter().copied()) {
            return Ok(false);
        }
        let upstream = self.round_counts(position, control).filter(|&(watched, _)| watched != position);
        let counts: Object =
            upstream.map(|(watched, counts)| (&self.components[watched].name, counts)).collect();
        let counts_now = control.watched.iter().map(|&watched| self.state.stations[watched].counts).collect();
        let station = &mut self.state.stations[position];
        (station.counts_before, station.rounds) = (counts_now, station.rounds.saturating_add(1));
        let rounds = station.rounds;

        let component = &self.components[position];
        self.machine.trace_ended(component.node, if holds { &Outcome::Done } else { &Outcome::Skipped });
        if holds {
            self.machine.request_commit();
            let trail = Trail { laps: rounds, ..Trail::default() }.then(position as u64).then(rounds.into());
            self.send(position, object! {"hit" => hit, "counts" => counts}, trail)?;
        }
        Ok(true)
    }

    /// Has the files of these components made whole, and says whether they all are.
    pub(super) fn publish(&mut self, positions: impl Iterator<Item = usize>) -> bool {
        let components = self.components;
        positions.fold(true, |are_whole, position| match &components[position].work {
            Work::Sink(sink) => self.publish_files(position, sink) && are_whole,
            _ => are_whole,
        })
    }
}
