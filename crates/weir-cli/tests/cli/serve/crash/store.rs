//! Size: of the store, of a value and of a run.

use super::super::{Served, eventually, text};
use crate::folder::Folder;

const MB: u64 = 1 << 20;

#[test]
fn the_store_levels_off_under_load_and_shrinks_while_serving_and_unfinished_runs_stay() {
    let flow =
        "{pipeline: {output: {waits: boolean}}, steps: [{type: receive, signal: go, condition: waits}]}";
    let served = Served::start(Folder::with_flow(flow).with("weir.yaml", "retention: 100ms"));
    let size = |name: &str| served.folder.path(".weir").join(name).metadata().unwrap().len();
    let start = |waits: bool| {
        served.start_run("flow", &format!(r#"{{"waits":{waits},"load":"{}"}}"#, "x".repeat(MB as usize / 8)))
    };
    let unfinished = served.start_run("flow", r#"{"waits": true}"#);
    let await_pruning =
        || eventually("the pruning", || (served.runs() == [unfinished.as_str()]).then_some(()));
    for _ in 0..12 {
        (0..4).for_each(|_| _ = start(false));
        assert!(size("store.db") < 2 * MB && size("store.db-wal") < 8 * MB);
        await_pruning();
    }

    let burst: Vec<_> = (0..20).map(|_| start(true)).collect();
    start(false);
    eventually("the store to grow", || (size("store.db") > 2 * MB).then_some(()));
    burst.iter().for_each(|run| served.signal(run, ""));
    await_pruning();
    eventually("the store to shrink", || (size("store.db") < MB).then_some(()));
    served.await_status(&unfinished, "waiting");
}

#[test]
fn a_value_over_a_limit_fails_its_own_step_alone() {
    let served = Served::flow(
        "
steps:
  - {type: receive, signal: go, into: times}
  - type: try
    steps: [{name: grow, type: map, set: {text: \"${repeat('ab', times)}\"}}]
    catch: [{type: map, set: {error: '${$$.error}'}}]",
    );
    let [large, small] = ["", ""].map(|input| served.start_run("flow", input));
    served.signal(&large, "100000000");
    served.signal(&small, "2");
    let output = served.await_output(&large);
    assert_eq!([text(&output, "error.code"), text(&output, "error.step")], ["tooLarge", "grow"]);
    let message = text(&output, "error.message");
    assert!(message.contains("200000000") && message.contains("128 MiB"), "{message}");
    assert_eq!(text(&served.await_output(&small), "text"), "abab");
}

/// The cost is taken to be the bytes that the server writes, which other work on the machine cannot change.
#[test]
#[cfg(target_os = "linux")]
fn the_last_passes_of_a_long_durable_loop_cost_what_the_first_did() {
    let mut served = Served::flow(
        "
pipeline: {output: {passes: number, last: number}}
steps:
  - {type: map, set: {seen: []}}
  - type: loop
    in: [21, 19979, 20000, 20000, 20000, 19979, 21]
    item: passes
    steps:
      - type: repeat
        condition: passes == 21
        count: ${passes}
        steps:
          - &grow {type: map, set: {seen: '${append(seen, len(seen))}'}}
          - &tell {type: invoke, service: system.utils:Log, input: {message: 'pass ${len(seen)}.'}}
          - {type: receive, signal: go}
      - {type: repeat, condition: passes > 21, count: '${passes}', steps: [*grow]}
      - *tell
  - {type: map, set: {passes: '${len(seen)}', last: '${seen[99999]}'}}",
    );
    let (run, mut costs) = (served.start_run("flow", ""), Vec::new());
    for first in [1, 99_980] {
        for pass in (20_000..first).step_by(20_000).chain([first]) {
            served.await_log(&format!("pass {pass}."));
        }
        served = served.restart();
        served.await_status(&run, "waiting");
        let before = served.bytes_written();
        for next in first + 1..=first + 20 {
            served.signal(&run, "");
            served.await_log(&format!("pass {next}."));
        }
        costs.push(served.bytes_written() - before);
        served.signal(&run, "");
    }
    assert!(costs[1] < 3 * costs[0], "{costs:?}");
    assert_eq!(served.await_output(&run).to_string(), r#"{"passes":100000,"last":99999}"#);
}

#[cfg(target_os = "linux")]
impl Served {
    fn bytes_written(&self) -> u64 {
        let counts = std::fs::read_to_string(format!("/proc/{}/io", self.process.0.id())).unwrap();
        counts.lines().find_map(|line| line.strip_prefix("wchar: ")).unwrap().parse().unwrap()
    }
}
