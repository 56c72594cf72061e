//! What the file services need of the disk, an SFTP server or a bucket.

use std::ffi::OsString;
use std::fs::Metadata;
use std::io::{self, ErrorKind, Read, Seek};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use weir_value::{Text, text};

/// Every call but [`admit`](Self::admit) may block for long, and takes only paths that it has given.
pub(super) trait Volume: Send + Sync {
    /// The path to use for `written`, if flows may go there.
    fn admit(&self, written: &Path) -> io::Result<PathBuf>;

    /// Refuses to let `path` be moved or deleted, if all that flows may use would go with it.
    fn let_go(&self, path: &Path) -> io::Result<()>;

    /// The same for all the paths that lead to one file.
    fn identity(&self, path: &Path) -> io::Result<Text>;

    fn look(&self, path: &Path) -> io::Result<Facts>;

    /// In no order.
    fn list(&self, folder: &Path) -> io::Result<Vec<Listed>>;

    fn open(&self, path: &Path) -> io::Result<Opened>;

    /// The file appears whole and at once, or not at all. Missing folders are made.
    fn put(&self, path: &Path, content: &mut dyn Read, overwrite: bool) -> io::Result<()>;

    /// Puts a finished file of the host's disk at `path`, and may use it up.
    fn adopt(&self, draft: &Path, path: &Path) -> io::Result<()>;

    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;

    /// Copies without the bytes passing through here. False if that cannot be done.
    fn duplicate(&self, from: &Path, to: &Path, overwrite: bool) -> io::Result<bool>;

    /// False if it takes a copy.
    fn rename(&self, from: &Path, to: &Path, overwrite: bool) -> io::Result<bool>;

    /// A link is not followed.
    fn remove(&self, path: &Path, recursive: bool) -> io::Result<()>;

    fn make_folder(&self, path: &Path) -> io::Result<()>;

    /// Makes it outlast a loss of power that these have come or gone.
    fn flush_names(&self, _paths: &[&Path]) -> io::Result<()> {
        Ok(())
    }

    /// The facts of an entry of `folder`.
    fn facts_of(&self, folder: &Path, entry: &Listed) -> io::Result<Facts> {
        entry.facts.clone().map_or_else(|| self.look(&folder.join(&entry.name)), Ok)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    File,
    #[default]
    Folder,
    /// A link to what is missing, or is not the flow's to see.
    DeadEnd,
    /// A pipe or a device.
    Special,
}

/// Those of a link are of what it leads to.
#[derive(Debug, Clone, Default)]
pub struct Facts {
    pub kind: Kind,
    pub is_link: bool,
    pub size: u64,
    /// Since 1970.
    pub modified: Option<Duration>,
    /// Also changes when the file is moved, and when a copy keeps the original's `modified`. Only a disk tells.
    pub touched: Option<Duration>,
    /// A bucket's own name for this content.
    pub tag: Option<Text>,
}

impl Facts {
    /// Changes when the file does.
    pub(super) fn fingerprint(&self) -> Text {
        let tag = self.tag.as_deref().unwrap_or_default();
        text!("{}@{}{tag}", self.size, self.modified.unwrap_or_default().as_nanos())
    }

    /// A pipe could block for ever, and a device must not be replaced.
    pub(super) fn require_file(&self) -> io::Result<()> {
        match self.kind {
            Kind::File => Ok(()),
            Kind::Folder => Err(io::Error::other("it is a folder")),
            Kind::DeadEnd => Err(io::Error::new(ErrorKind::NotFound, "it is a link that leads nowhere")),
            Kind::Special => Err(io::Error::other("it is not a plain file")),
        }
    }
}

impl From<&Metadata> for Facts {
    fn from(found: &Metadata) -> Self {
        let since_1970 = |time: io::Result<SystemTime>| time.ok()?.duration_since(UNIX_EPOCH).ok();
        let modified = since_1970(found.modified());
        #[cfg(unix)]
        let touched = {
            use std::os::unix::fs::MetadataExt;
            u64::try_from(found.ctime()).ok().map(|seconds| Duration::new(seconds, found.ctime_nsec() as u32))
        };
        #[cfg(not(unix))]
        let touched = since_1970(found.created()).max(modified);
        let kind = match found.file_type() {
            kind if kind.is_file() => Kind::File,
            kind if kind.is_dir() => Kind::Folder,
            kind if kind.is_symlink() => Kind::DeadEnd,
            _ => Kind::Special,
        };
        Self { kind, is_link: found.is_symlink(), size: found.len(), modified, touched, tag: None }
    }
}

pub(super) struct Listed {
    pub name: OsString,
    /// A link to a folder is none.
    pub is_folder: bool,
    /// If they came with the listing.
    pub facts: Option<Facts>,
}

impl Listed {
    /// A server may list a name that would lead elsewhere as part of a path, such as `..` or none at all.
    pub(super) fn require_plain_name(&self) -> io::Result<()> {
        match Path::new(&self.name).file_name() == Some(&self.name) {
            true => Ok(()),
            false => Err(io::Error::other(format!("no path leads to the name `{}`", self.name.display()))),
        }
    }
}

pub(super) trait Content: Read + Seek + Send {}

impl<T: Read + Seek + Send> Content for T {}

pub(super) struct Opened {
    pub facts: Facts,
    pub content: Box<dyn Content>,
}

pub(super) fn if_there<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        result => result.map(Some),
    }
}

pub(super) fn denied(reason: &'static str) -> io::Error {
    io::Error::new(ErrorKind::PermissionDenied, reason)
}

pub(super) fn taken() -> io::Error {
    io::Error::new(ErrorKind::AlreadyExists, "it is there already, and `overwrite` is not set")
}

/// The error of a file that is no longer the one that was opened.
pub(super) fn changed() -> io::Error {
    io::Error::new(ErrorKind::StaleNetworkFileHandle, "it has changed since the reading began")
}
