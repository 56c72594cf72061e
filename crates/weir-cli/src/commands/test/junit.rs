//! The results of cases, and the XML in which CI servers read them.

use std::fmt::Write;
use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use crate::render::escape_controls;

/// Of one file of cases.
pub(super) struct Results {
    pub file: String,
    pub cases: Vec<Tried>,
}

pub(super) struct Tried {
    pub name: String,
    pub took: Duration,
    /// `None` if it has passed.
    pub finding: Option<Finding>,
}

pub(super) struct Finding {
    /// Whether a mistake in a file has kept it from running.
    pub is_error: bool,
    pub message: String,
    pub details: String,
}

/// How many have passed, have failed, and could not run.
pub(super) fn tally(results: &[Results]) -> [usize; 3] {
    let kinds = || {
        results
            .iter()
            .flat_map(|file| &file.cases)
            .map(|case| case.finding.as_ref().map(|found| found.is_error))
    };
    [None, Some(false), Some(true)].map(|wanted| kinds().filter(|kind| *kind == wanted).count())
}

pub(super) fn write(path: &Path, results: &[Results]) -> io::Result<()> {
    let mut xml = format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>\n", totals(results));
    for suite in results.iter().filter(|suite| !suite.cases.is_empty()) {
        let file = escape(&suite.file);
        _ = writeln!(xml, r#"  <testsuite name="{file}" {}>"#, totals(std::slice::from_ref(suite)));
        for Tried { name, took, finding } in &suite.cases {
            let (name, seconds) = (escape(name), took.as_secs_f64());
            _ = write!(
                xml,
                r#"    <testcase name="{name}" classname="{file}" file="{file}" time="{seconds:.3}">"#
            );
            if let Some(Finding { is_error, message, details }) = finding {
                let tag = if *is_error { "error" } else { "failure" };
                let details: Vec<_> = details.lines().map(escape).collect();
                _ = write!(xml, r#"<{tag} message="{}">{}</{tag}>"#, escape(message), details.join("\n"));
            }
            xml += "</testcase>\n";
        }
        xml += "  </testsuite>\n";
    }
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, xml + "</testsuites>\n")
}

fn totals(results: &[Results]) -> String {
    let [passed, failed, broken] = tally(results);
    let took: Duration = results.iter().flat_map(|file| &file.cases).map(|case| case.took).sum();
    format!(
        r#"tests="{}" failures="{failed}" errors="{broken}" time="{:.3}""#,
        passed + failed + broken,
        took.as_secs_f64()
    )
}

/// XML has no way to write control characters, or the last two of the basic plane.
fn escape(text: &str) -> String {
    quick_xml::escape::escape(escape_controls(text)).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
