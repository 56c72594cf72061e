//! The `pick` step, and `receive`, which is a `pick` with one choice.

use serde::{Deserialize, Serialize};
use weir_model::{Code, step};

use super::Progress;
use super::cue::Cue;
use crate::compile::{Compiler, LinkRef};
use crate::program::NodeId;
use crate::run::{Attempt, Heard, Listening, Machine, Next, Outcome, Timer, Wait};

#[derive(Debug)]
pub(crate) struct Pick(Vec<Choice>);

#[derive(Debug)]
struct Choice {
    cue: Cue,
    body: NodeId,
    links_leaving: Vec<LinkRef>,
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
        let step::Receive { signal, key, into, request, exclusive } = receive.clone();
        let cue = step::Cue { signal: Some(signal), key, into, request, exclusive, ..Default::default() };
        Self::compile(compiler, &step::Pick { choices: vec![step::Choice { cue, steps: Vec::new() }] })
    }

    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, pick: &step::Pick) -> Self {
        if pick.choices.is_empty() {
            compiler.report.add(Code::WrongValue, compiler.span(), "a `pick` without choices waits for ever");
        }
        Self(compiler.side_by_side(pick.choices.iter().enumerate(), |compiler, (position, choice)| {
            let cue = Cue::compile(compiler, &choice.cue);
            let (body, links_leaving) = compiler.with_links_leaving(|compiler| {
                compiler.block(format_args!("choices[{position}].steps"), &choice.steps)
            });
            Choice { cue, body, links_leaving }
        }))
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let mut times = Vec::new();
        for (position, choice) in self.0.iter().enumerate() {
            times.extend(choice.cue.time(machine)?.map(|at| (at, position)));
        }
        let listening = match machine.listen(Cue::wanted(self.0.iter().map(|choice| &choice.cue), machine)?) {
            Ok(listening) => listening,
            Err(early) => return self.choose(machine, early.choice, Some(*early)),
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
            (Some(heard), _) => self.choose(machine, heard.choice, Some(heard)),
            (None, Some((_, position))) if outcome.is_good() => self.choose(machine, position, None),
            (None, _) => Ok(Next::End(outcome)),
        }
    }

    fn choose(&self, machine: &mut Machine<'_>, chosen: usize, heard: Option<Heard>) -> Attempt {
        let others = self.0.iter().enumerate().filter(|(position, _)| *position != chosen);
        others.for_each(|(_, other)| machine.kill_links(&other.links_leaving));
        let Choice { cue, body, .. } = &self.0[chosen];
        cue.take(machine, heard)?;
        machine.enter(Progress::Pick(Box::new(Picking::Chosen)), *body)
    }
}
