//! The operations: one file for each type of step, and for each policy that any step can have.
//!
//! An operation `start`s, and either ends at once or pushes a frame with its [`Progress`] and starts a
//! child or a wait. It is then `resume`d with that progress and the outcome.

mod branch;
mod condition;
mod exit;
mod flow;
mod invoke;
mod r#loop;
mod map;
mod repeat;
mod retry;
mod sequence;
mod throw;
mod timeout;
mod r#try;
mod undo;
mod wait;

pub(crate) use flow::compile_flow;
pub(crate) use sequence::Block;
use serde::{Deserialize, Serialize};
use weir_model::Step;
use weir_model::step::Kind;
use weir_value::Time;

use crate::compile::Compiler;
use crate::program::NodeId;
use crate::run::{Attempt, Compensation, Machine, Outcome, Region, ScopeId};

macro_rules! operations {
    (
        instant { $($instant:ident($instant_op:ty),)+ }
        resumed { $($resumed:ident($resumed_op:ty, $progress:ty),)+ }
    ) => {
        #[derive(Debug)]
        pub(crate) enum Op {
            $($instant(Box<$instant_op>),)+
            $($resumed(Box<$resumed_op>),)+
        }

        /// What a frame remembers. It never holds a node's id, only positions within its own step.
        #[derive(Debug, Clone, Serialize, Deserialize)]
        pub(crate) enum Progress {
            /// When the step started.
            Traced(Time),
            /// The scope to return to.
            Scoped(ScopeId),
            /// Stops from further down the stack wait until this frame has gone.
            Shielded,
            /// The outcome to end with, once the cancelled children have unwound.
            Draining(Box<Outcome>),
            Compensating(Compensation),
            $($resumed($progress),)+
        }

        impl Op {
            #[inline(always)]
            pub(crate) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
                match self {
                    $(Self::$instant(op) => op.start(machine),)+
                    $(Self::$resumed(op) => op.start(machine),)+
                }
            }

            #[inline(always)]
            pub(crate) fn resume(&self, machine: &mut Machine<'_>, progress: Progress, outcome: Outcome) -> Attempt {
                match (self, progress) {
                    $((Self::$resumed(op), Progress::$resumed(progress)) => op.resume(machine, progress, outcome),)+
                    _ => unreachable!("a frame is pushed by the operation of its node"),
                }
            }
        }

        $(impl From<$instant_op> for Op {
            fn from(op: $instant_op) -> Self {
                Self::$instant(Box::new(op))
            }
        })+
        $(impl From<$resumed_op> for Op {
            fn from(op: $resumed_op) -> Self {
                Self::$resumed(Box::new(op))
            }
        })+
    };
}

operations! {
    instant {
        Map(map::Map),
        Condition(condition::Condition),
        Wait(wait::Wait),
        Exit(exit::Exit),
        Throw(throw::Throw),
        Compensate(undo::Compensate),
        Collect(r#loop::Collect),
    }
    resumed {
        Block(Block, usize),
        Sequence(sequence::Sequence, sequence::Position),
        Branch(branch::Branch, ()),
        Loop(r#loop::Loop, Box<r#loop::Passes>),
        Repeat(repeat::Repeat, repeat::Passes),
        Try(r#try::Try, r#try::Phase),
        Invoke(invoke::Invoke, ()),
        Flow(flow::Flow, flow::Phase),
        Timeout(timeout::Timeout, Box<timeout::Deadline>),
        Retry(retry::Retry, retry::Attempts),
        Undoable(undo::Undoable, weir_value::Object),
    }
}

impl Progress {
    /// Which time round this is, for frames under which a step can run more than once, retries aside.
    pub(crate) fn pass(&self) -> Option<u64> {
        match self {
            Self::Loop(passes) => passes.current(),
            Self::Repeat(passes) => Some(passes.ended),
            Self::Invoke(()) => Some(0),
            Self::Compensating(compensation) => Some(compensation.serial),
            _ => None,
        }
    }

    /// The region that steps completing under this frame belong to.
    pub(crate) fn open_region(&self) -> Option<Region> {
        match self {
            Self::Try(r#try::Phase::Attempting(region)) | Self::Flow(flow::Phase::Running(region)) => {
                Some(*region)
            }
            _ => None,
        }
    }
}

/// The step's own operation inside its policies. The outermost comes last.
pub(crate) fn compile_step(compiler: &mut Compiler<'_, '_>, step: &Step) -> NodeId {
    let writes_before = compiler.names.write_count();
    let op: Op = match &step.kind {
        Kind::Unreadable => {
            compiler.names.note_write(None, false);
            Block::new(Vec::new()).into()
        }
        Kind::Invoke(invoke) => invoke::Invoke::compile(compiler, invoke, step.common.undo.is_some()),
        Kind::Map(map) => map::Map::compile(compiler, map).into(),
        Kind::Branch(branch) => branch::Branch::compile(compiler, branch).into(),
        Kind::Sequence(sequence) => sequence::Sequence::compile(compiler, sequence).into(),
        Kind::Loop(each) => r#loop::Loop::compile(compiler, each).into(),
        Kind::Repeat(repeat) => repeat::Repeat::compile(compiler, repeat).into(),
        Kind::Wait(wait) => wait::Wait::compile(compiler, wait).into(),
        Kind::Exit(exit) => exit::Exit::compile(compiler, exit).into(),
        Kind::Try(attempt) => r#try::Try::compile(compiler, attempt).into(),
        Kind::Throw(throw) => throw::Throw::compile(compiler, throw).into(),
        Kind::Compensate(_) => undo::Compensate::compile(compiler).into(),
    };
    let mut node = compiler.add("", op);
    if let Some(limit) = &step.common.timeout {
        node = timeout::Timeout::wrap(compiler, limit, node);
    }
    if let Some(retry) = &step.common.retry {
        node = retry::Retry::wrap(compiler, retry, node);
    }
    if let Some(undo) = &step.common.undo {
        node = undo::Undoable::wrap(compiler, step, undo, writes_before, node);
    }
    if let Some(condition) = &step.common.condition {
        node = condition::Condition::wrap(compiler, condition, node);
    }
    node
}
