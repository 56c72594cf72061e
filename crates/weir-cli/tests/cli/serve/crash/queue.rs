//! `concurrency`, under kills and cancellations.

use std::collections::BTreeSet;

use rand::RngExt;

use super::super::{Served, eventually, text};
use super::partner::Partner;
use super::{Store, dice, on_both_stores};
use crate::folder::Folder;

const RUNS: usize = 30;
const FLOW: &str = "
concurrency: {key: '${job % 2}', limit: 2}
steps:
  - type: try
    steps: [{type: invoke, service: Ask, input: {call: enter}}, {type: receive, signal: go}]
    finally: [{type: invoke, service: Ask, input: {call: leave}}]
";

on_both_stores!(a_limit_holds_and_its_queue_empties_in_order_under_kills_and_cancellations);
fn a_limit_holds_and_its_queue_empties_in_order_under_kills_and_cancellations(store: Store<'_>) {
    let (mut partner, mut dice) = (Partner::start(), dice());
    let mut served = Served::start(store.of(partner.project(Folder::with_flow(FLOW))));
    let runs: Vec<_> =
        (0..RUNS).map(|job| served.start_run("flow", &format!(r#"{{"job":"{job}"}}"#))).collect();
    let (mut untold, mut cancelled) = (Vec::from_iter(0..RUNS), BTreeSet::new());
    while !untold.is_empty() {
        let job = untold.remove(dice.random_range(0..untold.len().min(8)));
        if dice.random_ratio(1, 3) {
            served.post(&format!("/api/v1/runs/{}/cancel", runs[job]), "").expect(202);
            cancelled.insert(job);
        } else {
            served.signal(&runs[job], "");
        }
        if dice.random_ratio(1, 5) {
            served = Served::start(partner.kill(served));
        }
    }
    for (job, run) in runs.iter().enumerate() {
        let expected = if cancelled.contains(&job) { "cancelled" } else { "succeeded" };
        assert_eq!(text(&served.await_end(run), "status"), expected, "job {job}");
    }

    let calls: Vec<(usize, String)> =
        partner.calls().into_iter().map(|call| (call.job.parse().unwrap(), call.name)).collect();
    let mut to_leave: BTreeSet<_> = calls.iter().map(|&(job, _)| job).collect();
    for (job, name) in &calls {
        let ahead = to_leave.range(..job).filter(|other| *other % 2 == job % 2).count();
        assert!(ahead < 2, "job {job} has begun with {ahead} ahead of it: {calls:?}");
        if name == "leave" {
            to_leave.remove(job);
        }
    }
    assert_eq!(to_leave, BTreeSet::new());
    partner.check_calls([]);

    let newcomers =
        ["100", "102", "104"].map(|job| served.start_run("flow", &format!(r#"{{"job":"{job}"}}"#)));
    let status = |run: &String| text(&served.get(&format!("/api/v1/runs/{run}")).expect(200), "status");
    eventually("both seats", || {
        (newcomers.each_ref().map(status) == ["waiting", "waiting", "queued"]).then_some(())
    });
}
