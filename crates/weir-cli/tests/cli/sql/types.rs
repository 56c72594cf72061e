//! Values come back as they went in.

use weir_testbed::{Database, Mysql, Postgres, test_on};

use super::{output, project, run, sql};
use crate::folder::{Ended, WEIR};
use crate::serve::{at, parse, text};

test_on! { all: every_value_is_read_back_equal_in_any_zone }

const RECORD: &str = r#"{"id": 9007199254740993123, "huge": 123456789012345678901234567890, "price": 7.69,
  "note": "O'Neil, \"Ada\" \\ é😀\r\n\\.", "blank": "", "gone": null, "yes": true, "day": "2024-02-29",
  "wall": "2024-03-31T02:30:00.125", "at": "2024-10-27T00:30:00Z", "doc": {"a": [1, "b"]}}"#;

fn every_value_is_read_back_equal_in_any_zone(database: &Database) {
    let [huge, wall, instant] = database.choose([
        ["text", "timestamp", "timestamp"],
        ["numeric", "timestamp", "timestamptz"],
        ["decimal(40)", "datetime(3)", "timestamp null"],
    ]);
    let columns = format!(
        "id bigint, huge {huge}, price decimal(9, 2), note text, blank text, gone int, yes boolean, day date, wall {wall}, at {instant}, doc json"
    );
    sql(database, &format!("create table t ({columns})"));
    if let Database::Postgres(server) = database {
        server.sql(&format!("alter database {} set timezone = 'Asia/Kathmandu'", server.name));
    }
    let steps = "
- {EXECUTE: {sql: 'insert into t values (:id, :huge, :price, :note, :blank, :gone, :yes, :day, :wall, :at, :doc)', params: '${record}'}}
- {WRITE: {table: t, records: ['${record}']}}
- type: stream
  components: {read: {QUERY: {sql: select * from t}}, write: {WRITE: {table: t}}}
  wires: [read -> write]
- {QUERY: {sql: 'select * from t where id = :id and huge = :huge and price = :price and wall = :wall and at = :at', params: '${record}'}}";
    let folder = project(database, steps);
    let mut command =
        folder.command(WEIR, &["run", "flow.yaml", "--input", &format!(r#"{{"record": {RECORD}}}"#)]);
    let output = parse(Ended::of(command.env("TZ", "Europe/Berlin")).output());
    // SQLite has no number that long, and to MariaDB JSON is text.
    let expected = database.choose([
        RECORD.replace("123456789012345678901234567890", r#""123456789012345678901234567890""#),
        RECORD.into(),
        RECORD.replace(r#"{"a": [1, "b"]}"#, r#""{\"a\":[1,\"b\"]}""#),
    ]);
    assert_eq!(*at(&output, "rows"), vec![parse(&expected); 4].into());

    sql(database, &format!("create table b (data {})", database.choose(["blob", "bytea", "blob"])));
    let steps = r#"
- {EXECUTE: {sql: 'insert into b values (?)', params: ["${bytes('AFz/', 'base64')}"]}}
- {WRITE: {table: b, records: [{data: "${bytes('AFz/', 'base64')}"}]}}
- {QUERY: {sql: select data from b}}
- {type: map, replace: '${map(rows, row => [type(row.data), row.data])}'}"#;
    assert_eq!(run(database, steps).output(), r#"[["bytes","AFz/"],["bytes","AFz/"]]"#);
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/servers"]
fn the_types_of_postgres_go_both_ways() {
    let database = &Database::Postgres(Postgres::create());
    sql(database, "create type mood as enum ('calm')");
    sql(database, "create domain tags as text[]");
    for (kind, values) in [
        ("numeric", r#"[0, -0.00001234, 10000, 1e40, -123456789012345678901234567890.0000000001, "NaN"]"#),
        ("float4", r#"[7.69, "-Infinity"]"#),
        ("float8", "[0.1, 1e300]"),
        ("int2", "[-32768]"),
        ("date", r#"["0001-01-01", "1999-12-31", "infinity"]"#),
        ("timestamptz", r#"["1969-12-31T23:59:59.999999Z", "-infinity"]"#),
        ("time", r#"["00:00:01.5", "24:00:00"]"#),
        ("interval", r#"["P1Y2M3DT4H5M6.5S", "P-1D", "PT-25H-0.5S", "PT0S"]"#),
        ("uuid", r#"["0190b4c2-7a3e-7c11-8d2f-0123456789ab"]"#),
        ("inet", r#"["10.1.2.3", "10.1.2.3/8", "::1"]"#),
        ("jsonb", r#"[{"n": 123456789012345678901234567890}, [1], true]"#),
        ("int[]", "[[], [[1, 2], [3, null]]]"),
        ("tags", r#"[["a,\"b\\", "null", "", null]]"#),
        ("mood", r#"["calm"]"#),
    ] {
        let steps = format!(
            "- {{type: loop, in: {values}, item: v, collect: {{value: '${{row.v}}', into: back}}, \
             steps: [{{QUERY: {{sql: 'select ?::{kind} as v', params: ['${{v}}']}}}}]}}"
        );
        assert_eq!(*at(&output(database, &steps), "back"), parse(values), "{kind}");
    }
    run(database, "- {QUERY: {sql: 'select point(1, 2) as p'}}")
        .assert_error(1, "the column `p`: its type `point` cannot be read");
}

#[test]
#[ignore = "needs MariaDB: run .ci/servers"]
fn the_types_of_mysql_go_both_ways() {
    let database = &Database::Mysql(Mysql::create());
    sql(
        database,
        "create table t (a bigint unsigned, b float, c time(1), d bit(9), e enum('calm'), f year, g tinyint)",
    );
    let values = r#"[18446744073709551615,7.69,"-100:00:01.5",300,"calm",2024,1]"#;
    let steps = format!(
        "- {{QUERY: {{sql: ['insert into t values (?, ?, ?, ?, ?, ?, ?)', 'select * from t'], params: {values}}}}}\n- {{type: map, set: {{row: '${{values(row)}}'}}}}"
    );
    assert_eq!(text(&output(database, &steps), "row"), values);
}
