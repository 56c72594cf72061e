//! Stores that earlier versions wrote, with unfinished runs of every shape, must still be finished.
//!
//! A new format adds a file to `stores/`, which `WEIR_WRITE_STORE=FILE` has this test write.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use weir_store::{Query, Sqlite};

use crate::rig::Rig;

/// Each waits for `go` somewhere inside, and ends with the same output.
const SHAPES: [(&str, &str); 6] = [
    (
        "Steps",
        "{type: try, finally: [], steps: [{type: loop, in: [1], item: n, timeout: 90000d, steps: [WAIT]}]}",
    ),
    (
        "Repeat",
        "{type: map, set: {a: 1}, undo: []}, {type: repeat, count: 1, retry: {count: 1}, steps: [WAIT]}",
    ),
    ("States", "{type: states, start: A, states: {A: {next: B}, B: {steps: [WAIT]}}}"),
    (
        "Parallel",
        "{type: parallel, links: [{from: a, to: b}], steps: [{name: a, type: scope, steps: [WAIT]}, {name: b, type: wait, for: 0}]}",
    ),
    (
        "Stages",
        "{type: stages, levels: [[{steps: []}], [{condition: 'false', steps: []}, {else: true, steps: [WAIT]}]]}",
    ),
    (
        "Stream",
        "{type: scope, variables: {shared: null}, steps: [
           {type: stream, wires: [a -> done -> b], components: {
              a: WAIT, done: {type: control, constraint: success}, b: {type: map, set: {shared: 7}}}},
           {type: map, set: {got: \"${shared}\"}}]}",
    ),
];

async fn write_store(path: &Path) {
    let rig = Rig::new();
    for (name, steps) in SHAPES {
        let steps = steps.replace("WAIT", "{type: receive, signal: go, into: got}");
        let flow = format!(
            "pipeline: {{output: {{got: int, rows: int}}}}\nsteps: [{{type: map, set: {{large: \"${{range(1000)}}\"}}}}, {steps}, {{type: map, set: {{rows: \"${{len(large)}}\"}}}}]"
        );
        let version = rig.deploy(name, &flow);
        rig.until_waiting(rig.launch(&version, "{}").await).await;
    }
    Sqlite::backup(&rig.stop().await.path().join("weir.db"), path).unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn the_runs_in_every_kept_store_go_on() {
    let stores = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/host/stores");
    if let Some(name) = std::env::var_os("WEIR_WRITE_STORE") {
        write_store(&stores.join(name)).await;
    }
    for store in fs::read_dir(stores).unwrap() {
        let folder = tempfile::tempdir().unwrap();
        fs::copy(store.unwrap().path(), folder.path().join("weir.db")).unwrap();
        let rig = Rig::in_folder(Arc::new(folder));
        let runs = rig.host.runs(Query { limit: 100, ..Query::default() }).await.unwrap();
        assert_eq!(runs.iter().filter(|run| !run.status.has_ended()).count(), SHAPES.len());
        for run in runs {
            rig.signal(run.id, "7").await;
            assert_eq!(rig.ending(run.id).await, r#"{"got":7,"rows":1000}"#, "{}", run.flow);
        }
    }
}
