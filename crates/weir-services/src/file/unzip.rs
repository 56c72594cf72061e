//! `Unzip`: an archive is judged by its directory, unpacked aside, and only then put in place.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use weir_model::Origin::Host;
use weir_model::{Output, Type};
use weir_records::limits::{UNPACKED_FREELY, UNPACKED_RATIO};
use weir_value::{Fault, List, Object, Result, Text, Value, object, text};
use zip::ZipArchive;
use zip::read::ZipFileEntry;

use super::place::{self, Place};
use super::{Roots, content, entries, is_set, option, path, resumably};
use crate::builtin::Builtin;

pub(crate) static UNZIP: Builtin = Builtin::new("system.file:Unzip", include_str!("unzip.md").trim_ascii())
    .takes(&[
        path("from", "The archive."),
        path("to", "The folder."),
        option("overwrite", Type::Boolean, "Whether to replace files that are there. Default: false."),
    ])
    .gives(&[Output::new(
        "files",
        Host,
        "For each, in the order of the names: `path`, `relativePath` and `size`.",
    )])
    .example("from: inbox/export.zip\nto: work/export")
    .performed_by(|services, request| resumably(services, request, unzip));

/// Files and folders, those that are only implied included.
const ENTRIES: usize = 100_000;
const NAME_BYTES: usize = 1024;

/// What is to be made, by its path in the target folder. A folder comes before what is in it.
type Plan = BTreeMap<PathBuf, Entry>;

#[derive(Clone, Copy, PartialEq)]
enum Entry {
    Folder,
    File { index: usize, size: u64 },
}

fn unzip(roots: &Roots, input: &Object, may_be_repeat: bool) -> Result<Object> {
    let overwrite = is_set(input, "overwrite");
    let (from, to) = (Place::resolve(roots, input, "from")?, Place::resolve(roots, input, "to")?);
    let mut archive = Archive::open(from)?;
    let plan = archive.plan()?;
    let top = to.attempt("unzip to", |path| Ok(path.to_owned()))?;
    let failed = |name: &Path, error| place::fault("unzip to", &to.show(name), &error);
    for (name, &entry) in &plan {
        require_room(&top.join(name), entry, overwrite || may_be_repeat)
            .map_err(|error| failed(name, error))?;
    }

    let (_note, aside) = to.attempt("unzip to", |path| {
        fs::create_dir_all(path)?;
        let aside = tempfile::Builder::new().prefix(".weir-").tempdir_in(path)?;
        Ok((roots.ledger.note(aside.path(), "")?, aside))
    })?;
    let draft = |index: usize| aside.path().join(index.to_string());
    let mut files = List::new();
    for (name, &entry) in &plan {
        let Entry::File { index, size } = entry else { continue };
        let mut file = File::create_new(draft(index)).map_err(|error| failed(name, error))?;
        archive
            .unpack(index, name, size, |bytes| file.write_all(bytes).map_err(|error| failed(name, error)))?;
        file.sync_data().map_err(|error| failed(name, error))?;
        if may_be_repeat
            && !content::is_copy(&top.join(name), &draft(index)).map_err(|error| failed(name, error))?
        {
            require_room(&top.join(name), entry, overwrite).map_err(|error| failed(name, error))?;
        }
        files.push(
            object! {"path" => to.show(name), "relativePath" => name.to_string_lossy(), "size" => size},
        )?;
    }

    for (name, &entry) in &plan {
        let placed = match entry {
            Entry::Folder => fs::create_dir_all(top.join(name)),
            Entry::File { index, .. } => fs::rename(draft(index), top.join(name)),
        };
        placed.map_err(|error| failed(name, error))?;
    }
    let placed: Vec<_> = plan.keys().map(|name| top.join(name)).collect();
    to.attempt("unzip to", |_| roots.ledger.flush_names(&placed))?;
    Ok(Object::from_iter([("files", Value::from(files))]))
}

fn require_room(path: &Path, entry: Entry, overwrite: bool) -> io::Result<()> {
    let obstacle = match (entries::if_there(fs::symlink_metadata(path))?, entry) {
        (None, _) => return Ok(()),
        (Some(found), _) if found.is_symlink() => "a link is there",
        (Some(found), Entry::Folder) if found.is_dir() => return Ok(()),
        (Some(found), Entry::File { .. }) if found.is_file() && overwrite => return Ok(()),
        (Some(found), Entry::File { .. }) if found.is_file() => {
            "it is there already, and `overwrite` is not set"
        }
        (Some(_), Entry::File { .. }) => "it is there, and is not a file",
        (Some(_), Entry::Folder) => "it is there, and is not a folder",
    };
    Err(io::Error::new(ErrorKind::AlreadyExists, obstacle))
}

struct Archive {
    place: Place,
    zip: ZipArchive<BufReader<File>>,
    packed_bytes: u64,
}

impl Archive {
    fn open(place: Place) -> Result<Self> {
        let (packed_bytes, file) = place.attempt("unzip", |path| {
            content::open(path).and_then(|file| Ok((file.metadata()?.len(), file)))
        })?;
        let zip = ZipArchive::new(BufReader::new(file)).map_err(|error| refusal(&place, error))?;
        Ok(Self { place, zip, packed_bytes })
    }

    /// Goes by the sizes that the entries declare, to which [`unpack`](Self::unpack) then holds them.
    fn plan(&self) -> Result<Plan> {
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

    fn unpack(
        &mut self,
        index: usize,
        name: &Path,
        size: u64,
        mut write: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let damaged = |cause: &dyn Display| {
            refusal(&self.place, format_args!("the entry `{}`: {cause}", name.display()))
        };
        let mut content = self.zip.by_index(index).map_err(|error| damaged(&error))?;
        let (mut buffer, mut left) = ([0; 64 << 10], size);
        loop {
            let length = content.read(&mut buffer).map_err(|error| damaged(&error))?;
            match left.checked_sub(length as u64) {
                Some(0) if length == 0 => return Ok(()),
                Some(rest) if length > 0 => left = rest,
                _ => return Err(damaged(&"it is not of the size that it declares")),
            }
            write(&buffer[..length])?;
        }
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
    Fault::new("file.archive", text!("cannot unzip `{:.200}`: {cause}", archive.written))
}
