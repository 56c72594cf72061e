//! The examples, what `weir convert` prints for them, and where messages point.

use std::fs;

use weir_value::json;

use super::{run_both_ways, with_flow};
use crate::folder::{Folder, repository};

const ORDER: &str = r#"{"order": {"customer": "Ada", "lines": [{"sku": "tea", "qty": 3, "price": 4.10},
    {"sku": "cup", "qty": "two", "price": 9}, {"sku": "urn", "qty": 1, "price": 120}]}}"#;

pub(super) fn example(name: &str) -> String {
    fs::read_to_string(repository(&format!("examples/broadway/{name}.flow"))).unwrap()
}

fn with_line_total(flow: String) -> Folder {
    with_flow(flow).with("lineTotal.flow", example("lineTotal"))
}

#[test]
fn an_order_is_priced_past_a_bad_line() {
    for ended in run_both_ways(with_line_total(example("order")), &["lineTotal"], ORDER) {
        assert_eq!(
            ended.output(),
            r#"{"lines":"3 x TEA = 12.3; 1 x URN = 120","note":"Free postage for Ada"}"#
        );
        assert!(ended.stderr.contains("two"), "{}", ended.stderr);
    }
}

#[test]
fn a_conversion_keeps_the_names_and_converts_to_itself() {
    let folder = with_line_total(example("order"));
    let converted = folder.weir(&["convert", "main.flow"]).stdout;
    insta::assert_snapshot!(
        converted.clone() + "---\n" + folder.weir(&["convert", "lineTotal.flow"]).output()
    );
    assert_eq!(folder.with("copy.yaml", &converted).weir(&["convert", "copy.yaml"]).stdout, converted);
}

#[test]
fn mistakes_and_failures_point_at_the_flow_itself() {
    let mistyped = example("order").replace("Order/value/customer", "Ordre/value/customer");
    let refused = with_line_total(mistyped).weir(&["run", "main.flow"]);
    let unguarded =
        example("order").replace("suppress: true", "suppress: false").replace("log: true", "log: false");
    let failed = with_line_total(unguarded).weir(&["run", "main.flow", "-i", ORDER]);
    let script = "stages:\n  S:\n    actors:\n      A:\n        parent: JavaScript\n        in:\n          script:\n            \
        const: |-\n              var a = null;\n              a.b;\n";
    let thrown = with_flow(script).weir(&["run", "main.flow"]);
    insta::assert_snapshot!(refused.stderr + &failed.stderr + &thrown.stderr);
}

#[test]
fn a_byte_order_mark_tabs_and_windows_line_ends_change_nothing() {
    let saved = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let folder = with_flow(saved(example("order")))
        .with("lineTotal.flow", saved(example("lineTotal").replace("  ", "\t")));
    let clean = with_line_total(example("order"));
    assert_eq!(
        folder.weir(&["run", "main.flow", "-i", ORDER]).output(),
        clean.weir(&["run", "main.flow", "-i", ORDER]).output()
    );
}

/// The names of the actors that run, from the trace.
fn order_of_actors(flow: &str, input: &str) -> String {
    let folder = with_flow(example(flow));
    let converted = folder.weir(&["convert", "main.flow"]);
    let folder = folder.with("copy/converted.yaml", converted.output());
    let [original, converted] = ["main.flow", "copy/converted.yaml"].map(|file| {
        folder.weir(&["run", file, "-i", input, "--trace", "trace"]).output();
        let steps = folder.read("trace");
        let steps = steps.lines().map(|line| json::parse(line.as_bytes()).unwrap());
        let names = steps.filter(|step| step.get("type").unwrap().as_str() != Some("stage"));
        names.filter_map(|step| Some(step.get("name")?.as_str()?.to_owned())).collect::<Vec<_>>().join(" ")
    });
    assert_eq!(original, converted);
    original
}

#[test]
fn an_else_stage_looks_ahead_to_the_conditions_below_it() {
    for (fragile, abroad, order) in [
        (true, true, "Parcel Fragile Pad Weigh Abroad Declare Sticker Postage Customs"),
        (true, false, "Parcel Fragile Pad Weigh Abroad Sticker Postage"),
        (false, true, "Parcel Fragile Weigh Abroad Declare Postage Customs"),
        (false, false, "Parcel Fragile Abroad Bag Weigh Letterbox Postage"),
    ] {
        assert_eq!(
            order_of_actors("parcel", &format!(r#"{{"fragile": {fragile}, "abroad": {abroad}}}"#)),
            order
        );
    }
}

#[test]
fn of_nested_conditions_exactly_one_way_runs() {
    for (kilos, urgent, order) in [
        (1, true, "Kilos Light Hurried Bike Carrier"),
        (1, false, "Kilos Light Hurried Post Carrier"),
        (40, true, "Kilos Light Pressing Van Carrier"),
        (40, false, "Kilos Light Pressing Freight Carrier"),
    ] {
        assert_eq!(
            order_of_actors("carrier", &format!(r#"{{"kilos": {kilos}, "urgent": {urgent}}}"#)),
            order
        );
    }
}

#[test]
fn an_actor_that_cannot_run_gets_one_warning() {
    let flow = "stages: {S: {actors: {A: {parent: JavaScript, in: {script: {const: '+'}}, out: {result: {external: x}}}}}}";
    let said = with_flow(flow).weir(&["check", "main.flow"]).stderr;
    assert_eq!(said.matches("warning[").count(), 1, "{said}");
}
