//! What a run does when the store or the disk lets it down.

use weir_runtime::{Addressee, Refusal};
use weir_store::{Posted, Store};

use crate::rig::Rig;

#[tokio::test(flavor = "multi_thread")]
async fn a_damaged_signal_ends_its_run_which_then_waits_under_no_key() {
    let rig = Rig::new();
    let flow = "steps: [{type: pick, choices: [{signal: go}, {signal: other, key: k}]}]";
    let run = rig.launch(&rig.deploy("Flow", flow), "{}").await;
    rig.until_waiting(run).await;
    let post = |to, name: &str| rig.store.post(to, Some(name.into()), vec![0xc1], rig.host.now());
    post(Addressee::Run(run), "go").await.unwrap();
    assert_eq!(rig.ending(run).await, "brokenOff");
    assert_eq!(post(Addressee::Key("k".into()), "other").await.unwrap(), Posted::Kept);
    assert!(matches!(rig.host.retry(run, None).await, Err(Refusal::Conflict(_))));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_spool_that_cannot_be_flushed_ends_its_run() {
    let rig = Rig::new();
    let flow = "
steps:
  - type: stream
    components:
      one: {type: emit, value: {n: 1}}
      write: {type: invoke, service: system.file:WriteRecords, input: {path: out/rows.jsonl}}
      sabotage:
        type: sequence
        steps:
          - {type: invoke, service: system.file:Move, input: {from: out, to: away}}
          - {type: sequence, checkpoint: true, steps: []}
    wires: [one -> write -> sabotage]";
    let run = rig.launch(&rig.deploy("Flow", flow), "{}").await;
    assert_eq!(rig.ending(run).await, "brokenOff");
}
