//! Breakpoints and stepping, and what a run's history adds up to.

use weir_value::Value;

use super::{Served, at, eventually, text};

const COUNTING: &str = "
durable: false
steps:
  - {type: map, set: {n: 1}}
  - type: try
    steps: [{type: map, set: {n: '${n + 1}'}}]
    finally: [{type: map, set: {n: '${n * 10}'}}]
  - {type: map}
";

fn start(served: &Served, pauses: &str) -> String {
    let escaped: String = pauses.bytes().map(|byte| format!("%{byte:02X}")).collect();
    let run = served.post(&format!("/api/v1/flows/flow/runs?pauses={escaped}"), "").expect(202);
    text(&run, "id")
}

/// Gives the pipeline there.
fn await_pause(served: &Served, run: &str, path: &str) -> String {
    eventually(path, || {
        let position = served.get(&format!("/api/v1/runs/{run}/position")).expect(200);
        let is_here = |step: &Value| text(step, "paused") == "true" && text(step, "path") == path;
        at(&position, "steps").as_list()?.iter().any(is_here).then(|| text(&position, "pipeline"))
    })
}

#[test]
fn a_run_pauses_at_a_breakpoint_outlasts_a_restart_and_steps_on() {
    let served = Served::flow(COUNTING);
    let run = start(&served, r#"{"breakpoints": ["steps[1].steps[0]"]}"#);
    assert_eq!(await_pause(&served, &run, "steps[1].steps[0]"), r#"{"n":1}"#);
    let served = served.restart();
    let go_on = |pauses| served.post(&format!("/api/v1/runs/{run}/continue"), pauses);
    go_on(r#"{"steps": true}"#).assert_problem(400, "breakpoints");
    go_on(r#"{"step": true}"#).expect(202);
    assert_eq!(await_pause(&served, &run, "steps[1].finally[0]"), r#"{"n":2}"#);
    go_on("").expect(202);
    assert_eq!(text(&served.await_status(&run, "succeeded"), "output.n"), "20");
}

#[test]
fn a_cancellation_ends_all_pauses() {
    let served = Served::flow(COUNTING);
    for path in ["steps[1].steps[0]", "steps[1].finally[0]"] {
        let run = start(&served, &format!(r#"{{"breakpoints": ["{path}", "steps[1].finally[0]"]}}"#));
        await_pause(&served, &run, path);
        served.post(&format!("/api/v1/runs/{run}/cancel"), "").expect(202);
        served.await_status(&run, "cancelled");
    }
}

#[test]
fn a_tally_has_retries_ways_links_and_counts() {
    let served = Served::flow(
        "
steps:
  - type: loop
    in: [1, 2]
    item: pass
    steps: [{name: flaky, type: throw, code: down, condition: pass == 2, retry: {count: 2}}]
    condition: fails
  - {type: states, states: {A: {branches: [{condition: 'true', next: B}], next: C}, B: {}, C: {}}}
  - type: parallel
    suppressJoinFailure: true
    steps: [{name: a, type: map}, {name: b, type: map}, {name: c, type: map}]
    links: [{from: a, to: b}, {from: a, to: c, condition: 'false'}]
  - {type: stream, components: {one: {type: emit}}}",
    );
    let tallies = |input| {
        let run = text(&served.post("/api/v1/flows/flow/runs?wait=true", input).expect(200), "id");
        served.get(&format!("/api/v1/runs/{run}/tally")).expect(200)
    };
    let find = |stretch: &Value, path: &str, member: &str| {
        let mut tallies = at(stretch, "tallies").as_list().unwrap().iter();
        text(tallies.find(|tally| text(tally, "last.path") == path).unwrap(), member)
    };
    let failed = tallies(r#"{"fails": true}"#);
    let counts =
        ["count", "skipped", "failed", "retries"].map(|name| find(&failed, "steps[0].steps[0]", name));
    assert_eq!(counts, ["2", "1", "1", "2"]);
    let passed = tallies("");
    assert_eq!(find(&passed, r#"steps[1].states["A"]"#, "ways"), r#"["B"]"#);
    assert_eq!(find(&passed, "steps[2].steps[0]", "last.details.links"), r#"{"b":true,"c":false}"#);
    assert_eq!(find(&passed, "steps[3]", "last.details.components.one.out"), "1");
}
