//! Projects that were written for Joynare Nexus.

use weir_testbed::{Mysql, Postgres, address, setting};

use super::{Served, column, eventually, serve, text};
use crate::folder::Folder;

const CONNECTIONS: &str = "
connections:
  - {name: library, type: sql, driver: sqlite3, dsn: 'file:library.db?cache=shared'}
";
const PREPARE: &str = "
name: Prepare
steps:
  - type: invoke
    service: system.sql:Execute
    input: {connection: library, sql: 'create table books (book_id bigint, title varchar(50))'}
";
const ADD: &str = r#"
name: Add
namespace: books
connection: library
type: sql
operation: insert
sql: INSERT INTO books VALUES (${id}, '${title}')
pipeline:
  input: {id: int, title: string}
  output: {rowsAffected: int}
"#;
const FIND: &str = r#"
name: Find
namespace: books
connection: library
type: sql
operation: select
sql: SELECT book_id, title FROM books WHERE title LIKE '%${word}%' ORDER BY book_id DESC
outputMap: {book_id: id}
"#;
const LOOK_UP: &str = r#"
name: LookUp
namespace: books
pipeline:
  input: {word: string}
  output: {id: int, results: array, reader: string}
steps:
  - {type: invoke, service: "books:Find"}
"#;
const ROUTES: &str = "
group: {name: books, basePath: /api/v1/books, version: v1, enabled: true}
routes:
  - {name: add, path: /, method: POST, flow: 'books:Add'}
  - {name: look up, path: /about/:word, method: GET, flow: 'books:LookUp'}
";
const SCHEDULER: &str = "
schedules:
  - {name: donate, service: 'books:Add', interval: 200ms, enabled: true, input: {id: 1, title: A gift}}
  - {name: report, service: 'system.utils:Log', cron: '* * * * * *', input: {message: still here}}
  - {name: old, service: 'books:Gone', cron: '0 3 * * *', enabled: false}
";

fn library() -> Folder {
    Folder::new()
        .with("config/system.yaml", "{flows_dir: ./flows, routes_dir: ./routes}")
        .with("config/connections.yaml", CONNECTIONS)
        .with("flows/Prepare/flow.yaml", PREPARE)
        .with("flows/books/Add/Add.adapter", ADD)
        .with("flows/books/Find/Find.adapter", FIND)
        .with("flows/books/LookUp/flow.yaml", LOOK_UP)
        .with("routes/books/routes.yaml", ROUTES)
}

fn adapters_bind_their_holes(folder: &Folder) {
    folder.weir(&["run", "Prepare"]).output();
    let book = r#"{"id":9007199254740993001,"title":"'); drop table books; --"}"#;
    assert_eq!(folder.weir(&["run", "books:Add", "-i", book]).output(), r#"{"rowsAffected":1}"#);
    let find = |input| folder.weir(&["run", "flows/books/Find/Find.adapter", "-i", input]);
    let merged = &book[1..book.len() - 1];
    assert_eq!(
        find(r#"{"word": "');"}"#).output(),
        format!(r#"{{"word":"');","results":[{book}],{merged},"row":{book}}}"#)
    );
    assert_eq!(find(r#"{"word": "' or 1=1"}"#).output(), r#"{"word":"' or 1=1","results":[],"row":null}"#);
}

#[test]
fn a_project_with_adapters_routes_and_schedules_runs_unchanged() {
    let server = "server: {host: localhost, listeners: [{port: 0, protocol: http}], timeout: 30, \
                  cors: {enabled: true, allowedOrigins: ['*']}, designApi: {enabled: false, port: 9092}}";
    let folder = library().with("config/scheduler.yaml", SCHEDULER).with("routes/server.yaml", server);
    assert!(folder.weir(&["check"]).output().ends_with("0 errors, 0 warnings"));
    adapters_bind_their_holes(&folder);

    let served = Served::start(folder);
    served.post("/api/v1/books", r#"{"id": 2, "title": "The gift horse"}"#).expect(200);
    let found = eventually("a tick", || {
        Some(served.get("/api/v1/books/about/gift?reader=Ada").expect(200))
            .filter(|found| column(found, "results", "id").len() > 1)
    });
    assert_eq!(
        [text(&found, "id"), text(&found, "results.1.title"), text(&found, "reader")],
        ["2", "A gift", "Ada"]
    );
    served.await_log("still here");
    let stranger =
        served.anonymous("GET", "/api/v1/books/about/gift").header("Origin", "https://a.example").send();
    assert_eq!(
        (stranger.status, stranger.header("access-control-allow-origin")),
        (401, Some("https://a.example"))
    );

    // The runs of an adapter are read back from the store, with no importer.
    let served = served.restart();
    let run = text(&served.get("/api/v1/runs?flow=books:Add&status=succeeded").expect(200), "runs.0.id");
    served.get(&format!("/api/v1/runs/{run}/steps")).expect(200);
}

fn library_at(driver: &str, dsn: &str) -> Folder {
    let connections = format!("connections: [{{name: library, type: sql, driver: {driver}, dsn: {dsn:?}}}]");
    library().with("config/connections.yaml", connections)
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/servers"]
fn a_dsn_of_pairs_reaches_postgres() {
    let (database, port, password) = (Postgres::create(), address("POSTGRES").port(), setting("PASSWORD"));
    let dsn = format!("host=127.0.0.1 port={port} user=weir password='{password}' dbname={}", database.name);
    adapters_bind_their_holes(&library_at("postgres", &dsn));
}

#[test]
#[ignore = "needs MariaDB: run .ci/servers"]
fn a_dsn_of_gos_driver_reaches_mysql() {
    let (database, password) = (Mysql::create(), setting("PASSWORD"));
    let dsn = format!("weir:{password}@tcp({})/{}?parseTime=true", address("MYSQL"), database.name);
    adapters_bind_their_holes(&library_at("mysql", &dsn));
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/servers"]
fn a_node_that_serves_anothers_flows_has_their_routes_and_keeps_them_closed() {
    let store = Postgres::create();
    let own = OUTER.replace("steps", "triggers: [{type: http, path: /own, auth: none}], steps");
    let node = |outer: &str, routes: &str| {
        let folder = Folder::new().with_store(&store.url()).with("flows/Outer.yaml", outer);
        let folder = folder.with("flows/Inner.yaml", INNER.replace("steps", "acl: staff, steps"));
        Served::start(folder.with("routes/a/routes.yaml", routes))
    };
    let (older, _newer) = (node(OUTER, "routes: []"), node(&own, &opened("", "")));
    eventually("the newer flows", || (older.get("/door").status == 200).then_some(()));
    assert_eq!([older.anonymous("POST", "/own").send().status, older.post("/own", "{}").status], [401, 200]);
}

const INNER: &str = "{name: Inner, pipeline: {input: {}, output: {}}, steps: []}";
const OUTER: &str =
    "{name: Outer, pipeline: {input: {}, output: {}}, steps: [{type: invoke, service: Inner}]}";

fn opened(group: &str, route: &str) -> String {
    format!(
        "{{group: {{basePath: /, {group}}}, routes: [{{path: door, method: GET, flow: Outer, {route}}}]}}"
    )
}

#[test]
fn what_nexus_may_protect_is_never_open_also_when_that_begins_while_serving() {
    const ROUTES: &str = "routes/a/routes.yaml";
    let open = opened("", "auth: none");
    let folder = Folder::new().with("flows/a/b/Inner.yaml", INNER).with("flows/Outer.yaml", OUTER);
    let served = Served::start(folder.with("flows/a/_folder.yaml", "").with(ROUTES, &open));
    let await_status = |status| {
        eventually("the edit", || (served.anonymous("GET", "/door").send().status == status).then_some(()));
    };
    for (file, protected, before) in [
        (ROUTES, opened("", ""), &*open),
        (ROUTES, opened("", "auth: {type: basic}"), &open),
        (ROUTES, opened("auth: {required: true}", "auth: none"), &open),
        (ROUTES, opened("", "auth: none, middleware: [jwt]"), &open),
        ("flows/Outer.yaml", OUTER.replace("steps", "acl: staff, steps"), OUTER),
        ("flows/a/b/Inner.yaml", INNER.replace("steps", "acl: staff, steps"), INNER),
        ("flows/a/_folder.yaml", "acl: staff".into(), ""),
        ("flows/a/_folder.yaml", "acl: [".into(), ""),
    ] {
        await_status(200);
        served.save(file, &protected);
        await_status(401);
        served.get("/door").expect(200);
        served.save(file, before);
    }
    await_status(200);
    served.save(ROUTES, "routes: [");
    eventually("the error", || served.get("/api/v1/diagnostics").body.contains("routes.yaml").then_some(()));
    await_status(200);
}

#[test]
fn a_flows_own_trigger_does_not_open_what_has_an_acl() {
    let flow = "{acl: staff, triggers: [{type: http, path: /door, auth: none}], pipeline: {input: {}, output: {}}, steps: []}";
    let served = Served::flow(flow);
    served.await_log("has an ACL");
    assert_eq!(served.anonymous("POST", "/door").send().status, 401);
}

#[test]
fn the_server_listens_where_its_file_says_and_does_not_start_on_broken_settings() {
    let folder = library().with("routes/server.yaml", "server: {listeners: [{port: 0}]}");
    let mut command = folder.command(crate::folder::WEIR, &["serve"]);
    let served = Served::by(command.env("WEIR_TOKEN", super::TOKEN), folder);
    assert!(served.url.starts_with("http://127.0.0.1:") && !served.url.ends_with(":8080"));
    let folder = served.kill().with("config/connections.yaml", "connections: [{name: library}]");
    crate::folder::Ended::of(&mut serve(&folder)).assert_error(2, "config/connections.yaml:1");
}

#[test]
fn each_mistake_is_shown_on_its_own_line() {
    let folder = library()
        .with("config/logging.yaml", "logging: {}")
        .with("config/system.yaml", "database: {driver: mysql}\nflows_dir: ../flows\n")
        .with(
            "config/connections.yaml",
            "connections:
  - name: library
    driver: mysql
    dsn: ada:hunter22@db/library
  - {name: other, type: sql, driver: oracle, dsn: x, maxOpenConns: 5}
",
        )
        .with(
            "config/scheduler.yaml",
            "schedules:
  - {name: a, service: 'books:Ad', interval: 90s}
  - {name: b, service: 'books:Add', cron: '61 * * * *', input: {id: one}}
  - {name: c, service: 'books:Find', cron: '@daily', interval: 1h}
  - {name: d, service: 'system.utils:Log', interval: 1h, input: {mesage: x}}
",
        )
        .with(
            "routes/more/routes.yaml",
            "routes:
  - {path: /api/v1/books, method: POST, flow: 'books:Find'}
  - {path: /api/v1/runs, method: FETCH, flow: 'books:Find'}
  - {path: /open, method: GET, flow: 'books:LookUp', auth: none}
  - {path: /closed, method: GET, flow: 'books:Find', auth: {type: basic}}
",
        )
        .with(
            "routes/server.yaml",
            "server:\n  listeners: [{port: 80}, {port: 443, protocol: https, certFile: a.pem}]\n",
        )
        .with("flows/books/Find/_folder.yaml", "acl: librarians\n")
        .with(
            "flows/Drop.adapter",
            "connection: library\noperation: delete\nsql: |\n  DELETE\n  FROM \"${table}\"\noutputmap: {}\n",
        );
    let ended = folder.weir(&["check"]);
    assert!(!ended.stderr.contains("hunter22"));
    insta::assert_snapshot!(ended.stderr + &ended.stdout);
}
