//! `weir run`: its input, its output, its trace and its exit status.

use std::fs::File;

use crate::folder::{Ended, Folder, WEIR};

const ECHO: &str = "steps: []";

#[test]
fn the_exit_status_tells_success_from_a_failed_run_and_from_a_wrong_flow() {
    for (step, status, stdout) in
        [("{type: map, set: {a: 1}}", 0, "{\"a\":1}\n"), ("{type: exit}", 1, ""), ("{type: mpa}", 2, "")]
    {
        let ended = Folder::with_flow(&format!("steps: [{step}]")).weir(&["run", "flow.yaml"]);
        assert_eq!((ended.status, ended.stdout.as_str()), (Some(status), stdout));
        assert_eq!(ended.stderr.is_empty(), status == 0);
    }
}

#[test]
fn a_wrong_command_exits_with_2_and_names_the_cause() {
    let folder = Folder::with_flow(ECHO).with("in.json", "{\n  \"a\": }").with("latin.json", b"\"K\xf6ln\"");
    for (command, cause) in [
        ("run", "<FLOW>"),
        ("chek", "'check'"),
        ("run absent.yaml", "no file or flow named `absent.yaml`"),
        ("run .", "is a folder"),
        ("run flow.yaml --input {a}", "--input: invalid JSON: key must be a string at line 1, column 2"),
        ("run flow.yaml --input @in.json", "in.json: invalid JSON: expected value at line 2, column 8"),
        ("run flow.yaml --input in.json", "write @in.json"),
        ("run flow.yaml --input @absent.json", "cannot read absent.json"),
        ("run flow.yaml --input @latin.json", "latin.json is not UTF-8"),
        ("run flow.yaml --trace absent/trace.jsonl", "cannot write absent/trace.jsonl"),
        ("run flow.yaml --project absent", "cannot open absent"),
    ] {
        folder.weir(&command.split(' ').collect::<Vec<_>>()).assert_error(2, cause);
    }
}

#[test]
fn a_wrong_flow_runs_none_of_its_steps() {
    let flow =
        "steps:\n- {type: invoke, service: system.utils:Log, input: {message: hello}}\n\n\n- type: mpa";
    let ended = Folder::with_flow(flow).run("{}");
    ended.assert_error(2, "E0204");
    assert!(!ended.stderr.contains("hello"));
}

#[test]
fn input_comes_as_an_argument_a_file_or_standard_input_and_keeps_every_digit() {
    let input =
        r#"{"z":9007199254740993001,"big":123456789012345678901234567890,"a":7.69,"t":"${1} \u0000é"}"#;
    let folder = Folder::with_flow(ECHO).with("in.json", input);
    assert_eq!(folder.run(input).output(), input);
    assert_eq!(folder.run("@in.json").output(), input);
    let mut piped = folder.command(WEIR, &["run", "flow.yaml", "-i", "-"]);
    assert_eq!(Ended::of(piped.stdin(File::open(folder.path("in.json")).unwrap())).output(), input);
}

#[test]
fn the_input_may_be_any_json_value() {
    for input in ["-5", "null", "[1]", "\"text\""] {
        assert_eq!(Folder::with_flow(ECHO).run(input).output(), input);
    }
}

#[test]
fn logs_go_to_standard_error_on_one_line_whatever_they_quote() {
    let folder =
        Folder::with_flow("steps: [{type: invoke, service: system.utils:Log, input: {level: warn}}]");
    let ended = folder.run(r#"{"message": "one\nERROR two\u001b[2J"}"#);
    assert!(ended.output().starts_with("{\"message\""));
    assert!(ended.stderr.starts_with("WARN  flow ["), "{}", ended.stderr);
    assert!(ended.stderr.ends_with("] one\\nERROR two\\u{1b}[2J\n"), "{}", ended.stderr);
}

#[test]
fn errors_are_coloured_only_on_request_when_there_is_no_terminal() {
    let folder = Folder::with_flow("steps: [{type: exit}]");
    assert!(!folder.run("{}").stderr.contains('\u{1b}'));
    let mut forced = folder.command(WEIR, &["run", "flow.yaml"]);
    Ended::of(forced.env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR")).assert_error(1, "\u{1b}[");
}

#[test]
fn a_reader_that_stops_early_is_no_error() {
    let folder = Folder::with_flow("steps: [{type: map, replace: '${range(100000)}'}]");
    let mut running = folder.start(&["run", "flow.yaml"]);
    running.child.stdout = None;
    let ended = running.finish();
    assert_eq!((ended.status, ended.stderr.as_str()), (Some(0), ""));
}

#[test]
fn the_trace_has_a_line_for_each_step_as_it_ends_even_if_the_run_fails() {
    let folder = Folder::with_flow(
        "steps:
          - {name: first, type: map}
          - {type: map, condition: false}
          - {name: limited, type: sequence, timeout: 1, steps: [{type: wait, for: 1h}]}",
    );
    folder.weir(&["run", "flow.yaml", "--trace", "trace.jsonl"]).assert_error(1, "timeout");
    let steady = |line: &str| {
        let mut line = weir_value::json::parse(line.as_bytes()).unwrap().as_object().unwrap().clone();
        assert!(line.remove("started").unwrap().to_time().is_ok() && line.remove("ms").is_some());
        format!("{}\n", weir_value::Value::from(line))
    };
    insta::assert_snapshot!(folder.read("trace.jsonl").lines().map(steady).collect::<String>());
}

#[test]
fn the_trace_never_overwrites_the_flow_or_its_input() {
    let folder = Folder::with_flow(ECHO).with("in.json", "{}");
    for trace in ["./flow.yaml", "in.json"] {
        folder
            .weir(&["run", "flow.yaml", "-i", "@in.json", "--trace", trace])
            .assert_error(2, "would overwrite");
    }
    assert_eq!([folder.read("flow.yaml"), folder.read("in.json")], [ECHO, "{}"]);
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let ended = Folder::new().weir(&["completions", shell]);
        assert!(["check", "schema", "trace"].iter().all(|word| ended.output().contains(word)), "{shell}");
    }
}

#[test]
fn each_command_has_a_manual_page() {
    let folder = Folder::new();
    folder.weir(&["man", "man/man1"]).output();
    let page = |name| std::fs::read_to_string(folder.path(&format!("man/man1/{name}.1"))).unwrap();
    assert!(page("weir").contains(r"weir\-serve(1)") && page("weir-run").contains(r"\-\-trace"));
}
