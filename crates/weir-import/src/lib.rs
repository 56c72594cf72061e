//! Tells what kind of flow a file holds, and translates other products' files to Weir flows.
//!
//! An importer only translates. Everything that it builds keeps the span of the vendor's own text.

pub mod broadway;
mod circuit;
pub mod write;

use weir_model::{FlowFile, Node, Report, document};
use weir_value::nearest;

/// The extensions of the files that may hold a flow.
pub const EXTENSIONS: &[&str] = &["yaml", "yml", "json", broadway::EXTENSION];

/// The extensions of the other files that an importer may ask its [`Neighbours`] for.
pub const NEIGHBOUR_EXTENSIONS: &[&str] = &["actor", "csv"];

/// The other files of the project that a file belongs to.
pub trait Neighbours {
    /// The file of that name, extension included, that is nearest to the one being imported.
    fn file(&self, file_name: &str) -> Option<Report>;
}

/// Reads the report's file as a flow, whatever it looks like.
pub fn read(mut report: Report, neighbours: &dyn Neighbours) -> FlowFile {
    if has_extension(&report, broadway::EXTENSION) {
        return broadway::import(report, neighbours);
    }
    let root = parse(&mut report);
    from_document(root.as_ref(), report)
}

/// As [`read`], but `None` for YAML or JSON that holds something else.
pub fn read_if_flow(mut report: Report, neighbours: &dyn Neighbours) -> Option<FlowFile> {
    if has_extension(&report, broadway::EXTENSION) {
        return Some(read(report, neighbours));
    }
    // This spares parsing most data files, and decides for a malformed one.
    let may_be_circuit = has_extension(&report, "json") && circuit::mentions_states(&report.source.text);
    if !may_be_circuit && !report.source.text.contains("step") {
        return None;
    }
    let root = parse(&mut report);
    let is_flow = |root| has_steps(root) || (may_be_circuit && circuit::is_mostly_states(root));
    root.as_ref().is_none_or(is_flow).then(|| from_document(root.as_ref(), report))
}

fn parse(report: &mut Report) -> Option<Node> {
    if report.has_errors() { None } else { document::parse(report) }
}

fn from_document(root: Option<&Node>, report: Report) -> FlowFile {
    match root {
        Some(root) if has_extension(&report, "json") && !has_steps(root) && circuit::has_a_state(root) => {
            circuit::import(root, report)
        }
        _ => FlowFile::from_document(root, report),
    }
}

/// A state of a circuit may be called `Step`, but is no list.
fn has_steps(root: &Node) -> bool {
    root.entries().unwrap_or_default().iter().any(|(key, value)| {
        nearest(key, ["steps"]).is_some() && value.spelling().is_none() && !circuit::may_be_state(value)
    })
}

fn has_extension(report: &Report, extension: &str) -> bool {
    report.source.name.rsplit_once('.').is_some_and(|(_, found)| found.eq_ignore_ascii_case(extension))
}
