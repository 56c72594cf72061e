//! Going on from the step that failed.

use weir_runtime::Refusal;

use crate::rig::{Rig, log};

/// `<NAME>` is a step that logs its name. `BROKEN` fails until the file `mended` exists.
fn spell_out(steps: &str) -> String {
    let broken = "{type: invoke, service: system.file:Read, input: {path: mended}, output: {}}";
    let logs = ["a", "b", "c", "${n}"]
        .iter()
        .fold(steps.to_owned(), |steps, name| steps.replace(&format!("<{name}>"), &log(name)));
    format!("steps: [{}]", logs.replace("BROKEN", broken))
}

/// What is logged when the failed run is retried, or why that is refused.
async fn retry(steps: &str, corrected: Option<&str>) -> String {
    let rig = Rig::new();
    let run = rig.launch(&rig.deploy("Flow", &spell_out(steps)), "{}").await;
    assert!(rig.ending(run).await.starts_with("file."), "{steps}");
    let rig = rig.restart().await;
    std::fs::write(rig.path("mended"), "").unwrap();
    match rig.host.retry(run, corrected.map(|steps| rig.deploy("Flow", &spell_out(steps)))).await {
        Err(Refusal::Conflict(why)) => return why.into(),
        retried => retried.unwrap(),
    }
    assert!(rig.ending(run).await.starts_with('{'), "{steps}");
    assert!(matches!(rig.host.retry(run, None).await, Err(Refusal::Conflict(_))));
    rig.logged()
}

#[tokio::test(flavor = "multi_thread")]
async fn only_what_had_not_succeeded_is_done_again() {
    let cases = [
        ("<a>, BROKEN, <b>", "b"),
        ("{type: loop, in: [1, 2, 3], item: n, steps: [{type: sequence, condition: n == 2, steps: [BROKEN]}, <${n}>]}", "2 3"),
        ("{type: states, start: A, states: {A: {steps: [<a>], next: B}, B: {steps: [BROKEN, <b>]}}}", "b"),
        ("{type: stages, levels: [[{steps: [<a>]}], [{steps: [BROKEN, <b>]}]]}", "b"),
        (
            "{type: parallel, links: [{from: x, to: y}, {from: y, to: z}], steps: [
               {name: x, type: sequence, steps: [<a>]}, {name: y, type: sequence, steps: [BROKEN]}, {name: z, type: sequence, steps: [<c>]}]}",
            "c",
        ),
        ("{type: try, steps: [<a>, BROKEN, <b>], catches: [{on: [timeout], steps: []}]}", "b"),
        // Its cleanup has run, so it is the `try` that starts again.
        ("<c>, {type: try, steps: [<a>, BROKEN], finally: [<b>]}", "a b"),
        (
            "{type: map, set: {a: 1}, undo: [<a>]}, BROKEN",
            "the work before the step that failed has been undone or broken off; start a new run",
        ),
    ];
    for (steps, expected) in cases {
        assert_eq!(retry(steps, None).await, expected, "{steps}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_corrected_flow_may_change_anything_but_where_the_run_stands() {
    let moved = "the run cannot move to the corrected flow: the step `steps[1]` of `Flow` has been moved, renamed or removed";
    let cases = [
        ("<a>, BROKEN", "<a>, <b>, <c>", "b c"),
        ("BROKEN", "{type: sequence, retry: {count: 1}, steps: [<b>]}, <c>", "b c"),
        ("BROKEN, <a>", "<b>", "b"),
        (
            "{type: loop, in: [1, 2], item: n, steps: [BROKEN]}",
            "{type: loop, in: [1, 2], item: n, steps: [<${n}>, <b>]}, <c>",
            "1 b 2 b c",
        ),
        ("<a>, BROKEN", "<c>, <a>, BROKEN", moved),
        ("<a>, BROKEN, <b>", "BROKEN, <b>", moved),
        (
            "{type: states, start: A, states: {A: {steps: [BROKEN]}}}",
            "{type: states, start: B, states: {B: {next: A}, A: {steps: [<a>]}}}",
            "the run cannot move to the corrected flow: the step `steps[0]` of `Flow` is under way, and its layout has changed",
        ),
    ];
    for (steps, corrected, expected) in cases {
        assert_eq!(retry(steps, Some(corrected)).await, expected, "{steps}");
    }
}
