//! Where a flow's path leads, and what a failure there is called.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use weir_value::{Fault, Object, Result, Text, Value, text};

pub(super) const FAILED: &str = "file.failed";

pub(crate) struct Place {
    /// As the flow wrote it, which is what messages and results show.
    pub written: Text,
    pub path: PathBuf,
}

impl Place {
    /// The only way from a flow's text to a path on the host.
    pub(crate) fn resolve(input: &Object, name: &str) -> Result<Self> {
        let written = input.get(name).unwrap_or(Value::NULL).to_text()?;
        if written.is_empty() {
            return Err(Fault::input(text!("`{name}` is empty")));
        }
        Ok(Self { path: written.as_str().into(), written })
    }

    /// Does `work` here. `verb` names it if it fails.
    pub(crate) fn attempt<T>(&self, verb: &str, work: impl FnOnce(&Path) -> io::Result<T>) -> Result<T> {
        work(&self.path).map_err(|error| {
            let code = match error.kind() {
                ErrorKind::NotFound => "file.notFound",
                ErrorKind::AlreadyExists => "file.exists",
                ErrorKind::PermissionDenied => "file.denied",
                _ => FAILED,
            };
            Fault::new(code, text!("cannot {verb} `{:.200}`: {error}", self.written))
        })
    }
}

/// The folder that holds `path`, made if it is missing.
pub(super) fn make_parent(path: &Path) -> io::Result<&Path> {
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::fs::create_dir_all(parent).map(|()| parent)
}
