//! Runs the whole flows in `tables/`. A case stands under its promise, and has these keys:
//!
//! | Key | |
//! | --- | --- |
//! | `stages`, or `levels` and `connections` | The flow, in the one syntax or the other |
//! | `beside` | Other files by name: a text as it is, and anything else as JSON |
//! | `input` | Default: `{}` |
//! | `output` | The whole output |
//! | `fails`, `refused` | A part of the message, with which the run fails or is refused |
//! | `warns` | A part of a warning. Without it, there must be none |
//! | `logs` | A part of what the flow logs |

use weir_model::Node;
use weir_value::{Value, json};

use super::{run_both_ways, with_flow};

const KEYS: [&str; 10] =
    ["stages", "levels", "connections", "beside", "input", "output", "fails", "refused", "warns", "logs"];

#[test]
fn stages_carry_control_and_links_carry_data() {
    check_table("stages");
}

#[test]
fn iterate_links_make_loops() {
    check_table("loops");
}

#[test]
fn handlers_retry_carry_on_or_give_up() {
    check_table("errors");
}

#[test]
fn flows_call_flows_and_use_the_types_of_their_project() {
    check_table("calls");
}

#[test]
fn scripts_have_what_broadway_gives_them() {
    check_table("scripts");
}

#[test]
fn a_flow_that_breaks_a_rule_is_refused() {
    check_table("refusals");
}

fn check_table(name: &str) {
    crate::vendor::check_table(&format!("broadway/tables/{name}"), |_, case| check(case));
}

fn check(case: &Node) {
    assert!(case.entries().unwrap().iter().all(|(key, _)| KEYS.contains(&key.as_str())));
    let part = |key| case.get(key).and_then(Node::spelling);
    let beside = case.get("beside").and_then(Node::entries).unwrap_or_default();
    // Broadway ignores the keys that it does not know, so the case can be the flow.
    let folder = beside.iter().fold(with_flow(case.to_value().to_string()), |folder, (name, content)| {
        folder.with(name, content.to_value().to_text().unwrap().as_str())
    });
    if let Some(part) = part("refused") {
        return ["run", "convert"]
            .iter()
            .for_each(|command| folder.weir(&[command, "main.flow"]).assert_error(2, &part));
    }
    let others: Vec<_> = beside.iter().filter_map(|(name, _)| name.strip_suffix(".flow")).collect();
    let input = case.get("input").map_or("{}".into(), |input| input.to_value().to_string());
    let both = run_both_ways(folder, &others, &input);
    let said = &both[0].stderr;
    assert!(part("warns").map_or(!said.contains("warning["), |part| said.contains(part.as_str())), "{said}");
    for ended in both {
        match part("fails") {
            Some(part) => ended.assert_error(1, &part),
            None => {
                let output: Value = json::parse(ended.output().as_bytes()).unwrap();
                assert_eq!(Some(output), case.get("output").map(Node::to_value));
            }
        }
        assert!(part("logs").is_none_or(|part| ended.stderr.contains(part.as_str())), "{}", ended.stderr);
    }
}
