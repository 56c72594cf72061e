//! Child fibers: starting them, hearing of their end, and stopping them.

use std::ops::RangeFrom;

use weir_value::{Fault, Object, Value, text};

use super::fiber::{EndedChild, Fiber, FiberId};
use super::{Attempt, Machine, Next, Outcome, ScopeId, ScopeKind, Wait};
use crate::Ending;
use crate::limits::{FIBERS, FIBERS_BY_DEPTH};
use crate::program::NodeId;
use crate::steps::Progress;

impl Machine<'_> {
    /// Fails if `more` children would be too many. Call it before forking them.
    pub(crate) fn reserve_children(&self, more: usize) -> Attempt<()> {
        let (wanted, depth) = (self.run.fibers.len() + more, self.fiber.order.len() + 1);
        let message = match FIBERS_BY_DEPTH / depth {
            most if wanted <= most.min(FIBERS) => return Ok(()),
            FIBERS.. => text!("{wanted} branches at once are over the limit of {FIBERS}"),
            most => {
                text!("{wanted} branches at once are over the limit of {most} where they nest {depth} deep")
            }
        };
        Err(self.fail(Fault::too_large(message)))
    }

    /// Starts a child on a copy of the pipeline, which the caller must take back.
    pub(crate) fn fork_on_copy(&mut self, position: u64, start: NodeId) -> ScopeId {
        let copy = self.run.scopes.copy(self.fiber.scope);
        self.run.scopes.hold(copy);
        self.fork_in(position, start, copy);
        copy
    }

    /// Starts a child that shares the pipeline.
    pub(crate) fn fork(&mut self, position: u64, start: NodeId) {
        let scope = self.run.scopes.hold(self.fiber.scope);
        self.fork_in(position, start, scope);
    }

    /// Starts a child on the pipeline or on a copy of it, with the variables of its pass in front.
    pub(crate) fn fork_pass(&mut self, position: u64, start: NodeId, variables: Object, is_shared: bool) {
        let scopes = &mut self.run.scopes;
        let outer = if is_shared { scopes.hold(self.fiber.scope) } else { scopes.copy(self.fiber.scope) };
        let scope = scopes.open(ScopeKind::Pass, variables.into(), outer);
        scopes.release(outer);
        self.fork_in(position, start, scope);
    }

    pub(super) fn fork_in(&mut self, position: u64, start: NodeId, scope: ScopeId) -> FiberId {
        let order = [&self.fiber.order[..], &[position]].concat();
        let mut child = Fiber::new(start, scope, Some(self.id), order);
        child.is_in_stream = self.fiber.is_in_stream;
        let child = self.run.add_fiber(child);
        self.fiber.children.insert(position, child);
        child
    }

    pub(crate) fn next_ended_child(&mut self) -> Option<EndedChild> {
        self.fiber.ended.pop_front()
    }

    pub(crate) fn cancel_children(&mut self, positions: RangeFrom<u64>) {
        for &child in self.fiber.children.range(positions).map(|(_, child)| child) {
            self.run.cancel(child, self.effects);
        }
    }

    /// Stops every fiber of the run. None starts another step, so no handler runs.
    pub(crate) fn halt(&mut self, ending: Ending) -> Next {
        self.run.halt = Some(ending);
        (self.fiber.is_cancelled, self.fiber.is_halted) = (true, true);
        for other in self.run.fibers.positions().collect::<Vec<_>>() {
            self.run.fibers.get_mut(other).is_halted = true;
            self.run.cancel(FiberId(other), self.effects);
        }
        Next::End(Outcome::Cancelled)
    }

    /// The pipeline of a scope from [`fork_on_copy`](Self::fork_on_copy), which is given up.
    pub(crate) fn take_pipeline(&mut self, copy: ScopeId) -> Value {
        let pipeline = self.run.scopes.bare_pipeline(copy).clone();
        self.run.scopes.release(copy);
        pipeline
    }

    /// Cancels all children, and ends with `verdict` once they have unwound.
    pub(crate) fn abandon_children(&mut self, verdict: Outcome) -> Next {
        if self.fiber.children.is_empty() {
            return self.drained(verdict);
        }
        self.cancel_children(0..);
        self.push(Progress::Draining(Box::new(verdict)));
        Next::Wait(Wait::LastChild)
    }

    pub(super) fn drained(&mut self, verdict: Outcome) -> Next {
        self.fiber.ended.clear();
        Next::End(verdict)
    }
}
