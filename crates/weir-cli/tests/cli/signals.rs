//! Ctrl-C, once and twice. Log lines tell each test when the run is where it should be.

use std::process::Command;

use crate::folder::{Folder, Running};

fn log(message: &str) -> String {
    format!("{{type: invoke, service: system.utils:Log, input: {{message: {message}}}}}")
}

/// Starts a run that is stuck in `work`, with `cleanup` in its `finally`.
fn stuck(work: &str, cleanup: &str) -> (Folder, Running) {
    let [started, closing, undoing] = ["started", "closing", "undoing"].map(log);
    let folder = Folder::with_flow(&format!(
        "steps:
          - {{type: map, undo: [{undoing}]}}
          - {{type: try, steps: [{started}, {work}], finally: [{closing}, {cleanup}]}}"
    ));
    let mut running = folder.start(&["run", "flow.yaml", "--trace", "trace.jsonl"]);
    running.await_log("started");
    (folder, running)
}

fn send(signal: &str, running: &Running) {
    let kill = format!("kill -{signal} {}", running.child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

#[test]
fn one_signal_cancels_the_run_and_lets_finally_and_undo_finish() {
    for (signal, work) in [
        ("INT", "{type: wait, for: 1h}"),
        ("TERM", "{type: wait, for: 1h}"),
        ("INT", "{type: repeat, while: 'true', steps: []}"),
        ("INT", "{type: map, replace: '${map(range(1e5), a => sum(map(range(1e5), b => b)))}'}"),
    ] {
        let (folder, mut running) = stuck(work, "{type: wait, for: 10}");
        send(signal, &running);
        running.await_log("closing");
        running.await_log("undoing");
        running.finish().assert_error(1, "the run was cancelled");
        assert!(folder.read("trace.jsonl").contains(r#"{"type":"try","status":"cancelled""#));
    }
}

#[test]
fn a_second_signal_ends_it_at_once() {
    let (_folder, mut running) = stuck("{type: wait, for: 1h}", "{type: wait, for: 1h}");
    send("INT", &running);
    running.await_log("closing");
    send("INT", &running);
    let ended = running.finish();
    assert_eq!((ended.status, ended.stderr.as_str()), (Some(130), ""));
}
