//! `nats` triggers and publishing, against a real server.

use std::net::SocketAddr;

use weir_testbed::{JetStream, Postgres, Relay, address, setting};
use weir_value::Value;

use super::{Served, at, column, eventually, text};
use crate::folder::Folder;

/// Fails unless each key's messages come once and in order.
const COUNTING: &str = r#"
triggers: [{type: nats, connection: events, stream: STREAM, consumer: c}]
pipeline: {input: {key: int, n: int}}
concurrency: {key: "${key}", limit: 1}
steps:
  - {type: invoke, service: system.state:Get, input: {key: "last ${key}", default: 0}}
  - {type: throw, condition: "n != value + 1", code: disorder}
  - {type: invoke, service: system.state:Set, input: {key: "last ${key}", value: "${n}"}}
"#;

fn project(broker: SocketAddr, stream: &JetStream, flow: &str) -> Folder {
    let settings = format!(
        "connections: {{events: {{type: nats, url: '{broker}', username: weir, password: {{env: WEIR_TEST_PASSWORD}}}}}}"
    );
    Folder::with_flow(&flow.replace("STREAM", &stream.name)).with("weir.yaml", settings)
}

/// For three keys in turn.
fn numbered(numbers: std::ops::Range<usize>) -> impl Iterator<Item = String> {
    numbers.map(|number| format!(r#"{{"key": {}, "n": {}}}"#, number % 3, number / 3 + 1))
}

impl Served {
    /// `expected` is how many are waiting, unfinished and failed.
    #[track_caller]
    pub(super) fn await_backlog(&self, expected: [usize; 3]) {
        eventually(&format!("the backlog {expected:?}"), || {
            let backlogs = self.get("/api/v1/backlogs").expect(200);
            let found =
                ["waiting", "unfinished", "failed"].map(|name| text(at(&backlogs, "backlogs.0"), name));
            (found == expected.map(|figure| figure.to_string())).then_some(())
        });
    }

    fn all_runs(&self) -> Value {
        self.get("/api/v1/runs?limit=1000").expect(200)
    }

    #[track_caller]
    fn assert_all_succeed(&self, count: usize) {
        self.await_backlog([0, 0, 0]);
        assert_eq!(column(&self.all_runs(), "runs", "status"), vec!["succeeded"; count]);
    }

    fn await_runs(&self, least: usize) {
        eventually("more runs", || (column(&self.all_runs(), "runs", "id").len() >= least).then_some(()));
    }
}

#[test]
#[ignore = "needs NATS: run .ci/servers"]
fn each_message_has_one_run_in_the_order_of_its_key_through_kills_and_outages() {
    let (stream, relay) = (JetStream::create(), Relay::to(address("NATS")));
    stream.add_consumer("c", r#""ack_policy":"explicit","ack_wait":1000000000"#);
    stream.publish("a", numbered(0..300));
    stream.deliver_and_forget("c", 10);
    let mut served = Served::start(project(relay.address(), &stream, COUNTING));
    for least in [20, 100, 200] {
        served.await_runs(least);
        served = served.restart();
    }
    relay.go_down();
    stream.publish("a", numbered(300..330));
    served.await_log("a `nats` trigger of `flow`: connection `events`: cannot connect");
    let backlogs = served.get("/api/v1/backlogs").expect(200);
    assert!(text(&backlogs, "backlogs.0.trouble").starts_with("connection `events`: "), "{backlogs}");
    assert!(served.get("/metrics").body.contains(r#"consumer="c"} 0"#));
    relay.recover();
    served.assert_all_succeed(330);
    served.assert_keeps_secret(&setting("PASSWORD"));
}

#[test]
#[ignore = "needs NATS and PostgreSQL: run .ci/servers"]
fn nodes_that_share_a_store_keep_the_order_while_they_are_killed_in_turn() {
    let (stream, store) = (JetStream::create(), Postgres::create());
    stream.add_consumer("c", r#""ack_policy":"explicit","ack_wait":1000000000"#);
    let flow = COUNTING.replace("consumer: c", "consumer: c, backlog: 20");
    let node = || {
        let folder = project(address("NATS"), &stream, &flow).with_store(&store.url());
        let settings = folder.read("weir.yaml") + "\nserver: {lease: 2s}";
        Served::start(folder.with("weir.yaml", settings))
    };
    let (mut one, mut other) = (node(), node());
    stream.publish("a", numbered(0..150));
    for least in [30, 90] {
        one.await_runs(least);
        (one, other) = (other, one.restart());
    }
    other.assert_all_succeed(150);
}

#[test]
#[ignore = "needs NATS: run .ci/servers"]
fn no_more_is_taken_than_the_backlog_allows_and_the_rest_is_seen_waiting() {
    let flow = "
triggers: [{type: nats, connection: events, stream: STREAM, backlog: 4}]
steps: [{type: receive, signal: go, key: all}]";
    let stream = JetStream::create();
    stream.publish("a", numbered(0..10));
    let served = Served::start(project(address("NATS"), &stream, flow));
    served.await_backlog([6, 4, 0]);
    served.post("/api/v1/signals/go?key=all", "").expect(202);
    served.await_backlog([5, 4, 0]);
    let line = format!("flow  5 waiting in {}, 4 unfinished, 0 failed", stream.name);
    assert_eq!(served.weir(&["runs", "backlog"]).output(), line);
    let metrics = served.get("/metrics").body;
    let figures = metrics.lines().filter_map(|line| line.strip_prefix("weir_backlog_"));
    let figures =
        figures.map(|line| [line.split('{').next(), line.rsplit(' ').next()].map(Option::unwrap).join(" "));
    assert_eq!(Vec::from_iter(figures), ["reachable 1", "waiting 5", "unfinished 4", "failed 0"]);
}

#[test]
#[ignore = "needs NATS: run .ci/servers"]
fn a_message_that_does_not_fit_is_set_aside_and_replayed_on_the_corrected_flow() {
    let flow = r#"
triggers: [{type: nats, connection: events, stream: STREAM, subject: STREAM.a}]
pipeline: {input: {id: int}}
concurrency: {key: "${id + 1}", limit: 1}
steps: [{type: map, replace: {was: "${$}", subject: "${$$.trigger.subject}", sequence: "${$$.trigger.sequence}"}}]"#;
    let stream = JetStream::create();
    let exact = r#"{"id":9007199254740993001,"big":123456789012345678901234567890,"price":7.69}"#;
    stream.publish("a", [r#"{"id": "${x}"}"#, "{not json", exact]);
    stream.publish("b", ["{}"]);
    let served = Served::start(project(address("NATS"), &stream, flow));
    served.await_backlog([0, 0, 2]);
    let served = served.restart();
    served.save("flow.yaml", &flow.replace("STREAM", &stream.name).replace("id: int", "id: any?"));
    assert_eq!(served.weir(&["runs", "replay", "--flow", "flow"]).output(), "2 replayed");
    served.assert_all_succeed(3);
    let output = |run: &String| text(&served.await_status(run, "succeeded"), "output");
    let mut outputs: Vec<_> = column(&served.all_runs(), "runs", "id").iter().map(output).collect();
    outputs.sort();
    let expected = [(r#"{"body":"{not json"}"#, 2), (r#"{"id":"${x}"}"#, 1), (exact, 3)];
    let name = &stream.name;
    assert_eq!(
        outputs,
        expected.map(|(was, at)| format!(r#"{{"was":{was},"subject":"{name}.a","sequence":{at}}}"#))
    );
}

#[test]
#[ignore = "needs NATS: run .ci/servers"]
fn a_stream_that_is_killed_while_it_copies_messages_publishes_each_once() {
    let flow = r#"
steps:
  - type: stream
    components:
      read: {type: invoke, service: system.nats:Read, input: {connection: events, stream: STREAM}}
      shape: {type: map, replace: "${data}"}
      write:
        type: invoke
        service: system.nats:Publish
        batch: 50
        rateLimit: 20/s
        input: {connection: events, subject: "${$$.parent.to}.copy", records: "${records}"}
    wires: [read -> shape -> write]
  - {type: invoke, service: system.nats:Read, input: {connection: events, stream: "${to}"}}
  - {type: map, replace: "${map(records, record => record.data)}"}"#;
    let (from, to) = (JetStream::create(), JetStream::create());
    let numbers: Vec<_> = (0..2530).map(|number| number.to_string()).collect();
    from.publish("a", &numbers);
    let mut served = Served::start(project(address("NATS"), &from, flow));
    let run = served.start_run("flow", &format!(r#"{{"to": "{}"}}"#, to.name));
    for least in [200, 1500] {
        eventually("more copies", || (to.figure("messages") >= least).then_some(()));
        served = served.restart();
    }
    assert_eq!(text(&served.await_status(&run, "succeeded"), "output"), format!("[{}]", numbers.join(",")));
}
