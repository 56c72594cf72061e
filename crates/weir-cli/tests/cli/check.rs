//! `weir check`

use crate::folder::Folder;

#[test]
fn a_folder_is_searched_for_flows_and_other_files_are_left_alone() {
    let folder =
        Folder::with_flow("steps: [{type: invoke, service: system.utils:Log, input: {message: ran}}]")
            .with("deep/er/flow.json", r#"{"name": "Other", "steps": []}"#)
            .with("compose.yaml", "services: {}")
            .with("data.json", r#"{"steps": 9000}"#);
    let ended = folder.weir(&["check"]);
    assert_eq!((ended.output(), ended.stderr.as_str()), ("checked 2 flows: 0 errors, 0 warnings", ""));
}

#[test]
fn a_flow_whose_steps_are_misspelt_is_still_found() {
    Folder::with_flow("step: []").weir(&["check"]).assert_error(2, "did you mean `steps`?");
}

#[test]
fn a_called_flow_is_checked_too_and_reported_once() {
    let caller = "steps: [{type: invoke, service: wrong}]";
    let folder = Folder::new().with("a.yaml", caller).with("b.yaml", caller).with("wrong.yaml", "steps: [1]");
    let ended = folder.weir(&["check", "a.yaml", "b.yaml", "./a.yaml"]);
    assert_eq!((ended.status, ended.stdout.as_str()), (Some(2), "checked 3 flows: 1 error, 0 warnings\n"));
    assert_eq!(ended.stderr.matches("E0203").count(), 1);
}

#[test]
fn routes_clash_within_a_project_and_not_across_projects() {
    let route = |path| format!("{{triggers: [{{type: http, path: '{path}'}}], steps: []}}");
    let folder = Folder::new().with("a.yaml", route("/x/:id")).with("apart/b.yaml", route("/x/:key"));
    assert_eq!(folder.weir(&["check", ".", "a.yaml"]).output(), "checked 2 flows: 0 errors, 0 warnings");
    let joined = folder.with("weir.yaml", "{}").weir(&["check"]);
    assert_eq!((joined.status, joined.stdout.as_str()), (Some(2), "checked 2 flows: 1 error, 0 warnings\n"));
    assert!(joined.stderr.contains("`POST /x/:key` is already a route of `a`"), "{joined:#?}");
}

#[test]
fn what_a_trigger_supplies_need_not_be_declared() {
    let folder = Folder::with_flow(
        "
pipeline: {input: {}, output: {shop: any, size: any, mode: any, other: any}}
triggers: [{type: http, path: '/in/:shop'}, {type: folder, path: in, input: {mode: bulk}}]
steps: []",
    );
    let ended = folder.weir(&["check"]);
    assert_eq!(ended.output(), "checked 1 flow: 0 errors, 1 warning");
    assert!(ended.stderr.contains("no step sets `other`"), "{ended:#?}");
}

#[test]
fn a_warning_is_shown_but_stops_nothing() {
    let folder = Folder::with_flow("{acl: admins, steps: []}");
    assert_eq!(folder.weir(&["check"]).output(), "checked 1 flow: 0 errors, 1 warning");
    let ran = folder.run("{}");
    assert!(ran.output() == "{}" && ran.stderr.contains("`acl` has no effect"));
}

#[test]
fn nothing_to_check_is_an_error() {
    Folder::new().weir(&["check"]).assert_error(2, "found no flow to check");
    Folder::new().weir(&["check", "absent.yaml"]).assert_error(2, "cannot read absent.yaml");
}

#[test]
fn a_flood_of_mistakes_is_cut_short() {
    let ended = Folder::with_flow(&format!("steps:\n{}", "- type: mpa\n".repeat(130))).weir(&["check"]);
    ended.assert_error(2, "flow.yaml has 30 more");
    assert_eq!(ended.stdout, "checked 1 flow: 130 errors, 0 warnings\n");
}
