//! The folder of a connection as a [`Volume`]: all that is the same for SFTP and S3.

mod download;
mod s3;
mod sftp;
mod upload;

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use tokio::runtime::{Builder, Runtime};
use tokio_util::sync::CancellationToken;
use weir_model::{Connection, Period};
use weir_value::{Fault, Result, Text, text};

use self::download::Download;
pub(crate) use self::s3::S3;
pub(crate) use self::sftp::Sftp;
pub(super) use self::upload::Unfinished;
use self::upload::Upload;
pub use self::upload::await_uploads;
use super::Ledger;
use super::place::code_of;
use super::volume::{Facts, Kind, Listed, Opened, Volume, denied, if_there, taken};
use crate::connection::{Connected, Connections};

const TIMEOUT: Duration = Duration::from_secs(30);
const REMOVALS_AT_ONCE: usize = 16;

/// A runtime of their own keeps ciphers off the threads that run flows, and lets an upload be undone after its
/// caller has gone.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Builder::new_multi_thread().worker_threads(2).thread_name("transfers").enable_all().build();
    runtime.expect("the system has threads to give")
});

type Pieces = BoxStream<'static, io::Result<Bytes>>;

/// A protocol. A *key* is a path below the connection's folder, with `/` between plain names.
#[async_trait]
trait Server: Send + Sync {
    async fn look(&self, key: &str) -> io::Result<Facts>;

    async fn list(&self, key: &str) -> io::Result<Vec<Listed>>;

    /// The facts of the whole file, and its content from `offset` on.
    async fn fetch(&self, key: &str, offset: u64) -> io::Result<(Facts, Pieces)>;

    fn upload<'a>(&'a self, key: &'a str, overwrite: bool) -> Box<dyn Upload + 'a>;

    /// Removes what an upload that gave this [ticket](Upload::ticket) has left.
    async fn discard(&self, key: &str, ticket: &str) -> io::Result<()>;

    async fn append(&self, key: &str, bytes: &[u8]) -> io::Result<()>;

    async fn duplicate(&self, _from: &str, _to: &str, _overwrite: bool) -> io::Result<bool> {
        Ok(false)
    }

    async fn rename(&self, _from: &str, _to: &str, _overwrite: bool) -> io::Result<bool> {
        Ok(false)
    }

    async fn remove_file(&self, key: &str) -> io::Result<()>;

    /// It is empty.
    async fn remove_folder(&self, key: &str) -> io::Result<()>;

    async fn make_folder(&self, key: &str) -> io::Result<()>;

    /// A request was given up, so whatever carried it is not to be used for new ones.
    fn distrust(&self) {}
}

#[derive(Clone)]
pub(super) struct Remote {
    server: Arc<Connected<dyn Server>>,
    ledger: Ledger,
    stop: CancellationToken,
}

impl Remote {
    pub(super) fn named(
        connections: &Connections,
        name: &str,
        ledger: &Ledger,
        stop: &CancellationToken,
    ) -> Result<Self> {
        Ok(Self { server: server(connections, name)?, ledger: ledger.clone(), stop: stop.clone() })
    }

    fn wait<T>(&self, work: impl Future<Output = io::Result<T>>) -> io::Result<T> {
        let stopped = || io::Error::new(ErrorKind::NotConnected, "it was stopped");
        if self.stop.is_cancelled() {
            return Err(stopped());
        }
        let Some(done) = RUNTIME.block_on(self.stop.run_until_cancelled(work)) else {
            self.server.distrust();
            return Err(stopped());
        };
        // Cutting a long message first could leave half a secret.
        let told = |error: &io::Error| format!("{:.500}", self.server.secrets.hide(&error.to_string()));
        done.map_err(|error| io::Error::new(error.kind(), told(&error)))
    }

    async fn remove_folder(&self, key: &str, recursive: bool) -> io::Result<()> {
        let entries = self.server.list(key).await?;
        if !recursive && !entries.is_empty() {
            return Err(io::Error::other("the folder is not empty"));
        }
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        for entry in entries {
            entry.require_plain_name()?;
            let inner = key_of(&Path::new(key).join(entry.name))?;
            if entry.is_folder { &mut folders } else { &mut files }.push(inner);
        }
        let removals = stream::iter(&files).map(|file| self.server.remove_file(file));
        removals.buffer_unordered(REMOVALS_AT_ONCE).try_collect::<()>().await?;
        for folder in &folders {
            Box::pin(self.remove_folder(folder, true)).await?;
        }
        self.server.remove_folder(key).await
    }
}

impl Volume for Remote {
    /// Some servers take a backslash for a slash.
    fn admit(&self, written: &Path) -> io::Result<PathBuf> {
        let text = written.to_string_lossy();
        if text.contains('\0') {
            return Err(io::Error::other("it holds the character U+0000"));
        }
        if text.split(['/', '\\']).any(|name| name == "..") {
            return Err(denied("a path in a connection cannot hold `..`"));
        }
        let names = written.components().filter(|&part| part != Component::CurDir).map(|part| match part {
            Component::Normal(name) => Ok(name),
            _ => Err(denied("a path in a connection starts at the connection's folder, without a `/`")),
        });
        let path = names.collect::<io::Result<PathBuf>>()?;
        Ok(if ends_as_folder(written) { path.join("") } else { path })
    }

    fn let_go(&self, path: &Path) -> io::Result<()> {
        match path.as_os_str().is_empty() {
            true => Err(denied("the connection's own folder must stay where it is")),
            false => Ok(()),
        }
    }

    fn identity(&self, path: &Path) -> io::Result<Text> {
        Ok(text!("{}\0{}", self.server.name, key_of(path)?))
    }

    fn look(&self, path: &Path) -> io::Result<Facts> {
        self.wait(self.server.look(&key_of(path)?))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Listed>> {
        self.wait(self.server.list(&key_of(folder)?))
    }

    fn open(&self, path: &Path) -> io::Result<Opened> {
        Download::open(self.clone(), file_key(path)?)
    }

    fn put(&self, path: &Path, content: &mut dyn Read, overwrite: bool) -> io::Result<()> {
        upload::put(self, &file_key(path)?, content, overwrite)
    }

    fn adopt(&self, draft: &Path, path: &Path) -> io::Result<()> {
        self.put(path, &mut File::open(draft)?, true)
    }

    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.wait(self.server.append(&file_key(path)?, bytes))
    }

    fn duplicate(&self, from: &Path, to: &Path, overwrite: bool) -> io::Result<bool> {
        if from == to {
            return if overwrite { Ok(true) } else { Err(taken()) };
        }
        self.wait(self.server.duplicate(&key_of(from)?, &file_key(to)?, overwrite))
    }

    fn rename(&self, from: &Path, to: &Path, overwrite: bool) -> io::Result<bool> {
        if from == to {
            return self.duplicate(from, to, overwrite);
        }
        let is_folder = ends_as_folder(to) && self.look(from)?.kind == Kind::Folder;
        let to = if is_folder { key_of(to)? } else { file_key(to)? };
        self.wait(self.server.rename(&key_of(from)?, &to, overwrite))
    }

    fn remove(&self, path: &Path, recursive: bool) -> io::Result<()> {
        let (key, found) = (key_of(path)?, self.look(path)?);
        match found.kind == Kind::Folder && !found.is_link {
            true => self.wait(self.remove_folder(&key, recursive)),
            false => self.wait(self.server.remove_file(&key)),
        }
    }

    fn make_folder(&self, path: &Path) -> io::Result<()> {
        match if_there(self.look(path))? {
            Some(Facts { kind: Kind::Folder, .. }) => Ok(()),
            Some(_) => Err(io::Error::new(ErrorKind::AlreadyExists, "it is there, and is not a folder")),
            None => self.wait(self.server.make_folder(&key_of(path)?)),
        }
    }
}

fn server(connections: &Connections, name: &str) -> Result<Arc<Connected<dyn Server>>> {
    match connections.declaration(name)? {
        Connection::Sftp(_) => Ok(connections.get::<Sftp>(name)?),
        Connection::S3(_) => Ok(connections.get::<S3>(name)?),
        other => Err(Fault::input(text!(
            "the connection `{name}` is of type {}, not sftp or s3",
            other.type_name()
        ))),
    }
}

fn key_of(path: &Path) -> io::Result<String> {
    let names: Option<Vec<_>> = path.iter().map(|name| name.to_str()).collect();
    names.map(|names| names.join("/")).ok_or_else(|| io::Error::other("the path is not UTF-8"))
}

fn file_key(path: &Path) -> io::Result<String> {
    let is_folder = path.as_os_str().is_empty() || ends_as_folder(path);
    if is_folder { Err(io::Error::other("it is a folder")) } else { key_of(path) }
}

fn ends_as_folder(path: &Path) -> bool {
    path.to_string_lossy().ends_with(std::path::is_separator)
}

/// Whether the trouble is with the server as a whole, and may pass.
pub(super) fn is_unreachable(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotConnected | ErrorKind::TimedOut)
}

fn unreachable(cause: impl std::fmt::Display) -> io::Error {
    io::Error::new(ErrorKind::NotConnected, cause.to_string())
}

fn silent(timeout: Duration) -> io::Error {
    io::Error::new(ErrorKind::TimedOut, format!("the server gave no answer within {timeout:?}"))
}

fn missing() -> io::Error {
    io::Error::new(ErrorKind::NotFound, "there is no such file or folder")
}

fn test_failure(error: io::Error) -> Fault {
    Fault::new(code_of(&error), text!("{error}"))
}

fn timeout(declared: Option<Period>) -> Duration {
    declared.map_or(TIMEOUT, |period| period.0)
}
