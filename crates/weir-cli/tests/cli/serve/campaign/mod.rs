//! Three nodes under load, while one fault after another hits them and their database.
//!
//! `WEIR_RUNS` and `WEIR_FAULTS` give the size, `WEIR_SEED` chooses the faults, and `WEIR` names another binary.

mod checker;
mod cluster;
mod errands;
mod partner;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use rand::RngExt;
use rand::seq::SliceRandom;
use weir_value::Value;

use self::checker::{Breach, Record, Verdict};
use self::cluster::{Cluster, Harm, NODES};
use self::errands::Errands;
use self::partner::Partner;
use super::crash::{dice, setting};
use super::{PATIENCE, Served, at, column, text};

const KINDS: &[&str] = &["structured", "states", "parallel", "stages", "stream", "limited", "bpel"];
const CLIENTS_OF_A_NODE: usize = 12;
const WITHOUT_FENCING: &str = "CREATE OR REPLACE FUNCTION weir.is_current(stored bigint, given bigint) RETURNS boolean LANGUAGE sql RETURN true";

#[test]
#[ignore = "needs PostgreSQL: run .ci/servers"]
fn faults_under_load_break_no_promise() {
    use Harm::*;
    let deck = [Kill, Freeze, Cut, Stall, Stop, RestartDatabase, PromoteStandby, Kill, Freeze, Cut];
    let (mut plan, mut dice) = (Vec::new(), dice());
    for (number, harm) in deck.into_iter().cycle().take(setting("WEIR_FAULTS", 7) as usize).enumerate() {
        plan.push((harm, number == 1 || dice.random_ratio(1, 5)));
    }
    plan.shuffle(&mut dice);
    let verdict = campaign(KINDS, setting("WEIR_RUNS", 700) as usize, &plan, "");
    assert!(verdict.breaches.is_empty() && verdict.repeats > 0);
}

#[test]
#[ignore = "needs PostgreSQL: run .ci/servers"]
fn the_checker_notices_when_the_fencing_is_off() {
    // A stale write shows only in a run that has not ended when its node thaws, and these are the slow ones.
    let verdict = campaign(&["structured"], 400, &[(Harm::Freeze, true); 2], WITHOUT_FENCING);
    let is_stale_write =
        |breach: &Breach| matches!(breach, Breach::TwoAnswersCounted | Breach::FinishedTwice);
    assert!(verdict.breaches.keys().any(is_stale_write));
}

/// Each harm of the `plan` comes with whether it outlasts a lease. `tampering` is SQL, run at the start.
fn campaign(kinds: &'static [&'static str], jobs: usize, plan: &[(Harm, bool)], tampering: &str) -> Verdict {
    let (errands, mut dice, began) = (Arc::new(Errands::of(kinds)), dice(), Instant::now());
    let mut partner = Partner::start(Arc::clone(&errands));
    let mut cluster = Cluster::start(&partner);
    cluster.database.sql(tampering);
    for node in (0..NODES).cycle().take(NODES * CLIENTS_OF_A_NODE) {
        let (errands, address) = (Arc::clone(&errands), cluster.address_of(node));
        thread::spawn(move || errands.work(address));
    }
    let is_done = |jobs| {
        let books = errands.books();
        books.jobs_made >= jobs && books.open.is_empty()
    };
    errands.allow(kinds.len());
    assert!(comes_true(|| is_done(kinds.len())), "undisturbed jobs do not end: {:?}", errands.books().open);

    let mut faults = Vec::new();
    for (number, &(harm, is_long)) in plan.iter().enumerate() {
        // Each fault comes in the middle of its share of the jobs.
        errands.allow(jobs * (number + 1) / plan.len());
        if !comes_true(|| errands.books().jobs_made >= jobs * (2 * number + 1) / (2 * plan.len())) {
            break;
        }
        faults.push(cluster.inflict(harm, is_long, &mut dice));
        partner.forget_requests();
    }
    let served: Vec<_> = cluster.served().collect();
    _ = comes_true(|| is_done(jobs) && is_at_rest(served[0]));
    errands.close();

    let (runs, calls) = (read_runs(&served), partner.take_calls());
    let endings =
        served.iter().flat_map(|node| node.log()).filter(|line| text(line, "message") == "run ended");
    let logged_endings = endings.map(|line| text(&line, "run")).collect();
    let record = Record { books: &errands.books(), calls, faults, runs, logged_endings };
    let verdict = record.judge();
    report(&record, &verdict, began.elapsed());
    verdict
}

/// If it does not, the checker will say why.
fn comes_true(holds: impl Fn() -> bool) -> bool {
    let began = Instant::now();
    while !holds() && began.elapsed() < PATIENCE {
        sleep(Duration::from_millis(2).max(began.elapsed() / 20));
    }
    holds()
}

fn is_at_rest(node: &Served) -> bool {
    let flows =
        |status| column(&node.get(&format!("/api/v1/runs?status={status}")).expect(200), "runs", "flow");
    ["queued", "running", "waiting"].into_iter().flat_map(flows).all(|flow| flow == "tick")
}

/// Every node is asked for its share.
fn read_runs(nodes: &[&Served]) -> Vec<Value> {
    let (mut ids, mut cursor) = (Vec::new(), Some(String::new()));
    while let Some(page) = cursor.map(|cursor| nodes[0].get(&format!("/api/v1/runs?limit=1000{cursor}"))) {
        let page = page.expect(200);
        let listed = column(&page, "runs", "id").into_iter().zip(column(&page, "runs", "flow"));
        ids.extend(listed.filter(|(_, flow)| flow != "tick" && flow != "blink").map(|(id, _)| id));
        cursor = at(&page, "next").as_str().map(|next| format!("&cursor={next}"));
    }
    thread::scope(|scope| {
        let read = |(node, ids): (&&Served, &[String])| {
            ids.iter().map(|id| node.get(&format!("/api/v1/runs/{id}")).expect(200)).collect::<Vec<_>>()
        };
        let shares = nodes.iter().zip(ids.chunks(ids.len().div_ceil(nodes.len())));
        let readers: Vec<_> = shares.map(|share| scope.spawn(move || read(share))).collect();
        readers.into_iter().flat_map(|reader| reader.join().unwrap()).collect()
    })
}

fn report(record: &Record<'_>, verdict: &Verdict, took: Duration) {
    let mut harms = BTreeMap::<_, usize>::new();
    record.faults.iter().for_each(|fault| *harms.entry(fault.harm).or_default() += 1);
    println!("{} faults in {took:.0?}: {harms:?}", record.faults.len());
    println!(
        "{} runs, {} of them acknowledged; {} calls, of which {} were repeats, {} of those by a thawed node",
        record.runs.len(),
        record.books.accepted.len(),
        record.calls.len(),
        verdict.repeats,
        verdict.stragglers,
    );
    for (breach, cases) in &verdict.breaches {
        println!("{breach:?}: {} times, such as", cases.len());
        cases.iter().step_by(cases.len().div_ceil(5)).for_each(|case| println!("  {case}"));
    }
}
