//! Listing, deleting and making the entries of folders.

use std::ffi::OsStr;

use glob::Pattern;
use weir_value::{Fault, List, Object, Result, Text, Time, Value, text};

use super::volume::{Facts, Kind, if_there};
use super::{Place, is_set};
use crate::Request;

pub(super) fn list([folder]: &[Place; 1], request: &Request) -> Result<Object> {
    let pattern = pattern(&request.input)?;
    let (top, mut entries) =
        folder.attempt("list", |path| Ok((path.to_owned(), folder.volume.list(path)?)))?;
    if let Some(pattern) = pattern {
        entries.retain(|entry| pattern.matches(&entry.name.to_string_lossy()));
    }
    entries.sort_unstable_by(|one, other| one.name.cmp(&other.name));
    let described = entries.iter().filter_map(|entry| {
        let shown = folder.show(entry.name.as_ref());
        match if_there(folder.volume.facts_of(&top, entry)) {
            Ok(found) => Some(Ok(describe(&entry.name, shown, &found?).into())),
            Err(error) => Some(Err(folder.fault("list", &shown, error))),
        }
    });
    Ok(Object::from_iter([("entries", List::try_collect(described)?)]))
}

pub(super) fn pattern(input: &Object) -> Result<Option<Pattern>> {
    let pattern = input.get("pattern").and_then(Value::as_str).map(Pattern::new).transpose();
    pattern.map_err(|error| Fault::input(text!("`pattern` is wrong: {}", error.msg)))
}

pub(super) fn describe(name: &OsStr, shown: Text, found: &Facts) -> Object {
    let is_folder = found.kind == Kind::Folder;
    Object::from_iter([
        ("name", Value::from(name.to_string_lossy())),
        ("path", shown.into()),
        ("isFolder", is_folder.into()),
        ("size", if is_folder { 0 } else { found.size }.into()),
        ("modified", found.modified.map(|since| Time::default().after(since)).into()),
    ])
}

pub(super) fn delete([place]: &[Place; 1], request: &Request) -> Result<Object> {
    let deleted = place.attempt("delete", |path| {
        place.volume.let_go(path)?;
        let removed = place.volume.remove(path, is_set(&request.input, "recursive"));
        if_there(removed.and_then(|()| place.volume.flush_names(&[path])))
    })?;
    Ok(Object::from_iter([("deleted", deleted.is_some())]))
}

pub(super) fn exists([place]: &[Place; 1], _: &Request) -> Result<Object> {
    let kind = place.look()?.map(|found| found.kind).filter(|&kind| kind != Kind::DeadEnd);
    Ok(Object::from_iter([("exists", kind.is_some()), ("isFolder", kind == Some(Kind::Folder))]))
}

pub(super) fn make_folder([place]: &[Place; 1], _: &Request) -> Result<Object> {
    place.make_folder().map(|()| Object::new())
}
