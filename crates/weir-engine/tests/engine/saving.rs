//! What a saved run can and cannot be loaded into.

use weir_engine::{Effect, Ending, Event, LoadError, Moment, Program, Run, Start, Turn};
use weir_value::{Duration, Object, Shelf, Time, object};

use crate::project::Project;

const CALLER: &str = "steps: [{type: invoke, service: Inner}]";
const INNER: &str = "{name: Inner, steps: [{type: wait, for: 1s}, {type: map, set: {done: true}}]}";

fn turn(run: &mut Run, program: &Program, seconds: u64) -> Turn {
    turn_with(run, program, seconds, &mut Vec::new())
}

fn turn_with(run: &mut Run, program: &Program, seconds: u64, effects: &mut Vec<Effect>) -> Turn {
    let now = Time::default().after(Duration::from_secs(seconds));
    run.turn(program, Moment::at(&now, 0), effects)
}

fn load(program: &Program, saved: &[u8]) -> Result<Run, LoadError> {
    Run::load(program, saved, Vec::new()).map(|(run, _)| run)
}

fn saved_while_waiting() -> (Program, Vec<u8>) {
    let program = Project::parse(&[CALLER, INNER]).compile().unwrap();
    let start = Start { id: "run-1".into(), input: object! {}, ..Start::default() };
    let mut run = Run::new(&program, start);
    turn(&mut run, &program, 0);
    let saved = run.save(&program, &mut Shelf::default()).root;
    (program, saved)
}

#[test]
fn a_run_is_saved_by_the_paths_of_its_steps_so_their_numbering_may_change() {
    let renumbered = CALLER.replace("}]", ", condition: 'true'}]");
    let program = Project::parse(&[&renumbered, INNER]).compile().unwrap();
    let mut run = load(&program, &saved_while_waiting().1).unwrap();
    assert_eq!(turn(&mut run, &program, 1), Turn::Ended(Ending::Succeeded(object! {"done" => true})));
}

#[test]
fn a_run_is_refused_by_a_flow_without_its_steps() {
    let other = Project::parse(&["steps: []"]).compile().unwrap();
    assert!(matches!(load(&other, &saved_while_waiting().1), Err(LoadError::UnknownStep(_))));
}

#[test]
fn a_run_that_is_cut_short_or_in_another_format_is_refused() {
    let (program, mut saved) = saved_while_waiting();
    for length in 0..saved.len() {
        assert!(load(&program, &saved[..length]).is_err());
    }
    saved[0] = 200;
    assert!(matches!(load(&program, &saved), Err(LoadError::UnknownFormat(200))));
}

#[test]
fn a_transaction_that_is_recovered_is_done_whole_or_fails() {
    let call = "{type: invoke, service: Call}";
    let program = Project::parse(&[&format!("steps: [{{type: transaction, steps: [{call}, {call}]}}]")])
        .compile()
        .unwrap();
    for (crash_at, expected) in [
        (0, &["call", "call", "commit", "succeeded"][..]),
        (1, &["call", "lost call", "transactionLost"]),
        (2, &["call", "call", "outcomeUnknown"]),
    ] {
        let mut run = Run::new(&program, Start { input: object! {}, is_durable: true, ..Start::default() });
        let (mut effects, mut seen) = (Vec::new(), Vec::new());
        for turn in 0.. {
            if let Turn::Ended(ending) = turn_with(&mut run, &program, 0, &mut effects) {
                seen.push(if let Ending::Failed(failure) = ending {
                    failure.fault().code().clone()
                } else {
                    "succeeded".into()
                });
                break;
            }
            if turn == crash_at {
                run = load(&program, &run.save(&program, &mut Shelf::default()).root).unwrap();
                effects.clear();
                run.recover(&program, &mut effects);
            }
            // Even a host that lets the calls of a lost transaction succeed is never asked to commit it.
            for effect in std::mem::take(&mut effects) {
                let Effect::StartCall(call) = effect else { continue };
                let kind = if call.transaction.unwrap().is_lost { "lost call" } else { "call" };
                seen.push(if call.is_commit() { "commit" } else { kind }.into());
                run.deliver(&program, Event::CallFinished(call.id, Ok(Object::new())), &mut effects);
            }
        }
        assert_eq!(seen, expected);
    }
}

#[test]
fn a_run_with_any_bit_changed_is_refused() {
    let (program, saved) = saved_while_waiting();
    for bit in 0..saved.len() * 8 {
        let mut damaged = saved.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(load(&program, &damaged).is_err(), "bit {bit}");
    }
}
