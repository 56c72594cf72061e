//! The host's own file system.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;
use weir_value::Text;

use super::draft::{self, Draft};
use super::volume::{Facts, Listed, Opened, Volume};
use super::{Ledger, Roots};

/// The default confines nothing and keeps no notes.
#[derive(Clone, Default)]
pub(crate) struct Disk {
    pub roots: Roots,
    pub ledger: Ledger,
}

impl Disk {
    /// `permissions` are for a file that is not there yet.
    fn replace(
        &self,
        path: &Path,
        content: &mut (impl Read + ?Sized),
        permissions: Option<Permissions>,
        overwrite: bool,
    ) -> io::Result<()> {
        require_plain_file(path)?;
        let draft = Draft::beside(path, &self.ledger)?;
        if let Some(permissions) = permissions.filter(|_| !path.exists()) {
            draft.file().set_permissions(permissions)?;
        }
        let mut file = io::BufWriter::with_capacity(256 << 10, draft.file());
        io::copy(content, &mut file).and_then(|_| file.flush())?;
        drop(file);
        draft.publish(overwrite).map(drop)
    }
}

impl Volume for Disk {
    fn admit(&self, written: &Path) -> io::Result<PathBuf> {
        self.roots.admit(written)
    }

    fn let_go(&self, path: &Path) -> io::Result<()> {
        self.roots.let_go(path)
    }

    fn identity(&self, path: &Path) -> io::Result<Text> {
        draft::destination(path).map(|path| path.to_string_lossy().into())
    }

    fn look(&self, path: &Path) -> io::Result<Facts> {
        let found = fs::symlink_metadata(path)?;
        let onward = found.is_symlink().then(|| self.admit(path).and_then(fs::metadata).ok()).flatten();
        Ok(Facts { is_link: found.is_symlink(), ..Facts::from(onward.as_ref().unwrap_or(&found)) })
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Listed>> {
        let listed = |entry: fs::DirEntry| {
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            Listed { name: entry.file_name(), is_folder, facts: None }
        };
        fs::read_dir(folder)?.map(|entry| entry.map(listed)).collect()
    }

    fn open(&self, path: &Path) -> io::Result<Opened> {
        let file = require_plain_file(path).and_then(|()| File::open(path))?;
        Ok(Opened { facts: Facts::from(&file.metadata()?), content: Box::new(file) })
    }

    fn put(&self, path: &Path, content: &mut dyn Read, overwrite: bool) -> io::Result<()> {
        self.replace(path, content, None, overwrite)
    }

    fn adopt(&self, draft: &Path, path: &Path) -> io::Result<()> {
        fs::rename(draft, path)
    }

    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        require_plain_file(path)?;
        make_parent(path)?;
        let mut file = File::options().append(true).create(true).open(path)?;
        if file.metadata()?.len() == 0 {
            self.flush_names(&[path])?;
        }
        file.write_all(bytes).and_then(|()| file.sync_data())
    }

    fn duplicate(&self, from: &Path, to: &Path, overwrite: bool) -> io::Result<bool> {
        let mut original = File::open(from)?;
        let permissions = original.metadata()?.permissions();
        self.replace(to, &mut original, Some(permissions), overwrite).map(|()| true)
    }

    fn rename(&self, from: &Path, to: &Path, overwrite: bool) -> io::Result<bool> {
        make_parent(to)?;
        match if overwrite { fs::rename(from, to) } else { rename_unless_taken(from, to) } {
            Err(error) if error.kind() == ErrorKind::CrossesDevices => Ok(false),
            done => done.map(|()| true),
        }
    }

    fn remove(&self, path: &Path, recursive: bool) -> io::Result<()> {
        match (fs::symlink_metadata(path)?.is_dir(), recursive) {
            (true, true) => fs::remove_dir_all(path),
            (true, false) => fs::remove_dir(path),
            (false, _) => fs::remove_file(path),
        }
    }

    fn make_folder(&self, path: &Path) -> io::Result<()> {
        fs::create_dir_all(path)
    }

    fn flush_names(&self, paths: &[&Path]) -> io::Result<()> {
        self.ledger.flush_names(paths)
    }
}

fn require_plain_file(path: &Path) -> io::Result<()> {
    fs::metadata(path).map_or(Ok(()), |found| Facts::from(&found).require_file())
}

/// The standard library has no such call, and looking first would race with other writers.
fn rename_unless_taken(from: &Path, to: &Path) -> io::Result<()> {
    let mut from = TempPath::try_from_path(from)?;
    from.disable_cleanup(true);
    Ok(from.persist_noclobber(to)?)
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
