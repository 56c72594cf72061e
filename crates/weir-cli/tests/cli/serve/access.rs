//! The server is closed by default, and data stays data.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::{Served, TOKEN, at, column, serve, text};
use crate::folder::{Ended, Folder, WEIR};

const PUBLIC: &str = "
pipeline: {input: {n: int}, output: {share: number}}
triggers: [{type: http, path: /open, auth: none}, {type: http, path: /closed}]
steps: [{name: SecretStep, type: map, set: {inner: 1, share: '${10 / n}'}}]";

#[test]
fn a_fresh_server_listens_on_loopback_and_makes_a_token_for_its_owner_alone() {
    let start = |folder: Folder| {
        Served::by(folder.command(WEIR, &["serve", "--listen", "0"]).env_remove("WEIR_TOKEN"), folder)
    };
    assert_eq!(weir_model::Settings::default().server.listen(), "127.0.0.1:8080");
    let served = start(Folder::with_flow(PUBLIC));
    assert!(served.url.starts_with("http://127.0.0.1:"));
    let mode = |name| fs::metadata(served.folder.path(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!([mode(".weir"), mode(".weir/token")], [0o700, 0o600]);
    let token = served.folder.read(".weir/token").trim().to_owned();
    assert_eq!(token.len(), 64);

    let served = start(served.kill());
    served
        .anonymous("GET", "/api/v1/runs")
        .header("Authorization", &format!("bearer {token}"))
        .send()
        .expect(200);
    assert!(served.log().iter().all(|line| !line.to_string().contains(&token)));
}

#[test]
fn a_token_that_is_empty_or_that_others_can_read_is_refused() {
    let folder = Folder::new().with(".weir/token", "guessable");
    fs::set_permissions(folder.path(".weir/token"), fs::Permissions::from_mode(0o644)).unwrap();
    Ended::of(serve(&folder).env_remove("WEIR_TOKEN")).assert_error(2, "give it the mode 600");
    Ended::of(serve(&folder).env("WEIR_TOKEN", " ")).assert_error(2, "not empty");
}

#[test]
fn without_the_token_only_health_and_public_routes_answer() {
    let served = Served::flow(PUBLIC);
    let document = served.get("/api/v1/openapi.json").expect(200);
    let mut closed =
        vec![("POST".to_owned(), "/closed".to_owned()), ("GET".into(), "/api/v1/nothing".into())];
    for (path, methods) in at(&document, "paths").as_object().unwrap().iter() {
        let methods = methods.as_object().unwrap().keys().filter(|_| path != "/healthz" && path != "/readyz");
        closed.extend(
            methods
                .map(|method| (method.to_uppercase().into(), path.replace("{", "").replace("}", "").into())),
        );
    }
    let wrong = ["", "Bearer", "Bearer open-sesam", "Bearer open-sesame!", "Basic open-sesame", TOKEN];
    for (method, path) in &closed {
        let request = served.anonymous(method, path);
        let answer = request.send();
        answer.assert_problem(401, "Bearer");
        assert_eq!(answer.header("www-authenticate"), Some("Bearer"));
        for offered in wrong {
            assert_eq!(
                request.clone().header("Authorization", offered).send().status,
                401,
                "{path} {offered}"
            );
        }
    }
    assert_eq!(served.get("/api/v1/runs").body, r#"{"runs":[],"next":null}"#);
    assert_eq!(served.anonymous("GET", "/healthz").send().body, r#"{"status":"ok"}"#);
    assert_eq!(served.anonymous("POST", "/open?n=4").send().body, r#"{"share":2.5}"#);
}

#[test]
fn a_failure_shows_its_cause_only_to_those_with_the_token() {
    let served = Served::flow(PUBLIC);
    let closed = served.post("/closed?n=0", "");
    closed.assert_problem(500, "division by zero");
    assert_eq!(text(&closed.expect(500), "error.step"), "SecretStep");

    let open = served.anonymous("POST", "/open?n=0").send().expect(500);
    let run = text(&open, "run");
    let all = r#""title":"Internal Server Error","status":500,"detail":"the request could not be completed""#;
    assert_eq!(open.to_string(), format!(r#"{{{all},"run":"{run}"}}"#));
    assert_eq!(text(&served.await_status(&run, "failed"), "error.message"), "division by zero");
    served.anonymous("POST", "/open").send().assert_problem(400, "the input `n` is missing");
}

#[test]
fn numbers_keep_every_digit_through_a_route_a_call_a_restart_and_the_api() {
    let numbers = r#"{"id":9007199254740993001,"long":123456789012345678901234567890,"price":7.69}"#;
    let partner = crate::server::Server::start(None, |seen, out| {
        out.write_all(&crate::server::answer(200, &["Content-Type: application/json"], &seen.body))
    });
    let served = Served::flow(&format!(
        "triggers: [{{type: http, path: /in, respond: accepted}}]
steps:
  - {{type: invoke, service: system.http:Request, input: {{method: POST, url: '{}', data: '${{$}}'}}}}
  - {{type: receive, signal: go, into: late}}
  - {{type: map, replace: {{back: '${{json}}', late: '${{late}}', exact: '${{0.1 + 0.2 == 0.3}}'}}}}",
        partner.url("/")
    ));
    let run = text(&served.post("/in", numbers).expect(202), "id");
    served.await_status(&run, "waiting");
    let served = served.restart();
    served.post(&format!("/api/v1/runs/{run}/signals/go"), numbers).expect(202);
    let ended = served.await_status(&run, "succeeded");
    assert_eq!(text(&ended, "input"), numbers);
    assert_eq!(text(&ended, "output"), format!(r#"{{"back":{numbers},"late":{numbers},"exact":true}}"#));
    assert_eq!(text(&served.get(&format!("/api/v1/runs/{run}/steps")).expect(200), "steps.0.input"), numbers);
    assert!(served.weir(&["runs", "show", &run]).output().contains(numbers));
}

#[test]
fn input_that_looks_like_code_stays_data_and_scripts_reach_no_host() {
    let served = Served::flow(
        r#"
triggers: [{type: http, path: /in/:part}]
steps:
  - {type: map, set: {said: "${part} ${query} ${field}"}}
  - {type: script, code: "[typeof require, typeof process, typeof std, typeof os, typeof fetch, field].join()"}"#,
    );
    let output = served.post("/in/$%7B1+1%7D?query=$$.vars", r#"{"field": "${$$.run.id}"}"#).expect(200);
    assert_eq!(text(&output, "said"), "${1+1} $$.vars ${$$.run.id}");
    assert_eq!(text(&output, "result"), "undefined,".repeat(5) + "${$$.run.id}");
}

const FILES: &str = "
triggers: [{type: http, path: /files}]
steps:
  - {type: invoke, condition: content, service: system.file:Write, input: {path: '${path}', content: '${content}'}}
  - {type: invoke, service: system.file:Read, input: {path: '${path}'}}";

/// The code of the error, or `done`.
fn use_file(served: &Served, path: &str, content: &str) -> String {
    let input = weir_value::object! {"path" => path, "content" => content};
    match served.post("/files", &input.to_string()) {
        answer if answer.status == 200 => "done".into(),
        answer => text(&answer.expect(500), "error.code"),
    }
}

#[test]
fn file_services_stay_in_the_data_folder() {
    let served = Served::start(Folder::with_flow(FILES).with("secret.txt", "hush").with("data/in.txt", "hi"));
    symlink("..", served.folder.path("data/up")).unwrap();
    let absolute = served.folder.path("secret.txt");
    for path in [
        "../secret.txt",
        "a/../../secret.txt",
        "up/secret.txt",
        "../.weir/store.db",
        absolute.to_str().unwrap(),
    ] {
        assert_eq!([use_file(&served, path, ""), use_file(&served, path, "x")], ["file.denied"; 2], "{path}");
    }
    assert_eq!([use_file(&served, "in.txt", ""), use_file(&served, "a/out.txt", "x")], ["done"; 2]);
    assert_eq!([served.folder.read("secret.txt"), served.folder.read("data/a/out.txt")], ["hush", "x"]);
}

#[test]
fn the_settings_can_name_other_folders_but_none_with_the_servers_own_files() {
    let folder =
        Folder::with_flow(FILES).with("in/a.txt", "a").with("out/b.txt", "b").with("data/c.txt", "c");
    let served = Served::start(folder.with("weir.yaml", "files: {roots: [in, out]}"));
    let outcomes = ["a.txt", "../out/b.txt", "../data/c.txt"].map(|path| use_file(&served, path, ""));
    assert_eq!(outcomes, ["done", "done", "file.denied"]);

    let mut folder = served.kill();
    for (root, why) in
        [(".", "must not hold"), (".weir", "must not hold"), ("nowhere", "cannot use the folder")]
    {
        folder = folder.with("weir.yaml", format!("files: {{roots: ['{root}']}}"));
        Ended::of(&mut serve(&folder)).assert_error(2, why);
    }
}

#[test]
fn a_file_that_a_flow_writes_never_becomes_a_flow() {
    for settings in ["{}", "files: {roots: [inbox]}"] {
        let served =
            Served::start(Folder::with_flow(FILES).with("weir.yaml", settings).with("inbox/a.txt", ""));
        let planted = "{triggers: [{type: http, path: /planted}], steps: []}";
        assert_eq!(use_file(&served, "planted.yaml", planted), "done");
        let served = served.restart();
        assert_eq!(column(&served.get("/api/v1/flows").expect(200), "flows", "id"), ["flow"]);
    }
}

#[test]
fn other_sites_may_call_only_if_the_settings_name_them() {
    let preflight = |served: &Served, origin| {
        let asking = served.anonymous("OPTIONS", "/closed").header("Access-Control-Request-Method", "POST");
        asking.header("Origin", origin).header("Access-Control-Request-Headers", "authorization").send()
    };
    let served = Served::flow(PUBLIC);
    assert_eq!(preflight(&served, "https://shop.test").header("access-control-allow-origin"), None);

    let served =
        Served::start(served.kill().with("weir.yaml", "server: {cors: {origins: [https://shop.test]}}"));
    let allowed = preflight(&served, "https://shop.test");
    let granted =
        ["origin", "methods", "headers"].map(|what| allowed.header(&format!("access-control-allow-{what}")));
    assert_eq!((allowed.status, granted), (204, ["https://shop.test", "POST", "authorization"].map(Some)));
    assert_eq!(
        preflight(&served, "https://shop.test.other.test").header("access-control-allow-origin"),
        None
    );
    let refused = served.anonymous("POST", "/closed").header("Origin", "https://shop.test").send();
    assert_eq!(
        (refused.status, refused.header("access-control-allow-origin")),
        (401, Some("https://shop.test"))
    );
}
