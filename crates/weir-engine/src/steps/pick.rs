//! The `pick` step, and `receive`, which is a `pick` with one choice.

use serde::{Deserialize, Serialize};
use weir_model::{Code, step};
use weir_value::{Fault, Text, Value, text};

use super::Progress;
use super::wait::Wait as Pause;
use crate::compile::{Compiler, Formula, LinkRef, Target};
use crate::limits::KEY_BYTES;
use crate::program::NodeId;
use crate::run::{Attempt, Listening, Machine, Next, Outcome, Timer, Wait};

#[derive(Debug)]
pub(crate) struct Pick(Vec<Choice>);

#[derive(Debug)]
struct Choice {
    cue: Cue,
    body: NodeId,
    links_leaving: Vec<LinkRef>,
}

#[derive(Debug)]
enum Cue {
    Signal { name: Formula, key: Option<Formula>, into: Option<Target> },
    Time(Pause),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Picking {
    Waiting {
        listening: Listening,
        /// The earliest time, with the position of its choice.
        alarm: Option<(Timer, usize)>,
    },
    Chosen,
}

impl Pick {
    pub(super) fn compile_receive(compiler: &mut Compiler<'_, '_>, receive: &step::Receive) -> Self {
        let step::Receive { signal, key, into } = receive.clone();
        let choice = step::Choice { signal: Some(signal), key, into, ..Default::default() };
        Self::compile(compiler, &step::Pick { choices: vec![choice] })
    }

    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, pick: &step::Pick) -> Self {
        if pick.choices.is_empty() {
            compiler.report.add(Code::WrongValue, compiler.span(), "a `pick` without choices waits for ever");
        }
        if pick.choices.iter().any(|choice| choice.signal.is_some()) {
            compiler.require_durability("waiting for a signal");
        }
        Self(compiler.side_by_side(pick.choices.iter().enumerate(), |compiler, (position, choice)| {
            let cue = Cue::compile(compiler, choice);
            let (body, links_leaving) = compiler.with_links_leaving(|compiler| {
                compiler.block(format_args!("choices[{position}].steps"), &choice.steps)
            });
            Choice { cue, body, links_leaving }
        }))
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let (mut wanted, mut times) = (Vec::new(), Vec::new());
        for (position, choice) in self.0.iter().enumerate() {
            match &choice.cue {
                Cue::Signal { name, key, .. } => {
                    let key = key.as_ref().map(|key| required_text(machine, key)).transpose()?;
                    wanted.push((position, required_text(machine, name)?, key));
                }
                Cue::Time(pause) => times.push((machine.now().after(pause.duration(machine)?), position)),
            }
        }
        let listening = match machine.listen(wanted) {
            Ok(listening) => listening,
            Err((position, early)) => return self.choose(machine, position, early),
        };
        let alarm = times.into_iter().min().map(|(at, position)| (machine.start_timer(at), position));
        machine.push(Progress::Pick(Box::new(Picking::Waiting { listening, alarm })));
        Ok(Next::Wait(Wait::News(alarm.map(|(timer, _)| timer))))
    }

    #[expect(clippy::boxed_local, reason = "frames keep their progress small")]
    pub(super) fn resume(
        &self,
        machine: &mut Machine<'_>,
        picking: Box<Picking>,
        outcome: Outcome,
    ) -> Attempt {
        let Picking::Waiting { listening, alarm } = *picking else {
            return Ok(Next::End(outcome.of_container()));
        };
        alarm.into_iter().for_each(|(timer, _)| machine.stop_timer(timer));
        match (machine.stop_listening(listening), alarm) {
            (Some((position, data)), _) => self.choose(machine, position, data),
            (None, Some((_, position))) if outcome.is_good() => self.choose(machine, position, Value::Null),
            (None, _) => Ok(Next::End(outcome)),
        }
    }

    fn choose(&self, machine: &mut Machine<'_>, chosen: usize, data: Value) -> Attempt {
        let others = self.0.iter().enumerate().filter(|(position, _)| *position != chosen);
        others.for_each(|(_, other)| machine.kill_links(&other.links_leaving));
        let Choice { cue, body, .. } = &self.0[chosen];
        if let Cue::Signal { into: Some(into), .. } = cue {
            machine.write(into, data)?;
        }
        machine.enter(Progress::Pick(Box::new(Picking::Chosen)), *body)
    }
}

impl Cue {
    fn compile(compiler: &mut Compiler<'_, '_>, choice: &step::Choice) -> Self {
        let pause = Pause::compile_if_given(compiler, &choice.duration, &choice.time);
        let has_signal_keys = choice.key.is_some() || choice.into.is_some();
        match (&choice.signal, pause) {
            (None, Some(pause)) if !has_signal_keys => return Self::Time(pause),
            (Some(_), None) => {}
            (signal, _) => {
                let span = signal.as_ref().map_or(compiler.span(), |signal| signal.0.span);
                let message =
                    "a choice has either `signal`, with its `key` and `into`, or a time in `for` or `at`";
                compiler.report.add(Code::Conflict, span, message);
            }
        }
        Self::Signal {
            name: compiler.template(&choice.signal.clone().unwrap_or_default().0),
            key: choice.key.as_ref().map(|key| compiler.computed_template(&key.0)),
            into: choice.into.as_ref().map(|into| compiler.result_path(into)),
        }
    }
}

/// Nobody could send to a name or a key that has come out empty.
fn required_text(machine: &Machine<'_>, formula: &Formula) -> Attempt<Text> {
    let text = Some(machine.text(formula)?).filter(|text| (1..=KEY_BYTES).contains(&text.len()));
    text.ok_or_else(|| {
        let message = text!("a signal's name and key must have 1 to {KEY_BYTES} bytes");
        machine.fail_at(Fault::input(message), formula.span)
    })
}
