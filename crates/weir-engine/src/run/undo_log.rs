//! What has been done and can be undone, and the undoing of it.

use serde::{Deserialize, Serialize};
use weir_value::Object;

use super::{Machine, Next, Outcome, ScopeId, ScopeKind};
use crate::program::NodeId;
use crate::steps::Progress;
use crate::{Effect, Failure};

/// One activation of a flow, or of the steps of a `try`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Region(u64);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct UndoRecord {
    serial: u64,
    /// The regions that were open when the step completed.
    within: Vec<Region>,
    pub(super) steps: NodeId,
    scope: ScopeId,
    recalled: Object,
}

/// In the order of completion, across all fibers.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct UndoLog(pub(super) Vec<UndoRecord>);

impl UndoLog {
    fn take_latest(&mut self, region: Region) -> Option<UndoRecord> {
        let since_region_began =
            self.0.iter().enumerate().rev().take_while(|(_, record)| record.serial > region.0);
        let (position, _) = { since_region_began }.find(|(_, record)| record.within.contains(&region))?;
        Some(self.0.remove(position))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Compensation {
    region: Region,
    /// The record whose steps are running.
    pub serial: u64,
    first_failure: Option<Failure>,
}

impl Machine<'_> {
    pub(crate) fn open_region(&mut self) -> Region {
        Region(self.run.next_serial())
    }

    pub(crate) fn record_undo(&mut self, steps: NodeId, recalled: Object) {
        // What an undo itself does is not undone by whatever is undoing it.
        let frames =
            self.enclosing_frames().take_while(|frame| !matches!(frame.progress, Progress::Compensating(_)));
        let within: Vec<_> = frames.filter_map(|frame| frame.progress.open_region()).collect();
        if !within.is_empty() {
            let (serial, scope) = (self.run.next_serial(), self.run.scopes.hold(self.fiber.scope));
            self.run.undo_log.0.push(UndoRecord { serial, within, steps, scope, recalled });
        }
    }

    /// Undoes what completed in `region`, latest first. If an undo fails the others still run, and the
    /// first failure is the outcome.
    pub(crate) fn compensate(&mut self, region: Region) -> Next {
        self.continue_compensation(Compensation { region, serial: 0, first_failure: None }, Outcome::Done)
    }

    pub(super) fn continue_compensation(&mut self, mut compensation: Compensation, last: Outcome) -> Next {
        match (last.failure().cloned(), &compensation.first_failure) {
            (Some(failure), Some(_)) => self.effects.push(Effect::ReportCleanupFailure(failure)),
            (failure @ Some(_), None) => compensation.first_failure = failure,
            (None, _) => {}
        }
        // Records that a stop leaves behind stay in the log, for whoever compensates next.
        if self.fiber.is_stopping() {
            self.effects.extend(compensation.first_failure.map(Effect::ReportCleanupFailure));
            return Next::End(Outcome::Cancelled);
        }
        let Some(record) = self.run.undo_log.take_latest(compensation.region) else {
            return Next::End(Outcome::of_exit(compensation.first_failure));
        };
        self.forget_setback();
        self.push(Progress::Compensating(Compensation { serial: record.serial, ..compensation }));
        self.push(Progress::Shielded);
        self.use_scope(record.scope);
        self.open_scope(ScopeKind::Recalled, record.recalled);
        Next::Start(record.steps)
    }
}
