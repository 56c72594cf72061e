//! Flows on real databases. Their connection is called `db`.
//!
//! In a flow, `QUERY: {`, `EXECUTE: {` and `WRITE: {` are short for an `invoke` of that service on it.

mod broadway;
mod crashes;
mod operands;
mod servers;
mod statements;
mod tables;
mod transactions;
mod types;

use weir_testbed::Database;
use weir_value::Value;

use crate::folder::{Ended, Folder};
use crate::serve::parse;

/// `settings` are those of the connection.
fn project_with(settings: &str, steps: &str) -> Folder {
    let spell_out = |steps: String, (short, service): (&str, &str)| {
        steps.replace(
            short,
            &format!("type: invoke, service: system.sql:{service}, input: {{connection: db, "),
        )
    };
    let services = [("QUERY: {", "Query"), ("EXECUTE: {", "Execute"), ("WRITE: {", "WriteRecords")];
    Folder::with_flow(&format!("steps:\n{}", services.into_iter().fold(steps.into(), spell_out)))
        .with("weir.yaml", format!("connections: {{db: {{type: sql, {settings}}}}}"))
}

fn project(database: &Database, steps: &str) -> Folder {
    project_with(&format!("url: '{}'", database.url()), steps)
}

fn run(database: &Database, steps: &str) -> Ended {
    project(database, steps).run("{}")
}

#[track_caller]
fn output(database: &Database, steps: &str) -> Value {
    parse(run(database, steps).output())
}

/// The rows that `sql` gives, as a list of lists in JSON.
#[track_caller]
fn sql(database: &Database, sql: &str) -> String {
    let steps =
        "- {QUERY: {sql: '${sql}'}}\n- {type: map, replace: '${toJson(map(rows, row => values(row)))}'}";
    let ended = project(database, steps).run(&weir_value::object! {"sql" => sql}.to_string());
    parse(ended.output()).as_str().unwrap().into()
}

fn make_items(database: &Database) {
    sql(
        database,
        "create table items (id int primary key, name varchar(40), qty int default 7 check (qty > 0))",
    );
}

#[track_caller]
fn ids(database: &Database) -> String {
    sql(database, "select id from items order by id").replace(['[', ']'], "")
}

/// An expression that keeps the database busy for minutes.
fn slow(database: &Database) -> &'static str {
    database.choose([
        "(with recursive n(i) as (select 1 union all select i + 1 from n where i < 1e9) select count(*) from n)",
        "(select 1 from pg_sleep(200))",
        "(1 + sleep(200))",
    ])
}
