//! Breakpoints and stepping, and where a run stands.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use weir_value::{Text, Value};

use super::{Attempt, Machine, Next, Outcome, Run, Wait};
use crate::program::{FlowId, NodeId};
use crate::steps::Progress;
use crate::{ComponentProgress, Place, Program};

/// Before which steps of its own flow a run waits for [`Event::Continued`](crate::Event::Continued).
///
/// Only steps that are reported can be paused at. Other branches go on meanwhile, and so do timers.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pauses {
    pub at_every_step: bool,
    /// Paths of steps.
    pub breakpoints: BTreeSet<Text>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Position {
    /// The steps under way, each with whether it is paused.
    pub steps: Vec<(Place, bool)>,
    /// What the first paused step is about to get, abridged.
    pub pipeline: Value,
    pub awaited_signals: Vec<Text>,
    pub components: Vec<ComponentProgress>,
}

impl Run {
    /// Lets every paused step start.
    pub(super) fn continue_with(&mut self, pauses: Pauses) {
        self.pauses = (pauses != Pauses::default()).then(|| Box::new(pauses));
        let mut open = Vec::from_iter(self.ending.is_none().then_some(Self::ROOT));
        while let Some(id) = open.pop() {
            let fiber = self.fibers.get(id.0);
            open.extend(fiber.children.values());
            if let Next::Wait(Wait::Pause) = fiber.next {
                self.wake(id, Outcome::Done);
            }
        }
    }

    pub fn position(&self, program: &Program) -> Position {
        let (mut steps, mut pipeline) = (BTreeMap::new(), None);
        for fiber in self.fibers.iter() {
            let mut is_paused = matches!(fiber.next, Next::Wait(Wait::Pause));
            for frame in fiber.frames.iter().rev() {
                let Progress::Traced(_, input) = &frame.progress else { continue };
                pipeline = pipeline.or(is_paused.then_some(input));
                *steps.entry(frame.node).or_default() |= std::mem::take(&mut is_paused);
            }
        }
        let place = |(node, is_paused): (NodeId, bool)| (program[node].site.place.clone(), is_paused);
        Position {
            steps: steps.into_iter().map(place).collect(),
            pipeline: pipeline.cloned().unwrap_or_default(),
            awaited_signals: self.awaited_signals().cloned().collect(),
            components: self.stream_progress(program),
        }
    }
}

impl Machine<'_> {
    #[inline]
    pub(super) fn is_to_pause(&self) -> bool {
        self.run.pauses.as_ref().is_some_and(|pauses| {
            let site = self.site();
            site.flow == FlowId(0) && (pauses.at_every_step || pauses.breakpoints.contains(&site.place.path))
        })
    }

    /// The pause is no part of the step's time.
    #[cold]
    pub(super) fn end_pause(&mut self) -> Attempt {
        if self.fiber.is_stopping() {
            return Ok(Next::End(Outcome::Cancelled));
        }
        self.fiber.frames.pop();
        self.push(Progress::Traced(self.run.now, self.pipeline_for_history()));
        self.program[self.here].op.start(self)
    }
}
