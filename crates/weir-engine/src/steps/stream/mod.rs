//! The `stream` step.
//!
//! One fiber keeps the queues and the counts. Whenever it hears anything it pumps: each component
//! takes what it can, as far as those after it have room. A component's step runs in a child fiber for
//! each message or, if it never waits, [in bulk](bulk).

mod bulk;
mod compile;
mod control;
pub(super) mod emit;
mod graph;
mod hearing;
mod routing;
mod sink;
pub(super) mod source;
mod starting;
mod state;

pub(crate) use state::Flowing;
use weir_expr::Env;
use weir_model::Decode;
use weir_value::{Duration, Object, Projection, Text, Time, Value};

use self::control::Control;
use self::sink::Sink;
use self::state::{Station, Trail};
use super::Progress;
use crate::compile::{AtLeastOne, Setting, Target};
use crate::program::NodeId;
use crate::run::{Attempt, Machine, Mail, Next, Outcome, Wait};
use crate::{ComponentProgress, Effect};

#[derive(Debug)]
pub(crate) struct Stream {
    components: Vec<Component>,
    into: Option<Target>,
    /// Does nothing. Starting it lets the machine give way, or stop the stream.
    breather: NodeId,
}

#[derive(Debug)]
struct Component {
    name: Text,
    /// Its step. For a sink or a Control, only a place for traces and errors.
    node: NodeId,
    work: Work,
    must_finish: bool,
    batch: Option<Setting<AtLeastOne>>,
    concurrency: Option<Setting<AtLeastOne>>,
    /// The least time from one start to the next.
    spacing: Option<Duration>,
    wires: Vec<Wire>,
    error_wires: Vec<Wire>,
    /// It waits while one of these is full.
    slowed_by: Vec<usize>,
    is_entry: bool,
    /// Whether an error wire or a `failure` Control takes care of its errors.
    are_errors_handled: bool,
    /// The components that are run in one go with it: itself if it never waits, and those that follow.
    fused: Vec<usize>,
    /// With a `batch`: what could still send it more, from outside its cycle and from within.
    feeders: [Vec<usize>; 2],
}

#[derive(Debug)]
enum Work {
    Step {
        emits: bool,
        never_waits: bool,
    },
    /// With what its fused components need of a record, if that is not all.
    Source {
        decode: Decode,
        wanted: Option<Projection>,
    },
    Sink(Sink),
    Control(Control),
}

#[derive(Debug, Clone, Copy)]
struct Wire {
    to: usize,
    is_cyclic: bool,
    /// Every cycle has such a wire, on which a message's laps are counted.
    leads_back: bool,
}

/// A stream under way, with all that it acts through.
struct Pump<'a, 't> {
    components: &'a [Component],
    state: &'a mut Flowing,
    machine: &'a mut Machine<'t>,
    /// When a rate limit or a settling delay next runs out.
    alarm: Option<Time>,
}

enum Level {
    /// Nothing can move until something is heard.
    Still,
    /// More can move, after a breather.
    Moving,
    Drained,
}

impl Stream {
    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let stations = self
            .components
            .iter()
            .map(|component| Station::new(component, machine))
            .collect::<Attempt<_>>()?;
        let mut state = Box::new(Flowing { stations, ..Flowing::default() });
        let mut pump = Pump { components: &self.components, state: &mut state, machine, alarm: None };
        let pipeline = pump.machine.pipeline();
        for entry in (0..self.components.len()).filter(|&position| self.components[position].is_entry) {
            pump.receive(entry, pipeline.clone(), Trail::default().then(entry as u64));
        }
        self.resume(machine, state, Outcome::Done)
    }

    pub(super) fn resume(
        &self,
        machine: &mut Machine<'_>,
        mut state: Box<Flowing>,
        outcome: Outcome,
    ) -> Attempt {
        state.alarm.take().into_iter().for_each(|alarm| machine.stop_timer(alarm));
        if !outcome.is_good() || machine.fiber.is_stopping() {
            return Ok(self.end(machine, *state, Outcome::Cancelled));
        }
        let mut pump = Pump { components: &self.components, state: &mut state, machine, alarm: None };
        let (level, alarm) = (pump.run(), pump.alarm);
        match level {
            _ if machine.is_interrupted() => machine.enter(Progress::Stream(state), self.breather),
            Ok(Level::Moving) => machine.enter(Progress::Stream(state), self.breather),
            Ok(Level::Still) => {
                state.alarm = alarm.map(|at| machine.start_timer(at));
                let wait = Wait::News(state.alarm);
                machine.push(Progress::Stream(state));
                Ok(Next::Wait(wait))
            }
            Ok(Level::Drained) => {
                let stored =
                    self.into.as_ref().map_or(Ok(()), |into| machine.write(into, self.counts(&state)));
                let outcome = Outcome::of_exit(state.first_error.take().or(stored.err()));
                Ok(self.end(machine, *state, outcome))
            }
            Err(fatal) => Ok(self.end(machine, *state, Outcome::Failed(fatal))),
        }
    }

    /// Whatever has not been published is dropped with its session.
    fn end(&self, machine: &mut Machine<'_>, state: Flowing, verdict: Outcome) -> Next {
        machine.note_detail("components", |_| self.counts(&state));
        // Spools are about to go, and no earlier checkpoint could be resumed without them.
        if state.stations.iter().any(|station| station.files.iter().count() > 0) {
            machine.request_commit();
        }
        for station in state.stations {
            station.writing.calls.into_keys().for_each(|call| machine.cancel_call(call));
            machine.effects.extend(station.files.iter().map(|file| Effect::CloseSession(file.session)));
            station.senders.into_iter().for_each(|sender| machine.release(sender));
        }
        while let Some(mail) = machine.fiber.mail.pop_front() {
            if let Mail::Offer { sender, .. } = mail {
                machine.release(sender);
            }
        }
        machine.abandon_children(verdict)
    }

    fn counts(&self, state: &Flowing) -> Value {
        let counts = self
            .components
            .iter()
            .zip(&state.stations)
            .map(|(component, station)| (&component.name, station.counts));
        counts.collect::<Object>().into()
    }

    pub(crate) fn progress(&self, state: &Flowing) -> Vec<ComponentProgress> {
        self.components
            .iter()
            .zip(&state.stations)
            .map(|(component, station)| station.progress(component))
            .collect()
    }
}

impl Pump<'_, '_> {
    fn run(&mut self) -> Attempt<Level> {
        self.hear()?;
        while self.move_all()? {
            if self.machine.account_for(self.components.len() as u64) || self.machine.is_interrupted() {
                return Ok(Level::Moving);
            }
        }
        let is_drained = (0..self.components.len()).all(|position| self.is_quiet(position));
        let is_over =
            is_drained && (self.state.first_error.is_some() || self.publish(0..self.components.len()));
        Ok(if is_over { Level::Drained } else { Level::Still })
    }

    /// Gives each component its turn, and says whether anything moved.
    fn move_all(&mut self) -> Attempt<bool> {
        let (components, mut has_moved) = (self.components, false);
        for (position, component) in components.iter().enumerate() {
            has_moved |= match &component.work {
                Work::Step { never_waits: true, .. } if self.is_on_fast_path(position) => {
                    self.work_in_bulk(position)?
                }
                Work::Step { .. } => self.start_steps(position)?,
                Work::Source { .. } => self.start_steps(position)? | self.work_in_bulk(position)?,
                Work::Sink(sink) => self.write(position, sink)?,
                Work::Control(control) => self.decide(position, control)?,
            };
            self.release_senders(position);
        }
        Ok(has_moved)
    }

    /// Whether nothing is pending at the component, and it has no round to decide.
    fn is_quiet(&self, position: usize) -> bool {
        match &self.components[position].work {
            Work::Control(control) => !self.is_round_open(position, control),
            _ => self.state.stations[position].is_idle(),
        }
    }

    /// Whether `time` has come. If not, the stream is woken then.
    fn is_time(&mut self, time: Time) -> bool {
        let has_come = time <= self.machine.now();
        if !has_come {
            self.alarm = Some(self.alarm.map_or(time, |earlier| earlier.min(time)));
        }
        has_come
    }
}
