//! Runs steps that never wait, away from their run, so that several threads can do so at once.
//!
//! It is the same machine on a scratch run, which holds a copy of all that such steps can see.

use weir_expr::Env;
use weir_value::Value;

use super::fiber::{Fiber, FiberId};
use super::machine::{Interruption, Pause, Surroundings};
use super::{Frame, Machine, Next, Outcome, Run, ScopeKind};
use crate::program::NodeId;
use crate::steps::Progress;
use crate::{Effect, Moment, Program};

/// What one job leaves behind, besides its own result.
struct Traces {
    effects: Vec<Effect>,
    interruption: Option<Interruption>,
}

impl Machine<'_> {
    /// Whether the host lets steps be run in bulk. A trace wants each step in its place, so it does not.
    pub(crate) fn can_work_in_bulk(&self) -> bool {
        self.surroundings.moment.workers.is_some() && !self.run.tracing
    }

    /// Does `work` on each of `jobs`, on as many threads as the host has, and gives the results in order.
    pub(crate) fn in_bulk<J: Send, R: Send>(
        &mut self,
        jobs: Vec<J>,
        work: impl Fn(&mut Machine<'_>, J) -> R + Sync,
    ) -> Vec<R> {
        let (scratch, fiber) = self.scratch();
        let mut done: Vec<Option<(R, Traces)>> = jobs.iter().map(|_| None).collect();
        let tasks = jobs.into_iter().zip(&mut done).map(|(job, slot)| {
            let (program, moment) =
                (self.program, Moment { seed: self.random(), ..self.surroundings.moment });
            let (scratch, fiber, work) = (&scratch, &fiber, &work);
            let task = move || {
                *slot = Some(on_scratch(program, moment, scratch.clone(), fiber.clone(), |machine| {
                    work(machine, job)
                }))
            };
            Box::new(task) as Box<dyn FnOnce() + Send>
        });
        match self.surroundings.moment.workers {
            Some(workers) => workers.run_all(tasks.collect()),
            None => tasks.for_each(|task| task()),
        }
        let results = done.into_iter().flatten().map(|(result, traces)| {
            self.effects.extend(traces.effects);
            self.interruption.update(|earlier| earlier.or(traces.interruption));
            result
        });
        results.collect()
    }

    /// A run whose only fiber holds the frames that matter from outside, and a fiber to go below that.
    fn scratch(&self) -> (Run, Box<Fiber>) {
        let Run { id, started, trigger, request, .. } = &*self.run;
        let (id, trigger, request) = (id.clone(), trigger.clone(), request.clone());
        let mut run = Run { id, started: *started, trigger, request, ..Run::default() };
        run.now = self.run.now;
        let outer = self.run.scopes.copy_into(self.fiber.scope, &mut run.scopes);
        let mut around = Fiber::new(self.here, outer, None, Vec::new());
        let stops = self
            .enclosing_frames()
            .filter(|frame| matches!(frame.progress, Progress::Shielded | Progress::Timeout(_)));
        let error = self
            .handled_failure()
            .map(|failure| Frame { node: self.here, progress: Progress::Considering(failure.clone()) });
        around.frames = stops.cloned().chain(error).collect();
        around.frames.reverse();
        let parent = FiberId(run.fibers.insert(around));
        let scope = run.scopes.open(ScopeKind::Message, Value::Null, outer);
        (run, Fiber::new(self.here, scope, Some(parent), Vec::new()))
    }

    /// Only inside [`in_bulk`](Self::in_bulk): runs `node` with `message` as its pipeline.
    #[inline]
    pub(crate) fn work_on(&mut self, node: NodeId, message: &mut Value) -> Outcome {
        self.run.scopes.swap_variables(self.fiber.scope, message);
        let outcome = match self.program[node].is_instant {
            true => self.do_at_once(node).unwrap_or_else(Outcome::Failed),
            false => self.run_to_end(node),
        };
        self.run.scopes.swap_variables(self.fiber.scope, message);
        outcome
    }

    fn run_to_end(&mut self, node: NodeId) -> Outcome {
        let mut next = Next::Start(node);
        loop {
            match self.advance(next) {
                Pause::Ended(outcome) => return outcome,
                Pause::SliceUsed if self.check_watch().is_ok() => {
                    self.work.set(0);
                    next = std::mem::replace(&mut self.fiber.next, Next::DONE);
                }
                _ => return Outcome::Cancelled,
            }
        }
    }

    /// Whether a long computation has been abandoned, because the fiber is about to be stopped.
    #[inline]
    pub(crate) fn is_interrupted(&self) -> bool {
        self.interruption.get().is_some()
    }
}

fn on_scratch<R>(
    program: &Program,
    moment: Moment<'_>,
    mut run: Run,
    mut fiber: Box<Fiber>,
    work: impl FnOnce(&mut Machine<'_>) -> R,
) -> (R, Traces) {
    let (surroundings, mut effects) = (Surroundings::new(program, moment), Vec::new());
    let mut machine = Machine::new(&surroundings, &mut run, FiberId(1), &mut fiber, &mut effects);
    let (result, interruption) = (work(&mut machine), machine.interruption.get());
    (result, Traces { effects, interruption })
}
