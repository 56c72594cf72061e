//! The file services, in a folder of their own.

use std::fs;

use tempfile::TempDir;
use weir_services::SERVICES;
use weir_value::{Result, Value};

use crate::{object, perform, services, value};

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, content)| fs::write(folder.path().join(name), content).unwrap());
        Self(folder)
    }

    /// In `members`, `~` stands for the folder.
    async fn call(&self, service: &str, members: &str) -> Result<Value> {
        let members = members.replace('~', &self.0.path().to_string_lossy().replace('\\', "/"));
        perform(&services(), &format!("system.file:{service}"), object(&members)).await
    }

    async fn code(&self, service: &str, members: &str) -> String {
        self.call(service, members).await.unwrap_err().code().to_string()
    }

    fn text(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.0.path().join(name)).ok()
    }

    async fn names(&self, members: &str) -> Vec<String> {
        let listed = self.call("List", members).await.unwrap();
        let entries = listed.get("entries").unwrap().as_list().unwrap().iter();
        entries.map(|entry| entry.get("name").unwrap().as_str().unwrap().into()).collect()
    }
}

#[tokio::test]
async fn read_gives_text_or_bytes_and_never_guesses() {
    let folder = Folder::with(&[("marked", b"\xef\xbb\xbfhi"), ("latin", b"caf\xe9")]);
    for (members, content) in [
        (r#""path": "~/marked""#, "hi"),
        (r#""path": "~/latin", "encoding": "windows-1252""#, "café"),
        (r#""path": "~/latin", "encoding": "bytes""#, "Y2Fm6Q=="),
    ] {
        assert_eq!(
            folder.call("Read", members).await.unwrap().get("content").unwrap().to_text().unwrap(),
            content
        );
    }
    for (members, code) in [
        (r#""path": "~/latin""#, "file.encoding"),
        (r#""path": "~/latin", "encoding": "morse""#, "input"),
        (r#""path": "~/absent""#, "file.notFound"),
        (r#""path": "~""#, "file.failed"),
        (r#""path": """#, "input"),
    ] {
        assert_eq!(folder.code("Read", members).await, code, "{members}");
    }
}

#[tokio::test]
async fn read_refuses_a_file_over_the_limit() {
    let folder = Folder::with(&[]);
    fs::File::create(folder.0.path().join("large")).unwrap().set_len((64 << 20) + 1).unwrap();
    assert_eq!(folder.code("Read", r#""path": "~/large""#).await, "tooLarge");
}

#[tokio::test]
async fn write_replaces_or_appends_and_leaves_no_draft() {
    let folder = Folder::with(&[]);
    for (members, content) in [
        (r#""content": "a long first text""#, "a long first text"),
        (r#""content": {"a": 1}"#, r#"{"a":1}"#),
        (r#""content": "!", "append": true"#, r#"{"a":1}!"#),
    ] {
        folder.call("Write", &format!(r#""path": "~/new/note", {members}"#)).await.unwrap();
        assert_eq!(folder.text("new/note").unwrap(), content);
    }
    assert_eq!(folder.names(r#""path": "~/new""#).await, ["note"]);
}

#[cfg(unix)]
#[tokio::test]
async fn write_keeps_permissions_and_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with(&[("secret", b"old")]);
    let secret = folder.0.path().join("secret");
    fs::set_permissions(&secret, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&secret, folder.0.path().join("link")).unwrap();
    folder.call("Write", r#""path": "~/link", "content": "new""#).await.unwrap();
    assert_eq!(folder.text("secret").unwrap(), "new");
    assert_eq!(fs::metadata(secret).unwrap().permissions().mode() & 0o777, 0o600);
}

#[tokio::test]
async fn copy_and_move_overwrite_only_when_asked() {
    for (service, left) in [("Copy", Some("A".into())), ("Move", None)] {
        let folder = Folder::with(&[("a", b"A"), ("b", b"B")]);
        assert_eq!(folder.code(service, r#""from": "~/a", "to": "~/b""#).await, "file.exists");
        assert_eq!(folder.code(service, r#""from": "~/c", "to": "~/d""#).await, "file.notFound");
        assert_eq!([folder.text("a").unwrap(), folder.text("b").unwrap()], ["A", "B"]);
        folder.call(service, r#""from": "~/a", "to": "~/b", "overwrite": true"#).await.unwrap();
        assert_eq!(folder.text("a"), left);
        folder.call(service, r#""from": "~/b", "to": "~/new/b""#).await.unwrap();
        assert_eq!(folder.text("new/b").unwrap(), "A");
    }
}

#[tokio::test]
async fn list_is_ordered_and_filtered() {
    let folder = Folder::with(&[("b.csv", b"12"), ("a.csv", b""), ("c.txt", b"")]);
    assert_eq!(folder.names(r#""path": "~", "pattern": "*.csv""#).await, ["a.csv", "b.csv"]);
    let listed = folder.call("List", r#""path": "~", "pattern": "b*""#).await.unwrap();
    let entry = &listed.get("entries").unwrap().as_list().unwrap()[0];
    assert_eq!([entry.get("size"), entry.get("isFolder")], [Some(&2.into()), Some(&false.into())]);
}

#[tokio::test]
async fn delete_takes_a_full_folder_only_when_asked() {
    let folder = Folder::with(&[]);
    folder.call("MakeFolder", r#""path": "~/a/b""#).await.unwrap();
    assert_eq!(folder.code("Delete", r#""path": "~/a""#).await, "file.failed");
    for (service, members, results) in [
        ("Exists", r#""path": "~/a/b""#, r#"{"exists": true, "isFolder": true}"#),
        ("Delete", r#""path": "~/a", "recursive": true"#, r#"{"deleted": true}"#),
        ("Delete", r#""path": "~/a""#, r#"{"deleted": false}"#),
        ("Exists", r#""path": "~/a""#, r#"{"exists": false, "isFolder": false}"#),
    ] {
        assert_eq!(folder.call(service, members).await.unwrap(), value(results));
    }
}

#[test]
fn the_pipeline_supplies_nothing_but_content() {
    let inputs = SERVICES
        .iter()
        .filter(|service| service.name.starts_with("system.file:"))
        .flat_map(|service| service.inputs);
    assert_eq!(
        inputs.filter(|input| input.automatic).map(|input| input.name).collect::<Vec<_>>(),
        ["content", "records"]
    );
}
