//! Circuits among other files, what `weir convert` prints, and the example.

use super::{run_both_ways, with_circuit};
use crate::folder::{Folder, repository};

fn giving(result: &str) -> String {
    format!(r#"{{"Give": {{"type": "pass", "result": "{result}"}}}}"#)
}

#[test]
fn a_conversion_keeps_the_names_and_adds_no_noise() {
    let folder = with_circuit(include_str!("every_state.json")).with("label.json", giving("label"));
    insta::assert_snapshot!(folder.weir(&["convert", "main.json"]).output());
}

#[test]
fn a_converted_flow_converts_to_itself() {
    let folder = with_circuit(include_str!("every_state.json")).with("label.json", giving("label"));
    let converted = folder.weir(&["convert", "main.json"]).stdout;
    assert_eq!(folder.with("main.yaml", &converted).weir(&["convert", "main.yaml"]).stdout, converted);
}

#[test]
fn a_broken_callee_stops_the_run_but_not_the_conversion() {
    let folder = with_circuit(r#"{"Call": {"type": "circuit", "circuit_id": "other"}}"#)
        .with("other.json", r#"{"A": {"type": "pass", "next": "Gone"}}"#);
    folder.weir(&["run", "main.json"]).assert_error(2, "other.json:1:32");
    assert!(folder.weir(&["convert", "main.json"]).output().contains("./other"));
}

#[test]
fn a_circuit_id_names_the_file_beside_its_caller() {
    let call = |next: &str| format!(r#""type": "circuit", "circuit_id": "part", "result_path": "$.{next}""#);
    let main = format!(
        r#"{{"Own": {{{}, "next": "Far"}}, "Far": {{"type": "function", "function_id": "far"}}}}"#,
        call("own")
    );
    let folder = with_circuit(main)
        .with("part.json", giving("near"))
        .with("other/far.json", format!(r#"{{"Call": {{{}}}}}"#, call("far")))
        .with("other/part.json", giving("far"));
    for ended in run_both_ways(folder, &["part", "other/far", "other/part"], "{}") {
        assert_eq!(ended.output(), r#"{"own":"near","far":"far"}"#);
    }
}

#[test]
fn and_never_one_in_another_folder() {
    let folder = with_circuit(r#"{"Call": {"type": "circuit", "circuit_id": "part"}}"#);
    folder
        .with("other/part.json", giving("far"))
        .weir(&["run", "main.json"])
        .assert_error(2, "beside this one");
}

#[test]
fn data_files_in_a_folder_are_passed_over() {
    let folder = with_circuit(giving("a"))
        .with("flow.json", r#"{"steps": [{"type": "wait", "for": 1}]}"#)
        .with("order.json", r#"{"id": 7, "job": {"type": "batch"}, "buyer": {"type": "person"}}"#)
        .with("events.json", r#"[{"type": "success"}]"#);
    assert_eq!(folder.weir(&["check"]).output(), "checked 2 flows: 0 errors, 0 warnings");
}

#[test]
fn a_state_that_is_defined_twice_is_refused() {
    let folder = with_circuit("{\"A\": {\"type\": \"pass\"},\n\"A\": {\"type\": \"pass\"}}");
    folder.weir(&["check"]).assert_error(2, "main.json:2:1");
}

#[test]
fn the_project_supplies_the_portal_and_the_requestor() {
    let folder = with_circuit(giving("$$.portal.name")).with("weir.yaml", "vars: {portal: {name: Acme}}");
    assert_eq!(folder.weir(&["run", "main.json"]).output(), r#""Acme""#);
}

fn onboarding() -> String {
    std::fs::read_to_string(repository("examples/circuit/onboarding.json")).unwrap()
}

fn with_badge(circuit: String) -> Folder {
    with_circuit(circuit)
        .with("badge.json", std::fs::read(repository("examples/circuit/badge.json")).unwrap())
}

#[test]
fn onboarding_hires_turns_down_or_asks_a_person() {
    let run = |verdict| {
        let input =
            format!(r#"{{"verification": "{verdict}", "employee": {{"name": "Ada", "team": "lab"}}}}"#);
        run_both_ways(with_badge(onboarding()), &["badge"], &input)
    };
    for ended in run("success") {
        assert!(ended.output().ends_with(r#""badge":{"holder":"Ada","doors":["lobby","lab"]}}"#));
    }
    for ended in run("failure") {
        ended.assert_error(1, "Not hired: the papers did not pass");
    }
    for ended in run("pending") {
        assert!(ended.output().ends_with(r#""review":{"desk":"People team","about":"Ada"}}"#));
    }
}

#[test]
fn mistakes_and_failures_point_at_the_circuit_itself() {
    let mistyped =
        onboarding().replacen("Issue a badge", "Issue a  badge", 1).replace("== 'failure'", "= 'failure'");
    let refused = with_badge(mistyped).weir(&["run", "main.json"]);
    let failed = with_badge(onboarding()).weir(&["run", "main.json", "-i", r#"{"verification": "success"}"#]);
    insta::assert_snapshot!(refused.stderr + &failed.stderr);
}
