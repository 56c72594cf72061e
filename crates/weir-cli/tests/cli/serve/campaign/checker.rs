//! Holds what the clients, the partner and the logs have seen against what Weir promises.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, Instant};

use weir_value::Value;

use super::super::{at, text};
use super::cluster::{Fault, Harm};
use super::errands::{Books, kind_of};
use super::partner::{Call, tickets_in};

/// A node is not back at the instant when its fault is undone.
const AFTERMATH: Duration = Duration::from_secs(5);
const TICK: Duration = Duration::from_millis(500);
/// As `project/limited.yaml` has them.
const KEYS: usize = 4;
const LIMIT: usize = 2;

pub(super) struct Record<'a> {
    pub books: &'a Books,
    pub calls: Vec<Call>,
    pub faults: Vec<Fault>,
    /// As the API shows them at the end, without those of schedules.
    pub runs: Vec<Value>,
    /// A run's id for each line that says that it has ended.
    pub logged_endings: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Breach {
    WrongAnswer,
    RunLost,
    RunDoubled,
    /// A lost signal or timer shows as this.
    RunUnfinished,
    FinishedTwice,
    WrongWork,
    KeyChanged,
    KeyShared,
    RepeatedWithoutFault,
    RepeatedAfterCommit,
    TwoAnswersCounted,
    TickDoubled,
    TickMissed,
    LimitExceeded,
}

#[derive(Default)]
pub(super) struct Verdict {
    pub breaches: BTreeMap<Breach, Vec<String>>,
    pub repeats: usize,
    /// Repeats by a node that was held up between its commit and its call.
    pub stragglers: usize,
}

impl Verdict {
    fn require(&mut self, holds: bool, breach: Breach, about: impl ToString) {
        if !holds {
            self.breaches.entry(breach).or_default().push(about.to_string());
        }
    }
}

impl Record<'_> {
    pub(super) fn judge(&self) -> Verdict {
        let mut verdict = Verdict::default();
        for answer in &self.books.wrong_answers {
            verdict.require(false, Breach::WrongAnswer, answer);
        }
        let runs = self.judge_runs(&mut verdict);
        self.judge_work(&runs, &mut verdict);
        self.judge_calls(&mut verdict);
        self.judge_ticks(&mut verdict);
        self.judge_limit(&mut verdict);
        verdict
    }

    /// Gives the output of each job.
    fn judge_runs(&self, verdict: &mut Verdict) -> BTreeMap<&str, &Value> {
        let mut runs = BTreeMap::new();
        for run in &self.runs {
            let ticket = tickets_in(&at(run, "output").to_string()).next();
            verdict.require(text(run, "status") == "succeeded", Breach::RunUnfinished, run);
            if let Some(job) = ticket.map(|ticket| self.calls[ticket].job.as_str()) {
                verdict.require(runs.insert(job, run).is_none(), Breach::RunDoubled, job);
            }
        }
        for (job, id) in &self.books.accepted {
            let is_it = |run: &&Value| id.as_ref().is_none_or(|id| *id == text(run, "id"));
            verdict.require(runs.get(job.as_str()).is_some_and(is_it), Breach::RunLost, job);
        }
        let outputs: BTreeMap<_, _> = runs.into_iter().map(|(job, run)| (job, at(run, "output"))).collect();
        for (job, told) in &self.books.outputs {
            verdict.require(outputs.get(job.as_str()) == Some(&told), Breach::FinishedTwice, job);
        }
        let mut ended = BTreeSet::new();
        for run in &self.logged_endings {
            verdict.require(ended.insert(run), Breach::FinishedTwice, run);
        }
        outputs
    }

    /// Each job has made the calls and given the output of the first of its kind, which nothing disturbed.
    fn judge_work(&self, outputs: &BTreeMap<&str, &Value>, verdict: &mut Verdict) {
        let mut names = HashMap::<_, BTreeSet<_>>::new();
        self.calls.iter().for_each(|call| _ = names.entry(call.job.as_str()).or_default().insert(&call.name));
        let work = |job: &str| {
            let output = outputs.get(job).map(ToString::to_string).unwrap_or_default();
            let named = tickets_in(&output).fold(output.clone(), |output, ticket| {
                let Call { job, name, .. } = &self.calls[ticket];
                output.replace(&format!("~{ticket}~"), &format!("{job} {name}"))
            });
            // The branches of a `parallel` write their members in any order.
            let mut parts: Vec<_> =
                named.replace(job, "").split([',', '{', '}']).map(str::to_owned).collect();
            parts.sort();
            (names.get(job), parts)
        };
        for (number, &kind) in self.books.kinds.iter().enumerate() {
            let calm = work(&format!("{kind}-{number}"));
            for job in outputs.keys().filter(|job| kind_of(job) == kind) {
                verdict.require(work(job) == calm, Breach::WrongWork, job);
            }
        }
    }

    fn judge_calls(&self, verdict: &mut Verdict) {
        let identity = |ticket: usize| (&self.calls[ticket].job, &self.calls[ticket].name);
        let (mut latest, mut by_key, mut counted) = (HashMap::new(), HashMap::new(), HashMap::new());
        let mut count = |ticket, when, verdict: &mut Verdict| {
            let (first, since) = *counted.entry(identity(ticket)).or_insert((ticket, when));
            verdict.require(
                first == ticket,
                Breach::TwoAnswersCounted,
                format_args!("{:?}", identity(ticket)),
            );
            (first, since)
        };
        let mut committed = HashMap::new();
        for (ticket, call) in self.calls.iter().enumerate() {
            let about = format_args!("{} {}", call.job, call.name);
            let owner = *by_key.entry(&call.key).or_insert(identity(ticket));
            verdict.require(call.key.is_empty() || owner == identity(ticket), Breach::KeyShared, about);
            if let Some(earlier) = latest.insert(identity(ticket), call) {
                verdict.repeats += 1;
                let is_tick = matches!(kind_of(&call.job), "tick" | "blink");
                let breach = if is_tick { Breach::TickDoubled } else { Breach::KeyChanged };
                verdict.require(earlier.key == call.key, breach, about);
                verdict.require(self.has_cause(earlier, call), Breach::RepeatedWithoutFault, about);
            }
            if let Some(&since) = committed.get(&identity(ticket)) {
                verdict.stragglers += 1;
                verdict.require(self.was_held_up(call, since), Breach::RepeatedAfterCommit, about);
            }
            for &passed_on in &call.tickets {
                committed.insert(identity(passed_on), count(passed_on, call.at, verdict).1);
            }
        }
        for output in self.runs.iter().map(|run| at(run, "output")).chain(self.books.outputs.values()) {
            tickets_in(&output.to_string()).for_each(|ticket| _ = count(ticket, Instant::now(), verdict));
        }
    }

    /// A call is made again only if a fault has hit one of the two nodes.
    fn has_cause(&self, earlier: &Call, later: &Call) -> bool {
        let is_between = |fault: &&Fault| fault.began <= later.at && fault.ended + AFTERMATH >= earlier.at;
        self.faults.iter().filter(is_between).any(|fault| fault.hits(earlier) || fault.hits(later))
    }

    /// No fence can stop a request that a process was about to send when it froze.
    fn was_held_up(&self, call: &Call, committed: Instant) -> bool {
        self.faults.iter().filter(|fault| fault.harm == Harm::Freeze && fault.hits(call)).any(|fault| {
            fault.began <= committed && (fault.began..fault.ended + AFTERMATH).contains(&call.at)
        })
    }

    fn judge_ticks(&self, verdict: &mut Verdict) {
        let times = self.calls.iter().filter_map(|call| call.job.strip_prefix("tick-"));
        let times: BTreeSet<jiff::Timestamp> = times.map(|time| time.parse().unwrap()).collect();
        verdict.require(times.len() > 1, Breach::TickMissed, "all");
        for (time, next) in times.iter().zip(times.iter().skip(1)) {
            verdict.require(*time + TICK == *next, Breach::TickMissed, format_args!("after {time}"));
        }
    }

    /// A run has its place from before its first call until after its last.
    fn judge_limit(&self, verdict: &mut Verdict) {
        let (mut seen, mut under_way) = (BTreeSet::new(), [0; KEYS]);
        for Call { job, name, .. } in self.calls.iter().filter(|call| seen.insert((&call.job, &call.name))) {
            let Some(number) = job.strip_prefix("limited-") else { continue };
            let count = &mut under_way[number.parse::<usize>().unwrap() % KEYS];
            *count = if name == "enter" { *count + 1 } else { *count - 1 };
            verdict.require(*count <= LIMIT, Breach::LimitExceeded, job);
        }
    }
}

impl Fault {
    fn hits(&self, call: &Call) -> bool {
        self.node.zip(call.node).is_none_or(|(hit, caller)| hit == caller)
    }
}
