//! `retry`, on any step.

use serde::{Deserialize, Serialize};
use weir_expr::Env;
use weir_model::{Code, Content, step};
use weir_value::{Duration, Fault, Text, code};

use super::Progress;
use crate::compile::{Compiler, Setting};
use crate::program::NodeId;
use crate::run::{Attempt, Machine, Next, Outcome};

#[derive(Debug)]
pub(crate) struct Retry {
    count: Setting<i64>,
    initial_interval: Option<Setting<Duration>>,
    max_interval: Option<Setting<Duration>>,
    backoff_rate: f64,
    /// The largest share of a pause that chance may take off.
    jitter: f64,
    codes: Option<Vec<Text>>,
    body: NodeId,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Attempts {
    failed: u32,
    is_pausing: bool,
}

impl Attempts {
    /// From 1.
    pub(crate) fn attempt(self) -> u64 {
        u64::from(self.failed) + 1
    }
}

impl Retry {
    pub(super) fn wrap(compiler: &mut Compiler<'_, '_>, retry: &step::Retry, body: NodeId) -> NodeId {
        if let Some(rate) = retry.backoff_rate.as_ref().filter(|rate| rate.is_negative()) {
            compiler.report.add(Code::WrongValue, rate.span, "`backoffRate` cannot be negative");
        }
        let jitter = retry.jitter.as_ref().map_or(0.0, |jitter| match &jitter.content {
            Content::Null | Content::Bool(false) => 0.0,
            Content::Bool(true) => 0.5,
            Content::Number(share, _) if (0.0..=1.0).contains(&share.to_f64()) => share.to_f64(),
            _ => {
                jitter.refuse("true, false or a number from 0 to 1", &mut compiler.report);
                0.0
            }
        });
        let op = Self {
            count: compiler.setting(&retry.count.0),
            initial_interval: retry.initial_interval.as_ref().map(|interval| compiler.setting(&interval.0)),
            max_interval: retry.max_interval.as_ref().map(|interval| compiler.setting(&interval.0)),
            // Nexus is written in Go, where 0 is what a rate that was not set looks like.
            backoff_rate: retry
                .backoff_rate
                .as_ref()
                .filter(|rate| !rate.is_zero())
                .map_or(1.0, |rate| rate.to_f64()),
            jitter,
            codes: retry.on.as_ref().map(|codes| codes.iter().map(|code| code.value.clone()).collect()),
            body,
        };
        compiler.add("retry", op)
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        machine.enter(Progress::Retry(Attempts { failed: 0, is_pausing: false }), self.body)
    }

    pub(super) fn resume(&self, machine: &mut Machine<'_>, attempts: Attempts, outcome: Outcome) -> Attempt {
        let Attempts { failed, is_pausing } = attempts;
        match &outcome {
            Outcome::Done if is_pausing => {
                machine.enter(Progress::Retry(Attempts { failed, is_pausing: false }), self.body)
            }
            Outcome::Failed(failure)
                if self.covers(failure.fault()) && i64::from(failed) < machine.setting(&self.count)? =>
            {
                let pause = self.pause(machine, failed, failure.fault())?;
                machine
                    .push(Progress::Retry(Attempts { failed: failed.saturating_add(1), is_pausing: true }));
                Ok(machine.sleep(pause))
            }
            _ => Ok(Next::End(outcome)),
        }
    }

    fn covers(&self, fault: &Fault) -> bool {
        match &self.codes {
            Some(codes) => codes.iter().any(|code| fault.matches(code)),
            // What is too large once is too large again.
            None => fault.code() != code::TOO_LARGE,
        }
    }

    fn pause(&self, machine: &Machine<'_>, earlier_pauses: u32, fault: &Fault) -> Attempt<Duration> {
        let initial = machine.optional_setting(&self.initial_interval)?.unwrap_or_default();
        let longest = machine.optional_setting(&self.max_interval)?.unwrap_or(Duration::MAX);
        let mut pause = scale(initial, self.backoff_rate.powf(earlier_pauses.into())).min(longest);
        if self.jitter > 0.0 {
            pause = scale(pause, 1.0 - self.jitter * (machine.random() as f64 / u128::MAX as f64));
        }
        let asked_for = fault.data().get("retryAfter").and_then(|asked| asked.to_duration().ok());
        Ok(pause.max(asked_for.unwrap_or_default()))
    }
}

/// Saturates, as a cast from a float does.
fn scale(duration: Duration, factor: f64) -> Duration {
    Duration::from_micros((duration.as_micros() as f64 * factor).round() as u64)
}
