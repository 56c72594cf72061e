//! The files of a package, in memory. None is ever written to the disk.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Cursor, Read, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use weir_import::{EXTENSIONS, NEIGHBOUR_EXTENSIONS, Neighbours};
use weir_model::Report;
use weir_value::{Text, text};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::files::{SETTINGS_FILE, has_extension, may_hold_flow, source_of, walk};

const FILES: usize = 10_000;
/// Unpacked.
const BYTES: u64 = 64 << 20;

/// By their paths, which have `/` between their parts. Files that nothing could read are left out.
#[derive(Default)]
pub struct Contents {
    files: BTreeMap<Text, Vec<u8>>,
    size: u64,
}

fn too_large() -> io::Error {
    io::Error::other(format!("it is over the limit of {} MiB, unpacked", BYTES >> 20))
}

fn check_count(count: usize) -> io::Result<()> {
    if count <= FILES {
        Ok(())
    } else {
        Err(io::Error::other(format!("it is over the limit of {FILES} files")))
    }
}

impl Contents {
    pub fn from_zip(bytes: &[u8]) -> io::Result<Self> {
        let mut zip = ZipArchive::new(Cursor::new(bytes))
            .map_err(|error| io::Error::other(format!("it is not a zip file: {error}")))?;
        check_count(zip.len())?;
        if zip.has_duplicate_names() {
            return Err(io::Error::other("two entries have the same name"));
        } else if zip.decompressed_size().is_some_and(|size| size > BYTES.into()) {
            return Err(too_large());
        }
        let mut contents = Self::default();
        for index in 0..zip.len() {
            let entry = zip.by_index_data(index)?;
            let path =
                weir_services::path_in_archive(&entry).map_err(|cause| io::Error::other(cause.as_str()))?;
            if !entry.is_dir() && is_wanted(&path) {
                contents.add(&path, zip.by_index(index)?)?;
            }
        }
        Ok(contents)
    }

    /// `skipped` has the real paths of folders.
    pub(super) fn from_folder(folder: &Path, skipped: &[PathBuf]) -> io::Result<Self> {
        let (mut contents, top) = (Self::default(), folder.strip_prefix(".").unwrap_or(folder));
        folder.read_dir()?;
        for path in walk(folder, skipped).filter(|path| path.is_file()) {
            if let Some(inner) = path.strip_prefix(top).ok().filter(|inner| is_wanted(inner)) {
                contents.add(inner, File::open(&path)?)?;
            }
        }
        Ok(contents)
    }

    /// Goes by the bytes that come, whatever an archive has declared.
    fn add(&mut self, path: &Path, content: impl Read) -> io::Result<()> {
        let name: Text = path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/").into();
        let mut bytes = Vec::new();
        let read = content.take(BYTES - self.size + 1).read_to_end(&mut bytes);
        self.size += read.map_err(|error| io::Error::other(format!("{name}: {error}")))? as u64;
        self.files.insert(name, bytes);
        if self.size > BYTES { Err(too_large()) } else { check_count(self.files.len()) }
    }

    pub fn to_zip(&self) -> io::Result<Vec<u8>> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (path, bytes) in &self.files {
            zip.start_file(path.as_str(), SimpleFileOptions::default())?;
            zip.write_all(bytes)?;
        }
        Ok(zip.finish()?.into_inner())
    }

    pub(crate) fn digest(&self) -> Text {
        let mut hash = Sha256::new();
        for (path, bytes) in &self.files {
            hash.update(text!("{path}\0{}\0", bytes.len()).as_bytes());
            hash.update(bytes);
        }
        hex::encode(&hash.finalize()[..10]).into()
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = (&Text, &[u8])> {
        self.files.iter().map(|(path, bytes)| (path, &bytes[..]))
    }

    pub(super) fn flow_files(&self) -> impl Iterator<Item = (&Text, &[u8])> {
        self.files().filter(|(path, _)| may_hold_flow(Path::new(path.as_str())))
    }

    /// Leaves out every flow but the processes.
    pub(super) fn only_processes(mut self) -> Self {
        let is_other_flow = |path: &Path| {
            has_extension(path, EXTENSIONS) && !has_extension(path, &[weir_import::bpel::EXTENSION])
        };
        self.files.retain(|path, _| !is_other_flow(Path::new(path.as_str())));
        self
    }

    /// The files, as seen from the one at `path`.
    pub(super) fn around<'c>(&'c self, path: &'c str) -> impl Neighbours {
        Around { contents: self, path }
    }
}

fn is_wanted(path: &Path) -> bool {
    let is_hidden = path
        .iter()
        .any(|part| part.as_encoded_bytes().starts_with(b".") || part == "__MACOSX" || part == SETTINGS_FILE);
    !is_hidden && (has_extension(path, EXTENSIONS) || has_extension(path, NEIGHBOUR_EXTENSIONS))
}

struct Around<'c> {
    contents: &'c Contents,
    path: &'c str,
}

impl Neighbours for Around<'_> {
    fn file(&self, file_name: &str) -> Option<Report> {
        let (path, bytes) =
            self.contents.files.iter().find(|(path, _)| path.rsplit('/').next() == Some(file_name))?;
        Some(source_of(Path::new(path.as_str()), bytes))
    }

    fn bytes(&self, location: &str) -> io::Result<Vec<u8>> {
        let path = weir_xml::resolve(self.path, location);
        let cause = if path.starts_with("../") {
            "it lies outside the package"
        } else {
            "the package has no such file"
        };
        self.contents.files.get(&path).cloned().ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, cause))
    }

    fn names_in(&self, folder: &str) -> Vec<Text> {
        let folder = weir_xml::resolve(self.path, folder);
        let below = self.contents.files.keys().filter_map(|path| path.strip_prefix(folder.as_str()));
        below.filter(|name| !name.contains('/')).map(Text::from).collect()
    }
}
