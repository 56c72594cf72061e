//! States that call a server.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::{run_both_ways, with_circuit};
use crate::server::{Server, answer};

fn assert_output(server: &Server, circuit: &str, input: &str, output: &str) {
    for ended in run_both_ways(with_circuit(circuit.replace("ORIGIN", &server.origin)), &[], input) {
        assert_eq!(ended.output(), output);
    }
}

#[test]
fn a_webhook_sends_its_parameters_headers_and_body() {
    let mut server = Server::always(answer(201, &["X-Id: 7"], r#"{"id": 9007199254740993}"#));
    let circuit = r#"{"Hook": {"type": "webhook", "url": "ORIGIN/hires", "method": "POST", "input_path": "$.who",
        "parameters": {"q": "$.name"}, "headers": {"X-Team": "$.team"}, "body": {"all": "$"},
        "result_selector": {"status": "$.status", "header": "$.headers.x-id", "id": "$.body.id"}}}"#;
    let input = r#"{"who": {"name": "a&b"}, "team": "ops"}"#;
    assert_output(&server, circuit, input, r#"{"status":201,"header":"7","id":9007199254740993}"#);
    let requests = server.requests();
    assert_eq!(requests.len(), 2);
    for seen in requests {
        assert_eq!((seen.method.as_str(), seen.target.as_str()), ("POST", "/hires?q=a%26b"));
        assert_eq!(seen.header("x-team"), ["ops"]);
        assert_eq!(seen.body, br#"{"all":{"name":"a&b"}}"#);
    }
}

#[test]
fn a_webhook_sends_nothing_that_it_does_not_list() {
    let mut server = Server::ok();
    let circuit = r#"{"Hook": {"type": "webhook", "url": "ORIGIN/", "output_path": "$.body"}}"#;
    assert_output(
        &server,
        circuit,
        r#"{"data": "secret", "method": "DELETE", "timeout": "x", "query": {"a": 1}}"#,
        r#""done""#,
    );
    let circuit =
        r#"{"Hook": {"type": "webhook", "url": "ORIGIN/", "method": "POST", "output_path": "$.body"}}"#;
    assert_output(&server, circuit, r#"{"data": "secret"}"#, r#""done""#);
    let sent: Vec<_> = server
        .requests()
        .iter()
        .map(|seen| format!("{} {} {}", seen.method, seen.target, seen.body.len()))
        .collect();
    assert_eq!(sent, ["GET / 0", "GET / 0", "POST / 0", "POST / 0"]);
}

#[test]
fn each_kind_of_webhook_error_finds_its_own_handler() {
    let server = Server::start(None, |seen, out| match seen.target.trim_start_matches("/?status=").parse() {
        Ok(status @ (200 | 409)) => out.write_all(&answer(status, &[], r#"{"error_code": "FULL"}"#)),
        Ok(status) => out.write_all(&answer(status, &[], "")),
        Err(_) => Ok(()),
    });
    let handler = |kind| {
        format!(
            r#"{{"error_type": "{kind}", "exception_type": "error_code", "exception_value": "FULL",
                "fallback": {{"next": "End", "error_path": "$", "error_selector": {{"by": "{kind}"}}}}}}"#
        )
    };
    let handlers = ["execution", "auth", "timeout", "custom"].map(handler).join(",");
    let cases = [("500", "execution"), ("404", "execution"), ("401", "auth"), ("403", "auth")];
    for (status, kind) in
        cases.into_iter().chain([("200", "custom"), ("409", "custom"), ("never", "timeout")])
    {
        let timeout = if kind == "timeout" { "0.05" } else { "30" };
        let circuit = format!(
            r#"{{"Hook": {{"type": "webhook", "url": "ORIGIN/", "parameters": {{"status": "{status}"}},
                "timeout": {timeout}, "on_error": [{handlers}]}}}}"#
        );
        assert_output(&server, &circuit, "{}", &format!(r#"{{"by":"{kind}"}}"#));
    }
}

#[test]
fn each_handler_counts_its_own_attempts() {
    let count = AtomicUsize::new(0);
    let server = Server::start(None, move |_, out| {
        out.write_all(&answer([500, 401, 500, 200][count.fetch_add(1, Ordering::Relaxed) % 4], &[], ""))
    });
    let circuit = r#"{"Hook": {"type": "webhook", "url": "ORIGIN/", "output_path": "$.status", "on_error": [
        {"error_type": "execution", "retry": {"attempt": 2}}, {"error_type": "auth", "retry": {"attempt": 1}}]}}"#;
    assert_output(&server, circuit, "{}", "200");
}

#[test]
fn a_batch_calls_a_webhook_or_a_function_for_each_element() {
    let server = Server::start(None, |seen, out| out.write_all(&answer(200, &[], &seen.target)));
    for call in [
        r#""url": "ORIGIN/", "parameters": {"id": "$.id"}"#,
        r#""function_id": "system.http:Get", "parameters": {"url": "ORIGIN/", "query": {"id": "$.id"}}"#,
    ] {
        let circuit = format!(
            r#"{{"Each": {{"type": "batch", "collection_path": "$.ids", "collection_variable": "id", {call},
                "output_path": "$[*].body"}}}}"#
        );
        assert_output(&server, &circuit, r#"{"ids": [3, 1, 2]}"#, r#"["/?id=3","/?id=1","/?id=2"]"#);
    }
}

#[test]
fn a_webhook_and_a_function_are_found_among_the_connections() {
    let mut server = Server::always(answer(200, &[], r#"{"id": 7}"#));
    let base = format!("type: http, baseUrl: '{}/v1', auth: {{type: bearer, token: abc}}", server.origin);
    let settings = format!(
        "connections: {{hook: {{{base}, method: PUT, query: {{a: 1}}}}, shop: {{{base}, openapi: api.yaml}}}}"
    );
    for (state, sent) in [
        (
            r#""type": "webhook", "webhook_id": "hook", "parameters": {"b": "$.n"}, "result_selector": {"id": "$.body.id"}"#,
            "PUT /v1?b=2&a=1 ",
        ),
        (
            r#""type": "webhook", "webhook_id": "shop", "url": "/x", "result_selector": {"id": "$.body.id"}"#,
            "GET /v1/x ",
        ),
        (r#""type": "function", "function_id": "shop", "parameters": {"m": "$.n"}"#, r#"POST /v1 {"m":2}"#),
        (
            r#""type": "function", "function_id": "shop:get", "parameters": {"m": "$.n"}, "output_path": "$.json""#,
            "GET /v1/2 ",
        ),
    ] {
        let document = "openapi: 3.0.0\npaths: {'/{m}': {get: {operationId: get}}}";
        let project = with_circuit(format!(r#"{{"Call": {{{state}}}}}"#))
            .with("weir.yaml", &settings)
            .with("api.yaml", document);
        for ended in run_both_ways(project, &[], r#"{"n": 2, "method": "DELETE"}"#) {
            assert_eq!(ended.output(), r#"{"id":7}"#);
        }
        for seen in server.requests() {
            assert_eq!(
                format!("{} {} {}", seen.method, seen.target, String::from_utf8_lossy(&seen.body)),
                sent
            );
            assert_eq!(seen.header("authorization"), ["Bearer abc"]);
        }
    }
}
