//! A host for one run, with a clock of its own and scripted services.
//!
//! It checks the protocol as it goes: a run that hangs, or ends with a call or a session open, fails the test.

use std::sync::atomic::{AtomicU64, Ordering};

use weir_engine::{
    Call, CallId, Effect, Ending, Event, Moment, Program, Run, Signal, Start, StepEnded, Turn, Watch, Workers,
};
use weir_value::{Duration, Fault, Object, Result, Shelf, Time, Value};

use crate::dice::Dice;
use crate::sessions::{self, Files, Sessions};

/// What one share of computing takes. Nothing else but waiting takes any time.
const SLICE: Duration = Duration::from_millis(1);
const MOST_TURNS: usize = 100_000;

pub(crate) struct Answer {
    pub after: Duration,
    pub result: Result<Object>,
}

/// Gives the answer to a call. It is told how many calls came before.
pub(crate) type Script<'s> = &'s dyn Fn(&Call, usize) -> Answer;

/// Answers as the call's own inputs ask.
pub(crate) fn as_asked(call: &Call, _: usize) -> Answer {
    if let Some(session) = &call.session {
        return sessions::answer(call, session);
    }
    let input = |name| call.input.get(name).unwrap_or(Value::NULL);
    let result = match input("fail").to_text().unwrap() {
        code if code.is_empty() => Ok(Object::from_iter([("said", input("say"))])),
        code => Err(Fault::new(code, "as asked")),
    };
    Answer { after: input("takes").to_duration().unwrap_or_default(), result }
}

#[derive(Clone)]
pub(crate) struct Sim<'s> {
    pub program: &'s Program,
    pub input: Value,
    pub script: Script<'s>,
    /// Decides the run's randomness, and the order of answers that are due together.
    pub seed: u64,
    pub cancel_at: Option<Duration>,
    /// In the order of their times. A run that waits for nothing but another signal gets that a day later.
    pub signals: Vec<(Duration, Signal)>,
    pub tracing: bool,
    pub is_durable: bool,
    /// Whether to save and load the run after every event and every turn.
    pub reloads: bool,
    pub workers: Option<&'s dyn Workers>,
}

/// All that a run did. Times count from its start, which is the start of 1970.
#[derive(Debug, PartialEq)]
pub(crate) struct Record {
    pub ending: Ending,
    pub took: Duration,
    pub effects: Vec<(Duration, Effect)>,
    pub files: Files,
}

/// Runs the last task first, so that whatever relies on their order shows.
struct Backwards;

impl Workers for Backwards {
    fn run_all(&self, tasks: Vec<Box<dyn FnOnce() + Send + '_>>) {
        tasks.into_iter().rev().for_each(|task| task());
    }
}

impl<'s> Sim<'s> {
    pub(crate) fn new(program: &'s Program) -> Self {
        let input = Object::new().into();
        Self {
            program,
            input,
            script: &as_asked,
            seed: 0,
            cancel_at: None,
            signals: Vec::new(),
            tracing: true,
            is_durable: false,
            reloads: false,
            workers: None,
        }
    }

    /// Lets streams take the fast path, which a traced run never does.
    pub(crate) fn in_bulk(&self) -> Self {
        Self { tracing: false, workers: Some(&Backwards), ..self.clone() }
    }

    pub(crate) fn run(&self) -> Record {
        let (input, tracing) = (self.input.clone(), self.tracing);
        let host = Host {
            sim: self,
            run: Run::new(
                self.program,
                Start { id: "run-1".into(), input, tracing, is_durable: self.is_durable, ..Start::default() },
            ),
            signals: self.signals.iter().rev().cloned().collect(),
            clock: Clock { microseconds: AtomicU64::default(), cancel_at: self.cancel_at },
            dice: Dice(self.seed),
            pending: Vec::new(),
            calls_started: 0,
            cancel_at: self.cancel_at,
            effects: Vec::new(),
            sessions: Sessions::default(),
        };
        host.finish()
    }

    /// Also runs with a reload after every event, which must change nothing.
    pub(crate) fn run_with_and_without_reloads(&self) -> Record {
        let (steady, reloaded) = (self.run(), Self { reloads: true, ..self.clone() }.run());
        // As text, since equality overlooks the order of an object's members.
        assert_eq!(format!("{steady:?}"), format!("{reloaded:?}"));
        steady
    }
}

impl Record {
    pub(crate) fn trace(&self) -> impl Iterator<Item = &StepEnded> {
        self.effects.iter().filter_map(|(_, effect)| match effect {
            Effect::Trace(step) => Some(step),
            _ => None,
        })
    }

    pub(crate) fn calls(&self) -> impl Iterator<Item = &Call> {
        self.effects.iter().filter_map(|(_, effect)| match effect {
            Effect::StartCall(call) => Some(call),
            _ => None,
        })
    }
}

struct Clock {
    microseconds: AtomicU64,
    cancel_at: Option<Duration>,
}

impl Clock {
    fn elapsed(&self) -> Duration {
        Duration::from_micros(self.microseconds.load(Ordering::Relaxed))
    }

    fn advance_to(&self, elapsed: Duration) {
        self.microseconds.fetch_max(elapsed.as_micros() as u64, Ordering::Relaxed);
    }

    fn time(&self) -> Time {
        Time::default().after(self.elapsed())
    }
}

impl Watch for Clock {
    /// The engine looks once for each share of a long computation.
    fn now(&self) -> Time {
        self.advance_to(self.elapsed() + SLICE);
        self.time()
    }

    fn is_cancel_requested(&self) -> bool {
        self.cancel_at.is_some_and(|at| at <= self.elapsed())
    }
}

struct Pending {
    call: CallId,
    due: Duration,
    result: Result<Object>,
    /// Its answer is delivered all the same, as one that races the cancellation would be.
    is_cancelled: bool,
}

struct Host<'s> {
    sim: &'s Sim<'s>,
    run: Run,
    clock: Clock,
    dice: Dice,
    pending: Vec<Pending>,
    calls_started: usize,
    /// `None` once the cancellation has been delivered.
    cancel_at: Option<Duration>,
    effects: Vec<(Duration, Effect)>,
    sessions: Sessions,
    /// The next is last.
    signals: Vec<(Duration, Signal)>,
}

impl Host<'_> {
    fn finish(mut self) -> Record {
        for _ in 0..MOST_TURNS {
            let now = self.clock.elapsed();
            if let Some(event) = self.event_due(now) {
                self.act(|run, program, _, effects| run.deliver(program, event, effects));
            }
            let (seed, workers) = (self.dice.roll().into(), self.sim.workers);
            let turn = self.act(|run, program, watch, effects| {
                run.turn(program, Moment { now: watch.time(), seed, watch, workers }, effects)
            });
            let next = match turn {
                Turn::Ended(ending) => {
                    assert!(!self.has_open_calls(), "the run ended, and left a call open");
                    assert!(self.sessions.are_all_closed(), "the run ended, and left a session open");
                    let (took, files) = (self.clock.elapsed(), self.sessions.published);
                    return Record { ending, took, effects: self.effects, files };
                }
                Turn::GaveWay => now + SLICE,
                Turn::Waiting { until } => {
                    if until.is_none() && !self.has_open_calls() && self.signals.is_empty() {
                        let name = self.run.awaited_signals().next().expect("the run waits, but for nothing");
                        let signal = Signal::new(name.clone(), "late".into());
                        self.signals.push((now + Duration::from_hours(24), signal));
                    }
                    let timer = until.map(|until| until.since(Time::default()));
                    let answers = self.pending.iter().map(|pending| pending.due);
                    answers
                        .chain(self.signals.last().map(|(at, _)| *at))
                        .chain(timer)
                        .chain(self.cancel_at)
                        .min()
                        .unwrap()
                }
            };
            self.clock.advance_to(next);
        }
        panic!("the run has not ended after {MOST_TURNS} turns");
    }

    fn has_open_calls(&self) -> bool {
        self.pending.iter().any(|pending| !pending.is_cancelled)
    }

    fn event_due(&mut self, now: Duration) -> Option<Event> {
        if self.cancel_at.take_if(|at| *at <= now).is_some() {
            return Some(Event::CancelRequested);
        }
        if let Some((_, signal)) = self.signals.pop_if(|(at, _)| *at <= now) {
            return Some(Event::Signalled(signal));
        }
        let due: Vec<_> = (0..self.pending.len()).filter(|&index| self.pending[index].due <= now).collect();
        let Pending { call, result, .. } =
            (!due.is_empty()).then(|| self.pending.remove(self.dice.pick(&due)))?;
        Some(Event::CallFinished(call, result))
    }

    fn act<T>(&mut self, act: impl FnOnce(&mut Run, &Program, &Clock, &mut Vec<Effect>) -> T) -> T {
        let (program, mut effects) = (self.sim.program, Vec::new());
        let result = act(&mut self.run, program, &self.clock, &mut effects);
        if self.sim.reloads {
            let saved = self.run.save(program, &mut Shelf::default());
            self.run = Run::load(program, &saved.root, saved.pieces).unwrap().0;
        }
        effects.into_iter().for_each(|effect| self.carry_out(effect));
        result
    }

    fn carry_out(&mut self, effect: Effect) {
        let now = self.clock.elapsed();
        match &effect {
            Effect::StartCall(call) => {
                let Answer { after, result } = (self.sim.script)(call, self.calls_started);
                self.calls_started += 1;
                self.sessions.obey(call, result.is_ok());
                self.pending.push(Pending { call: call.id, due: now + after, result, is_cancelled: false });
            }
            Effect::CancelCall(call) => {
                let open = self.pending.iter_mut().find(|open| open.call == *call && !open.is_cancelled);
                open.expect("only an open call is cancelled").is_cancelled = true;
            }
            Effect::CloseSession(session) => self.sessions.close(*session),
            _ => {}
        }
        self.effects.push((now, effect));
    }
}
