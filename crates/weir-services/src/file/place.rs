//! Where a flow's path leads, and what a failure there is called.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use weir_value::{Fault, Object, Result, Text, Value, text};

use super::Roots;

pub(super) const FAILED: &str = "file.failed";

pub(crate) struct Place {
    /// As the flow wrote it, which is what messages and results show.
    pub written: Text,
    path: PathBuf,
    pub(super) roots: Roots,
}

impl Place {
    /// The only way from a flow's text to a path on the host.
    pub(crate) fn resolve(roots: &Roots, input: &Object, name: &str) -> Result<Self> {
        let written = input.get(name).unwrap_or(Value::NULL).to_text()?;
        if written.is_empty() {
            return Err(Fault::input(text!("`{name}` is empty")));
        }
        let path = roots.admit(written.as_str().as_ref()).map_err(|error| fault("use", &written, &error))?;
        Ok(Self { written, path, roots: roots.clone() })
    }

    pub(crate) fn standard_output() -> Self {
        Self { written: "standard output".into(), path: "-".into(), roots: Roots::default() }
    }

    /// Does `work` here. `verb` names it if it fails. The path is judged again each time, since a stream
    /// holds its place for long, and folders may be moved meanwhile.
    pub(crate) fn attempt<T>(&self, verb: &str, work: impl FnOnce(&Path) -> io::Result<T>) -> Result<T> {
        let done = self.roots.admit(&self.path).and_then(|path| work(&path));
        done.map_err(|error| fault(verb, &self.written, &error))
    }

    /// How messages and results show what lies at `relative` in this folder.
    pub(super) fn show(&self, relative: &Path) -> Text {
        Path::new(self.written.as_str()).join(relative).to_string_lossy().into()
    }
}

pub(super) fn fault(verb: &str, shown: &str, error: &io::Error) -> Fault {
    let code = match error.kind() {
        ErrorKind::NotFound => "file.notFound",
        ErrorKind::AlreadyExists => "file.exists",
        ErrorKind::PermissionDenied => "file.denied",
        _ => FAILED,
    };
    Fault::new(code, text!("cannot {verb} `{shown:.200}`: {error}"))
}

/// The folder that holds `path`, made if it is missing.
pub(super) fn make_parent(path: &Path) -> io::Result<&Path> {
    let parent = parent_of(path);
    std::fs::create_dir_all(parent).map(|()| parent)
}

pub(super) fn parent_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Makes the names in `folder` outlast a loss of power, as far as the system offers that. Windows does not,
/// nor do some network shares, nor does a drop box that may be written and not read.
pub(crate) fn flush_folder(folder: &Path) -> io::Result<()> {
    use ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match std::fs::File::open(folder).and_then(|folder| folder.sync_all()) {
        Err(error) if matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported) => Ok(()),
        flushed => flushed,
    }
}
