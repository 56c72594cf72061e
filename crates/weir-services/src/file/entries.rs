//! Listing, moving, deleting and making the entries of folders.

use std::fs::{self, DirEntry};
use std::io::{self, ErrorKind};
use std::path::Path;

use glob::Pattern;
use tempfile::TempPath;
use weir_value::{Fault, List, Object, Result, Time, Value, object, text};

use super::place::{Place, make_parent};
use super::{content, is_set};

pub(super) fn list(input: &Object) -> Result<Object> {
    let folder = Place::resolve(input, "path")?;
    let pattern = input.get("pattern").and_then(Value::as_str).map(Pattern::new).transpose();
    let pattern = pattern.map_err(|error| Fault::input(text!("`pattern` is wrong: {}", error.msg)))?;
    let mut entries = folder.attempt("list", |path| fs::read_dir(path)?.collect::<io::Result<Vec<_>>>())?;
    if let Some(pattern) = pattern {
        entries.retain(|entry| pattern.matches(&entry.file_name().to_string_lossy()));
    }
    entries.sort_by_cached_key(DirEntry::file_name);
    let described = entries.iter().filter_map(|entry| describe(&folder, entry)).map(Ok);
    Ok(Object::from_iter([("entries", List::try_collect(described)?)]))
}

/// `None` if the entry has gone since it was listed.
fn describe(folder: &Place, entry: &DirEntry) -> Option<Value> {
    let found = fs::metadata(entry.path()).or_else(|_| entry.metadata()).ok()?;
    let name = entry.file_name();
    Some(object! {
        "name" => name.to_string_lossy(),
        "path" => Path::new(folder.written.as_str()).join(&name).to_string_lossy(),
        "isFolder" => found.is_dir(),
        "size" => if found.is_dir() { 0 } else { found.len() },
        "modified" => found.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok()).map(|since| Time::default().after(since)),
    })
}

pub(super) fn rename(input: &Object) -> Result<Object> {
    let (from, to) = (Place::resolve(input, "from")?, Place::resolve(input, "to")?);
    let overwrite = is_set(input, "overwrite");
    from.attempt("move", |path| fs::symlink_metadata(path))?;
    to.attempt("move to", |path| {
        make_parent(path)?;
        match if overwrite { fs::rename(&from.path, path) } else { rename_unless_taken(&from.path, path) } {
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                content::put_copy(path, content::open(&from.path)?, overwrite)?;
                fs::remove_file(&from.path)
            }
            done => done,
        }
    })?;
    Ok(Object::new())
}

/// The standard library has no such call, and looking first would race with other writers.
fn rename_unless_taken(from: &Path, to: &Path) -> io::Result<()> {
    let mut from = TempPath::try_from_path(from)?;
    from.disable_cleanup(true);
    Ok(from.persist_noclobber(to)?)
}

pub(super) fn delete(input: &Object) -> Result<Object> {
    let deleted = Place::resolve(input, "path")?.attempt("delete", |path| {
        if_there(fs::symlink_metadata(path).and_then(|found| {
            match (found.is_dir(), is_set(input, "recursive")) {
                (true, true) => fs::remove_dir_all(path),
                (true, false) => fs::remove_dir(path),
                (false, _) => fs::remove_file(path),
            }
        }))
    })?;
    Ok(Object::from_iter([("deleted", deleted.is_some())]))
}

pub(super) fn exists(input: &Object) -> Result<Object> {
    let found = Place::resolve(input, "path")?.attempt("look for", |path| if_there(fs::metadata(path)))?;
    Ok(Object::from_iter([
        ("exists", found.is_some()),
        ("isFolder", found.is_some_and(|found| found.is_dir())),
    ]))
}

pub(super) fn make_folder(input: &Object) -> Result<Object> {
    Place::resolve(input, "path")?.attempt("make the folder", |path| fs::create_dir_all(path))?;
    Ok(Object::new())
}

fn if_there<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        result => result.map(Some),
    }
}
