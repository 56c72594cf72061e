//! Flows that call a real server on loopback.

use std::sync::Barrier;

use crate::folder::Folder;
use crate::server::{Server, answer};

fn at(server: &Server) -> String {
    format!(r#"{{"url": "{}"}}"#, server.url("/orders"))
}

#[test]
fn numbers_reach_the_server_and_come_back_with_every_digit() {
    let mut server = Server::start(None, |seen, out| out.write_all(&answer(200, &[], &seen.body)));
    let folder = Folder::with_flow(
        "steps:
          - type: invoke
            service: system.http:Request
            input: {url: '${url}', method: POST, data: [9007199254740993001, 123456789012345678901234567890, 7.69]}
          - {type: map, replace: '${json}'}",
    );
    let numbers = "[9007199254740993001,123456789012345678901234567890,7.69]";
    assert_eq!(folder.run(&at(&server)).output(), numbers);
    assert_eq!(server.requests()[0].body, numbers.as_bytes());
}

#[test]
fn a_failure_and_then_a_success_are_two_requests_with_one_key_on_one_connection() {
    let mut server = Server::start(None, |seen, out| {
        out.write_all(&answer(if seen.target.ends_with("=1") { 503 } else { 200 }, &[], r#"{"error": null}"#))
    });
    let folder = Folder::with_flow(
        "pipeline: {output: {json: any}}\nsteps:
          - type: invoke
            service: system.http:Get
            input: {url: '${url}?attempt=${$$.step.attempt}', headers: {Idempotency-Key: '${$$.step.key}'}}
            retry: {count: 5}",
    );
    assert_eq!(folder.run(&at(&server)).output(), r#"{"json":{"error":null}}"#);
    let [first, second] = &server.requests()[..] else { panic!("expected two requests") };
    assert_eq!(first.header("idempotency-key")[0], second.header("idempotency-key")[0]);
    assert_eq!(first.connection, second.connection);
}

#[test]
fn a_call_on_a_connection_takes_no_method_or_timeout_from_the_pipeline() {
    let mut server = Server::ok();
    let flow = "steps: [{type: invoke, service: system.http:Request, input: {connection: api, url: /a}}]";
    let settings = format!("connections: {{api: {{type: http, baseUrl: '{}', method: PUT}}}}", server.origin);
    Folder::with_flow(flow).with("weir.yaml", settings).run(r#"{"method": "DELETE", "timeout": 0}"#).output();
    assert_eq!(server.requests()[0].method, "PUT");
}

#[test]
fn a_bad_status_fails_the_run_with_its_code_and_body() {
    let server = Server::always(answer(404, &[], "no such order"));
    let folder =
        Folder::with_flow("steps: [{type: invoke, service: system.http:Get, input: {url: '${url}'}}]");
    let ended = folder.run(&at(&server));
    ended.assert_error(1, "error[http.404]");
    ended.assert_error(1, "no such order");
}

#[test]
fn concurrent_passes_have_their_requests_open_together() {
    let all_arrived = Barrier::new(3);
    let server = Server::start(None, move |seen, out| {
        all_arrived.wait();
        out.write_all(&answer(200, &[], &seen.target))
    });
    let folder = Folder::with_flow(
        "pipeline: {output: {all: array}}\nsteps:
          - type: loop
            in: [a, b, c]
            item: id
            concurrency: 3
            collect: {value: '${body}', into: all}
            steps: [{type: invoke, service: system.http:Get, input: {url: '${url}/${id}'}}]",
    );
    assert_eq!(folder.run(&at(&server)).output(), r#"{"all":["/orders/a","/orders/b","/orders/c"]}"#);
}

#[tokio::test]
async fn a_step_that_is_stopped_closes_its_request_while_the_run_goes_on() {
    // The second pass fails, and so stops the first, once the server has both requests.
    let both_arrived = Barrier::new(2);
    let mut server = Server::start(None, move |seen, out| {
        both_arrived.wait();
        out.write_all(&if seen.target.ends_with("fails") { answer(500, &[], "") } else { Vec::new() })
    });
    let folder = Folder::with_flow(
        "steps:
          - type: try
            steps:
              - type: loop
                in: [hangs, fails]
                item: id
                concurrency: 2
                steps: [{type: invoke, service: system.http:Get, input: {url: '${url}/${id}', timeout: 3600}}]
            catch: [{type: wait, for: 1h}]",
    );
    let mut running = folder.start(&["run", "flow.yaml", "-i", &at(&server)]);
    server.sees_a_connection_close().await;
    assert!(running.child.try_wait().unwrap().is_none());
}

#[test]
fn a_timeout_ends_a_request_that_is_never_answered() {
    let server = Server::always("");
    let flow = "steps: [{type: invoke, service: system.http:Get, input: {url: '${url}'}, timeout: 50}]";
    Folder::with_flow(flow)
        .run(&at(&server))
        .assert_error(1, "error[timeout]: the step took longer than 50ms");
}
