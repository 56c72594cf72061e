//! Runs the cases in `tables/`. A case stands under its promise, and has these keys:
//!
//! | Key | |
//! | --- | --- |
//! | `circuit`, `beside` | The circuit, and other JSON files by their stem |
//! | `input` | Default: `{}` |
//! | `output` | The whole output, with its members in order |
//! | `fails`, `refused` | A part of the message, with which the run fails or is refused |
//! | `warns` | A part of a warning. Without it, there must be none |
//! | `logs` | How many times the circuit logs `tick` |

use weir_model::Node;
use weir_value::Value;

use super::{run_both_ways, with_circuit};

const KEYS: [&str; 8] = ["circuit", "beside", "input", "output", "fails", "refused", "warns", "logs"];

#[test]
fn data_moves_through_states_as_in_circuit() {
    check_table("data");
}

#[test]
fn each_type_of_state_does_its_work() {
    check_table("states");
}

#[test]
fn handlers_retry_and_fall_back() {
    check_table("errors");
}

#[test]
fn a_circuit_that_breaks_a_rule_is_refused() {
    check_table("refusals");
}

#[test]
fn conditions_compare_as_in_circuit() {
    let input = r#"{"n": 5, "five": "5", "ten": "10", "word": "b", "blank": "", "nil": null, "yes": true,
        "odd-key": -1.5, "list": [1, 2], "quote": "it's ${x}", "true": 1}"#;
    let true_ones = r#"$.n == 5; $.n==5.0; 4 < $.n; $.n >= 5 && $.n <= 5; $.n != 6; $.five == 5; $.ten > 9;
        $.n == '5'; $.n < $.ten; $.word == 'b'; $.word == "b"; $.yes == true; $.yes; !$.nil; !($.n > 5);
        $.blank == ''; $.blank != null; $.nil != ''; $.missing == null; $.nil == $.missing; $.nil != $.blank;
        $.odd-key < -1; $['odd-key'] == -1.5; $.list[1] == 2; $.true == 1; $.quote == 'it\'s ${x}';
        $.n == 5 || $.n == 1 && $.n == 2; $$.state.name == 'Test'; $.yes && $.nil != ''; true"#;
    let false_ones = r#"$.n > 5; $.five == '5.0'; $.ten > $.five; $.ten > '9'; $.word > 'a'; $.word > 1;
        $.nil == ''; $.blank == null; $.missing == ''; $.nil == $.blank; $.missing < 1; $.yes == 'true';
        $.yes == 1; $.word; ($.n == 5 || $.n == 1) && $.n == 2; $.n == 1 && $.blank != ''; null == ''"#;
    for (conditions, verdict) in [(true_ones, "true"), (false_ones, "false")] {
        for condition in conditions.split(';') {
            let circuit = format!(
                r#"{{"Test": {{"type": "branch", "branches": [{{"condition": {}, "next": "Yes"}}], "next": "No"}},
                    "Yes": {{"type": "pass", "result": true}}, "No": {{"type": "pass", "result": false}}}}"#,
                Value::from(condition)
            );
            for ended in run_both_ways(with_circuit(circuit), &[], input) {
                assert_eq!(ended.output(), verdict, "{condition}");
            }
        }
    }
}

fn check_table(name: &str) {
    crate::vendor::check_table(&format!("circuit/tables/{name}"), |_, case| check(case));
}

fn check(case: &Node) {
    assert!(case.entries().unwrap().iter().all(|(key, _)| KEYS.contains(&key.as_str())));
    let json = |key| case.get(key).map(|node| node.to_value().to_string());
    let part = |key| case.get(key).and_then(Node::spelling);
    let beside = case.get("beside").and_then(Node::entries).unwrap_or_default();
    let folder = beside.iter().fold(with_circuit(json("circuit").unwrap()), |folder, (stem, content)| {
        folder.with(&format!("{stem}.json"), content.to_value().to_string())
    });
    if let Some(part) = part("refused") {
        return ["run", "convert"]
            .iter()
            .for_each(|command| folder.weir(&[command, "main.json"]).assert_error(2, &part));
    }
    let others: Vec<_> = beside.iter().map(|(stem, _)| stem.as_str()).collect();
    let both = run_both_ways(folder, &others, &json("input").unwrap_or("{}".into()));
    let said = &both[0].stderr;
    assert!(part("warns").map_or(!said.contains("warning["), |part| said.contains(part.as_str())), "{said}");
    for ended in both {
        match part("fails") {
            Some(part) => ended.assert_error(1, &part),
            None => assert_eq!(Some(ended.output()), json("output").as_deref()),
        }
        let ticks = ended.stderr.lines().filter(|line| line.ends_with(" tick")).count();
        assert_eq!(ticks.to_string(), json("logs").unwrap_or("0".into()), "{}", ended.stderr);
    }
}
