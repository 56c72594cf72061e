//! The links of the `parallel` steps under way. Each fiber that runs one keeps its links.

use serde::{Deserialize, Serialize};

use super::fiber::FiberId;
use super::{Machine, Next, Outcome, Wait};
use crate::compile::LinkRef;

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) enum LinkState {
    #[default]
    Unset,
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
        Next::Wait(Wait::Link { owner: self.link_owner(link), index: link.index })
    }

    /// A link that is set stays as it is.
    pub(crate) fn set_link(&mut self, link: LinkRef, value: bool) {
        let state = self.link(link);
        match std::mem::replace(state, LinkState::Set(value)) {
            LinkState::Unset => {}
            LinkState::AwaitedBy(target) => self.run.wake(target, Outcome::Done),
            earlier @ LinkState::Set(_) => *state = earlier,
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
