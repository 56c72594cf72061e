//! Steps that only compute and assign are done on the spot, without the frames and the turns of the
//! machine's loop, which would cost more than they do.

use super::machine::SLICE;
use super::{Attempt, Machine, Outcome};
use crate::program::NodeId;

impl Machine<'_> {
    /// Does `node` here and now, unless it has to be started in the usual way.
    #[inline(always)]
    pub(crate) fn try_at_once(&mut self, node: NodeId) -> Option<Attempt<Outcome>> {
        let is_free = !self.is_tracing && self.work.get() <= SLICE && !self.fiber.is_stopping();
        (self.program[node].is_instant && is_free).then(|| self.do_at_once(node))
    }

    /// Only for an instant node.
    #[inline(always)]
    pub(crate) fn do_at_once(&mut self, node: NodeId) -> Attempt<Outcome> {
        self.work.update(|work| work + 1);
        let op = &self.program[node].op;
        self.at(node, |machine| op.do_at_once(machine))
    }
}
