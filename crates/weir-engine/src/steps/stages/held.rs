//! What conditions trace while they are evaluated ahead of their turn, until it is known where it belongs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::StepEnded;
use crate::run::Machine;

/// By the stage whose condition it was.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct HeldTraces(BTreeMap<usize, Vec<StepEnded>>);

impl HeldTraces {
    pub(super) fn hold(&mut self, stage: usize, step: StepEnded) {
        self.0.entry(stage).or_default().push(step);
    }

    #[inline]
    pub(super) fn release(&mut self, machine: &mut Machine<'_>, stages: &[usize]) {
        if !self.0.is_empty() {
            let released = stages.iter().filter_map(|stage| self.0.remove(stage));
            released.flatten().for_each(|step| machine.record_trace(step));
        }
    }

    pub(super) fn release_all(&mut self, machine: &mut Machine<'_>) {
        std::mem::take(&mut self.0).into_values().flatten().for_each(|step| machine.record_trace(step));
    }
}
