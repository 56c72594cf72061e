//! The links of the `parallel` steps under way. Each fiber that runs one keeps its links.

use serde::{Deserialize, Serialize};

use super::fiber::FiberId;
use super::{Machine, Next, Outcome, Wait};
use crate::compile::LinkRef;

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) enum LinkState {
    #[default]
    Unset,
    /// The fiber may since have been stopped.
    AwaitedBy(FiberId),
    Set(bool),
}

impl Machine<'_> {
    fn link_owner(&self, link: LinkRef) -> FiberId {
        let mut ancestors = std::iter::successors(self.fiber.parent, |id| self.run.fibers.get(id.0).parent);
        ancestors.nth(link.up).expect("between a link's `parallel` and its ends, only a `parallel` forks")
    }

    fn link(&mut self, link: LinkRef) -> &mut LinkState {
        &mut self.run.fibers.get_mut(self.link_owner(link).0).links[link.index]
    }

    pub(crate) fn link_value(&mut self, link: LinkRef) -> Option<bool> {
        if let LinkState::Set(value) = *self.link(link) { Some(value) } else { None }
    }

    pub(crate) fn await_link(&mut self, link: LinkRef) -> Next {
        *self.link(link) = LinkState::AwaitedBy(self.id);
        Next::Wait(self.wait_for(link))
    }

    fn wait_for(&self, link: LinkRef) -> Wait {
        Wait::Link { owner: self.link_owner(link), index: link.index }
    }

    fn is_awaiting(&self, target: FiberId, link: LinkRef) -> bool {
        let next = self.run.fibers.find(target.0).map(|fiber| &fiber.next);
        matches!(next, Some(Next::Wait(wait)) if *wait == self.wait_for(link))
    }

    /// A link that is set stays as it is.
    pub(crate) fn set_link(&mut self, link: LinkRef, value: bool) {
        let state = self.link(link);
        match std::mem::replace(state, LinkState::Set(value)) {
            earlier @ LinkState::Set(_) => *state = earlier,
            LinkState::AwaitedBy(target) if self.is_awaiting(target, link) => {
                self.run.wake(target, Outcome::Done);
            }
            LinkState::Unset | LinkState::AwaitedBy(_) => {}
        }
    }

    /// Dead-path elimination: the sources of `links` will never complete, if they have not.
    ///
    /// Whatever stops an error or an `exit` calls this, not each step that it passes. A link that turned
    /// false earlier could fail its target's join first, and hide the real error.
    pub(crate) fn kill_links(&mut self, links: &[LinkRef]) {
        links.iter().for_each(|&link| self.set_link(link, false));
    }
}
