//! Reading, writing, copying and moving what is in a file.

use std::io::{self, BufRead, BufReader};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use weir_value::{Bytes, Fault, Object, Result, Value, text};

use super::remote::is_unreachable;
use super::volume::{Kind, Opened, Volume, changed, if_there};
use super::{Place, is_set};
use crate::Request;

const READ_LIMIT: u64 = 64 << 20;

pub(super) fn read([place]: &[Place; 1], Request { input, .. }: &Request) -> Result<Object> {
    let charset = match input.get("encoding").and_then(Value::as_str) {
        None => Some(UTF_8),
        Some("bytes") => None,
        Some(label) => Some(
            Encoding::for_label_no_replacement(label.as_bytes())
                .ok_or_else(|| Fault::input(text!("`{label:.40}` is neither a charset nor `bytes`")))?,
        ),
    };
    let bytes = place.read_whole(READ_LIMIT)?;
    let content = match charset.map(|charset| charset.decode(&bytes)) {
        None => Value::Bytes(Bytes::from(&bytes[..])),
        Some((text, _, false)) => text.into(),
        Some((_, charset, true)) => {
            let message = text!("`{}` is not {} text; set `encoding`", place.written, charset.name());
            return Err(Fault::new("file.encoding", message));
        }
    };
    content.check_limits().map(|()| Object::from_iter([("content", content)]))
}

pub(super) fn write([place]: &[Place; 1], Request { input, .. }: &Request) -> Result<Object> {
    let text;
    let mut bytes = match input.get("content").unwrap_or(Value::NULL) {
        Value::Bytes(bytes) => &bytes[..],
        other => {
            text = other.to_text()?;
            text.as_bytes()
        }
    };
    place.attempt("write", |path| match is_set(input, "append") {
        true => place.volume.append(path, bytes),
        false => place.volume.put(path, &mut bytes, true),
    })?;
    Ok(Object::new())
}

pub(super) fn copy([from, to]: &[Place; 2], request: &Request) -> Result<Object> {
    if !(request.may_be_repeat && is_copied(from, to)?) {
        make_copy(from, to, is_set(&request.input, "overwrite"))?;
    }
    Ok(Object::new())
}

pub(super) fn relocate([from, to]: &[Place; 2], request: &Request) -> Result<Object> {
    let overwrite = is_set(&request.input, "overwrite");
    if request.may_be_repeat && from.look()?.is_none() && to.look()?.is_some() {
        return Ok(Object::new());
    }
    let (old, before) = from.attempt("move", |path| {
        from.volume.let_go(path)?;
        Ok((path.to_owned(), from.volume.look(path)?))
    })?;
    // Where a rename cannot reach, a move is a copy first.
    if !(request.may_be_repeat && is_copied(from, to)?) {
        let rename = |path: &Path| match to.volume.rename(&old, path, overwrite)? {
            true => to.volume.flush_names(&[path, &old]).map(|()| true),
            false => Ok(false),
        };
        if from.connection == to.connection && to.attempt("move to", rename)? {
            return Ok(Object::new());
        }
        to.attempt("move to", |path| refuse_folder(&*to.volume, path))?;
        make_copy(from, to, overwrite)?;
    }
    to.attempt("move to", |path| to.volume.flush_names(&[path]))?;
    from.attempt("move", |path| {
        // What has been added meanwhile is in no copy.
        if from.volume.look(path)?.fingerprint() != before.fingerprint() {
            return Err(changed());
        }
        from.volume.remove(path, false).and_then(|()| from.volume.flush_names(&[path]))
    })?;
    Ok(Object::new())
}

/// A bucket would take a folder's name for a file, and each move there would replace the one before.
/// Whoever may only write is not told what is there.
fn refuse_folder(volume: &dyn Volume, path: &Path) -> io::Result<()> {
    match volume.look(path) {
        Ok(found) if found.kind == Kind::Folder => found.require_file(),
        Err(error) if is_unreachable(&error) => Err(error),
        _ => Ok(()),
    }
}

fn make_copy(from: &Place, to: &Place, overwrite: bool) -> Result<()> {
    if from.connection == to.connection {
        let original =
            from.attempt("copy", |path| from.volume.look(path)?.require_file().map(|()| path.to_owned()))?;
        if to.attempt("copy to", |path| to.volume.duplicate(&original, path, overwrite))? {
            return Ok(());
        }
    }
    let mut original = from.open("copy")?.content;
    to.attempt("copy to", |path| to.volume.put(path, &mut original, overwrite))
}

/// Whether `to` is another plain file than `from`, with the same bytes.
fn is_copied(from: &Place, to: &Place) -> Result<bool> {
    let is_file = |place: &Place| Ok::<_, Fault>(place.look()?.is_some_and(|found| found.kind == Kind::File));
    let identity = |place: &Place| place.attempt("look for", |path| place.volume.identity(path));
    if !is_file(to)? || !is_file(from)? || identity(from)? == identity(to)? {
        return Ok(false);
    }
    let original = from.open("copy")?;
    to.attempt("copy to", |path| holds(&*to.volume, path, original))
}

/// Whether `path` is a plain file with the bytes of `original`.
pub(super) fn holds(volume: &dyn Volume, path: &Path, original: Opened) -> io::Result<bool> {
    let found = if_there(volume.look(path))?;
    if !found.is_some_and(|found| found.kind == Kind::File && found.size == original.facts.size) {
        return Ok(false);
    }
    let (mut own, mut other) = (BufReader::new(volume.open(path)?.content), BufReader::new(original.content));
    loop {
        let (left, right) = (own.fill_buf()?, other.fill_buf()?);
        let shared = left.len().min(right.len());
        if shared == 0 || left[..shared] != right[..shared] {
            return Ok(left.is_empty() && right.is_empty());
        }
        own.consume(shared);
        other.consume(shared);
    }
}
