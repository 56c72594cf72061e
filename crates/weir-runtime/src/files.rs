//! Finding flow files and reading them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};
use weir_model::{Code, FlowFile, Node, Report, Source, document};
use weir_value::{nearest, text};

pub const SETTINGS_FILE: &str = "weir.yaml";
const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];
const SKIPPED_FOLDERS: [&str; 2] = ["node_modules", "target"];

/// UTF-8, or what a byte order mark says. The error is the text with replacement characters.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Cow<'_, str>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed { Err(text) } else { Ok(text) }
}

/// The file's text, in a report that says if it is too large or is not text.
pub(crate) fn read_source(path: &Path) -> io::Result<Report> {
    let mut bytes = Vec::new();
    File::open(path)?.take(Source::SIZE_LIMIT as u64 + 1).read_to_end(&mut bytes)?;
    let report_of = |text: &str| Report::new(Arc::new(Source::new(path.to_string_lossy(), text)));
    if bytes.len() > Source::SIZE_LIMIT {
        let mut report = report_of("");
        let message = text!("the file is larger than the limit of {} MiB", Source::SIZE_LIMIT >> 20);
        report.add(Code::OverLimit, (0..0).into(), message);
        return Ok(report);
    }
    Ok(decode(&bytes).map(|text| report_of(&text)).unwrap_or_else(|text| {
        let mut report = report_of(&text);
        let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        report.add(Code::Syntax, (at..at).into(), "the file is not UTF-8").hint("save it as UTF-8");
        report
    }))
}

fn parse(report: &mut Report) -> Option<Node> {
    if report.has_errors() { None } else { document::parse(report) }
}

/// Reads `path` as a flow, whatever it looks like.
pub fn read_flow(path: &Path) -> io::Result<FlowFile> {
    let mut report = read_source(path)?;
    Ok(FlowFile::from_document(parse(&mut report).as_ref(), report))
}

/// The flows below `folder`, broken ones too, in the order of their paths. Other YAML and JSON is left out.
pub fn flow_files(folder: &Path) -> impl Iterator<Item = (PathBuf, io::Result<FlowFile>)> {
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !(name.starts_with('.') || SKIPPED_FOLDERS.contains(&&*name) || name == SETTINGS_FILE)
    };
    WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted)
        .filter_map(Result::ok)
        .map(|entry| entry.path().strip_prefix(".").unwrap_or(entry.path()).to_owned())
        .filter(|path| has_flow_extension(path) && path.is_file())
        .filter_map(|path| read_if_flow(&path).transpose().map(|file| (path, file)))
}

fn has_flow_extension(path: &Path) -> bool {
    path.extension().is_some_and(|found| EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

fn read_if_flow(path: &Path) -> io::Result<Option<FlowFile>> {
    let mut report = read_source(path)?;
    // This spares parsing most data files, and decides for a malformed one.
    if !report.source.text.contains("step") {
        return Ok(None);
    }
    let root = parse(&mut report);
    let has_steps = |root: &Node| {
        let mut entries = root.entries().unwrap_or_default().iter();
        entries.any(|(key, value)| nearest(key, ["steps"]).is_some() && value.spelling().is_none())
    };
    Ok(root.as_ref().is_none_or(has_steps).then(|| FlowFile::from_document(root.as_ref(), report)))
}
