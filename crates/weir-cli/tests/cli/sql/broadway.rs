//! Broadway's database actors and transactional stages, as they are and converted.

use weir_testbed::{Database, test_on};

use super::{ids, make_items, project, sql};
use crate::folder::{Ended, Folder};
use crate::vendor::run_both_ways;

test_on! { all: a_transaction_commits_and_rolls_back, the_actors_load_fetch_and_delete }

fn with_flow(database: &Database, flow: &str) -> Folder {
    let folder = project(database, "  []").with("main.flow", flow);
    let settings = folder.read("weir.yaml") + "\nvars: {TABLE: items}";
    folder.with("weir.yaml", settings)
}

const ORDER: &str = r#"
stages:
  Clear:
    actors:
      Empty: {parent: DbCommand, in: {interface: {const: db}, sql: {const: delete from items}}}
      EXEMPTION
  First:
    transactional: true
    actors:
      One: {parent: DbLoad, in: {interface: {const: db}, table: {const: items}, id: {const: 1}}}
  Between: {}
  Second:
    transactional: true
    actors:
      Two: {parent: DbLoad, in: {interface: {const: db}, table: {const: items}, id: {const: 2}}}
      Inner: {parent: InnerFlow, in: {flowName: {const: inner}}}
  Third:
    transactional: true
    actors:
      Check: {parent: assertTrue, in: {condition: {external: holds}}}
"#;
const INNER: &str = "stages: {S: {actors: {Three: {parent: DbLoad, in: {interface: {const: db}, table: {const: items}, id: {const: 3}}}}}}";

fn a_transaction_commits_and_rolls_back(database: &Database) {
    make_items(database);
    let exemption = "Free: {parent: NoTx, in: {interface: {const: db}}}";
    for (exemption, holds, status, expected) in
        [("", true, 0, "1,2,3"), ("", false, 1, "1"), (exemption, false, 1, "1,2")]
    {
        let folder = with_flow(database, &ORDER.replace("EXEMPTION", exemption)).with("inner.flow", INNER);
        let input = format!(r#"{{"holds": {holds}}}"#);
        folder.weir(&["run", "main.flow", "--input", &input]).assert_error(status, "");
        assert_eq!(ids(database), expected);
        run_both_ways(folder, "flow", &["inner"], &input)[1].assert_error(status, "");
        assert_eq!(ids(database), expected);
    }
}

fn the_actors_load_fetch_and_delete(database: &Database) {
    make_items(database);
    let flow = r#"
stages:
  Start:
    actors:
      Empty: {parent: DbCommand, in: {interface: {const: db}, sql: {const: delete from @TABLE@}}}
      Rows: {parent: ConstTable, in: {table: {const: [{id: 1, name: a, x: 0}, {id: 2, name: b}, {id: 3, name: c}, {id: 1, name: "d'"}]}}}
      Sql: {parent: Const, in: {value: {const: "select name from ${@from} where id = ${id}"}}}
  Each:
    last: 1
    actors:
      Load:
        parent: DbLoad
        in:
          interface: {external: target}
          command: {const: upsert}
          table: {const: items}
          fields: {const: [id, name]}
          keys: {const: [id]}
          params: {link: {path: Rows/table, iterate: Iterate}}
  Change:
    actors:
      Update: {parent: DbLoad, in: {interface: {const: db}, command: {const: update}, table: {const: items}, keys: {const: [id]}, id: {const: 2}, qty: {const: 5}}}
      Delete: {parent: DbDelete, in: {interface: {const: db}, table: {const: items}, name: {const: c}}, out: {affected: {external: deleted}}}
      Raise:
        parent: DbCommand
        in: {interface: {const: db}, sql: {const: "update ${@from} set qty=qty+${by} where id>${by}-1"}, from: {const: items}, by: {const: 1}}
        out: {affected: {external: raised}}
  Read:
    actors:
      Field: {parent: DbFetchField, in: {interface: {const: db}, sql: {link: Sql/value}, from: {const: items}, id: {const: 1}}, out: {result: {external: name}}}
      Row: {parent: DbFetchFirstRow, in: {interface: {const: db}, sql: {const: "select qty from items where id = ?"}, params: {const: 2}}, out: {result: {external: row}}}
      All: {parent: DbCommand, in: {interface: {const: db}, sql: {const: select id from items order by id}}, out: {result: {external: all}}}
"#;
    let expected = r#"{"deleted":1,"raised":2,"name":"d'","row":{"qty":6},"all":[{"id":1},{"id":2}]}"#;
    let ended = run_both_ways(with_flow(database, flow), "flow", &[], r#"{"target": "db"}"#);
    assert_eq!(ended.each_ref().map(Ended::output), [expected; 2]);
    assert_eq!(sql(database, "select qty from items order by id"), "[[8],[6]]");
}

#[test]
fn fabric_and_an_address_with_credentials_are_refused_by_name() {
    for (interface, reason) in
        [("fabric", "Fabric's own database"), ("jdbc:postgresql://h/d", "the name of a connection")]
    {
        let flow = format!(
            "stages: {{S: {{actors: {{A: {{parent: DbCommand, in: {{interface: {{const: '{interface}'}}, sql: {{const: select 1}}}}}}}}}}}}"
        );
        Folder::new().with("main.flow", flow).weir(&["run", "main.flow"]).assert_error(1, reason);
    }
}
