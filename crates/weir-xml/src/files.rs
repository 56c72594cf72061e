//! How one document finds those that it imports.

use crate::{Error, ErrorKind, Node, Result, Text, Xml, limits, text};

/// Gives the document at a [resolved](resolve) location. It decides what may be read.
pub type Load<'a> = &'a mut dyn FnMut(&str) -> Result<Xml>;

/// The [`Load`] for a document that has to stand alone.
pub fn no_files(location: &str) -> Result<Xml> {
    Err(Error::new(ErrorKind::Missing, text!("there is no file `{location:.200}`")))
}

/// Where `location` leads from the file `base`. A result that leaves the top folder starts with `../`
/// or `/`, and an address with a scheme is left as it is.
pub fn resolve(base: &str, location: &str) -> Text {
    if location.split_once(':').is_some_and(|(scheme, _)| !scheme.contains('/')) {
        return location.into();
    }
    let folder = base.rfind('/').filter(|_| !location.starts_with('/')).map_or("", |end| &base[..=end]);
    let joined = format!("{folder}{location}");
    let mut parts: Vec<&str> = Vec::new();
    for part in joined.split('/') {
        match (part, parts.last()) {
            (".", _) => {}
            ("..", Some(&last)) if last != ".." && !last.is_empty() => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/").into()
}

/// Loads what `import` names, as one more after `loaded` others.
pub(crate) fn import(load: Load<'_>, location: &str, import: Node<'_>, loaded: usize) -> Result<Xml> {
    if loaded >= limits::FILES {
        return Err(
            Error::too_large(text!("imports are over the limit of {} files", limits::FILES)).at(import)
        );
    }
    load(location).map_err(|error| match error.kind() {
        ErrorKind::Missing => error.at(import),
        _ => error.in_file(location),
    })
}
