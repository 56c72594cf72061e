//! The API for flows and runs.

use weir_value::Value;

use super::{Served, at, column, eventually, text};
use crate::folder::Folder;

pub(super) const APPROVAL: &str = "
namespace: hr
name: Approve
description: Waits for a manager.
pipeline: {input: {who: string}, output: {share: number}}
steps:
  - {name: Ask, type: receive, signal: decided, key: '${who}', into: votes}
  - {name: Count, type: map, set: {share: '${10 / votes}'}}
";

pub(super) fn approvals() -> Served {
    Served::start(Folder::new().with("flows/approve.yaml", APPROVAL))
}

#[test]
fn a_run_is_started_signalled_and_read() {
    let served = approvals();
    let started = served.post("/api/v1/flows/hr%3AApprove/runs", r#"{"who": "ada"}"#);
    let run = text(&started.expect(202), "id");
    assert_eq!(started.header("location"), Some(&*format!("/api/v1/runs/{run}")));
    served.await_status(&run, "waiting");
    served.post(&format!("/api/v1/runs/{run}/signals/decided"), "4").expect(202);
    let ended = served.await_status(&run, "succeeded");
    let members = ["id", "flow", "input", "output", "error"].map(|name| text(&ended, name));
    assert_eq!(members, [&run, "hr:Approve", r#"{"who":"ada"}"#, r#"{"share":2.5}"#, ""]);
    served.post(&format!("/api/v1/runs/{run}/signals/decided"), "4").assert_problem(409, "");
}

#[test]
fn a_signal_finds_its_run_by_key() {
    let served = approvals();
    let [ada, bob] =
        [r#"{"who": "a/da"}"#, r#"{"who": "bob"}"#].map(|input| served.start_run("hr:Approve", input));
    served.post("/api/v1/signals/decided?key=a%2Fda", "5").expect(202);
    assert_eq!(text(&served.await_status(&ada, "succeeded"), "output.share"), "2");
    served.await_status(&bob, "waiting");
    served.post(&format!("/api/v1/runs/{bob}/cancel"), "").expect(202);
    served.await_status(&bob, "cancelled");
}

#[test]
fn wait_gives_the_ended_run_whether_or_not_it_is_recorded() {
    for durable in [true, false] {
        let served = Served::flow(&format!(
            "{{durable: {durable}, steps: [{{type: reply}}, {{type: wait, for: 5}}, {{type: map, set: {{n: '${{1 / n}}'}}}}]}}"
        ));
        let run = |input| served.post("/api/v1/flows/flow/runs?wait=true", input).expect(200);
        let (good, bad) = (run(r#"{"n": 4}"#), run(r#"{"n": 0}"#));
        assert_eq!(
            ["status", "input.n", "output.n"].map(|path| text(&good, path)),
            ["succeeded", "4", "0.25"]
        );
        assert_eq!(
            ["status", "error.code", "output"].map(|path| text(&bad, path)),
            ["failed", "expression", ""]
        );
        assert_eq!(served.get(&format!("/api/v1/runs/{}", text(&good, "id"))).status == 200, durable);
        served.start_run("flow", r#"{"n": 1}"#);
    }
}

#[test]
fn a_repeated_idempotency_key_gives_the_first_run() {
    let served = approvals();
    let start = |key, input| {
        let request = served.request("POST", "/api/v1/flows/hr:Approve/runs").header("Idempotency-Key", key);
        request.json(input).send().expect(202)
    };
    let (first, again) = (start("k", r#"{"who": "ada"}"#), start("k", r#"{"who": "bob"}"#));
    assert_eq!([text(&again, "id"), text(&again, "input.who")], [text(&first, "id"), "ada".into()]);
    assert_ne!(text(&start("other", r#"{"who": "ada"}"#), "id"), text(&first, "id"));
}

#[test]
fn a_run_that_is_not_durable_can_be_cancelled_and_is_recorded_if_it_has_a_key() {
    let served = Served::flow("{durable: false, steps: [{type: wait, for: 1h}]}");
    let run = served.start_run("flow", "");
    served.post(&format!("/api/v1/runs/{run}/cancel"), "").expect(202);
    let cancelled = r#"weir_runs_total{flow="flow",status="cancelled"} 1"#;
    eventually("its end", || served.get("/metrics").body.contains(cancelled).then_some(()));

    let keyed = served.request("POST", "/api/v1/flows/flow/runs").header("Idempotency-Key", "k");
    let run = text(&keyed.send().expect(202), "id");
    assert_eq!(text(&keyed.send().expect(202), "id"), run);
    served.await_status(&run, "waiting");
}

#[test]
fn a_failed_run_goes_on_in_the_corrected_flow_and_its_old_version_can_be_read() {
    let served = approvals();
    let run = served.start_run("hr:Approve", r#"{"who": "ada"}"#);
    served.post(&format!("/api/v1/runs/{run}/retry"), "").assert_problem(409, "");
    served.post(&format!("/api/v1/runs/{run}/signals/decided"), "0").expect(202);
    let old = text(&served.await_status(&run, "failed"), "version");

    served.save("flows/approve.yaml", &APPROVAL.replace("10 / votes", "votes + 1"));
    let flow = |query: &str| served.get(&format!("/api/v1/flows/hr:Approve{query}")).expect(200);
    eventually("the new version", || (text(&flow(""), "version") != old).then_some(()));
    assert_eq!(text(&flow(&format!("?version={old}")), "source"), APPROVAL);

    served.post(&format!("/api/v1/runs/{run}/retry"), "").expect(202);
    served.await_status(&run, "failed");
    served.post(&format!("/api/v1/runs/{run}/retry?version=latest"), "").expect(202);
    assert_eq!(text(&served.await_status(&run, "succeeded"), "output.share"), "1");
}

#[test]
fn the_latest_version_is_the_one_that_was_saved_a_moment_ago() {
    let served = Served::flow("steps: [{type: throw, code: wrong}]");
    let run = text(&served.post("/api/v1/flows/flow/runs?wait=true", "").expect(200), "id");
    served.save("flow.yaml", "steps: [{type: map, set: {is: right}}]");
    served.post(&format!("/api/v1/runs/{run}/retry?version=latest"), "").expect(202);
    assert_eq!(text(&served.await_status(&run, "succeeded"), "output.is"), "right");
}

/// Follows `next` to the end.
fn pages(served: &Served, target: &str, list: &str, name: &str) -> Vec<Vec<String>> {
    let page = |cursor: String| served.get(&format!("{target}&cursor={cursor}")).expect(200);
    let next = |last: &Value| at(last, "next").as_str().map(|cursor| page(cursor.into()));
    std::iter::successors(Some(page(String::new())), next).map(|page| column(&page, list, name)).collect()
}

#[test]
fn runs_are_listed_newest_first_in_pages_and_by_flow_and_status() {
    let served = Served::start(Folder::new().with("approve.yaml", APPROVAL).with("quick.yaml", "steps: []"));
    let waiting = served.start_run("hr:Approve", r#"{"who": "ada"}"#);
    served.await_status(&waiting, "waiting");
    let quick = || text(&served.post("/api/v1/flows/quick/runs?wait=true", "").expect(200), "id");
    let [a, b, c] = [quick(), quick(), quick()];
    let listed = |query| pages(&served, &format!("/api/v1/runs?{query}"), "runs", "id");
    assert_eq!(listed("limit=2&flow=&status="), [[&*c, &b], [&a, &waiting]]);
    assert_eq!(listed("flow=quick"), [[&*c, &b, &a]]);
    assert_eq!(listed("status=waiting"), [[&*waiting]]);
    assert_eq!(listed("flow=quick&status=waiting"), [[""; 0]]);
}

#[test]
fn the_steps_of_a_run_come_in_pages_with_their_data() {
    let served = Served::flow(
        "steps: [{type: repeat, count: 4, steps: [{name: Add, type: map, set: {n: '${n + 1}'}}]}]",
    );
    let run = text(&served.post("/api/v1/flows/flow/runs?wait=true", r#"{"n": 0}"#).expect(200), "id");
    let steps = |name| pages(&served, &format!("/api/v1/runs/{run}/steps?limit=3"), "steps", name);
    assert_eq!(steps("type"), [&["map"; 3][..], &["map", "repeat"]]);
    assert_eq!(steps("input.n").concat(), ["0", "1", "2", "3", "0"]);
    assert_eq!(steps("output.n").concat(), ["1", "2", "3", "4", "4"]);
}

#[test]
fn flows_come_with_their_source_and_with_what_is_wrong_in_their_files() {
    let served = approvals();
    let listed = served.get("/api/v1/flows").expect(200);
    let members =
        ["id", "file", "durable", "input", "errors"].map(|name| text(&listed, &format!("flows.0.{name}")));
    let input = r#"[{"name":"who","type":"string","optional":false}]"#;
    assert_eq!(members, ["hr:Approve", "flows/approve.yaml", "true", input, "0"]);

    served.save("flows/approve.yaml", &APPROVAL.replace("set:", "sett:"));
    served.await_log("unknown key `sett`");
    let flow = served.get("/api/v1/flows/hr:Approve").expect(200);
    let members =
        ["source", "errors", "diagnostics.0.line", "diagnostics.0.hint"].map(|path| text(&flow, path));
    assert_eq!(members, [APPROVAL, "1", "8", "did you mean `set`?"]);
    assert!(text(&served.get("/api/v1/diagnostics").expect(200), "files.0.source").contains("sett:"));
}

#[test]
fn the_feed_tells_of_the_runs_that_it_was_asked_for() {
    let served = Served::start(Folder::new().with("approve.yaml", APPROVAL).with("other.yaml", "steps: []"));
    let run = served.start_run("hr:Approve", r#"{"who": "ada"}"#);
    served.await_status(&run, "waiting");
    let feeds = [format!("run={run}"), "flow=hr:Approve".into()];
    let feeds = feeds.map(|query| served.request("GET", &format!("/api/v1/events?{query}")).events());
    served.post("/api/v1/flows/other/runs?wait=true", "").expect(200);
    served.post(&format!("/api/v1/runs/{run}/signals/decided"), "0").expect(202);
    for feed in feeds {
        let told = feed.map(|(name, data)| {
            assert_eq!(text(&data, "run"), run);
            text(&data, if name == "step" { "step.name" } else { "status" })
        });
        assert_eq!(
            told.filter(|told| told != "running").take(3).collect::<Vec<_>>(),
            ["Ask", "Count", "failed"]
        );
    }
}

#[test]
fn mistakes_in_a_request_are_named() {
    let served = approvals();
    let nobody = "/api/v1/runs/01900000-0000-7000-8000-000000000000";
    for (method, target, body, status, why) in [
        ("POST", "/api/v1/flows/hr:Aprove/runs", "{}", 404, "did you mean `hr:Approve`?"),
        ("POST", "/api/v1/flows/hr:Approve/runs", "{}", 400, "the input `who` is missing"),
        ("POST", "/api/v1/flows/hr:Approve/runs", "{who}", 400, "not valid JSON"),
        ("POST", "/api/v1/flows/hr:Approve/runs?wait=yes", "{}", 400, "`true` or `false`"),
        ("GET", "/api/v1/flows/hr:Approve?version=1", "", 404, "no version `1`"),
        ("GET", "/api/v1/runs?staus=failed", "", 400, "did you mean `status`?"),
        ("GET", "/api/v1/runs?status=done", "", 400, "one of queued, running"),
        ("GET", "/api/v1/runs?flow=a&flow=b", "", 400, "twice"),
        ("GET", "/api/v1/runs?limit=0", "", 400, "from 1 to 1000"),
        ("GET", "/api/v1/runs?cursor=2", "", 400, "`cursor`"),
        ("GET", "/api/v1/runs/7", "", 404, "no such run"),
        ("GET", nobody, "", 404, "no such run"),
        ("GET", &format!("{nobody}/steps?cursor=18446744073709551615"), "", 404, "no such run"),
        ("POST", &format!("{nobody}/cancel"), "", 404, "no such run"),
        ("POST", &format!("{nobody}/retry"), "", 404, "no such run"),
        ("POST", &format!("{nobody}/retry?version=2"), "", 400, "`latest`"),
        ("POST", &format!("{nobody}/signals/go"), "", 404, "no such run"),
        ("GET", &format!("{nobody}/signals/go"), "", 405, "POST"),
        ("POST", "/api/v1/signals/go", "", 400, "`key` is missing"),
        ("GET", "/api/v1/nothing", "", 404, "nothing"),
    ] {
        served.request(method, target).json(body).send().assert_problem(status, why);
    }
}
