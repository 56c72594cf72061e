//! Finding the files that an imported file refers to by name.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use weir_import::Neighbours;
use weir_model::{Report, Source};
use weir_value::Text;

use crate::Project;
use crate::files::{read_bytes, read_source, walk};

type FilesByName = BTreeMap<OsString, Vec<PathBuf>>;

/// The files of each project, listed when an importer first asks for one.
#[derive(Default)]
pub(crate) struct Listings(RefCell<BTreeMap<PathBuf, FilesByName>>);

/// The project's files, as seen from `file`.
pub(crate) struct Around<'a> {
    pub file: &'a Path,
    pub listings: &'a Listings,
}

impl Neighbours for Around<'_> {
    fn file(&self, file_name: &str) -> Option<Report> {
        let folder = self.file.parent()?;
        let mut listings = self.listings.0.borrow_mut();
        let files = listings.entry(Project::root_of(folder).ok()?).or_insert_with_key(|root| list(root));
        let here = Path::new(".").join(folder).canonicalize().ok()?;
        let nearest = files.get(OsStr::new(file_name))?.iter().min_by_key(|path| distance(&here, path))?;
        read_source(nearest).ok()
    }

    fn bytes(&self, location: &str) -> io::Result<Vec<u8>> {
        let path = self.file.with_file_name(location);
        let bytes = if path.metadata()?.is_file() {
            read_bytes(&path)?
        } else {
            return Err(io::Error::other("it is not a file"));
        };
        let too_large =
            || io::Error::other(format!("it is larger than the limit of {} MiB", Source::SIZE_LIMIT >> 20));
        if bytes.len() <= Source::SIZE_LIMIT { Ok(bytes) } else { Err(too_large()) }
    }

    fn names_in(&self, folder: &str) -> Vec<Text> {
        let entries =
            self.file.with_file_name(format!("./{folder}")).read_dir().into_iter().flatten().flatten();
        let names: BTreeSet<Text> =
            entries.map(|entry| entry.file_name().to_string_lossy().as_ref().into()).collect();
        names.into_iter().collect()
    }
}

fn list(root: &Path) -> FilesByName {
    let mut files = FilesByName::new();
    for path in walk(root, &[]).filter(|path| path.is_file()) {
        files.entry(path.file_name().unwrap_or_default().to_owned()).or_default().push(path);
    }
    files
}

/// How many folders lead up from `here` towards `file`, and then how many down.
fn distance(here: &Path, file: &Path) -> (usize, usize) {
    let file = file.canonicalize().unwrap_or_default();
    let shared = here.iter().zip(&file).take_while(|(a, b)| a == b).count();
    (here.iter().count() - shared, file.iter().count() - shared)
}
