//! `system.nats` and the consumer behind a trigger, against a real server.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use weir_model::{Deliver, Order, Queue, Role, Session};
use weir_services::nats::Consumer;
use weir_services::{Request, Services, find};
use weir_testbed::{JetStream, Relay, address, eventually, setting};
use weir_value::{Result, Value};

use crate::{connected, finish, object, perform, request};

const READ: &str = "system.nats:Read";

fn broker_at(address: SocketAddr, more: &str) -> Services {
    let password = setting("PASSWORD");
    connected(&format!("events: {{type: nats, url: 'nats://weir:{password}@{address}', {more}}}"))
}

fn broker() -> Services {
    broker_at(address("NATS"), "")
}

async fn publish(services: &Services, subject: &str, members: &str) -> Result<Value> {
    let input = object(&format!(r#""connection": "events", "subject": {}, {members}"#, Value::from(subject)));
    perform(services, "system.nats:Publish", input).await.map(|results| results.get("published").into())
}

fn reading(stream: &JetStream, members: &str) -> weir_value::Object {
    object(&format!(r#""connection": "events", "stream": "{}" {members}"#, stream.name))
}

/// The member `name` of each record, as JSON.
async fn read(stream: &JetStream, members: &str, name: &str) -> Result<String> {
    let results = perform(&broker(), READ, reading(stream, members)).await?;
    let column: Vec<Value> =
        results.get("records").unwrap().items().map(|record| record.get(name).into()).collect();
    Ok(Value::from(column).to_string())
}

#[tokio::test]
#[ignore = "needs NATS: run .ci/servers"]
async fn a_message_is_stored_once_and_read_back_with_every_digit() {
    let (stream, services) = (JetStream::create(), broker());
    let (subject, data) =
        (format!("{}.a", stream.name), "[9007199254740993001,123456789012345678901234567890,7.69]");
    let one = format!(r#""id": "one", "data": {data}, "headers": {{"Trace": ["a", "ä"], "No": null}}"#);
    for (members, sequence, duplicates) in [
        (&*one, 1, 0),
        (&one, 1, 1),
        (r#""id": "b", "records": [1, null]"#, 3, 0),
        (r#""id": "b", "records": [1, null, {}]"#, 4, 2),
    ] {
        let expected =
            format!(r#"{{"stream":"{}","sequence":{sequence},"duplicates":{duplicates}}}"#, stream.name);
        assert_eq!(publish(&services, &subject, members).await.unwrap().to_string(), expected);
    }
    assert_eq!(read(&stream, "", "data").await.unwrap(), format!("[{data},1,null,{{}}]"));
    assert_eq!(
        read(&stream, r#", "until": 1"#, "headers").await.unwrap(),
        r#"[{"nats-msg-id":"one","trace":"a, ä"}]"#
    );
    let described = perform(&services, "system.nats:Describe", reading(&stream, "")).await.unwrap();
    assert_eq!(described.to_string(), r#"{"messages":4,"first":1,"last":4}"#);
}

#[tokio::test]
#[ignore = "needs NATS: run .ci/servers"]
async fn a_reading_takes_the_stretch_that_it_is_asked_for() {
    let stream = JetStream::create();
    assert_eq!(read(&stream, "", "data").await.unwrap(), "[]");
    for (subject, message) in [("a", "1"), ("b", "2"), ("a", "3"), ("b", "007")] {
        stream.publish(subject, [message]);
    }
    let only = |subject| format!(r#", "subject": "{}.{subject}""#, stream.name);
    for (members, expected) in [
        (only("a"), "[1,3]"),
        (only("c"), "[]"),
        (only("b") + r#", "until": 3"#, "[2]"),
        (r#", "after": 1, "until": 3"#.into(), "[2,3]"),
        (r#", "after": 3, "until": 9, "format": "text""#.into(), r#"["007"]"#),
        (r#", "after": 4"#.into(), "[]"),
    ] {
        assert_eq!(read(&stream, &members, "data").await.unwrap(), expected, "{members}");
    }
    for (members, part) in
        [("", "nats.malformed: message 4 is not JSON"), (r#", "after": 5"#, "ends at 4, before 5")]
    {
        let fault = read(&stream, members, "data").await.unwrap_err();
        assert!(fault.to_string().contains(part), "{fault}");
    }
    assert_eq!(stream.figure("consumer_count"), 0);
}

#[tokio::test]
#[ignore = "needs NATS: run .ci/servers"]
async fn a_source_goes_on_from_its_position_and_ends_where_the_stream_did_at_first() {
    let (stream, Role::Source(decode)) = (JetStream::create(), find(READ).unwrap().role) else { panic!() };
    let records = Value::from((1..=2500).map(Value::from).collect::<Vec<_>>());
    publish(&broker(), &format!("{}.a", stream.name), &format!(r#""id": "a", "records": {records}"#))
        .await
        .unwrap();
    let (mut position, mut found) = (Value::Null, Vec::new());
    loop {
        // New services each time, as after a crash.
        let (services, session) = (broker(), Some(Session { id: 1, position, order: Order::Read }));
        let answer = finish(services.perform(Request { session, ..request(READ, reading(&stream, "")) }))
            .await
            .unwrap();
        for chunk in answer.get("chunks").unwrap().items() {
            decode(chunk, None, &mut |record| found.push(record.unwrap().get("data").into()));
        }
        if answer.get("done").unwrap().is_true() {
            break;
        }
        position = answer.get("position").into();
        stream.publish("a", ["0"]);
    }
    assert_eq!(Value::from(found), records);
}

#[tokio::test]
#[ignore = "needs NATS: run .ci/servers"]
async fn what_cannot_be_published_is_refused_by_name() {
    let (stream, services) = (JetStream::with(r#","max_msgs":1,"discard":"new""#), broker());
    let (subject, large) =
        (format!("{}.a", stream.name), format!(r#""id": "a", "data": "{}""#, "x".repeat(1 << 20)));
    stream.publish("a", ["1"]);
    let plain = r#""id": "a", "data": 1"#;
    for (subject, members, code, part) in [
        ("a b", plain, "input", "has a space"),
        ("a..b", plain, "input", "is empty"),
        ("a.*", plain, "input", "wildcard"),
        ("$JS.API.INFO", plain, "input", "the server's own"),
        (&"a".repeat(5000), plain, "input", "over the limit"),
        (&subject, r#""id": "a""#, "input", "either `data` or `records`"),
        (&subject, r#""id": "a\r\nB: c", "data": 1"#, "input", "line break"),
        (&subject, r#""id": "a", "data": 1, "headers": {"A": "b\nC: d"}"#, "input", "line break"),
        (&subject, &large, "tooLarge", "1048576"),
        (&format!("{}x.a", stream.name), plain, "nats.refused", "no stream takes it"),
        (&subject, plain, "nats.refused", "maximum messages exceeded"),
    ] {
        let fault = publish(&services, subject, members).await.unwrap_err();
        assert!(fault.code() == code && fault.message().contains(part), "{part}: {fault}");
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs NATS: run .ci/servers"]
async fn a_server_that_is_down_or_slow_is_named_and_a_retry_stores_the_message_once() {
    let (stream, relay) = (JetStream::create(), Relay::to(address("NATS")));
    let (services, subject) = (broker_at(relay.address(), "timeout: 2s"), format!("{}.a", stream.name));
    let (first, second) = (r#""id": "1", "data": 1"#, r#""id": "2", "data": 2"#);
    publish(&services, &subject, first).await.unwrap();
    for (trouble, code, part) in [
        (Relay::stall as fn(&Relay), "timeout", "did not answer within 2s"),
        (Relay::go_down, "connection", "cannot connect"),
    ] {
        trouble(&relay);
        let fault = publish(&services, &subject, second).await.unwrap_err();
        assert!(fault.code() == code && fault.message().starts_with("connection `events`: "), "{fault}");
        assert!(fault.message().contains(part), "{fault}");
        eventually("the connection is closed", || relay.open_connections() == 0);
    }
    relay.recover();
    assert_eq!(publish(&services, &subject, second).await.unwrap().get("duplicates"), Some(&1.into()));
    assert_eq!(read(&stream, "", "data").await.unwrap(), "[1,2]");
}

#[tokio::test]
#[ignore = "needs NATS: run .ci/servers"]
async fn a_refused_login_is_named_and_no_secret_comes_back() {
    let services = broker_at(address("NATS"), "password: not-the-password");
    let fault = publish(&services, "a", r#""id": "a", "data": 1"#).await.unwrap_err();
    let expected = format!(
        "connection: connection `events`: cannot log in to {}: authorization violation",
        address("NATS")
    );
    assert_eq!(fault.to_string(), expected);
    assert!(broker().connections().test("events").await.unwrap().starts_with("NATS 2."));

    let stream = JetStream::create();
    stream.publish("a", [format!(r#""it is {}""#, setting("PASSWORD"))]);
    assert_eq!(read(&stream, "", "data").await.unwrap(), r#"["it is [secret]"]"#);
}

struct OwnServer(Child);

impl Drop for OwnServer {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[tokio::test]
#[ignore = "needs NATS: run .ci/servers"]
async fn tls_needs_a_certificate_that_is_trusted() {
    let (home, store) = (setting("HOME"), tempfile::tempdir().unwrap());
    let secure = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut command = Command::new("nats-server");
    command.args(["-js", "-a", "127.0.0.1", "-p", &secure.port().to_string(), "--auth", "a-token", "--tls"]);
    command.args(["--tlscert", &format!("{home}/server.pem"), "--tlskey", &format!("{home}/server.key")]);
    let _server = OwnServer(command.arg("-sd").arg(store.path()).stderr(Stdio::null()).spawn().unwrap());
    eventually("the server listens", || TcpStream::connect(secure).is_ok());
    let test = async |services: Services| services.connections().test("events").await;
    test(broker_at(secure, &format!("token: a-token, ca: {{file: {home}/ca.pem}}"))).await.unwrap();
    for (address, part) in [(secure, "certificate"), (address("NATS"), "TLS")] {
        let fault = test(broker_at(address, "tls: true")).await.unwrap_err();
        assert!(fault.code() == "connection" && fault.message().contains(part), "{fault}");
    }
}

fn queue(stream: &JetStream, deliver: Deliver) -> Queue {
    let (stream, subject) = (stream.name.as_str().into(), format!("{}.a", stream.name).into());
    Queue { connection: "events".into(), stream, subject, consumer: None, deliver, backlog: 1000 }
}

async fn take(consumer: &mut Consumer, count: usize) -> Vec<String> {
    let mut taken = Vec::new();
    while taken.len() < count {
        let messages = consumer.fetch(3).await.unwrap();
        assert!(messages.len() <= 3);
        taken.extend(messages.iter().map(|message| message.input().get("body").unwrap().to_string()));
        consumer.acknowledge().await.unwrap();
    }
    taken
}

#[tokio::test]
#[ignore = "needs NATS: run .ci/servers"]
async fn a_consumer_keeps_the_order_while_others_hold_earlier_messages() {
    for settings in ["", r#","retention":"workqueue""#] {
        let (stream, services) = (JetStream::with(settings), broker());
        let rules = format!(
            r#""ack_policy":"explicit","ack_wait":3600000000000,"filter_subject":"{}.a""#,
            stream.name
        );
        stream.add_consumer("c", &rules);
        let queue = queue(&stream, Deliver::All);
        let mut consumer = Consumer::open(&services, &queue, "c").await.unwrap();
        for number in 1..=12 {
            stream.publish("a", [number.to_string()]);
            stream.publish("b", ["0"]);
        }
        stream.deliver_and_forget("c", 4);
        let mut taken = take(&mut consumer, 7).await;
        stream.deliver_and_forget("c", 2);
        taken.extend(take(&mut consumer, 5).await);
        assert_eq!(taken.join(" "), "1 2 3 4 5 6 7 8 9 10 11 12");
        assert_eq!(Consumer::waiting(&services, &queue, "c").await, Ok(6));
    }
}

#[tokio::test]
#[ignore = "needs NATS: run .ci/servers"]
async fn a_message_with_malformed_headers_holds_up_no_other() {
    let (stream, services) = (JetStream::create(), broker());
    let queue = queue(&stream, Deliver::All);
    stream.publish_with_headers("a", b"Name: M\xfcller", "1");
    stream.publish("a", ["2"]);
    stream.publish_with_headers("a", b"no colon\r\nKept: yes", "3");
    let mut consumer = Consumer::open(&services, &queue, "c").await.unwrap();
    assert_eq!(consumer.fetch(10).await.err().unwrap().code(), "connection");

    let mut consumer = Consumer::open(&services, &queue, "c").await.unwrap();
    let messages = consumer.fetch(10).await.unwrap();
    let headers: Vec<_> =
        messages.iter().map(|message| Value::from(message.headers.clone()).to_string()).collect();
    assert_eq!(headers, ["{\"name\":\"M\u{fffd}ller\"}", "{}", r#"{"kept":"yes"}"#]);
    consumer.acknowledge().await.unwrap();
    stream.publish("a", ["4"]);
    // The second is delivered again, before the fourth or after it.
    let mut taken = Vec::<String>::new();
    while !taken.iter().any(|body| body == "4") {
        taken.extend(take(&mut consumer, 1).await);
    }
    assert!(taken.iter().all(|body| body == "2" || body == "4"), "{taken:?}");
    assert!(Consumer::waiting(&services, &queue, "c").await.unwrap() <= 1);
}

#[tokio::test]
#[ignore = "needs NATS: run .ci/servers"]
async fn a_consumer_may_begin_with_new_messages_and_must_not_be_able_to_lose_any() {
    let (stream, services) = (JetStream::create(), broker());
    let queue = queue(&stream, Deliver::New);
    stream.publish("a", ["1", "2"]);
    let mut consumer = Consumer::open(&services, &queue, "new").await.unwrap();
    stream.publish("a", ["3"]);
    assert_eq!(take(&mut consumer, 1).await, ["3"]);
    for (name, settings, part) in [
        ("all", r#""ack_policy":"all""#, "not explicit"),
        ("few", r#""ack_policy":"explicit","max_deliver":3"#, "max_deliver"),
        ("wide", r#""ack_policy":"explicit""#, "its filter"),
    ] {
        stream.add_consumer(name, settings);
        let fault = Consumer::open(&services, &queue, name).await.err().unwrap();
        assert!(fault.message().contains(part), "{fault}");
    }
}
