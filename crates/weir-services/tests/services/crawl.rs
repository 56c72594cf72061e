//! Crawling a folder, as a call and as a stream's source.

use std::fs;

use tempfile::TempDir;
use weir_model::{Order, Role, Session};
use weir_services::{Request, Services, find};
use weir_value::{Object, Value};

use crate::{finish, object, perform, request, services};

const CRAWL: &str = "system.file:Crawl";

fn tree(files: impl IntoIterator<Item = impl AsRef<str>>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for file in files {
        let path = folder.path().join(file.as_ref());
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, "12345")).unwrap();
    }
    folder
}

fn input(folder: &TempDir, members: &str) -> Object {
    let mut input = object(members);
    input.insert("path", folder.path().to_str().unwrap());
    input
}

fn relative_path(entry: &Value) -> String {
    entry.get("relativePath").unwrap().as_str().unwrap().into()
}

/// One answer of a session: its entries, with the code of each bad one, and the position if more follow.
async fn read(services: &Services, input: &Object, position: Value) -> (Vec<String>, Option<Value>) {
    let session = Some(Session { id: 1, position, order: Order::Read });
    let answer =
        finish(services.perform(Request { session, ..request(CRAWL, input.clone()) })).await.unwrap();
    let Role::Source(decode) = find(CRAWL).unwrap().role else { panic!("it is no source") };
    let mut entries = Vec::new();
    for chunk in answer.get("chunks").unwrap().as_list().unwrap() {
        decode(chunk, None, &mut |entry| {
            entries.push(entry.map_or_else(|bad| bad.fault.code().into(), |entry| relative_path(&entry)));
        });
    }
    (entries, answer.get("position").filter(|_| !answer.get("done").unwrap().is_true()).cloned())
}

#[tokio::test]
async fn a_call_lists_the_tree_in_order() {
    let folder = tree(["b.pdf", "a/z.txt", "a/deep/c.pdf", "a.txt", ".hidden"]);
    for (members, expected) in [
        ("", ".hidden a/deep/c.pdf a/z.txt a.txt b.pdf"),
        (r#""pattern": "*.pdf""#, "a/deep/c.pdf b.pdf"),
        (r#""pattern": "a/*""#, "a/z.txt"),
        (r#""pattern": "a/**/*.pdf""#, "a/deep/c.pdf"),
        (r#""depth": 2, "folders": true"#, ".hidden a a/deep a/z.txt a.txt b.pdf"),
    ] {
        let listed = perform(&services(), CRAWL, input(&folder, members)).await.unwrap();
        let entries = listed.get("entries").unwrap().as_list().unwrap();
        assert_eq!(entries.iter().map(relative_path).collect::<Vec<_>>().join(" "), expected);
        let path = folder.path().join(relative_path(&entries[0]));
        assert_eq!(
            [entries[0].get("path"), entries[0].get("size")],
            [Some(&path.to_str().into()), Some(&5.into())]
        );
    }
}

#[tokio::test]
async fn a_wrong_input_is_named() {
    let folder = tree(["a"]);
    for (name, members, code) in [
        ("absent", "", "file.notFound"),
        ("a", "", "file.failed"),
        ("", r#""depth": 0"#, "input"),
        ("", r#""pattern": "[a""#, "input"),
    ] {
        let mut input = object(members);
        input.insert("path", folder.path().join(name).to_str());
        assert_eq!(perform(&services(), CRAWL, input).await.unwrap_err().code(), code);
    }
}

#[tokio::test]
async fn a_new_host_goes_on_from_any_position_even_if_that_entry_has_gone() {
    // As texts these would sort differently, since `-` comes before `/`.
    let files = ["a", "a-b", "b/c"].map(|folder| (0..300).map(move |n| format!("{folder}/{n:03}")));
    let files: Vec<_> = files.into_iter().flatten().collect();
    let folder = tree(&files);
    let (mut seen, mut position, mut answers) = (Vec::new(), Some(Value::Null), 0);
    while let Some(from) = position {
        let (entries, next) = read(&services(), &input(&folder, ""), from).await;
        if let Some(last) = entries.last().filter(|_| answers % 2 == 0) {
            fs::remove_file(folder.path().join(last)).unwrap();
        }
        seen.extend(entries);
        (position, answers) = (next, answers + 1);
    }
    assert!(answers > 3, "the crawl was not given in parts");
    assert_eq!(seen, files);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_link_to_a_folder_is_not_entered_and_a_bad_name_spoils_only_its_entry() {
    use std::os::unix::{ffi::OsStrExt, fs::symlink};
    let folder = tree(["a", "z"]);
    fs::write(folder.path().join(std::ffi::OsStr::from_bytes(b"caf\xe9")), "").unwrap();
    symlink(".", folder.path().join("cycle"))
        .and_then(|()| symlink("a", folder.path().join("link")))
        .unwrap();
    let input = input(&folder, "");
    assert_eq!(read(&services(), &input, Value::Null).await.0, ["a", "file.encoding", "link", "z"]);
    assert_eq!(perform(&services(), CRAWL, input).await.unwrap_err().code(), "file.encoding");
}
