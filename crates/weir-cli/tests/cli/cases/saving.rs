//! `weir runs save`

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::folder::Folder;
use crate::serve::{Served, text};
use crate::server::{Server, answer};

const FLOW: &str = r#"
triggers: [{type: http, path: /go, respond: accepted}]
steps:
  - {type: invoke, service: "system.state:Get", input: {key: k, default: 3}, output: {value: kept}}
  - name: ask
    type: invoke
    service: system.http:Get
    input: {url: "${url}", headers: {key: "${$$.step.key}", event: "${$$.request.headers['x-event']}"}}
    output: {json: said}
    retry: {count: 1, initialInterval: 1}
  - {type: receive, signal: go, into: word}
  - type: stream
    components:
      read: {type: invoke, service: "system.file:ReadRecords", input: {path: in.csv}}
      write: {type: invoke, service: "system.file:WriteRecords", input: {path: out.jsonl}}
    wires: [read -> write]
  - {type: throw, condition: word == 'stop', code: stopped}
  - {name: stamp, type: map, set: {ids: ["${uuid()}", 5], raw: "${bytes('ff00', 'hex')}", xml: "${xml('<a>1</a>')}"}}
"#;

/// Every other call fails.
fn partner() -> Server {
    let calls = AtomicUsize::new(0);
    Server::start(None, move |_, out| {
        out.write_all(&match calls.fetch_add(1, Ordering::Relaxed) % 2 {
            0 => answer(503, &[], "busy"),
            _ => answer(200, &[], r#"{"id": 9007199254740993001, "text": "${no} $${template}"}"#),
        })
    })
}

#[test]
fn recorded_runs_become_cases_that_pass_with_no_server_and_notice_a_change() {
    let (partner, mut served) =
        (partner(), Served::start(Folder::with_flow(FLOW).with("data/in.csv", "a\n1\n2\n")));
    for (word, status) in [("on", "succeeded"), ("stop", "failed")] {
        let input = format!(r#"{{"url": "{}"}}"#, partner.origin);
        let run =
            text(&served.request("POST", "/go").header("X-Event", "e").json(&input).send().expect(202), "id");
        served.await_status(&run, "waiting");
        served.weir(&["runs", "save", &run]).assert_error(2, "it has not ended");
        served = served.restart();
        served.weir(&["runs", "signal", &run, "go", "-i", &format!("{word:?}")]).output();
        served.await_status(&run, status);
        let save = || served.weir(&["runs", "save", &run, "--name", word]);
        assert_eq!(save().output(), "Added a case to flow.test.yaml");
        save().assert_error(2, "already");
    }
    drop(partner);
    let folder = served.kill();
    let cases = folder.read("flow.test.yaml");
    for part in ["code: http.503", "id: 9007199254740993001", r#"- {a: "2"}"#, "error: stopped", "event: e"] {
        assert!(cases.contains(part), "no {part} in {cases}");
    }
    assert!(folder.weir(&["test"]).output().contains("2 passed, 0 failed"));
    folder
        .with("flow.yaml", FLOW.replace(", 5]", ", 6]"))
        .weir(&["test"])
        .assert_error(1, "output.ids[1] is 6, not 5");
}

#[test]
fn a_run_with_a_transaction_is_saved_without_its_commit() {
    let flow = "steps:
      - type: transaction
        steps: [{name: find, type: invoke, service: 'system.sql:Query', input: {connection: db, sql: select 7 as id}}]";
    let settings = "connections: {db: {type: sql, url: 'sqlite::memory:'}}";
    let served = Served::start(Folder::with_flow(flow).with("weir.yaml", settings));
    let run = served.start_run("flow", "{}");
    served.await_status(&run, "succeeded");
    let case = served.weir(&["runs", "save", &run, "--to", "-"]);
    assert_eq!(case.output().matches("step: ").count(), 2, "{case:#?}");
    assert!(case.output().contains("row: {id: 7}"), "{case:#?}");
}

#[test]
fn a_run_with_more_than_is_kept_is_refused() {
    let flow = "steps: [{type: invoke, service: 'system.file:Read', input: {path: big.txt}, output: {}}]";
    let served = Served::start(Folder::with_flow(flow).with("data/big.txt", "x".repeat(300 << 10)));
    let run = served.start_run("flow", "{}");
    served.await_status(&run, "succeeded");
    served.weir(&["runs", "save", &run]).assert_error(2, "over 256 KiB");
    assert!(!served.folder.path("flow.test.yaml").exists());
}
