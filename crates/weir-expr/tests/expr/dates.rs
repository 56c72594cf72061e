//! Dates keep their form, and follow the calendar of their zone.

use weir_value::{Value, code};

use crate::support::{fails, gives};

/// In 2024 Berlin skipped 02:00 to 03:00 on 31 March, and had that hour twice on 27 October.
#[test]
fn calendar_arithmetic_follows_daylight_saving() {
    gives(
        r#"{"berlin": "Europe/Berlin", "eve": "2024-03-30T12:00:00+01:00"}"#,
        &[
            ("dateAdd(eve, 1, 'day', berlin)", r#""2024-03-31T12:00:00+02:00""#),
            ("dateAdd(eve, 24, 'hours', berlin)", r#""2024-03-31T13:00:00+02:00""#),
            ("dateAdd(eve, 1, 'day')", r#""2024-03-31T12:00:00+01:00""#),
            (
                "dateAdd('2024-03-30T12:00[Europe/Berlin]', 1, 'day')",
                r#""2024-03-31T12:00:00+02:00[Europe/Berlin]""#,
            ),
            ("dateDiff(eve, '2024-03-31T10:00:00Z', 'days', berlin)", "1"),
            ("dateDiff(eve, '2024-03-31T10:00:00Z', 'days')", "0"),
            ("inZone('2024-03-31T02:30', berlin)", r#""2024-03-31T03:30:00+02:00""#),
            ("inZone('2024-10-27T02:30', berlin)", r#""2024-10-27T02:30:00+02:00""#),
            ("startOf('2024-10-27T01:30:00Z', 'hour', berlin)", r#""2024-10-27T02:00:00+01:00""#),
            ("endOf('2024-10-27T00:30:00Z', 'hour', berlin)", r#""2024-10-27T02:59:59.999+02:00""#),
            ("startOf('2024-10-27T12:00:00Z', 'day', berlin)", r#""2024-10-27T00:00:00+02:00""#),
            ("startOf('2018-11-04T12:00', 'day', 'America/Sao_Paulo')", r#""2018-11-04T01:00:00-02:00""#),
            ("endOf('2018-11-04T12:00', 'day', 'America/Sao_Paulo')", r#""2018-11-04T23:59:59.999-02:00""#),
        ],
    );
}

#[test]
fn a_result_has_the_form_of_its_input() {
    gives(
        "{}",
        &[
            ("dateAdd('2024-02-29', 1, 'year')", r#""2025-02-28""#),
            ("dateAdd('20240229', 1, 'week')", r#""2024-03-07""#),
            ("dateAdd('2024-02-29', 1, 'hour')", r#""2024-02-29T01:00:00""#),
            ("dateAdd('2024-02-29 23:00', 1, 'hour')", r#""2024-03-01T00:00:00""#),
            ("dateAdd('2024-02-29T00:00:00.123456Z', 1, 'second')", r#""2024-02-29T00:00:01.123456Z""#),
            ("dateAdd('1709164800000', 1, 'day')", r#""2024-03-01T00:00:00.000Z""#),
            (
                "[epochSeconds(-1), epochMillis(1.5), dateDiff('2024-03-01', '2024-01-02', 'months')]",
                "[-1, 1, -1]",
            ),
            ("parseDate(1709164800, '%s')", r#""2024-02-29T00:00:00Z""#),
            ("parseDate('2024-02-29 10:00 +0530', '%F %R %z', 'UTC')", r#""2024-02-29T04:30:00Z""#),
            ("parseDate('Thu, 29 Feb 2024 10:00:00 -0500')", r#""2024-02-29T10:00:00-05:00""#),
            (
                "pick(dateParts('2024-12-30'), ['week', 'weekYear', 'quarter', 'dayOfYear'])",
                r#"{"week": 1, "weekYear": 2025, "quarter": 4, "dayOfYear": 365}"#,
            ),
        ],
    );
}

#[test]
fn what_is_no_date_is_refused() {
    fails(
        code::EXPRESSION,
        &Value::Null,
        &[
            (
                "dateAdd(due, 1, 'day')",
                "`date` must be a date, such as 2030-01-31 or 2030-01-31T09:00:00Z, but `due` is null",
            ),
            ("epochMillis('2023-02-29')", "must be a date"),
            ("epochMillis('2024-07-01T12:00+01:00[Europe/Berlin]')", "must be a date"),
            ("inZone(now(), 'Berlin')", "`zone` must be a time zone"),
            ("inZone(now(), null)", "`zone` must be a time zone"),
            ("today('/etc/localtime')", "`zone` must be a time zone"),
            ("dateAdd(now(), 1, 'fortnight')", "one of year, month, week, day"),
            ("dateAdd(now(), 1.5, 'days')", "`amount` must be a whole number"),
            ("dateAdd(now(), 9000, 'years')", "dateAdd: "),
            ("parseDate('31/02/2024', '%d/%m/%Y')", "cannot read the text \"31/02/2024\" as a date"),
            ("formatDate(now(), '%!')", "formatDate: "),
            ("formatDate(now(), 'yyyy-MM-dd')", "directives"),
        ],
    );
}
