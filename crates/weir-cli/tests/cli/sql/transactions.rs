//! The `transaction` step.

use weir_testbed::{Database, Mysql, test_on};

use super::{ids, make_items, output, project, project_with, run, slow, sql};
use crate::serve::text;

test_on! { all:
    it_commits_when_its_steps_end_well_and_else_rolls_back,
    a_failed_call_that_is_caught_leaves_the_rest_whole,
    after_a_call_has_been_cancelled_nothing_is_committed,
    it_covers_each_connection_that_is_used,
}

pub(super) fn insert(id: u32) -> String {
    format!("{{EXECUTE: {{sql: 'insert into items (id) values ({id})'}}}}")
}

fn it_commits_when_its_steps_end_well_and_else_rolls_back(database: &Database) {
    make_items(database);
    let steps = "
- type: transaction
  steps:
    - {EXECUTE: {sql: 'insert into items (id) values (1)'}}
    - type: stream
      components: {read: {QUERY: {sql: select id + 1 as id from items}}, write: {WRITE: {table: items}}}
      wires: [read -> write]
    - {QUERY: {sql: select count(*) as n from items}, output: {row: inside}}
    - {QUERY: {sql: select count(*) as n from items, transaction: false}, output: {row: outside}}
    - {type: throw, code: declined, condition: fails}";
    project(database, steps).run(r#"{"fails": true}"#).assert_error(1, "declined");
    assert_eq!(ids(database), "");
    let output = output(database, steps);
    assert_eq!([text(&output, "inside.n"), text(&output, "outside.n"), ids(database)], ["2", "0", "1,2"]);
}

fn a_failed_call_that_is_caught_leaves_the_rest_whole(database: &Database) {
    make_items(database);
    let half = "{EXECUTE: {sql: 'insert into items (id) values (?)', rows: [[2], [1]]}}";
    output(
        database,
        &format!(
            "- {{type: transaction, steps: [{}, {{type: try, steps: [{half}]}}, {}]}}",
            insert(1),
            insert(3)
        ),
    );
    assert_eq!(ids(database), "1,3");
}

fn after_a_call_has_been_cancelled_nothing_is_committed(database: &Database) {
    make_items(database);
    let stuck =
        format!("{{type: try, steps: [{{QUERY: {{sql: 'select {}'}}, timeout: 200}}]}}", slow(database));
    for after in [String::new(), insert(2)] {
        let steps = format!("- {{type: transaction, steps: [{}, {stuck}, {after}]}}", insert(1));
        run(database, &steps).assert_error(1, "transactionLost");
    }
    assert_eq!(ids(database), "");
}

fn it_covers_each_connection_that_is_used(database: &Database) {
    let other = &Database::sqlite();
    make_items(database);
    sql(
        other,
        "create table items (id int primary key, parent int references items deferrable initially deferred)",
    );
    let on_other = "{type: invoke, service: system.sql:WriteRecords, input: {connection: other, table: items, records: ['${$}']}}";
    let settings = format!(
        "connections: {{db: {{type: sql, url: '{}'}}, other: {{type: sql, url: '{}'}}}}",
        database.url(),
        other.url()
    );
    let both = |id, record| {
        let steps = format!(
            "- {{type: transaction, steps: [{}, {{type: map, replace: {record}}}, {on_other}]}}",
            insert(id)
        );
        project(database, &steps).with("weir.yaml", &settings).run("{}")
    };
    both(1, "{id: 1}").output();
    both(2, "{id: 1}").assert_error(1, "sql.constraint");
    both(3, "{id: 3, parent: 9}").assert_error(1, "the transaction is committed on `db`, but");
    assert_eq!([ids(database), ids(other)], ["1,3", "1"]);
}

#[test]
#[ignore = "needs MariaDB: run .ci/servers"]
fn a_statement_at_which_mysql_would_commit_is_refused() {
    let database = &Database::Mysql(Mysql::create());
    make_items(database);
    let steps = format!(
        "- {{type: transaction, steps: [{}, {{EXECUTE: {{sql: 'create table t (a int)'}}}}]}}",
        insert(1)
    );
    run(database, &steps).assert_error(1, "MySQL commits at `create`");
    assert_eq!(ids(database), "");
}

#[test]
fn a_case_mocks_the_calls_inside_and_needs_no_database() {
    let steps = "- {type: transaction, steps: [{name: find, QUERY: {sql: select 1}}]}";
    let cases = "cases: [{name: found, mocks: [{step: find, gives: {rows: [{id: 7}]}}], \
                 expect: {output: {row: {id: 7}, rowCount: 1}, calls: [{step: find, times: 1}]}}]";
    project_with("url: {env: NOT_SET}", steps).with("flow.test.yaml", cases).weir(&["test"]).output();
}
