//! How the mistakes in `mistakes/` are shown.

use weir_model::Code;

use crate::folder::{Ended, Folder, WEIR, files_in, repository};

const MISTAKES: &str = "crates/weir-cli/tests/cli/mistakes";

fn check(path: &str) -> Ended {
    Ended::of(Folder::new().command(WEIR, &["check", path]).current_dir(repository(MISTAKES)))
}

#[test]
fn one_pass_shows_every_mistake_of_a_file_in_its_place() {
    for path in [files_in(MISTAKES, "yaml"), files_in(MISTAKES, "json")].concat() {
        let name = path.file_name().unwrap().to_str().unwrap();
        let Ended { stdout, stderr, .. } = check(name);
        insta::assert_snapshot!(name, stderr + &stdout);
    }
}

#[test]
fn every_code_for_weirs_own_files_has_an_example() {
    let shown = check(".").stderr;
    let is_for_imports = |code: &&Code| matches!(code, Code::InvalidImport | Code::CannotRun);
    for code in Code::ALL.iter().filter(|code| !is_for_imports(code)) {
        assert!(shown.contains(&format!("[{}]", code.id())), "nothing in {MISTAKES} gives {code:?}");
    }
}

#[test]
fn malformed_text_is_refused_with_its_cause() {
    for (flow, cause) in [
        (&b""[..], "expected a flow, which is a mapping with `steps`, found nothing"),
        (b"- type: map", "expected a flow, which is a mapping with `steps`, found a list"),
        (b"steps: [{typ: map}]", "the step has no `type`"),
        (b"steps:\n\t- type: map", "tabs"),
        (b"name:\xc2\xa0Pasted\nsteps: []", "line 1 has a no-break space"),
        (b"name: K\xf6ln\nsteps: []", "the file is not UTF-8"),
        (b"steps: []\n---\nsteps: []", "a second YAML document"),
        (b"steps: &all [*all]", "an alias inside what it stands for"),
        (b"steps:\n- type: exit\n  condition: !done", "put a value that starts with `!` in quotes"),
    ] {
        Folder::new().with("flow.yaml", flow).run("{}").assert_error(2, cause);
    }
}
