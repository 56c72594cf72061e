//! Record files as a stream uses them, through sessions, and as ordinary calls.

use std::fs::{self, File};
use std::mem;
use std::path::Path;
use std::time::UNIX_EPOCH;

use tempfile::tempdir;
use weir_model::{Order, Role, Session};
use weir_services::{Reply, Request, Services, find};
use weir_value::{List, Object, Result, Value, object};

use crate::{perform, request, services, value};

const READ: &str = "system.file:ReadRecords";
const WRITE: &str = "system.file:WriteRecords";

/// One component's side of a session.
pub(crate) struct Component<'s> {
    services: &'s Services,
    id: u64,
    input: Object,
    pub position: Value,
}

impl<'s> Component<'s> {
    fn new(services: &'s Services, id: u64, path: &Path) -> Self {
        Self { services, id, input: at(path), position: Value::Null }
    }

    pub(crate) fn of(services: &'s Services, input: Object, position: &Value) -> Self {
        Self { services, id: 1, input, position: position.clone() }
    }

    fn resumed(services: &'s Services, path: &Path, position: &Value) -> Self {
        Self::of(services, at(path), position)
    }

    fn start(&self, order: Order) -> Reply {
        let service = if order == Order::Read { READ } else { WRITE };
        let session = Some(Session { id: self.id, position: self.position.clone(), order });
        self.services.perform(Request { session, ..request(service, self.input.clone()) })
    }

    pub(crate) async fn order(&mut self, order: Order) -> Result<Object> {
        let answer = match self.start(order) {
            Reply::Now(answer) => answer,
            Reply::Later(answer) => answer.await,
        }?;
        self.position = answer.get("position").unwrap().clone();
        Ok(answer)
    }

    pub(crate) async fn write(&mut self, records: &str) -> Result<Object> {
        self.order(Order::Write(value(records).as_list().unwrap().clone())).await
    }

    pub(crate) async fn publish(&mut self) {
        self.order(Order::Publish).await.unwrap();
    }
}

fn at(path: &Path) -> Object {
    Object::from_iter([("path", path.to_str().unwrap())])
}

/// The records in an answer, with its message in the place of each bad one.
pub(crate) fn records(answer: &Object) -> Vec<Value> {
    let Role::Source(decode) = find(READ).unwrap().role else { panic!("it is no source") };
    let mut records = Vec::new();
    for chunk in answer.get("chunks").and_then(Value::as_list).unwrap() {
        decode(chunk, None, &mut |record| {
            records.push(record.unwrap_or_else(|bad| bad.fault.message().into()))
        });
    }
    records
}

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn a_small_file_is_read_and_written_without_a_runtime() {
    let (folder, services) = (tempdir().unwrap(), services());
    let path = folder.path().join("small.jsonl");
    let sink = Component::new(&services, 1, &path);
    for order in [Order::Write(List::from_iter([object! {"n" => 1}])), Order::Publish] {
        assert!(matches!(sink.start(order), Reply::Now(Ok(_))));
    }
    let Reply::Now(Ok(answer)) = Component::new(&services, 2, &path).start(Order::Read) else { panic!() };
    assert_eq!(records(&answer), [object! {"n" => 1}]);
    assert_eq!(answer.get("done"), Some(&true.into()));
}

#[tokio::test]
async fn a_large_file_comes_in_several_answers_with_rising_progress() {
    let (folder, services) = (tempdir().unwrap(), services());
    let path = folder.path().join("large.jsonl");
    let written: List = (0..5000).map(|n| object! {"n" => n, "pad" => "x".repeat(1000)}).collect();
    let mut sink = Component::new(&services, 1, &path);
    sink.order(Order::Write(written.clone())).await.unwrap();
    sink.publish().await;

    let (mut source, mut read, mut progress) = (Component::new(&services, 2, &path), Vec::new(), Vec::new());
    loop {
        let answer = source.order(Order::Read).await.unwrap();
        read.extend(records(&answer));
        progress.push(answer.get("progress").unwrap().to_number().unwrap().to_f64());
        if answer.get("done").unwrap().is_true() {
            break;
        }
    }
    assert!(read == written[..]);
    assert!(matches!(progress[..], [0.3..0.5, 0.7..0.9, 1.0]), "{progress:?}");
    assert_eq!(source.position.get("offset"), Some(&fs::metadata(&path).unwrap().len().into()));
    assert_eq!(source.position.get("line"), Some(&5001.into()));
}

#[tokio::test]
async fn the_old_file_stays_until_publishing_and_closing_leaves_no_spool() {
    let (folder, services) = (tempdir().unwrap(), services());
    let path = folder.path().join("out.jsonl");
    let content = || fs::read_to_string(&path).unwrap();
    fs::write(&path, "old\n").unwrap();
    let mut sink = Component::new(&services, 1, &path);
    sink.write("[1]").await.unwrap();
    assert_eq!(content(), "old\n");
    assert_eq!(names(folder.path()).len(), 2);
    sink.publish().await;
    sink.write("[2]").await.unwrap();
    assert_eq!(content(), "1\n");
    sink.publish().await;
    sink.write("[3]").await.unwrap();
    services.close("run-1", 1);
    assert_eq!((content(), names(folder.path())), ("1\n2\n".into(), vec!["out.jsonl".into()]));

    Component::new(&services, 2, &path).write("[4]").await.unwrap();
    drop(services);
    assert_eq!((content(), names(folder.path())), ("1\n2\n".into(), vec!["out.jsonl".into()]));
}

#[tokio::test]
async fn outside_a_stream_the_first_bad_record_fails_the_call() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("in.jsonl");
    fs::write(&path, "1\n\n{\n[\n").unwrap();
    let fault = perform(&services(), READ, at(&path)).await.unwrap_err();
    assert_eq!(fault.data(), &object! {"file" => path.to_str(), "line" => 3});
    assert_eq!(perform(&services(), WRITE, at(&path)).await.unwrap_err().code(), "input");
}

const FILES: [&str; 7] = ["a.csv", "a.tsv", "a.json", "a.jsonl", "a.xlsx", "a.csv.gz", "a.json.gz"];

/// Leaves the sessions as a killed process would.
fn crash(services: Services) {
    mem::forget(services);
}

#[tokio::test]
async fn a_sink_cut_back_to_any_position_ends_with_the_bytes_of_an_undisturbed_one() {
    let write = |records| Order::Write(value(records).as_list().unwrap().clone());
    let orders = [
        write(r#"[{"a": 1}, {"a": "x\ny"}]"#),
        Order::Publish,
        write(r#"[{"a": 2}]"#),
        write(r#"[{"b": 3}]"#),
        Order::Publish,
        write(r#"[{"c": 4, "a": 5}]"#),
        Order::Publish,
    ];
    let obey = async |services: &Services, path: &Path, position: &Value, orders: &[Order]| {
        let mut sink = Component::resumed(services, path, position);
        for order in orders {
            sink.order(order.clone()).await.unwrap();
        }
        sink.position
    };
    for name in FILES {
        let undisturbed = tempdir().unwrap();
        obey(&services(), &undisturbed.path().join(name), Value::NULL, &orders).await;
        let expected = fs::read(undisturbed.path().join(name)).unwrap();
        let cuts = (0..orders.len()).flat_map(|saved| (saved..=orders.len()).map(move |done| (saved, done)));
        for (saved, done) in cuts {
            let (folder, first, second) = (tempdir().unwrap(), services(), services());
            let path = folder.path().join(name);
            let position = obey(&first, &path, Value::NULL, &orders[..saved]).await;
            obey(&first, &path, &position, &orders[saved..done]).await;
            crash(first);
            obey(&second, &path, &position, &orders[saved..=saved]).await;
            crash(second);
            obey(&services(), &path, &position, &orders[saved..]).await;
            assert!(fs::read(&path).unwrap() == expected, "{name}, saved after {saved} of {done} orders");
            assert_eq!(names(folder.path()), [name]);
        }
    }
}

#[tokio::test]
async fn a_suspended_sink_leaves_its_spool_for_the_next_host() {
    for name in FILES {
        let (folder, mut position) = (tempdir().unwrap(), Value::Null);
        let path = folder.path().join(name);
        for (record, publishes) in [("1", false), ("2", true), ("3", false)] {
            let host = services();
            let mut sink = Component::resumed(&host, &path, &position);
            sink.write(&format!(r#"[{{"n": "{record}"}}]"#)).await.unwrap();
            if publishes {
                sink.publish().await;
            }
            host.flush("run-1", 1).unwrap();
            position = sink.position.clone();
            sink.write(r#"[{"n": "never committed"}]"#).await.unwrap();
            host.suspend("run-1", 1);
        }
        Component::resumed(&services(), &path, &position).publish().await;
        let read = perform(&services(), READ, at(&path)).await.unwrap();
        assert_eq!(read, value(r#"{"records": [{"n": "1"}, {"n": "2"}, {"n": "3"}]}"#), "{name}");
        assert_eq!(names(folder.path()), [name]);
    }
}

/// A flush shows only when it fails, so the folder is taken away from under it.
#[cfg(unix)]
#[tokio::test]
async fn a_flush_reaches_the_folder_just_when_a_name_in_it_has_changed() {
    let (folder, services) = (tempdir().unwrap(), services());
    let (here, away) = (folder.path().join("here"), folder.path().join("away"));
    let needs_the_folder = || {
        fs::rename(&here, &away).unwrap();
        let flushed = services.flush("run-1", 1);
        fs::rename(&away, &here).and_then(|()| services.flush("run-1", 1)).unwrap();
        flushed.is_err()
    };
    let mut sink = Component::new(&services, 1, &here.join("a.jsonl"));
    sink.write("[1]").await.unwrap();
    assert!(needs_the_folder());
    sink.write("[2]").await.unwrap();
    assert!(!needs_the_folder());
    sink.publish().await;
    assert!(needs_the_folder());
}

#[tokio::test]
async fn a_sink_whose_spool_was_changed_or_removed_fails_the_resume_and_keeps_the_old_file() {
    let spoil: [fn(&Path); 2] =
        [|spool| fs::write(spool, "7\n").unwrap(), |spool| fs::remove_file(spool).unwrap()];
    for spoil in spoil {
        let (folder, first) = (tempdir().unwrap(), services());
        let path = folder.path().join("a.jsonl");
        fs::write(&path, "old\n").unwrap();
        let answer = Component::new(&first, 1, &path).write("[1]").await.unwrap();
        crash(first);
        spoil(&folder.path().join(&names(folder.path())[0]));
        let position = answer.get("position").unwrap();
        let fault = Component::resumed(&services(), &path, position).order(Order::Publish).await.unwrap_err();
        assert!(fault.message().contains("changed or removed"), "{fault:?}");
        assert_eq!(fs::read_to_string(&path).unwrap(), "old\n");
    }
}

#[tokio::test]
async fn a_source_resumes_at_its_position_unless_it_has_changed() {
    let pad = |n: u64| (0..50).map(|part| (n * 7919 + part * 104_729).pow(2).to_string()).collect::<String>();
    let written: List = (0..3500).map(|n| object! {"n" => n.to_string(), "pad" => pad(n)}).collect();
    for name in FILES {
        let (folder, first) = (tempdir().unwrap(), services());
        let path = folder.path().join(name);
        let mut input = at(&path);
        input.insert("records", written.clone());
        perform(&first, WRITE, input).await.unwrap();
        let answer = Component::new(&first, 1, &path).order(Order::Read).await.unwrap();
        let (mut read, position) = (records(&answer), answer.get("position").unwrap());
        assert!(read.len() < written.len(), "{name} came in one answer");

        let second = services();
        let mut source = Component::resumed(&second, &path, position);
        let rest = source.order(Order::Read).await.unwrap();
        read.extend(records(&rest));
        assert!(read == written[..] && rest.get("done").unwrap().is_true(), "in {name}");

        File::options().write(true).open(&path).unwrap().set_modified(UNIX_EPOCH).unwrap();
        let fault = Component::resumed(&services(), &path, position).order(Order::Read).await.unwrap_err();
        assert_eq!(fault.code(), "file.changed");
    }
}

#[tokio::test]
async fn standard_input_cannot_be_resumed() {
    let position = object! {"offset" => 2, "line" => 2, "fingerprint" => Value::Null};
    let fault =
        Component::resumed(&services(), Path::new("-"), &position).order(Order::Read).await.unwrap_err();
    assert!(fault.message().contains("only a plain file"), "{fault:?}");
}
