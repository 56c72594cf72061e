//! Which steps the cases have run.

use std::collections::BTreeMap;
use std::path::Path;

use weir_model::Source;
use weir_value::{Text, text};

use crate::{Case, Verdict};

/// By the name of the flow's file. It has the flows that a case has begun with or has entered.
#[derive(Default)]
pub struct Coverage(pub BTreeMap<Text, FlowCoverage>);

/// By where they stand in the file. An importer may make several steps of one, which then count as one.
#[derive(Default)]
pub struct FlowCoverage(BTreeMap<(usize, usize), Spot>);

struct Spot {
    line: usize,
    label: Text,
    is_named: bool,
    has_run: bool,
}

impl Coverage {
    pub fn add(&mut self, case: &Case, verdict: &Verdict) {
        let mut has_run = vec![false; case.steps.all.len()];
        verdict.covered.iter().for_each(|&step| has_run[step] = true);
        let mut by_flow = BTreeMap::<_, Vec<_>>::new();
        for (step, has_run) in case.steps.all.iter().zip(has_run) {
            by_flow.entry(&step.place.flow).or_default().push((step, has_run));
        }
        let tested = case.program.files().next().map(|(file, _)| file.id());
        for (flow, steps) in by_flow {
            let is_entered = tested.as_ref() == Some(flow) || steps.iter().any(|(_, has_run)| *has_run);
            let Some(source) = case.program.source(flow).filter(|_| is_entered) else { continue };
            let name = Path::new(source.name.as_str());
            let spots = &mut self
                .0
                .entry(text!("{}", name.strip_prefix(".").unwrap_or(name).display()))
                .or_default()
                .0;
            let line_ends = line_ends(source);
            for (step, has_run) in steps.into_iter().filter(|(step, _)| !step.place.source.is_empty()) {
                let span = &step.place.source;
                let spot = spots.entry((span.start, span.end)).or_insert_with(|| Spot {
                    line: 1 + line_ends.partition_point(|&end| end < span.start),
                    label: step.type_name.into(),
                    is_named: false,
                    has_run: false,
                });
                spot.has_run |= has_run;
                if let Some(name) = step.name.as_ref().filter(|_| !spot.is_named) {
                    (spot.label, spot.is_named) = (text!("`{name}`"), true);
                }
            }
        }
    }
}

fn line_ends(source: &Source) -> Vec<usize> {
    source.text.match_indices('\n').map(|(at, _)| at).collect()
}

impl FlowCoverage {
    pub fn step_count(&self) -> usize {
        self.0.len()
    }

    /// The line and the label of each step that no case has run.
    pub fn missed(&self) -> impl Iterator<Item = (usize, &Text)> {
        self.0.values().filter(|spot| !spot.has_run).map(|spot| (spot.line, &spot.label))
    }
}
