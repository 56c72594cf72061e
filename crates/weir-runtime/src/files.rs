//! Finding flow files and reading them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};
use weir_import::{EXTENSIONS, NEIGHBOUR_EXTENSIONS, bpel};
use weir_model::{Code, FlowFile, Report, Settings, Source, case};
use weir_value::text;

use crate::neighbours::{Around, Listings};

pub const SETTINGS_FILE: &str = "weir.yaml";
const SKIPPED_FOLDERS: [&str; 2] = ["node_modules", "target"];

/// UTF-8, or what a byte order mark says. The error is the text with replacement characters.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Cow<'_, str>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed { Err(text) } else { Ok(text) }
}

/// Reads one byte more than a flow's file may have, if there is one.
pub(crate) fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(Source::SIZE_LIMIT as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}

/// A file's text, in a report that says if it is too large or is not text.
pub fn read_source(path: &Path) -> io::Result<Report> {
    Ok(source_of(path, &read_bytes(path)?))
}

pub(crate) fn source_of(path: &Path, bytes: &[u8]) -> Report {
    let report_of = |text: &str| Report::new(Arc::new(Source::new(path.to_string_lossy(), text)));
    if bytes.len() > Source::SIZE_LIMIT {
        let mut report = report_of("");
        let message = text!("the file is larger than the limit of {} MiB", Source::SIZE_LIMIT >> 20);
        report.add(Code::OverLimit, (0..0).into(), message);
        return report;
    }
    if has_extension(path, &[bpel::EXTENSION]) {
        return weir_xml::decode(bytes, None).map(|text| report_of(&text)).unwrap_or_else(|error| {
            let mut report = report_of("");
            report.add(Code::Syntax, (0..0).into(), error.message());
            report
        });
    }
    decode(bytes).map(|text| report_of(&text)).unwrap_or_else(|text| {
        let mut report = report_of(&text);
        let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        report.add(Code::Syntax, (at..at).into(), "the file is not UTF-8").hint("save it as UTF-8");
        report
    })
}

/// Reads `path` as a flow, whatever it looks like.
pub fn read_flow(path: &Path) -> io::Result<FlowFile> {
    Ok(weir_import::read(read_source(path)?, &Around { file: path, listings: &Listings::default() }))
}

/// Stands for a file that may be a flow, and cannot be read.
pub(crate) fn unreadable(path: &Path, error: &io::Error) -> FlowFile {
    let mut report = Report::new(Arc::new(Source::new(path.to_string_lossy(), "")));
    report.add(Code::Syntax, (0..0).into(), text!("the file cannot be read: {error}"));
    FlowFile { flow: Default::default(), report }
}

/// The flows below `folder`, broken ones too, in the order of their paths. Other YAML and JSON is left out.
pub fn flow_files(folder: &Path) -> impl Iterator<Item = (PathBuf, io::Result<FlowFile>)> {
    flow_files_outside(folder, &[])
}

pub(crate) fn flow_files_outside(
    folder: &Path,
    skipped: &[PathBuf],
) -> impl Iterator<Item = (PathBuf, io::Result<FlowFile>)> {
    let listings = Listings::default();
    walk(folder, skipped).filter(|path| may_hold_flow(path) && path.is_file()).filter_map(move |path| {
        let around = Around { file: &path, listings: &listings };
        let file = read_source(&path).map(|report| weir_import::read_if_flow(report, &around));
        file.transpose().map(|file| (path, file))
    })
}

/// The files of test cases below `folder`, in the order of their paths.
pub fn case_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    walk(folder, &[]).filter(|path| case::tested_stem(path).is_some() && path.is_file())
}

/// Going by its name.
pub(crate) fn may_hold_flow(path: &Path) -> bool {
    has_extension(path, EXTENSIONS) && case::tested_stem(path).is_none()
}

/// The real paths of the folders in which a server's flows may write.
pub(crate) fn data_folders(root: &Path, settings: &Settings) -> Vec<PathBuf> {
    settings.files.roots().filter_map(|folder| root.join(folder).canonicalize().ok()).collect()
}

/// The paths that loading the project at `root` may read, whether or not they exist.
pub(crate) fn source_paths(root: &Path, skipped: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    let is_source = |path: &PathBuf| {
        [EXTENSIONS, NEIGHBOUR_EXTENSIONS, &["zip"]].iter().any(|among| has_extension(path, among))
    };
    walk(root, skipped).filter(is_source).chain([root.join(SETTINGS_FILE)])
}

/// The paths below `folder` that may belong to a project. `skipped` has the real paths of folders.
pub(crate) fn walk(folder: &Path, skipped: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    let is_skipped = |entry: &DirEntry| {
        let may_be = !skipped.is_empty() && entry.file_type().is_dir();
        may_be && entry.path().canonicalize().is_ok_and(|real| skipped.contains(&real))
    };
    let is_wanted = move |entry: &DirEntry| {
        entry.depth() == 0 || !(is_left_out(&entry.file_name().to_string_lossy()) || is_skipped(entry))
    };
    WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted)
        .filter_map(Result::ok)
        .map(|entry| entry.path().strip_prefix(".").unwrap_or(entry.path()).to_owned())
}

/// Whether no flow is looked for in a file or folder of this name.
pub(crate) fn is_left_out(name: &str) -> bool {
    name.starts_with('.') || SKIPPED_FOLDERS.contains(&name) || name == SETTINGS_FILE
}

pub(crate) fn has_extension(path: &Path, among: &[&str]) -> bool {
    path.extension().is_some_and(|found| among.iter().any(|known| found.eq_ignore_ascii_case(known)))
}
