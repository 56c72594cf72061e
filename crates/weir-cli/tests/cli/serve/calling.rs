//! A server's calls on HTTP connections.

use std::fs;
use std::sync::Mutex;

use super::{Served, column, eventually, text};
use crate::folder::Folder;
use crate::openapi::shop;
use crate::server::{Server, answer};

const NUMBERS: &str = r#"{"id":9007199254740993001,"big":123456789012345678901234567890,"price":7.69}"#;

#[test]
fn a_waiting_run_calls_its_operation_after_the_document_has_gone() {
    let mut server = Server::ok();
    let flow = "steps: [{type: receive, signal: go}, {type: invoke, service: 'shop:putOrder', input: {id: 7, body: {total: 1}}}]";
    let served = Served::start(shop(&server.origin, flow));
    let offered = column(&served.get("/api/v1/catalog").expect(200), "services", "name");
    assert!(offered.ends_with(&["shop:POST /notes/{name}".into(), "shop:putOrder".into()]), "{offered:?}");
    let run = served.start_run("flow", "{}");
    served.await_status(&run, "waiting");

    let folder = served.kill();
    ["api.yaml", "flow.yaml"].into_iter().for_each(|file| fs::remove_file(folder.path(file)).unwrap());
    let settings = folder.read("weir.yaml").replace(", openapi: api.yaml", "");
    let served = Served::start(folder.with("weir.yaml", settings));
    served.post(&format!("/api/v1/runs/{run}/signals/go"), "1").expect(202);
    served.await_status(&run, "succeeded");
    assert_eq!(server.requests()[0].target, "/v1/orders/7");
}

#[test]
fn a_timeout_closes_the_request_and_the_next_attempt_has_a_socket_of_its_own() {
    use std::io::{BufRead, BufReader, Read, Write};
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let settings =
        format!("connections: {{api: {{type: http, baseUrl: 'http://{}'}}}}", listener.local_addr().unwrap());
    let flow = "steps: [{type: invoke, service: system.http:Get, input: {connection: api, url: /}, timeout: 500ms, retry: {count: 100}}]";
    let served = Served::start(Folder::with_flow(flow).with("weir.yaml", settings));
    let run = served.start_run("flow", "{}");

    let (mut first, _) = listener.accept().unwrap();
    let (second, _) = listener.accept().unwrap();
    // Another thread may be the one that closes it, so the two sockets' events have no fixed order.
    first.set_read_timeout(Some(super::PATIENCE)).unwrap();
    first.read_to_end(&mut Vec::new()).expect("the first request is still open");
    std::thread::spawn(move || {
        for mut socket in [second].into_iter().chain(listener.incoming().flatten()) {
            BufReader::new(&socket).lines().map_while(Result::ok).find(String::is_empty);
            _ = socket.write_all(&answer(200, &[], ""));
        }
    });
    served.await_status(&run, "succeeded");
}

/// The file is removed too, so that it is the store that has kept the token.
#[test]
fn digits_and_a_rotated_token_outlast_a_kill_and_no_echo_is_kept() {
    let granted = Mutex::new(0);
    let mut server = Server::start(None, move |seen, out| {
        let (mut granted, sent) = (granted.lock().unwrap(), String::from_utf8_lossy(&seen.body));
        let echo = format!("{} hush-refresh-{granted} hush-client", seen.header("authorization").concat());
        out.write_all(&match seen.target.as_str() {
            "/token" if sent.ends_with(&format!("=hush-refresh-{granted}")) => {
                *granted += 1;
                answer(200, &[], format!(r#"{{"access_token": "hush-access-{granted}", "refresh_token": "hush-refresh-{granted}"}}"#))
            }
            "/first" => answer(200, &[&format!("X-Echo: {echo}")], sent.as_bytes()),
            "/second" if *granted == 1 => answer(401, &[], echo),
            _ => answer(400, &[], echo),
        })
    });
    let settings = format!(
        "connections: {{api: {{type: http, baseUrl: '{0}', auth: {{type: oauth2, tokenUrl: '{0}/token', clientId: weir, \
         clientSecret: {{env: CLIENT_SECRET}}, refreshToken: {{env: REFRESH_TOKEN}}}}}}}}",
        server.origin
    );
    let flow = r#"steps:
  - {type: invoke, service: system.http:Request, input: {connection: api, method: POST, url: /first, data: "${$}"}}
  - {type: invoke, service: system.utils:Log, input: {message: "${headers}"}}
  - {type: receive, signal: go}
  - {type: invoke, service: system.http:Request, input: {connection: api, method: POST, url: /second, data: "${json}"}}"#;
    let start = |folder| {
        let secrets = [("CLIENT_SECRET", "hush-client"), ("REFRESH_TOKEN", "hush-refresh-0")];
        Served::by(super::serve(&folder).envs(secrets), folder)
    };
    let served = start(Folder::with_flow(flow).with("weir.yaml", settings));
    let run = served.start_run("flow", NUMBERS);
    served.await_status(&run, "waiting");
    served.await_log("Bearer [secret] [secret] [secret]");

    let folder = served.kill();
    fs::remove_dir_all(folder.path(".weir-tokens")).unwrap();
    let served = start(folder);
    served.post(&format!("/api/v1/runs/{run}/signals/go"), "1").expect(202);
    assert_eq!(
        text(&served.await_status(&run, "failed"), "error.data.body"),
        "Bearer [secret] [secret] [secret]"
    );
    let seen = server.requests();
    let targets: Vec<_> = seen.iter().map(|seen| seen.target.as_str()).collect();
    assert_eq!(targets, ["/token", "/first", "/second", "/token", "/second"]);
    assert_eq!(seen[4].body, NUMBERS.as_bytes());
    eventually("the failure's line", || served.folder.read(".log").contains("400").then_some(()));
    served.assert_keeps_secret("hush-");
}
