//! Steps in order: any list of steps, and the `sequence` step.

use serde::{Deserialize, Serialize};
use weir_model::step::{self, ExitOn};

use super::Progress;
use crate::Failure;
use crate::compile::{Compiler, LinkRef};
use crate::program::NodeId;
use crate::run::{Attempt, Exit, Machine, Next, Outcome};

/// Its progress is the position of the next step.
#[derive(Debug)]
pub(crate) struct Block(pub Vec<NodeId>);

impl Block {
    pub(crate) fn new(steps: Vec<NodeId>) -> Self {
        Self(steps)
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        self.resume(machine, 0, Outcome::Done)
    }

    #[inline]
    pub(super) fn resume(&self, machine: &mut Machine<'_>, next: usize, outcome: Outcome) -> Attempt {
        if !outcome.is_good() {
            return Ok(Next::End(outcome));
        }
        for (after, &step) in (next + 1..).zip(&self.0[next..]) {
            match machine.try_at_once(step) {
                Some(done) => _ = done?,
                None if after == self.0.len() => return Ok(Next::Start(step)),
                None => return machine.enter(Progress::Block(after), step),
            }
        }
        Ok(Next::DONE)
    }

    pub(super) fn do_at_once(&self, machine: &mut Machine<'_>) -> Attempt<()> {
        self.0.iter().try_for_each(|&step| machine.do_at_once(step).map(drop))
    }
}

#[derive(Debug)]
pub(crate) struct Sequence {
    exit_on: ExitOn,
    /// Each with the links that leave it.
    steps: Vec<(NodeId, Vec<LinkRef>)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Position {
    next: usize,
    last_failure: Option<Failure>,
}

impl Sequence {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, sequence: &step::Sequence) -> Self {
        let compile = |compiler: &mut Compiler<'_, '_>| {
            let steps = sequence.steps.iter().enumerate();
            steps
                .map(|(index, step)| {
                    compiler
                        .with_links_leaving(|compiler| compiler.step(format_args!("steps[{index}]"), step))
                })
                .collect()
        };
        let steps = compiler.inside(|within| within.a_parent = true, compile);
        Self { exit_on: sequence.exit_on, steps }
    }

    pub(super) fn ends_on_failure(&self) -> bool {
        self.exit_on == ExitOn::Failure
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        self.resume(machine, Position { next: 0, last_failure: None }, Outcome::Skipped)
    }

    pub(super) fn resume(&self, machine: &mut Machine<'_>, position: Position, outcome: Outcome) -> Attempt {
        let Position { next, mut last_failure } = position;
        match (outcome, self.exit_on) {
            (Outcome::Done, ExitOn::Success) => return Ok(Next::DONE),
            (Outcome::Done | Outcome::Skipped, _) => {}
            (Outcome::Failed(failure), ExitOn::Success | ExitOn::Done) => {
                last_failure = (self.exit_on == ExitOn::Success).then_some(failure);
                // With no step left to try, the failure has not been stopped.
                if last_failure.is_none() || next < self.steps.len() {
                    machine.kill_links(&self.steps[next - 1].1);
                }
            }
            (outcome, _) => return Ok(end_parent(outcome)),
        }
        match self.steps.get(next) {
            Some(&(step, _)) => {
                machine.enter(Progress::Sequence(Position { next: next + 1, last_failure }), step)
            }
            None => Ok(Next::End(Outcome::of_exit(last_failure))),
        }
    }
}

/// Ends a step that an `exit` from `parent` leaves.
pub(super) fn end_parent(outcome: Outcome) -> Next {
    Next::End(match outcome {
        Outcome::Exited(Exit::Parent(failure)) => Outcome::of_exit(failure),
        outcome => outcome.of_container(),
    })
}
