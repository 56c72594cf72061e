//! Telling that files have changed, without reading them.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use weir_model::Settings;
use weir_services::Facts;
use weir_value::{Duration, Time};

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
    pub(crate) fn of(file: &Facts) -> Self {
        let time = |since: Option<Duration>| Time::default().after(since.unwrap_or_default());
        Self { size: file.size, modified: time(file.modified), touched: time(file.touched.or(file.modified)) }
    }
}

/// The stamps of all that a project is loaded from.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Survey(BTreeMap<PathBuf, Stamp>);

impl Survey {
    /// A project that cannot be listed, as on a share that is away, is not an empty one.
    pub(crate) fn of(root: &Path, settings: &Settings) -> io::Result<Self> {
        root.read_dir()?;
        let stamped = |path: PathBuf| path.metadata().ok().map(|file| (path, Stamp::of(&Facts::from(&file))));
        let (data, documents) = (data_folders(root, settings), Apis::paths(root, settings));
        Ok(Self(source_paths(root, &data).chain(documents).filter_map(stamped).collect()))
    }

    pub(crate) fn lacks_any_of(&self, earlier: &Self) -> bool {
        earlier.0.keys().any(|path| !self.0.contains_key(path))
    }
}
