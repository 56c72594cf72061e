//! Telling that files have changed, without reading them.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use weir_model::Settings;
use weir_value::Time;

use crate::Apis;
use crate::files::{data_folders, source_paths};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub size: u64,
    pub modified: Time,
    /// Also changes when the file is moved, and when a copy keeps the original's `modified`.
    pub touched: Time,
}

impl Stamp {
    pub(crate) fn of(file: &Metadata) -> io::Result<Self> {
        let time =
            |time: SystemTime| Time::default().after(time.duration_since(UNIX_EPOCH).unwrap_or_default());
        let modified = time(file.modified()?);
        #[cfg(unix)]
        let touched = {
            use std::os::unix::fs::MetadataExt;
            jiff::Timestamp::new(file.ctime(), file.ctime_nsec() as i32).map_or(modified, Time::from)
        };
        #[cfg(not(unix))]
        let touched = file.created().map_or(modified, time).max(modified);
        Ok(Self { size: file.len(), modified, touched })
    }
}

/// The stamps of all that a project is loaded from.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Survey(BTreeMap<PathBuf, Stamp>);

impl Survey {
    /// A project that cannot be listed, as on a share that is away, is not an empty one.
    pub(crate) fn of(root: &Path, settings: &Settings) -> io::Result<Self> {
        root.read_dir()?;
        let stamped = |path: PathBuf| Stamp::of(&path.metadata().ok()?).ok().map(|stamp| (path, stamp));
        let (data, documents) = (data_folders(root, settings), Apis::paths(root, settings));
        Ok(Self(source_paths(root, &data).chain(documents).filter_map(stamped).collect()))
    }

    pub(crate) fn lacks_any_of(&self, earlier: &Self) -> bool {
        earlier.0.keys().any(|path| !self.0.contains_key(path))
    }
}
