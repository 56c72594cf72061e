//! What a choice of a `pick` or an event of a `scope` waits for: a signal or a time.

use weir_model::{Code, step};
use weir_value::{Fault, Text, Time, text};

use super::request::RequestPlace;
use super::wait::Wait as Pause;
use crate::compile::{Compiler, Formula, Target};
use crate::limits::KEY_BYTES;
use crate::run::{Attempt, Heard, Machine, Wanted};

#[derive(Debug)]
pub(super) enum Cue {
    Signal(Box<Reception>),
    Time(Pause),
}

#[derive(Debug)]
pub(super) struct Reception {
    name: Formula,
    key: Option<Formula>,
    into: Option<Target>,
    request: Option<RequestPlace>,
    is_exclusive: bool,
}

impl Cue {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, cue: &step::Cue) -> Self {
        let pause = Pause::compile_if_given(compiler, &cue.duration, &cue.time);
        let has_signal_keys =
            cue.key.is_some() || cue.into.is_some() || cue.request.is_some() || cue.exclusive;
        match (&cue.signal, pause) {
            (None, Some(pause)) if !has_signal_keys => return Self::Time(pause),
            (Some(_), None) => compiler.require_durability("waiting for a signal"),
            (signal, _) => {
                let span = signal.as_ref().map_or(compiler.span(), |signal| signal.0.span);
                let message =
                    "expected either `signal`, with its `key` and `into`, or a time in `for` or `at`";
                compiler.report.add(Code::Conflict, span, message);
            }
        }
        Self::Signal(Box::new(Reception {
            name: compiler.template(&cue.signal.clone().unwrap_or_default().0),
            key: cue.key.as_ref().map(|key| compiler.computed_template(&key.0)),
            into: cue.into.as_ref().map(|into| compiler.result_path(into)),
            request: cue.request.as_ref().map(|name| RequestPlace::compile(compiler, name)),
            is_exclusive: cue.exclusive,
        }))
    }

    /// The signals among `cues`.
    pub(super) fn wanted<'c>(
        cues: impl Iterator<Item = &'c Self>,
        machine: &Machine<'_>,
    ) -> Attempt<Vec<Wanted>> {
        let mut wanted = Vec::new();
        for (choice, cue) in cues.enumerate() {
            let Self::Signal(reception) = cue else { continue };
            let key = reception.key.as_ref().map(|key| required_text(machine, key)).transpose()?;
            let signal = required_text(machine, &reception.name)?;
            wanted.push(Wanted { choice, signal, key, is_exclusive: reception.is_exclusive });
        }
        Ok(wanted)
    }

    pub(super) fn time(&self, machine: &Machine<'_>) -> Attempt<Option<Time>> {
        let Self::Time(pause) = self else { return Ok(None) };
        Ok(Some(machine.now().after(pause.duration(machine)?)))
    }

    /// Stores what a signal has brought.
    pub(super) fn take(&self, machine: &mut Machine<'_>, heard: Option<Heard>) -> Attempt<()> {
        let (Self::Signal(reception), Some(heard)) = (self, heard) else { return Ok(()) };
        let signal = heard.signal.map_err(|clash| machine.fail_at(clash, reception.name.span))?;
        if let Some(place) = &reception.request {
            place.keep(machine, signal.request)?;
        }
        reception.into.as_ref().map_or(Ok(()), |into| machine.write(into, signal.data))
    }
}

/// Nobody could send to a name or a key that has come out empty.
pub(super) fn required_text(machine: &Machine<'_>, formula: &Formula) -> Attempt<Text> {
    let text = Some(machine.text(formula)?).filter(|text| (1..=KEY_BYTES).contains(&text.len()));
    text.ok_or_else(|| {
        let message = text!("a signal's name and key must have 1 to {KEY_BYTES} bytes");
        machine.fail_at(Fault::input(message), formula.span)
    })
}
