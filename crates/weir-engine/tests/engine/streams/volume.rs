//! Streams with more messages than a queue holds.

use weir_engine::{Effect, Ending};
use weir_model::Order;
use weir_value::{Value, object};

use crate::project::Project;
use crate::sessions::count;
use crate::sim::{Record, Sim};

/// Runs a stream whose source `read` has so many records: on the fast path, and then on the plain one.
fn on_both_paths(records: usize, keys: &str, test: impl Fn(Record)) {
    let flow = stream(records, keys);
    let program = Project::parse(&[flow]).compile().unwrap();
    let sim = Sim { tracing: false, ..Sim::new(&program) };
    [sim.in_bulk(), sim].iter().map(Sim::run).for_each(test);
}

fn on_the_fast_path(records: usize, keys: &str) -> Record {
    Sim::new(&Project::parse(&[stream(records, keys)]).compile().unwrap()).in_bulk().run()
}

/// `keys` are `wires` and `components`, indented by eight.
fn stream(records: usize, keys: &str) -> String {
    let read = format!("read: {{type: invoke, service: Read, input: {{records: {records}, chunk: 500}}}}");
    let keys = keys.replace("components:", &format!("components:\n          {read}"));
    format!("steps:\n  -     type: stream{keys}")
}

fn with_a_large_page() -> Value {
    object! {"page" => "x".repeat(1 << 20)}
}

/// When each ordinary call that says something starts, in milliseconds, and what it says.
fn said(record: &Record) -> Vec<(u128, String)> {
    let said = record.effects.iter().filter_map(|(at, effect)| match effect {
        Effect::StartCall(call) => {
            Some((at.as_millis(), call.input.get("say")?.to_text().unwrap().to_string()))
        }
        _ => None,
    });
    said.collect()
}

/// The most by which the source was ever ahead of the sink.
fn greatest_lead(record: &Record) -> usize {
    let (mut written, mut lead) = (0, 0);
    for session in record.calls().filter_map(|call| call.session.as_ref()) {
        let position = count(&session.position).unwrap_or(0);
        match session.order {
            Order::Read => lead = lead.max(position - written),
            _ => written = position,
        }
    }
    lead
}

#[test]
fn a_control_fires_once_after_the_last_of_any_number_of_messages_whatever_its_timeout() {
    const HOUR: u128 = 3_600_000;
    for (records, timeout) in [(0, "0"), (0, "1d"), (1, "0"), (1, "5"), (1, "1d"), (100_000, "5")] {
        let keys = r#"
        wires: [read -> few -> twice -> slow -> drained -> tell, read -> drained]
        components:
          few: {type: map, condition: n % 1000 == 0}
          twice: {type: script, code: "send({n, fails: true}); send({n})"}
          slow:
            type: sequence
            retry: {count: 1, initialInterval: 1h}
            steps: [{type: wait, for: 1h}, {type: throw, code: down, condition: fails && $$.step.attempt == 1}]
          drained: {type: control, constraint: complete, timeout: TIMEOUT}
          tell: {type: invoke, service: Call, input: {say: "${counts.slow.out}"}}"#;
        on_both_paths(records, &keys.replace("TIMEOUT", timeout), |record| {
            let passed = records.div_ceil(1000) as u128;
            let hours = 4 * passed + if timeout == "1d" && records > 0 { 24 } else { 0 };
            let signals: Vec<_> = said(&record).into_iter().map(|(at, said)| (at / HOUR, said)).collect();
            assert_eq!(signals, [(hours, (2 * passed).to_string())], "{records} records, timeout {timeout}");
        });
    }
}

#[test]
fn one_bad_message_in_a_thousand_is_retried_and_set_aside_and_blocks_no_other() {
    let keys = r#"
        wires: [read -> post -> write -> passed -> tell, write -> failed -> tell, post.error -> rejects]
        components:
          post:
            type: invoke
            service: Call
            input: {say: "${n == 500 ? 'attempt' : null}", fail: "${n == 500 ? 'refused' : ''}"}
            output: {}
            retry: {count: 3, initialInterval: 1s}
          write: {type: invoke, service: Write, input: {file: out}}
          rejects: {type: invoke, service: Write, input: {file: rejects}}
          passed: {type: control, constraint: success}
          failed: {type: control, constraint: failure}
          tell: {type: invoke, service: Call, input: {say: "${hit}"}}"#;
    on_both_paths(1000, keys, |record| {
        let said: Vec<_> = said(&record).into_iter().map(|(_, said)| said).collect();
        assert_eq!(said, ["attempt", "attempt", "attempt", "attempt", "failure"]);
        let others: Vec<_> = (0..1000u64).filter(|&n| n != 500).map(|n| object! {"n" => n}).collect();
        assert_eq!(record.files["out"], others);
        assert_eq!(
            Value::from(record.files["rejects"].clone()).to_string(),
            r#"[{"value":{"n":500},"error":{"code":"refused","message":"as asked","data":null,"step":"post","via":"post"}}]"#
        );
    });
}

#[test]
fn a_slow_sink_slows_the_source_through_whatever_lies_between() {
    const RECORDS: usize = 60_000;
    for (wires, between) in [
        ("read -> between -> write", "{type: map}"),
        ("read -> between -> write", "{type: wait, for: 0, concurrency: 8}"),
        ("read -> between -> write", "{type: emit}"),
        ("read -> between, between.error -> write", "{type: throw, code: down}"),
        ("read -> between, read -> write", "{type: map}"),
        ("read -> between -> write, write.error -> between", "{type: map}"),
    ] {
        let keys = format!(
            "
        wires: [{wires}]
        components:
          between: {between}
          write: {{type: invoke, service: Write, input: {{file: out, takes: 1h}}}}"
        );
        let record = on_the_fast_path(RECORDS, &keys);
        assert_eq!(record.files["out"].len(), RECORDS);
        let lead = greatest_lead(&record);
        assert!(lead < RECORDS / 2, "with {wires} and {between}, {lead} records were held at once");
    }
}

#[test]
fn large_messages_are_held_by_their_size_even_if_a_chain_makes_them_so() {
    let keys = r#"
        wires: [read -> swell -> write]
        components:
          swell: {type: map, set: {page: "${$$.parent.page}"}}
          write: {type: invoke, service: Write, input: {file: out, takes: 1h}}"#;
    let program = Project::parse(&[stream(2000, keys)]).compile().unwrap();
    let sim = Sim { input: with_a_large_page(), tracing: false, ..Sim::new(&program) };
    for record in [sim.in_bulk(), sim].iter().map(Sim::run) {
        let numbers = record.files["out"].iter().map(|written| count(written.get("n").unwrap()).unwrap());
        assert!(numbers.eq(0..2000));
        let most = record.calls().filter_map(|call| match &call.session.as_ref()?.order {
            Order::Write(records) => Some(records.len()),
            _ => None,
        });
        let most = most.max().unwrap();
        assert!(most < 100, "{most} MiB waited at once");
    }
}

#[test]
fn a_cycle_whose_queues_overflow_does_not_deadlock() {
    let keys = r#"
        wires: [read -> split -> pack -> split, pack -> write]
        components:
          split: {type: loop, condition: n != null, in: "${range(6000)}", item: leaf, steps: [{type: emit, value: 0}]}
          pack: {type: map, batch: 5000, replace: "${len(records)}"}
          write: {type: invoke, service: Write, input: {file: out, takes: 1h}}"#;
    on_both_paths(2, keys, |record| assert_eq!(record.files["out"], [5000u64, 5000, 2000].map(Value::from)));
}

fn assert_runs_away(record: &Record, excess: &str) {
    let Ending::Failed(failure) = &record.ending else { panic!("the run ended as {:?}", record.ending) };
    assert_eq!(
        failure.fault().to_string(),
        format!("tooLarge: the cycle through `again` runs away: {excess}")
    );
}

// Sources and sinks make the cycles below, since they move a million messages soonest.

#[test]
fn a_cycle_that_never_ends_is_stopped_by_the_laps_of_all_its_messages_together() {
    let keys = "
        wires: [read -> again -> again]
        components:
          again: {type: invoke, service: Write, input: {file: out}}";
    let record = on_the_fast_path(200, keys);
    assert_runs_away(
        &record,
        "its messages have made more than the limit of 1000000 laps beyond their first 1000",
    );
}

#[test]
fn a_cycle_that_multiplies_its_messages_is_stopped() {
    for (records, excess) in [
        ("2000000", "more messages wait than the limit of 1000000"),
        ("map(range(20), _ => $$.parent.page)", "the waiting messages are larger than the limit of 256 MiB"),
    ] {
        let keys = format!(
            r#"
        wires: [read -> again -> again]
        components:
          again: {{type: invoke, service: Read, input: {{records: "${{{records}}}", chunk: 50000}}}}"#
        );
        let program = Project::parse(&[stream(1, &keys)]).compile().unwrap();
        assert_runs_away(&Sim { input: with_a_large_page(), ..Sim::new(&program) }.in_bulk().run(), excess);
    }
}

#[test]
fn the_rows_of_a_late_page_make_no_lap_in_whatever_order_the_file_has_the_cycle() {
    let keys = r#"
        wires: [read -> fetch -> store -> fetch]
        components:
          store: {type: invoke, service: Write, condition: isLast, input: {file: out}}
          fetch:
            type: invoke
            service: Read
            input: {records: "${n < 1001 ? [{n: n + 1, isLast: true}] : 1000001}", chunk: 50000}"#;
    assert_eq!(on_the_fast_path(1, keys).files["out"].len(), 1001);
}
