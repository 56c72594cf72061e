//! Instants and durations as flows write them. Nothing here reads a clock.

use std::fmt;

use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::{TimeZone, TimeZoneDatabase};
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{Fault, Number, Result, Rounding, Value, text};

pub use std::time::Duration;

/// An instant, in microseconds since 1970.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Time(i64);

impl Time {
    pub const fn from_micros(micros: i64) -> Self {
        Self(micros)
    }

    pub const fn as_micros(self) -> i64 {
        self.0
    }

    #[must_use]
    pub fn after(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(duration.as_micros().try_into().unwrap_or(i64::MAX)))
    }

    #[must_use]
    pub fn before(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(duration.as_micros().try_into().unwrap_or(i64::MAX)))
    }

    /// Zero if `earlier` is not.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_micros(self.0.saturating_sub(earlier.0).try_into().unwrap_or(0))
    }

    pub fn to_timestamp(self) -> Timestamp {
        Timestamp::from_microsecond(self.0).unwrap_or(if self.0 < 0 {
            Timestamp::MIN
        } else {
            Timestamp::MAX
        })
    }
}

impl From<Timestamp> for Time {
    fn from(timestamp: Timestamp) -> Self {
        Self(timestamp.as_microsecond())
    }
}

/// RFC 3339 in UTC, to the millisecond.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", self.to_timestamp())
    }
}

impl From<Time> for Value {
    fn from(time: Time) -> Self {
        text!("{time}").into()
    }
}

impl Value {
    /// Milliseconds, or text such as `30s`, `1h 30m`, `3d` or `PT2H`. A day is 24 hours.
    pub fn to_duration(&self) -> Result<Duration> {
        let duration = match self.to_number() {
            Some(milliseconds) => microseconds(&milliseconds).map(SignedDuration::from_micros),
            None => self.as_str().and_then(parse_duration),
        };
        duration.and_then(|duration| duration.try_into().ok()).ok_or_else(|| {
            let found = self.describe();
            Fault::expression(text!(
                "expected a duration, such as 500 (milliseconds), 30s, 2h or 3d, not {found}"
            ))
        })
    }

    /// Milliseconds since 1970, or a date and time with an offset or a zone.
    pub fn to_time(&self) -> Result<Time> {
        let time = match self.to_number() {
            Some(milliseconds) => {
                microseconds(&milliseconds).and_then(|at| Timestamp::from_microsecond(at).ok())
            }
            None => self.as_str().and_then(parse_instant),
        };
        time.map(Time::from).ok_or_else(|| {
            let found = self.describe();
            Fault::expression(text!(
                "expected a time with its offset, such as 2030-01-31T09:00:00Z, not {found}"
            ))
        })
    }
}

/// A name or an offset. The host's zones are never read, so a flow gives the same dates everywhere.
pub fn find_zone(name: &str) -> Option<TimeZone> {
    let zones = TimeZoneDatabase::bundled();
    let found = match name.starts_with(['+', '-']) {
        true => DateTimeParser::new().parse_time_zone_with(&zones, name),
        false => zones.get(name),
    };
    found.ok().filter(|zone| !zone.is_unknown())
}

fn microseconds(milliseconds: &Number) -> Option<i64> {
    milliseconds.multiply(&1000.into()).ok()?.round(0, Rounding::Up).ok()?.as_i64()
}

fn parse_duration(text: &str) -> Option<SignedDuration> {
    text.parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok()
}

fn parse_instant(text: &str) -> Option<Timestamp> {
    let zoned = || DateTimeParser::new().parse_zoned_datetime_with(&TimeZoneDatabase::bundled(), text);
    text.parse().or_else(|_| zoned().map(|zoned| zoned.timestamp())).ok()
}
