//! `cron` and `interval`: which tick is next, and starting its run.

use std::collections::BTreeSet;

use weir_model::{Missed, Schedule};
use weir_value::{Duration, Text, Time, Value, text};

use super::{Armed, Setback, complain};
use crate::{Host, Refusal};

const PREFIX: &str = "tick ";
/// A tick that is this late is missed, though the server was up.
const PATIENCE: Duration = Duration::from_mins(1);
/// Timers stand still while a machine sleeps, and the clock may be set, so no wait is trusted for longer.
const LONGEST_SLEEP: Duration = Duration::from_secs(30);
/// A clock that goes back by more than this was wrong, and what it has marked no longer holds ticks up.
const CORRECTION: Duration = Duration::from_hours(3);

pub(super) struct Ticker {
    /// Of its mark, which holds the time up to which all ticks have been dealt with.
    mark: Text,
    schedule: Schedule,
    /// When this server began to serve the trigger.
    since: Time,
    /// The last tick that it has dealt with.
    last: Option<Time>,
}

impl Ticker {
    pub(super) fn new(name: &str, schedule: Schedule, since: Time) -> Self {
        Self { mark: text!("{PREFIX}{name}"), schedule, since, last: None }
    }

    /// The time up to which no tick is to start a run any more.
    fn settled(&mut self, marked: Option<Time>, now: Time) -> Time {
        let is_credible = |time: &Time| time.since(now) <= CORRECTION;
        self.since = Some(self.since).filter(is_credible).unwrap_or(now);
        self.last = self.last.filter(is_credible);
        marked.filter(is_credible).max(self.last).unwrap_or(self.since)
    }

    /// The tick whose run is to start next, which may lie in the past.
    fn next(&self, missed: Missed, settled: Time, now: Time) -> Option<Time> {
        let first = self.schedule.after(settled)?;
        let horizon = self.since.max(now.before(PATIENCE));
        match missed {
            Missed::Skip if first <= horizon => self.schedule.after(horizon),
            Missed::Latest if first <= horizon => self.schedule.up_to(horizon),
            _ => Some(first),
        }
    }

    /// Starts one run at most, and says when to look again.
    pub(super) async fn start_due(&mut self, host: &Host, armed: &Armed) -> Result<Duration, Setback> {
        // It is read each time, since another node may have moved it.
        let marked = if armed.is_recorded { host.mark(&self.mark).await? } else { Value::Null };
        let marked = marked.to_number().and_then(|micros| micros.as_i64()).map(Time::from_micros);
        let settled = self.settled(marked, host.now());
        if armed.is_recorded && marked != Some(settled) {
            host.set_mark(self.mark.clone(), settled.as_micros().into()).await?;
        }
        let now = host.now();
        let tick = match self.next(armed.trigger().missed, settled, now) {
            Some(tick) if tick <= now => tick,
            coming => return Ok(coming.map_or(LONGEST_SLEEP, |tick| tick.since(now).min(LONGEST_SLEEP))),
        };
        let (key, mark) = (text!("{} {tick}", self.mark), (self.mark.clone(), tick.as_micros().into()));
        match host.launch(armed.launch(armed.trigger().fixed_input(), tick, key, mark)).await {
            Ok(_) | Err(Refusal::Skipped) => {}
            Err(refusal @ Refusal::Input(_)) => {
                complain(host, armed, format_args!("no run for {tick}: {refusal}"))
            }
            Err(refusal) => return Err(refusal.into()),
        }
        self.last = Some(tick);
        Ok(Duration::ZERO)
    }
}

/// Or a schedule that was given up, and comes back a year later, would have missed a year.
pub(super) async fn forget_all_but(host: &Host, kept: &BTreeSet<Text>) -> Result<(), Refusal> {
    for (name, _) in host.marks(PREFIX).await?.into_iter().filter(|(name, _)| !kept.contains(name)) {
        host.set_mark(text!("{PREFIX}{name}"), Value::Null).await?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use weir_model::{FlowFile, Source};

    use super::*;

    const RULES: [Missed; 3] = [Missed::Skip, Missed::Latest, Missed::All];

    /// The ticks that start runs, if a server is up in each of `spans`. In the minutes `asleep` it lives, but
    /// does nothing. All are minutes since `origin`.
    fn simulate(
        keys: &str,
        origin: &str,
        missed: Missed,
        spans: &[(u64, u64)],
        asleep: Range<u64>,
    ) -> Vec<u64> {
        let flow = format!("{{triggers: [{{type: cron, {keys}}}], steps: []}}");
        let mut file = FlowFile::parse(Source::new("flow.yaml", &flow));
        let schedule = Schedule::read(&file.flow.triggers[0], &mut file.report).unwrap();
        let origin = Value::from(origin).to_time().unwrap();
        let minute = |number| origin.after(Duration::from_mins(number));
        let (mut marked, mut started) = (None, Vec::new());
        for &(up, down) in spans {
            let mut ticker = Ticker::new("", schedule.clone(), minute(up));
            for now in (up..down).filter(|now| !asleep.contains(now)).map(minute) {
                loop {
                    let settled = ticker.settled(marked, now);
                    marked = Some(settled);
                    let Some(tick) = ticker.next(missed, settled, now).filter(|tick| *tick <= now) else {
                        break;
                    };
                    ticker.last = Some(tick);
                    started.push(tick.since(origin).as_secs() / 60);
                }
            }
        }
        started
    }

    fn started(missed: Missed, spans: &[(u64, u64)], asleep: Range<u64>) -> Vec<u64> {
        simulate("schedule: '*/10 * * * *'", "2030-01-01T00:00:00Z", missed, spans, asleep)
    }

    #[test]
    fn missed_ticks_follow_their_rule_and_never_shift_the_later_ones() {
        for (missed, expected) in [
            (Missed::Skip, &[20, 60, 70][..]),
            (Missed::Latest, &[20, 50, 60, 70]),
            (Missed::All, &[20, 30, 40, 50, 60, 70]),
        ] {
            assert_eq!(started(missed, &[(13, 24), (57, 75)], 0..0), expected, "{missed:?}, when down");
            assert_eq!(started(missed, &[(13, 75)], 24..57), expected, "{missed:?}, when asleep");
        }
    }

    #[test]
    fn a_restart_between_two_ticks_repeats_neither() {
        for missed in RULES {
            assert_eq!(
                started(missed, &[(5, 11), (11, 12), (14, 15), (19, 25)], 0..0),
                [10, 20],
                "{missed:?}"
            );
        }
    }

    #[test]
    fn a_tick_is_missed_even_if_the_trigger_had_none_before() {
        assert_eq!(started(Missed::Latest, &[(3, 4), (15, 16)], 0..0), [10]);
    }

    #[test]
    fn a_clock_that_was_set_back_repeats_no_marked_tick() {
        for missed in RULES {
            assert_eq!(started(missed, &[(5, 25), (8, 35)], 0..0), [10, 20, 30], "{missed:?}");
        }
    }

    #[test]
    fn a_clock_that_was_far_ahead_holds_no_tick_up() {
        for missed in RULES {
            assert_eq!(started(missed, &[(9995, 10_005), (5, 25)], 0..0), [10_000, 10, 20], "{missed:?}");
        }
    }

    #[test]
    fn restarts_while_the_clocks_change_neither_lose_nor_double_a_tick() {
        let restarting: Vec<_> = (0..24).map(|n| (n * 10 + 3, n * 10 + 12)).collect();
        let quarters: Vec<_> = (1..=16).map(|n| n * 15).collect();
        for (midnight, half_past_two) in
            [("2030-03-31T00:00:00+01:00", 120), ("2030-10-27T00:00:00+02:00", 150)]
        {
            for missed in RULES {
                let ticks = |cron| {
                    simulate(
                        &format!("schedule: '{cron}', zone: Europe/Berlin"),
                        midnight,
                        missed,
                        &restarting,
                        0..0,
                    )
                };
                assert_eq!(ticks("30 2 * * *"), [half_past_two], "{missed:?} after {midnight}");
                assert_eq!(ticks("*/15 * * * *"), quarters, "{missed:?} after {midnight}");
            }
        }
    }
}
