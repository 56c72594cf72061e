//! The manual: the pages that are made from declarations, and the YAML and the links on every page.

use std::path::{Path, PathBuf};
use std::{env, fs};

use weir_model::step::{Common, Pacing, TYPES};
use weir_model::{Code, Flow, Outline, Settings, Shape, case};

use crate::folder::{Folder, files_in, repository};

const MADE_BY: &str =
    "<!-- Made from the declarations by `WEIR_UPDATE_DOCS=1 cargo test -p weir-cli manual`. -->";

const STEPS: &str = "\
# Steps

Every key of a flow file. [Flows](flows.md) explains how they work together. A `?` marks an optional key.

| Value | Is |
| --- | --- |
| text | Taken as it is written |
| template | Text in which each `${...}` is [evaluated](expressions.md#templates) |
| data | Any value. Each text in it is a template |
| expression | An [expression](expressions.md), which needs no `${}` |
| secret | Text, `{env: NAME}` or `{file: PATH}` |
| count | A whole number, or a template that gives one |
| duration | Milliseconds, text such as `30s`, `1h 30m`, `3d` or `PT2H`, or a template that gives either |
";

const CASES: &str = "\
# Cases

Every key of a file of test cases. [Testing](testing.md) explains how they work together. A `?` marks an optional key.
";

const DIAGNOSTICS: &str = "\
# Diagnostics

`weir check` and `weir run` report every mistake in a file at once, each with its code, its line and, where there is
one, the nearest known name. An error (`E`) keeps the flow from running. A warning (`W`) does not. A code never changes
its meaning. The errors of a run that has started have [codes of their own](flows.md#errors).

| Code | Meaning |
| --- | --- |
";

fn assert_fresh(page: &str, text: &str) {
    let text = format!("{MADE_BY}\n\n{text}");
    if env::var_os("WEIR_UPDATE_DOCS").is_some() {
        fs::write(repository(page), &text).unwrap();
    }
    let written = fs::read_to_string(repository(page)).unwrap();
    assert!(written.lines().eq(text.lines()), "{page} is stale: rerun with WEIR_UPDATE_DOCS=1");
}

#[test]
fn the_page_of_steps_matches_the_declarations() {
    let sections = [("A flow", Flow::OUTLINE), ("Every step", Common::OUTLINE)];
    let sections =
        sections.iter().chain(TYPES).chain(&[("weir.yaml", Settings::OUTLINE)]).map(|(title, outline)| {
            let table = match rows("", outline) {
                rows if rows.is_empty() => rows,
                rows => format!("\n| Key | Value | |\n| --- | --- | --- |\n{rows}"),
            };
            format!("\n## {title}\n\n{}\n{table}", outline.description())
        });
    assert_fresh("docs/steps.md", &(STEPS.to_owned() + &sections.collect::<String>()));
}

#[test]
fn the_page_of_cases_matches_the_declarations() {
    let section = |(title, outline): (&str, &Outline)| {
        format!(
            "\n## {title}\n\n{}\n\n| Key | Value | |\n| --- | --- | --- |\n{}",
            outline.description(),
            own_rows(outline)
        )
    };
    let sections = [
        ("The file", case::Cases::OUTLINE),
        ("A case", case::Case::OUTLINE),
        ("request", case::Request::OUTLINE),
        ("signals", case::Signal::OUTLINE),
        ("mocks", case::Matching::OUTLINE),
        ("answers", case::Answer::OUTLINE),
        ("fails", case::Error::OUTLINE),
        ("rejects", case::Rejection::OUTLINE),
        ("expect", case::Expect::OUTLINE),
        ("calls", case::Calls::OUTLINE),
    ];
    assert_fresh("docs/cases.md", &(CASES.to_owned() + &sections.map(section).concat()));
}

fn own_rows(outline: &Outline) -> String {
    outline.members.iter().map(|member| row("", member)).collect()
}

/// The keys of a nested mapping follow their own key, as paths.
fn rows(prefix: &str, outline: &Outline) -> String {
    let with_inner = |member: &weir_model::Member| {
        row(prefix, member) + &inner_rows(&format!("{prefix}{}", member.key), &(member.shape)())
    };
    outline.members.iter().map(with_inner).collect()
}

fn row(prefix: &str, member: &weir_model::Member) -> String {
    let optional = if member.required { "" } else { "?" };
    let description = member.description().replace('|', "\\|");
    format!("| `{prefix}{}`{optional} | {} | {description} |\n", member.key, describe(&(member.shape)()))
}

fn inner_rows(path: &str, shape: &Shape) -> String {
    match shape {
        Shape::Record(outline) => rows(&format!("{path}."), outline),
        Shape::Component => rows(&format!("{path}."), Pacing::OUTLINE),
        Shape::Tagged(variants) => {
            let variant = |(name, outline): &(&str, &Outline)| {
                let about = outline.description().replace('\n', " ");
                format!("| `{path}.type` | **`{name}`** | {about} |\n{}", rows(&format!("{path}."), outline))
            };
            variants.iter().map(variant).collect()
        }
        Shape::List(item) => inner_rows(&format!("{path}[]"), item),
        Shape::Entries(value) => inner_rows(&format!("{path}.NAME"), value),
        Shape::Either(shapes) => shapes.iter().map(|shape| inner_rows(path, shape)).collect(),
        _ => String::new(),
    }
}

fn describe(shape: &Shape) -> String {
    match shape {
        Shape::Data => "data".into(),
        Shape::Text => "text".into(),
        Shape::Template => "template".into(),
        Shape::Expression => "expression".into(),
        Shape::Flag => "`true`, `false`".into(),
        Shape::Number => "number".into(),
        Shape::Count => "count".into(),
        Shape::Duration => "duration".into(),
        Shape::Choice(words) => format!("`{}`", words.join("`, `")),
        Shape::List(item) => format!("[{}]", describe(item)),
        Shape::Entries(value) => format!("{{name: {}}}", describe(value)),
        Shape::Record(_) | Shape::Tagged(_) => "mapping".into(),
        Shape::Given => "secret".into(),
        Shape::Step | Shape::Component => "step".into(),
        Shape::Either(shapes) => shapes.each_ref().map(describe).join(" or "),
    }
}

#[test]
fn the_page_of_diagnostics_matches_the_declarations() {
    let rows = Code::ALL.iter().map(|code| format!("| `{}` | {} |\n", code.id(), code.meaning()));
    assert_fresh("docs/diagnostics.md", &(DIAGNOSTICS.to_owned() + &rows.collect::<String>()));
}

pub(crate) fn pages() -> Vec<PathBuf> {
    [files_in("", "md"), files_in("docs", "md")].concat()
}

/// Where a page's `weir.yaml` finds the page's OpenAPI document.
pub(crate) const API: &str = "api.yaml";

/// The page's YAML blocks as the files of a project: flows, lists of steps, cases, a `weir.yaml` and an [`API`].
pub(crate) fn yaml_files(page: &Path) -> Vec<(String, String)> {
    let text = fs::read_to_string(page).unwrap().replace("\r\n", "\n");
    let blocks = text.split("```yaml\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let file = |(number, block): (usize, &str)| {
        let begins = |start| block.lines().any(|line| line.starts_with(start));
        let first_comment = block.lines().next().and_then(|line| line.strip_prefix("# "));
        match (begins("steps:"), begins("- ")) {
            _ if let Some(name) =
                first_comment.filter(|name| name.ends_with(".yaml") && !name.contains(' ')) =>
            {
                (name.to_owned(), block.to_owned())
            }
            _ if begins("openapi:") => (API.to_owned(), block.to_owned()),
            _ if begins("cases:") => (format!("block{number}.test.yaml"), block.to_owned()),
            (true, _) => (format!("block{number}.yaml"), block.to_owned()),
            (_, true) => (format!("block{number}.yaml"), format!("steps:\n{block}")),
            _ => ("weir.yaml".to_owned(), block.to_owned()),
        }
    };
    blocks.enumerate().map(file).collect()
}

#[test]
fn every_yaml_block_passes_the_check() {
    // Whatever is declared has an example, even if it does nothing or cannot run.
    const EXPECTED: [&str; 2] = ["Weir stores no metrics", "[W0105]"];
    for page in pages() {
        let files = yaml_files(&page);
        let project = files.iter().fold(Folder::new(), |folder, (name, text)| folder.with(name, text));
        for (name, text) in files.iter().filter(|(name, _)| name != API) {
            // A page may show more than one `weir.yaml`.
            fs::write(project.path(name), text).unwrap();
            let ended = project.weir(&["check", name]);
            let mut found = ended.stderr.lines().filter(|line| line.starts_with(char::is_alphabetic));
            let is_sound = found.all(|title| EXPECTED.iter().any(|expected| title.contains(expected)));
            assert!(is_sound && ended.stdout.starts_with("checked"), "in {}: {ended:#?}", page.display());
            if name.ends_with(".test.yaml") {
                project.weir(&["test", name]).output();
            }
        }
    }
}

#[test]
fn every_link_within_the_repository_leads_to_a_file_and_a_heading() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        let links = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_found =
                target.exists() && (anchor.is_empty() || anchors(&target).contains(&anchor.into()));
            assert!(is_found, "{} links to {link}", page.display());
        }
    }
}

fn anchors(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let headings =
        text.lines().filter_map(|line| line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' '));
    let is_dropped = |c: char| !(c.is_alphanumeric() || c == '-');
    headings.map(|heading| heading.to_lowercase().replace(' ', "-").replace(is_dropped, "")).collect()
}
