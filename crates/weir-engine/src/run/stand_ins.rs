//! Calls of flows that the host answers itself, as a test does.

use std::collections::BTreeSet;

use weir_value::Text;

use super::{Machine, Run};

/// Such a call is made as that of a service is, and the flow need not exist.
#[derive(Debug, Clone, Default)]
pub struct StandIns {
    /// The `invoke` steps, by flow and path.
    pub steps: BTreeSet<(Text, Text)>,
    /// The ids of the flows, wherever they are called.
    pub flows: BTreeSet<Text>,
}

impl Run {
    /// They are not saved with the run.
    pub fn stand_in_for(&mut self, stand_ins: StandIns) {
        self.stand_ins = Some(Box::new(stand_ins));
    }
}

impl Machine<'_> {
    /// The id of the flow that the current step calls, if the host stands in for it.
    #[inline]
    pub(crate) fn stand_in(&self, flow: impl FnOnce() -> Option<Text>) -> Option<Text> {
        let (StandIns { steps, flows }, place) = (self.run.stand_ins.as_deref()?, &self.site().place);
        flow().filter(|id| flows.contains(id) || steps.contains(&(place.flow.clone(), place.path.clone())))
    }
}
