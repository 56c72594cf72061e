//! What `--input` names: JSON, `@FILE`, or `-` for standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use weir_value::limits::VALUE_SIZE;
use weir_value::{Value, json};

use super::Stop;

pub(super) fn file(argument: &str) -> Option<&Path> {
    argument.strip_prefix('@').map(Path::new)
}

/// With where they come from.
pub(super) fn bytes(argument: &str) -> Result<(&Path, Vec<u8>), Stop> {
    let (origin, bytes) = match (argument, file(argument)) {
        (_, Some(path)) => (path, File::open(path).and_then(|file| read_all(&file, file.metadata()?.len()))),
        ("-", _) => (Path::new("standard input"), read_all(io::stdin(), 0)),
        (json, _) => (Path::new("--input"), Ok(json.into())),
    };
    Ok((origin, bytes.map_err(Stop::cannot("read", origin))?))
}

pub(super) fn read(argument: &str) -> Result<Value, Stop> {
    let (origin, bytes) = bytes(argument)?;
    let origin = origin.display();
    let text =
        weir_runtime::decode(&bytes).map_err(|_| Stop::refused(format_args!("{origin} is not UTF-8")))?;
    json::parse(text.as_bytes()).map_err(|error| {
        let hint = Path::new(argument).is_file().then(|| format!("; to read the file, write @{argument}"));
        Stop::refused(format_args!(
            "{origin}: {}{}",
            error.into_fault("").message(),
            hint.unwrap_or_default()
        ))
    })
}

/// A pipe cannot tell its size, so what arrives is limited as well as what is `expected`.
fn read_all(source: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let check = |size: u64| match size {
        ..=VALUE_SIZE => Ok(size as usize),
        _ => Err(io::Error::other(format!("it is larger than the limit of {} MiB", VALUE_SIZE >> 20))),
    };
    let mut bytes = Vec::with_capacity(check(expected)?);
    check(source.take(VALUE_SIZE + 1).read_to_end(&mut bytes)? as u64).map(|_| bytes)
}
