//! The examples of `states`, `parallel` and `stages` take the ways that they describe.

use weir_value::{Value, json};

use crate::folder::{Ended, Folder, repository};

/// The end of the run, and the names of the steps that succeeded without holding others, in order.
fn run(example: &str, input: &str) -> (Ended, String) {
    let (folder, flow) = (Folder::new(), repository("examples").join(example));
    let ended = folder.weir(&["run", flow.to_str().unwrap(), "-i", input, "--trace", "trace.jsonl"]);
    let trace: Vec<Value> =
        folder.read("trace.jsonl").lines().map(|line| json::parse(line.as_bytes()).unwrap()).collect();
    let names = trace.iter().filter_map(|step| {
        let text = |key| step.get(key).and_then(Value::as_str);
        text("name")
            .filter(|_| matches!((text("type"), text("status")), (Some("map" | "script"), Some("succeeded"))))
    });
    (ended, names.collect::<Vec<_>>().join(" "))
}

#[test]
fn hiring_approves_rejects_or_takes_the_default_way() {
    let decide = |verification| {
        run("hiring.yaml", &format!(r#"{{"name": "Asha", "verification": "{verification}"}}"#)).0
    };
    assert_eq!(decide("success").output(), r#"{"status":"Asha starts on Monday"}"#);
    decide("failure").assert_error(1, "error[rejected]: the documents of Asha did not pass");
    assert_eq!(decide("pending").output(), r#"{"status":"somebody has to look at the documents of Asha"}"#);
}

#[test]
fn links_let_one_of_three_paths_run() {
    for (input, done) in [
        (r#"{"stock": "local", "express": true}"#, r#"["accept","route","pick","pack","courier"]"#),
        (r#"{"stock": "supplier", "express": true}"#, r#"["accept","route","forward"]"#),
        (r#"{"stock": "local", "express": false}"#, r#"["accept","route","pick","pack"]"#),
    ] {
        assert_eq!(run("paths.yaml", input).0.output(), format!(r#"{{"done":{done}}}"#));
    }
}

#[test]
fn two_conditions_and_an_else_give_four_orders() {
    for (kg, value, price, order) in [
        (30, 900, "26.2", "open isHeavy surcharge toll isValuable insure markHeavy address markValuable"),
        (30, 10, "17.2", "open isHeavy surcharge toll isValuable markHeavy address"),
        (3, 900, "14.2", "open isHeavy toll isValuable insure address markValuable"),
        (3, 10, "4.7", "open isHeavy isValuable discount toll markOrdinary address"),
    ] {
        let (ended, ran) = run("parcel.yaml", &format!(r#"{{"kg": {kg}, "value": {value}}}"#));
        assert_eq!(ran, order);
        assert!(ended.output().starts_with(&format!(r#"{{"price":{price},"#)), "{ended:?}");
    }
}

#[test]
fn exactly_one_of_four_alternatives_runs_before_the_merged_stage() {
    for (country, kg, way) in [("DE", 1, "letter"), ("DE", 9, "van"), ("NZ", 1, "air"), ("NZ", 90, "sea")] {
        let (ended, ran) = run("carrier.yaml", &format!(r#"{{"country": "{country}", "kg": {kg}}}"#));
        assert_eq!(ran, format!("{way} print"));
        assert_eq!(ended.output(), format!(r#"{{"label":"{country} by {way}"}}"#));
    }
}
