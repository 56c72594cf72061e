//! A host for one run, whose clock jumps to whatever happens next.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering};

use weir_engine::{
    CallId, Effect, Ending, Event, Moment, Reply, Run, Signal, StandIns, Start, StepStatus, Subscription,
    Turn, Watch,
};
use weir_value::{Duration, Object, Result, Text, Time, Value, text};

use crate::case::Sending;
use crate::mock::Made;
use crate::partners::Partners;
use crate::sandbox::Sandbox;
use crate::verdict::Halt;
use crate::{Case, Problem, World};

/// The turns and the ends of steps after which a run is taken to be endless.
const EVENTS: u64 = 1_000_000;
/// Likewise the shares of one computation. Each counts as a millisecond, so that a `timeout` can end it.
const SHARES: u64 = 20_000;

/// All that a run has done.
#[derive(Default)]
pub(crate) struct Outcome {
    /// `None` if it is still waiting.
    pub ending: Option<Ending>,
    /// Why it could not go on.
    pub halt: Option<Halt>,
    pub awaited_signals: Vec<Text>,
    pub took: Duration,
    /// By position in [`Steps`](crate::steps::Steps), in the order of their ends.
    pub steps: Vec<(usize, StepStatus)>,
    /// Those of them that have run. One that was cancelled before it had done anything has not.
    pub path: Vec<usize>,
    pub calls: Vec<Made>,
    pub replies: Vec<Reply>,
    pub state: Object,
}

struct Rehearsal<'c> {
    case: &'c Case,
    run: Run,
    now: Time,
    seed: u64,
    events: u64,
    partners: Partners<'c>,
    /// By when they are due, and then in the order of their calls.
    answers: BTreeMap<(Time, CallId), Result<Object>>,
    unsent: Vec<&'c Sending>,
    subscriptions: BTreeMap<u64, Subscription>,
    cancel_at: Option<Time>,
    /// The steps that have made a call, or have run.
    active: BTreeSet<usize>,
    outcome: Outcome,
}

/// The same `seed` gives the same id and the same random values.
pub(crate) fn rehearse(case: &Case, world: &World, sandbox: Option<&Sandbox>, seed: u64) -> Outcome {
    let id = text!("00000000-0000-7000-8000-{seed:012}");
    let partners = match Partners::new(case, world, id.clone(), sandbox) {
        Ok(partners) => partners,
        Err(error) => {
            return Outcome { halt: Some(Problem::new(text!("{error}")).into()), ..Outcome::default() };
        }
    };
    let mut run = Run::new(&case.program, Start { id, tracing: true, ..case.start.clone() });
    let mut stand_ins = StandIns::default();
    case.mocks.iter().for_each(|mock| mock.selector.add_to(&mut stand_ins, &case.steps));
    run.stand_in_for(stand_ins);
    let now = case.start.now;
    let mut rehearsal = Rehearsal {
        case,
        run,
        now,
        seed,
        events: 0,
        partners,
        answers: BTreeMap::new(),
        unsent: case.signals.iter().collect(),
        subscriptions: BTreeMap::new(),
        cancel_at: case.cancel_after.map(|after| now.after(after)),
        active: BTreeSet::new(),
        outcome: Outcome::default(),
    };
    let (ending, halt) = rehearsal.finish().map_or_else(|halt| (None, Some(halt)), |ending| (ending, None));
    Outcome {
        ending,
        halt,
        awaited_signals: rehearsal.run.awaited_signals().cloned().collect(),
        took: rehearsal.now.since(now),
        calls: std::mem::take(&mut rehearsal.partners.calls),
        state: rehearsal.partners.state.clone(),
        ..rehearsal.outcome
    }
}

impl Rehearsal<'_> {
    fn finish(&mut self) -> Result<Option<Ending>, Halt> {
        let (program, mut effects) = (&*self.case.program, Vec::new());
        let stop_at = self.case.stop_after.map(|after| self.now.after(after));
        loop {
            self.events += 1;
            let watch = Stopwatch { started: self.now, shares: AtomicU64::new(0) };
            let seed = u128::from(self.seed) << u64::BITS | u128::from(self.events);
            let turn = self.run.turn(
                program,
                Moment { now: self.now, seed, watch: &watch, workers: None },
                &mut effects,
            );
            effects.drain(..).try_for_each(|effect| self.carry_out(effect))?;
            if self.events > EVENTS || watch.is_cancel_requested() {
                let problem = Problem::new("the run does not seem to end");
                return Err(problem.hint("if it is meant to go on, give the case a `stopAfter`").into());
            }
            let timer = match turn {
                Turn::Ended(ending) => return Ok(Some(ending)),
                Turn::GaveWay => continue,
                Turn::Waiting { until } => until,
            };
            let mut event = self.due_event().or_else(|| self.awaited_signal());
            if event.is_none() {
                let next = self.next_time().into_iter().chain(timer).min();
                let Some(next) = next.filter(|&next| stop_at.is_none_or(|stop| next <= stop)) else {
                    self.now = stop_at.unwrap_or(self.now);
                    return Ok(None);
                };
                self.now = next;
                event = self.due_event();
            }
            event.into_iter().for_each(|event| self.run.deliver(program, event, &mut effects));
        }
    }

    fn time_of(&self, signal: &Sending) -> Option<Time> {
        signal.after.map(|after| self.case.start.now.after(after))
    }

    fn next_time(&self) -> Option<Time> {
        let signals =
            self.unsent.iter().filter_map(|signal| self.time_of(signal)).filter(|&at| at > self.now);
        signals.chain(self.answers.keys().next().map(|(at, _)| *at)).chain(self.cancel_at).min()
    }

    fn due_event(&mut self) -> Option<Event> {
        let now = self.now;
        if let Some(first) = self.answers.first_entry().filter(|first| first.key().0 <= now) {
            let ((_, call), result) = first.remove_entry();
            return Some(Event::CallFinished(call, result));
        }
        let signal = self.send(|this, signal| this.time_of(signal).is_some_and(|at| at <= now));
        signal.or_else(|| self.cancel_at.take_if(|at| *at <= now).map(|_| Event::CancelRequested))
    }

    fn awaited_signal(&mut self) -> Option<Event> {
        self.send(|this, signal| {
            signal.after.is_none() && this.run.awaited_signals().any(|name| *name == signal.name)
        })
    }

    /// The first signal that is ready. One with a key is kept until a step waits under that key.
    fn send(&mut self, is_ready: impl Fn(&Self, &Sending) -> bool) -> Option<Event> {
        let subscription = |signal: &Sending| {
            let mut open = self.subscriptions.values();
            open.find(|open| open.signal == signal.name && Some(&open.key) == signal.key.as_ref())
                .map(|open| open.number)
        };
        let can_go = |signal: &&Sending| {
            is_ready(self, signal) && (signal.key.is_none() || subscription(signal).is_some())
        };
        let position = self.unsent.iter().position(can_go)?;
        let subscription = subscription(self.unsent[position]);
        let Sending { name, data, .. } = self.unsent.remove(position);
        let request = Some(text!("request {}", self.unsent.len()));
        Some(Event::Signalled(Signal {
            subscription,
            request,
            ..Signal::new(name.clone(), Value::clone(data))
        }))
    }

    fn carry_out(&mut self, effect: Effect) -> Result<(), Halt> {
        match effect {
            Effect::StartCall(call) => {
                let id = call.id;
                self.active.extend(
                    call.step.as_ref().and_then(|step| self.case.steps.position(&step.flow, &step.path)),
                );
                let response = self.partners.respond(call, self.now)?;
                self.answers.extend(response.map(|(after, result)| ((self.now.after(after), id), result)));
            }
            // The run ignores the answer, if one is still to come.
            Effect::CancelCall(_) | Effect::Commit => {}
            Effect::CloseSession(session) => self.partners.close_session(session),
            Effect::Subscribe(subscription) => {
                _ = self.subscriptions.insert(subscription.number, subscription)
            }
            Effect::Unsubscribe(number) => _ = self.subscriptions.remove(&number),
            Effect::Reply(reply) => self.outcome.replies.push(reply),
            Effect::Log { flow, message } => self.partners.log(flow, message),
            Effect::ReportCleanupFailure(failure) => {
                self.partners
                    .log(failure.place().flow.clone(), text!("error during cleanup: {}", failure.fault()));
            }
            Effect::Trace(step) => {
                self.events += 1;
                let position = self.case.steps.position(&step.place.flow, &step.place.path);
                position.into_iter().for_each(|position| self.note_end(position, step.status));
            }
        }
        Ok(())
    }

    fn note_end(&mut self, step: usize, status: StepStatus) {
        let steps = &self.case.steps.all;
        let has_run = match status {
            StepStatus::Succeeded | StepStatus::Failed => true,
            StepStatus::Cancelled => self.active.iter().any(|&inner| steps[step].holds(&steps[inner])),
            StepStatus::Skipped => false,
        };
        self.outcome.steps.push((step, status));
        self.outcome.path.extend(has_run.then_some(step));
        self.active.extend(has_run.then_some(step));
    }
}

struct Stopwatch {
    started: Time,
    shares: AtomicU64,
}

impl Watch for Stopwatch {
    fn now(&self) -> Time {
        self.started.after(Duration::from_millis(self.shares.fetch_add(1, Ordering::Relaxed) + 1))
    }

    fn is_cancel_requested(&self) -> bool {
        self.shares.load(Ordering::Relaxed) > SHARES
    }
}
