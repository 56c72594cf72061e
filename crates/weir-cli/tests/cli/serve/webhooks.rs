//! Triggers whose callers are a connection.

use std::fs;
use std::time::SystemTime;

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::{Request, Served, eventually, serve, text};
use crate::folder::{Folder, repository};

const FLOW: &str = r#"
triggers: [{type: http, path: /hook, auth: {connection: caller}}]
steps:
  - {type: throw, condition: fails, code: broken, message: an inner detail}
  - {type: map, set: {request: "${$$.request}"}}
"#;

type Headers<'a> = &'a [(&'a str, &'a str)];

fn project(connection: &str) -> Folder {
    Folder::with_flow(FLOW).with("weir.yaml", format!("connections:\n  caller: {{{connection}}}"))
}

fn serving(keys: &str) -> Served {
    Served::start(project(&format!("type: webhook, {keys}")))
}

fn hook(served: &Served, headers: Headers<'_>, body: &str) -> Request {
    let request = served.anonymous("POST", "/hook").body("text/plain", body);
    headers.iter().fold(request, |request, (name, value)| request.header(name, value))
}

pub(crate) fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs()
}

/// Signs as Standard Webhooks has it. `secret` is base64.
pub(crate) fn signed(request: Request, secret: &str, id: &str, time: u64, json: &str) -> Request {
    let mac = Hmac::<Sha256>::new_from_slice(&BASE64_STANDARD.decode(secret).unwrap()).unwrap();
    let signature = mac.chain_update(format!("{id}.{time}.{json}")).finalize().into_bytes();
    let request = request.header("webhook-id", id).header("webhook-timestamp", &time.to_string());
    request.header("webhook-signature", &format!("v1,{}", BASE64_STANDARD.encode(signature))).json(json)
}

/// The first two are their makers' published examples, and Stripe's library has made the third.
#[test]
fn a_signature_fits_only_its_own_body_and_headers() {
    const STANDARD: &str = "v1a,AAAA v1,AAAA v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=";
    let (id, time) = ("msg_p5jXN8AQM9LWM0D4loKWxJek", "1614265330");
    #[rustfmt::skip]
    let cases: [(&str, Headers<'_>, &str); 6] = [
        (
            r#"scheme: github, secret: [the next one, "It's a Secret to Everybody"]"#,
            &[("X-Hub-Signature-256", "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17")],
            "Hello, World!",
        ),
        (
            "scheme: standard, secret: whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw, tolerance: 99999d",
            &[("webhook-signature", STANDARD), ("webhook-id", id), ("webhook-timestamp", time)],
            r#"{"test": 2432232314}"#,
        ),
        (
            "scheme: stripe, secret: whsec_rotating, tolerance: 99999d",
            &[("Stripe-Signature", "t=1614265330,v1=00,v0=00,v1=e77992e06acd8797290e2a487bb19a392e95fe23d563ca143cdeb999415bbdc4")],
            r#"{"id": "evt_1"}"#,
        ),
        (
            "scheme: svix, secret: MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw, tolerance: 99999d",
            &[("svix-signature", STANDARD), ("svix-id", id), ("svix-timestamp", time)],
            r#"{"test": 2432232314}"#,
        ),
        (
            "scheme: hmac, secret: chat-secret, header: X-Proof, prefix: v0=, signed: 'v0:{X-Sent}:{body}', \
             timestamp: x-sent, tolerance: 99999d",
            &[("X-Proof", "v0=dae4cf3739f2baefdee77336ea09d8c9cc28b5627fb2d67269808a94affc6a50"), ("X-Sent", time)],
            "a=1&b=2",
        ),
        (
            "scheme: hmac, secret: store-secret, header: X-Mac, algorithm: sha512, encoding: base64",
            &[("X-Mac", "DMqOjMT7KU5jzPOgP8uNh178YvaV/oEOu1I1R2SnJhWvBcQWMtYOdbEaKdAqaachqXayRbQ3IwBFvhnFvCOKjw==")],
            r#"{"id": 1}"#,
        ),
    ];
    for (keys, headers, body) in cases {
        let served = serving(keys);
        assert_eq!(text(&hook(&served, headers, body).send().expect(200), "request.body"), body);
        served.assert_keeps_secret(&headers[0].1[headers[0].1.len() - 30..]);

        hook(&served, headers, &format!("{body}\n")).send().assert_problem(401, "does not fit");
        for (position, &(name, value)) in headers.iter().enumerate() {
            let mut changed = headers.to_vec();
            for wrong in [&value[..value.len() - 4], &value[..3], ""] {
                changed[position] = (name, wrong);
                hook(&served, &changed, body).send().assert_problem(401, "does not fit");
            }
            changed.remove(position);
            hook(&served, &changed, body).send().assert_problem(401, name);
        }
        served.post("/hook", "{}").assert_problem(401, "not signed");
        assert_eq!(served.get("/api/v1/runs").body.matches("succeeded").count(), 1, "{keys}");
    }
}

#[test]
fn a_signed_request_is_fresh_and_brings_nothing_that_is_unsigned() {
    let served = serving("scheme: standard, secret: c2VjcmV0");
    let send =
        |target, time, json| signed(served.anonymous("POST", target), "c2VjcmV0", "1", time, json).send();
    for time in [now() - 400, now() + 400, now() * 1000, u64::MAX] {
        send("/hook", time, "{}").assert_problem(401, "not within 300 seconds");
    }
    let output = send("/hook?admin=true", now() - 100, r#"{"n": 1}"#).expect(200);
    assert_eq!((output.get("admin"), text(&output, "request.headers.webhook-id").as_str()), (None, "1"));

    let failed = send("/hook", now(), r#"{"fails": true}"#);
    failed.assert_problem(500, "could not be completed");
    assert!(!failed.body.contains("inner detail"));
}

#[test]
fn a_credential_opens_its_route_and_nothing_else_and_is_kept_nowhere() {
    const SECRET: &str = "correct-horse-battery";
    /// Gives the end of the query, and a header with its value.
    type Carry = fn(&str) -> (String, &'static str, String);
    fn basic(secret: &str) -> String {
        format!("Basic {}", BASE64_STANDARD.encode(format!("ada:{secret}")))
    }
    let bearer: Carry = |secret| (String::new(), "Authorization", format!("bearer {secret}"));
    let login: Carry = |secret| (String::new(), "Authorization", basic(secret));
    let in_header: Carry = |secret| (String::new(), "x-pass", secret.into());
    let in_query: Carry = |secret| (format!("&pass={secret}"), "X-Original-Uri", secret.into());
    let webhook = |keys| format!("type: webhook, {keys}, secret: [{{env: SECRET}}, the-newer-one]");
    let http = |keys| format!("type: http, baseUrl: 'http://127.0.0.1:1', auth: {{{keys}: {{env: SECRET}}}}");
    for (connection, carry) in [
        (webhook("scheme: bearer"), bearer),
        (webhook("scheme: basic, username: ada"), login),
        (webhook("scheme: apiKey, header: X-Pass"), in_header),
        (webhook("scheme: apiKey, query: pass"), in_query),
        (http("type: bearer, token"), bearer),
        (http("type: basic, username: ada, password"), login),
        (http("type: apiKey, header: X-Pass, key"), in_header),
    ] {
        let folder = project(&connection);
        let served = Served::by(serve(&folder).env("SECRET", SECRET), folder);
        let send = |method, path, secret| {
            let (query, header, value) = carry(secret);
            let request = served.anonymous(method, &format!("{path}?a=1{query}")).header(header, &value);
            request.json(&format!(r#"{{"echo": "{secret}"}}"#)).send()
        };
        assert_eq!(text(&send("POST", "/hook", SECRET).expect(200), "a"), "1");
        assert_eq!(
            send("POST", "/hook", "the-newer-one").status == 200,
            connection.contains("the-newer-one")
        );
        for wrong in ["", "correct-horse", super::TOKEN] {
            send("POST", "/hook", wrong).assert_problem(401, "this route's");
        }
        for path in ["/api/v1/runs", "/api/v1/unknown", "/metrics", "/soap/any/Thing"] {
            send("GET", path, SECRET).assert_problem(401, "the server's token");
        }
        served.assert_keeps_secret(SECRET);
        served.assert_keeps_secret(&basic(SECRET)[6..]);
    }
}

#[test]
fn a_secret_that_is_missing_lets_nobody_in_and_one_in_a_file_can_be_replaced() {
    let served = serving("scheme: apiKey, secret: {file: key.txt}");
    let send = |key| hook(&served, &[("X-API-Key", key)], "").send();
    send("").assert_problem(503, "cannot check who is calling");
    assert!(text(&served.await_log("cannot check a caller"), "error").contains("cannot read key.txt"));
    served.save("key.txt", "first\n");
    send("first").expect(200);
    served.save("key.txt", "second\n");
    eventually("the new key", || (send("second").status == 200).then_some(()));
    assert_eq!(send("first").status, 401);
    let routes = served.get("/api/v1/routes/openapi.json");
    assert!(
        routes.body.contains(r#""connection.caller":{"type":"apiKey","in":"header","name":"X-API-Key"}"#)
    );
}

#[test]
fn callers_with_different_credentials_do_not_share_idempotency_keys() {
    let flow = "triggers:
  - {type: http, path: /a, auth: {connection: a}, idempotencyKey: id}
  - {type: http, path: /again, auth: {connection: a}, idempotencyKey: id}
  - {type: http, path: /b, auth: {connection: b}, idempotencyKey: id}
  - {type: http, path: /open, auth: none, idempotencyKey: id}
pipeline: {input: {id: int, via: string}, output: {via: string}}
steps: []";
    let settings = "connections: {a: {type: webhook, scheme: apiKey, secret: key}, b: {type: webhook, scheme: apiKey, secret: key}}";
    let served = Served::start(Folder::with_flow(flow).with("weir.yaml", settings));
    for (path, first) in [("/open", "/open"), ("/a", "/a"), ("/b", "/b"), ("/again", "/a")] {
        let request = served.anonymous("POST", path).header("X-API-Key", "key");
        let answer = request.json(&format!(r#"{{"id": 1, "via": "{path}"}}"#)).send().expect(200);
        assert_eq!(text(&answer, "via"), first);
    }
}

#[test]
fn a_soap_operation_takes_only_its_own_caller() {
    const APPLY: &str = r#"
triggers: [{type: soap, wsdl: loans.wsdl, service: Loans, operation: apply, start: true, auth: {connection: caller}}]
steps:
  - {type: receive, signal: apply, request: caller}
  - {type: reply, request: caller, body: {body: "${xmlElement('{urn:example:loans}status', 'approved')}"}}
"#;
    let example = |name| fs::read_to_string(repository("examples/loans").join(name)).unwrap();
    let folder =
        project("type: webhook, scheme: standard, secret: c2VjcmV0").with("packages/bank/apply.yaml", APPLY);
    let folder = ["loans.wsdl", "loans.xsd"]
        .into_iter()
        .fold(folder, |folder, name| folder.with(&format!("packages/bank/{name}"), example(name)));
    let served = Served::start(folder);
    let envelope = format!(
        r#"<Envelope xmlns="http://schemas.xmlsoap.org/soap/envelope/"><Body>{}</Body></Envelope>"#,
        example("request.xml")
    );
    let send =
        |secret| signed(served.anonymous("POST", "/soap/bank/Loans"), secret, "1", now(), &envelope).send();
    assert!(send("c2VjcmV0").body.contains("approved"));
    send("b3RoZXI=").assert_problem(401, "does not fit");
    served
        .request("POST", "/soap/bank/Loans")
        .body("text/xml", &envelope)
        .send()
        .assert_problem(401, "not signed");
    assert_eq!(served.anonymous("GET", "/soap/bank/Loans?wsdl").send().status, 401);
    assert_eq!(served.get("/soap/bank/Loans?wsdl").status, 200);
}

#[test]
fn mistakes_in_a_connection_are_found_before_it_is_used() {
    for (keys, message) in [
        ("scheme: gitlab, secret: a, header: B", "`gitlab` is not a scheme"),
        ("scheme: github, secret: a, tolerance: 5m", "the scheme `github` has no `tolerance`"),
        ("scheme: hmac, secret: a", "the scheme `hmac` needs `header`"),
        ("scheme: hmac, secret: a, header: 'X Y'", "not the name of a header"),
        ("scheme: hmac, secret: a, header: X, signed: '{X-Sent}'", "expected text with `{body}`"),
        ("scheme: hmac, secret: a, header: X, signed: '{body'", "expected text with `{body}`"),
        (
            "scheme: hmac, secret: a, header: X, timestamp: Sent",
            "proves nothing unless `signed` has `{Sent}`",
        ),
        ("scheme: apiKey, secret: a, header: X, query: y", "either in a `header` or in the `query`"),
    ] {
        let ended = project(&format!("type: webhook, {keys}")).weir(&["check"]);
        ended.assert_error(2, message);
        assert!(ended.stdout.contains(" 1 error,"), "{ended:#?}");
    }
}

#[test]
fn a_trigger_cannot_name_a_connection_that_is_unknown_or_checks_nobody() {
    project("type: sql, url: 'sqlite::memory:'")
        .weir(&["check"])
        .assert_error(2, "`caller` cannot check a caller");
    let misspelt = Folder::with_flow(FLOW)
        .with("weir.yaml", "connections: {callers: {type: webhook, scheme: bearer, secret: a}}");
    misspelt.weir(&["check"]).assert_error(2, "did you mean `callers`?");
    Served::start(misspelt).post("/hook", "{}").assert_problem(404, "nothing is served");
}
