//! Several servers on one PostgreSQL database.

use std::fs;

use weir_testbed::{OwnPostgres, Postgres, Relay, address};

use super::super::{Answer, Served, at, eventually, parse, serve, text};
use super::partner::Partner;
use super::triggers::{await_more_runs, ticking, ticks};
use crate::folder::{Ended, Folder};

const ASKING_TWICE: &str = "steps: [{type: invoke, service: Ask, input: {call: first}}, {type: invoke, service: Ask, input: {call: second}}]";
/// No test waits for it to run out.
const LONG: &str = "1h";

fn node(url: &str, lease: &str, project: Folder) -> Served {
    let settings = fs::read_to_string(project.path("weir.yaml")).unwrap_or_default();
    Served::start(
        project.with("weir.yaml", format!("{settings}\nserver: {{lease: {lease}}}")).with_store(url),
    )
}

impl Served {
    fn await_metric(&self, line: &str) {
        eventually(line, || self.get("/metrics").body.lines().any(|own| own == line).then_some(()));
    }

    /// The only one so far.
    fn await_run(&self) -> String {
        eventually("a run", || self.runs().pop())
    }
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/servers"]
fn a_caller_a_signal_and_a_follower_may_each_be_on_any_node() {
    let database = Postgres::create();
    let flow = "{triggers: [{type: http, path: /ask}], steps: [{type: receive, signal: go, into: got},
        {type: reply, body: '${got}'}, {type: receive, signal: go}]}";
    let [one, other] =
        [Folder::with_flow(flow), Folder::new()].map(|project| node(&database.url(), LONG, project));
    let (mut events, caller) =
        (one.request("GET", "/api/v1/events").events(), one.request("POST", "/ask").open());
    let run = other.await_run();
    other.await_status(&run, "waiting");
    let long = format!("\"{}\"", "x".repeat(20_000));
    other.signal(&run, &long);
    assert!(long.contains(Answer::read(caller.unwrap()).unwrap().body.get(..20_000).unwrap()));
    assert_eq!(other.weir(&["runs", "cancel", &run]).status, Some(0));
    assert!(events.any(|(name, data)| name == "run" && text(&data, "status") == "cancelled"));
    one.await_metric("weir_nodes 2");
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/servers"]
fn a_cancellation_reaches_a_run_that_is_busy_on_another_node() {
    let (database, partner) = (Postgres::create(), Partner::start());
    let projects = [partner.project(Folder::with_flow(ASKING_TWICE)), Folder::new()];
    let [one, other] = projects.map(|project| node(&database.url(), LONG, project));
    partner.hold("first");
    let run = one.start_run("flow", "");
    partner.await_held();
    other.post(&format!("/api/v1/runs/{run}/cancel"), "").expect(202);
    other.await_status(&run, "cancelled");
    assert_eq!(partner.names(), ["first"]);
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/servers"]
fn a_frozen_node_that_wakes_after_another_has_finished_its_run_neither_writes_nor_calls() {
    let (database, partner) = (Postgres::create(), Partner::start());
    let flow = "steps: [{type: try, steps: [{type: invoke, service: Ask, input: {call: slow}, timeout: 2s}],
        catch: [{type: invoke, service: Ask, input: {call: instead}}]}, {type: wait, for: 2s}]";
    let frozen = node(&database.url(), "1s", partner.project(Folder::with_flow(flow)));
    partner.hold("slow");
    let run = frozen.start_run("flow", "");
    partner.await_held();
    frozen.send_signal("STOP");
    partner.hold("none");
    let other = node(&database.url(), "1s", Folder::new());
    other.await_output(&run);
    let seen =
        || (other.await_end(&run), other.get(&format!("/api/v1/runs/{run}/steps")).body, partner.names());
    let before = seen();

    frozen.send_signal("CONT");
    frozen.await_log("have been taken from it");
    frozen.await_metric("weir_runs_in_memory 0");
    assert_eq!(seen(), before);
    frozen.await_output(&frozen.start_run("flow", ""));
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/servers"]
fn runs_finish_unaided_when_postgresql_restarts_during_recovery_and_then_fails_over() {
    let (mut database, mut partner) = (OwnPostgres::start().with_standby(), Partner::start());
    let served = node(&database.url(), "1s", partner.project(Folder::with_flow(ASKING_TWICE)));
    partner.hold("first");
    let runs: Vec<_> =
        (0..20).map(|job| served.start_run("flow", &format!(r#"{{"job":"{job}"}}"#))).collect();
    let served = partner.interrupt(served, Some("second"));
    database.restart();
    partner.await_held();
    let served = partner.interrupt(served, None);
    database.fail_over();
    eventually("the new primary", || (served.get("/api/v1/runs").status == 200).then_some(()));
    runs.iter().for_each(|run| _ = served.await_output(run));
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/servers"]
fn a_node_that_is_cut_off_is_not_ready_and_accepts_nothing_until_it_is_back() {
    let (database, relay) = (Postgres::create(), Relay::to(address("POSTGRES")));
    let served = node(&database.url_through(&relay), "1s", Folder::with_flow("steps: []"));
    let await_readiness = |status| {
        eventually("/readyz", || (served.anonymous("GET", "/readyz").send().status == status).then_some(()))
    };
    await_readiness(200);
    relay.go_down();
    await_readiness(503);
    served.post("/api/v1/flows/flow/runs", "").assert_problem(503, "cannot use its store");
    served.await_metric("weir_flows 1");
    relay.recover();
    await_readiness(200);
    served.await_output(&served.start_run("flow", ""));
    served.await_metric("weir_runs_due 0");
    assert_eq!(served.runs().len(), 1);
    served.assert_keeps_secret(&weir_testbed::setting("PASSWORD"));
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/servers"]
fn a_run_that_reads_its_state_or_makes_a_link_during_an_outage_only_pauses() {
    let (database, relay) = (Postgres::create(), Relay::to(address("POSTGRES")));
    // A short wait is not committed, so the run gets to its steps while the store is away.
    let flow = "steps: [{type: wait, for: 200ms}, {type: invoke, service: system.utils:Log, input: {message: awake}},
        {type: parallel, steps: [{type: invoke, service: system.state:Get, input: {key: a, default: 1}},
            {type: invoke, service: system.approval:Link, input: {signal: go, question: Go}}]}]";
    let served = node(&database.url_through(&relay), LONG, Folder::with_flow(flow));
    let run = served.start_run("flow", "");
    relay.go_down();
    served.await_log("awake");
    served.post("/api/v1/flows/flow/runs", "").assert_problem(503, "cannot use its store");
    relay.recover();
    assert_eq!(text(&served.await_output(&run), "value"), "1");
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/servers"]
fn two_nodes_start_one_run_a_tick_even_of_a_flow_that_is_not_durable() {
    for (missed, durable) in [("all", true), ("skip", false)] {
        let (database, trigger) =
            (Postgres::create(), format!("{{type: interval, every: 200, missed: {missed}}}"));
        let flow = ticking(&trigger, "v1").replacen('{', &format!("{{durable: {durable}, "), 1);
        let [one, other] = [(); 2].map(|()| node(&database.url(), "1s", Folder::with_flow(&flow)));
        await_more_runs(&one, 4);
        let one = one.restart();
        await_more_runs(&other, 4);
        let mut ticks = ticks(&one);
        ticks.sort();
        assert!(ticks.array_windows().all(|[a, b]| b - a == 200 || (missed == "skip" && a < b)), "{ticks:?}");
    }
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/servers"]
fn a_limit_holds_across_nodes_even_for_a_flow_that_is_not_durable() {
    let database = Postgres::create();
    let flow = "{durable: false, concurrency: {key: all, limit: 1}, steps: [{type: wait, for: 1h}]}";
    let nodes = [(); 2].map(|()| node(&database.url(), LONG, Folder::with_flow(flow)));
    let started = nodes.each_ref().map(|node| node.post("/api/v1/flows/flow/runs", "").expect(202));
    assert_eq!(text(&started[1], "status"), "queued");
    let [first, second] = started.map(|run| text(&run, "id"));
    nodes[0].await_metric("weir_runs_queued 1");
    nodes[1].post(&format!("/api/v1/runs/{first}/cancel"), "").expect(202);
    nodes[0].await_status(&second, "waiting");
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/servers"]
fn all_nodes_serve_the_newest_whole_project_that_one_of_them_has() {
    let database = Postgres::create();
    let start = |flow: &str| node(&database.url(), LONG, Folder::with_flow(flow));
    let version =
        |word| format!("{{triggers: [{{type: http, path: /word}}], steps: [{{type: reply, body: {word}}}]}}");
    let word = |node: &Served| node.post("/word", "").body;
    let await_word = |node: &Served, wanted| eventually(wanted, || word(node).contains(wanted).then_some(()));
    let stop = |mut node: Served| {
        node.ask_to_stop();
        node.await_exit();
        node.kill()
    };
    let (old, new) = (start(&version("v1")), start(&version("v2")));
    await_word(&old, "v2");
    let old = Served::start(stop(old));
    let broken =
        node(&database.url(), LONG, Folder::with_flow("steps: [{type: mpa}]").with("b.yaml", "steps: []"));
    assert_eq!([&old, &new, &broken].map(word), ["v2"; 3]);
    old.await_log("the flows of another node");
    old.request("DELETE", "/api/v1/file?path=flow.yaml").send().assert_problem(403, "server.editing");
    stop(new);
    await_word(&old, "v1");
    await_word(&broken, "v1");
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/servers"]
fn a_node_that_stops_hands_its_run_to_one_that_never_had_the_flow() {
    let database = Postgres::create();
    let flow = "steps: [{type: repeat, count: 30, steps: [{type: wait, for: 50ms}]}, {type: map, set: {done: true}}]";
    let [mut one, other] =
        [Folder::with_flow(flow), Folder::new()].map(|project| node(&database.url(), LONG, project));
    let run = one.start_run("flow", "");
    one.ask_to_stop();
    assert_eq!(one.await_exit(), Some(0));
    assert_eq!(other.await_output(&run), parse(r#"{"done": true}"#));
    other.await_metric("weir_nodes 1");
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/servers"]
fn flows_get_only_folders_that_all_nodes_share() {
    let (database, shared) = (Postgres::create(), Folder::new());
    let flow = "steps: [{type: invoke, service: system.file:Write, input: {path: a.txt, content: a}}]";
    let without = node(&database.url(), LONG, Folder::with_flow(flow));
    let refused = without.await_end(&without.start_run("flow", ""));
    assert!(text(&refused, "error.message").contains("`files.roots`"), "{refused}");

    let project =
        || Folder::with_flow(flow).with("weir.yaml", "files: {roots: [data]}").with_store(&database.url());
    let nodes = [project(), project()].map(|project| {
        std::os::unix::fs::symlink(shared.path(""), project.path("data")).unwrap();
        Served::start(project)
    });
    nodes[1].await_output(&nodes[1].start_run("flow", ""));
    assert_eq!(nodes[0].folder.read("data/a.txt"), "a");
    Ended::of(&mut serve(&project().with("data/a.txt", "b")))
        .assert_error(2, "not the folder that the other nodes use");
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/servers"]
fn a_copied_store_goes_on_with_its_unfinished_runs() {
    let database = Postgres::create();
    let served = Served::flow("steps: [{type: receive, signal: go, key: k, into: got}]");
    let run = served.start_run("flow", &format!(r#"{{"large":"{}"}}"#, "x".repeat(20_000)));
    served.await_status(&run, "waiting");
    served.weir(&["copy-store", "--to", &database.url()]).assert_error(2, "stop it first");
    let project = served.kill().with_store(&database.url());
    assert!(project.weir(&["copy-store"]).stdout.contains("1 unfinished and 0 ended"));
    project.weir(&["backup", "copy.db"]).assert_error(2, "pg_dump");

    let served = node(&database.url(), LONG, Folder::new());
    served.post("/api/v1/signals/go?key=k", "7").expect(202);
    let output = served.await_output(&run);
    assert_eq!((at(&output, "got"), text(&output, "large").len()), (&7.into(), 20_000));
}
