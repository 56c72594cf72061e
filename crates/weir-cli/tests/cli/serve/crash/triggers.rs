//! Schedules and watched folders, across kills and edits.

use std::fs;
use std::io::Write;
use std::time::Duration;

use super::super::{Served, at, eventually, text};
use super::partner::Partner;
use super::{Store, on_both_stores};
use crate::folder::Folder;

/// In milliseconds, for each run so far.
pub(super) fn ticks(served: &Served) -> Vec<i64> {
    let tick = |run: &String| at(&served.await_output(run), "tick").to_time().unwrap().as_micros() / 1000;
    served.runs().iter().map(tick).collect()
}

pub(super) fn ticking(trigger: &str, word: &str) -> String {
    format!(
        "{{triggers: [{trigger}], steps: [{{type: map, set: {{tick: '${{$$.trigger.time}}', word: {word}}}}}]}}"
    )
}

pub(super) fn await_more_runs(served: &Served, more: usize) {
    let enough = served.runs().len() + more;
    eventually("more ticks", || (served.runs().len() >= enough).then_some(()));
}

#[test]
fn each_tick_starts_one_run_across_kills_and_missed_ones_follow_their_rule() {
    for missed in ["all", "latest", "skip"] {
        let mut served =
            Served::flow(&ticking(&format!("{{type: interval, every: 100, missed: {missed}}}"), "v1"));
        for down in [0, 400] {
            await_more_runs(&served, 2);
            let folder = served.kill();
            std::thread::sleep(Duration::from_millis(down));
            served = Served::start(folder);
        }
        await_more_runs(&served, 6);
        let ticks = ticks(&served);
        assert!(
            ticks.is_sorted_by(|a, b| a < b) && ticks.iter().all(|tick| tick % 100 == 0),
            "{missed}: {ticks:?}"
        );
        let has_gap = ticks.array_windows().any(|[a, b]| b - a > 100);
        assert_eq!(has_gap, missed != "all", "{missed}: {ticks:?}");
    }
}

on_both_stores!(an_edit_takes_effect_at_the_next_tick_and_a_broken_one_changes_nothing);
fn an_edit_takes_effect_at_the_next_tick_and_a_broken_one_changes_nothing(store: Store<'_>) {
    let trigger = "{type: interval, every: 100}";
    let served = Served::start(store.of(Folder::with_flow(&ticking(trigger, "v1"))));
    let word = |run: &String| text(&served.await_output(run), "word");
    await_more_runs(&served, 1);
    served.save("flow.yaml", &ticking(trigger, "v2"));
    eventually("the new version", || served.runs().last().map(word).filter(|word| word == "v2"));
    served.save("flow.yaml", &ticking("{type: interval, evrey: 100}", "v3"));
    served.await_log("evrey");
    await_more_runs(&served, 2);

    let mut words: Vec<_> = served.runs().iter().map(word).collect();
    words.dedup();
    assert_eq!(words, ["v1", "v2"]);
    let ticks = ticks(&served);
    assert!(ticks.array_windows().all(|[a, b]| b - a == 100), "{ticks:?}");
}

#[test]
fn a_cron_trigger_of_a_flow_that_is_not_durable_starts_runs_and_records_none() {
    let served = Served::flow(
        "
durable: false
triggers: [{type: cron, schedule: '* * * * * *', zone: Europe/Berlin, input: {who: ada}}]
steps: [{type: invoke, service: system.utils:Log, input: {message: 'a ${$$.trigger.type} for ${who}'}}]",
    );
    served.await_log("a cron for ada");
    assert!(served.runs().is_empty());
}

const LOAD: &str = "
triggers: [{type: folder, path: inbox, pattern: '*.csv', marker: .done}]
steps:
  - {type: invoke, service: system.file:ReadRecords, input: {path: '${path}'}}
  - {type: invoke, service: Ask, input: {call: '${name} ${len(records)}'}}
  - {type: invoke, service: system.file:Move, input: {from: '${path}', to: 'archive/${name}'}}
";

#[test]
fn a_growing_file_waits_and_a_kill_before_its_archiving_starts_no_second_run() {
    let mut partner = Partner::start();
    let served = Served::start(partner.project(Folder::with_flow(LOAD).with("data/inbox/a.csv", "n\n1\n")));
    let deliver = |served: &Served, name: &str| {
        served.save(&format!("data/inbox/{name}.csv"), "n\n");
        served.save(&format!("data/inbox/{name}.done"), "");
        eventually(name, || served.folder.path(&format!("data/archive/{name}.csv")).exists().then_some(()));
    };
    deliver(&served, "b");
    partner.hold("a.csv");
    let mut growing = fs::File::options().append(true).open(served.folder.path("data/inbox/a.csv")).unwrap();
    growing.write_all(b"2\n").unwrap();
    served.save("data/inbox/a.done", "");

    let served = partner.interrupt(served, Some("a.csv"));
    deliver(&served, "c");
    let served = partner.interrupt(served, None);
    let runs = served.runs();
    let names: Vec<_> = runs.iter().map(|run| text(&served.await_output(run), "name")).collect();
    assert_eq!(names, ["b.csv", "a.csv", "c.csv"]);
    assert_eq!(served.folder.read("data/archive/a.csv"), "n\n1\n2\n");
    assert_eq!(partner.calls().len() - partner.check_calls([]), 3);
    assert!(partner.names().contains(&"a.csv 2".into()));
}

#[test]
fn a_folder_outside_those_of_the_flows_is_not_watched_and_the_log_says_so() {
    let served = Served::flow("{triggers: [{type: folder, path: ../elsewhere}], steps: []}");
    assert!(text(&served.await_log("cannot use `../elsewhere`"), "message").contains("not within"));
    assert!(!served.folder.path("elsewhere").exists());
}
