//! One line of control: a stack of frames, and what it will do next.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};
use weir_value::{Time, Value};

use super::links::LinkState;
use super::{Mail, ScopeId, Sender};
use crate::program::NodeId;
use crate::steps::Progress;
use crate::{CallId, Failure};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct FiberId(pub u32);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Fiber {
    pub frames: Vec<Frame>,
    /// The fiber is ready unless this is a wait.
    pub next: Next,
    pub scope: ScopeId,
    /// What an operation hands to the frame below it: a call's results, a pass's collected value.
    pub result: Value,
    pub parent: Option<FiberId>,
    /// Its position among its parent's children, after the parent's own order. Fibers run in this order.
    pub order: Vec<u64>,
    pub children: BTreeMap<u64, FiberId>,
    /// Children that have ended since the fiber last looked.
    pub ended: VecDeque<EndedChild>,
    /// For a stream: what else has happened since it last looked.
    pub mail: VecDeque<Mail>,
    /// If it works on a message of its parent's stream: which.
    pub message: Option<super::Lineage>,
    /// Whether it, or one that forked it, does.
    pub is_in_stream: bool,
    /// Those of the `parallel` that it is running.
    pub links: Vec<LinkState>,
    pub is_cancelled: bool,
    /// Whether it is cancelled so that no shield holds that back.
    pub is_halted: bool,
    /// How many of its deadlines have passed, and are still on the stack.
    pub expired_deadlines: u32,
}

/// An operation that has started and not yet ended.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Frame {
    pub node: NodeId,
    pub progress: Progress,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Next {
    Start(NodeId),
    /// Tell the top frame how what it started, or waited for, has ended.
    End(Outcome),
    Wait(Wait),
}

impl Next {
    pub(crate) const DONE: Self = Self::End(Outcome::Done);
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Outcome {
    Done,
    Skipped,
    Failed(Failure),
    Exited(Exit),
    /// Stopped from outside, by a timeout or a cancellation. Nothing inside may swallow this.
    Cancelled,
}

impl Outcome {
    #[inline]
    pub(crate) fn is_good(&self) -> bool {
        matches!(self, Self::Done | Self::Skipped)
    }

    /// Whether it is good, or an `exit` that is no failure.
    pub(crate) fn is_success(&self) -> bool {
        self.failure().is_none() && !matches!(self, Self::Cancelled)
    }

    pub(crate) fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Failed(failure) => Some(failure),
            Self::Exited(
                Exit::Flow(failure) | Exit::Loop(failure) | Exit::Pass(failure) | Exit::Parent(failure),
            ) => failure.as_ref(),
            _ => None,
        }
    }

    /// How a step ends whose last child ended thus: it has run, even if the child was skipped.
    pub(crate) fn of_container(self) -> Self {
        if let Self::Skipped = self { Self::Done } else { self }
    }

    /// How something ends when an `exit` leaves it.
    pub(crate) fn of_exit(failure: Option<Failure>) -> Self {
        failure.map_or(Self::Done, Self::Failed)
    }
}

/// What an `exit` leaves, and the failure with which that is to end.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Exit {
    Flow(Option<Failure>),
    Loop(Option<Failure>),
    Pass(Option<Failure>),
    Parent(Option<Failure>),
}

impl Exit {
    pub(crate) fn into_failure(self) -> Option<Failure> {
        let (Self::Flow(failure) | Self::Loop(failure) | Self::Pass(failure) | Self::Parent(failure)) = self;
        failure
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Wait {
    Timer(Timer),
    Call(CallId),
    Link {
        owner: FiberId,
        index: usize,
    },
    /// Before a step, until somebody lets the run continue.
    Pause,
    AnyChild,
    /// For a child to end, for mail, or for a timer, which the frame has to stop.
    News(Option<Timer>),
    /// In a stream.
    Room(Sender),
    /// For children that have been cancelled. This alone cannot be interrupted.
    LastChild,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Timer {
    pub at: Time,
    pub(super) serial: u64,
    pub(super) fiber: FiberId,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct EndedChild {
    pub position: u64,
    pub outcome: Outcome,
    pub result: Value,
}

impl Fiber {
    pub(super) fn new(start: NodeId, scope: ScopeId, parent: Option<FiberId>, order: Vec<u64>) -> Box<Self> {
        Box::new(Self {
            frames: Vec::new(),
            next: Next::Start(start),
            scope,
            result: Value::Null,
            parent,
            order,
            children: BTreeMap::new(),
            ended: VecDeque::new(),
            mail: VecDeque::new(),
            message: None,
            is_in_stream: false,
            links: Vec::new(),
            is_cancelled: false,
            is_halted: false,
            expired_deadlines: 0,
        })
    }

    /// Whether the fiber must unwind rather than start or wait for anything.
    ///
    /// A stop is a state, not an event: one that comes during a shielded cleanup simply takes effect
    /// when the shield has gone.
    #[inline]
    pub(crate) fn is_stopping(&self) -> bool {
        (self.is_cancelled || self.expired_deadlines > 0) && self.is_exposed_to_stop()
    }

    fn is_exposed_to_stop(&self) -> bool {
        let decide = |frame: &Frame| match &frame.progress {
            Progress::Shielded => Some(false),
            Progress::Timeout(deadline) if deadline.has_passed => Some(true),
            _ => None,
        };
        self.is_halted || self.frames.iter().rev().find_map(decide).unwrap_or(self.is_cancelled)
    }
}
