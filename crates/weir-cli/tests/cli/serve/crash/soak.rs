//! Kills at random moments, under load. `WEIR_KILLS` says how many, and `WEIR_SEED` chooses the moments.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, sleep};
use std::time::Duration;

use rand::RngExt;
use rand::rngs::StdRng;
use weir_value::Value;

use super::super::{Served, at, eventually, parse, serve, text};
use super::load::{Load, SHAPES, shape_of};
use super::partner::{Call, Partner, tickets_in};
use super::{Store, dice, litter, on_both_stores, setting};
use crate::folder::{Folder, files_in};

on_both_stores!(kills_under_load_lose_nothing_and_repeat_only_what_was_not_committed);
fn kills_under_load_lose_nothing_and_repeat_only_what_was_not_committed(store: Store<'_>) {
    let (mut partner, mut load, mut dice) = (Partner::start(), Load::default(), dice());
    let served = Served::start(store.of(partner.project(project())));
    // The first job of each shape is undisturbed, and shows how the others have to come out.
    SHAPES.iter().for_each(|_| load.make_job());
    load.run_errands(served.address()).unwrap();
    load.accepted.values().for_each(|run| _ = served.await_output(run));
    let mut folder = partner.kill(served);

    let kills = setting("WEIR_KILLS", 8);
    for kill in 0..kills {
        folder = match kill % 8 {
            5 => kill_while_starting(folder, &mut dice),
            _ => kill_under_load(folder, &partner, &mut load, &mut dice, kill),
        };
        partner.hear_out();
    }

    let served = Served::start(folder);
    load.run_errands(served.address()).unwrap();
    let runs = check_runs(&served, &load);
    let outputs: String = runs.values().map(Value::to_string).collect();
    let repeats = partner.check_calls(tickets_in(&outputs).chain(load.shown_tickets));
    check_work(&served.folder, &runs, &partner.calls());
    eventually("the last spool to go", || litter(&served.folder, "data/out").is_empty().then_some(()));
    assert!(repeats > 0, "no kill has hit a call");
    println!(
        "{kills} kills, {} runs, {} calls, of which {repeats} were repeats",
        runs.len(),
        partner.count()
    );
}

fn project() -> Folder {
    let row = |n: usize| format!("{{\"n\":{n},\"text\":\"{}\"}}\n", format!("{n:x}, \\\"é\\\" ").repeat(15));
    let folder = Folder::new().with("data/rows.jsonl", (0..400).map(row).collect::<String>());
    files_in("crates/weir-cli/tests/cli/serve/crash/flows", "yaml").iter().fold(folder, |folder, flow| {
        folder.with(flow.file_name().unwrap().to_str().unwrap(), fs::read(flow).unwrap())
    })
}

fn kill_while_starting(folder: Folder, dice: &mut StdRng) -> Folder {
    let mut server = serve(&folder).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    sleep(Duration::from_millis(dice.random_range(0..150)));
    server.kill().and_then(|()| server.wait()).unwrap();
    folder
}

/// The moment is counted in calls, so that a busy machine gets as far as an idle one. Some kills
/// come while the partner answers nothing, and some while the server is stopping.
fn kill_under_load(
    folder: Folder,
    partner: &Partner,
    load: &mut Load,
    dice: &mut StdRng,
    kill: u64,
) -> Folder {
    let (calls, is_over) = (partner.count() + dice.random_range(0..100), AtomicBool::new(false));
    let served = Served::start(folder);
    let address = served.address().to_owned();
    thread::scope(|scope| {
        let client = scope.spawn(|| load.work(&address, &is_over));
        let edited = format!("{}.yaml", SHAPES[dice.random_range(0..SHAPES.len())]);
        served.save(&edited, &(served.folder.read(&edited) + "# another version\n"));
        eventually("the calls", || (partner.count() >= calls || client.is_finished()).then_some(()));
        if kill.is_multiple_of(4) {
            partner.hold("");
        }
        sleep(Duration::from_micros(dice.random_range(0..50_000)));
        assert!(!client.is_finished(), "the server has failed by itself: {}", served.folder.read(".log"));
        is_over.store(true, Ordering::SeqCst);
        if kill % 8 == 3 {
            client.join().unwrap().unwrap();
            served.ask_to_stop();
            sleep(Duration::from_micros(dice.random_range(0..20_000)));
        }
        served.kill()
    })
}

/// Gives the run of each job.
fn check_runs(served: &Served, load: &Load) -> BTreeMap<String, Value> {
    let mut runs = BTreeMap::new();
    for run in served.runs().iter().map(|run| served.await_end(run)) {
        assert_eq!(text(&run, "status"), "succeeded", "{run}");
        assert_eq!(runs.insert(text(&run, "input.job"), run), None, "a job has two runs");
    }
    for (job, run) in &load.accepted {
        assert_eq!(runs.get(job).map(|run| text(run, "id")).as_ref(), Some(run), "{job} is lost");
    }
    for (job, run) in &load.endings {
        assert_eq!(runs[job], *run, "{job} has changed since its end");
    }
    let mut ended = BTreeSet::new();
    for line in served.log() {
        assert_ne!(text(&line, "level"), "error", "{line}");
        assert!(text(&line, "message") != "run ended" || ended.insert(text(&line, "run")), "twice: {line}");
    }
    runs
}

/// Each job has made the calls, given the output and written the bytes of the undisturbed one.
fn check_work(folder: &Folder, runs: &BTreeMap<String, Value>, calls: &[Call]) {
    let work = |job: &str| {
        let names: BTreeSet<_> = calls.iter().filter(|call| call.job == job).map(|call| &call.name).collect();
        let output = at(&runs[job], "output").to_string();
        let named = tickets_in(&output).fold(output.clone(), |output, ticket| {
            assert_eq!(calls[ticket].job, job);
            output.replace(&format!("<<{ticket}>>"), &calls[ticket].name)
        });
        (names, parse(&named))
    };
    let file = |job: &str, kind: &str| fs::read(folder.path(&format!("data/out/{job}.{kind}"))).ok();
    for (number, shape) in SHAPES.into_iter().enumerate() {
        let calm = format!("{shape}-{number}");
        for job in runs.keys().filter(|job| shape_of(job) == shape) {
            assert_eq!(work(job), work(&calm), "{job}");
            for kind in ["jsonl", "csv", "csv.gz", "copy", "moved"] {
                assert!(file(job, kind) == file(&calm, kind), "{job}.{kind} differs");
            }
        }
    }
    assert!(file("stream-4", "jsonl") == Some(folder.read("data/rows.jsonl").into()));
}
