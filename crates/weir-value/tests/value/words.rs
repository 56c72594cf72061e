//! Durations, times, error codes and near misses, as people write them.

use weir_value::{Duration, Fault, Value, nearest};

#[test]
fn a_duration_is_milliseconds_or_text_with_units() {
    for (value, microseconds) in [
        (Value::from(250), 250_000),
        ("250".into(), 250_000),
        ("0.5".into(), 500),
        ("20ms".into(), 20_000),
        ("30s".into(), 30_000_000),
        ("1.5s".into(), 1_500_000),
        ("1h 30m".into(), 5_400_000_000),
        ("PT2H".into(), 7_200_000_000),
        ("3d".into(), 259_200_000_000),
    ] {
        assert_eq!(value.to_duration(), Ok(Duration::from_micros(microseconds)), "{value}");
    }
    for value in
        [Value::Null, (-1).into(), "-5s".into(), "1 month".into(), "soon".into(), "1e30".into(), "".into()]
    {
        assert!(value.to_duration().is_err(), "{value}");
    }
}

#[test]
fn a_time_needs_its_offset_or_zone() {
    let nine = [
        "2030-01-31T09:00:00Z",
        "2030-01-31T10:00+01:00",
        "2030-01-31T10:00[Europe/Berlin]",
        "1896080400000",
    ];
    for text in nine {
        assert_eq!(Value::from(text).to_time().unwrap().to_string(), "2030-01-31T09:00:00.000Z");
    }
    for text in ["2030-01-31", "2030-01-31T09:00:00", "2030-01-31T09:00[Mars/Olympus]", "1e30", "1e15"] {
        assert!(Value::from(text).to_time().is_err(), "{text}");
    }
}

#[test]
fn a_code_matches_itself_and_its_class() {
    for (code, pattern, matches) in [
        ("http.503", "http.503", true),
        ("http.503", "http.5xx", true),
        ("http.404", "http.5xx", false),
        ("http.5000", "http.5xx", false),
        ("http.5+1", "http.5xx", false),
        ("box12", "boxxx", false),
    ] {
        assert_eq!(Fault::new(code, "").matches(pattern), matches, "{code} and {pattern}");
    }
}

#[test]
fn only_a_near_name_is_suggested() {
    let known = ["condition", "timeout", "steps"];
    for (name, near) in [
        ("conditon", Some("condition")),
        ("TimeOut", Some("timeout")),
        ("setps", Some("steps")),
        ("zebra", None),
    ] {
        assert_eq!(nearest(name, known), near);
    }
}
