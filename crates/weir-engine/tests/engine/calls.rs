//! What takes a scripted host or several runs to see: keys, chance, and the order of answers.

use std::collections::BTreeSet;

use weir_engine::{Call, Ending, Program};
use weir_value::{Duration, Fault, Value, object};

use crate::project::Project;
use crate::sim::{Answer, Record, Sim, as_asked};

fn program(flows: &[&str]) -> Program {
    Project::parse(flows).compile().unwrap()
}

fn said(record: &Record) -> Vec<String> {
    record.calls().map(|call| call.input.get("say").unwrap().to_text().unwrap().into()).collect()
}

/// Fails the calls at these positions, and answers the others as they ask.
fn failing(positions: &[usize], fault: Fault) -> impl Fn(&Call, usize) -> Answer {
    move |call, earlier| match positions.contains(&earlier) {
        true => Answer { after: Duration::ZERO, result: Err(fault.clone()) },
        false => as_asked(call, earlier),
    }
}

#[test]
fn a_retry_in_a_loop_sends_only_the_failed_item_again_with_the_same_key() {
    let program = program(&[r#"
        steps:
          - type: loop
            in: ${range(10)}
            item: item
            steps: [{type: invoke, service: Call, input: {say: "${item} ${$$.step.key}"}, retry: {count: 3}}]
    "#]);
    let calls = said(&Sim { script: &failing(&[6], Fault::new("http.503", "")), ..Sim::new(&program) }.run());
    assert_eq!(calls.iter().map(|call| &call[..1]).collect::<String>(), "01234566789");
    assert_eq!(calls[6], calls[7]);
}

#[test]
fn every_call_pass_and_undo_has_a_key_of_its_own() {
    let program = program(&[
        r#"
        steps:
          - &both
            type: repeat
            count: 2
            steps:
              - {type: loop, in: [1, 1], item: a, steps: [&inner {type: invoke, service: Inner}, *inner]}
              - {type: loop, in: [1, 1], item: a, concurrency: 2, steps: [*inner]}
          - *both
          - {type: throw, code: stop}
        "#,
        r#"
        name: Inner
        steps:
          - {<<: &call {type: invoke, service: Call, input: {say: "${$$.step.key}"}}, undo: [*call]}
        "#,
    ]);
    let keys = said(&Sim::new(&program).run());
    assert_eq!((keys.len(), BTreeSet::from_iter(&keys).len()), (48, 48));
}

#[test]
fn a_retry_waits_as_long_as_the_error_asks_even_beyond_its_longest_pause() {
    let program = program(&[
        "steps: [{type: invoke, service: Call, retry: {count: 1, initialInterval: 1s, maxInterval: 2s}}]",
    ]);
    for (asked, waited) in [(9000, 9), (10, 1)] {
        let script = failing(&[0], Fault::new("http.429", "").with_data(object! {"retryAfter" => asked}));
        assert_eq!(Sim { script: &script, ..Sim::new(&program) }.run().took, Duration::from_secs(waited));
    }
}

#[test]
fn jitter_shortens_a_pause_by_chance_within_its_share() {
    for (jitter, shortest) in [("true", 500), ("0.1", 900)] {
        let retry = format!("{{count: 1, initialInterval: 1s, jitter: {jitter}}}");
        let program = program(&[&format!("steps: [{{type: throw, code: down, retry: {retry}}}]")]);
        let pause = |seed| Sim { seed, ..Sim::new(&program) }.run().took.as_millis();
        let pauses: BTreeSet<_> = (0..50).map(pause).collect();
        assert!(
            pauses.len() > 25 && pauses.iter().all(|pause| (shortest..=1000).contains(pause)),
            "{pauses:?}"
        );
    }
}

#[test]
fn the_order_of_answers_never_changes_what_a_loop_collects() {
    let program = program(&[r#"
        pipeline: {output: {all: array}}
        steps:
          - type: loop
            in: [a, b, c, d, e, f]
            item: item
            concurrency: 4
            collect: {value: "${said}", into: all}
            steps:
              - {type: invoke, service: Call, input: {say: "${item}"}}
              - {type: exit, from: loop, condition: "item == 'e'"}
    "#]);
    let mut orders = BTreeSet::new();
    for seed in 0..50 {
        let record = Sim { seed, ..Sim::new(&program) }.run();
        let all: Vec<Value> = ["a", "b", "c", "d"].map(Value::from).into();
        assert_eq!(record.ending, Ending::Succeeded(object! {"all" => all}));
        orders.insert(format!("{:?}", record.effects));
    }
    assert!(orders.len() > 5);
}

/// After a crash, calls may finish in another order, and a source may cut its chunks elsewhere.
#[test]
fn the_key_of_a_message_is_its_own_and_owes_nothing_to_timing() {
    let program = program(&[r#"
        steps:
          - type: stream
            components:
              read: {type: invoke, service: Read, input: {records: "${records}", chunk: "${chunk}"}}
              other: {type: invoke, service: Read, input: {records: [&same {way: other, n: 0}, *same, *same], chunk: "${chunk}"}}
              left: {type: map, set: {way: left}}
              right: {type: map, set: {way: right, half: "${1 / n}"}}
              rejected: {type: map, replace: {way: rejected, n: "${value}"}}
              slow: {type: invoke, service: Call, concurrency: 4}
              twice:
                type: parallel
                concurrency: 4
                steps:
                  - {type: sequence, steps: [{type: invoke, service: Call}, {type: emit, value: {of: "${[way, n]}", lap: 1}}]}
                  - {type: sequence, steps: [{type: invoke, service: Call}, {type: script, code: "send({way, n, lap: 1}); send({way, n, lap: 5})"}]}
              tell: {type: invoke, service: Call, concurrency: 3, input: {say: "${[of, way, n, lap]} ${$$.step.key}"}}
              again: {type: map, condition: "lap == 1", set: {lap: 2}}
            wires:
              - read -> left -> slow -> twice -> tell -> again -> tell
              - read -> right -> slow
              - read.error -> rejected
              - right.error -> rejected -> slow
              - other -> slow
    "#]);
    let told = |seed: u64, chunk: u64, is_in_bulk: bool| {
        let mut records: Vec<Value> = (0..6u64).map(|n| object! {"n" => n}).collect();
        records.insert(2, "bad".into());
        let sim = Sim { seed, input: object! {"records" => records, "chunk" => chunk}, ..Sim::new(&program) };
        let record = if is_in_bulk { sim.in_bulk().run() } else { sim.run() };
        let told = record.calls().filter_map(|call| Some(call.input.get("say")?.as_str()?.to_owned()));
        told.collect::<BTreeSet<_>>()
    };
    let first = told(0, 2, false);
    let keys: BTreeSet<_> = first.iter().map(|told| told.rsplit(' ').next()).collect();
    assert_eq!((first.len(), keys.len()), (16 * 5, 16 * 5));
    for seed in 1..12 {
        assert_eq!(told(seed, 1 + seed % 3, seed % 2 == 0), first, "seed {seed}");
    }
}

#[test]
fn a_call_that_could_not_begin_is_not_among_its_own_callers() {
    let record = Sim::new(&program(&["steps: [{type: invoke, service: Main}]"])).run();
    let weir_engine::Ending::Failed(failure) = record.ending else { panic!("the run did not fail") };
    assert_eq!(failure.callers().len(), 1000);
}
