//! How a file is replaced whole and at once: a draft is written beside it, and renamed.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::disk::make_parent;
use super::ledger::{Ledger, Note};
use super::roots::LINKS_FOLLOWED;

/// Dropping it removes the draft.
pub(super) struct Draft {
    draft: NamedTempFile,
    target: PathBuf,
    ledger: Ledger,
    _note: Note,
}

impl Draft {
    /// A file that is there keeps its permissions and any link to it. Missing folders are made.
    pub(super) fn beside(path: &Path, ledger: &Ledger) -> io::Result<Self> {
        let target = destination(path)?;
        let (mut builder, mut _note) = (tempfile::Builder::new(), Note::default());
        let create = |name: &Path| {
            _note = ledger.note(name, "")?;
            File::options().read(true).write(true).create_new(true).open(name)
        };
        let draft = builder.prefix(".weir-").make_in(make_parent(&target)?, create)?;
        if let Ok(old) = fs::metadata(&target) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self { draft, target, ledger: ledger.clone(), _note })
    }

    pub(super) fn file(&self) -> &File {
        self.draft.as_file()
    }

    /// Flushes the draft to disk and puts it in its target's place.
    pub(super) fn publish(self, overwrite: bool) -> io::Result<File> {
        let Self { draft, target, ledger, _note } = self;
        draft.as_file().sync_data()?;
        let file = if overwrite { draft.persist(&target) } else { draft.persist_noclobber(&target) }?;
        ledger.flush_names(&[target]).map(|()| file)
    }
}

/// The one name of the file that writing to `path` reaches, whether or not it is there yet.
pub(super) fn destination(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..LINKS_FOLLOWED {
        let folder = make_parent(&path)?.canonicalize()?;
        match fs::read_link(&path) {
            Ok(onward) => path = folder.join(onward),
            Err(_) => return Ok(folder.join(path.file_name().unwrap_or_default())),
        }
    }
    Err(io::Error::other("its links form a loop"))
}
