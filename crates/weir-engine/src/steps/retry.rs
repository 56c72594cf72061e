//! `retry`, on any step.

use serde::{Deserialize, Serialize};
use weir_expr::Env;
use weir_model::{Code, Content, step};
use weir_value::{Duration, Fault, code};

use super::Progress;
use super::filter::ErrorFilter;
use crate::compile::{Compiler, Setting};
use crate::program::NodeId;
use crate::run::{Attempt, Machine, Next, Outcome};

#[derive(Debug)]
pub(crate) struct Retry {
    policies: Vec<Policy>,
    body: NodeId,
}

#[derive(Debug)]
struct Policy {
    filter: ErrorFilter,
    count: Setting<i64>,
    initial_interval: Option<Setting<Duration>>,
    max_interval: Option<Setting<Duration>>,
    backoff_rate: f64,
    /// The largest share of a pause that chance may take off.
    jitter: f64,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Attempts {
    /// By policy. Empty until one is needed.
    retries: Vec<u32>,
    is_pausing: bool,
}

impl Attempts {
    /// From 1.
    pub(crate) fn current(&self) -> u64 {
        1 + total(&self.retries)
    }
}

impl Retry {
    pub(super) fn wrap(compiler: &mut Compiler<'_, '_>, policies: &[step::Retry], body: NodeId) -> NodeId {
        let policies = policies.iter().map(|policy| Policy::compile(compiler, policy)).collect();
        compiler.add("retry", Self { policies, body })
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        machine.enter(Progress::Retry(Attempts::default()), self.body)
    }

    pub(super) fn resume(&self, machine: &mut Machine<'_>, attempts: Attempts, outcome: Outcome) -> Attempt {
        let Attempts { mut retries, is_pausing } = attempts;
        let failure = match outcome {
            Outcome::Done if is_pausing => {
                return machine.enter(Progress::Retry(Attempts { retries, is_pausing: false }), self.body);
            }
            Outcome::Failed(failure) => failure,
            other => return Ok(end(machine, &retries, other)),
        };
        let filters = self.policies.iter().map(|policy| &policy.filter);
        // A `when` sees the attempt that has failed.
        let failed = Progress::Retry(Attempts { retries: retries.clone(), is_pausing });
        let covering = machine.with_frame(failed, |machine| ErrorFilter::first(filters, machine, &failure));
        let Some(position) = covering? else {
            return Ok(end(machine, &retries, Outcome::Failed(failure)));
        };
        let policy = &self.policies[position];
        retries.resize(self.policies.len(), 0);
        // What is too large once is too large again.
        let is_futile = policy.filter.codes.is_none() && failure.fault().code() == code::TOO_LARGE;
        if is_futile || i64::from(retries[position]) >= machine.setting(&policy.count)? {
            return Ok(end(machine, &retries, Outcome::Failed(failure)));
        }
        let pause = policy.pause(machine, retries[position], failure.fault())?;
        retries[position] = retries[position].saturating_add(1);
        machine.push(Progress::Retry(Attempts { retries, is_pausing: true }));
        Ok(machine.sleep(pause))
    }
}

fn total(retries: &[u32]) -> u64 {
    retries.iter().copied().map(u64::from).sum()
}

fn end(machine: &mut Machine<'_>, retries: &[u32], outcome: Outcome) -> Next {
    let total = total(retries);
    if total > 0 {
        machine.note_detail("retries", |_| total.into());
    }
    Next::End(outcome)
}

impl Policy {
    fn compile(compiler: &mut Compiler<'_, '_>, retry: &step::Retry) -> Self {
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
        Self {
            filter: ErrorFilter::compile(compiler, &retry.on, &retry.when),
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
