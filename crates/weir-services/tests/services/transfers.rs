//! Bodies that come from files and go to files, and multipart forms.

use std::fs;
use std::io;

use tempfile::TempDir;
use weir_value::{Result, Value};

use crate::server::{Server, answer};
use crate::{http_input, perform, services};

async fn post(folder: &TempDir, url: &str, members: &str) -> Result<Value> {
    let input = http_input(url, &format!(r#""method": "POST", {members}"#));
    perform(&services().confined_to([folder.path()]).unwrap(), "system.http:Request", input).await
}

#[tokio::test]
async fn a_file_is_sent_again_after_a_redirect_and_the_answer_is_saved_as_it_came() {
    let (folder, content) = (TempDir::new().unwrap(), (0..=255).collect::<Vec<u8>>().repeat(4000));
    fs::write(folder.path().join("in.bin"), &content).unwrap();
    let mut server = Server::start(None, |seen, out| match seen.target.as_str() {
        "/" => out.write_all(&answer(307, &["Location: /echo"], "moved")),
        _ => out.write_all(&answer(200, &[], &seen.body)),
    });
    let results =
        post(&folder, &server.origin, r#""file": "in.bin", "saveTo": "new/out.bin""#).await.unwrap();
    assert_eq!(results.get("body").unwrap().as_str(), Some(""));
    assert!(fs::read(folder.path().join("new/out.bin")).unwrap() == content);
    assert_eq!(server.request().await.header("content-type"), ["application/octet-stream"]);
}

#[tokio::test]
async fn a_failed_or_broken_answer_leaves_the_old_file() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("out"), "old").unwrap();
    let partial = b"HTTP/1.1 200 \r\nContent-Length: 9\r\n\r\npart".to_vec();
    for (bytes, hangs_up, code) in [
        (answer(404, &[], "no"), false, "http.404"),
        (partial.clone(), true, "connection"),
        (partial, false, "timeout"),
    ] {
        let ending = move || if hangs_up { Err(io::Error::other("hang up")) } else { Ok(()) };
        let server = Server::start(None, move |_, out| out.write_all(&bytes).and(ending()));
        let timeout = if code == "timeout" { 0.05 } else { 30.0 };
        let fault = post(&folder, &server.origin, &format!(r#""saveTo": "out", "timeout": {timeout}"#))
            .await
            .unwrap_err();
        assert_eq!(
            (fault.code().as_str(), &*fs::read_to_string(folder.path().join("out")).unwrap()),
            (code, "old")
        );
    }
}

#[tokio::test]
async fn a_form_has_fields_json_and_files_whose_names_stay_names() {
    let (folder, mut server) = (TempDir::new().unwrap(), Server::ok());
    fs::write(folder.path().join("a.csv"), "x,y").unwrap();
    let parts = r#""parts": [{"name": "n[]", "content": 7.69}, {"name": "meta", "content": {"path": "a.csv"}},
        {"name": "one", "path": "a.csv", "type": "text/csv"}, {"name": "t\"\r\n", "content": "é", "filename": "b\"\r\n"}]"#;
    post(&folder, &server.origin, parts).await.unwrap();
    let seen = server.request().await;
    let boundary = seen.header("content-type")[0].strip_prefix("multipart/form-data; boundary=").unwrap();
    let sent = String::from_utf8_lossy(&seen.body)
        .replace(boundary, "")
        .replace("Content-Disposition: form-data; ", "");
    let expected = "--\nname=\"n[]\"\n\n7.69\n\
        --\nname=\"meta\"\nContent-Type: application/json\n\n{\"path\":\"a.csv\"}\n\
        --\nname=\"one\"; filename=\"a.csv\"\nContent-Type: text/csv\n\nx,y\n\
        --\nname=\"t%22%0D%0A\"; filename=\"b%22%0D%0A\"\n\né\n----\n";
    assert_eq!(sent, expected.replace('\n', "\r\n"));
}

#[tokio::test]
async fn a_body_that_cannot_be_made_sends_nothing() {
    let (folder, mut server) = (TempDir::new().unwrap(), Server::ok());
    for (members, expected) in [
        (r#""file": "missing""#, "file.notFound"),
        (r#""file": "../outside""#, "file.denied"),
        (r#""saveTo": "../outside""#, "file.denied"),
        (r#""parts": [{"name": "a", "path": "../outside"}]"#, "file.denied"),
        (r#""data": 1, "file": "a""#, "only one of"),
        (r#""parts": [{"name": "a"}]"#, "`parts[0]`: a part has either `content` or `path`"),
        (r#""parts": [{"name": "a", "contents": 1}]"#, "did you mean `content`?"),
        (r#""parts": [{"name": "a", "content": 1, "type": "a\r\nb"}]"#, "not a media type"),
    ] {
        let fault = post(&folder, &server.origin, members).await.unwrap_err().to_string();
        assert!(fault.contains(expected), "{fault}");
    }
    assert!(server.requests().is_empty());
}
