//! Runs one fiber until it waits, and is what an operation acts through.

use std::cell::Cell;

use weir_expr::Update;
use weir_model::Span;
use weir_value::{Duration, Fault, Key, Object, Text, Time, Value};

use super::fiber::{Fiber, FiberId};
use super::{Frame, Next, Outcome, Run, ScopeId, ScopeKind, Timer, Wait};
use crate::compile::{Cast, Formula, Setting, Target};
use crate::program::{NodeId, Site};
use crate::steps::Progress;
use crate::{Effect, Failure, Moment, Program};

/// The work after which a fiber gives way, in units of about one step: a millisecond or so.
pub(super) const SLICE: u64 = 50_000;

/// What an operation does next, unless it fails.
pub(crate) type Attempt<T = Next> = Result<T, Failure>;

/// What all fibers share during one turn.
pub(super) struct Surroundings<'t> {
    pub program: &'t Program,
    pub moment: Moment<'t>,
    pub random_draws: Cell<u64>,
    work: Cell<u64>,
}

impl<'t> Surroundings<'t> {
    pub(super) fn new(program: &'t Program, moment: Moment<'t>) -> Self {
        Self { program, moment, random_draws: Cell::new(0), work: Cell::new(0) }
    }

    pub(super) fn work(&self) -> u64 {
        self.work.get()
    }
}

pub(super) enum Pause {
    Waiting,
    SliceUsed,
    Interrupted(Interruption),
    Ended(Outcome),
}

/// Why a long computation was abandoned.
#[derive(Debug, Clone, Copy)]
pub(super) enum Interruption {
    Deadline(Time),
    Cancel,
}

pub(crate) struct Machine<'t> {
    pub program: &'t Program,
    pub(super) surroundings: &'t Surroundings<'t>,
    pub(super) run: &'t mut Run,
    pub(super) id: FiberId,
    pub fiber: &'t mut Fiber,
    pub effects: &'t mut Vec<Effect>,
    /// The node whose operation is acting.
    pub(super) here: NodeId,
    /// A durable run's history leaves out what streams do for each message.
    pub(super) is_tracing: bool,
    /// For the report of the step that is ending.
    pub(super) details: Option<Object>,
    pub(super) work: Cell<u64>,
    pub(super) interruption: Cell<Option<Interruption>>,
}

impl<'t> Machine<'t> {
    pub(super) fn new(
        surroundings: &'t Surroundings<'t>,
        run: &'t mut Run,
        id: FiberId,
        fiber: &'t mut Fiber,
        effects: &'t mut Vec<Effect>,
    ) -> Self {
        let (program, work, interruption) = (surroundings.program, Cell::new(1), Cell::new(None));
        let is_tracing = run.tracing || (run.is_durable && !fiber.is_in_stream);
        Self {
            program,
            surroundings,
            run,
            id,
            fiber,
            effects,
            here: NodeId(0),
            is_tracing,
            details: None,
            work,
            interruption,
        }
    }

    pub(super) fn run(mut self) -> Pause {
        let next = std::mem::replace(&mut self.fiber.next, Next::DONE);
        let pause = self.advance(next);
        self.surroundings.work.update(|work| work + self.work.get());
        pause
    }

    /// Unless the fiber has ended, what it is to do next is stored in it.
    pub(super) fn advance(&mut self, mut next: Next) -> Pause {
        let pause = loop {
            let attempt = match next {
                Next::Start(_) if self.work.get() > SLICE => break Pause::SliceUsed,
                Next::Start(node) => self.start(node),
                Next::End(outcome) => match self.fiber.frames.pop() {
                    Some(frame) => self.resume(frame, outcome),
                    None => return Pause::Ended(outcome),
                },
                Next::Wait(wait) if self.fiber.is_stopping() && self.run.abandon(wait, self.effects) => {
                    Ok(Next::End(Outcome::Cancelled))
                }
                Next::Wait(_) => break Pause::Waiting,
            };
            next = attempt.unwrap_or_else(|failure| Next::End(Outcome::Failed(failure)));
            if let Some(interruption) = self.interruption.get() {
                // The abandoned computation has not failed. A handler about to start will be stopped anyway.
                if let Next::End(outcome) = &mut next {
                    *outcome = Outcome::Cancelled;
                }
                break Pause::Interrupted(interruption);
            }
        };
        self.fiber.next = next;
        pause
    }

    #[inline(always)]
    fn start(&mut self, id: NodeId) -> Attempt {
        self.work.update(|work| work + 1);
        self.here = id;
        let node = &self.program[id];
        let is_stopping = self.fiber.is_stopping();
        // The branches of a fork all start together, so even one that is stopped at once has started.
        if self.is_tracing && node.is_traced && (!is_stopping || self.fiber.frames.is_empty()) {
            self.push(Progress::Traced(self.run.now, self.pipeline_for_history()));
            if self.is_to_pause() {
                self.push(Progress::Paused);
                return Ok(Next::Wait(Wait::Pause));
            }
        }
        if is_stopping { Ok(Next::End(Outcome::Cancelled)) } else { node.op.start(self) }
    }

    #[inline(always)]
    fn resume(&mut self, Frame { node, progress }: Frame, outcome: Outcome) -> Attempt {
        self.here = node;
        match progress {
            Progress::Shielded | Progress::Considering(_) => {}
            Progress::Traced(started, input) => {
                self.trace(started, input, &outcome);
                outcome.failure().into_iter().for_each(|failure| self.note_setback(failure));
            }
            Progress::Paused => return self.end_pause(),
            Progress::Scoped(outer) => self.leave_scope(outer),
            Progress::Draining(verdict) => return Ok(self.drained(*verdict)),
            Progress::Committing(id, held) => {
                self.fiber.result = Value::Null;
                return Ok(self.close_transaction(id, if outcome.is_good() { *held } else { outcome }));
            }
            Progress::Compensating(compensation) => {
                return Ok(self.continue_compensation(*compensation, outcome));
            }
            own => return self.program[node].op.resume(self, own, outcome),
        }
        Ok(Next::End(outcome))
    }
}

/// Control.
impl<'t> Machine<'t> {
    pub(crate) fn site(&self) -> &'t Site {
        &self.program[self.here].site
    }

    /// Acts on behalf of `node`, so that errors point there.
    #[inline(always)]
    pub(crate) fn at<T>(&mut self, node: NodeId, act: impl FnOnce(&mut Self) -> T) -> T {
        let here = std::mem::replace(&mut self.here, node);
        let result = act(self);
        self.here = here;
        result
    }

    /// Evaluates as if a frame with `progress` were on the stack.
    pub(crate) fn with_frame<T>(&mut self, progress: Progress, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        self.push(progress);
        let result = evaluate(self);
        self.fiber.frames.pop();
        result
    }

    /// Has the current operation resumed with `progress`, when what follows has ended.
    #[inline]
    pub(crate) fn push(&mut self, progress: Progress) {
        self.fiber.frames.push(Frame { node: self.here, progress });
    }

    /// Starts `child`, and has the current operation resumed with `progress` afterwards.
    #[inline]
    pub(crate) fn enter(&mut self, progress: Progress, child: NodeId) -> Attempt {
        self.push(progress);
        Ok(Next::Start(child))
    }

    pub(crate) fn now(&self) -> Time {
        self.run.now
    }

    pub(crate) fn start_timer(&mut self, at: Time) -> Timer {
        let timer = Timer { at, serial: self.run.next_serial(), fiber: self.id };
        self.run.timers.insert(timer);
        timer
    }

    pub(crate) fn stop_timer(&mut self, timer: Timer) {
        self.run.timers.remove(&timer);
    }

    pub(crate) fn has_fired(&self, timer: Timer) -> bool {
        !self.run.timers.contains(&timer)
    }

    pub(crate) fn sleep(&mut self, duration: Duration) -> Next {
        if duration.is_zero() {
            Next::DONE
        } else {
            Next::Wait(Wait::Timer(self.start_timer(self.now().after(duration))))
        }
    }

    pub(crate) fn request_commit(&mut self) {
        self.effects.extend(self.run.is_durable.then_some(Effect::Commit));
    }

    /// Has a durable run committed before the fiber starts another step.
    pub(crate) fn checkpoint(&mut self) {
        self.request_commit();
        if self.run.is_durable {
            self.work.update(|work| work.max(SLICE + 1));
        }
    }

    /// Counts work that no step or expression did. Says whether it is time to give way.
    pub(crate) fn account_for(&self, work: u64) -> bool {
        self.work.update(|before| before + work);
        self.work.get() > SLICE
    }

    /// A failure of the current step as a whole.
    #[cold]
    pub(crate) fn fail(&self, fault: Fault) -> Failure {
        self.fail_at(fault, Span::default())
    }

    #[cold]
    pub(crate) fn fail_at(&self, fault: Fault, part: Span) -> Failure {
        Failure::new(fault, self.site().place.narrowed(part))
    }
}

/// Data.
impl Machine<'_> {
    #[inline(always)]
    pub(crate) fn evaluate(&self, formula: &Formula) -> Attempt<Value> {
        formula.expr.evaluate(self).map_err(|fault| self.fail_at(fault, formula.span))
    }

    #[inline]
    pub(crate) fn test(&self, formula: &Formula) -> Attempt<bool> {
        formula.expr.test(self).map_err(|fault| self.fail_at(fault, formula.span))
    }

    /// What goes with the first condition that holds.
    #[inline]
    pub(crate) fn first_true<T: Copy>(&self, choices: &[(Formula, T)]) -> Attempt<Option<T>> {
        for (condition, choice) in choices {
            if self.test(condition)? {
                return Ok(Some(*choice));
            }
        }
        Ok(None)
    }

    /// Tests with `failure` as `$$.error`.
    pub(crate) fn test_about(&mut self, formula: &Formula, failure: &Failure) -> Attempt<bool> {
        self.with_frame(Progress::Considering(failure.clone()), |machine| machine.test(formula))
    }

    pub(crate) fn evaluate_members(&self, members: &[(Text, Formula)]) -> Attempt<Object> {
        members.iter().map(|(name, value)| Ok((name, self.evaluate(value)?))).collect()
    }

    pub(crate) fn text(&self, formula: &Formula) -> Attempt<Text> {
        self.evaluate(formula)?.to_text().map_err(|fault| self.fail_at(fault, formula.span))
    }

    #[inline]
    pub(crate) fn setting<T: Cast>(&self, setting: &Setting<T>) -> Attempt<T> {
        match setting {
            Setting::Fixed(fixed) => Ok(*fixed),
            Setting::Computed(formula) => {
                T::cast(&self.evaluate(formula)?).map_err(|fault| self.fail_at(fault, formula.span))
            }
        }
    }

    pub(crate) fn optional_setting<T: Cast>(&self, setting: &Option<Setting<T>>) -> Attempt<Option<T>> {
        setting.as_ref().map(|setting| self.setting(setting)).transpose()
    }

    #[inline(always)]
    pub(crate) fn write(&mut self, target: &Target, update: impl Into<Update>) -> Attempt<()> {
        let written = self.run.scopes.write(self.fiber.scope, &target.path, update.into());
        written.map_err(|fault| self.fail_at(fault, target.span))
    }

    pub(crate) fn write_name(&mut self, name: Text, value: Value) -> Attempt<()> {
        self.run
            .scopes
            .write(self.fiber.scope, &[Key::Member(name)], value.into())
            .map_err(|fault| self.fail(fault))
    }

    /// The variable or member that `target` is or lies in; or else the pipeline.
    pub(crate) fn root_of(&self, target: &Target) -> Option<&Value> {
        match target.name() {
            Some(name) => self.run.scopes.read(self.fiber.scope, name),
            None => Some(self.bare_pipeline()),
        }
    }

    pub(crate) fn remove(&mut self, path: &[Key]) {
        self.run.scopes.remove(self.fiber.scope, path);
    }

    /// The pipeline itself, without the loop items that `$` adds.
    pub(crate) fn bare_pipeline(&self) -> &Value {
        self.run.scopes.bare_pipeline(self.fiber.scope)
    }

    /// Makes `scope` the current one, until what follows has ended. Takes over the caller's hold on it.
    pub(super) fn use_scope(&mut self, scope: ScopeId) {
        let outer = std::mem::replace(&mut self.fiber.scope, scope);
        self.push(Progress::Scoped(outer));
    }

    /// Puts `variables` in front of the current ones, until what follows has ended.
    pub(crate) fn open_scope(&mut self, kind: ScopeKind, variables: Object) {
        let scope = self.run.scopes.open(kind, variables.into(), self.fiber.scope);
        self.use_scope(scope);
    }

    /// As [`open_scope`](Self::open_scope), for an operation that acts in the scope itself, and so has to
    /// leave it itself. Gives the scope to return to.
    pub(crate) fn enter_scope(&mut self, kind: ScopeKind, variables: Value) -> ScopeId {
        let scope = self.run.scopes.open(kind, variables, self.fiber.scope);
        std::mem::replace(&mut self.fiber.scope, scope)
    }

    pub(crate) fn leave_scope(&mut self, outer: ScopeId) {
        self.run.scopes.release(std::mem::replace(&mut self.fiber.scope, outer));
    }

    /// Changes to the pipeline of a called flow, until what follows has ended.
    pub(crate) fn open_pipeline(&mut self, input: Value, keeps_input: bool, depth: u32) {
        let scope = self.run.scopes.open_pipeline(input, keeps_input, depth);
        self.use_scope(scope);
    }

    pub(crate) fn next_call_depth(&self) -> Attempt<u32> {
        let depth = self.run.scopes.call_depth(self.fiber.scope) + 1;
        if depth > crate::limits::CALL_DEPTH {
            let message = weir_value::text!("flows call each other deeper than the limit of {}", depth - 1);
            return Err(self.fail(Fault::too_large(message)));
        }
        Ok(depth)
    }
}
