//! The routes of `http` triggers: what gets into a run, and what comes back.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use super::{Served, at, column, eventually, text};
use crate::folder::{Folder, repository};

const FORM: &str = "application/x-www-form-urlencoded";

const ECHO: &str = "
durable: false
triggers: [{type: http, method: POST, path: /echo/:shop}, {type: http, method: GET, path: /echo/all}]
steps: []";

const TYPED: &str = "
pipeline:
  input: {id: int, price: number?, gift: boolean?, tags: array?, code: string?, box: object?}
triggers: [{type: http, path: /orders/:id/:note}]
steps: []";

#[test]
fn the_pipeline_is_the_query_then_the_body_then_the_path() {
    let served = Served::flow(ECHO);
    let answer = served.post("/echo/K%C3%B6ln+1?a=q&b=q&shop=q&c=1&c=2+3", r#"{"b": 1, "shop": "body"}"#);
    assert_eq!(answer.body, r#"{"a":"q","b":1,"shop":"Köln+1","c":["1","2 3"]}"#);
    assert_eq!(answer.header("content-type"), Some("application/json"));
    assert_eq!(served.get("/echo/all").body, "{}");
}

#[test]
fn each_type_of_body_arrives_as_what_it_is() {
    let served = Served::flow(ECHO);
    for (media_type, body, pipeline) in [
        ("application/json; charset=utf-8", &b"\xef\xbb\xbf{\"a\": 1}"[..], r#""a":1"#),
        ("application/vnd.api+json", b"[1, 2]", r#""body":[1,2]"#),
        (FORM, b"a=1+%2B+1&b=&c=%26", r#""a":"1 + 1","b":"","c":"&""#),
        (FORM, br#"{"from": "curl -d"}"#, r#""from":"curl -d""#),
        (FORM, b"\xef\xbb\xbf{\"a\": 1}", r#""a":1"#),
        ("text/plain", br#"{"a": 1}"#, r#""body":"{\"a\": 1}""#),
        ("Text/CSV; charset=windows-1252", b"K\xf6ln", r#""body":"Köln""#),
        ("application/xml", b"<a/>", r#""body":"<a/>""#),
        ("image/png", b"\x89PNG", r#""body":"iVBORw==""#),
    ] {
        let answer = served.request("POST", "/echo/1").body(media_type, body).send();
        assert_eq!(answer.body, format!(r#"{{{pipeline},"shop":"1"}}"#), "{media_type}");
    }
    let chunked = served.request("POST", "/echo/1").header("Transfer-Encoding", "chunked");
    let answer = chunked.raw_body("3\r\n{\"a\r\n4\r\n\":1}\r\n0\r\n\r\n").send();
    assert_eq!(answer.body, r#"{"a":1,"shop":"1"}"#);
}

#[test]
fn a_request_that_cannot_be_read_is_told_why() {
    let served = Served::flow(ECHO);
    let deep = "[".repeat(1000);
    for (media_type, body, status, why) in [
        ("application/json", &b"{\"a\": 1,\n oops}"[..], 400, "line 2"),
        ("application/json", deep.as_bytes(), 413, "limit"),
        (FORM, b"a=K%F6ln", 400, "the form is not UTF-8"),
        ("text/plain", b"K\xf6ln", 400, "the body is not UTF-8"),
        ("text/plain; charset=runes", b"a", 415, "`runes`"),
        ("multipart/form-data; boundary=x", b"--x--", 415, "multipart"),
        ("json", b"{}", 415, "`Content-Type`"),
    ] {
        served.request("POST", "/echo/1").body(media_type, body).send().assert_problem(status, why);
    }
    let packed = served.request("POST", "/echo/1").header("Content-Encoding", "gzip");
    packed.json("{}").send().assert_problem(415, "compressed");
    served.post("/echo/%FF", "{}").assert_problem(400, "the path is not UTF-8");
    served.post("/echo", "{}").assert_problem(404, "nothing");
    served.post("/echo/1/2", "{}").assert_problem(404, "nothing");
    let wrong = served.get("/echo/1");
    wrong.assert_problem(405, "POST");
    assert_eq!(wrong.header("allow"), Some("POST"));
}

#[test]
fn only_declared_fields_get_in_and_text_is_cast_to_their_types() {
    let served = Served::flow(TYPED);
    let target = "/orders/9007199254740993001/7?price=7.69&gift=TRUE&tags=a&code=007&box=%7B%7D&admin=1";
    assert_eq!(
        served.post(target, r#"{"role": "root"}"#).body,
        r#"{"price":7.69,"gift":true,"tags":["a"],"code":"007","box":{},"id":9007199254740993001,"note":"7"}"#
    );
    let form = served.request("POST", "/orders/1/x").body(FORM, "price=&gift=on&tags=a&tags=b&code=").send();
    assert_eq!(form.body, r#"{"gift":true,"tags":["a","b"],"code":"","id":1,"note":"x"}"#);

    served.post("/orders/1.5/x", "{}").assert_problem(400, "the input `id` must be a whole number");
    served.post("/orders/1/x?gift=perhaps", "{}").assert_problem(400, "`gift` must be true or false");
    served.post("/orders/1/x?price=1&price=2", "{}").assert_problem(400, "`price` must be a number");
    served.post("/orders/1/x", r#"{"price": "1"}"#).assert_problem(400, "`price` must be a number");
    assert_eq!(column(&served.get("/api/v1/runs").expect(200), "runs", "status").len(), 2);
}

#[test]
fn a_script_alone_can_read_the_request() {
    let served =
        Served::flow("{triggers: [{type: http, path: /in}], steps: [{type: script, code: $$.request.path}]}");
    assert_eq!(served.post("/in", "{}").body, r#"{"result":"/in"}"#);
}

#[test]
fn a_header_that_is_read_with_capitals_is_warned_of() {
    let flow = |name| {
        format!(
            "triggers: [{{type: http, path: /in, idempotencyKey: \"$$.request.headers['{name}']\"}}]\nsteps: []"
        )
    };
    let told = |name| Folder::with_flow(&flow(name)).weir(&["check", "flow.yaml"]).stderr;
    assert!(told("X-Event-Id").contains("write `x-event-id`"), "{}", told("X-Event-Id"));
    assert!(!told("x-event-id").contains("W0103"));
}

const REPLYING: &str = "
triggers: [{type: http, path: /reply}]
steps:
  - {type: reply, status: '${status ?? 200}', headers: {X-Note: '${note}', Content-Length: 999}, body: '${body}'}
  - {type: receive, signal: go}";

#[test]
fn a_reply_answers_at_once_and_the_run_goes_on() {
    let served = Served::flow(REPLYING);
    for (body, media_type, sent) in [
        (r#"{"n": 1.50}"#, Some("application/json"), r#"{"n":1.5}"#),
        (r#""<b>""#, Some("text/plain; charset=utf-8"), "<b>"),
        ("null", None, ""),
    ] {
        let answer = served.post("/reply", &format!(r#"{{"status": 201, "note": "007", "body": {body}}}"#));
        let headers = (answer.header("x-note"), answer.header("content-type"));
        assert_eq!((answer.status, headers, answer.body.as_str()), (201, (Some("007"), media_type), sent));
    }
    let run = text(&served.get("/api/v1/runs").expect(200), "runs.0.id");
    served.await_status(&run, "waiting");
}

#[test]
fn text_in_the_header_of_a_reply_cannot_add_a_header() {
    let answer = Served::flow(REPLYING).post("/reply", r#"{"note": "a\r\nSet-Cookie: admin=1"}"#);
    answer.assert_problem(500, "`X-Note` holds a line break");
    assert_eq!(answer.header("set-cookie"), None);
}

#[test]
fn a_page_that_a_flow_sends_is_kept_from_the_servers_origin() {
    let served = Served::flow(
        "{triggers: [{type: http, method: GET, path: /}],
          steps: [{type: reply, headers: {Content-Type: text/html}, body: <p>}]}",
    );
    let answer = served.get("/");
    assert_eq!((answer.header("content-type"), answer.body.as_str()), (Some("text/html"), "<p>"));
    assert!(answer.header("content-security-policy").unwrap().starts_with("sandbox"));
}

#[test]
fn xml_is_sent_as_xml() {
    let served =
        Served::flow("{triggers: [{type: http, path: /in}], steps: [{type: reply, body: '${xml(body)}'}]}");
    let answer = served.request("POST", "/in").body("text/xml", r#"<a b="1"/>"#).send();
    assert_eq!(
        (answer.header("content-type"), &*answer.body),
        (Some("application/xml; charset=utf-8"), r#"<a b="1"/>"#)
    );
    assert!(answer.header("content-security-policy").unwrap().starts_with("sandbox"));
}

#[test]
fn accepted_answers_before_the_run_ends_and_a_key_makes_one_run() {
    let served = Served::flow(
        "{triggers: [{type: http, path: /hook, respond: accepted, idempotencyKey: event}],
          steps: [{type: receive, signal: go}]}",
    );
    let send = |served: &Served, event| {
        text(&served.post("/hook", &format!(r#"{{"event": {event}}}"#)).expect(202), "id")
    };
    let first = send(&served, "9007199254740993001");
    let served = served.restart();
    assert_eq!(send(&served, "9007199254740993001"), first);
    assert_ne!(send(&served, "9007199254740993002"), first);
    served.await_status(&first, "waiting");
}

#[test]
fn a_repeated_key_gets_the_first_answer() {
    let served = Served::flow(
        "{triggers: [{type: http, path: /pay, idempotencyKey: \"$$.request.headers['idempotency-key']\"}],
          steps: [{type: map, set: {receipt: '${uuid()}'}}]}",
    );
    let pay = |key| served.request("POST", "/pay").header("Idempotency-Key", key).send().expect(200);
    assert_eq!(pay("a"), pay("a"));
    assert_ne!(pay("a"), pay("b"));
}

#[test]
fn the_request_is_described_without_credentials() {
    let served = Served::flow(
        "{triggers: [{type: http, path: /in}], steps: [{type: map, replace: '${[$$.request, $$.trigger]}'}]}",
    );
    let secrets = ["Cookie", "X-Api-Key", "Proxy-Authorization", "X-Auth-Token"];
    let request =
        secrets.iter().fold(served.request("POST", "/in?a=1"), |request, name| request.header(name, "hush"));
    let answer = request.header("X-Tag", "a").header("X-Tag", "b").json("{ }").send();
    let seen = answer.expect(200);
    let parts = ["0.method", "0.path", "0.headers.x-tag", "0.body", "1.type"].map(|path| text(&seen, path));
    assert_eq!(parts, ["POST", "/in", "a, b", "{ }", "http"]);
    assert!(!answer.body.contains("hush") && !answer.body.contains(super::TOKEN), "{seen}");
}

fn saying(word: &str) -> String {
    format!("{{triggers: [{{type: http, path: /say/:{word}}}], steps: [{{type: map, replace: {word}}}]}}")
}

#[test]
fn a_flow_keeps_its_route_when_another_claims_it() {
    let served = Served::start(Folder::new().with("m.yaml", saying("first")));
    served.save("a.yaml", &saying("second"));
    let line = served.await_log("`POST /say/:second` is already a route of `m`");
    assert_eq!([text(&line, "level"), text(&line, "file")], ["error", "a.yaml"]);
    assert_eq!(served.post("/say/x", "").body, r#""first""#);
    let files = served.get("/api/v1/diagnostics").expect(200);
    assert_eq!(column(&files, "files.0.diagnostics", "code"), ["E0502"]);

    std::fs::remove_file(served.folder.path("m.yaml")).unwrap();
    eventually("the route to pass on", || (served.post("/say/x", "").body == r#""second""#).then_some(()));
}

#[test]
fn a_route_with_too_many_parameters_is_reported_and_the_others_are_served() {
    let path: String = (0..30).map(|number| format!("/:p{number}")).collect();
    let wide = format!("{{triggers: [{{type: http, path: '{path}'}}], steps: []}}");
    let served = Served::start(Folder::with_flow(&saying("hello")).with("wide.yaml", wide));
    served.await_log("a route can have 20 parameters");
    served.post("/say/x", "").expect(200);
}

#[test]
fn no_route_can_hide_the_servers_own_paths() {
    let wide = "{triggers: [{type: http, method: GET, path: '/:a/:b/:c'}], steps: []}";
    let bold = "{triggers: [{type: http, method: GET, path: /api/v1/runs}], steps: []}";
    let served = Served::start(Folder::new().with("wide.yaml", wide).with("bold.yaml", bold));
    served.await_log("`/api/v1/runs` belongs to the server");
    assert_eq!(served.get("/api/v1/runs").body, r#"{"runs":[],"next":null}"#);
    assert_eq!(text(&served.get("/api/v2/runs").expect(200), "b"), "v2");
}

#[test]
fn a_route_answers_throughout_reloads() {
    let served = Served::flow(&saying("v0"));
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            for _ in (0..20_000).take_while(|_| !is_done.load(Ordering::Relaxed)) {
                served.post("/say/x", "").expect(200);
            }
        });
        for word in ["v1", "v2", "v3"] {
            served.save("flow.yaml", &saying(word));
            eventually(word, || served.post("/say/x", "").body.contains(word).then_some(()));
        }
        is_done.store(true, Ordering::Relaxed);
    });
}

#[test]
fn the_flows_of_the_benchmark_give_the_right_answers() {
    let flow = |name: &str| std::fs::read(repository("bench/serve").join(name)).unwrap();
    let served = Served::start(
        ["price.yaml", "steps.yaml"].iter().fold(Folder::new(), |folder, name| folder.with(name, flow(name))),
    );
    let post = |target, json: &str| served.anonymous("POST", target).json(json).send();
    for (tier, discount) in [("gold", 199), ("silver", 99), ("basic", 0)] {
        let items = r#"[{"quantity": 2, "price_cents": 499}, {"quantity": 1, "price_cents": 1001}]"#;
        let order = format!(r#"{{"order_id": "o", "customer": {{"tier": "{tier}"}}, "items": {items}}}"#);
        let price =
            format!(r#""subtotal_cents":1999,"discount_cents":{discount},"total_cents":{}"#, 1999 - discount);
        assert_eq!(post("/price", &order).body, format!(r#"{{"order_id":"o","tier":"{tier}",{price}}}"#));
    }
    let refused = post("/price", r#"{"customer": {}, "items": []}"#);
    assert_eq!((refused.status, refused.body.as_str()), (400, r#"{"error":"order_id is required"}"#));
    assert_eq!(at(&post("/steps", r#"{"order_id": "o"}"#).expect(200), "steps").as_list().unwrap().len(), 3);
}
