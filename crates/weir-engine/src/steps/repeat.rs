//! The `repeat` step.

use serde::{Deserialize, Serialize};
use weir_model::Code;
use weir_model::step::{self, Signal};
use weir_value::{Duration, code};

use super::Progress;
use crate::Failure;
use crate::compile::{Compiler, Fence, Formula, Setting};
use crate::program::NodeId;
use crate::run::{Attempt, Exit, Machine, Next, Outcome};

#[derive(Debug)]
pub(crate) struct Repeat {
    count: Option<Setting<i64>>,
    while_true: Option<Formula>,
    until: Option<Formula>,
    repeat_on: Option<Signal>,
    interval: Option<Setting<Duration>>,
    body: NodeId,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Passes {
    pub(super) ended: u64,
    most: u64,
    is_pausing: bool,
    /// Under `repeatOn: FAILURE`, what the step fails with if no more passes follow.
    last_failure: Option<Failure>,
}

impl Repeat {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, repeat: &step::Repeat) -> Self {
        let count = repeat.count.as_ref().map(|count| compiler.setting(&count.0));
        if matches!(count, None | Some(Setting::Fixed(..0))) {
            warn_of_spinning(compiler, repeat);
        }
        Self {
            count,
            while_true: repeat.while_true.as_ref().map(|test| compiler.expression(test)),
            until: repeat.until.as_ref().map(|test| compiler.expression(test)),
            repeat_on: repeat.repeat_on,
            interval: repeat.interval.as_ref().map(|interval| compiler.setting(&interval.0)),
            body: compiler.inside(
                |within| within.a_loop = true,
                |compiler| {
                    compiler.fenced(Fence::Repeating("a `repeat`"), |compiler| {
                        compiler.block("steps", &repeat.steps)
                    })
                },
            ),
        }
    }

    pub(super) fn ends_on_failure(&self) -> bool {
        self.repeat_on.is_none() && (self.while_true.is_some() || self.until.is_some())
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let most = machine
            .optional_setting(&self.count)?
            .and_then(|count| count.try_into().ok())
            .unwrap_or(u64::MAX);
        let passes = Passes { ended: 0, most, is_pausing: false, last_failure: None };
        self.go_on(machine, passes, false)
    }

    pub(super) fn resume(&self, machine: &mut Machine<'_>, mut passes: Passes, outcome: Outcome) -> Attempt {
        match outcome {
            Outcome::Done if std::mem::take(&mut passes.is_pausing) => {
                return self.go_on(machine, passes, false);
            }
            Outcome::Done | Outcome::Skipped if self.repeat_on == Some(Signal::Failure) => {
                return Ok(Next::DONE);
            }
            Outcome::Done | Outcome::Skipped => {}
            // Passing over this would go round for ever, or leave a wrong result.
            Outcome::Failed(failure) if failure.fault().code() == code::TOO_LARGE => return Err(failure),
            Outcome::Failed(failure) => match self.repeat_on {
                Some(Signal::Failure) => passes.last_failure = Some(failure),
                Some(Signal::Success) => return Ok(Next::DONE),
                None if self.ends_on_failure() => return Err(failure),
                None => {}
            },
            Outcome::Exited(Exit::Loop(failure)) => return Ok(Next::End(Outcome::of_exit(failure))),
            Outcome::Exited(Exit::Pass(failure)) => {
                return self.resume(machine, passes, Outcome::of_exit(failure));
            }
            other => return Ok(Next::End(other)),
        }
        self.count_pass(machine, &mut passes)?;
        self.go_on(machine, passes, true)
    }

    /// `while` is tested before a pause, to spare one after the last pass, and again after it.
    fn go_on(&self, machine: &mut Machine<'_>, mut passes: Passes, mut is_after_pass: bool) -> Attempt {
        while self.wants_pass(machine, &passes)? {
            if let Some(interval) = self.interval.as_ref().filter(|_| is_after_pass) {
                let pause = machine.setting(interval)?;
                machine.push(Progress::Repeat(Passes { is_pausing: true, ..passes }));
                return Ok(machine.sleep(pause));
            }
            match machine.try_at_once(self.body) {
                None => return machine.enter(Progress::Repeat(passes), self.body),
                Some(Ok(_)) if self.repeat_on != Some(Signal::Failure) => {
                    self.count_pass(machine, &mut passes)?
                }
                Some(ended) => {
                    machine.push(Progress::Repeat(passes));
                    return ended.map(Next::End);
                }
            }
            is_after_pass = true;
        }
        Ok(Next::End(Outcome::of_exit(passes.last_failure)))
    }

    #[inline]
    fn count_pass(&self, machine: &Machine<'_>, passes: &mut Passes) -> Attempt<()> {
        passes.ended += 1;
        if self.until.as_ref().map_or(Ok(false), |until| machine.test(until))? {
            passes.most = passes.ended;
        }
        Ok(())
    }

    #[inline]
    fn wants_pass(&self, machine: &Machine<'_>, passes: &Passes) -> Attempt<bool> {
        Ok(passes.ended < passes.most
            && self.while_true.as_ref().map_or(Ok(true), |test| machine.test(test))?)
    }
}

/// For a `repeat` without a count.
fn warn_of_spinning(compiler: &mut Compiler<'_, '_>, repeat: &step::Repeat) {
    let hint = match repeat.repeat_on {
        _ if repeat.while_true.is_some() || repeat.until.is_some() => return,
        None => "give it a `count`; or `while: true`, under which a failure ends it",
        Some(Signal::Failure) if repeat.interval.is_none() => "give it a `count` or an `interval`",
        Some(_) => return,
    };
    let span = compiler.span();
    let message = "if its steps keep failing, this `repeat` goes round for ever and reports nothing";
    compiler.report.add(Code::Suspicious, span, message).hint(hint);
}
