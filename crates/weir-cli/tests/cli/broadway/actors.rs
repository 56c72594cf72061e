//! Runs each actor by itself, on the cases in `tables/actors.yaml`. A case has the actor's inputs `in`, and
//! either the outputs that come `out` or a part of the message with which it `fails`.
//!
//! Constants are cast by the importer and linked values by the run, so each case is tried with both.

use std::collections::BTreeSet;
use std::fs;

use weir_model::Node;
use weir_value::{Text, Value};

use super::{run_both_ways, with_flow};
use crate::folder::repository;
use crate::vendor::{check_table, refused, table};

const ACTORS: &str = "broadway/tables/actors";

#[test]
fn each_actor_gives_what_its_inputs_call_for() {
    check_table(ACTORS, |actor, cases| {
        cases.to_value().as_list().unwrap().iter().for_each(|case| check(actor, case));
    });
}

/// The ports of a case, each with what `describe` makes of its name and value.
fn ports(case: &Value, side: &str, describe: fn(&Text, &Value) -> String) -> String {
    let ports = case.get(side).and_then(Value::as_object).into_iter().flat_map(|ports| ports.iter());
    let ports: Vec<_> =
        ports.map(|(name, value)| format!(r#""{name}": {}"#, describe(name, value))).collect();
    format!("{{{}}}", ports.join(", "))
}

fn check(actor: &str, case: &Value) {
    let outputs = ports(case, "out", |name, _| format!(r#"{{"external": "{name}"}}"#));
    let constants = ports(case, "in", |_, value| format!(r#"{{"const": {value}}}"#));
    let linked = ports(case, "in", |name, value| match name.as_str() {
        "script" => format!(r#"{{"const": {value}}}"#),
        _ => format!(r#"{{"link": "Given/value/{name}"}}"#),
    });
    let input = format!(r#"{{"given": {}}}"#, ports(case, "in", |_, value| value.to_string()));
    for inputs in [constants, linked] {
        let flow = format!(
            r#"{{"stages": {{"Only": {{"actors": {{
                "Given": {{"parent": "Const", "in": {{"value": {{"external": "given"}}}}}},
                "Tested": {{"parent": "{actor}", "in": {inputs}, "out": {outputs}}}}}}}}}}}"#
        );
        for ended in run_both_ways(with_flow(flow), &[], &input) {
            match case.get("fails").and_then(Value::as_str) {
                Some(part) => ended.assert_error(1, part),
                None => assert_eq!(ended.output(), case.get("out").unwrap().to_string(), "{actor}: {inputs}"),
            }
            assert!(!ended.stderr.contains("warning["), "{}", ended.stderr);
        }
    }
}

#[test]
fn every_actor_is_tested_and_in_the_manual() {
    let alone = table(ACTORS);
    let alone: BTreeSet<_> = alone.entries().unwrap().iter().map(|(actor, _)| actor.as_str()).collect();
    let in_flows =
        ["loops", "errors", "calls", "stages"].map(|name| table(&format!("broadway/tables/{name}")));
    let in_flows: String = in_flows.iter().map(Node::to_value).map(|table| table.to_string()).collect();
    let manual = fs::read_to_string(repository("docs/broadway.md")).unwrap();
    for actor in weir_import::broadway::actor_types() {
        let is_tested = alone.contains(actor)
            || in_flows.contains(&format!(r#""parent":"{actor}""#))
            || include_str!("outside.rs").contains(&format!("parent: {actor},"))
            || include_str!("../sql/broadway.rs").contains(&format!("parent: {actor},"));
        assert!(is_tested, "{actor} has no test");
        assert!(manual.contains(&format!("`{actor}`")), "{actor} is not in the manual");
    }
}

/// Broadway finds a wrong constant only when it gets to the actor, which it may never do.
#[test]
fn no_constant_keeps_a_flow_from_loading() {
    const PORTS: &str = "a b append begin columns config date days delimiter end flowName format from header \
        headers input interface key level lookupKeys maps message method millis mtableKey params path pattern regex \
        replace script search step stream string to tz value values";
    let constants = ["null", "''", "'(${x\\'", "-1.5", "true", "[]", "[[1], x]", "{a: {}}"];
    let flows = weir_import::broadway::actor_types().flat_map(|actor| {
        let roles = ["", "condition: result,", "error: result,"];
        constants.iter().flat_map(move |constant| {
            let inputs: String =
                PORTS.split(' ').map(|port| format!("{port}: {{const: {constant}}}, ")).collect();
            roles.map(|role| {
                format!("stages: {{Only: {{actors: {{A: {{parent: {actor}, {role} in: {{{inputs}}}}}}}}}}}")
            })
        })
    });
    assert_eq!(refused(&with_flow(""), "main.flow", flows), [""; 0]);
}
