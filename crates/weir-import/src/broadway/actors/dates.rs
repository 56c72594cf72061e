//! Actors on dates and times.

use weir_value::text;

use super::{ActorType, Port, built, gives, integer, port, text};
use crate::broadway::call::Call;
use crate::broadway::term::{Cast, Kind, Term};

const DATE: Port = port("date", Cast::Date);
const FORMAT: Port = text("format").or(r#""yyyy-MM-dd HH:mm:ss.SSS""#);
const ZONE: Port = text("tz").or(r#""UTC""#);

pub(super) const TYPES: &[ActorType] = &[
    ActorType::new(
        "Now",
        &[],
        &[
            built("date", |_| as_date(&Term::any("now()"))),
            gives("timestamp", Kind::Integer, "epochMillis(now())"),
        ],
    ),
    ActorType::new("DateFormat", &[DATE, FORMAT, ZONE], &[built("string", format)]),
    ActorType::new(
        "DateParse",
        &[text("string"), FORMAT, ZONE],
        &[built("date", |call| {
            as_date(&call.fill("parseDate(#string, datePattern(#format), #tz)", Kind::Any))
        })],
    ),
    ActorType::new(
        "DateDuration",
        &[port("from", Cast::Date), port("to", Cast::Date)],
        &[gives("millis", Kind::Integer, "epochMillis(#to) - epochMillis(#from)")],
    ),
    ActorType::new(
        "DateAdd",
        &[
            DATE,
            integer("years"),
            integer("months"),
            integer("weeks"),
            integer("days"),
            integer("hours"),
            integer("minutes"),
            integer("seconds"),
            integer("millis"),
        ],
        &[built("date", add)],
    ),
];

fn as_date(moment: &Term) -> Term {
    Term::new(text!("formatDate({moment}, '%F %T.%3f', 'UTC')"), Kind::Date)
}

fn format(call: &mut Call<'_, '_, '_>) -> Term {
    // A date without an offset is in UTC, whatever the zone to show it in.
    let formula = match call.input("tz").as_text() {
        Some("UTC") => "formatDate(#date, datePattern(#format), 'UTC')",
        _ => "formatDate(inZone(#date, 'UTC'), datePattern(#format), #tz)",
    };
    call.fill(formula, Kind::Text)
}

fn add(call: &mut Call<'_, '_, '_>) -> Term {
    let mut date = call.input("date");
    for unit in &call.built_in.inputs[1..] {
        let amount = call.input(unit.name);
        if amount.as_integer() != Some(0) {
            date = Term::any(text!(
                "dateAdd({date}, {amount}, '{}', 'UTC')",
                unit.name.replace("millis", "milliseconds")
            ));
        }
    }
    as_date(&date)
}
