//! The `events` of a scope. Its steps are one child fiber, and each run of a handler is another.

use serde::{Deserialize, Serialize};
use weir_model::{Code, step};
use weir_value::{Duration, Fault, Text, Time};

use super::handlers::Handlers;
use super::with_variables;
use crate::compile::{Compiler, Fence, Formula, Setting};
use crate::program::NodeId;
use crate::run::{Attempt, Heard, Listening, Machine, Next, Outcome, ScopeKind, Timer, Wait};
use crate::steps::Progress;
use crate::steps::cue::Cue;

const BODY: u64 = 0;

#[derive(Debug)]
pub(crate) struct Events {
    body: NodeId,
    handlers: Vec<Handler>,
}

#[derive(Debug)]
struct Handler {
    cue: Cue,
    every: Option<Setting<Duration>>,
    variables: Vec<(Text, Formula)>,
    body: NodeId,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Watching {
    stage: Stage,
    listening: Option<Listening>,
    timer: Option<Timer>,
    alarms: Vec<Alarm>,
    handlers_started: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Stage {
    /// Until the steps first wait, since they may set what the keys and times are made from.
    #[default]
    Starting,
    Open,
    /// The steps have ended, and the handlers under way are left to finish.
    Closing,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Alarm {
    handler: usize,
    at: Time,
    every: Option<Duration>,
}

impl Events {
    /// Gives the scope's steps, beside its events if it has any.
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, scope: &step::Scope) -> NodeId {
        if scope.events.is_empty() {
            return compiler.block("steps", &scope.steps);
        }
        // A link is found by counting forks, so this one counts as a `parallel` that has none of its own.
        compiler.links.open(&[]);
        let body = compiler.block("steps", &scope.steps);
        let handlers = compiler.fenced(Fence::Repeating("the `events` of a scope"), |compiler| {
            (0..).zip(&scope.events).map(|(at, event)| Handler::compile(compiler, at, event)).collect()
        });
        compiler.links.close(&mut compiler.report);
        compiler.add("events", Self { body, handlers })
    }

    pub(in crate::steps) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        machine.reserve_children(1)?;
        machine.fork(BODY, self.body);
        // Even a timer that is due fires only when no fiber is ready.
        let timer = Some(machine.start_timer(machine.now()));
        machine.push(Progress::Events(Box::new(Watching { timer, ..Watching::default() })));
        Ok(Next::Wait(Wait::News(timer)))
    }

    pub(in crate::steps) fn resume(
        &self,
        machine: &mut Machine<'_>,
        mut watching: Box<Watching>,
        outcome: Outcome,
    ) -> Attempt {
        let mut verdict = outcome;
        while let Some(child) = machine.next_ended_child().filter(|_| verdict.is_good()) {
            verdict = child.outcome;
            if child.position == BODY {
                watching.stage = Stage::Closing;
            }
        }
        if verdict.is_good() {
            verdict = self.attend(machine, &mut watching).map_or_else(Outcome::Failed, |()| Outcome::Done);
        }
        if verdict.failure().and_then(|failure| Handlers::halt_early(machine, failure)).is_some() {
            verdict = Outcome::Cancelled;
        }
        if !verdict.is_good() || watching.stage == Stage::Closing {
            watching.timer.take().into_iter().for_each(|timer| machine.stop_timer(timer));
            watching.listening.take().and_then(|listening| machine.stop_listening(listening));
        }
        if !verdict.is_good() || machine.fiber.children.is_empty() {
            return Ok(machine.abandon_children(verdict));
        }
        let timer = watching.timer;
        machine.push(Progress::Events(watching));
        Ok(Next::Wait(Wait::News(timer)))
    }

    /// Starts the handlers of what has happened and, unless the scope is closing, waits for more.
    fn attend(&self, machine: &mut Machine<'_>, watching: &mut Watching) -> Attempt<()> {
        if let Some(heard) = machine.take_heard() {
            watching.listening = None;
            self.start_handler(machine, watching, heard.choice, Some(heard))?;
        }
        let fired = watching.timer.take_if(|timer| machine.has_fired(*timer));
        match (watching.stage, fired) {
            (Stage::Closing, _) | (Stage::Starting, None) => return Ok(()),
            (Stage::Starting, Some(_)) => {
                (watching.alarms, watching.stage) = (self.alarms(machine)?, Stage::Open)
            }
            (Stage::Open, Some(timer)) => self.ring(machine, watching, timer.at)?,
            (Stage::Open, None) => {}
        }
        if watching.timer.is_none() {
            watching.timer =
                watching.alarms.iter().map(|alarm| alarm.at).min().map(|at| machine.start_timer(at));
        }
        while watching.listening.is_none() {
            let wanted = Cue::wanted(self.handlers.iter().map(|handler| &handler.cue), machine)?;
            match machine.listen(wanted) {
                Ok(listening) => watching.listening = Some(listening),
                Err(early) => self.start_handler(machine, watching, early.choice, Some(*early))?,
            }
        }
        Ok(())
    }

    fn alarms(&self, machine: &Machine<'_>) -> Attempt<Vec<Alarm>> {
        let mut alarms = Vec::new();
        for (handler, Handler { cue, every, .. }) in self.handlers.iter().enumerate() {
            let every = machine.optional_setting(every)?;
            if every.is_some_and(|every| every.is_zero()) {
                return Err(machine.fail(Fault::expression("`every` must be longer than 0")));
            }
            alarms.extend(cue.time(machine)?.map(|at| Alarm { handler, at, every }));
        }
        Ok(alarms)
    }

    /// An alarm that has fallen behind, because no server was running, rings once for all that it missed.
    fn ring(&self, machine: &mut Machine<'_>, watching: &mut Watching, due: Time) -> Attempt<()> {
        for alarm in watching.alarms.extract_if(.., |alarm| alarm.at <= due).collect::<Vec<_>>() {
            self.start_handler(machine, watching, alarm.handler, None)?;
            if let Some(every) = alarm.every {
                let since = if alarm.at.after(every) > machine.now() { alarm.at } else { machine.now() };
                watching.alarms.push(Alarm { at: since.after(every), ..alarm });
            }
        }
        Ok(())
    }

    fn start_handler(
        &self,
        machine: &mut Machine<'_>,
        watching: &mut Watching,
        handler: usize,
        heard: Option<Heard>,
    ) -> Attempt<()> {
        let Handler { cue, variables, body, .. } = &self.handlers[handler];
        machine.reserve_children(1)?;
        let variables = machine.evaluate_members(variables)?;
        let outer = machine.enter_scope(ScopeKind::Local, variables.into());
        watching.handlers_started += 1;
        let started = cue.take(machine, heard).map(|()| machine.fork(watching.handlers_started, *body));
        machine.leave_scope(outer);
        started
    }
}

impl Handler {
    fn compile(compiler: &mut Compiler<'_, '_>, position: usize, event: &step::Event) -> Self {
        let step::Event { cue, every, variables, steps } = event;
        if let (Some(_), Some(every)) = (&cue.signal, every) {
            compiler.report.add(Code::Conflict, every.0.span, "an event has a `signal` or a time, not both");
        }
        let has_only_interval = cue.signal.is_none() && cue.duration.is_none() && cue.time.is_none();
        let duration = if has_only_interval { every } else { &cue.duration }.clone();
        let first = step::Cue { duration, ..cue.clone() };
        let every = every.as_ref().map(|every| compiler.setting(&every.0));
        let (variables, (cue, body)) = with_variables(compiler, variables, |compiler| {
            (Cue::compile(compiler, &first), compiler.block(format_args!("events[{position}].steps"), steps))
        });
        Self { cue, every, variables, body }
    }
}
