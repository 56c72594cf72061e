//! Reading, writing and copying what is in a file.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use weir_value::{Bytes, Fault, Object, Result, Value, text};

use super::draft::Draft;
use super::place::{Place, make_parent};
use super::{Ledger, Roots, is_set};

const READ_LIMIT: u64 = 64 << 20;

pub(super) fn read(roots: &Roots, input: &Object) -> Result<Object> {
    let place = Place::resolve(roots, input, "path")?;
    let charset = match input.get("encoding").and_then(Value::as_str) {
        None => Some(UTF_8),
        Some("bytes") => None,
        Some(label) => Some(
            Encoding::for_label_no_replacement(label.as_bytes())
                .ok_or_else(|| Fault::input(text!("`{label:.40}` is neither a charset nor `bytes`")))?,
        ),
    };
    let mut bytes = Vec::new();
    place.attempt("read", |path| open(path)?.take(READ_LIMIT + 1).read_to_end(&mut bytes))?;
    if bytes.len() as u64 > READ_LIMIT {
        return Err(Fault::too_large(text!(
            "`{}` is over the limit of {} MiB",
            place.written,
            READ_LIMIT >> 20
        )));
    }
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

pub(super) fn write(roots: &Roots, input: &Object) -> Result<Object> {
    let place = Place::resolve(roots, input, "path")?;
    let text;
    let mut bytes = match input.get("content").unwrap_or(Value::NULL) {
        Value::Bytes(bytes) => &bytes[..],
        other => {
            text = other.to_text()?;
            text.as_bytes()
        }
    };
    place.attempt("write", |path| match is_set(input, "append") {
        true => append(path, bytes, &roots.ledger),
        false => put(path, &mut bytes, None, true, &roots.ledger),
    })?;
    Ok(Object::new())
}

pub(super) fn copy(roots: &Roots, input: &Object, may_be_repeat: bool) -> Result<Object> {
    let (from, to) = (Place::resolve(roots, input, "from")?, Place::resolve(roots, input, "to")?);
    let (from, original) = from.attempt("copy", |path| Ok((path.to_owned(), open(path)?)))?;
    to.attempt("copy to", |path| match may_be_repeat && is_copy(path, &from)? {
        true => Ok(()),
        false => put_copy(path, original, is_set(input, "overwrite"), &roots.ledger),
    })?;
    Ok(Object::new())
}

/// Whether `path` is another plain file than `original`, with the same bytes.
pub(super) fn is_copy(path: &Path, original: &Path) -> io::Result<bool> {
    let length = |path: &Path| path.metadata().ok().filter(Metadata::is_file).map(|file| file.len());
    if length(path).is_none()
        || length(path) != length(original)
        || path.canonicalize()? == original.canonicalize()?
    {
        return Ok(false);
    }
    let (mut own, mut other) = (BufReader::new(File::open(path)?), BufReader::new(File::open(original)?));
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

pub(super) fn put_copy(path: &Path, mut original: File, overwrite: bool, ledger: &Ledger) -> io::Result<()> {
    let permissions = original.metadata()?.permissions();
    put(path, &mut original, Some(permissions), overwrite, ledger)
}

pub(super) fn open(path: &Path) -> io::Result<File> {
    require_plain_file(path).and_then(|()| File::open(path))
}

/// A pipe could block for ever, and a device must not be replaced.
fn require_plain_file(path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => Err(io::Error::other("it is a folder")),
        Ok(found) if !found.is_file() => Err(io::Error::other("it is not a plain file")),
        _ => Ok(()),
    }
}

fn append(path: &Path, bytes: &[u8], ledger: &Ledger) -> io::Result<()> {
    require_plain_file(path)?;
    make_parent(path)?;
    let mut file = File::options().append(true).create(true).open(path)?;
    if file.metadata()?.len() == 0 {
        ledger.flush_names(&[path])?;
    }
    file.write_all(bytes).and_then(|()| file.sync_data())
}

/// `permissions` are for a file that is not there yet.
fn put(
    path: &Path,
    content: &mut impl Read,
    permissions: Option<Permissions>,
    overwrite: bool,
    ledger: &Ledger,
) -> io::Result<()> {
    require_plain_file(path)?;
    let draft = Draft::beside(path, ledger)?;
    if let Some(permissions) = permissions.filter(|_| !path.exists()) {
        draft.file().set_permissions(permissions)?;
    }
    io::copy(content, &mut draft.file())?;
    draft.publish(overwrite).map(drop)
}
