//! What stands around connections: testing them, and checking the names that flows give.

use std::sync::Barrier;

use crate::folder::{Ended, Folder, WEIR, repository};
use crate::server::{Server, answer};

const SECRET: &str = "correct-horse-battery";

/// Takes only [`SECRET`], and repeats any other credential in its refusal.
fn partner() -> Server {
    Server::start(None, |seen, out| {
        let given = seen.header("authorization").concat();
        let status = if given == format!("Bearer {SECRET}") { 200 } else { 401 };
        out.write_all(&answer(status, &[&format!("X-Given: {given}")], &given))
    })
}

fn project(origin: &str) -> Folder {
    let connection =
        |token| format!("{{type: http, baseUrl: '{origin}', auth: {{type: bearer, token: {token}}}}}");
    let [sound, stale, unset] =
        ["{file: token}", "stale-but-secret", "{env: WEIR_TEST_UNSET}"].map(connection);
    let settings = format!("connections:\n  erp: {sound}\n  stale: {stale}\n  unset: {unset}");
    Folder::new().with("weir.yaml", settings).with("token", SECRET)
}

#[test]
fn each_connection_gets_a_line_and_one_failure_sets_the_status() {
    let partner = partner();
    let Ended { status, stdout, stderr } = project(&partner.origin).weir(&["connections"]);
    let lines: Vec<_> = stdout.lines().collect();
    assert_eq!((status, lines.len(), &*stderr), (Some(1), 4, ""), "{stdout}");
    for (line, (start, part)) in lines.iter().zip([
        ("erp    http  ok ", "answered 200"),
        ("stale  http  FAILED", "401"),
        ("unset  http  FAILED", " ms  the environment variable WEIR_TEST_UNSET is not set"),
        ("tested 3 connections", "2 failed"),
    ]) {
        assert!(line.starts_with(start) && line.contains(part), "{stdout}");
    }
    assert!(!stdout.contains(SECRET) && !stdout.contains("stale-but"));
}

#[test]
fn connections_are_tested_side_by_side() {
    static BOTH: Barrier = Barrier::new(2);
    let servers = [(); 2].map(|()| {
        Server::start(None, |_, out| {
            BOTH.wait();
            out.write_all(&answer(200, &[], ""))
        })
    });
    let [a, b] = servers.each_ref().map(|server| format!("{{type: http, baseUrl: '{}'}}", server.origin));
    let folder = Folder::new().with("shop/weir.yaml", format!("connections: {{a: {a}, b: {b}}}"));
    assert!(folder.weir(&["connections", "shop"]).output().ends_with("tested 2 connections: 0 failed"));
}

#[test]
fn an_environment_changes_only_what_it_names() {
    let mut partner = Server::ok();
    let settings = "
vars: {a: 1, b: 2}
connections:
  erp: {type: http, baseUrl: 'ORIGIN/common', auth: {type: bearer, token: {env: WEIR_TEST_TOKEN}}}
environments:
  empty:
  sections: {vars: null, connections: null}
  merged: {vars: {b: 3}, connections: {erp: {baseUrl: 'ORIGIN/own', auth: {token: {file: token}}}}}
  replaced: {connections: {erp: {auth: {type: basic, username: ada}}}}
  removed: {connections: {erp: {auth: null}}}";
    let flow = "steps:
      - {type: invoke, service: 'system.http:Get', input: {connection: erp, url: ''}}
      - {type: map, replace: '${$$.vars}'}";
    let folder = Folder::with_flow(flow).with("weir.yaml", settings.replace("ORIGIN", &partner.origin));
    let folder = folder.with("token", "\u{feff}from-a-file\r\n");
    let run = |environment: &str| {
        let mut command = folder.command(WEIR, &["run", "flow.yaml"]);
        Ended::of(command.env("WEIR_ENV", environment).env("WEIR_TEST_TOKEN", "from-env"))
    };
    for (environment, b, target, login) in [
        ("", 2, "/common", "Bearer from-env"),
        ("empty", 2, "/common", "Bearer from-env"),
        ("sections", 2, "/common", "Bearer from-env"),
        ("merged", 3, "/own", "Bearer from-a-file"),
        ("replaced", 2, "/common", "Basic YWRhOg=="),
        ("removed", 2, "/common", ""),
    ] {
        assert_eq!(run(environment).output(), format!(r#"{{"a":1,"b":{b}}}"#), "{environment}");
        let seen = partner.requests().remove(0);
        assert_eq!(
            [seen.target.clone(), seen.header("authorization").concat()],
            [target, login],
            "{environment}"
        );
    }
    run("merget").assert_error(2, "did you mean `merged`?");
}

#[test]
fn a_mistake_in_an_environment_that_is_not_chosen_is_found() {
    let folder = Folder::with_flow("steps: []").with("weir.yaml", "environments: {live: {varz: {}}}");
    folder.weir(&["check"]).assert_error(2, "did you mean `vars`?");
}

#[test]
fn a_project_with_no_sound_connection_is_refused() {
    Folder::new().weir(&["connections"]).assert_error(2, "declares no `connections`");
    Folder::new().weir(&["connections", "nowhere"]).assert_error(2, "cannot open nowhere");
    let broken = Folder::new().with("weir.yaml", "connections: {a: {type: htp}}");
    broken.weir(&["connections"]).assert_error(2, "did you mean `http`?");
}

#[test]
fn the_check_holds_each_literal_name_against_the_project() {
    let mistakes = repository("crates/weir-cli/tests/cli/mistakes/connected");
    let Ended { stdout, stderr, .. } =
        Ended::of(Folder::new().command(WEIR, &["check"]).current_dir(mistakes));
    insta::assert_snapshot!(stderr + &stdout);
}

#[test]
fn every_input_and_trigger_that_names_a_connection_is_checked() {
    for service in weir_services::SERVICES {
        for input in service.inputs.iter().filter(|input| input.name.to_lowercase().ends_with("connection")) {
            assert!(!input.connection_types.is_empty(), "`{}` of {}", input.name, service.name);
        }
    }
    let watcher = "triggers: [{type: folder, path: in, connection: erp}]\nsteps: []";
    let ended = project("http://127.0.0.1:1").with("flow.yaml", watcher).weir(&["check"]);
    ended.assert_error(2, "the connection `erp` is of type `http`, not `sftp` or `s3`");
}

const CALLER: &str = "steps:
  - {type: receive, signal: go}
  - {type: invoke, service: 'system.http:Get', input: {connection: erp, url: /}}";

#[test]
fn a_project_without_connections_gets_only_a_warning() {
    let ended = Folder::with_flow(CALLER).weir(&["check"]);
    assert_eq!(ended.output(), "checked 1 flow: 0 errors, 1 warning");
    assert!(ended.stderr.contains("declare one of type `http`"), "{ended:#?}");
}

#[cfg(unix)]
mod served {
    use super::*;
    use crate::serve::{Served, at, column, eventually, text};

    #[test]
    fn the_api_lists_and_tests_them_and_shows_no_secret() {
        let partner = partner();
        let served = Served::start(project(&partner.origin));
        let test = |name| served.post(&format!("/api/v1/connections/{name}/test"), "");
        let listed = served.get("/api/v1/connections").expect(200);
        assert_eq!(column(&listed, "connections", "name"), ["erp", "stale", "unset"]);
        let [sound, stale] = ["erp", "stale"].map(|name| test(name).expect(200));
        assert!(text(&sound, "reached").contains("200") && at(&sound, "error").is_null());
        assert_eq!(text(&stale, "error.code"), "http.401");
        let all = format!("{listed}{sound}{stale}{}", served.folder.read(".log"));
        assert!(!all.contains(SECRET) && !all.contains("stale-but"), "{all}");
        assert!(text(&test("epr").expect(404), "detail").contains("did you mean `erp`?"));
        served.anonymous("POST", "/api/v1/connections/erp/test").send().expect(401);
    }

    #[test]
    fn the_api_tells_what_is_wrong_with_settings_without_giving_their_text() {
        let dsn = "connections:\n- name: db\n  driver: mysql\n  dsn: ada:dsn-secret@tcp(127.0.0.1:1)/db?a=b";
        let folder = project("http://127.0.0.1:1").with("config/connections.yaml", dsn);
        let served = Served::start(folder.with("flows/flow.yaml", "steps: []"));
        served.save("weir.yaml", &format!("{}\nvarz: 1", served.folder.read("weir.yaml")));
        let shown = eventually("the error", || {
            Some(served.get("/api/v1/diagnostics").body).filter(|body| body.contains("weir.yaml"))
        });
        assert!(shown.contains("the option `a`") && !shown.contains("-secret"), "{shown}");
    }

    #[test]
    fn a_stored_version_goes_on_when_its_connection_has_gone() {
        let served = Served::start(project("http://127.0.0.1:1").with("flow.yaml", CALLER));
        let run = served.start_run("flow", "{}");
        served.await_status(&run, "waiting");
        let folder = served.kill();
        let renamed = folder.read("weir.yaml").replace("erp:", "crm:");
        let served = Served::start(folder.with("weir.yaml", renamed));
        served.post("/api/v1/flows/flow/runs", "{}").expect(404);
        served.post(&format!("/api/v1/runs/{run}/signals/go"), "").expect(202);
        assert_eq!(text(&served.await_status(&run, "failed"), "error.code"), "connection");
    }
}
