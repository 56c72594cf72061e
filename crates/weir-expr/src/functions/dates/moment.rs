//! A date as a flow wrote it: the instant, the zone to calculate in, and the form to write it back in.

use jiff::civil::Time;
use jiff::fmt::rfc2822;
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::{DateTimeParser, Pieces, PiecesOffset};
use jiff::tz::{Offset, TimeZone, TimeZoneDatabase};
use jiff::{Error, Timestamp, ZonedDateTime};
use weir_value::{Rounding, Value, text};

use super::letters::for_offset;

const NANOSECONDS_PER_MILLISECOND: i32 = 1_000_000;

pub(super) struct Moment {
    pub at: ZonedDateTime,
    pub form: Form,
    /// Milliseconds are written even when they are zero, so that times of one source order as text.
    shows_fraction: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// `2030-01-31`
    Date,
    /// `2030-01-31T09:00:00`
    Local,
    /// `2030-01-31T09:00:00+01:00`
    Offset,
    /// `2030-01-31T09:00:00+01:00[Europe/Berlin]`
    Zone,
}

impl Moment {
    fn new(at: ZonedDateTime, form: Form) -> Self {
        Self { at, form, shows_fraction: false }
    }

    pub(super) fn from_milliseconds(value: &Value) -> Option<Self> {
        let nanoseconds = value.to_number()?.multiply(&NANOSECONDS_PER_MILLISECOND.into()).ok()?;
        let nanoseconds = nanoseconds.round(0, Rounding::Floor).ok()?.to_text().parse().ok()?;
        let at = Timestamp::from_nanosecond(nanoseconds).ok()?.to_zoned_datetime(TimeZone::UTC);
        Some(Self { at, form: Form::Offset, shows_fraction: true })
    }

    pub(super) fn from_iso(text: &str) -> Result<Self, Error> {
        let pieces = Pieces::parse(text)?;
        let moment = if pieces.time_zone_annotation().is_some() {
            let at = DateTimeParser::new().parse_zoned_datetime_with(&TimeZoneDatabase::bundled(), text)?;
            Self::new(at, Form::Zone)
        } else {
            let (zone, form) = match (pieces.offset(), pieces.time()) {
                (Some(PiecesOffset::Zulu), _) => (TimeZone::UTC, Form::Offset),
                (Some(offset), _) => (TimeZone::fixed(offset.to_numeric_offset()), Form::Offset),
                (None, Some(_)) => (TimeZone::UTC, Form::Local),
                (None, None) => (TimeZone::UTC, Form::Date),
            };
            let local = pieces.date().to_datetime(pieces.time().unwrap_or_default());
            Self::new(local.to_zoned_datetime(zone)?, form)
        };
        Ok(Self { shows_fraction: text.contains(['.', ',']), ..moment })
    }

    /// The dates of mail and HTTP headers.
    pub(super) fn from_header(text: &str) -> Result<Self, Error> {
        Ok(Self::new(rfc2822::parse(text)?, Form::Offset))
    }

    pub(super) fn from_format(text: &str, format: &str) -> Result<Self, Error> {
        let parts = BrokenDownTime::parse(&*for_offset(format, false), text).or_else(|error| {
            let mut parts = BrokenDownTime::parse(&*for_offset(format, true), text).or(Err(error))?;
            parts.set_offset(Some(Offset::UTC));
            Ok::<_, Error>(parts)
        })?;
        if parts.offset().is_some() || parts.iana_time_zone().is_some() {
            return Ok(Self::new(parts.to_zoned_datetime_with(&TimeZoneDatabase::bundled())?, Form::Offset));
        }
        if let Some(instant) = parts.timestamp() {
            return Ok(Self::new(instant.to_zoned_datetime(TimeZone::UTC), Form::Offset));
        }
        let form = if parts.hour().is_some() { Form::Local } else { Form::Date };
        Ok(Self::new(parts.to_datetime()?.to_zoned_datetime(TimeZone::UTC)?, form))
    }

    /// An instant is shown in `zone`; a date or time without an offset is read as the clocks there.
    pub(super) fn in_zone(self, zone: TimeZone) -> Result<Self, Error> {
        let at = match self.form {
            Form::Date | Form::Local => self.at.datetime().to_zoned_datetime(zone)?,
            Form::Offset | Form::Zone => self.at.with_time_zone(zone),
        };
        Ok(Self { at, form: Form::Offset, ..self })
    }

    /// Another time, to be written in the same form.
    pub(super) fn moved_to(&self, at: ZonedDateTime) -> Self {
        Self { at, ..*self }
    }
}

impl From<Moment> for Value {
    fn from(Moment { at, form, shows_fraction }: Moment) -> Self {
        let places = match at.subsec_nanosecond() {
            0 if !shows_fraction => 0,
            fraction if fraction % NANOSECONDS_PER_MILLISECOND == 0 => 3,
            fraction if fraction % 1000 == 0 => 6,
            _ => 9,
        };
        Self::Text(match form {
            Form::Date if at.time() == Time::midnight() => text!("{}", at.date()),
            Form::Date | Form::Local => text!("{:.places$}", at.datetime()),
            Form::Offset if at.offset().is_zero() => text!("{:.places$}", at.timestamp()),
            Form::Offset => text!("{:.places$}", at.timestamp().display_with_offset(at.offset())),
            Form::Zone => text!("{at:.places$}"),
        })
    }
}
