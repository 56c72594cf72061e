//! Listing, moving, deleting and making the entries of folders.

use std::fs::{self, DirEntry};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::UNIX_EPOCH;

use glob::Pattern;
use tempfile::TempPath;
use weir_value::{Fault, List, Object, Result, Text, Time, Value, text};

use super::place::{Place, make_parent};
use super::{Roots, content, is_set};

pub(super) fn list(roots: &Roots, input: &Object) -> Result<Object> {
    let folder = Place::resolve(roots, input, "path")?;
    let pattern = pattern(input)?;
    let mut entries = folder.attempt("list", |path| fs::read_dir(path)?.collect::<io::Result<Vec<_>>>())?;
    if let Some(pattern) = pattern {
        entries.retain(|entry| pattern.matches(&entry.file_name().to_string_lossy()));
    }
    entries.sort_by_cached_key(DirEntry::file_name);
    let described = entries.iter().filter_map(|entry| {
        describe(roots, &entry.path(), folder.show(entry.file_name().as_ref()))
            .ok()
            .map(|entry| Ok(entry.into()))
    });
    Ok(Object::from_iter([("entries", List::try_collect(described)?)]))
}

pub(super) fn pattern(input: &Object) -> Result<Option<Pattern>> {
    let pattern = input.get("pattern").and_then(Value::as_str).map(Pattern::new).transpose();
    pattern.map_err(|error| Fault::input(text!("`pattern` is wrong: {}", error.msg)))
}

/// A link is described by what it leads to, unless that is missing or is not the flow's to see.
pub(super) fn describe(roots: &Roots, path: &Path, shown: Text) -> io::Result<Object> {
    let mut found = fs::symlink_metadata(path)?;
    if found.is_symlink() {
        found = roots.admit(path).and_then(fs::metadata).unwrap_or(found);
    }
    let modified = found.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    Ok(Object::from_iter([
        ("name", Value::from(path.file_name().unwrap_or_default().to_string_lossy())),
        ("path", shown.into()),
        ("isFolder", found.is_dir().into()),
        ("size", if found.is_dir() { 0 } else { found.len() }.into()),
        ("modified", modified.map(|since| Time::default().after(since)).into()),
    ]))
}

pub(super) fn rename(roots: &Roots, input: &Object, may_be_repeat: bool) -> Result<Object> {
    let (from, to) = (Place::resolve(roots, input, "from")?, Place::resolve(roots, input, "to")?);
    let overwrite = is_set(input, "overwrite");
    let is_there = |place: &Place| {
        place.attempt("look for", |path| if_there(fs::symlink_metadata(path))).map(|found| found.is_some())
    };
    if may_be_repeat && !is_there(&from)? && is_there(&to)? {
        return Ok(Object::new());
    }
    let from = from.attempt("move", |path| {
        roots.let_go(path)?;
        fs::symlink_metadata(path).map(|_| path.to_owned())
    })?;
    to.attempt("move to", |path| {
        // Between two file systems a move is a copy first.
        if may_be_repeat && content::is_copy(path, &from)? {
            return fs::remove_file(&from).and_then(|()| roots.ledger.flush_names(&[path, &from]));
        }
        make_parent(path)?;
        match if overwrite { fs::rename(&from, path) } else { rename_unless_taken(&from, path) } {
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                content::put_copy(path, content::open(&from)?, overwrite, &roots.ledger)?;
                fs::remove_file(&from)
            }
            done => done,
        }?;
        roots.ledger.flush_names(&[path, &from])
    })?;
    Ok(Object::new())
}

/// The standard library has no such call, and looking first would race with other writers.
fn rename_unless_taken(from: &Path, to: &Path) -> io::Result<()> {
    let mut from = TempPath::try_from_path(from)?;
    from.disable_cleanup(true);
    Ok(from.persist_noclobber(to)?)
}

pub(super) fn delete(roots: &Roots, input: &Object) -> Result<Object> {
    let deleted = Place::resolve(roots, input, "path")?.attempt("delete", |path| {
        roots.let_go(path)?;
        if_there(fs::symlink_metadata(path).and_then(|found| {
            match (found.is_dir(), is_set(input, "recursive")) {
                (true, true) => fs::remove_dir_all(path),
                (true, false) => fs::remove_dir(path),
                (false, _) => fs::remove_file(path),
            }?;
            roots.ledger.flush_names(&[path])
        }))
    })?;
    Ok(Object::from_iter([("deleted", deleted.is_some())]))
}

pub(super) fn exists(roots: &Roots, input: &Object) -> Result<Object> {
    let found =
        Place::resolve(roots, input, "path")?.attempt("look for", |path| if_there(fs::metadata(path)))?;
    Ok(Object::from_iter([
        ("exists", found.is_some()),
        ("isFolder", found.is_some_and(|found| found.is_dir())),
    ]))
}

pub(super) fn make_folder(roots: &Roots, input: &Object) -> Result<Object> {
    Place::resolve(roots, input, "path")?.attempt("make the folder", |path| {
        fs::create_dir_all(path).and_then(|()| roots.ledger.flush_names(&[path]))
    })?;
    Ok(Object::new())
}

pub(super) fn if_there<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        result => result.map(Some),
    }
}
