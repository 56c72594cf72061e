//! Files that are cut short, damaged or made to be costly.

use super::with_circuit;
use crate::vendor::{damaged, refused};

const CIRCUIT: &str = include_str!("every_state.json");

fn count_refused(texts: impl Iterator<Item = String>) -> usize {
    refused(&with_circuit("").with("label.json", r#"{"A": {"type": "pass"}}"#), "main.json", texts).len()
}

#[test]
fn a_file_that_is_cut_short_is_refused_with_a_place() {
    let length = CIRCUIT.trim_end().len();
    assert_eq!(count_refused((0..=length).map(|end| CIRCUIT[..end].to_owned())), length);
}

#[test]
fn damage_anywhere_gives_a_flow_or_an_error_with_a_place() {
    // Every position gets some of the debris, in the place of up to three characters.
    let damaged = (0..CIRCUIT.len() - 3).flat_map(|at| (0..4).map(move |lost| damaged(CIRCUIT, at, lost)));
    assert!(count_refused(damaged) > CIRCUIT.len());
}

#[test]
fn a_value_of_any_kind_may_stand_in_the_place_of_any_text() {
    let quotes: Vec<_> = CIRCUIT.match_indices('"').map(|(at, _)| at).collect();
    let values = ["null", "true", "-1", "1e900", "\"\"", "\"$\"", "\"End\"", "[]", "[1]", "{}"];
    let swapped = quotes
        .chunks(2)
        .flat_map(|text| values.map(|value| [&CIRCUIT[..text[0]], value, &CIRCUIT[text[1] + 1..]].concat()));
    assert!(count_refused(swapped) > quotes.len());
}

/// A chain of parallel states, each with `width` paths to the next.
fn nested_parallels(depth: usize, width: usize) -> String {
    let fork = |level| {
        let paths: Vec<_> =
            (0..width).map(|name| format!(r#"{{"name": "{name}", "root": "{}"}}"#, level + 1)).collect();
        format!(r#""{level}": {{"type": "parallel", "paths": [{}]}},"#, paths.join(","))
    };
    let last = format!(r#""{depth}": {{"type": "pass", "result": "{}"}}"#, "x".repeat(10_000));
    format!("{{{}{last}}}", (0..depth).map(fork).collect::<String>())
}

#[test]
fn nesting_and_copying_have_limits() {
    let check = |circuit| with_circuit(circuit).weir(&["check", "main.json"]);
    check(nested_parallels(16, 1)).output();
    check(nested_parallels(17, 1)).assert_error(2, "limit of 16 levels");
    check(nested_parallels(16, 10)).assert_error(2, "over 32 MiB");
    let condition = "(".repeat(100_000);
    check(format!(
        r#"{{"A": {{"type": "branch", "branches": [{{"condition": "{condition}", "next": "A"}}]}}}}"#
    ))
    .assert_error(2, "nested deeper than 64");
}
