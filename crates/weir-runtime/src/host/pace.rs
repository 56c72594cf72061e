//! When a durable run commits, what status it then has, and when it leaves memory.

use weir_engine::{Effect, Ending, Turn};
use weir_store::{Hold, Status};
use weir_value::{Duration, Time};

/// How long a run works on without a commit, if nothing asks for one. This is a stream's checkpoint.
const COMMIT_INTERVAL: Duration = Duration::from_secs(1);
/// If commits are slow, the interval is this many times the last one.
const WORK_PER_COMMIT: u32 = 10;
/// A shorter wait is not worth a commit to say so.
const NOTABLE_WAIT: Duration = Duration::from_millis(250);
/// A run whose next timer is nearer than this stays in memory. So does one with large values, for this long.
const STAY: Duration = Duration::from_secs(2);

pub(super) struct Pace {
    /// When the next commit is due, if nothing asks for one before.
    checkpoint: Time,
    rest: Option<Rest>,
}

/// A time in which a run does nothing but wait.
#[derive(Clone, Copy)]
struct Rest {
    since: Time,
    next_timer: Option<Time>,
}

impl Pace {
    pub(super) fn new(now: Time) -> Self {
        Self { checkpoint: now.after(COMMIT_INTERVAL), rest: None }
    }

    /// `is_busy` says that calls are under way, or letters unopened.
    pub(super) fn note_turn(&mut self, turn: &Turn, effects: &[Effect], is_busy: bool, now: Time) {
        self.rest = match *turn {
            Turn::Waiting { until } if !is_busy && !starts_call(effects) => {
                let unbroken = self.rest.filter(|_| effects.is_empty());
                Some(Rest { since: unbroken.map_or(now, |rest| rest.since), next_timer: until })
            }
            _ => None,
        };
    }

    pub(super) fn end_rest(&mut self) {
        self.rest = None;
    }

    pub(super) fn note_commit(&mut self, began: Time, now: Time) {
        self.checkpoint = now.after(COMMIT_INTERVAL.max(now.since(began) * WORK_PER_COMMIT));
    }

    pub(super) fn wants_commit(&self, turn: &Turn, now: Time) -> bool {
        matches!(turn, Turn::Ended(_)) || self.checkpoint <= now || self.rest_of(NOTABLE_WAIT, now).is_some()
    }

    pub(super) fn status(&self, turn: &Turn, now: Time) -> Status {
        match turn {
            Turn::Ended(ending) => status_of(ending),
            _ if self.rest_of(NOTABLE_WAIT, now).is_some() => Status::Waiting,
            _ => Status::Running,
        }
    }

    /// A run `is_heavy` if loading it again would take more than a moment.
    pub(super) fn hold(&self, is_heavy: bool, now: Time) -> Hold {
        let rest = self.rest_of(STAY, now).filter(|rest| !is_heavy || now.since(rest.since) >= STAY);
        rest.map_or(Hold::Keep, |rest| Hold::Release(rest.next_timer))
    }

    /// When a run that has stayed for being heavy is to leave after all.
    pub(super) fn departure(&self, now: Time) -> Option<Time> {
        self.rest.map(|rest| rest.since.after(STAY)).filter(|&departure| departure > now)
    }

    /// The rest, if it will last at least this much longer unless the run is told something.
    fn rest_of(&self, duration: Duration, now: Time) -> Option<Rest> {
        self.rest.filter(|rest| rest.next_timer.is_none_or(|timer| timer.since(now) >= duration))
    }
}

pub(super) fn starts_call(effects: &[Effect]) -> bool {
    effects.iter().any(|effect| matches!(effect, Effect::StartCall(_)))
}

pub fn status_of(ending: &Ending) -> Status {
    match ending {
        Ending::Succeeded(_) => Status::Succeeded,
        Ending::Failed(_) => Status::Failed,
        Ending::Cancelled => Status::Cancelled,
    }
}
