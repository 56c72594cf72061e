//! A flow's `concurrency`.

use std::sync::Arc;

use weir_runtime::{Launch, Refusal, Until};
use weir_store::Status;

use crate::rig::{Rig, log, parse};

#[tokio::test(flavor = "multi_thread")]
async fn runs_of_one_key_take_turns_in_order_across_a_restart() {
    let rig = Rig::new();
    let steps = format!("steps: [{}, {{type: receive, signal: go}}]", log("${n}"));
    let flow = rig.deploy("Flow", &format!("concurrency: {{key: \"${{shop}}\", limit: 1}}\n{steps}"));
    let mut runs = Vec::new();
    for (n, shop) in ["a", "a", "a", "a", "b"].iter().enumerate() {
        runs.push(rig.launch(&flow, &format!(r#"{{"n":{n},"shop":"{shop}"}}"#)).await);
    }
    rig.until_waiting(runs[0]).await;
    rig.until_waiting(runs[4]).await;

    let rig = rig.restart().await;
    rig.host.cancel(runs[2]).await.unwrap();
    assert_eq!(rig.ending(runs[2]).await, "cancelled");
    rig.signal(runs[3], "null").await;
    rig.signal(runs[1], "null").await;
    assert_eq!(rig.status(runs[1]).await, Status::Queued);
    rig.signal(runs[0], "null").await;
    rig.ending(runs[3]).await;
    assert_eq!(rig.logged(), "1 3");
}

#[tokio::test(flavor = "multi_thread")]
async fn further_runs_can_be_skipped_whether_or_not_they_are_durable() {
    for durable in [true, false] {
        let rig = Rig::new();
        let flow = format!(
            "durable: {durable}\nconcurrency: {{limit: 1, overflow: skip}}\nsteps: [{{type: wait, for: 9d}}]"
        );
        let flow = rig.deploy("Flow", &flow);
        rig.launch(&flow, "{}").await;
        assert!(matches!(rig.host.launch(Launch::new(flow, parse("{}"))).await, Err(Refusal::Skipped)));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn runs_that_are_not_durable_queue_in_memory() {
    let rig = Rig::new();
    let steps = format!("steps: [{}, {{type: wait, for: 2}}, {}]", log("in${n}"), log("out${n}"));
    let flow = rig.deploy("Flow", &format!("durable: false\nconcurrency: {{limit: 1}}\n{steps}"));
    for (n, until) in [Until::Recorded, Until::Recorded, Until::Ended].into_iter().enumerate() {
        let launch = Launch::new(Arc::clone(&flow), parse(&format!(r#"{{"n":{n}}}"#)));
        let id = rig.host.launch(Launch { until, ..launch }).await.unwrap().id;
        assert!(matches!(rig.host.run(id).await, Err(Refusal::NoSuchRun)));
    }
    assert_eq!(rig.logged(), "in0 out0 in1 out1 in2 out2");
}
