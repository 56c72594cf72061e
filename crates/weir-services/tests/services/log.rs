//! `system.utils:Log`, which needs no async runtime.

use std::sync::{Arc, mpsc};

use weir_services::{Level, LogLine, Reply, Services};
use weir_value::Result;

use crate::{object, request};

fn log(members: &str) -> Result<LogLine> {
    let (sender, lines) = mpsc::channel();
    let services = Services::new(Arc::new(move |line| sender.send(line.clone()).unwrap()));
    let Reply::Now(results) = services.perform(request("system.utils:Log", object(members))) else {
        panic!("logging should not wait");
    };
    assert!(results?.is_empty());
    Ok(lines.try_recv().unwrap())
}

#[test]
fn a_line_has_the_message_unchanged_and_says_where_it_came_from() {
    let expected = LogLine {
        level: Level::Info,
        message: "a\n\u{1b}[2J\0".into(),
        target: Some("audit".into()),
        run: "run-1".into(),
        flow: "shop:Order".into(),
    };
    assert_eq!(log(r#""message": "a\n\u001b[2J\u0000", "target": "audit""#), Ok(expected));
}

#[test]
fn any_value_is_a_message() {
    assert_eq!(log(r#""message": {"price": [7.69]}"#).unwrap().message, r#"{"price":[7.69]}"#);
}

#[test]
fn a_level_is_read_in_any_case_and_an_unknown_one_is_refused() {
    let level = |name| log(&format!(r#""message": 1, "level": "{name}""#)).map(|line| line.level.to_string());
    let read = ["debug", "Info", "WARN", "warning", "eRRor"].map(|name| level(name).unwrap());
    assert_eq!(read, ["DEBUG", "INFO", "WARN", "WARN", "ERROR"]);
    let refusal = r#"input: `level` must be DEBUG, INFO, WARN or ERROR, not the text "loud""#;
    assert_eq!(level("loud").unwrap_err().to_string(), refusal);
}
