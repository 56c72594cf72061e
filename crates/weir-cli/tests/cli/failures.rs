//! How a failed run is shown.

use insta::assert_snapshot;

use crate::folder::Folder;

fn shown(folder: &Folder) -> String {
    let ended = folder.run("{}");
    assert_eq!((ended.status, ended.stdout.as_str()), (Some(1), ""), "{}", ended.stderr);
    ended.stderr
}

#[test]
fn a_failure_shows_its_line_and_the_chain_of_calls() {
    let folder = Folder::with_flow("steps:\n  - name: price\n    type: invoke\n    service: middle\n")
        .with("middle.yaml", "steps:\n  - {type: invoke, service: inner}\n")
        .with("inner.yaml", "steps:\n  - name: share\n    type: map\n    set:\n      each: ${10 / len($)}\n");
    assert_snapshot!(shown(&folder));
}

#[test]
fn a_wrong_input_points_at_its_declaration() {
    assert_snapshot!(shown(&Folder::with_flow("pipeline:\n  input: {qty: int}\nsteps: []\n")));
}

#[test]
fn a_thrown_error_shows_its_code_and_data_and_cannot_steer_the_terminal() {
    let flow = r#"steps: [{type: throw, code: outOfStock, message: "gone\e[2J", data: {missing: 2}}]"#;
    assert_snapshot!(shown(&Folder::with_flow(flow)));
}

#[test]
fn an_error_in_an_undo_is_shown_before_the_one_that_ended_the_run() {
    let flow = "steps:\n  - type: map\n    undo:\n      - {type: throw, code: stuck}\n  - {type: exit, message: no}\n";
    assert_snapshot!(shown(&Folder::with_flow(flow)));
}

#[test]
fn calls_from_one_place_are_counted_and_a_long_chain_is_cut_short() {
    assert_snapshot!(shown(&Folder::with_flow("steps: [{type: invoke, service: flow}]")));
    let folder = Folder::with_flow("steps: [{type: invoke, service: other}]");
    let ended = shown(&folder.with("other.yaml", "steps: [{type: invoke, service: flow}]"));
    assert!(ended.ends_with("note: and from 992 more calls\n"), "{ended}");
}

#[test]
fn a_script_that_fails_shows_its_own_line() {
    let flow = "\
steps:
  - type: script
    code: |
      function price(line) {
        return line.product.price;
      }

      lines.map(price)
";
    assert_snapshot!(Folder::with_flow(flow).run(r#"{"lines": [{}]}"#).stderr);
}
