//! Files, when a run may go on on any node.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use weir_store::Store;
use weir_value::text;

use crate::{Home, StartError};

/// In each of `files.roots`. It holds a name for the folder, which the store has too.
const MARKER: &str = ".weir-root";

/// Refuses a root that is not the very folder which the other nodes have under that name. A run that moved would
/// otherwise find other files there, or older ones.
pub(crate) async fn check_root(store: &dyn Store, project: &Path, written: &str) -> Result<(), StartError> {
    let (entry, marker) = (text!("root:{written}"), project.join(written).join(MARKER));
    let is_known = store.entry(entry.clone()).await.map_err(StartError::cannot("use the store"))?.is_some();
    let found = read_marker(&marker, !is_known).map_err(StartError::at("use", &marker))?;
    let agreed =
        store.establish(entry, found.clone().into()).await.map_err(StartError::cannot("use the store"))?;
    (agreed == found.as_bytes()).ok_or_else(|| {
        let (agreed, marker) = (String::from_utf8_lossy(&agreed), marker.display());
        StartError::new(format!(
            "`{written}` in `files.roots` is not the folder that the other nodes use; mount the same one on all. \
             If that has been replaced for all of them, write {agreed} into {marker}"
        ))
    })
}

/// Empty if there is none.
fn read_marker(marker: &Path, may_make: bool) -> io::Result<String> {
    if may_make && !marker.exists() {
        let mut draft = NamedTempFile::with_prefix_in(MARKER, marker.with_file_name(""))?;
        writeln!(draft, "{:032x}", rand::random::<u128>()).and_then(|()| draft.as_file().sync_all())?;
        // Another node may be first.
        _ = draft.persist_noclobber(marker);
    }
    match fs::read_to_string(marker) {
        Err(error) if error.kind() == ErrorKind::NotFound && !may_make => Ok(String::new()),
        read => read.map(|name| name.trim().into()),
    }
}

/// A folder for the ledger of drafts that no other node of this project is using, and the lock that keeps it so.
pub(crate) fn own_ledger(home: &Home) -> io::Result<(PathBuf, File)> {
    home.make()?;
    let mut number = 1;
    loop {
        let ledger = home.path().join(format!("node-{number}.drafts"));
        let lock = File::create(ledger.with_added_extension("lock"))?;
        match lock.try_lock() {
            Ok(()) => return Ok((ledger, lock)),
            Err(TryLockError::WouldBlock) => number += 1,
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
}
