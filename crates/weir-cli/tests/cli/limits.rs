//! What would exhaust the stack or the memory gets a short error instead, in 1 GB of address space.

use std::fs::File;

use weir_model::Source;

use crate::folder::{Ended, Folder, WEIR};

const DEEP: usize = 100_000;

fn capped(folder: &Folder, arguments: &str) -> Ended {
    Ended::of(
        &mut folder.command("sh", &["-c", &format!("ulimit -v 1000000 && exec \"$0\" {arguments}"), WEIR]),
    )
}

#[track_caller]
fn assert_stopped(folder: &Folder, arguments: &str, status: i32, cause: &str) {
    let ended = capped(folder, arguments);
    assert!(ended.stderr.len() < 1000, "{:.1000}", ended.stderr);
    ended.assert_error(status, cause);
}

fn nested(open: &str, core: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), core, &close.repeat(depth)].concat()
}

#[test]
fn an_alias_bomb_is_refused() {
    for (seed, cause) in [("x".into(), "limit of 2000000 values"), ("x".repeat(100_000), "limit of 32 MiB")] {
        let levels =
            (1..12).map(|level| format!("- &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9)));
        let flow = format!("steps:\n- &a0 {seed}\n{}", levels.collect::<String>());
        assert_stopped(&Folder::with_flow(&flow), "run flow.yaml", 2, cause);
    }
}

#[test]
fn deeply_nested_files_are_refused() {
    for (name, open, close) in [
        ("flow.yaml", "[", "]"),
        ("flow.yaml", "{a: ", "}"),
        ("flow.yaml", "- ", ""),
        ("flow.yaml", "? ", ""),
        ("flow.json", "[", "]"),
        ("flow.json", "{\"a\":", "}"),
    ] {
        let folder = Folder::new().with(name, nested(open, "1", close, DEEP));
        assert_stopped(&folder, &format!("run {name}"), 2, "nested deeper than the limit of 200 levels");
    }
}

#[test]
fn deeply_nested_input_is_refused() {
    let folder = Folder::with_flow("steps: []").with("in.json", nested("[", "", "]", DEEP));
    assert_stopped(&folder, "run flow.yaml -i @in.json", 2, "limit of 256 levels");
}

#[test]
fn deeply_nested_expressions_are_refused() {
    for (open, close) in
        [("(", ")"), ("[", "]"), ("abs(", ")"), ("!", ""), ("a+", ""), ("a?b:", ""), ("", ".a")]
    {
        let flow = format!("steps: [{{type: map, condition: '{}'}}]", nested(open, "a", close, DEEP));
        assert_stopped(&Folder::with_flow(&flow), "run flow.yaml", 2, "limit of 256 levels");
    }
}

#[test]
fn nesting_just_within_the_limits_runs() {
    let step = format!("[{{type: map, set: {{a: '${{{}}}'}}}}]", nested("[", "1", "]", 250));
    let flow = format!("steps: {}", nested("[{type: sequence, steps: ", &step, "}]", 98));
    let ended = capped(&Folder::with_flow(&flow), "run flow.yaml");
    assert_eq!(ended.output(), format!("{{\"a\":{}}}", nested("[", "1", "]", 250)));
}

#[test]
fn files_that_are_too_large_are_refused() {
    let folder = Folder::with_flow("steps: []");
    File::create(folder.path("large.yaml")).unwrap().set_len(Source::SIZE_LIMIT as u64 + 1).unwrap();
    assert_stopped(&folder, "run large.yaml", 2, "larger than the limit of 16 MiB");
    File::create(folder.path("large.json")).unwrap().set_len(2 << 30).unwrap();
    assert_stopped(&folder, "run flow.yaml -i @large.json", 2, "larger than the limit of 512 MiB");
}

#[test]
fn a_flow_that_calls_itself_for_ever_fails() {
    let call = "{type: invoke, service: flow}";
    for step in [call, &format!("{{type: loop, in: [1, 2], item: x, concurrency: 2, steps: [{call}]}}")] {
        assert_stopped(&Folder::with_flow(&format!("steps: [{step}]")), "run flow.yaml", 1, "limit of 1000");
    }
    let widely =
        format!("steps: [{{type: loop, in: '${{range(400)}}', item: x, concurrency: 400, steps: [{call}]}}]");
    assert_stopped(&Folder::with_flow(&widely), "run flow.yaml", 1, "where they nest");
}

#[test]
fn a_value_that_grows_without_end_fails() {
    for (first, next, cause) in [
        ("ab", "'${x}${x}'", "over the limit of 128 MiB"),
        ("1", "['${x}']", "over the limit of 256 levels"),
        ("1", "'${$}'", "over the limit of 256 levels"),
        ("1", "['${x}', '${x}']", "over the limit of 512 MiB"),
        ("1", "{a: '${x}', b: '${x}'}", "over the limit of 512 MiB"),
        ("[1]", "'${concat(x, x)}'", "over the limit of 10000000"),
    ] {
        let flow = format!(
            "steps:\n- {{type: map, set: {{x: {first}}}}}\n- {{type: repeat, count: 999, steps: [{{type: map, set: {{x: {next}}}}}]}}"
        );
        assert_stopped(&Folder::with_flow(&flow), "run flow.yaml", 1, cause);
    }
}

#[test]
fn very_many_tiny_containers_count_as_the_memory_that_they_take() {
    for tiny in ["zip(range(5e6), [])", "map(range(5e6), n => {n})"] {
        let flow = format!("steps: [{{type: map, replace: '${{len({tiny})}}'}}]");
        assert_stopped(&Folder::with_flow(&flow), "run flow.yaml", 1, "over the limit of 512 MiB");
    }
}
