//! A server takes on only so much, and says so.

use std::io::{Read, Write};

use super::client::connect;
use super::{Answer, Served, TOKEN, column, eventually, text};
use crate::folder::{Folder, WEIR};

const ECHO: &str = "{triggers: [{type: http, path: /in}], steps: [{type: wait, for: '${pause ?? 0}'}]}";

fn limited(limits: &str) -> Served {
    Served::start(Folder::with_flow(ECHO).with("weir.yaml", format!("limits: {limits}")))
}

#[test]
fn a_body_over_the_limit_is_refused_however_it_comes() {
    let served = limited("{body: 1KB}");
    let request = || served.request("POST", "/in");
    request().body("text/plain", "a".repeat(1000)).send().expect(200);
    for length in [1001, 8 << 20] {
        request().body("text/plain", "a".repeat(length)).send().assert_problem(413, "limit of 1000 bytes");
    }
    request().header("Content-Length", "1000000000000").send().assert_problem(413, "limit");
    let chunks = format!("258\r\n{}\r\n", "a".repeat(600)).repeat(2) + "0\r\n\r\n";
    request().header("Transfer-Encoding", "chunked").raw_body(chunks).send().assert_problem(413, "limit");
    served.post("/api/v1/flows/flow/runs", &format!("{:2000}", 1)).assert_problem(413, "limit");
    assert_eq!(request().header("X-Long", &"a".repeat(70_000)).send().status, 431);
}

#[test]
fn a_slow_client_is_cut_off_but_a_slow_flow_is_not() {
    let served = limited("{clientTimeout: 500ms}");
    let unfinished = served.request("POST", "/in").header("Content-Length", "2").raw_body("{").bytes();
    let idle = b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n";
    let stalled = [&b""[..], b"POST /in HTTP/1.1\r\nHost:", &unfinished, idle].map(|sent| {
        let mut stream = connect(served.address()).unwrap();
        stream.write_all(sent).map(|()| stream).unwrap()
    });
    let mut feed = served.request("GET", "/api/v1/events").events();
    served.post("/in", r#"{"pause": 1500}"#).expect(200);
    assert!(feed.any(|(name, data)| name == "run" && text(&data, "status") == "succeeded"));
    for mut stream in stalled {
        stream.read_to_end(&mut Vec::new()).expect("the server has closed it");
    }
}

#[test]
fn a_connection_over_the_limit_is_told_to_come_back() {
    let served = limited("{connections: 2}");
    let held = [(); 2].map(|()| connect(served.address()).unwrap());
    served.get("/healthz").assert_problem(503, "connections");
    drop(held);
    eventually("room", || (served.get("/healthz").status == 200).then_some(()));
}

#[test]
fn a_run_over_the_limit_is_told_to_come_back_and_is_not_recorded() {
    let busy = "{triggers: [{type: http, path: /in}], steps: [{type: repeat, condition: forever, steps: [{type: wait, for: 5}]}]}";
    let served = Served::start(Folder::with_flow(busy).with("weir.yaml", "limits: {runs: 1}"));
    let run = served.start_run("flow", r#"{"forever": true}"#);
    served.post("/in", "").assert_problem(429, "runs");
    assert_eq!(column(&served.get("/api/v1/runs").expect(200), "runs", "id"), [&*run]);
    served.post(&format!("/api/v1/runs/{run}/cancel"), "").expect(202);
    eventually("room", || (served.post("/in", "").status == 200).then_some(()));
}

#[test]
fn a_run_that_its_flow_skips_is_told_to_come_back() {
    let served =
        Served::flow("{concurrency: {limit: 1, overflow: skip}, steps: [{type: receive, signal: go}]}");
    served.start_run("flow", "");
    served.post("/api/v1/flows/flow/runs", "").assert_problem(429, "as many runs as it allows");
}

#[test]
fn a_store_that_cannot_grow_gives_503_and_every_accepted_run_is_kept() {
    let folder = Folder::with_flow("{triggers: [{type: http, path: /in, respond: accepted}], steps: []}");
    let script = r#"trap '' XFSZ; ulimit -f 4096; exec "$0" serve --listen 0"#;
    let served = Served::by(folder.command("sh", &["-c", script, WEIR]).env("WEIR_TOKEN", TOKEN), folder);
    let mut accepted = Vec::new();
    let refused: Option<Answer> = (0..100).find_map(|number| {
        let answer =
            served.request("POST", "/in").body("text/plain", format!("{number:<4}").repeat(100_000)).send();
        (answer.status == 202)
            .then(|| accepted.push(text(&answer.expect(202), "id")))
            .is_none()
            .then_some(answer)
    });
    refused.expect("the store never filled").assert_problem(503, "store");
    assert_eq!(text(&served.await_log("the store failed"), "level"), "error");

    let served = served.restart();
    assert!(!accepted.is_empty());
    accepted.iter().for_each(|run| drop(served.await_status(run, "succeeded")));
}
