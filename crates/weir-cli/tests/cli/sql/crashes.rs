//! The server is killed inside a transaction, and during a load.

use weir_testbed::{Database, eventually, test_on};

use super::transactions::insert;
use super::{ids, make_items, project, sql};
use crate::serve::{Served, text};

test_on! { all:
    a_kill_inside_a_transaction_commits_none_of_it_and_a_retry_does_all,
    a_load_that_is_killed_inserts_each_row_once,
}

fn a_kill_inside_a_transaction_commits_none_of_it_and_a_retry_does_all(database: &Database) {
    make_items(database);
    // Neither catching the error nor making no further call gets half of it committed.
    let steps = format!(
        "- {{type: transaction, steps: [{}, {{type: receive, signal: go}}, {{type: try, steps: [{}]}}]}}",
        insert(1),
        insert(2)
    );
    let served = Served::start(project(database, &steps));
    let run = served.start_run("flow", "");
    let go_on = |served: &Served, status| {
        served.post(&format!("/api/v1/runs/{run}/signals/go"), "").expect(202);
        served.await_status(&run, status)
    };
    served.await_status(&run, "waiting");
    let served = served.restart();
    assert_eq!(text(&go_on(&served, "failed"), "error.code"), "transactionLost");
    assert_eq!(ids(database), "");
    served.post(&format!("/api/v1/runs/{run}/retry"), "").expect(202);
    go_on(&served, "succeeded");
    assert_eq!(ids(database), "1,2");
}

fn a_load_that_is_killed_inserts_each_row_once(database: &Database) {
    const ROWS: usize = 3000;
    sql(database, "create table items (id int check (id % 1000 <> 500), note text)");
    let steps = "
- type: stream
  into: counts
  components:
    read: {type: invoke, service: system.file:ReadRecords, input: {path: items.csv}}
    some: {type: loop, batch: 100, rateLimit: 20/s, in: '${records}', item: record, steps: [{type: emit, value: '${record}'}]}
    write: {WRITE: {table: items}}
    rejected: {type: map}
  wires: [read -> some -> write, write.error -> rejected]";
    let csv = (0..ROWS).fold("id,note\n".to_owned(), |csv, id| csv + &format!("{id},é\n"));
    let mut served = Served::start(project(database, steps).with("data/items.csv", csv));
    let run = served.start_run("flow", "");
    for id in [100, 1400, 2300] {
        eventually("more rows are there", || {
            sql(database, &format!("select id from items where id = {id}")) != "[]"
        });
        served = served.restart();
    }
    let counts = text(&served.await_status(&run, "succeeded"), "output.counts.write");
    assert_eq!(counts, r#"{"in":3000,"out":2997,"errors":3}"#);
    assert_eq!(sql(database, "select count(*) as a, count(distinct id) as b from items"), "[[2997,2997]]");
    assert_eq!(sql(database, "select * from weir_receipts"), "[]");
}
