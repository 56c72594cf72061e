//! Unpacking archives, sound and hostile.

use std::fs;
use std::io::{Cursor, Write};

use tempfile::TempDir;
use walkdir::WalkDir;
use weir_services::Request;
use weir_value::{Result, Value};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::{finish, object, perform, request, services, value};

/// A name that ends in `/` is a folder, and one that ends in `@` a link.
pub(crate) fn archive(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let (mut zip, options) = (ZipWriter::new(Cursor::new(Vec::new())), SimpleFileOptions::default());
    for &(name, content) in entries {
        match name.strip_suffix('@') {
            Some(link) => zip.add_symlink(link, str::from_utf8(content).unwrap(), options).unwrap(),
            None if name.ends_with('/') => zip.add_directory(name, options).unwrap(),
            None => zip.start_file(name, options).map(|()| zip.write_all(content).unwrap()).unwrap(),
        }
    }
    zip.finish().unwrap().into_inner()
}

/// Changes a field of the last entry, at its offsets in the entry's header and in the directory.
fn patched(mut archive: Vec<u8>, [local, central]: [usize; 2], bytes: &[u8]) -> Vec<u8> {
    for (signature, offset) in [(b"PK\x03\x04", local), (b"PK\x01\x02", central)] {
        let at = archive.windows(4).rposition(|window| window == signature).unwrap() + offset;
        archive[at..at + bytes.len()].copy_from_slice(bytes);
    }
    archive
}

const FLAGS: [usize; 2] = [6, 8];
const METHOD: [usize; 2] = [8, 10];
const CHECKSUM: [usize; 2] = [14, 16];
const SIZE: [usize; 2] = [22, 24];
const NAME: [usize; 2] = [30, 46];

async fn unzip(folder: &TempDir, archive: &[u8], more: &str) -> Result<Value> {
    fs::write(folder.path().join("in.zip"), archive).unwrap();
    let services = services().confined_to([folder]).unwrap();
    perform(&services, "system.file:Unzip", object(&format!(r#""from": "in.zip", "to": "out"{more}"#))).await
}

fn files(folder: &TempDir) -> Vec<String> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap());
    let files = entries.filter(|entry| entry.file_type().is_file() && entry.file_name() != "in.zip");
    let show = |path: &std::path::Path| {
        format!("{}={}", path.strip_prefix(folder).unwrap().display(), fs::read_to_string(path).unwrap())
    };
    files.map(|file| show(file.path())).collect()
}

#[tokio::test]
async fn files_and_folders_are_made_and_replaced_only_when_asked() {
    let folder = tempfile::tempdir().unwrap();
    let first = archive(&[("./", b""), ("z", b"Z"), ("docs\\é.txt", b"old"), ("empty/", b"")]);
    let listed = r#"{"files": [
        {"path": "out/docs/é.txt", "relativePath": "docs/é.txt", "size": 3},
        {"path": "out/z", "relativePath": "z", "size": 1}
    ]}"#;
    assert_eq!(unzip(&folder, &first, "").await.unwrap(), value(listed));
    assert!(folder.path().join("out/empty").is_dir());

    let second = archive(&[("a", b""), ("docs/é.txt", b"new")]);
    assert_eq!(unzip(&folder, &second, "").await.unwrap_err().code(), "file.exists");
    assert_eq!(files(&folder), ["out/docs/é.txt=old", "out/z=Z"]);
    unzip(&folder, &second, r#", "overwrite": true"#).await.unwrap();
    assert_eq!(files(&folder), ["out/a=", "out/docs/é.txt=new", "out/z=Z"]);
}

#[tokio::test]
async fn a_bad_archive_is_refused_with_its_cause_and_adds_no_file() {
    let with = |name: &str, content: &[u8]| archive(&[("a", b"A"), (name, content)]);
    let deep: Vec<_> = (0..220).map(|n| format!("{n}/{}x", "d/".repeat(480))).collect();
    for (archive, code, cause) in [
        (b"id,name\n".to_vec(), "file.archive", "cannot unzip `in.zip`"),
        (with("../b", b""), "file.archive", "`../b` would lie outside"),
        (with("b/..\\..\\c", b""), "file.archive", "would lie outside"),
        (with("/b", b""), "file.archive", "would lie outside"),
        (with("C:\\b", b""), "file.archive", "would lie outside"),
        (with("b@", b".."), "file.archive", "`b` is a link"),
        (with("a/b", b""), "file.archive", "clashes"),
        (with("./a", b""), "file.archive", "clashes"),
        (with(".", b""), "file.archive", "clashes"),
        (patched(with("b", b""), NAME, b"a"), "file.archive", "the same name"),
        (patched(with("b", b"B"), FLAGS, &[1]), "file.archive", "`b` is encrypted"),
        (patched(with("b", b"B"), METHOD, &[12]), "file.archive", "the entry `b`"),
        (patched(with("b", b"B"), CHECKSUM, &[0; 4]), "file.archive", "the entry `b`"),
        (patched(with("b", &[0; 1 << 20]), SIZE, &[9, 0, 0, 0]), "file.archive", "the entry `b`"),
        (patched(with("b", b"B"), SIZE, &[9, 0, 0, 0]), "file.archive", "the entry `b`"),
        (patched(with("b", b"B"), SIZE, &[0, 0, 0, 2]), "tooLarge", "250 times its own size"),
        (with(&"b".repeat(1025), b""), "tooLarge", "limit of 1024 bytes"),
        (
            archive(&deep.iter().map(|name| (&name[..], &b""[..])).collect::<Vec<_>>()),
            "tooLarge",
            "100000 files",
        ),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let fault = unzip(&folder, &archive, "").await.expect_err(cause);
        assert!(fault.code() == code && fault.message().contains(cause), "{cause}: {fault}");
        assert_eq!(files(&folder), [""; 0], "{cause}");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_in_the_target_folder_is_never_written_through() {
    for (link, target) in [("out/docs", "../kept"), ("out/a", "../kept/b")] {
        let folder = tempfile::tempdir().unwrap();
        ["out", "kept"].iter().for_each(|name| fs::create_dir(folder.path().join(name)).unwrap());
        fs::write(folder.path().join("kept/b"), "old").unwrap();
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
        let answer =
            unzip(&folder, &archive(&[("a", b"new"), ("docs/b", b"new")]), r#", "overwrite": true"#).await;
        assert_eq!(answer.unwrap_err().message(), &format!("cannot unzip to `{link}`: a link is there"));
        assert_eq!(files(&folder), ["kept/b=old"]);
    }
}

#[tokio::test]
async fn a_call_that_is_made_again_accepts_its_own_work_and_replaces_no_other() {
    for (service, from, to, made) in
        [("Unzip", "in.zip", "out", "out/a"), ("Copy", "a", "b", "b"), ("Move", "a", "b", "b")]
    {
        let folder = tempfile::tempdir().unwrap();
        let put = |name, content: &[u8]| fs::write(folder.path().join(name), content).unwrap();
        let (services, input) = (
            services().confined_to([&folder]).unwrap(),
            object(&format!(r#""from": "{from}", "to": "{to}""#)),
        );
        let call = |may_be_repeat| {
            finish(services.perform(Request {
                may_be_repeat,
                ..request(&format!("system.file:{service}"), input.clone())
            }))
        };
        assert_eq!(call(true).await.unwrap_err().code(), "file.notFound", "{service}");
        put("in.zip", &archive(&[("a", b"mine")]));
        put("a", b"mine");
        let (first, left) = (call(true).await.unwrap(), files(&folder));
        assert!(call(false).await.is_err(), "{service}");
        put("a", b"mine");
        for _ in 0..2 {
            assert_eq!(
                (call(true).await.unwrap(), files(&folder)),
                (first.clone(), left.clone()),
                "{service}"
            );
        }
        put("a", b"mine");
        put(made, b"ours");
        assert_eq!(call(true).await.unwrap_err().code(), "file.exists", "{service}");
        assert_eq!(fs::read(folder.path().join(made)).unwrap(), b"ours");
    }
}

#[tokio::test]
async fn records_are_read_straight_out_of_an_archive() {
    let (a, b) = (("in/a.csv", &b"n\n1\n"[..]), ("b[1].jsonl", &b"{\"n\": 2}"[..]));
    let (one, two) = (archive(&[a, ("__MACOSX/in/._a.csv", b"x"), (".DS_Store", b"x")]), archive(&[a, b]));
    let cases = [
        (one.clone(), "", r#"{"records":[{"n":"1"}]}"#),
        (two.clone(), "*.csv", r#"{"records":[{"n":"1"}]}"#),
        (two.clone(), "a.csv", r#"{"records":[{"n":"1"}]}"#),
        (two.clone(), "b[1].jsonl", r#"{"records":[{"n":2}]}"#),
        (two.clone(), "", "file.ambiguous: cannot read `in.ZIP`: choose one of `b[1].jsonl`, `in/a.csv`"),
        (two, "c.csv", "file.notFound: cannot read `in.ZIP`: no entry fits `c.csv`; it has `b[1].jsonl`"),
        (archive(&[]), "", "file.notFound: cannot read `in.ZIP`: it holds no file"),
        (archive(&[("a.csv", b"n\n1,2\n")]), "", "file.badRecord: `in.ZIP/a.csv`, line 2"),
        (Vec::new(), "", "file.archive: cannot unzip `in.ZIP`: it is empty"),
        (one[..one.len() / 2].into(), "", "file.archive: cannot unzip `in.ZIP`: it is cut short"),
        (
            patched(archive(&[a]), CHECKSUM, b"oops"),
            "",
            "file.archive: cannot unzip `in.ZIP`: the entry `in/a.csv`",
        ),
        (patched(archive(&[a]), SIZE, &[2]), "", "file.archive: cannot unzip `in.ZIP`: the entry `in/a.csv`"),
        (patched(archive(&[a]), SIZE, &[0, 0, 0, 0x70]), "", "tooLarge: cannot unzip `in.ZIP`"),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (content, entry, expected) in cases {
        fs::write(folder.path().join("in.ZIP"), content).unwrap();
        let mut input = object(r#""path": "in.ZIP""#);
        if !entry.is_empty() {
            input.insert("entry", entry);
        }
        let read =
            perform(&services().confined_to([&folder]).unwrap(), "system.file:ReadRecords", input).await;
        let told = read
            .map_or_else(|fault| format!("{}: {}", fault.code(), fault.message()), |read| read.to_string());
        assert!(told.starts_with(expected), "{told}");
    }
}
