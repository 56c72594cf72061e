//! `Query` and `Execute`: parameters, batches, mistakes and cancelling.

use weir_testbed::{Database, test_on};

use super::{ids, make_items, output, project, project_with, run, slow, sql};
use crate::serve::text;

test_on! { all:
    values_go_by_name_by_position_and_as_sets,
    a_batch_or_a_list_is_one_transaction,
    mistakes_are_refused_by_name,
    a_write_whose_result_cannot_be_read_is_rolled_back,
    a_timeout_stops_the_statement_before_the_next_attempt,
    a_query_follows_its_table_through_a_swap,
    a_stream_reads_and_writes_one_table_through_one_connection,
}

fn values_go_by_name_by_position_and_as_sets(database: &Database) {
    make_items(database);
    let steps = r#"
- {EXECUTE: {sql: "insert into items (id, name) values (?, ?)", params: [1, "'); drop table items; --"]}}
- {EXECUTE: {sql: "insert into items values (:id, :name, :qty)", params: {qty: 3}, rows: [{id: 2, name: ":id ?"}, {id: 3}]}}
- {EXECUTE: {sql: "update items set qty = 3 where id in (:ids)", params: {ids: [2, 3, 4]}}, output: {rowsAffected: updated}}
- {QUERY: {sql: "select id from items where id in (?)", params: [[]]}, output: {row: none}}
- {QUERY: {sql: "select * from items where id not in (:ids) and (:a is null or name = :a) order by id;", params: {ids: [], a: null}}}
- {type: map, drop: [row, rowCount]}"#;
    let rows = r#"[{"id":1,"name":"'); drop table items; --","qty":7},{"id":2,"name":":id ?","qty":3},{"id":3,"name":null,"qty":3}]"#;
    let expected = format!(r#"{{"rowsAffected":2,"updated":2,"none":null,"rows":{rows}}}"#);
    assert_eq!(output(database, steps).to_string(), expected);
}

fn a_batch_or_a_list_is_one_transaction(database: &Database) {
    make_items(database);
    let batch = "- {EXECUTE: {sql: 'insert into items (id) values (?)', rows: '${map(range(0, 600), n => [n % 590])}'}}";
    let ended = run(database, batch);
    ended.assert_error(1, "sql.constraint");
    ended.assert_error(1, "connection `db`: `rows[590]`: ");
    let list = "['insert into items (id) values (?)', 'update items set qty = ?', 'select qty from items']";
    run(database, &format!("- {{EXECUTE: {{sql: {list}, params: [1, 0]}}}}")).assert_error(1, "`sql[1]`: ");
    assert_eq!(ids(database), "");
    assert_eq!(
        text(&output(database, &format!("- {{QUERY: {{sql: {list}, params: [1, 2]}}}}")), "row.qty"),
        "2"
    );
}

fn mistakes_are_refused_by_name(database: &Database) {
    make_items(database);
    for (input, status, part) in [
        (r#"sql: "select * from items where name = '${name}'""#, 2, "data is never spliced"),
        (r#"sql: [select 1, "select ${name}"]"#, 2, "write `:name` in the SQL"),
        ("sql: 'select :nmae', params: {name: 1}", 1, "no value for `:nmae`; did you mean `:name`?"),
        ("sql: 'select ?, ?', params: [1]", 1, "`params` has 1 values, and `sql` has 2 `?`"),
        ("sql: 'select 1', params: 5", 1, "`params` must be an object, not the number 5"),
        ("sql: ' -- nothing'", 1, "a statement that is empty"),
        ("sql: BEGIN", 1, "`begin` cannot be used"),
        (r#"sql: "prepare transaction 'a'""#, 1, "`prepare` cannot be used"),
        ("sql: copy items from STDIN", 1, "use `WriteRecords`"),
        ("sql: 'select 1 as a, 2 as a'", 1, "two columns named `a`"),
        ("sql: 'select nmae from items'", 1, "nmae"),
        ("sql: 'delete from items; drop table items'", 1, "sql.failed"),
    ] {
        run(database, &format!("- {{QUERY: {{{input}}}}}")).assert_error(status, part);
    }
}

fn a_write_whose_result_cannot_be_read_is_rolled_back(database: &Database) {
    make_items(database);
    run(database, "- {QUERY: {sql: 'insert into items (id) values (1) returning id, qty as id'}}")
        .assert_error(1, "two columns named `id`");
    assert_eq!(ids(database), "");
}

/// An attempt that went on would hold the key that the next one needs.
fn a_timeout_stops_the_statement_before_the_next_attempt(database: &Database) {
    make_items(database);
    let stuck = format!("'insert into items (id, qty) values (1, 1), (2, {})'", slow(database));
    let running = database.choose([
        "select 0 as n",
        "select count(*) as n from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'",
        "select count(*) as n from information_schema.processlist where db = database() and info like 'insert%'",
    ]);
    let steps = r#"
- {QUERY: {sql: select 1}}
- {QUERY: {sql: "${$$.step.attempt == 1 ? stuck : running}"}, timeout: "${$$.step.attempt == 1 ? 500 : 0}", retry: {count: 1}}
- {EXECUTE: {sql: 'insert into items (id) values (1)'}}"#;
    let input = weir_value::object! {"stuck" => stuck.trim_matches('\''), "running" => running};
    let output = crate::serve::parse(project(database, steps).run(&input.to_string()).output());
    assert_eq!(text(&output, "row.n"), "0");

    // Nor does it outlast the process, or the limit of its connection.
    sql(database, "delete from items");
    run(database, &format!("- {{EXECUTE: {{sql: {stuck}}}, timeout: 500}}")).assert_error(1, "timeout");
    let limited = project_with(
        &format!("url: '{}', timeout: 500", database.url()),
        &format!("- {{EXECUTE: {{sql: {stuck}}}}}"),
    );
    limited.run("{}").assert_error(1, "connection `db`: the call took longer than its `timeout` of 500ms");
    assert_eq!((sql(database, running), ids(database)), ("[[0]]".into(), "".into()));
}

fn a_query_follows_its_table_through_a_swap(database: &Database) {
    let steps = "
- type: loop
  in: [a int, 'b int, c int']
  item: columns
  collect: {value: '${row}', into: seen}
  steps:
    - {type: map, set: {create: 'create table t (${columns}, d int)'}}
    - {EXECUTE: {sql: '${create}'}}
    - {EXECUTE: {sql: 'insert into t (d) values (1)'}}
    - {QUERY: {sql: select * from t}}
    - {EXECUTE: {sql: drop table t}}";
    assert_eq!(text(&output(database, steps), "seen"), r#"[{"a":null,"d":1},{"b":null,"c":null,"d":1}]"#);
}

/// The result is larger than what is held in memory.
fn a_stream_reads_and_writes_one_table_through_one_connection(database: &Database) {
    sql(database, "create table notes (id int primary key, note text)");
    let steps = "
- {WRITE: {table: notes, records: '${map(range(0, 300), id => {id: id, note: repeat(string(id % 10), 30000)})}'}}
- type: stream
  components:
    read: {QUERY: {sql: select * from notes}}
    shorten: {type: map, set: {note: '${len(note)} of ${slice(note, 29999)}'}}
    write: {WRITE: {table: notes, key: id}}
  wires: [read -> shorten -> write]";
    project_with(&format!("url: '{}', pool: 1", database.url()), steps).run("{}").output();
    assert_eq!(
        sql(
            database,
            "select count(*) as n, min(id % 10) as a, max(id % 10) as b from notes where note = '30000 of 7'"
        ),
        "[[30,7,7]]"
    );
}

#[test]
fn an_address_that_cannot_be_used_says_why_without_its_password() {
    for (url, part) in [
        ("oracle://u:hunter2x@127.0.0.1/d", "must start with `postgres://`"),
        ("mysql://u:hunter2x/y@127.0.0.1/d", "write `/` as %2F"),
        ("mysql://u:hunter2x@127.0.0.1/d?charset=x", "can only be `sslmode`"),
        ("sqlite:", "no file after"),
        ("sqlite:missing/a.db", "missing/a.db"),
        ("sqlite:flow.yaml", "not a database"),
    ] {
        let ended = project_with(&format!("url: '{url}'"), "- {QUERY: {sql: select * from t}}").run("{}");
        ended.assert_error(1, "connection `db`: ");
        ended.assert_error(1, part);
        assert!(!ended.stderr.contains("hunter2x"), "{ended:?}");
    }
}
