//! `weir test`, on the flows and the cases beside this file.

#[cfg(unix)]
mod saving;

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use weir_value::Xml;

use crate::folder::{Ended, Folder, repository};
use crate::server::{Server, answer};

const HERE: &str = "crates/weir-cli/tests/cli/cases";

fn project() -> Folder {
    let files = fs::read_dir(repository(HERE).join("project")).unwrap().map(Result::unwrap);
    files.fold(Folder::new(), |folder, file| {
        folder.with(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap())
    })
}

fn project_with(cases: &str) -> Folder {
    project().with(cases, fs::read(repository(HERE).join(cases)).unwrap())
}

#[test]
fn sound_cases_pass_and_leave_no_file() {
    let folder = project();
    let count = || fs::read_dir(folder.path("")).unwrap().count();
    let before = count();
    insta::assert_snapshot!(folder.weir(&["test", "--coverage"]).output());
    assert_eq!(count(), before);
}

#[test]
fn each_failure_is_shown_in_its_place() {
    let Ended { status, stdout, stderr } =
        project_with("failing.test.yaml").weir(&["test", "failing.test.yaml"]);
    assert_eq!(status, Some(1), "{stderr}");
    insta::assert_snapshot!(stderr + &stdout);
}

#[test]
fn mistakes_are_found_by_the_check_and_keep_the_file_from_running() {
    let folder = project_with("mistaken.test.yaml");
    let (checked, tested) = (folder.weir(&["check"]), folder.weir(&["test"]));
    assert_eq!((checked.status, tested.status), (Some(2), Some(2)));
    assert_eq!(checked.stderr, tested.stderr);
    assert!(tested.stdout.contains("0 failed, and 1 file that cannot run"), "{tested:#?}");
    insta::assert_snapshot!(checked.stderr + &checked.stdout);
}

#[test]
fn a_filter_or_a_flow_picks_the_cases_and_coverage_names_what_is_left() {
    let ended = project().weir(&["test", "order.yaml", "--filter", "CLOCK", "--coverage"]);
    assert!(ended.output().contains("\n1 case: 1 passed, 0 failed; ran 4 of 11 steps"), "{ended:#?}");
    assert!(ended.output().contains("order.yaml:14: `send` never ran"), "{ended:#?}");
    project().weir(&["test", "--filter", "no such"]).assert_error(2, "no case has \"no such\" in its name");
    project().weir(&["test", "risk.yaml"]).assert_error(2, "cannot read risk.test.yaml");
    Folder::with_flow("steps: []").weir(&["test"]).assert_error(2, "found no case");
}

#[test]
fn cases_are_never_taken_for_a_flow() {
    let folder = Folder::with_flow("steps: []").with("lost.test.yaml", "cases: [steps");
    folder.weir(&["run", "lost.test.yaml"]).assert_error(2, "`weir test` runs");
    assert!(folder.weir(&["check"]).stdout.starts_with("checked 1 flow: 1 error"));
    folder.with("lost.test.yaml", "cases: []").weir(&["test"]).assert_error(2, "no flow file named `lost`");
}

#[test]
fn the_junit_file_is_xml_whatever_the_names() {
    let cases = r#"cases: [{name: "a <b> & \"\0\uffff"}, {name: other, expect: {output: {a: "]]>\e"}}}]"#;
    let folder = Folder::with_flow("steps: []").with("flow.test.yaml", cases).with("x.test.yaml", "cases: 1");
    assert_eq!(folder.weir(&["test", "--junit", "out/junit.xml"]).status, Some(2));
    let xml = Xml::parse(&folder.read("out/junit.xml")).unwrap().to_string();
    for part in [
        r#"tests="3" failures="1" errors="1""#,
        r#"<failure message="output.a is null"#,
        "x.test.yaml:1: E0203",
    ] {
        assert!(xml.contains(part), "no {part} in {xml}");
    }
}

#[test]
fn only_a_real_mock_reaches_a_server() {
    let calls = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&calls);
    let server = Server::start(None, move |_, out| {
        counted.fetch_add(1, Ordering::Relaxed);
        out.write_all(&answer(200, &[], "[1]"))
    });
    let flow = format!(
        "steps: [{{name: get, type: invoke, service: 'system.http:Get', input: {{url: '{}'}}}}]",
        server.origin
    );
    let folder = Folder::with_flow(&flow).with("flow.test.yaml", "cases: [{name: a, files: {}}]");
    folder.weir(&["test"]).assert_error(1, "no mock answers `system.http:Get`");
    assert_eq!(calls.load(Ordering::Relaxed), 0);
    let real = "cases: [{name: a, mocks: [{step: get, real: true}], expect: {output: {json: [1]}}}]";
    folder.with("flow.test.yaml", real).weir(&["test"]).output();
    assert_eq!(calls.load(Ordering::Relaxed), 1);
}

#[test]
fn files_stay_in_the_folder_of_their_case() {
    let flow = "steps: [{type: invoke, service: 'system.file:Write', input: {path: '${to}', content: x}}]";
    let folder = Folder::with_flow(flow);
    let cases = format!(
        "cases: [{{name: a, files: {{}}, input: {{to: {:?}}}, expect: {{error: file.denied}}}}]",
        folder.path("x")
    );
    folder.with("flow.test.yaml", cases).weir(&["test"]).output();
}

#[test]
fn a_run_without_end_fails_its_case() {
    let flow = "steps: [{type: repeat, while: true, steps: [{type: wait, for: 1d}]}]";
    let folder = Folder::with_flow(flow).with("flow.test.yaml", "cases: [{name: a}]");
    folder.weir(&["test"]).assert_error(1, "the run does not seem to end");
}

#[test]
fn a_function_that_a_circuit_lacks_can_be_mocked() {
    let circuit =
        r#"{"Ask": {"type": "function", "function_id": "lookup", "result_path": "$.found", "start": true}}"#;
    let cases = "cases:
      - {name: mocked, input: {a: 1}, mocks: [{step: Ask, gives: {b: '${a}'}}], expect: {output: {found: {b: 1}}}}
      - {name: not mocked, expect: {error: unsupported}}";
    Folder::new().with("ask.json", circuit).with("ask.test.yaml", cases).weir(&["test"]).output();
}

#[test]
fn a_transaction_around_mocks_needs_no_database_and_no_secret() {
    let flow = "steps:
      - type: transaction
        steps: [{name: find, type: invoke, service: 'system.sql:Query', input: {connection: db, sql: select 1}}]";
    let cases = "cases:
      - name: rows
        mocks: [{step: find, records: [{id: 7}, {id: 8}]}]
        expect: {output: {row: {id: 7}, rowCount: 2}, calls: [{service: 'system.sql:Query', times: 1}]}
      - {name: none, mocks: [{step: find}], expect: {output: {rows: [], rowCount: 0}}}";
    let settings = "connections: {db: {type: sql, url: {env: WEIR_TEST_UNSET}}}";
    Folder::with_flow(flow)
        .with("weir.yaml", settings)
        .with("flow.test.yaml", cases)
        .weir(&["test"])
        .output();
}

#[test]
fn the_cases_of_the_starter_pass() {
    let folder = Folder::new();
    folder.weir(&["new", "."]).output();
    assert!(folder.weir(&["test"]).output().ends_with("4 passed, 0 failed; ran 7 of 7 steps"));
}
