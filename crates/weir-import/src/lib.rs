//! Tells what kind of flow a file holds, and translates other products' files to Weir flows.
//!
//! An importer only translates. Everything that it builds keeps the span of the vendor's own text.

pub mod bpel;
pub mod broadway;
mod circuit;
pub mod nexus;
pub mod write;

use std::fmt::Display;
use std::io;

use weir_model::{FlowFile, Node, Report, document};
use weir_value::{Text, nearest, text};
use weir_xml::{Error, ErrorKind, Xml};

/// The extensions of the files that may hold a flow.
pub const EXTENSIONS: &[&str] =
    &["yaml", "yml", "json", broadway::EXTENSION, bpel::EXTENSION, nexus::EXTENSION];

/// The extensions of the other files that an importer may ask its [`Neighbours`] for.
pub const NEIGHBOUR_EXTENSIONS: &[&str] = &["actor", "csv", "wsdl", "xsd", "xsl", "xslt", "xml"];

/// The other files of the project that a file belongs to.
pub trait Neighbours {
    /// The file of that name, extension included, that is nearest to the one being imported.
    fn file(&self, file_name: &str) -> Option<Report>;

    /// The file at `location`, which is relative to the one being imported.
    fn bytes(&self, _location: &str) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }

    /// The files directly in `folder`, which is relative too, and empty or ends with `/`.
    fn names_in(&self, _folder: &str) -> Vec<Text> {
        Vec::new()
    }
}

/// The text of a neighbour, and its tree.
pub fn read_xml(neighbours: &dyn Neighbours, location: &str) -> weir_xml::Result<(Text, Xml)> {
    let missing =
        |cause: &dyn Display| Error::new(ErrorKind::Missing, text!("cannot read `{location:.200}`: {cause}"));
    if location.starts_with(['/', '\\']) || location.contains(':') {
        return Err(missing(&"only a relative path is followed, so put a copy of the file beside this one"));
    }
    let bytes = neighbours.bytes(location).map_err(|error| missing(&error))?;
    let read = weir_xml::decode(&bytes, None).and_then(|text| Ok((text.as_ref().into(), Xml::parse(&text)?)));
    read.map_err(|error| error.in_file(location))
}

/// Reads the report's file as a flow, whatever it looks like.
pub fn read(mut report: Report, neighbours: &dyn Neighbours) -> FlowFile {
    if has_extension(&report, broadway::EXTENSION) {
        return broadway::import(report, neighbours);
    } else if has_extension(&report, bpel::EXTENSION) {
        return bpel::import(report, neighbours);
    } else if has_extension(&report, nexus::EXTENSION) {
        return nexus::import(report);
    }
    let root = parse(&mut report);
    from_document(root.as_ref(), report)
}

/// As [`read`], but `None` for YAML or JSON that holds something else.
pub fn read_if_flow(mut report: Report, neighbours: &dyn Neighbours) -> Option<FlowFile> {
    if [broadway::EXTENSION, bpel::EXTENSION, nexus::EXTENSION].iter().any(|own| has_extension(&report, own))
    {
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
