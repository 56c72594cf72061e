//! How a fiber that runs a stream hears from its components and from the calls that it makes itself.

use serde::{Deserialize, Serialize};
use weir_value::{Object, Result, Value};

use super::fiber::{Fiber, FiberId};
use super::{Lineage, Machine, Next, Outcome, Run, ScopeKind, Wait};
use crate::CallId;
use crate::program::NodeId;
use crate::steps::Progress;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Mail {
    /// From within the child at `position`.
    Offer {
        position: u64,
        parcel: Parcel,
        /// Of the step that offers it.
        origin: Lineage,
        sender: Sender,
    },
    Answer(CallId, Result<Object>),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Parcel {
    Messages(Vec<Value>),
    /// What a source has read, and how far that takes it.
    Chunks(Vec<Value>, Value),
}

/// A fiber that waits until there is room for more. That wait is the back-pressure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Sender {
    fiber: FiberId,
    serial: u64,
}

impl Run {
    pub(super) fn post(&mut self, to: FiberId, mail: Mail) {
        self.fibers.get_mut(to.0).mail.push_back(mail);
        self.wake_for_news(to);
    }
}

impl Machine<'_> {
    /// Starts a child that has `message` for its pipeline, and hands back what that becomes.
    pub(crate) fn fork_message(&mut self, position: u64, start: NodeId, message: Value, lineage: Lineage) {
        let scope = self.run.scopes.open(ScopeKind::Message, message, self.fiber.scope);
        let child = self.fork_in(position, start, scope);
        let child = self.run.fibers.get_mut(child.0);
        (child.message, child.is_in_stream) = (Some(lineage), true);
    }

    /// Hands `parcel` to the nearest stream, and waits until that has room again.
    pub(crate) fn offer(&mut self, parcel: Parcel) -> Next {
        let addressee = |message: &Fiber| Some((message.parent?, *message.order.last()?));
        let runs_stream = |(stream, _): &(FiberId, u64)| {
            self.run
                .fibers
                .get(stream.0)
                .frames
                .last()
                .is_some_and(|frame| matches!(frame.progress, Progress::Stream(_)))
        };
        // A `finally` can emit after its stream has been stopped, and then nobody is listening.
        let found =
            self.ancestry().find(|fiber| fiber.message.is_some()).and_then(addressee).filter(runs_stream);
        let Some((stream, position)) = found else { return Next::DONE };
        let sender = Sender { fiber: self.id, serial: self.run.next_serial() };
        let origin =
            self.whereabouts().fold(Lineage::default(), |origin, (path, pass)| origin.at(path).then(pass));
        self.run.post(stream, Mail::Offer { position, parcel, origin, sender });
        Next::Wait(Wait::Room(sender))
    }

    /// Lets a sender go on, unless it has been stopped in the meantime.
    pub(crate) fn release(&mut self, sender: Sender) {
        let is_waiting =
            |fiber: &Fiber| matches!(fiber.next, Next::Wait(Wait::Room(waiting)) if waiting == sender);
        if self.run.fibers.find(sender.fiber.0).is_some_and(|fiber| is_waiting(fiber)) {
            self.run.wake(sender.fiber, Outcome::Done);
        }
    }
}
