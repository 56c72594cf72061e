//! Record files as a stream uses them, through sessions, and as ordinary calls.

use std::fs;
use std::path::Path;

use tempfile::tempdir;
use weir_model::{Order, Role, Session};
use weir_services::{Reply, Request, Services, find};
use weir_value::{List, Object, Result, Value, object};

use crate::{perform, request, services, value};

const READ: &str = "system.file:ReadRecords";
const WRITE: &str = "system.file:WriteRecords";

/// One component's side of a session.
struct Component<'s> {
    services: &'s Services,
    id: u64,
    input: Object,
    position: Value,
}

impl<'s> Component<'s> {
    fn new(services: &'s Services, id: u64, path: &Path) -> Self {
        Self { services, id, input: at(path), position: Value::Null }
    }

    fn start(&self, order: Order) -> Reply {
        let service = if order == Order::Read { READ } else { WRITE };
        let session = Some(Session { id: self.id, position: self.position.clone(), order });
        self.services.perform(Request { session, ..request(service, self.input.clone()) })
    }

    async fn order(&mut self, order: Order) -> Result<Object> {
        let answer = match self.start(order) {
            Reply::Now(answer) => answer,
            Reply::Later(answer) => answer.await,
        }?;
        self.position = answer.get("position").unwrap().clone();
        Ok(answer)
    }

    async fn write(&mut self, records: &str) -> Result<Object> {
        self.order(Order::Write(value(records).as_list().unwrap().clone())).await
    }

    async fn publish(&mut self) {
        self.order(Order::Publish).await.unwrap();
    }
}

fn at(path: &Path) -> Object {
    Object::from_iter([("path", path.to_str().unwrap())])
}

/// The records in an answer, with its message in the place of each bad one.
fn records(answer: &Object) -> Vec<Value> {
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
    assert_eq!(sink.position.get("length"), Some(&2.into()));
    assert!(Path::new(sink.position.get("spool").and_then(Value::as_str).unwrap()).exists());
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
