//! What holds for every stream, tried on generated ones. The simulator adds that none hangs.

mod network;
mod oracle;
mod volume;

use std::collections::{BTreeMap, BTreeSet};

use weir_engine::{Ending, StepStatus};
use weir_value::{Text, Value};

use self::network::Network;
use crate::project::Project;
use crate::properties::{Coverage, Evidence};
use crate::sim::{Record, Sim};

const SEEDS: u64 = 1000;

fn for_generated_streams(seeds: u64, records: &[usize], mut test: impl FnMut(&Network, Sim<'_>)) {
    for (seed, &records) in (0..seeds).zip(records.iter().cycle()) {
        let network = Network::new(seed, records);
        let evidence = Evidence(seed, vec![network.flow()]);
        let program = Project::parse(&evidence.1).compile().unwrap();
        test(&network, Sim { seed, ..Sim::new(&program) });
    }
}

#[test]
fn no_control_fires_early_late_or_twice() {
    let mut coverage = Coverage::default();
    for_generated_streams(SEEDS, &[0, 1, 4, 7], |network, sim| {
        let record = sim.run();
        oracle::judge(network, &record);

        let decisions = || record.trace().filter(|step| step.type_name == "control");
        let decides_again =
            decisions().any(|one| decisions().filter(|other| other.place == one.place).count() > 1);
        coverage.note([
            ("a signal", decisions().any(|step| step.status == StepStatus::Succeeded)),
            ("a round without a signal", decisions().any(|step| step.status == StepStatus::Skipped)),
            ("a second round", decides_again),
            ("a Control on a cycle", decides_again && network.controls_on_cycles() > 0),
            ("a cycle", network.all().any(|position| network.is_on_cycle(position))),
            (
                "a timeout",
                record.trace().any(|step| {
                    step.failure.as_ref().is_some_and(|failure| failure.fault().code() == "timeout")
                }),
            ),
            ("a race", network.has_race()),
            ("no race", !network.has_race() && decisions().count() > 1),
        ]);
    });
    coverage.assert_each_reached(SEEDS / 100);
}

#[test]
fn saving_and_loading_after_every_event_changes_nothing_on_either_path() {
    for_generated_streams(SEEDS / 10, &[1, 4], |_, sim| {
        sim.run_with_and_without_reloads();
        sim.in_bulk().run_with_and_without_reloads();
    });
}

#[test]
fn the_fast_path_gives_what_the_plain_one_does() {
    for_generated_streams(SEEDS / 2, &[1, 4, 7], compare_paths);
}

#[test]
fn full_queues_neither_deadlock_nor_change_the_output() {
    for_generated_streams(6, &[5000], compare_paths);
}

fn compare_paths(network: &Network, sim: Sim<'_>) {
    let (fast, plain) = (sim.in_bulk().run(), Sim { tracing: false, ..sim }.run());
    let [fast_keys, plain_keys] = [&fast, &plain].map(keys_of_attempts);
    if !network.has_race() {
        // Timing decides which messages share a batch.
        assert!(network.has_batch() || fast_keys == plain_keys, "the keys differ");
        assert_eq!(Output::of(network, &fast), Output::of(network, &plain));
    }
}

/// No two may be the same.
fn keys_of_attempts(record: &Record) -> BTreeSet<&str> {
    let mut keys = BTreeSet::new();
    for key in record.calls().filter_map(|call| call.input.get("say")?.as_str()) {
        assert!(keys.insert(key), "two messages have the attempt and key {key}");
    }
    keys
}

/// All of a run that the order of work may not change.
#[derive(Debug, PartialEq)]
struct Output {
    counts: Option<Value>,
    has_failed: bool,
    written: BTreeMap<Text, Vec<String>>,
    published: Vec<(Text, usize)>,
}

impl Output {
    fn of(network: &Network, record: &Record) -> Self {
        let Ending::Succeeded(output) = &record.ending else {
            panic!("the run ended as {:?}", record.ending)
        };
        let mut written = BTreeMap::<Text, Vec<String>>::new();
        for call in record.calls() {
            if let Some(records) =
                call.session.as_ref().and_then(|session| crate::sessions::written(&session.order))
            {
                let file = call.input.get("file").unwrap().to_text().unwrap();
                written.entry(file).or_default().extend(records.iter().map(Value::to_string));
            }
        }
        let unordered =
            written.iter_mut().filter(|(file, _)| !network.keeps_order_to(file[1..].parse().unwrap()));
        unordered.for_each(|(_, records)| records.sort());
        Self {
            counts: output.get("counts").cloned(),
            has_failed: output.get("_error").is_some(),
            written,
            published: record.files.iter().map(|(file, records)| (file.clone(), records.len())).collect(),
        }
    }
}
