//! Each service does on a server what it does on the disk.

use std::fs;

use tempfile::tempdir;
use weir_model::Order;
use weir_services::Request;
use weir_testbed::FarFolder;
use weir_value::{Value, object};

use super::{at, call, each_kind, far, noise};
use crate::records::{Component, records};
use crate::unzip::archive;
use crate::{connected, finish, object, request, value};

fn column(answer: &Value, name: &str) -> String {
    let entries = answer.get("entries").and_then(Value::as_list).unwrap().iter();
    entries.map(|entry| entry.get(name).unwrap().to_string()).collect::<Vec<_>>().join(" ").replace('"', "")
}

#[tokio::test]
#[ignore = "needs OpenSSH and S3: run .ci/servers"]
async fn files_are_written_listed_read_and_deleted() {
    for (folder, services) in each_kind() {
        let odd = "in/a b+c%41 é&?#=.txt";
        for (path, content) in
            [("in/z.csv", "old"), ("./in//z.csv", "new"), (odd, "odd"), ("in/deep/er/x", "")]
        {
            at(&services, "Write", path, &format!(r#""content": "{content}""#)).await.unwrap();
        }
        at(&services, "MakeFolder", "in/empty", "").await.unwrap();
        assert_eq!(folder.text("in/z.csv"), "new");
        assert_eq!(at(&services, "Read", odd, "").await.unwrap(), object! {"content" => "odd"});
        assert_eq!(at(&services, "Read", "in/deep/er/x", "").await.unwrap(), object! {"content" => ""});

        let listed = at(&services, "List", "in/", "").await.unwrap();
        assert_eq!(column(&listed, "path"), format!("{odd} in/deep in/empty in/z.csv"));
        assert_eq!(column(&listed, "isFolder"), "false true true false");
        assert_eq!(column(&listed, "size"), "3 0 0 3");
        let crawled = at(&services, "Crawl", ".", r#""pattern": "[x-z]*""#).await.unwrap();
        assert_eq!(column(&crawled, "path"), "in/deep/er/x in/z.csv");
        for (path, exists, is_folder) in
            [("in/z.csv", true, false), ("in/deep", true, true), ("in/z", false, false)]
        {
            let found = at(&services, "Exists", path, "").await.unwrap();
            assert_eq!(found, object! {"exists" => exists, "isFolder" => is_folder}, "{path}");
        }

        assert_eq!(at(&services, "Read", "in/none", "").await.unwrap_err().code(), "file.notFound");
        assert!(at(&services, "Delete", "in", "").await.unwrap_err().message().ends_with("is not empty"));
        for deleted in [true, false] {
            assert_eq!(at(&services, "Delete", odd, "").await.unwrap(), object! {"deleted" => deleted});
        }
        match at(&services, "Write", "in/z.csv", r#""content": "er", "append": true"#).await {
            Err(refusal) => {
                assert!(folder.is_s3() && refusal.message().contains("cannot append"), "{refusal}")
            }
            Ok(_) => assert_eq!(folder.text("in/z.csv"), "newer"),
        }
        at(&services, "Delete", "in", r#""recursive": true"#).await.unwrap();
        assert_eq!(column(&at(&services, "List", ".", "").await.unwrap(), "name"), "");
    }
}

#[tokio::test]
#[ignore = "needs OpenSSH and S3: run .ci/servers"]
async fn files_are_copied_and_moved_between_any_two_places() {
    let ([sftp, s3], disk) = (FarFolder::of_each_kind(), tempdir().unwrap());
    let services = connected(&format!("sftp: {{{}}}\n  s3: {{{}}}", sftp.connection(), s3.connection()));
    let place = |side: &str, kind: &str, path: &str| match kind {
        "disk" => format!(r#""{side}": "{}/{path}""#, disk.path().display()),
        _ => format!(r#""{side}": "{path}", "{side}Connection": "{kind}""#),
    };
    let get = |kind: &str, path: &str| match kind {
        "disk" => fs::read(disk.path().join(path)).ok(),
        _ => if kind == "s3" { &s3 } else { &sftp }.get(path),
    };
    let content = noise(300_000);
    fs::write(disk.path().join("first"), &content).unwrap();
    [&sftp, &s3].iter().for_each(|folder| folder.put("first", &content));
    for from in ["disk", "sftp", "s3"] {
        for to in ["disk", "sftp", "s3"] {
            let (copy, moved) = (format!("copies/{from}+{to}"), format!("moved/{from}-{to}"));
            let there = format!("{}, {}", place("from", from, "first"), place("to", to, &copy));
            call(&services, "Copy", &there).await.unwrap();
            assert_eq!(call(&services, "Copy", &there).await.unwrap_err().code(), "file.exists");
            assert_eq!(call(&services, "Move", &there).await.unwrap_err().code(), "file.exists");
            call(&services, "Copy", &format!(r#"{there}, "overwrite": true"#)).await.unwrap();

            let back = format!("{}, {}", place("from", to, &copy), place("to", from, &moved));
            call(&services, "Move", &back).await.unwrap();
            for (service, input) in [("system.file:Move", &back), ("system.file:Copy", &there)] {
                assert_eq!(get(to, &copy.replace('+', if to == "s3" { "%2B" } else { "+" })), None);
                let repeat = Request { may_be_repeat: true, ..request(service, object(input)) };
                finish(services.perform(repeat)).await.unwrap();
            }
            assert!(get(from, &moved).unwrap() == content, "{from} to {to}");
        }
        let onto_itself = format!("{}, {}", place("from", from, "first"), place("to", from, "./first"));
        call(&services, "Move", &format!(r#"{onto_itself}, "overwrite": true"#)).await.unwrap();
        assert!(get(from, "first").is_some());
    }
    assert!(![sftp.files(), s3.files()].concat().contains(&"unfinished".into()));
}

#[tokio::test]
#[ignore = "needs OpenSSH and S3: run .ci/servers"]
async fn a_folder_is_never_taken_for_the_name_of_a_file() {
    for (folder, services) in each_kind() {
        ["first", "done/old"].iter().for_each(|path| folder.put(path, b"text"));
        for (service, to) in [("Move", "new/"), ("Copy", "new/"), ("Move", "done/"), ("Move", "done")] {
            let input = format!(
                r#""fromConnection": "far", "from": "first", "toConnection": "far", "to": "{to}", "overwrite": true"#
            );
            assert_eq!(call(&services, service, &input).await.unwrap_err().code(), "file.failed", "{to}");
        }
        let refusal = at(&services, "Write", "new/", r#""content": "text""#).await.unwrap_err();
        assert!(refusal.message().ends_with("it is a folder"), "{refusal}");
        assert_eq!(folder.files(), ["done/old", "first"]);
    }
}

#[tokio::test]
#[ignore = "needs OpenSSH and S3: run .ci/servers"]
async fn a_large_file_goes_in_parts_and_comes_back_the_same() {
    let content = noise((33 << 20) + 7);
    for (folder, services) in each_kind() {
        let place = services.place(Some("far"), "large").unwrap();
        let pieces = content.chunks(1 << 20).map(|piece| Ok(piece.to_vec().into()));
        assert_eq!(place.fill(futures_util::stream::iter(pieces)).await.unwrap(), content.len() as u64);
        assert_eq!(folder.files(), ["large"]);
        assert!(folder.get("large").unwrap() == content && place.read(64 << 20).await.unwrap() == content);
        assert_eq!(place.read(1 << 20).await.unwrap_err().code(), "tooLarge");
    }
}

#[tokio::test]
#[ignore = "needs OpenSSH and S3: run .ci/servers"]
async fn a_long_listing_comes_in_several_pages() {
    let names: Vec<_> = (0..1005).map(|number| format!("{number:04}")).collect();
    for (folder, services) in each_kind() {
        folder.put_numbered(names.len());
        assert_eq!(column(&at(&services, "List", ".", "").await.unwrap(), "name"), names.join(" "));
    }
}

#[tokio::test]
#[ignore = "needs OpenSSH and S3: run .ci/servers"]
async fn an_archive_on_a_server_is_unpacked_onto_it() {
    for (folder, services) in each_kind() {
        folder.put("all.zip", archive(&[("a", b"one"), ("deep/b", b"two")]));
        let input = r#""from": "all.zip", "fromConnection": "far", "to": "out", "toConnection": "far""#;
        call(&services, "Unzip", input).await.unwrap();
        assert_eq!(call(&services, "Unzip", input).await.unwrap_err().code(), "file.exists");
        assert_eq!(folder.files(), ["all.zip", "out/a", "out/deep/b"]);
        assert_eq!(folder.text("out/deep/b"), "two");
    }
}

#[tokio::test]
#[ignore = "needs OpenSSH and S3: run .ci/servers"]
async fn numbers_keep_every_digit_in_records() {
    let written = r#"[{"id": 9007199254740993123, "big": 123456789012345678901234567890, "price": 7.69}]"#;
    for (folder, services) in each_kind() {
        for path in ["a.jsonl", "a.json.gz", "a.csv", "a.xlsx"] {
            at(&services, "WriteRecords", path, &format!(r#""records": {written}"#)).await.unwrap();
            let read = at(&services, "ReadRecords", path, "").await.unwrap();
            let digits = |records: &Value| records.to_string().replace('"', "");
            assert_eq!(digits(read.get("records").unwrap()), digits(&value(written)), "{path}");
        }
        assert_eq!(
            folder.text("a.csv"),
            "id,big,price\n9007199254740993123,123456789012345678901234567890,7.69\n"
        );
    }
}

#[tokio::test]
#[ignore = "needs OpenSSH and S3: run .ci/servers"]
async fn a_sink_shows_nothing_before_it_publishes_and_goes_on_after_a_crash() {
    for folder in FarFolder::of_each_kind() {
        let notes = tempdir().unwrap();
        let start = || far(&folder.connection()).with_ledger_in(notes.path()).unwrap();
        let (first, input) = (start(), object(r#""connection": "far", "path": "out/a.json""#));
        let mut sink = Component::of(&first, input.clone(), Value::NULL);
        sink.write(r#"[{"n": 1}]"#).await.unwrap();
        let committed = sink.position.clone();
        sink.write(r#"[{"n": "lost"}]"#).await.unwrap();
        first.suspend("run-1", 1);
        assert_eq!(folder.files(), [""; 0]);

        let second = start();
        let mut sink = Component::of(&second, input, &committed);
        for (record, whole) in [(r#"[{"n": 2}]"#, r#"[{"n":1},{"n":2}]"#), ("[3]", r#"[{"n":1},{"n":2},3]"#)]
        {
            sink.write(record).await.unwrap();
            sink.publish().await;
            assert_eq!(value(&folder.text("out/a.json")), value(whole));
        }
        second.close("run-1", 1);
        assert_eq!(notes.path().join("scratch").read_dir().unwrap().count(), 0);
    }
}

#[tokio::test]
#[ignore = "needs OpenSSH and S3: run .ci/servers"]
async fn a_source_goes_on_from_a_position_in_an_archive_unless_that_has_changed() {
    let rows: String = (0..3000).map(|number| format!("{number},{:x>1000}\n", number * 7919)).collect();
    for (folder, services) in each_kind() {
        folder.put("a.zip", archive(&[("rows.csv", format!("n,pad\n{rows}").as_bytes())]));
        let input = object(r#""connection": "far", "path": "a.zip""#);
        let mut source = Component::of(&services, input.clone(), Value::NULL);
        let mut read = records(&source.order(Order::Read).await.unwrap());
        assert!(read.len() < 3000);
        services.close("run-1", 1);
        read.extend(records(
            &Component::of(&services, input.clone(), &source.position).order(Order::Read).await.unwrap(),
        ));
        let numbers = read.iter().map(|row| row.get("n").unwrap().as_str().unwrap().parse::<u32>().unwrap());
        assert!(numbers.eq(0..3000));

        services.close("run-1", 1);
        folder.put("a.zip", archive(&[("rows.csv", b"n\n1\n")]));
        let refusal = Component::of(&services, input, &source.position).order(Order::Read).await.unwrap_err();
        assert_eq!(refusal.code(), "file.changed");
    }
}

#[tokio::test]
async fn a_path_can_neither_leave_its_connection_nor_choose_one() {
    let services = far("type: s3, bucket: b, prefix: top, endpoint: 'http://127.0.0.1:1'");
    for path in ["..", "../x", "in/../../x", "in/../x", r"in\..\..\x", "/etc/passwd", "//host/x"] {
        for service in ["Read", "ReadRecords", "Write", "List", "Crawl", "Delete", "Exists", "MakeFolder"] {
            assert_eq!(at(&services, service, path, "").await.unwrap_err().code(), "file.denied", "{path}");
        }
    }
    assert_eq!(
        at(&services, "Delete", "./", r#""recursive": true"#).await.unwrap_err().code(),
        "file.denied"
    );
    for path in ["far:x", "far://x", "s3://b/top/x"] {
        let missing = call(&services, "Read", &format!(r#""path": "{path}""#)).await.unwrap_err();
        assert_eq!(missing.code(), "file.notFound");
    }
}

#[tokio::test]
#[ignore = "needs OpenSSH: run .ci/servers"]
#[cfg(unix)]
async fn a_link_to_a_folder_is_neither_crawled_nor_emptied() {
    let folder = FarFolder::sftp();
    let services = far(&folder.connection());
    ["kept/a", "in/b"].iter().for_each(|path| folder.put(path, "x"));
    std::os::unix::fs::symlink("../kept", folder.on_disk("in/link")).unwrap();
    assert_eq!(column(&at(&services, "Crawl", "in", r#""folders": true"#).await.unwrap(), "name"), "b link");
    at(&services, "Delete", "in", r#""recursive": true"#).await.unwrap();
    assert_eq!(folder.files(), ["kept/a"]);
}
