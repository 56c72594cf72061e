//! Which flows can see each other, and `weir new`.

use crate::folder::{Ended, Folder, WEIR};

const CALLER: &str = "{namespace: shop, name: Caller, steps: [{type: invoke, service: shop:Callee}]}";
const CALLEE: &str = "{namespace: shop, name: Callee, steps: [{type: map, set: {city: '${$$.vars.city}'}}]}";
const SETTINGS: &str = "vars: {city: Köln}";

#[test]
fn the_project_is_the_nearest_folder_with_settings_or_named_flows_or_else_the_flows_own() {
    for (caller, callee, settings, city) in [
        ("a/b/caller.yaml", "c/callee.yml", "weir.yaml", "\"Köln\""),
        ("flows/shop/Caller/flow.yaml", "flows/shop/Callee/flow.yaml", "other/weir.yaml", "null"),
        ("flows/caller.yaml", "shared/callee.yaml", "weir.yaml", "\"Köln\""),
        ("a/caller.yaml", "a/b/callee.yaml", "other/weir.yaml", "null"),
    ] {
        let folder = Folder::new().with(caller, CALLER).with(callee, CALLEE).with(settings, SETTINGS);
        assert_eq!(folder.weir(&["run", caller]).output(), format!("{{\"city\":{city}}}"), "{caller}");
    }
}

#[test]
fn flows_outside_the_project_or_in_hidden_and_built_folders_are_not_seen() {
    for callee in ["callee.yaml", "a/.git/callee.yaml", "a/node_modules/callee.yaml", "a/target/callee.yaml"]
    {
        let folder = Folder::new().with("a/caller.yaml", CALLER).with(callee, CALLEE);
        folder.weir(&["run", "a/caller.yaml"]).assert_error(2, "no service or flow named `shop:Callee`");
    }
}

#[test]
fn a_flow_is_run_by_its_id_from_anywhere_in_the_project_or_with_project() {
    let folder =
        Folder::new().with("p/weir.yaml", SETTINGS).with("p/a/1.yaml", CALLER).with("p/b/2.yaml", CALLEE);
    let within = Ended::of(folder.command(WEIR, &["run", "shop:Caller"]).current_dir(folder.path("p/b")));
    assert_eq!(within.output(), r#"{"city":"Köln"}"#);
    assert_eq!(folder.weir(&["run", "shop:Caller", "--project", "p"]).output(), within.output());
    folder.weir(&["run", "shop:Calller", "-p", "p"]).assert_error(2, "did you mean `shop:Caller`?");
}

#[test]
fn an_id_that_two_files_claim_is_refused() {
    let folder = Folder::with_flow(CALLER).with("a.yaml", CALLEE).with("b.yaml", CALLEE);
    folder
        .weir(&["run", "shop:Callee"])
        .assert_error(2, "more than one file defines `shop:Callee`: a.yaml, b.yaml");
}

#[test]
fn a_broken_flow_stops_only_those_that_call_it() {
    let folder = Folder::with_flow(CALLER).with("broken.yaml", "steps: [").with("wrong.yaml", "steps: [1]");
    assert_eq!(folder.with("callee.yaml", CALLEE).run("{}").output(), r#"{"city":null}"#);
    let folder = Folder::with_flow(CALLER).with("Callee.yaml", "steps: [");
    folder.run("{}").assert_error(2, "--> Callee.yaml:1");
}

#[test]
fn broken_settings_stop_every_flow() {
    Folder::with_flow("steps: []")
        .with("weir.yaml", "varz: {}")
        .run("{}")
        .assert_error(2, "did you mean `vars`?");
}

#[test]
fn a_new_project_is_sound_and_runs_as_it_says() {
    let folder = Folder::new();
    let made = folder.weir(&["new", "."]);
    let (_, input) = made.output().split_once("weir run shop:Quote --input ").unwrap();
    let quote = folder.weir(&["run", "shop:Quote", "--input", input.split('\'').nth(1).unwrap()]);
    assert_eq!(quote.output(), r#"{"goods":3.3,"postage":4.95,"total":8.25}"#);
    assert_eq!(folder.weir(&["check"]).output(), "checked 2 flows: 0 errors, 0 warnings");
    assert_eq!(folder.read(".weir.schema.json"), folder.weir(&["schema"]).stdout);
}

#[test]
fn new_writes_nothing_if_one_of_its_files_is_there() {
    let folder = Folder::new().with("shop/flows/quote.yaml", "mine");
    folder.weir(&["new", "shop"]).assert_error(2, "quote.yaml already exists");
    assert_eq!(folder.read("shop/flows/quote.yaml"), "mine");
    assert!(!folder.path("shop/weir.yaml").exists());
}
