//! The operations of an OpenAPI document as services. `.ci/openapi` tries documents by others.

use crate::folder::Folder;
use crate::server::Server;

const DOCUMENT: &str = include_str!("shop-api.yaml");

pub(crate) fn shop(origin: &str, flow: &str) -> Folder {
    let connection =
        format!("{{type: http, baseUrl: '{origin}/v1', headers: {{X-Tenant: a}}, openapi: api.yaml}}");
    Folder::with_flow(flow)
        .with("api.yaml", DOCUMENT)
        .with("weir.yaml", format!("connections: {{shop: {connection}}}"))
}

fn invoking(service: &str, input: &str) -> String {
    format!("steps: [{{type: invoke, service: 'shop:{service}', input: {{{input}}}}}]")
}

#[test]
fn an_operation_sends_what_its_document_says() {
    let mut server = Server::ok();
    let input =
        "id: '${id}', mode: safe, query.timeout: [1, 2], session: a;b, body: {total: 7.69, parent: null}";
    shop(&server.origin, &invoking("putOrder", input)).run(r#"{"id": 9007199254740993001}"#).output();
    let seen = server.requests().remove(0);
    assert_eq!(
        (&*seen.method, &*seen.target),
        ("PUT", "/v1/orders/9007199254740993001?mode=safe&timeout=1,2")
    );
    let headers = ["x-tenant", "cookie", "accept", "content-type"].map(|name| seen.header(name).concat());
    assert_eq!(headers, ["a", "session=a%3Bb", "application/json", "application/json"]);
    assert_eq!(seen.body, br#"{"total":7.69,"parent":null}"#);

    let input = "name: a/b?, body: {tag: [x, y], meta: {k: v}}";
    shop(&server.origin, &invoking("POST /notes/{name}", input)).run("{}").output();
    let seen = server.requests().remove(0);
    assert_eq!((&*seen.target, &*seen.body), ("/v1/notes/a%2Fb%3F", &b"tag=x&tag=y&meta%5Bk%5D=v"[..]));
}

#[test]
fn a_mistake_in_a_call_is_found_by_the_check() {
    let server = Server::ok();
    for (service, input, status, expected) in [
        ("putOrdr", "", 2, "did you mean `shop:putOrder`?"),
        ("putOrder", "body: {total: 1}", 2, "needs `id` in `input`"),
        ("putOrder", "id: 1, mod: fast, body: {total: 1}", 2, "did you mean `mode`?"),
        ("putOrder", "id: x, body: {total: 1}", 2, "`id` must be a whole number"),
        ("putOrder", "id: '1', mode: slow, body: {total: 1}", 2, "`mode` must be one of fast, safe"),
        ("putOrder", "id: 1, body: {total: '${a}', parent: {}}", 2, "`body.parent` needs `total`"),
        (
            "putOrder",
            "id: 1, body: {total: 1, lines: [{skus: a}]}",
            2,
            "`body.lines[0].skus` is not in the API's",
        ),
        ("putOrder", "id: 1, body: {total: 1, line: []}", 0, "did you mean `lines`?"),
    ] {
        shop(&server.origin, &invoking(service, input)).weir(&["check"]).assert_error(status, expected);
    }
}

#[test]
fn a_mistake_in_the_data_fails_the_step_before_anything_is_sent() {
    let mut server = Server::ok();
    let order = shop(&server.origin, &invoking("putOrder", "id: 1, body: '${order}'"));
    order.run(r#"{"order": {"total": null}}"#).assert_error(1, "shop:putOrder: `body` needs `total`");
    order.run(r#"{"order": {"total": "1"}}"#).assert_error(1, "`body.total` must be a number");
    let note = shop(&server.origin, &invoking("POST /notes/{name}", "name: '${name}'"));
    note.run(r#"{"name": ""}"#).assert_error(1, "`name` is empty");
    note.run(r#"{"name": ".."}"#).assert_error(1, "cannot have `.` or `..`");
    assert!(server.requests().is_empty());
}

#[test]
fn a_mock_does_not_hide_a_mistake_in_the_data() {
    let cases = "
mocks: [{service: 'shop:putOrder'}]
cases:
  - {name: sound, input: {order: {total: 1}}}
  - {name: unsound, input: {order: {total: null}}, expect: {error: input}}";
    let project = shop("http://127.0.0.1:1", &invoking("putOrder", "id: 1, body: '${order}'"));
    assert!(project.with("flow.test.yaml", cases).weir(&["test"]).output().contains("2 passed"));
}

#[test]
fn a_base_that_is_no_address_is_found_by_the_check() {
    shop("${SHOP_URL}", "steps: []").weir(&["check"]).assert_error(2, "write `{env: NAME}`");
}

#[test]
fn what_is_wrong_with_a_document_is_said_at_its_name() {
    let server = Server::ok();
    let operation =
        |keys: &str| format!("openapi: 3.0.3\npaths: {{/a: {{get: {{{keys}}}}}}}\nx: {{$ref: '#/x'}}");
    for (document, status, expected) in [
        ("a: b\nc: [".into(), 2, "cannot use api.yaml: line 2"),
        ("".into(), 2, "it is no OpenAPI document"),
        ("openapi: 4.0.0".into(), 2, "version 4.0.0 is not supported"),
        (
            operation("parameters: [{$ref: 'more.yaml#/p'}]"),
            0,
            "GET /a: `more.yaml#/p` is outside the document",
        ),
        (operation("requestBody: {$ref: '#/y'}"), 0, "`#/y` refers to nothing"),
        (operation("requestBody: {$ref: '#/x'}"), 0, "go round in a circle"),
    ] {
        let project = shop(&server.origin, "steps: []").with("api.yaml", document as String);
        project.weir(&["check", "flow.yaml"]).assert_error(status, expected);
    }
}
