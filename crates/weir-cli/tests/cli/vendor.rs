//! What the tests of the importers share.

use std::fs;
use std::sync::Arc;

use weir_model::{Node, Report, Source, document};
use weir_runtime::Project;

use crate::folder::{Ended, Folder, repository};

const DEBRIS: [&str; 20] = [
    "", "\"", "'", "\\\\", "[", "]", "(", "$", "$$", "..", ",", "é", "${", "-", "1e999", "null", "{}", "[]",
    "!", " ",
];

/// Runs `main`. Then it puts the conversions of that and of `others` in their place, and runs again.
pub(crate) fn run_both_ways(mut folder: Folder, extension: &str, others: &[&str], input: &str) -> [Ended; 2] {
    let original = folder.weir(&["run", &format!("main.{extension}"), "--input", input]);
    let convert = |stem| (stem, folder.weir(&["convert", &format!("{stem}.{extension}")]));
    for (stem, converted) in ["main"].iter().chain(others).map(convert).collect::<Vec<_>>() {
        folder = folder.with(&format!("{stem}.yaml"), converted.output());
        fs::remove_file(folder.path(&format!("{stem}.{extension}"))).unwrap();
    }
    [original, folder.weir(&["run", "main.yaml", "--input", input])]
}

/// A YAML file below this folder.
pub(crate) fn table(path: &str) -> Node {
    let text = fs::read_to_string(repository(&format!("crates/weir-cli/tests/cli/{path}.yaml"))).unwrap();
    let mut report = Report::new(Source::new(path, &text).into());
    let table = document::parse(&mut report);
    assert!(!report.has_errors(), "{:?}", report.diagnostics());
    table.unwrap()
}

/// Checks every case of a table, and then names those that failed.
pub(crate) fn check_table(path: &str, check: fn(&str, &Node)) {
    let table = table(path);
    let cases = table.entries().unwrap().iter().map(|(promise, case)| (promise.as_str(), case));
    let broken = cases.filter(|(promise, case)| std::panic::catch_unwind(|| check(promise, case)).is_err());
    let broken: Vec<_> = broken.map(|(promise, _)| promise).collect();
    assert!(broken.is_empty(), "broken promises: {broken:#?}");
}

struct Alone;

impl weir_import::Neighbours for Alone {
    fn file(&self, _: &str) -> Option<Report> {
        None
    }
}

/// Checks each text as the folder's `file`, and gives those that are refused. Every diagnostic must have a place.
pub(crate) fn refused(folder: &Folder, file: &str, texts: impl Iterator<Item = String>) -> Vec<String> {
    let project = Project::open(folder.path("")).unwrap();
    let is_refused = |text: &String| {
        let report = Report::new(Arc::new(Source::new(folder.path(file).to_string_lossy(), text)));
        let compiled = weir_engine::compile(Arc::new(weir_import::read(report, &Alone)), &project);
        for found in compiled.reports[0].diagnostics() {
            assert!(
                !found.span.is_nowhere() && text.get(found.span.range()).is_some(),
                "{found:?} in {text}"
            );
        }
        compiled.program.is_none()
    };
    texts.filter(is_refused).collect()
}

/// The text with some debris in the place of `lost` characters at `at`.
pub(crate) fn damaged(text: &str, at: usize, lost: usize) -> String {
    [&text[..at], DEBRIS[(at * 7 + lost * 3) % DEBRIS.len()], &text[at + lost..]].concat()
}
