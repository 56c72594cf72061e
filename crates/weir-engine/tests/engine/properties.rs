//! What holds for every flow, tried on generated ones. The simulator adds that none hangs or leaks a call.

use std::collections::BTreeMap;

use weir_engine::{Call, Effect, Ending, Signal};
use weir_value::{Duration, Fault, text};

use crate::dice::Dice;
use crate::generator;
use crate::project::Project;
use crate::sim::{Answer, Record, Sim, as_asked};

const SEEDS: u64 = 1500;

/// Shows the flows of a seed if the test fails.
pub(crate) struct Evidence(pub u64, pub Vec<String>);

impl Drop for Evidence {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("seed {}:\n{}", self.0, self.1.join("\n"));
        }
    }
}

/// How many runs reached each situation that a generator must reach.
#[derive(Default)]
pub(crate) struct Coverage(BTreeMap<&'static str, u64>);

impl Coverage {
    pub(crate) fn note(&mut self, situations: impl IntoIterator<Item = (&'static str, bool)>) {
        for (situation, is_reached) in situations {
            *self.0.entry(situation).or_default() += u64::from(is_reached);
        }
    }

    pub(crate) fn assert_each_reached(mut self, times: u64) {
        self.0.retain(|_, runs| *runs < times);
        assert!(self.0.is_empty(), "too few generated runs reach {:?}", self.0);
    }
}

fn for_generated_flows(seeds: u64, mut test: impl FnMut(Sim<'_>)) {
    for seed in 0..seeds {
        let evidence = Evidence(seed, generator::flows(seed));
        let program = Project::parse(&evidence.1).compile().unwrap();
        let script = |call: &Call, earlier: usize| {
            let mut dice = Dice(seed << 32 | earlier as u64);
            let after = Duration::from_millis(dice.pick(&[0, 5, 5, 10, 30]));
            match dice.one_in(6) {
                true => Answer { after, result: Err(Fault::new(dice.pick(&["http.503", "declined"]), "no")) },
                false => Answer { after, ..as_asked(call, earlier) },
            }
        };
        let mut dice = Dice(!seed);
        let cancel_at = dice.one_in(3).then(|| Duration::from_millis(dice.below(40) as u64));
        let signal = |at: u64| {
            let signal = Signal::new(dice.pick(&["go", "stop"]), at.into());
            let signal = Signal { request: Some(text!("r{at}")), ..signal };
            (Duration::from_millis(at), signal)
        };
        let (signals, is_durable) = ([0, 7, 20].map(signal).into(), seed % 2 == 0);
        test(Sim { script: &script, seed, cancel_at, signals, is_durable, ..Sim::new(&program) });
    }
}

#[test]
fn saving_and_loading_after_every_event_changes_neither_outcome_nor_effects() {
    let mut coverage = Coverage::default();
    for_generated_flows(SEEDS, |sim| coverage.note(situations(&sim.run_with_and_without_reloads())));
    coverage.assert_each_reached(SEEDS / 100);
}

/// What the generator must reach, and whether this run did.
fn situations(record: &Record) -> Vec<(&'static str, bool)> {
    let has_effect = |test: fn(&Effect) -> bool| record.effects.iter().any(|(_, effect)| test(effect));
    let ran_in = |part| record.trace().any(|step| step.place.path.contains(part));
    let mut failures = record.trace().filter_map(|step| step.failure.as_ref());
    let mut situations = vec![
        ("success", matches!(record.ending, Ending::Succeeded(_))),
        ("failure", matches!(record.ending, Ending::Failed(_))),
        ("cancellation", record.ending == Ending::Cancelled),
        ("an undo after a cancellation", record.ending == Ending::Cancelled && ran_in("undo[")),
        ("an undo", ran_in("undo[")),
        ("a handler", ran_in("catch")),
        ("an event", ran_in("events[")),
        ("a cancelled scope", ran_in("onCancel[")),
        ("a finally", ran_in("finally[")),
        ("a timeout", failures.any(|failure| failure.fault().message().contains("took longer"))),
        ("a call from a called flow", record.calls().any(|call| call.flow != "Flow0")),
        ("a cancelled call", has_effect(|effect| matches!(effect, Effect::CancelCall(_)))),
        ("a failed cleanup", has_effect(|effect| matches!(effect, Effect::ReportCleanupFailure(_)))),
    ];
    let types = weir_model::step::TYPES.iter();
    situations.extend(types.map(|(name, _)| (*name, record.trace().any(|step| step.type_name == *name))));
    situations
}

#[test]
fn tracing_changes_nothing_else() {
    for_generated_flows(SEEDS / 5, |sim| {
        let sim = Sim { is_durable: false, ..sim };
        let mut traced = sim.run();
        traced.effects.retain(|(_, effect)| !matches!(effect, Effect::Trace(_)));
        assert_eq!(traced, Sim { tracing: false, ..sim }.run());
    });
}
