//! When the ticks of a `cron` or `interval` trigger fall. Nothing here reads a clock.

use croner::Cron;
use croner::errors::CronError;
use croner::parser::{CronParser, FixedTimeRule, Year};
use jiff::tz::{TimeZone, TimeZoneDatabase};
use jiff::{Timestamp, ZonedDateTime};
use weir_value::{Duration, Text, Time, find_zone, nearest, text};

use super::check::read_duration;
use super::{Trigger, TriggerKind};
use crate::{Code, Name, Report};

const SHORTEST_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, PartialEq)]
pub struct Schedule(Rule);

#[derive(Debug, Clone, PartialEq)]
enum Rule {
    Cron(Box<Cron>, TimeZone),
    /// Counted from 1970, so that no restart shifts the ticks, and all servers agree on them.
    Every(Duration),
}

impl Schedule {
    /// `None` if the trigger has no ticks, or a mistake.
    pub fn read(trigger: &Trigger, report: &mut Report) -> Option<Self> {
        let rule = match trigger.kind {
            TriggerKind::Cron => {
                let zone = trigger.zone.as_ref().map_or(Some(TimeZone::UTC), |zone| read_zone(zone, report));
                Rule::Cron(Box::new(read_cron(trigger.schedule.as_ref()?, report)?), zone?)
            }
            TriggerKind::Interval => Rule::Every(read_interval(trigger.every.as_ref()?, report)?),
            TriggerKind::Http | TriggerKind::Folder | TriggerKind::Nats | TriggerKind::Soap => return None,
        };
        Some(Self(rule))
    }

    /// The first tick after `time`.
    pub fn after(&self, time: Time) -> Option<Time> {
        match &self.0 {
            Rule::Cron(cron, zone) => {
                Some(cron.find_next_occurrence(&whole_second(time, zone)?, false).ok()?.timestamp().into())
            }
            Rule::Every(period) => Some(self.up_to(time)?.after(*period)),
        }
    }

    /// The last tick that is not after `time`.
    pub fn up_to(&self, time: Time) -> Option<Time> {
        match &self.0 {
            Rule::Cron(cron, zone) => {
                Some(cron.find_previous_occurrence(&whole_second(time, zone)?, true).ok()?.timestamp().into())
            }
            Rule::Every(period) => {
                let passed = time.since(Time::default()).as_micros();
                let whole_periods = passed - passed % period.as_micros();
                Some(Time::default().after(Duration::from_micros(whole_periods.try_into().ok()?)))
            }
        }
    }
}

/// The same for two ways of writing one interval.
impl std::fmt::Display for Schedule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.0 {
            Rule::Cron(cron, zone) => match zone.to_fixed_offset() {
                Ok(offset) => write!(f, "{} {offset}", cron.as_str()),
                Err(_) => write!(f, "{} {}", cron.as_str(), zone.iana_name().unwrap_or_default()),
            },
            Rule::Every(period) => write!(f, "{}ms", period.as_millis()),
        }
    }
}

fn whole_second(time: Time, zone: &TimeZone) -> Option<ZonedDateTime> {
    Some(ZonedDateTime::new(Timestamp::from_second(time.to_timestamp().as_second()).ok()?, zone.clone()))
}

fn read_zone(name: &Name, report: &mut Report) -> Option<TimeZone> {
    find_zone(name).or_else(|| {
        let known: Vec<Text> = TimeZoneDatabase::bundled().available().map(|zone| text!("{zone}")).collect();
        let hint = match nearest(name, &known) {
            Some(near) => text!("did you mean `{near}`?"),
            None => "write a name such as `Europe/Berlin`, or an offset such as `+05:30`".into(),
        };
        report.add(Code::WrongValue, name.span, text!("`{name}` is not a time zone")).hint(hint);
        None
    })
}

fn read_cron(written: &Name, report: &mut Report) -> Option<Cron> {
    // A schedule that lists its times of day has each of them once when the clocks change.
    let parser = CronParser::builder().year(Year::Disallowed).fixed_time_rule(FixedTimeRule::NoWildcard);
    let fields = written.split_whitespace().count();
    let start = ZonedDateTime::new(Timestamp::UNIX_EPOCH, TimeZone::UTC);
    let cause = match parser.build().parse(written) {
        Ok(cron) if cron.find_next_occurrence(&start, true).is_ok() => return Some(cron),
        Ok(_) => "no day fits it".into(),
        Err(_) if !matches!(fields, 5 | 6) => text!("expected 5 or 6 fields, found {fields}"),
        Err(
            CronError::InvalidPattern(cause)
            | CronError::IllegalCharacters(cause)
            | CronError::ComponentError(cause),
        ) => cause.into(),
        Err(other) => text!("{other}"),
    };
    report
        .add(Code::WrongValue, written.span, text!("`{written}` is not a schedule: {cause}"))
        .hint("write the minute (0-59), hour (0-23), day (1-31), month (1-12) and weekday (0-7), as in `30 2 * * *`");
    None
}

fn read_interval(written: &crate::Duration, report: &mut Report) -> Option<Duration> {
    let period = read_duration(written, report)?;
    if period < SHORTEST_INTERVAL {
        report
            .add(Code::WrongValue, written.0.span, text!("an interval is at least {SHORTEST_INTERVAL:?}"))
            .hint("a number alone is milliseconds; write seconds as `30s`");
        return None;
    }
    Some(period)
}
