//! The values that XML Schema's built-in types stand for.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use weir_value::{Fault, Number, Result, Text, Time, Value, text};
use weir_xml::xsd::Simple;

use crate::call::Call;

pub(super) fn value(call: &Call<'_>) -> Result<Value> {
    let name = call.text(1)?;
    let simple = Simple::named(&name).ok_or_else(|| call.wrong(1, "a built-in type of XML Schema"))?;
    let written = match call.whole(0)? {
        Value::Xml(xml) => xml.root().text(),
        _ => call.text(0)?,
    };
    let text = simple.normalize(&written);
    let meaning = match simple.primitive() {
        "boolean" if simple.accepts(&text) => Some(matches!(&*text, "true" | "1").into()),
        "decimal" | "float" | "double" => {
            number(&text).filter(|number| simple.accepts(&number.to_text())).map(Value::from)
        }
        "duration" if simple.accepts(&text) => milliseconds(&text, call.env().now()),
        "dateTime" | "date" => time(&text).map(Value::from),
        "boolean" | "duration" => None,
        _ => Some(text.as_ref().into()),
    };
    match (meaning, call.optional(2, Call::text)?) {
        (Some(meaning), _) => Ok(meaning),
        (None, None) => Ok(Text::from(text.as_ref()).into()),
        (None, Some(code)) => Err(Fault::new(code, text!("`{text:.80}` is not of the type {name}"))),
    }
}

/// In one spelling, so that equal numbers make equal keys.
fn number(text: &str) -> Option<Number> {
    let shortest = match text.contains('.') && !text.contains(['e', 'E']) {
        true => text.trim_end_matches('0').trim_end_matches('.'),
        false => text,
    };
    shortest.strip_prefix('+').unwrap_or(shortest).parse().ok()
}

/// Months and years count from `now`. A negative duration is over already.
fn milliseconds(text: &str, now: Time) -> Option<Value> {
    let end =
        now.to_timestamp().to_zoned_datetime(TimeZone::UTC).checked_add(text.parse::<Span>().ok()?).ok()?;
    Some((Time::from(end.timestamp()).since(now).as_millis() as u64).into())
}

/// A date alone is its start, and a time without a zone is in UTC.
fn time(text: &str) -> Option<Time> {
    const DATE: usize = "2030-01-31".len();
    let whole = if text.contains('T') {
        text.into()
    } else {
        format!("{}T00:00:00{}", text.get(..DATE)?, text.get(DATE..)?)
    };
    let in_utc = || {
        whole.parse::<DateTime>().ok()?.to_zoned_datetime(TimeZone::UTC).ok().map(|zoned| zoned.timestamp())
    };
    whole.parse::<Timestamp>().ok().or_else(in_utc).map(Time::from)
}
