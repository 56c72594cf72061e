//! Joins under every assignment of their links, and every order of completion.

use weir_engine::{Ending, Program, StepStatus};
use weir_value::{Time, Value, object};

use crate::project::Project;
use crate::sim::{Record, Sim};

const ORDERS: [[u64; 3]; 6] = [[1, 2, 3], [1, 3, 2], [2, 1, 3], [2, 3, 1], [3, 1, 2], [3, 2, 1]];

/// Runs with each assignment to `go`, and each order of the durations in `takes`.
fn for_every_run<const LINKS: usize>(program: &Program, test: impl Fn([bool; LINKS], Record)) {
    for bits in 0..1 << LINKS {
        let go = std::array::from_fn(|link| bits >> link & 1 == 1);
        for takes in ORDERS {
            let input =
                object! {"go" => go.map(Value::from).to_vec(), "takes" => takes.map(Value::from).to_vec()};
            test(go, Sim { input, ..Sim::new(program) }.run());
        }
    }
}

fn statuses(record: &Record, name: &str) -> Vec<StepStatus> {
    record.trace().filter(|step| step.place.label() == name).map(|step| step.status).collect()
}

fn once(runs: bool) -> [StepStatus; 1] {
    [if runs { StepStatus::Succeeded } else { StepStatus::Skipped }]
}

/// A diamond whose right side is another.
fn nested_diamond(end_suppresses: bool) -> Program {
    let flow = r#"
        steps:
          - type: parallel
            suppressJoinFailure: true
            steps:
              - {name: end, type: map, suppressJoinFailure: END}
              - {name: merge, type: map}
              - {name: left, type: wait, for: "${takes[0]}"}
              - {name: upper, type: wait, for: "${takes[1]}"}
              - {name: lower, type: wait, for: "${takes[2]}"}
              - {name: right, type: map}
              - {name: start, type: map}
            links:
              - {from: start, to: left, condition: "go[0]"}
              - {from: start, to: right, condition: "go[1]"}
              - {from: right, to: upper, condition: "go[2]"}
              - {from: right, to: lower, condition: "go[3]"}
              - {from: upper, to: merge, condition: "go[4]"}
              - {from: lower, to: merge, condition: "go[5]"}
              - {from: left, to: end, condition: "go[6]"}
              - {from: merge, to: end, condition: "go[7]"}"#;
    Project::parse(&[flow.replace("END", &end_suppresses.to_string())]).compile().unwrap()
}

#[test]
fn a_default_join_runs_once_if_any_link_is_true_and_every_step_is_decided() {
    for end_suppresses in [true, false] {
        for_every_run(&nested_diamond(end_suppresses), |go: [bool; 8], record| {
            let (left, right, upper, lower) = (go[0], go[1], go[1] && go[2], go[1] && go[3]);
            let merge = upper && go[4] || lower && go[5];
            let end = left && go[6] || merge && go[7];
            for (name, runs) in
                [("left", left), ("right", right), ("upper", upper), ("lower", lower), ("merge", merge)]
            {
                assert_eq!(statuses(&record, name), once(runs), "{name} on {go:?}");
            }
            match &record.ending {
                Ending::Succeeded(_) if end || end_suppresses => {
                    assert_eq!(statuses(&record, "end"), once(end))
                }
                Ending::Failed(failure) if !end && !end_suppresses => {
                    assert_eq!(
                        (&**failure.fault().code(), &**failure.place().label()),
                        ("joinFailure", "end")
                    );
                }
                ending => panic!("{ending:?} on {go:?}"),
            }
        });
    }
}

#[test]
fn a_join_waits_for_all_its_links_and_gives_one_result_in_every_order() {
    let flow = r#"
        steps:
          - type: parallel
            steps:
              - {name: end, type: map, join: a || b != c, suppressJoinFailure: true}
              - {name: a, type: wait, for: "${takes[0]}"}
              - {name: b, type: wait, for: "${takes[1]}"}
              - {name: c, type: wait, for: "${takes[2]}"}
            links:
              - {name: a, from: a, to: end, condition: "go[0]"}
              - {name: b, from: b, to: end, condition: "go[1]"}
              - {name: c, from: c, to: end, condition: "go[2]"}"#;
    for_every_run(&Project::parse(&[flow]).compile().unwrap(), |[a, b, c], record| {
        assert_eq!(statuses(&record, "end"), once(a || b != c));
        let end = record.trace().find(|step| step.place.label() == "end").unwrap();
        assert_eq!(end.ended.since(Time::default()).as_millis(), 3);
    });
}
