//! Kills at chosen moments of streams.

use std::fs;

use super::super::{Served, at, eventually, parse, text};
use super::litter;
use super::partner::Partner;
use crate::folder::Folder;

/// Is committed just before each of its calls.
const COPY: &str = "
steps:
  - type: stream
    components:
      read: {type: invoke, service: system.file:ReadRecords, input: {path: rows.csv}}
      work:
        type: sequence
        condition: n < 300
        steps:
          - type: sequence
            condition: n % 50 == 0
            steps:
              - {type: sequence, checkpoint: true, steps: []}
              - {type: invoke, service: Ask, input: {call: 'row ${n}.'}, output: {}}
      lines: {type: invoke, service: system.file:WriteRecords, input: {path: '${$$.parent.to}/rows.jsonl'}}
      table: {type: invoke, service: system.file:WriteRecords, input: {path: '${$$.parent.to}/rows.csv'}}
      packed: {type: invoke, service: system.file:WriteRecords, input: {path: '${$$.parent.to}/rows.jsonl.gz'}}
      parts: {type: invoke, service: system.file:WriteRecords, input: {path: '${$$.parent.to}/${floor(n / 70)}.json'}}
    wires: [read -> work -> lines, work -> table, work -> packed, work -> parts]
";

fn rows(count: usize, width: usize) -> String {
    (0..count).fold("n,text\n".into(), |rows, n| rows + &format!("{n},{n:é>width$}\n"))
}

/// With a run that is held in the middle of its file.
fn copying(rows: &str) -> (Partner, Served, String) {
    let partner = Partner::start();
    let served = Served::start(partner.project(Folder::with_flow(COPY).with("data/rows.csv", rows)));
    partner.hold("row 100.");
    let run = served.start_run("flow", r#"{"to": "out"}"#);
    partner.await_held();
    eventually("a spool", || {
        (served.folder.path("data/out").exists() && !litter(&served.folder, "data/out").is_empty())
            .then_some(())
    });
    (partner, served, run)
}

fn files(served: &Served, folder: &str) -> Vec<(String, Vec<u8>)> {
    let read = |entry: fs::DirEntry| {
        (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap_or_default())
    };
    let mut files: Vec<_> =
        fs::read_dir(served.folder.path(folder)).unwrap().map(|entry| read(entry.unwrap())).collect();
    files.sort();
    files
}

#[test]
fn a_stream_that_is_killed_in_the_middle_writes_the_same_bytes_and_goes_on_from_its_checkpoint() {
    let (mut partner, served, run) = copying(&rows(300, 200));
    let served = partner.interrupt(served, Some("row 250."));
    let served = partner.interrupt(served, None);
    served.await_output(&run);
    assert_eq!(partner.names(), [0, 50, 100, 100, 150, 200, 250, 250].map(|n| format!("row {n}.")));
    partner.check_calls([]);

    served.await_output(&served.start_run("flow", r#"{"to": "calm"}"#));
    for folder in ["data/out", "data/calm"] {
        eventually("the spools to go", || litter(&served.folder, folder).is_empty().then_some(()));
    }
    assert_eq!(files(&served, "data/out").len(), 8);
    assert!(files(&served, "data/out") == files(&served, "data/calm"));
}

#[test]
fn a_stream_that_is_cancelled_after_a_kill_leaves_nothing() {
    let (mut partner, served, run) = copying(&rows(300, 200));
    let served = partner.interrupt(served, Some("row"));
    served.post(&format!("/api/v1/runs/{run}/cancel"), "").expect(202);
    served.await_status(&run, "cancelled");
    eventually("the spools to go", || files(&served, "data/out").is_empty().then_some(()));
}

#[test]
fn a_source_that_has_changed_during_a_crash_fails_the_stream_which_leaves_nothing() {
    // It has to be longer than what a checkpoint may hold of it.
    let tail = format!("300,{}\n", "x".repeat(50_000)).repeat(250);
    let (mut partner, served, run) = copying(&(rows(300, 1) + &tail));
    let served = Served::start(partner.kill(served).with("data/rows.csv", rows(1, 1)));
    assert_eq!(text(&served.await_end(&run), "error.code"), "file.changed");
    eventually("the spools to go", || files(&served, "data/out").is_empty().then_some(()));
}

const BARRIER: &str = "
pipeline: {output: {counts: object}}
steps:
  - type: stream
    into: counts
    components:
      read: {type: invoke, service: system.file:ReadRecords, input: {path: rows.csv}}
      few: {type: map, condition: n % 25000 == 0}
      twice: {type: loop, in: [a, b], item: copy, steps: [{type: emit, value: {name: '${n}${copy}'}}]}
      slow:
        type: sequence
        retry: {count: 1, initialInterval: 30}
        steps:
          - {type: throw, code: busy, condition: $$.step.attempt == 1}
          - {type: invoke, service: Ask, input: {call: 'row ${name}'}}
      drained: {type: control, constraint: complete, timeout: TIMEOUT}
      tell: {type: invoke, service: Ask, input: {call: 'drained ${counts.read.out} ${counts.slow.out ?? 0}'}}
    wires: [read -> few -> twice -> slow -> drained -> tell]
";

#[test]
fn a_control_signals_once_and_after_the_last_message_across_kills() {
    for (messages, timeout, held, calls) in [
        (0, "0", None, 0),
        (0, "200", None, 0),
        (1, "0", Some("row 0b"), 2),
        (1, "1", Some("row 0a"), 2),
        (100_000, "1", Some("row 25000b"), 8),
    ] {
        let mut partner = Partner::start();
        let folder =
            Folder::with_flow(&BARRIER.replace("TIMEOUT", timeout)).with("data/rows.csv", rows(messages, 1));
        let mut served = Served::start(partner.project(folder));
        partner.hold(held.unwrap_or("drained"));
        let run = served.start_run("flow", "");
        if held.is_some() {
            served = partner.interrupt(served, Some("drained"));
        }
        let output = partner.interrupt(served, None).await_output(&run);
        assert_eq!(*at(&output, "counts.tell"), parse(r#"{"in": 1, "out": 1, "errors": 0}"#));
        let (names, signal) = (partner.names(), format!("drained {messages} {calls}"));
        let from_the_signal_on: Vec<_> = names.iter().skip_while(|name| name.starts_with("row")).collect();
        assert_eq!(from_the_signal_on, [&signal, &signal]);
        assert_eq!(names.len() - partner.check_calls([]), calls + 1);
    }
}

#[test]
fn a_stream_that_moves_files_gets_over_those_that_it_moved_before_a_kill() {
    let flow = "
steps:
  - type: stream
    components:
      each: {type: loop, in: [a, b, c], item: name, steps: [{type: emit, value: {name: '${name}'}}]}
      move: {type: invoke, service: system.file:Move, input: {from: '${name}', to: 'done/${name}'}}
      tell: {type: invoke, service: Ask, input: {call: '${name}'}}
    wires: [each -> move -> tell]";
    let mut partner = Partner::start();
    let folder = Folder::with_flow(flow).with("data/a", "1").with("data/b", "2").with("data/c", "3");
    let served = Served::start(partner.project(folder));
    partner.hold("c");
    let run = served.start_run("flow", "");
    let served = partner.interrupt(served, None);
    served.await_output(&run);
    assert_eq!(["a", "b", "c"].map(|name| served.folder.read(&format!("data/done/{name}"))), ["1", "2", "3"]);
}
