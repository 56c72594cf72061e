//! Actors on files and HTTP.

use super::{run_both_ways, with_flow};
use crate::folder::Folder;
use crate::server::{Server, answer};

fn assert_output(folder: Folder, output: &str) {
    run_both_ways(folder, &[], "{}").iter().for_each(|ended| assert_eq!(ended.output(), output));
}

#[test]
fn files_are_written_copied_moved_listed_read_and_deleted() {
    let flow = r#"
stages:
  Start:
    actors:
      Make: {parent: md, in: {interface: {const: disk}, path: {const: box/empty}}}
      Lines: {parent: ConstStrings, in: {strings: {const: [a, b]}}}
  Each:
    last: 1
    actors:
      Write: {parent: FileWrite, in: {interface: {const: disk}, path: {const: box/one}, stream: {link: {path: Lines/strings, iterate: Iterate}}}}
  Shuffle:
    actors:
      Copy: {parent: cp, in: {interface: {const: disk}, from: {const: box/one}, to: {const: box/two}}}
      Move: {parent: mv, in: {interface: {const: disk}, from: {const: box/two}, to: {const: box/three}}}
      Delete: {parent: rm, in: {interface: {const: disk}, path: {const: box/one}}}
      Read: {parent: FileRead, in: {path: {const: data/box/three}}, out: {stream: {external: text}}}
      List: {parent: ls, in: {interface: {const: "file://data"}, path: {const: box}}}
  Names:
    actors:
      All: {parent: StringBuild, in: {input: {link: {path: List/result/name, iterate: Iterate}}}, out: {string: {external: names}}}
"#;
    let folder = with_flow(flow).with("weir.yaml", "vars: {disk: 'file://data'}");
    assert_output(folder, r#"{"text":"ab","names":"empty,three"}"#);
}

#[test]
fn a_file_that_is_only_passed_on_need_not_be_text() {
    let flow = "stages: {S: {actors: {Read: {parent: FileRead, in: {path: {const: in}}},
        Write: {parent: FileWrite, in: {path: {const: out}, stream: {link: Read/stream}}}}}}";
    let folder = with_flow(flow).with("in", b"\xff\x00");
    folder.weir(&["run", "main.flow"]).output();
    assert_eq!(std::fs::read(folder.path("out")).unwrap(), b"\xff\x00");
}

#[test]
fn an_interface_that_the_project_lacks_fails_by_name() {
    let flow =
        "stages: {S: {actors: {Read: {parent: FileRead, in: {interface: {const: sftp}, path: {const: a}}}}}}";
    for ended in run_both_ways(with_flow(flow), &[], "{}") {
        ended.assert_error(1, "its interface `sftp` is no `file://` address");
    }
}

#[test]
fn http_sends_what_its_ports_have_and_nothing_of_the_arguments() {
    let mut server = Server::always(answer(201, &["X-Id: 7"], r#"{"id": 9007199254740993}"#));
    let flow = r#"
stages:
  S:
    actors:
      Put:
        {parent: Http, in: {interface: {const: api}, path: {const: /a}, method: {const: PUT}, headers: {const: {X-Team: ops}}, stream: {const: [x, y]}},
         out: {status: {external: status}}}
      Id: {parent: Const, in: {value: {link: Put/header/x-id}}, out: {value: {external: id}}}
      Get: {parent: HttpJson, in: {interface: {const: api}, path: {const: b}, params: {const: {q: a&b}}}, out: {result: {external: json}}}
      Post: {parent: HttpJson, in: {interface: {const: api}, path: {const: c}, method: {const: POST}, params: {const: {n: 1}}}}
      Bare: {parent: Http, in: {interface: {const: api}, path: {const: d}, method: {const: POST}}}
"#;
    let folder = with_flow(flow).with("weir.yaml", format!("vars: {{api: '{}'}}", server.origin));
    for ended in run_both_ways(folder, &[], r#"{"data": "secret", "timeout": "x"}"#) {
        assert_eq!(ended.output(), r#"{"status":201,"id":"7","json":{"id":9007199254740993}}"#);
    }
    let requests = server.requests();
    assert_eq!(requests[0].header("x-team"), ["ops"]);
    let sent: Vec<_> = requests
        .iter()
        .map(|seen| format!("{} {} {}", seen.method, seen.target, String::from_utf8_lossy(&seen.body)))
        .collect();
    assert_eq!(sent, ["PUT /a xy", "GET /b?q=a%26b ", r#"POST /c {"n":1}"#, "POST /d "].repeat(2));
}
