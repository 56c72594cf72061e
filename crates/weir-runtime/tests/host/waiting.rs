//! Runs that wait, across restarts and changes of their flows.

use std::sync::Arc;

use weir_runtime::{Addressee, Answer, Key, Launch, Refusal, Until};
use weir_store::Status;

use crate::rig::{Rig, log, parse};

const RECEIVE: &str = "{type: receive, signal: go, into: got}";

#[tokio::test(flavor = "multi_thread")]
async fn a_waiting_run_ends_on_the_flows_that_it_began_with() {
    let rig = Rig::new();
    rig.deploy("Inner", &format!("steps: [{RECEIVE}, {{type: map, set: {{version: 1}}}}]"));
    let run = rig
        .launch(&rig.deploy("Outer", "steps: [{type: invoke, service: Inner}]"), r#"{"z":1.10,"a":"\u0000"}"#)
        .await;
    rig.until_waiting(run).await;
    rig.deploy("Inner", "steps: []");
    std::fs::remove_file(rig.path("Outer.yaml")).unwrap();

    let rig = rig.restart().await;
    assert_eq!(rig.status(run).await, Status::Waiting);
    rig.signal(run, "123456789012345678901234567890").await;
    assert_eq!(
        rig.ending(run).await,
        r#"{"z":1.1,"a":"\u0000","got":123456789012345678901234567890,"version":1}"#
    );
    let history = rig.host.history(run, 0, 10).await.unwrap();
    let types: Vec<_> =
        history.iter().map(|(position, step)| format!("{position} {}", step.type_name)).collect();
    assert_eq!(types, ["0 receive", "1 map", "2 invoke"]);
    assert_eq!(history[1].1.output.get("version"), Some(&1.into()));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_keyed_signal_finds_its_run_whichever_comes_first() {
    let rig = Rig::new();
    let flow = rig.deploy("Flow", r#"steps: [{type: receive, signal: go, key: "${id}", into: got}]"#);
    let send =
        async |key: &str| rig.host.signal(Addressee::Key(key.into()), "go".into(), key.into()).await.unwrap();
    send("1").await;
    let runs = [rig.launch(&flow, r#"{"id":1}"#).await, rig.launch(&flow, r#"{"id":2}"#).await];
    send("2").await;
    assert_eq!(rig.ending(runs[0]).await, r#"{"id":1,"got":"1"}"#);
    assert_eq!(rig.ending(runs[1]).await, r#"{"id":2,"got":"2"}"#);
}

#[tokio::test(flavor = "multi_thread")]
async fn cancelling_a_run_that_has_left_memory_runs_its_cleanup() {
    let rig = Rig::new();
    let flow =
        format!("steps: [{{type: try, steps: [{{type: wait, for: 90d}}], finally: [{}]}}]", log("closed"));
    let run = rig.launch(&rig.deploy("Flow", &flow), "{}").await;
    rig.host.cancel(run).await.unwrap();
    assert_eq!((rig.ending(run).await.as_str(), rig.logged().as_str()), ("cancelled", "closed"));
    assert!(matches!(rig.host.cancel(run).await, Err(Refusal::Conflict(_))));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn an_endless_script_holds_up_no_other_run_and_can_be_cancelled() {
    let rig = Rig::new();
    let busy = rig.deploy("Busy", "steps: [{type: script, code: 'for (;;) {}'}]");
    let busy = rig.launch(&busy, "{}").await;
    let quick = rig.launch(&rig.deploy("Quick", "steps: [{type: wait, for: 5}]"), "{}").await;
    assert_eq!(rig.ending(quick).await, "{}");
    rig.host.cancel(busy).await.unwrap();
    assert_eq!(rig.ending(busy).await, "cancelled");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_repeated_key_gets_the_first_reply() {
    let rig = Rig::new();
    let flow = rig.deploy("Flow", &format!("steps: [{{type: reply, body: \"${{uuid()}}\"}}, {RECEIVE}]"));
    let launch = async || {
        let (key, until) = (Key::Given("k".into()), Until::Answered);
        rig.host.launch(Launch { key, until, ..Launch::new(Arc::clone(&flow), parse("{}")) }).await.unwrap()
    };
    let ((first, second), third) = (tokio::join!(launch(), launch()), launch().await);
    assert!(matches!(first.answer, Some(Answer::Reply(_))) && first.is_new != second.is_new && !third.is_new);
    assert_eq!([(second.id, &second.answer), (third.id, &third.answer)], [(first.id, &first.answer); 2]);
}

#[tokio::test(flavor = "multi_thread")]
async fn state_outlasts_runs_and_hosts() {
    let flow = r#"
pipeline: {output: {value: int}}
steps:
  - {type: invoke, service: system.state:Get, input: {key: count, default: 0}}
  - {type: invoke, service: system.state:Set, input: {key: count, value: "${value + 1}"}}
  - {type: invoke, service: system.state:Get, input: {key: count}}
"#;
    let mut rig = Rig::new();
    for expected in [r#"{"value":1}"#, r#"{"value":2}"#] {
        assert_eq!(rig.ending(rig.launch(&rig.deploy("Flow", flow), "{}").await).await, expected);
        rig = rig.restart().await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_interrupted_call_is_made_again_with_its_key_unless_it_is_not_repeatable() {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    for repeatable in [true, false] {
        let (rig, partner) = (Rig::new(), tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap());
        let url = format!("http://{}/${{$$.step.key}}", partner.local_addr().unwrap());
        let call = format!(
            "service: system.http:Get, input: {{url: \"{url}\"}}, output: {{}}, repeatable: {repeatable}"
        );
        let run = rig.launch(&rig.deploy("Flow", &format!("steps: [{{type: invoke, {call}}}]")), "{}").await;
        let next_request = async || {
            let (mut connection, mut start) = (partner.accept().await.unwrap().0, [0; 41]);
            connection.read_exact(&mut start).await.unwrap();
            (start, connection)
        };
        let (first, _unanswered) = next_request().await;

        let rig = rig.restart().await;
        if !repeatable {
            assert_eq!(rig.ending(run).await, "outcomeUnknown");
            continue;
        }
        let (second, mut connection) = next_request().await;
        connection.write_all(b"HTTP/1.1 204 No Content\r\n\r\n").await.unwrap();
        assert_eq!((second, rig.ending(run).await.as_str()), (first, "{}"));
    }
}
