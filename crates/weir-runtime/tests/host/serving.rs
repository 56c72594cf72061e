//! Triggers on nodes that share a store, and after their runs have been pruned.

use std::fs;

use weir_runtime::{Deployment, Key, Launch, Serving};
use weir_store::{Query, Store};
use weir_value::{Duration, Value};

use crate::rig::{Rig, parse};

impl Rig {
    async fn serve(&self) -> Serving {
        let root = self.folder.path();
        Serving::start(root.into(), self.host.clone(), Deployment::load(root, None).unwrap()).await
    }

    /// The outputs of the runs that have succeeded, sorted.
    async fn outputs(&self) -> Vec<Value> {
        let mut outputs = Vec::new();
        for run in self.host.runs(Query { limit: 1000, ..Query::default() }).await.unwrap() {
            if let Some(weir_engine::Ending::Succeeded(output)) = self.host.run(run.id).await.unwrap().ending
            {
                outputs.push(output);
            }
        }
        outputs.sort_by_key(Value::to_string);
        outputs
    }

    /// Looks rather than listens, since another node may do the work.
    async fn until_outputs(&self, count: usize) -> Vec<Value> {
        for _ in 0..3000 {
            match self.outputs().await {
                outputs if outputs.len() >= count => return outputs,
                _ => tokio::time::sleep(Duration::from_millis(20)).await,
            }
        }
        panic!("there never were {count} outputs");
    }

    async fn prune(&self) {
        self.store.prune(self.host.now().after(Duration::from_hours(1)), 1000).await.unwrap();
    }

    fn deliver(&self, name: &str, content: &str) {
        fs::create_dir_all(self.path("inbox")).unwrap();
        fs::write(self.path("inbox/.part"), content).unwrap();
        fs::rename(self.path("inbox/.part"), self.path("inbox").join(name)).unwrap();
    }
}

const TICKS: &str = "
triggers: [{type: interval, every: 100, missed: all}]
steps: [{type: map, replace: '${$$.trigger.time}'}]";

const FILES: &str = "
triggers: [{type: folder, path: inbox, stableFor: 0}]
concurrency: {limit: 1, overflow: skip}
steps: [{type: wait, for: 20}, {type: map, replace: '${name} ${size}'}]";

#[tokio::test(flavor = "multi_thread")]
async fn nodes_that_share_a_store_start_one_run_for_each_tick() {
    let first = Rig::new();
    first.deploy("Flow", TICKS);
    let nodes = [first.another_node(), first.another_node(), first];
    let _serving = [nodes[0].serve().await, nodes[1].serve().await, nodes[2].serve().await];
    let outputs = nodes[0].until_outputs(10).await;
    // The latest may have overtaken one that is still under way.
    let ticks: Vec<_> = outputs[..6].iter().map(|tick| tick.to_time().unwrap()).collect();
    assert!(ticks.array_windows().all(|[a, b]| b.since(*a) == Duration::from_millis(100)), "{outputs:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_tick_whose_run_has_been_pruned_starts_no_other() {
    let rig = Rig::new();
    rig.deploy("Flow", TICKS);
    let serving = rig.serve().await;
    let before = rig.until_outputs(3).await;
    drop(serving);
    rig.prune().await;
    let rig = rig.restart().await;
    let _serving = rig.serve().await;
    let after = rig.until_outputs(3).await;
    assert!(before.iter().all(|tick| !after.contains(tick)), "{before:?} {after:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn nodes_that_share_a_store_start_one_run_for_each_file_and_skip_none() {
    let first = Rig::new();
    first.deploy("Flow", FILES);
    let nodes = [first.another_node(), first.another_node(), first];
    ["a", "b", "c"].iter().for_each(|name| nodes[0].deliver(name, ""));
    let _serving = [nodes[0].serve().await, nodes[1].serve().await, nodes[2].serve().await];
    nodes[0].until_outputs(3).await;
    nodes[0].deliver("d", "");
    assert_eq!(nodes[0].until_outputs(4).await, ["a 0", "b 0", "c 0", "d 0"].map(Value::from));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_file_whose_run_has_been_pruned_starts_another_only_if_it_changes_or_comes_back() {
    let rig = Rig::new();
    rig.deploy("Flow", FILES);
    ["stays", "changes", "returns"].iter().for_each(|name| rig.deliver(name, "1"));
    let serving = rig.serve().await;
    rig.until_outputs(3).await;
    drop(serving);
    rig.prune().await;

    let rig = rig.restart().await;
    fs::rename(rig.path("inbox/returns"), rig.path("away")).unwrap();
    rig.deliver("changes", "22");
    let _serving = rig.serve().await;
    rig.until_outputs(1).await;
    fs::rename(rig.path("away"), rig.path("inbox/returns")).unwrap();
    assert_eq!(rig.until_outputs(2).await, ["changes 2", "returns 1"].map(Value::from));
}

#[tokio::test(flavor = "multi_thread")]
#[cfg(unix)]
async fn a_flow_whose_file_cannot_be_read_keeps_its_version_and_is_reported() {
    let rig = Rig::new();
    rig.deploy("Flow", TICKS);
    let before = Deployment::load(rig.folder.path(), None).unwrap();
    fs::remove_file(rig.path("Flow.yaml")).unwrap();
    std::os::unix::fs::symlink("Flow.yaml", rig.path("Flow.yaml")).unwrap();
    let after = Deployment::load(rig.folder.path(), Some(&before)).unwrap();
    assert_eq!(after.flows["Flow"].id(), before.flows["Flow"].id());
    assert!(after.reports[0].diagnostics()[0].message.contains("cannot be read"));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_key_of_a_request_never_stands_for_that_of_another_trigger() {
    let rig = Rig::new();
    let flow = rig.deploy("Flow", "{triggers: [{type: http, path: /in, idempotencyKey: id}], steps: []}");
    for key in [Key::OfTrigger(0), Key::Given("tick 1".into())] {
        let launch = Launch { key, ..Launch::new(flow.clone(), parse(r#"{"id": "tick 1"}"#)) };
        assert!(rig.host.launch(launch).await.unwrap().is_new);
    }
}
