//! What has been done and can be undone, and the undoing of it.

use serde::{Deserialize, Serialize};
use weir_value::{Object, Text};

use super::{Machine, Next, Outcome, ScopeId, ScopeKind};
use crate::program::NodeId;
use crate::steps::Progress;
use crate::{Effect, Failure};

/// One activation of a flow, or of the steps of a `try` or a `scope`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Region(u64);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct UndoRecord {
    serial: u64,
    name: Option<Text>,
    /// The regions that were open when the step completed.
    within: Vec<Region>,
    /// That of the scope whose own undo has taken this one's place, and alone can run it.
    keeper: Option<Region>,
    /// For a scope's undo: the region whose records it keeps.
    kept: Option<Region>,
    pub(super) steps: NodeId,
    scope: ScopeId,
    recalled: Object,
}

/// In the order of completion, across all fibers.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct UndoLog(pub(super) Vec<UndoRecord>);

impl UndoLog {
    /// The position of the first record that can lie in `region`.
    fn start_of(&self, region: Region) -> usize {
        self.0.partition_point(|record| record.serial < region.0)
    }

    fn take_latest(&mut self, region: Region, name: Option<&Text>) -> Option<UndoRecord> {
        let start = self.start_of(region);
        let position = self.0[start..].iter().rposition(|record| {
            record.keeper.map_or_else(|| record.within.contains(&region), |keeper| keeper == region)
                && name.is_none_or(|name| record.name.as_ref() == Some(name))
        })?;
        Some(self.0.remove(start + position))
    }
}

/// Which undos of a region are to run. The default is all.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Selection {
    pub step: Option<Text>,
    pub stops_on_error: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Compensation {
    region: Region,
    selection: Selection,
    /// The record whose steps are running.
    pub serial: u64,
    /// The region whose records that one keeps.
    pub kept: Option<Region>,
    first_failure: Option<Failure>,
}

impl Machine<'_> {
    pub(crate) fn open_region(&mut self) -> Region {
        Region(self.run.next_serial())
    }

    /// The undo of a scope takes the place of those in its region, which is `kept`.
    pub(crate) fn record_undo(&mut self, steps: NodeId, recalled: Object, kept: Option<Region>) {
        let frames = self.enclosing_frames().take_while(|frame| !frame.progress.is_final_work());
        let within: Vec<_> = frames.filter_map(|frame| frame.progress.open_region()).collect();
        if within.is_empty() {
            return kept.into_iter().for_each(|region| self.forget_undos(region));
        }
        if let Some(region) = kept {
            let start = self.run.undo_log.start_of(region);
            let inside =
                self.run.undo_log.0[start..].iter_mut().filter(|inner| inner.within.contains(&region));
            inside.for_each(|inner| _ = inner.keeper.get_or_insert(region));
        }
        let (serial, scope) = (self.run.next_serial(), self.run.scopes.hold(self.fiber.scope));
        let name = self.site().place.name.clone();
        self.run.undo_log.0.push(UndoRecord {
            serial,
            name,
            within,
            keeper: None,
            kept,
            steps,
            scope,
            recalled,
        });
    }

    pub(crate) fn forget_undos(&mut self, region: Region) {
        let start = self.run.undo_log.start_of(region);
        for record in self.run.undo_log.0.extract_if(start.., |record| record.within.contains(&region)) {
            self.run.scopes.release(record.scope);
        }
    }

    /// Undoes what completed in `region`, latest first. The first undo that fails decides the outcome.
    pub(crate) fn compensate(&mut self, region: Region, selection: Selection) -> Next {
        let compensation = Compensation { region, selection, serial: 0, kept: None, first_failure: None };
        self.continue_compensation(compensation, Outcome::Done)
    }

    pub(super) fn continue_compensation(&mut self, mut compensation: Compensation, last: Outcome) -> Next {
        compensation.kept.into_iter().for_each(|region| self.forget_undos(region));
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
        let Selection { step, stops_on_error } = &compensation.selection;
        let goes_on = !stops_on_error || compensation.first_failure.is_none();
        let next = goes_on.then(|| self.run.undo_log.take_latest(compensation.region, step.as_ref()));
        let Some(UndoRecord { serial, kept, steps, scope, recalled, .. }) = next.flatten() else {
            return Next::End(Outcome::of_exit(compensation.first_failure));
        };
        self.forget_setback();
        self.push(Progress::Compensating(Box::new(Compensation { serial, kept, ..compensation })));
        self.push(Progress::Shielded);
        self.use_scope(scope);
        self.open_scope(ScopeKind::Recalled, recalled);
        Next::Start(steps)
    }
}
