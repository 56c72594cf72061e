//! A zip archive: judged by its directory, and read an entry at a time.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use glob::Pattern;
use weir_records::limits::{UNPACKED_FREELY, UNPACKED_RATIO};
use weir_value::{Fault, Result, Text, text};
use zip::ZipArchive;
use zip::read::ZipFileEntry;
use zip::result::ZipError;

use super::Place;
use super::volume::{Content, Opened};

/// The last record of an archive starts with this, and is at most so long.
const END_MARK: &[u8] = b"PK\x05\x06";
const END_BYTES: u64 = 22 + 0xffff;

/// Files and folders, those that are only implied included.
const ENTRIES: usize = 100_000;
const NAME_BYTES: usize = 1024;

/// What is to be made, by its path in the target folder. A folder comes before what is in it.
pub(super) type Plan = BTreeMap<PathBuf, Entry>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entry {
    Folder,
    File { index: usize, size: u64 },
}

pub(super) struct Archive {
    place: Place,
    zip: ZipArchive<BufReader<Box<dyn Content>>>,
    packed_bytes: u64,
}

impl Archive {
    pub(super) fn open(place: &Place, Opened { facts, mut content }: Opened) -> Result<Self> {
        // The library would search all of a file that is half there, backwards.
        let mut end = Vec::new();
        let start = SeekFrom::Start(facts.size.saturating_sub(END_BYTES));
        place.attempt("unzip", |_| content.seek(start).and_then(|_| content.read_to_end(&mut end)))?;
        if memchr::memmem::rfind(&end, END_MARK).is_none() {
            let cause = if end.is_empty() { "it is empty" } else { "it is cut short, or is no zip archive" };
            return Err(refusal(place, cause));
        }
        let zip = ZipArchive::new(BufReader::with_capacity(32 << 10, content));
        let zip = zip.map_err(|error| unless_fault(error, |cause| refusal(place, cause)))?;
        Ok(Self { place: place.clone(), zip, packed_bytes: facts.size })
    }

    /// Goes by the sizes that the entries declare, to which [`unpack`](Self::unpack) then holds them.
    pub(super) fn plan(&self) -> Result<Plan> {
        let too_large = |what| Fault::too_large(refusal(&self.place, what).message());
        if self.zip.has_duplicate_names() {
            return Err(refusal(&self.place, "two entries have the same name"));
        }
        let (mut plan, mut unpacked_bytes) = (Plan::new(), 0u64);
        for index in 0..self.zip.len() {
            let found = self.zip.by_index_data(index).map_err(|error| refusal(&self.place, error))?;
            let name = path_in_archive(&found).map_err(|cause| refusal(&self.place, cause))?;
            if name.as_os_str().len() > NAME_BYTES {
                return Err(too_large(text!("a name is over the limit of {NAME_BYTES} bytes")));
            }
            let entry =
                if found.is_dir() { Entry::Folder } else { Entry::File { index, size: found.size() } };
            if !add(&mut plan, &name, entry) {
                return Err(refusal(
                    &self.place,
                    format_args!("the entry `{:.200}` clashes with another", name.to_string_lossy()),
                ));
            }
            if plan.len() > ENTRIES {
                return Err(too_large(text!("it is over the limit of {ENTRIES} files and folders")));
            }
            unpacked_bytes = unpacked_bytes.saturating_add(found.size());
        }
        if unpacked_bytes > self.packed_bytes.saturating_mul(UNPACKED_RATIO).max(UNPACKED_FREELY) {
            return Err(too_large(text!(
                "it unpacks to {unpacked_bytes} bytes, over the limit of {UNPACKED_RATIO} times its own size"
            )));
        }
        Ok(plan)
    }

    /// The path, the index and the size of the one file that is so named, or whose path or name fits `wanted`.
    /// Hidden files, such as macOS adds, must be named.
    pub(super) fn pick(&self, wanted: Option<&str>) -> Result<(PathBuf, usize, u64)> {
        let files = self.plan()?.into_iter().filter_map(|(path, entry)| match entry {
            Entry::File { index, size } => Some((path, index, size)),
            Entry::Folder => None,
        });
        let mut files: Vec<_> = files.collect();
        if let Some(named) = files.iter().position(|(path, ..)| Some(&**path) == wanted.map(Path::new)) {
            return Ok(files.swap_remove(named));
        }
        let pattern = Pattern::new(wanted.unwrap_or("*"));
        let pattern = pattern.map_err(|error| Fault::input(text!("`entry` is wrong: {}", error.msg)))?;
        files.retain(|(path, ..)| !path.iter().any(|name| name.as_encoded_bytes().starts_with(b".")));
        let (mut fitting, others): (Vec<_>, Vec<_>) = files.into_iter().partition(|(path, ..)| {
            pattern.matches_path(path)
                || path.file_name().is_some_and(|name| pattern.matches_path(name.as_ref()))
        });
        let names = |files: &[(PathBuf, _, _)]| {
            let names = files.iter().take(5).map(|(path, ..)| format!("`{}`", path.display()));
            names.chain((files.len() > 5).then(|| "...".into())).collect::<Vec<_>>().join(", ")
        };
        let (code, cause) = match (fitting.len(), wanted) {
            (1, _) => return Ok(fitting.remove(0)),
            (0, Some(wanted)) if !others.is_empty() => {
                ("file.notFound", text!("no entry fits `{wanted:.200}`; it has {}", names(&others)))
            }
            (0, _) => ("file.notFound", "it holds no file".into()),
            _ => ("file.ambiguous", text!("choose one of {} with `entry`", names(&fitting))),
        };
        Err(self.place.fault_with(code, "read", &self.place.written, cause))
    }

    /// A read that fails gives a [`Fault`]. The checksum is tested by the last.
    pub(super) fn unpack<'a>(
        &'a mut self,
        index: usize,
        name: &'a Path,
        size: u64,
    ) -> Result<impl Read + 'a> {
        let place = &self.place;
        let damaged = move |cause: &dyn Display| {
            refusal(place, format_args!("the entry `{}`: {cause}", name.display()))
        };
        let content = self.zip.by_index(index).map_err(|error| unless_fault(error, damaged))?;
        Ok(Unpacking { content, left: size, damaged })
    }
}

struct Unpacking<R, D> {
    content: R,
    left: u64,
    damaged: D,
}

impl<R: Read, D: Fn(&dyn Display) -> Fault> Read for Unpacking<R, D> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.content.read(buffer);
        let length = read.map_err(|error| io::Error::other(unless_fault(error.into(), &self.damaged)))?;
        match self.left.checked_sub(length as u64) {
            Some(rest) if length > 0 || rest == 0 || buffer.is_empty() => self.left = rest,
            _ => return Err(io::Error::other((self.damaged)(&"it is not of the size that it declares"))),
        }
        Ok(length)
    }
}

/// A server that has gone away says nothing about the archive.
fn unless_fault(error: ZipError, damaged: impl Fn(&dyn Display) -> Fault) -> Fault {
    match error {
        ZipError::Io(error) => error.downcast().unwrap_or_else(|error| damaged(&error)),
        other => damaged(&other),
    }
}

/// Where an entry belongs, below the folder of its archive. The error says why it cannot be unpacked.
pub fn path_in_archive(entry: &ZipFileEntry<'_>) -> Result<PathBuf, Text> {
    let written = entry.name().map_err(|error| text!("{error}"))?;
    // The library would make an absolute name relative.
    let is_absolute =
        matches!(written.as_bytes(), [b'/' | b'\\', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', ..]);
    let fault = match entry.enclosed_name().filter(|_| !is_absolute) {
        None => "would lie outside the folder",
        Some(_) if entry.is_symlink() => "is a link",
        Some(_) if entry.encrypted() => "is encrypted",
        Some(path) => return Ok(path),
    };
    Err(text!("the entry `{written:.200}` {fault}"))
}

/// Adds an entry with the folders above it. False if a file and anything else would share a path.
fn add(plan: &mut Plan, name: &Path, mut entry: Entry) -> bool {
    for path in name.ancestors().take_while(|path| !path.as_os_str().is_empty()) {
        if let Some(earlier) = plan.insert(path.to_owned(), entry) {
            return earlier == entry;
        }
        entry = Entry::Folder;
    }
    entry == Entry::Folder
}

fn refusal(archive: &Place, cause: impl Display) -> Fault {
    archive.fault_with("file.archive", "unzip", &archive.written, cause)
}
