//! Files that are cut short or damaged.

use super::files::example;
use super::with_flow;
use crate::vendor::{damaged, refused};

fn count_refused(texts: impl Iterator<Item = String>) -> usize {
    refused(&with_flow(""), "main.flow", texts).len()
}

#[test]
fn json_that_is_cut_short_is_refused_with_a_place() {
    let flow = example("lineTotal");
    let length = flow.trim_end().len();
    assert_eq!(count_refused((0..=length).map(|end| flow[..end].to_owned())), length);
}

/// YAML that ends early may be a shorter flow.
#[test]
fn yaml_that_is_cut_short_gives_a_flow_or_an_error_with_a_place() {
    let flow = example("order");
    assert!(count_refused((0..flow.len()).step_by(3).map(|end| flow[..end].to_owned())) > flow.len() / 10);
}

#[test]
fn so_does_damage_anywhere() {
    for flow in ["order", "lineTotal"].map(example) {
        let texts = (0..flow.len() - 3).step_by(3).map(|at| damaged(&flow, at, at % 4));
        assert!(count_refused(texts) > flow.len() / 10);
    }
}

#[test]
fn a_value_of_any_kind_may_stand_in_the_place_of_any_text() {
    let flow = example("lineTotal");
    let quotes: Vec<_> = flow.match_indices('"').map(|(at, _)| at).collect();
    let values = ["null", "true", "-1", "\"\"", "\"flowArgs\"", "[]", "[1]", "{}"];
    let swapped = quotes
        .chunks(2)
        .flat_map(|text| values.map(|value| [&flow[..text[0]], value, &flow[text[1] + 1..]].concat()));
    assert!(count_refused(swapped) > quotes.len());
}

#[test]
fn a_script_that_is_cut_short_or_damaged_leaves_the_flow_loadable() {
    let script = "for each (var k in (m).keySet()) `${k}${m?.get(k)}`.equals(new A[0]().size()) && contextLoop.stop(flowArgs['a'] = 1)";
    let cut = (0..script.len())
        .flat_map(|at| [script[..at].to_owned(), script[at..].to_owned(), damaged(script, at, 1)]);
    let flows = cut.map(|script| {
        let script = weir_value::Value::from(script.as_str());
        format!(
            "stages: {{S: {{actors: {{A: {{parent: JavaScript, in: {{script: {{const: {script}}}}}}}}}}}}}"
        )
    });
    assert_eq!(count_refused(flows), 0);
}
