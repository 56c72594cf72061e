//! A run: its state, and the turn that advances it.

mod arena;
mod calls;
mod context;
mod correction;
mod fiber;
mod forks;
mod holds;
mod instant;
mod lineage;
mod links;
mod locks;
mod machine;
mod mail;
mod pauses;
mod saved;
mod scheduler;
mod scopes;
mod setback;
mod signals;
mod stand_ins;
mod tape;
mod tracing;
mod transactions;
mod undo_log;
mod workbench;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use context::Overlay;
pub(crate) use fiber::{Exit, Frame, Next, Outcome, Timer, Wait};
use fiber::{Fiber, FiberId};
pub(crate) use lineage::Lineage;
pub(crate) use machine::{Attempt, Machine};
pub(crate) use mail::{Mail, Parcel, Sender};
pub use pauses::{Pauses, Position};
pub use saved::LoadError;
pub(crate) use scopes::{ScopeId, ScopeKind};
use serde::{Deserialize, Serialize};
pub(crate) use signals::{Heard, Listening, Wanted};
pub use stand_ins::StandIns;
pub use tape::{Contact, Taped};
pub(crate) use transactions::TransactionId;
pub(crate) use undo_log::{Compensation, Region, Selection};
use weir_value::{Text, Time, Value};

use self::arena::Arena;
use self::calls::OpenCall;
use self::holds::Holds;
use self::locks::Locks;
use self::scheduler::ReadyQueue;
use self::scopes::Scopes;
use self::signals::Signals;
use self::tape::Tape;
use self::transactions::Transactions;
use self::undo_log::UndoLog;
use crate::program::FlowId;
use crate::steps::{Op, Progress};
use crate::{CallId, ComponentProgress, Ending, Program};

/// What a run begins with.
#[derive(Debug, Clone, Default)]
pub struct Start {
    pub id: Text,
    pub input: Value,
    pub now: Time,
    /// Whether to report the end of every step.
    pub tracing: bool,
    /// Whether the host commits it. It then asks for commits, and reports the steps outside streams.
    pub is_durable: bool,
    /// Members of `$$.trigger`, which is otherwise `manual` at the time of the start.
    pub trigger: Value,
    /// `$$.request`
    pub request: Value,
}

/// Every method must be given the [`Program`] that the run was made or loaded with.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Run {
    id: Text,
    started: Time,
    now: Time,
    tracing: bool,
    is_durable: bool,
    #[serde(skip)]
    is_recovered: bool,
    trigger: Value,
    request: Value,
    /// The last number given to a call, a timer, a region or an undo record.
    serial: u64,
    /// The one that is running is taken out.
    fibers: Arena<Box<Fiber>>,
    ready: ReadyQueue,
    timers: BTreeSet<Timer>,
    calls: BTreeMap<CallId, OpenCall>,
    signals: Signals,
    holds: Holds,
    locks: Locks,
    #[serde(default, skip_serializing_if = "Transactions::is_empty")]
    transactions: Transactions,
    scopes: Scopes,
    undo_log: UndoLog,
    /// The run as it was when a step failed that nothing could save, about to try that step again.
    setback: Option<Box<Self>>,
    /// Whether work has been undone since then, so that there is no going on.
    has_undone: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pauses: Option<Box<Pauses>>,
    #[serde(skip)]
    stand_ins: Option<Box<StandIns>>,
    #[serde(default)]
    tape: Tape,
    /// How the run is to end, once an `exit` from all of it has stopped every fiber.
    halt: Option<Ending>,
    ending: Option<Ending>,
}

impl Run {
    /// The first fiber, which ends last.
    const ROOT: FiberId = FiberId(0);

    pub fn new(program: &Program, start: Start) -> Self {
        let Start { id, input, now, tracing, is_durable, trigger, request } = start;
        let mut run =
            Self { id, started: now, now, tracing, is_durable, trigger, request, ..Self::default() };
        run.tape_beginning();
        let flow = &program[FlowId(0)];
        let scope = run.scopes.open_pipeline(input, flow.reads_input, 0);
        run.add_fiber(Fiber::new(flow.root, scope, None, Vec::new()));
        run
    }

    /// The components of the first stream that is under way, if any is.
    pub fn stream_progress(&self, program: &Program) -> Vec<ComponentProgress> {
        let streams = self.fibers.iter().filter_map(|fiber| {
            let frame = fiber.frames.last()?;
            let (Op::Stream(stream), Progress::Stream(state)) = (&program[frame.node].op, &frame.progress)
            else {
                return None;
            };
            Some((&fiber.order, stream, state))
        });
        streams
            .min_by_key(|(order, ..)| *order)
            .map(|(_, stream, state)| stream.progress(state))
            .unwrap_or_default()
    }

    pub fn id(&self) -> &Text {
        &self.id
    }

    pub fn started(&self) -> Time {
        self.started
    }

    fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }
}
