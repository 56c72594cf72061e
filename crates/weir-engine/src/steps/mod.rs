//! The operations: one file for each type of step, and for each policy that any step can have.
//!
//! An operation `start`s, and either ends at once or pushes a frame with its [`Progress`] and starts a
//! child or a wait. It is then `resume`d with that progress and the outcome.

mod branch;
mod checkpoint;
mod condition;
mod cue;
mod exit;
mod filter;
mod flow;
mod hold;
mod invoke;
mod items;
mod linked;
mod r#loop;
mod map;
mod parallel;
mod pick;
mod repeat;
mod reply;
mod request;
mod retry;
mod scope;
mod script;
mod sequence;
mod stages;
mod states;
mod stream;
mod throw;
mod timeout;
mod transaction;
mod r#try;
mod undo;
mod wait;

pub(crate) use flow::compile_flow;
pub(crate) use sequence::Block;
use serde::{Deserialize, Serialize};
use weir_model::step::{Common, Kind};
use weir_model::{Code, Step};
use weir_value::{Time, Value};

use self::scope::handlers::Phase as Handling;
use crate::Failure;
use crate::compile::{Compiler, Fence};
use crate::program::NodeId;
use crate::run::{Attempt, Compensation, Machine, Outcome, Region, ScopeId, TransactionId};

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
            /// When the step started and, for the history, on what.
            Traced(Time, Value),
            /// The step has yet to start.
            Paused,
            /// The scope to return to.
            Scoped(ScopeId),
            /// Stops from further down the stack wait until this frame has gone.
            Shielded,
            /// The outcome to end with, once the cancelled children have unwound.
            Draining(Box<Outcome>),
            /// The outcome to end with, once the transaction is committed.
            Committing(TransactionId, Box<Outcome>),
            Compensating(Box<Compensation>),
            /// The error that a `when` is being tested on.
            Considering(Failure),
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
        Maps(map::Maps),
        Hold(hold::Hold),
        Condition(condition::Condition),
        Wait(wait::Wait),
        Reply(reply::Reply),
        Exit(exit::Exit),
        Throw(throw::Throw),
        Compensate(undo::Compensate),
        Emit(stream::emit::Emit),
        Collect(r#loop::Collect),
    }
    resumed {
        Block(Block, usize),
        Sequence(sequence::Sequence, sequence::Position),
        Branch(branch::Branch, ()),
        Loop(r#loop::Loop, Box<r#loop::Passes>),
        Repeat(repeat::Repeat, repeat::Passes),
        Try(r#try::Try, r#try::Phase),
        Transaction(transaction::Transaction, transaction::Share),
        Invoke(invoke::Invoke, ()),
        Scope(scope::Scope, ScopeId),
        Lock(scope::lock::Lock, bool),
        Handlers(scope::handlers::Handlers, scope::handlers::Phase),
        Events(scope::events::Events, Box<scope::events::Watching>),
        States(states::States, states::Visit),
        Parallel(parallel::Parallel, Vec<ScopeId>),
        Linked(linked::Linked, Option<usize>),
        Stages(stages::Stages, Box<stages::Walk>),
        Guard(stages::guard::Guard, stages::guard::Guarding),
        Then(stages::guard::Then, ()),
        Stream(stream::Stream, Box<stream::Flowing>),
        Source(stream::source::Source, Box<stream::source::Reading>),
        Script(script::Script, Option<Failure>),
        Pick(pick::Pick, Box<pick::Picking>),
        Checkpoint(checkpoint::Checkpoint, ()),
        Flow(flow::Flow, flow::Phase),
        Timeout(timeout::Timeout, Box<timeout::Deadline>),
        Retry(retry::Retry, retry::Attempts),
        Undoable(undo::Undoable, weir_value::Object),
    }
}

impl Op {
    pub(crate) fn is_instant(&self, is_instant: impl Fn(NodeId) -> bool) -> bool {
        match self {
            Self::Map(_) => true,
            Self::Condition(condition) => is_instant(condition.body),
            Self::Block(block) => block.0.iter().copied().all(is_instant),
            _ => false,
        }
    }

    #[inline(always)]
    pub(crate) fn do_at_once(&self, machine: &mut Machine<'_>) -> Attempt<Outcome> {
        match self {
            Self::Map(map) => map.apply(machine).map(|()| Outcome::Done),
            Self::Condition(condition) => condition.do_at_once(machine),
            Self::Block(block) => block.do_at_once(machine).map(|()| Outcome::Done),
            _ => unreachable!("no other operation is instant"),
        }
    }

    /// Whether it may wait, go on for ever or leave something with the run. If not, any thread can do it.
    pub(crate) fn needs_its_run(&self) -> bool {
        match self {
            Self::Map(_) | Self::Maps(_) | Self::Condition(_) | Self::Throw(_) | Self::Collect(_) => false,
            Self::Exit(exit) => exit.halts(),
            Self::Block(_) | Self::Sequence(_) | Self::Branch(_) | Self::Try(_) | Self::Scope(_) => false,
            Self::Script(_) => false,
            Self::Loop(each) => each.is_concurrent(),
            Self::Invoke(invoke) => !invoke.is_computed_inline(),
            _ => true,
        }
    }

    /// Whether a frame of this operation is sure to hand `failure` on, having done nothing about it.
    pub(crate) fn lets_through(&self, progress: &Progress, failure: &Failure) -> bool {
        match (self, progress) {
            (Self::Sequence(sequence), Progress::Sequence(_)) => sequence.ends_on_failure(),
            (Self::Repeat(repeat), Progress::Repeat(_)) => repeat.ends_on_failure(),
            (Self::Try(attempt), Progress::Try(phase)) => attempt.lets_through(phase, failure),
            (Self::Handlers(handlers), Progress::Handlers(phase)) => handlers.lets_through(phase, failure),
            (Self::States(states), Progress::States(visit)) => states.lets_through(visit, failure),
            (_, Progress::Stages(walk)) => walk.transaction.is_none(),
            (_, Progress::Traced(..) | Progress::Scoped(_) | Progress::Flow(flow::Phase::Running(_))) => true,
            (_, Progress::Block(_) | Progress::Branch(()) | Progress::Scope(_) | Progress::Pick(_)) => true,
            (_, Progress::Loop(_) | Progress::Parallel(_) | Progress::Then(())) => true,
            (_, Progress::Invoke(()) | Progress::Linked(_) | Progress::Timeout(_)) => true,
            (_, Progress::Undoable(_) | Progress::Checkpoint(())) => true,
            (_, Progress::Lock(_) | Progress::Events(_)) => true,
            _ => false,
        }
    }

    /// For an operation whose progress counts on the number and the order of its parts.
    pub(crate) fn has_fixed_parts(&self) -> bool {
        matches!(
            self,
            Self::States(_)
                | Self::Parallel(_)
                | Self::Stages(_)
                | Self::Stream(_)
                | Self::Pick(_)
                | Self::Events(_)
        )
    }
}

impl Progress {
    /// Which time round this is, for frames under which a step can run more than once, retries aside.
    pub(crate) fn pass(&self) -> Option<u64> {
        match self {
            Self::Loop(passes) => passes.current(),
            Self::Repeat(passes) => Some(passes.ended),
            Self::States(visit) => Some(visit.number),
            Self::Stages(walk) => Some(walk.passes),
            Self::Guard(guarding) => Some(guarding.position.into()),
            Self::Invoke(()) => Some(0),
            Self::Compensating(compensation) => Some(compensation.serial),
            _ => None,
        }
    }

    /// The transaction that this frame holds open.
    pub(crate) fn transaction(&self) -> Option<TransactionId> {
        match self {
            Self::Transaction(transaction::Share::Own(id)) => Some(*id),
            Self::Stages(walk) => walk.transaction,
            _ => None,
        }
    }

    /// The region that steps completing under this frame belong to.
    pub(crate) fn open_region(&self) -> Option<Region> {
        match self {
            Self::Try(r#try::Phase::Attempting(region)) | Self::Flow(flow::Phase::Running(region)) => {
                Some(*region)
            }
            Self::Handlers(Handling::Working(region)) => Some(*region),
            _ => None,
        }
    }

    /// The region that a `compensate` under this frame undoes.
    fn ended_region(&self) -> Option<Region> {
        match self {
            Self::Try(phase) => phase.ended_region(),
            Self::Handlers(Handling::Catching(region, _) | Handling::Cancelling(region)) => Some(*region),
            Self::Compensating(compensation) => compensation.kept,
            _ => None,
        }
    }

    /// Whether what completes under this frame is never undone from outside: an undo, or a scope's handler.
    pub(crate) fn is_final_work(&self) -> bool {
        matches!(
            self,
            Self::Compensating(_) | Self::Handlers(Handling::Catching(..) | Handling::Cancelling(_))
        )
    }
}

pub(crate) fn compile_step(compiler: &mut Compiler<'_, '_>, step: &Step) -> NodeId {
    with_policies(compiler, step, |compiler| compile_op(compiler, step))
}

/// The step's own operation inside its policies. The outermost comes last.
fn with_policies(
    compiler: &mut Compiler<'_, '_>,
    step: &Step,
    own: impl FnOnce(&mut Compiler<'_, '_>) -> Op,
) -> NodeId {
    let Common { name, condition, join, suppress_join_failure, timeout, retry, undo, checkpoint, .. } =
        &step.common;
    let outer = compiler.within;
    compiler.within.suppressed_join_failure = suppress_join_failure.unwrap_or(outer.suppressed_join_failure);
    let (writes_before, sources_before) = (compiler.names.write_count(), compiler.links.source_count());
    let start = compiler.links.order.advance();

    let op = match retry.0.is_empty() {
        true => own(compiler),
        false => compiler.fenced(Fence::Repeating("a step that is retried"), own),
    };
    let mut node = compiler.add("", op);
    if let Some(limit) = timeout {
        node = timeout::Timeout::wrap(compiler, limit, node);
    }
    if !retry.0.is_empty() {
        node = retry::Retry::wrap(compiler, &retry.0, node);
    }
    // A scope records its own undo, which sees its variables.
    if let Some(undo) = undo.as_ref().filter(|_| !matches!(step.kind, Kind::Scope(_))) {
        node = undo::Undoable::wrap(compiler, step, undo, writes_before, node);
    }
    if *checkpoint {
        node = compiler.add("checkpoint", checkpoint::Checkpoint(node));
    }
    if let Some(condition) = condition {
        node = condition::Condition::wrap(compiler, condition, node);
    }

    compiler.links.order.advance();
    let ends = name.as_ref().map(|name| compiler.links.ends_of(name, start)).unwrap_or_default();
    let leaving = compiler.links.leaving_since(sources_before);
    node = linked::Linked::wrap(compiler, join.as_ref(), ends, leaving, node);
    compiler.within = outer;
    node
}

fn compile_op(compiler: &mut Compiler<'_, '_>, step: &Step) -> Op {
    match &step.kind {
        Kind::Unreadable => {
            compiler.note_write(None, false);
            Block::new(Vec::new()).into()
        }
        Kind::Invoke(invoke) => invoke::Invoke::compile(compiler, invoke, step.common.undo.is_some()),
        Kind::Map(map) if map.then.is_empty() => map::Map::compile(compiler, map).into(),
        Kind::Map(map) => map::Maps::compile(compiler, map).into(),
        Kind::Hold(hold) => hold::Hold::compile(compiler, hold).into(),
        Kind::Branch(branch) => branch::Branch::compile(compiler, branch).into(),
        Kind::Sequence(sequence) => sequence::Sequence::compile(compiler, sequence).into(),
        Kind::Loop(each) => r#loop::Loop::compile(compiler, each).into(),
        Kind::Repeat(repeat) => repeat::Repeat::compile(compiler, repeat).into(),
        Kind::Wait(wait) => wait::Wait::compile(compiler, wait).into(),
        Kind::Receive(receive) => pick::Pick::compile_receive(compiler, receive).into(),
        Kind::Pick(pick) => pick::Pick::compile(compiler, pick).into(),
        Kind::Reply(reply) => reply::Reply::compile(compiler, reply).into(),
        Kind::Exit(exit) => exit::Exit::compile(compiler, exit).into(),
        Kind::Try(attempt) => r#try::Try::compile(compiler, attempt).into(),
        Kind::Transaction(steps) => transaction::Transaction::compile(compiler, steps).into(),
        Kind::Throw(throw) => throw::Throw::compile(compiler, throw).into(),
        Kind::Compensate(compensate) => undo::Compensate::compile(compiler, compensate).into(),
        Kind::Script(script) => script::Script::compile(compiler, script),
        Kind::Stream(stream) => stream::Stream::compile(compiler, stream).into(),
        Kind::Emit(emit) => stream::emit::Emit::compile(compiler, emit).into(),
        Kind::Control(_) => {
            compiler.report.add(
                Code::Misplaced,
                step.span,
                "a `control` can only be a component of a `stream`",
            );
            Block::new(Vec::new()).into()
        }
        Kind::Scope(scope) => scope::Scope::compile(compiler, step, scope).into(),
        Kind::States(states) => states::States::compile(compiler, states).into(),
        Kind::Parallel(parallel) => parallel::Parallel::compile(compiler, parallel).into(),
        Kind::Stages(stages) => stages::Stages::compile(compiler, stages).into(),
    }
}
