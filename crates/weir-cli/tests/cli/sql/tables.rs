//! `WriteRecords`.

use weir_testbed::{Database, Postgres, test_on};

use super::{ids, make_items, project, run, sql};
use crate::serve::{parse, text};

test_on! { all:
    a_bad_row_is_rejected_alone_with_its_message,
    an_upsert_keeps_the_last_record_of_each_key_or_else_the_row,
    outside_a_stream_all_records_are_written_or_none,
}

const LOAD: &str = "
- type: stream
  into: counts
  components:
    read: {type: invoke, service: system.file:ReadRecords, input: {path: items.csv}}
    write: {WRITE: {table: items}}
    rejects: {type: invoke, service: system.file:WriteRecords, input: {path: rejects.jsonl}}
  wires: [read -> write, write.error -> rejects]";

fn a_bad_row_is_rejected_alone_with_its_message(database: &Database) {
    make_items(database);
    let row = |id| match id {
        0 | 700 => format!("{id},\"a, \"\"b\"\"\",-1\n"),
        701 => "5,again,1\n".into(),
        800 => "800,,\n".into(),
        _ => format!("{id},item,1\n"),
    };
    let folder = project(database, LOAD)
        .with("items.csv", (0..1000).map(row).fold("ID,Name,qty\n".to_owned(), |all, row| all + &row));
    // A trace keeps the records from being encoded in bulk.
    for options in [&[][..], &["--trace", "trace.jsonl"]] {
        sql(database, "delete from items");
        let output = parse(folder.weir(&[&["run", "flow.yaml"], options].concat()).output());
        assert_eq!(text(&output, "counts.write"), r#"{"in":1000,"out":997,"errors":3}"#);
        let describe = |line| format!("{} {}", text(&parse(line), "error.code"), text(&parse(line), "value"));
        assert_eq!(
            folder.read("rejects.jsonl").lines().map(describe).collect::<Vec<_>>(),
            [
                r#"sql.constraint {"ID":"0","Name":"a, \"b\"","qty":"-1"}"#,
                r#"sql.constraint {"ID":"700","Name":"a, \"b\"","qty":"-1"}"#,
                r#"sql.constraint {"ID":"5","Name":"again","qty":"1"}"#,
            ]
        );
        assert_eq!(sql(database, "select count(*) from items"), "[[997]]");
        assert_eq!(
            sql(database, "select * from items where id in (5, 800) order by id"),
            r#"[[5,"item",1],[800,"",null]]"#
        );
    }
}

fn an_upsert_keeps_the_last_record_of_each_key_or_else_the_row(database: &Database) {
    make_items(database);
    let load = |options: &str, csv: &str| {
        let folder = project(database, &LOAD.replace("table: items", &format!("table: items, {options}")))
            .with("items.csv", csv);
        (folder.run("{}"), folder)
    };
    let (ended, folder) = load("key: id", "id,name\n1,a\n2,b\n,nobody\n1,c\n");
    ended.output();
    assert!(folder.read("rejects.jsonl").contains("no value for its key `id`"));
    load("key: [id], columns: [id, qty]", "id,Qty,other\n2,9,x\n").0.output();
    load("key: id, existing: keep", "id,name\n1,d\n3,e\n").0.output();
    assert_eq!(sql(database, "select * from items order by id"), r#"[[1,"c",7],[2,"b",9],[3,"e",7]]"#);
    load("key: name", "id,name\n4,f\n").0.assert_error(1, "sql.failed");
    load("key: id", "id,nmae\n4,f\n").0.assert_error(1, "`items` has no column `nmae`; did you mean `name`?");
}

fn outside_a_stream_all_records_are_written_or_none(database: &Database) {
    make_items(database);
    let write = |table: &str, records: &str| {
        run(database, &format!("- {{WRITE: {{table: '{table}', records: {records}}}}}"))
    };
    write("items", "[{id: 1}, {id: 2, qty: 1}, {id: 3, qty: 0}]").assert_error(1, "`records[2]`: ");
    write("items", "[{id: 1}, 5]").assert_error(1, "`records[1]`: a record must be an object");
    write("items; drop table items", "[]").assert_error(1, "sql.failed");
    write("items", "[{id: 1}, {qty: 1, id: 2}]").output();
    assert_eq!(ids(database), "1,2");
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/servers"]
fn what_copy_cannot_load_is_inserted() {
    let database = &Database::Postgres(Postgres::create());
    sql(database, r#"create table "Real" (id int, tags text[])"#);
    sql(database, r#"create view items as select id from "Real""#);
    project(database, LOAD).with("items.csv", "id\n1\n").run("{}").output();
    let lists = LOAD.replace("items.csv", "a.jsonl").replace("table: items", r#"table: 'PUBLIC."Real"'"#);
    project(database, &lists).with("a.jsonl", r#"{"id": 2, "tags": ["a"]}"#).run("{}").output();
    assert_eq!(sql(database, r#"select * from "Real""#), r#"[[1,null],[2,["a"]]]"#);
}
