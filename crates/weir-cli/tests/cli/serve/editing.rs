//! What the server does for the designer: its page, and the files of flows.

use std::fs;

use weir_value::{Value, object};

use super::{Answer, Served, at, column, text};
use crate::folder::Folder;

const FLOW: &str = "\u{feff}# Größe\r\nsteps: [{type: map, set: {n: 1}}]\r\n";
const CIRCUIT: &str = r#"{"Only": {"type": "pass", "start": true, "result": {"n": 7}, "next": "End"}}"#;

fn send(served: &Served, method: &str, target: &str, content: &str) -> Answer {
    let body = object! {"text" => content};
    served.request(method, &format!("/api/v1/{target}")).json(&body.to_string()).send()
}

fn output(served: &Served, flow: &str) -> String {
    text(&served.post(&format!("/api/v1/flows/{flow}/runs?wait=true"), "").expect(200), "output")
}

fn served_ids(served: &Served) -> Vec<String> {
    column(&served.get("/api/v1/flows").expect(200), "flows", "id")
}

#[test]
fn the_page_needs_no_token_and_cannot_be_framed() {
    let served = Served::flow(FLOW);
    let page = served.anonymous("GET", "/designer/").send();
    assert_eq!((page.status, page.header("content-type")), (200, Some("text/html; charset=utf-8")));
    assert!(page.header("content-security-policy").unwrap().contains("frame-ancestors 'none'"));
    let again = served.anonymous("GET", "/designer/").header("If-None-Match", page.header("etag").unwrap());
    assert_eq!(again.send().status, 304);
    for door in ["/", "/designer"] {
        let answer = served.anonymous("GET", door).header("Accept", "text/html").send();
        assert_eq!(answer.header("location"), Some("designer/"));
    }
    served.anonymous("GET", "/designer/../Cargo.toml").send().assert_problem(404, "no such file");
    served.anonymous("GET", "/api/v1/file?path=flow.yaml").send().assert_problem(401, "token");
}

#[test]
fn a_save_is_served_when_it_is_answered_and_never_covers_a_newer_file() {
    let served = Served::flow(FLOW);
    let read = served.get("/api/v1/file?path=flow.yaml").expect(200);
    assert_eq!(text(&read, "text"), FLOW);
    let target = format!("file?path=flow.yaml&revision={}", text(&read, "revision"));
    let edited = FLOW.replace('1', "2");
    send(&served, "PUT", &target, &edited).expect(200);
    assert_eq!(output(&served, "flow"), r#"{"n":2}"#);

    send(&served, "PUT", &target, FLOW).assert_problem(409, "has changed");
    send(&served, "PUT", "file?path=flow.yaml", FLOW).assert_problem(409, "already");
    assert_eq!(fs::read(served.folder.path("flow.yaml")).unwrap(), edited.as_bytes());
}

#[test]
fn flows_are_created_renamed_converted_and_deleted() {
    let served = Served::start(Folder::new().with("old.json", CIRCUIT));
    send(&served, "PUT", "file?path=new/a.yaml", FLOW).expect(200);
    served.post("/api/v1/file/move?path=new/a.yaml&to=old.json", "").assert_problem(409, "already");
    served.post("/api/v1/file/move?path=new/a.yaml&to=b.yml", "").expect(200);
    assert_eq!(served_ids(&served), ["b", "old"]);

    let before = output(&served, "old");
    assert_eq!(text(&served.post("/api/v1/file/convert?path=old.json", "").expect(200), "file"), "old.yaml");
    assert_eq!((output(&served, "old"), served.folder.read("old.json.original")), (before, CIRCUIT.into()));

    assert_eq!(served.request("DELETE", "/api/v1/file?path=b.yml").send().status, 204);
    assert_eq!(served_ids(&served), ["old"]);
}

#[test]
fn only_the_flows_of_the_project_can_be_reached() {
    let outside = Folder::with_flow(FLOW);
    let served =
        Served::start(Folder::new().with("secrets.yaml", "key: hidden").with("weir.yaml", "vars: {}"));
    #[cfg(unix)]
    std::os::unix::fs::symlink(outside.path(""), served.folder.path("away")).unwrap();
    for (path, status, reason) in [
        ("../flow.yaml", 400, "not a place"),
        (&*outside.path("flow.yaml").to_string_lossy(), 400, "not a place"),
        (".weir/a.yaml", 400, "not a place"),
        ("weir.yaml", 400, "not a place"),
        ("a%00.yaml", 400, "not a place"),
        ("notes.txt", 400, "must end in"),
        ("data/a.yaml", 400, "folder for data"),
        #[cfg(unix)]
        ("away/flow.yaml", 400, "out of the project"),
    ] {
        for method in ["GET", "PUT", "DELETE"] {
            send(&served, method, &format!("file?path={path}"), FLOW).assert_problem(status, reason);
        }
    }
    for method in ["GET", "DELETE"] {
        send(&served, method, "file?path=secrets.yaml", "").assert_problem(404, "no flow file");
    }
    send(&served, "PUT", "file?path=a.yaml", "key: value").assert_problem(400, "no flow");
}

#[test]
fn editing_can_be_turned_off() {
    let served = Served::start(Folder::with_flow(FLOW).with("weir.yaml", "server: {editing: false}"));
    assert_eq!(text(&served.get("/api/v1/catalog").expect(200), "editing"), "false");
    for (method, target) in [
        ("PUT", "file?path=new.yaml"),
        ("DELETE", "file?path=flow.yaml"),
        ("POST", "file/move?path=flow.yaml&to=new.yaml"),
        ("POST", "file/convert?path=flow.yaml"),
        ("POST", "preview"),
    ] {
        send(&served, method, target, FLOW).assert_problem(403, "server.editing");
    }
    assert_eq!(text(&served.get("/api/v1/file?path=flow.yaml").expect(200), "text"), FLOW);
}

#[test]
fn a_text_is_checked_and_translated_without_being_written() {
    let served = Served::flow(FLOW);
    let checked = send(&served, "POST", "file/check?path=flow.yaml", "steps:\n  - type: mpa").expect(200);
    assert_eq!(["diagnostics.0.line", "translation"].map(|path| text(&checked, path)), ["2", ""]);
    let translated = send(&served, "POST", "file/check?path=new.json", CIRCUIT).expect(200);
    assert!(text(&translated, "translation").contains("type: states"));
    assert_eq!(served_ids(&served), ["flow"]);
}

#[test]
fn a_preview_is_exact_and_bounded() {
    let served = Served::flow(FLOW);
    let preview = |expression: &str| -> Value {
        let body = format!(r#"{{"text": "{expression}", "pipeline": {{"id": 9007199254740993001}}}}"#);
        served.post("/api/v1/preview", &body).expect(200)
    };
    assert_eq!(text(&preview("id + 0.1"), "value"), "9007199254740993001.1");
    assert!(text(&preview("uper(id)"), "error").contains("uper"));
    let endless = preview("map(range(9000), a => sum(map(range(9000), b => sum(range(9000)))))");
    assert!(text(&endless, "error").contains("too much work") && at(&endless, "value").is_null());
}
