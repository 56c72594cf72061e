//! The OpenAPI documents, held against what the server really sends.

use std::collections::BTreeSet;

use boon::{Compiler, Schemas};
use weir_value::Value;

use super::api::APPROVAL;
use super::{Answer, Served, at, column, eventually, text};
use crate::bpel::Files;
use crate::folder::Folder;

struct Document(Value);

impl Document {
    #[track_caller]
    fn assert_fits(&self, pointer: &str, value: &Value) {
        let plain = |value: &Value| serde_json::from_str(&value.to_string()).unwrap();
        let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
        compiler.enable_format_assertions();
        compiler.add_resource("urn:api", plain(&self.0)).unwrap();
        let schema = compiler.compile(&format!("urn:api#{pointer}"), &mut schemas).unwrap();
        schemas.validate(&plain(value), schema).unwrap_or_else(|error| panic!("{error:#}\n{value}"));
    }

    #[track_caller]
    fn assert_describes(&self, method: &str, pattern: &str, answer: &Answer) {
        let escape = |key: &str| key.replace('/', "~1").replace('{', "%7B").replace('}', "%7D");
        let response = match answer.status {
            400.. => "/components/responses/Problem".into(),
            status => format!("/paths/{}/{method}/responses/{status}", escape(pattern)),
        };
        let media_type = escape(answer.header("content-type").unwrap());
        self.assert_fits(&format!("{response}/content/{media_type}/schema"), &answer.expect(answer.status));
    }

    fn operations(&self) -> BTreeSet<String> {
        let paths = at(&self.0, "paths").as_object().unwrap().iter();
        paths
            .flat_map(|(path, methods)| {
                methods.as_object().unwrap().keys().map(move |method| format!("{method} {path}"))
            })
            .collect()
    }
}

#[test]
fn every_operation_answers_as_the_document_says() {
    let triggered = "
triggers:
  - {type: http, method: PUT, path: /in, respond: accepted, idempotencyKey: id}
  - {type: cron, schedule: '@yearly', zone: UTC, missed: all, input: {n: 1}}
  - {type: interval, every: 864000000000}
  - {type: folder, path: in, pattern: '*.csv', marker: .done, stableFor: 0}
  - {type: nats, connection: events, stream: S, subject: a.b, consumer: c, deliver: new, backlog: 5}
steps: []";
    let folder = Folder::with_flow(APPROVAL).with("triggered.yaml", triggered);
    let folder = folder.with("weir.yaml", "connections: {erp: {type: http, baseUrl: {file: missing}}, events: {type: nats, url: {file: missing}}}");
    let served = Served::start(folder.with("broken.yaml", "steps: [{type: mpa}]"));
    assert_eq!(column(&served.get("/api/v1/flows").expect(200), "flows.1.triggers", "type").len(), 5);
    let document = Document(served.get("/api/v1/openapi.json").expect(200));
    let events = served.request("GET", "/api/v1/events").events();
    let [failed, waiting] =
        [r#"{"who": "a"}"#, r#"{"who": "b"}"#].map(|input| served.start_run("hr:Approve", input));
    served.post("/api/v1/signals/decided?key=a", "0").expect(202);
    served.await_status(&failed, "failed");

    let replayed = served.start_run("hr:Approve", r#"{"who": "d"}"#);
    served.post("/api/v1/signals/decided?key=d", "0").expect(202);
    served.await_status(&replayed, "failed");

    let mut untried = document.operations();
    for (method, pattern, query, run) in [
        ("get", "/healthz", "", ""),
        ("get", "/readyz", "", ""),
        ("get", "/api/v1/openapi.json", "", ""),
        ("get", "/api/v1/routes/openapi.json", "", ""),
        ("get", "/api/v1/flows", "", ""),
        ("get", "/api/v1/flows/{flow}", "", ""),
        ("get", "/api/v1/diagnostics", "", ""),
        ("post", "/api/v1/flows/{flow}/runs", "", ""),
        ("get", "/api/v1/runs", "?limit=2", ""),
        ("get", "/api/v1/runs/{run}", "", &failed),
        ("get", "/api/v1/runs/{run}/steps", "", &failed),
        ("get", "/api/v1/runs/{run}/case", "?name=refused", &failed),
        ("get", "/api/v1/runs/{run}/tally", "", &failed),
        ("get", "/api/v1/runs/{run}/position", "", &waiting),
        ("post", "/api/v1/runs/{run}/continue", "", &waiting),
        ("post", "/api/v1/runs/{run}/retry", "", &failed),
        ("post", "/api/v1/runs/{run}/replay", "", &replayed),
        ("post", "/api/v1/flows/{flow}/replay", "", ""),
        ("get", "/api/v1/backlogs", "", ""),
        ("post", "/api/v1/runs/{run}/signals/{name}", "", &waiting),
        ("post", "/api/v1/signals/{name}", "?key=c", ""),
        ("post", "/api/v1/runs/{run}/cancel", "", &waiting),
        ("get", "/api/v1/connections", "", ""),
        ("post", "/api/v1/connections/{connection}/test", "", ""),
        ("get", "/api/v1/catalog", "", ""),
        ("post", "/api/v1/preview", "", ""),
        ("put", "/api/v1/file", "?path=a.json", ""),
        ("get", "/api/v1/file", "?path=a.json", ""),
        ("post", "/api/v1/file/check", "?path=a.json", ""),
        ("post", "/api/v1/file/move", "?path=a.json&to=b.json", ""),
        ("post", "/api/v1/file/convert", "?path=b.json", ""),
        ("post", "/api/v1/packages", "?name=desk", ""),
        ("get", "/api/v1/packages", "", ""),
        ("get", "/api/v1/packages/{package}", "", ""),
        ("get", "/api/v1/packages/{package}/samples/{service}/{operation}", "", ""),
        ("delete", "/api/v1/packages/{package}", "", ""),
        ("post", "/api/v1/packages", "?name=desk", ""),
        ("post", "/api/v1/packages/{package}/convert", "", ""),
    ] {
        let path = pattern.replace("{flow}", "hr:Approve").replace("{run}", run).replace("{name}", "other");
        let path = path.replace("{connection}", "erp");
        let path = path.replace("{package}", "desk").replace("{service}/{operation}", "Desk/ask");
        let body =
            if pattern.ends_with("continue") { "" } else { r#"{"who": "c", "text": "{\"steps\": []}"}"# };
        let request = served.request(&method.to_uppercase(), &(path + query));
        let answer = match (method, pattern) {
            ("post", "/api/v1/packages") => request.body("application/zip", Files::of("").zip()).send(),
            _ => request.json(body).send(),
        };
        assert!(answer.status < 300, "{pattern}: {answer:?}");
        document.assert_describes(method, pattern, &answer);
        untried.remove(&format!("{method} {pattern}"));
    }
    assert_eq!(
        Vec::from_iter(untried),
        ["delete /api/v1/file", "get /api/v1/events", "get /metrics"],
        "these are not JSON"
    );
    document.assert_describes("get", "/api/v1/runs/{run}", &served.get("/api/v1/runs/7"));

    let stream = "steps: [{type: stream, components: {slow: {type: repeat, count: 9000, steps: [{type: wait, for: 20}]}}, wires: []}]";
    served.save("broken.yaml", stream);
    eventually("the stream", || (served.post("/api/v1/flows/broken/runs", "").status == 202).then_some(()));
    let mut unseen = BTreeSet::from(["run", "step", "progress", "deployed"]);
    for (name, data) in events {
        document.assert_fits(
            &format!("/components/schemas/{}{}Event", name[..1].to_uppercase(), &name[1..]),
            &data,
        );
        unseen.remove(&*name);
        if unseen.is_empty() {
            return;
        }
    }
    panic!("the feed ended without {unseen:?}");
}

#[test]
fn the_routes_of_the_project_have_a_document_of_their_own() {
    let served = Served::flow(
        "
description: Prices an order.
pipeline: {input: {shop: int, qty: number, note: string?}, output: {qty: number}}
triggers:
  - {type: http, path: /quotes/:shop, auth: none}
  - {type: http, method: GET, path: /quotes/:shop}
  - {type: http, path: /later, respond: accepted}
steps: []",
    );
    let document = Document(served.get("/api/v1/routes/openapi.json").expect(200));
    document.assert_describes("post", "/quotes/{shop}", &served.post("/quotes/1?qty=2", ""));
    document.assert_describes("post", "/quotes/{shop}", &served.post("/quotes/1", ""));
    document.assert_describes("post", "/later", &served.post("/later?shop=1&qty=2", ""));
    assert_eq!(text(&document.0, "openapi"), "3.1.0");
    insta::assert_snapshot!(format!("{:#}", at(&document.0, "paths./quotes/{shop}")));
}
