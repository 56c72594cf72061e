//! Sources and sinks on real databases, with a crash between any two orders.

use weir_model::{Order, Role, Session};
use weir_services::{Request, find};
use weir_testbed::{Database, test_on};
use weir_value::{Result, Value};

use crate::{connected, finish, object, request, value};

test_on! { all:
    an_order_that_comes_again_writes_nothing_and_gets_the_same_answer,
    a_reading_goes_on_only_if_what_it_has_sent_is_unchanged,
    a_reading_with_a_key_goes_on_behind_the_last,
}

/// Each call has a host of its own.
fn call(database: &Database, service: &str, input: &str, order: Option<(&Value, Order)>) -> Result<Value> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let services = connected(&format!("db: {{type: sql, url: '{}'}}", database.url()));
    let request = Request {
        session: order.map(|(position, order)| Session { id: 1, position: position.clone(), order }),
        is_recorded: true,
        ..request(&format!("system.sql:{service}"), object(&format!(r#""connection": "db", {input}"#)))
    };
    runtime.block_on(finish(services.perform(request)))
}

fn sql(database: &Database, sql: &str) -> String {
    call(database, "Query", &format!(r#""sql": "{sql}""#), None).unwrap().get("rows").unwrap().to_string()
}

fn an_order_that_comes_again_writes_nothing_and_gets_the_same_answer(database: &Database) {
    sql(database, "create table t (n int check (n > 0))");
    let mut position = Value::Null;
    for records in [r#"[{"n": 1}, {"n": 0}]"#, r#"[{"n": -1}, {"n": 2}]"#] {
        let order = Order::Write(value(records).as_list().unwrap().clone());
        let write =
            || call(database, "WriteRecords", r#""table": "t""#, Some((&position, order.clone()))).unwrap();
        let answer = write();
        assert_eq!(answer.get("rejected").unwrap().items().count(), 1);
        assert_eq!(write(), answer);
        position = answer.get("position").into();
    }
    assert_eq!(sql(database, "select n from t order by n"), r#"[{"n":1},{"n":2}]"#);
}

/// Each row fills half a page, so that no one answer has them all.
fn make_notes(database: &Database) {
    sql(
        database,
        &format!("create table notes (id int, note {})", database.choose(["text", "text", "longtext"])),
    );
    let records: Vec<_> =
        (0..20).map(|id| format!(r#"{{"id": {id}, "note": "{}"}}"#, "x".repeat(70_000))).collect();
    call(database, "WriteRecords", &format!(r#""table": "notes", "records": [{}]"#, records.join(",")), None)
        .unwrap();
}

/// Reads with a crash after every answer, and calls `meanwhile` after the first.
fn read(database: &Database, input: &str, meanwhile: &str) -> Result<Vec<i64>> {
    let Role::Source(decode) = find("system.sql:Query").unwrap().role else { panic!("it is a source") };
    let (mut ids, mut position) = (Vec::new(), Value::Null);
    loop {
        let answer = call(database, "Query", input, Some((&position, Order::Read)))?;
        for chunk in answer.get("chunks").unwrap().items() {
            decode(chunk, None, &mut |row| {
                ids.extend(row.unwrap().get("id").unwrap().to_number().unwrap().as_i64())
            });
        }
        if answer.get("done").unwrap().is_true() {
            return Ok(ids);
        }
        if std::mem::replace(&mut position, answer.get("position").into()).is_null() {
            sql(database, meanwhile);
        }
    }
}

fn a_reading_goes_on_only_if_what_it_has_sent_is_unchanged(database: &Database) {
    make_notes(database);
    let input = r#""sql": "select * from notes order by id""#;
    assert_eq!(read(database, input, "delete from notes where id = 19").unwrap(), Vec::from_iter(0..19));
    for change in ["delete from notes where id = 0", "delete from notes"] {
        assert_eq!(read(database, input, change).unwrap_err().code(), "sql.changed");
    }
}

fn a_reading_with_a_key_goes_on_behind_the_last(database: &Database) {
    make_notes(database);
    let input = r#""sql": "select * from notes where id >= ? -- all", "params": [0], "key": "id""#;
    assert_eq!(read(database, input, "delete from notes where id = 0").unwrap(), Vec::from_iter(0..20));
    let twice = read(database, input, "update notes set id = 18 where id = 19").unwrap_err();
    assert!(twice.message().contains("`id` has the number 18 twice"), "{twice}");
}
