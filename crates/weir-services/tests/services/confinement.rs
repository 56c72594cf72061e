//! File services that are confined to roots.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use tempfile::TempDir;
use walkdir::WalkDir;
use weir_model::{Order, Role, Service, Session};
use weir_services::{Request, SERVICES, Services};
use weir_value::{List, Object, Result, Value};

use crate::{finish, object, perform, request, services, value};

const PATH_INPUTS: [&str; 3] = ["path", "from", "to"];

/// The roots `data` and `shared`, and beside them `data-private`, which is none.
struct Host {
    folder: TempDir,
    services: Services,
}

impl Host {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        for name in ["data", "shared", "data-private"] {
            fs::create_dir(at(name)).unwrap();
            fs::write(at(name).join("a.jsonl"), format!("\"{name}\"\n")).unwrap();
        }
        for (link, target) in [
            ("data/out", "../data-private"),
            ("data/out.jsonl", "../data-private/a.jsonl"),
            ("data/dangling.jsonl", "../data-private/new.jsonl"),
            ("data/twice.jsonl", "out.jsonl"),
            ("data/loop.jsonl", "loop.jsonl"),
            ("data/near.jsonl", "../shared/a.jsonl"),
            ("data-private/back.jsonl", "../data/a.jsonl"),
            ("alias", "shared"),
        ] {
            symlink(target, at(link)).unwrap();
        }
        Self { services: services().confined_to([at("data"), at("alias")]).unwrap(), folder }
    }

    fn at(&self, name: &str) -> String {
        self.folder.path().join(name).to_str().unwrap().into()
    }

    async fn call(&self, service: &str, members: &str) -> Result<Value> {
        perform(&self.services, &format!("system.file:{service}"), object(members)).await
    }

    async fn order(&self, service: &str, input: Object, order: Order) -> Result<Value> {
        let session = Some(Session { id: 1, position: Value::Null, order });
        finish(self.services.perform(Request { session, ..request(service, input) })).await
    }

    fn everything(&self) -> Vec<(PathBuf, Option<Vec<u8>>)> {
        let paths = WalkDir::new(&self.folder)
            .sort_by_file_name()
            .into_iter()
            .map(|entry| entry.unwrap().into_path());
        paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
    }
}

/// Each input of a file service that holds a path. A service with none is a mistake in this test.
fn path_inputs() -> impl Iterator<Item = (&'static Service, &'static str)> {
    SERVICES.iter().filter(|service| service.name.starts_with("system.file:")).flat_map(|&service| {
        let names = service.inputs.iter().map(|input| input.name).filter(|name| PATH_INPUTS.contains(name));
        assert_ne!(names.clone().count(), 0, "{}", service.name);
        names.map(move |name| (service, name))
    })
}

#[tokio::test]
async fn no_path_of_any_service_leads_outside() {
    let host = Host::new();
    let before = host.everything();
    let absolute = [host.at("data-private/a.jsonl"), host.at("data-private/back.jsonl"), host.at("")];
    let relative = [
        "..",
        "../data-private/a.jsonl",
        "../data-private/absent/new.jsonl",
        "absent/../../data-private/a.jsonl",
        "absent/../out/a.jsonl",
        "out",
        "out/",
        "out/.",
        "out/..",
        "out/a.jsonl",
        "out/absent/new.jsonl",
        "out.jsonl",
        "dangling.jsonl",
        "twice.jsonl",
        "loop.jsonl",
        "../*/a.jsonl",
        "-",
    ];
    for (service, name) in path_inputs() {
        for path in absolute.iter().map(String::as_str).chain(relative) {
            let mut input = object(
                r#""from": "a.jsonl", "to": "b.jsonl", "content": 1, "records": [], "overwrite": true, "recursive": true"#,
            );
            input.insert(name, path);
            let mut answers = vec![perform(&host.services, service.name, input.clone()).await];
            match service.role {
                Role::Ordinary | Role::Inward => {}
                Role::Source(_) => answers.push(host.order(service.name, input, Order::Read).await),
                Role::Sink(_) => answers.push(host.order(service.name, input, Order::Publish).await),
            }
            for answer in answers {
                let code = answer.map_err(|fault| fault.code().clone());
                assert_eq!(code, Err("file.denied".into()), "{} with {name}: {path}", service.name);
            }
        }
    }
    assert_eq!(host.everything(), before);
}

#[tokio::test]
async fn a_relative_path_starts_at_the_first_root_and_may_reach_the_others() {
    let host = Host::new();
    for (path, root) in [
        ("a.jsonl", "data"),
        ("absent/../a.jsonl", "data"),
        ("../shared/a.jsonl", "shared"),
        ("near.jsonl", "shared"),
        (&host.at("alias/a.jsonl"), "shared"),
    ] {
        let read = host.call("ReadRecords", &format!(r#""path": "{path}""#)).await.unwrap();
        assert_eq!(read, value(&format!(r#"{{"records": ["{root}"]}}"#)), "{path}");
    }
    host.call("List", &format!(r#""path": "{}""#, host.at("alias"))).await.unwrap();
    host.call("Write", r#""path": "../detour/../data/new/b", "content": "B""#).await.unwrap();
    assert_eq!(fs::read_to_string(host.at("data/new/b")).unwrap(), "B");
    assert!(!fs::exists(host.at("detour")).unwrap());
    host.call("Delete", r#""path": "near.jsonl""#).await.unwrap();
    assert!(fs::exists(host.at("shared/a.jsonl")).unwrap());
}

#[tokio::test]
async fn a_root_cannot_be_moved_or_deleted() {
    let host = Host::new();
    for (service, members) in [
        ("Delete", r#""path": ".", "recursive": true"#),
        ("Delete", r#""path": "../alias""#),
        ("Move", r#""from": "../shared", "to": "taken""#),
    ] {
        assert_eq!(host.call(service, members).await.unwrap_err().code(), "file.denied", "{members}");
    }
}

#[tokio::test]
async fn a_listing_tells_nothing_of_what_is_outside() {
    let host = Host::new();
    for service in ["List", "Crawl"] {
        let entries = async |pattern: &str| {
            let listed = host
                .call(service, &format!(r#""path": ".", "folders": true, "pattern": "{pattern}""#))
                .await
                .unwrap();
            listed.get("entries").unwrap().as_list().unwrap().clone()
        };
        for pattern in ["../*/*", "out/*", "*/a.jsonl", &host.at("data-private/*")] {
            assert_eq!(entries(pattern).await, List::new(), "{service} with {pattern}");
        }
        assert_eq!(entries("out").await[0].get("isFolder"), Some(&false.into()), "{service}");
    }
}

#[tokio::test]
async fn a_sink_does_not_follow_a_link_that_has_taken_its_folders_place() {
    let host = Host::new();
    let order = |order| host.order("system.file:WriteRecords", object(r#""path": "work/b.jsonl""#), order);
    order(Order::Publish).await.unwrap();
    fs::rename(host.at("data/work"), host.at("data/old")).unwrap();
    fs::rename(host.at("data/out"), host.at("data/work")).unwrap();
    assert_eq!(order(Order::Write(List::from_iter([1]))).await.unwrap_err().code(), "file.denied");
}

#[tokio::test]
async fn roots_must_be_folders_and_with_none_nothing_is_allowed() {
    let host = Host::new();
    for name in ["absent", "data/a.jsonl"] {
        assert!(services().confined_to([host.at(name)]).is_err_and(|error| error.to_string().contains(name)));
    }
    let host = Host { services: services().confined_to([""; 0]).unwrap(), ..host };
    let members = format!(r#""path": "{}""#, host.at("data"));
    assert_eq!(host.call("Exists", &members).await.unwrap_err().code(), "file.denied");
}
