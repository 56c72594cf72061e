//! Functions on dates and times.

mod letters;
mod moment;

use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::TimeZone;
use jiff::{Error, RoundMode, Span, ToSpan, Unit, ZonedDateTime, ZonedDateTimeRound};
use weir_value::{Number, Result, Rounding, Text, Value, find_zone, object, text};

use self::moment::{Form, Moment};
use crate::call::Call;
use crate::function::Body::Plain;
use crate::{Category, Function};

pub(super) const CATEGORY: Category = Category {
    title: "Dates and times",
    introduction:
        "A `date` is ISO 8601 text, or milliseconds since 1970. A result has the form of its input: \
        a day (`2030-01-31`), a local time (`2030-01-31T09:00:00`), a time with an offset, or one with its \
        zone too (`2030-01-31T09:00:00+01:00[Europe/Berlin]`).

`zone` is an IANA name such as `Europe/Berlin`, or an offset such as `+05:30`. The zone rules are built into \
        Weir. With `zone`, a function follows the calendar and daylight saving there, and its result has an \
        offset. A date without an offset is read as local time in `zone`, or else as UTC. An offset alone \
        says nothing of daylight saving, so pass `zone` to each call that needs it. A local time that is \
        skipped moves on by the length of the gap, and one that occurs twice is the first.

`unit` is `year`, `month`, `week`, `day`, `hour`, `minute`, `second` or `millisecond`, or its plural. Weeks \
        start on Monday.

`format` has [strftime directives](https://docs.rs/jiff/1/jiff/fmt/strtime/#conversion-specifications), such \
        as `%Y` `%m` `%d` `%H` `%M` `%S`, `%B` and `%A` (English month and weekday), `%:z` (offset) and `%s` \
        (seconds since 1970). Weir adds `%#z` and `%#:z`, which are `Z` in UTC and the offset elsewhere.

In the examples it is 2030-01-31, 09:00 UTC.",
    functions: &[
        Function {
            signature: "now()",
            summary: "The present time in UTC, to the millisecond.",
            examples: &[("now()", r#""2030-01-31T09:00:00.000Z""#)],
            body: Plain(|call| Ok(call.env().now().into())),
        },
        Function {
            signature: "today(zone?)",
            summary: "The present day, in UTC by default.",
            examples: &[("today('Pacific/Honolulu')", r#""2030-01-30""#)],
            body: Plain(|call| {
                let zone = call.optional(0, zone)?.unwrap_or(TimeZone::UTC);
                Ok(text!("{}", zone.to_datetime(call.env().now().to_timestamp()).date()).into())
            }),
        },
        Function {
            signature: "inZone(date, zone)",
            summary: "The date with the offset that the zone has then.",
            examples: &[
                ("inZone('2030-07-01T12:00:00Z', 'Europe/Berlin')", r#""2030-07-01T14:00:00+02:00""#),
                ("inZone('2030-01-31 09:00', 'America/New_York')", r#""2030-01-31T09:00:00-05:00""#),
                ("inZone(86400000, 'UTC')", r#""1970-01-02T00:00:00.000Z""#),
            ],
            body: Plain(|call| zone(call, 1).and_then(|_| date(call, 0, 1)).map(Value::from)),
        },
        Function {
            signature: "formatDate(date, format, zone?)",
            summary: "The date as text in a format.",
            examples: &[(
                "formatDate(now(), '%A %-d %B, %H:%M', 'Asia/Tokyo')",
                r#""Thursday 31 January, 18:00""#,
            )],
            body: Plain(|call| {
                let (at, format) = (date(call, 0, 2)?.at, format(call)?);
                let formatted = BrokenDownTime::from(&at)
                    .to_string(&*letters::for_offset(&format, at.offset().is_zero()));
                formatted.map(Value::from).map_err(|error| call.fault(error))
            }),
        },
        Function {
            signature: "parseDate(text, format?, zone?)",
            summary: "The ISO 8601 form of a date in a format. Without one, reads ISO 8601 and the dates of \
                mail and HTTP headers.",
            examples: &[
                ("parseDate('31.01.2030', '%d.%m.%Y')", r#""2030-01-31""#),
                (
                    "parseDate('1/31/30 9:05 PM', '%m/%d/%y %I:%M %p', 'America/Chicago')",
                    r#""2030-01-31T21:05:00-06:00""#,
                ),
                ("parseDate('Thu, 31 Jan 2030 09:00:00 GMT')", r#""2030-01-31T09:00:00Z""#),
            ],
            body: Plain(parse_date),
        },
        Function {
            signature: "datePattern(pattern)",
            summary: "The `format` for a pattern in the letters of Java and Unicode: `y M d D E H h m s S a z Z X`, \
                with other text in single quotes.",
            examples: &[
                ("datePattern('dd.MM.yyyy HH:mm')", r#""%d.%m.%Y %H:%M""#),
                ("formatDate(now(), datePattern('EEE, d MMM yy h a'))", r#""Thu, 31 Jan 30 9 AM""#),
                ("formatDate(now(), datePattern('HH:mmXXX'))", r#""09:00Z""#),
            ],
            body: Plain(|call| {
                letters::to_directives(&call.text(0)?)
                    .map(Value::from)
                    .map_err(|fault| fault.within("datePattern"))
            }),
        },
        Function {
            signature: "dateAdd(date, amount, unit, zone?)",
            summary: "The date a whole number of units later, or earlier. Days and longer units keep the time \
                on the clock; a day that the month lacks becomes its last.",
            examples: &[
                ("dateAdd('2030-01-31', 1, 'month')", r#""2030-02-28""#),
                (
                    "dateAdd('2030-03-30T12:00:00', 1, 'day', 'Europe/Berlin')",
                    r#""2030-03-31T12:00:00+02:00""#,
                ),
                ("dateAdd(now(), -90, 'minutes')", r#""2030-01-31T07:30:00.000Z""#),
            ],
            body: Plain(|call| {
                let (date, amount, unit) = (date(call, 0, 3)?, call.integer(1)?, unit(call, 2)?);
                moved(call, &date, add(&date.at, amount, unit))
            }),
        },
        Function {
            signature: "dateDiff(from, to, unit, zone?)",
            summary: "How many whole units pass from one date to the other; negative if `to` is earlier. The \
                calendar is that of `zone`, or else of `from`.",
            examples: &[
                ("dateDiff('2000-02-01', today(), 'years')", "29"),
                ("dateDiff('2030-03-31', '2030-04-01', 'hours', 'Europe/Berlin')", "23"),
            ],
            body: Plain(difference),
        },
        Function {
            signature: "startOf(date, unit, zone?)",
            summary: "The start of the unit that the date is in.",
            examples: &[
                ("startOf('2030-01-31', 'week')", r#""2030-01-28""#),
                ("startOf(now(), 'day', 'Europe/Berlin')", r#""2030-01-31T00:00:00.000+01:00""#),
            ],
            body: Plain(|call| {
                let date = date(call, 0, 2)?;
                moved(call, &date, start_of(&date.at, unit(call, 1)?))
            }),
        },
        Function {
            signature: "endOf(date, unit, zone?)",
            summary: "The last millisecond of the unit that the date is in. For a day without a time, the last day.",
            examples: &[
                ("endOf('2028-02-10', 'month')", r#""2028-02-29""#),
                ("endOf(now(), 'day')", r#""2030-01-31T23:59:59.999Z""#),
            ],
            body: Plain(|call| {
                let date = date(call, 0, 2)?;
                let end = end_of(&date.at, unit(call, 1)?);
                moved(
                    call,
                    &date,
                    if date.form == Form::Date { end.and_then(|end| end.start_of_day()) } else { end },
                )
            }),
        },
        Function {
            signature: "dateParts(date, zone?)",
            summary: "An object of `year`, `month`, `day`, `hour`, `minute`, `second`, `millisecond`, `weekday` \
                (Monday is 1), `dayOfYear`, `quarter`, and the ISO `week` and `weekYear`.",
            examples: &[
                ("dateParts('2030-01-31').weekday", "4"),
                ("dateParts(now(), '+05:30').minute", "30"),
            ],
            body: Plain(|call| Ok(parts(&date(call, 0, 1)?.at))),
        },
        Function {
            signature: "epochMillis(date)",
            summary: "The whole milliseconds since 1970. Compare these when dates differ in form or offset.",
            examples: &[("epochMillis('1970-01-01T01:00:01+01:00')", "1000")],
            body: Plain(|call| since_epoch(call, 6)),
        },
        Function {
            signature: "epochSeconds(date)",
            summary: "The whole seconds since 1970.",
            examples: &[("epochSeconds('1970-01-02')", "86400")],
            body: Plain(|call| since_epoch(call, 9)),
        },
        Function {
            signature: "duration(text)",
            summary: "The milliseconds in a duration such as `30s`, `1h 30m` or `P2D`. A day is 24 hours.",
            examples: &[("duration('1h 30m')", "5400000")],
            body: Plain(|call| {
                let duration = call.value(0).to_duration().map_err(|fault| fault.within("duration"))?;
                Ok(Number::scaled(duration.as_nanos() as i128, 6).into())
            }),
        },
    ],
};

/// Reads the date at `position`, in the optional zone at `zone_position`.
fn date(call: &Call<'_>, position: usize, zone_position: usize) -> Result<Moment> {
    let value = call.value(position);
    let iso = value.as_str().and_then(|text| Moment::from_iso(text).ok());
    let moment = iso.or_else(|| Moment::from_milliseconds(value));
    let wanted = "a date, such as 2030-01-31 or 2030-01-31T09:00:00Z";
    in_zone(call, moment.ok_or_else(|| call.wrong(position, wanted))?, zone_position)
}

fn in_zone(call: &Call<'_>, moment: Moment, position: usize) -> Result<Moment> {
    match call.optional(position, zone)? {
        Some(zone) => moment.in_zone(zone).map_err(|error| call.fault(error)),
        None => Ok(moment),
    }
}

fn zone(call: &Call<'_>, position: usize) -> Result<TimeZone> {
    let zone = call.value(position).as_str().and_then(find_zone);
    zone.ok_or_else(|| call.wrong(position, "a time zone, such as Europe/Berlin or +05:30"))
}

fn unit(call: &Call<'_>, position: usize) -> Result<Unit> {
    const UNITS: [(&str, Unit); 8] = [
        ("year", Unit::Year),
        ("month", Unit::Month),
        ("week", Unit::Week),
        ("day", Unit::Day),
        ("hour", Unit::Hour),
        ("minute", Unit::Minute),
        ("second", Unit::Second),
        ("millisecond", Unit::Millisecond),
    ];
    let singular = call.value(position).as_str().and_then(|name| name.strip_suffix('s'));
    let plural = UNITS.iter().find(|(name, _)| Some(*name) == singular);
    plural.map_or_else(|| call.choice(position, &UNITS), |&(_, unit)| Ok(unit))
}

/// A directive may write a hundred times its own length, so a format is kept short.
fn format(call: &Call<'_>) -> Result<Text> {
    const FORMAT_BYTES: usize = 1000;
    match call.text(1)? {
        format if format.len() > FORMAT_BYTES => {
            Err(call.wrong(1, &text!("at most {FORMAT_BYTES} bytes long")))
        }
        format if !format.contains('%') => Err(call.wrong(1, "made of directives, such as %Y-%m-%d")),
        format => Ok(format),
    }
}

fn moved(call: &Call<'_>, date: &Moment, to: Result<ZonedDateTime, Error>) -> Result<Value> {
    to.map(|at| date.moved_to(at).into()).map_err(|error| call.fault(error))
}

fn parse_date(call: &Call<'_>) -> Result<Value> {
    let text = call.text(0)?;
    let parsed = match call.value(1) {
        Value::Null => {
            Moment::from_iso(text.trim()).or_else(|error| Moment::from_header(&text).or(Err(error)))
        }
        _ => Moment::from_format(&text, &format(call)?),
    };
    let unreadable = |error: Error| {
        call.fault(text!("cannot read {} as a date: {:.200}", call.value(0).describe(), error.to_string()))
    };
    in_zone(call, parsed.map_err(unreadable)?, 2).map(Value::from)
}

fn add(at: &ZonedDateTime, amount: i64, unit: Unit) -> Result<ZonedDateTime, Error> {
    let span = Span::new();
    at.checked_add(match unit {
        Unit::Year => span.try_years(amount),
        Unit::Month => span.try_months(amount),
        Unit::Week => span.try_weeks(amount),
        Unit::Day => span.try_days(amount),
        Unit::Hour => span.try_hours(amount),
        Unit::Minute => span.try_minutes(amount),
        Unit::Second => span.try_seconds(amount),
        _ => span.try_milliseconds(amount),
    }?)
}

fn difference(call: &Call<'_>) -> Result<Value> {
    let (from, to, unit) = (date(call, 0, 3)?.at, date(call, 1, 3)?.at, unit(call, 2)?);
    let to = to.with_time_zone(from.time_zone().clone());
    let span = from.until((unit, &to)).map_err(|error| call.fault(error))?;
    Ok(Value::from(match unit {
        Unit::Year => span.get_years().into(),
        Unit::Month => span.get_months().into(),
        Unit::Week => span.get_weeks().into(),
        Unit::Day => span.get_days().into(),
        Unit::Hour => span.get_hours().into(),
        Unit::Minute => span.get_minutes(),
        Unit::Second => span.get_seconds(),
        _ => span.get_milliseconds(),
    }))
}

fn start_of(at: &ZonedDateTime, unit: Unit) -> Result<ZonedDateTime, Error> {
    let day = match unit {
        Unit::Year => at.date().first_of_year(),
        Unit::Month => at.date().first_of_month(),
        Unit::Week => at.date().checked_sub(at.weekday().to_monday_zero_offset().days())?,
        Unit::Day => at.date(),
        _ => return at.round(ZonedDateTimeRound::new().smallest(unit).mode(RoundMode::Floor)),
    };
    day.to_zoned_datetime(at.time_zone().clone())?.start_of_day()
}

/// Finds the next start afresh, since a day whose midnight is skipped starts late, and the next does not.
fn end_of(at: &ZonedDateTime, unit: Unit) -> Result<ZonedDateTime, Error> {
    let next = start_of(&add(&start_of(at, unit)?, 1, unit)?, unit)?;
    add(&next, -1, Unit::Millisecond)
}

fn parts(at: &ZonedDateTime) -> Value {
    let week = at.iso_week_date();
    object! {
        "year" => i32::from(at.year()),
        "month" => i32::from(at.month()),
        "day" => i32::from(at.day()),
        "hour" => i32::from(at.hour()),
        "minute" => i32::from(at.minute()),
        "second" => i32::from(at.second()),
        "millisecond" => i32::from(at.millisecond()),
        "weekday" => i32::from(at.weekday().to_monday_one_offset()),
        "dayOfYear" => i32::from(at.day_of_year()),
        "quarter" => i32::from(at.month() + 2) / 3,
        "week" => i32::from(week.week()),
        "weekYear" => i32::from(week.year()),
    }
}

/// In units of `10^scale` nanoseconds.
fn since_epoch(call: &Call<'_>, scale: u32) -> Result<Value> {
    let nanoseconds = date(call, 0, 1)?.at.timestamp().as_nanosecond();
    Number::scaled(nanoseconds, scale).round(0, Rounding::Floor).map(Value::from)
}
