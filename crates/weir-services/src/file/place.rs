//! Where a flow's path leads, and what a failure there is called.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use weir_value::{Fault, Object, Result, Text, Value, code, object, text};

use super::remote::Remote;
use super::volume::{Content, Facts, Opened, Volume, if_there};
use super::{Disk, Ledger};
use crate::Services;

/// The inputs that say where: one for the path, and one for its connection. Since they are two, a path that
/// came as data cannot choose a connection.
pub(super) type Inputs = (&'static str, &'static str);

pub(super) const PATH: Inputs = ("path", "connection");
pub(super) const FROM: Inputs = ("from", "fromConnection");
pub(super) const TO: Inputs = ("to", "toConnection");

/// A path on the host's disk, or in the folder of a connection.
#[derive(Clone)]
pub struct Place {
    /// As the flow wrote it, which is what messages and results show.
    pub written: Text,
    pub(super) connection: Option<Text>,
    pub(super) volume: Arc<dyn Volume>,
    pub(super) ledger: Ledger,
    /// Breaks off whatever waits for a server here.
    pub(super) stop: CancellationToken,
    path: PathBuf,
}

impl Place {
    /// The only way from a flow's text to a path. It asks no server.
    pub(crate) fn new(
        services: &Services,
        connection: Option<&str>,
        written: Text,
        stop: &CancellationToken,
    ) -> Result<Self> {
        let (stop, ledger) = (stop.clone(), services.disk.ledger.clone());
        let volume: Arc<dyn Volume> = match connection {
            Some(name) => Arc::new(Remote::named(&services.connections, name, &ledger, &stop)?),
            None => Arc::clone(&services.disk) as _,
        };
        let (path, connection) = (written.as_str().into(), connection.map(Text::from));
        let mut place = Self { written, connection, volume, ledger, stop, path };
        place.path = place.attempt("use", |path| Ok(path.to_owned()))?;
        Ok(place)
    }

    pub(super) fn resolve(
        services: &Services,
        input: &Object,
        (path, connection): Inputs,
        stop: &CancellationToken,
    ) -> Result<Self> {
        let written = input.get(path).unwrap_or(Value::NULL).to_text()?;
        if written.is_empty() {
            return Err(Fault::input(text!("`{path}` is empty")));
        }
        Self::new(services, input.get(connection).and_then(Value::as_str), written, stop)
    }

    pub(super) fn standard_output() -> Self {
        let (connection, ledger, stop) = Default::default();
        let volume = Arc::new(Disk::default());
        Self { written: "standard output".into(), path: "-".into(), connection, volume, ledger, stop }
    }

    pub(super) fn is_remote(&self) -> bool {
        self.connection.is_some()
    }

    /// Does `work` here. `verb` names it if it fails. The path is judged again each time, since a stream
    /// holds its place for long, and folders may be moved meanwhile.
    pub(super) fn attempt<T>(&self, verb: &str, work: impl FnOnce(&Path) -> io::Result<T>) -> Result<T> {
        let done = self.volume.admit(&self.path).and_then(|path| work(&path));
        done.map_err(|error| self.fault(verb, &self.written, error))
    }

    /// `None` if nothing is there. It blocks.
    pub fn look(&self) -> Result<Option<Facts>> {
        self.attempt("look for", |path| if_there(self.volume.look(path)))
    }

    /// What lies in this folder. It blocks.
    pub fn entries(&self) -> Result<Vec<(OsString, Facts)>> {
        self.attempt("list", |folder| {
            let entries = self.volume.list(folder)?.into_iter().map(|entry| {
                Ok(if_there(self.volume.facts_of(folder, &entry))?.map(|facts| (entry.name, facts)))
            });
            entries.filter_map(Result::transpose).collect()
        })
    }

    /// It blocks.
    pub fn make_folder(&self) -> Result<()> {
        self.attempt("make the folder", |path| {
            self.volume.make_folder(path).and_then(|()| self.volume.flush_names(&[path]))
        })
    }

    /// A read that fails gives a [`Fault`] that names this place, whoever reads.
    pub(super) fn open(&self, verb: &'static str) -> Result<Opened> {
        let Opened { facts, content } = self.attempt(verb, |path| self.volume.open(path))?;
        Ok(Opened { facts, content: Box::new(Named { content, place: self.clone(), verb }) })
    }

    /// How messages and results show what lies at `relative` in this folder.
    pub(super) fn show(&self, relative: &Path) -> Text {
        match self.is_remote() {
            true if self.path.as_os_str().is_empty() => relative.to_string_lossy().into(),
            true => text!("{}/{}", self.written.trim_end_matches('/'), relative.display()),
            false => Path::new(self.written.as_str()).join(relative).to_string_lossy().into(),
        }
    }

    /// A fault that had to pass through `Read` comes out as it went in.
    pub(super) fn fault(&self, verb: &str, shown: &str, error: io::Error) -> Fault {
        error.downcast().unwrap_or_else(|error| self.fault_with(code_of(&error), verb, shown, error))
    }

    pub(super) fn fault_with(&self, code: &str, verb: &str, shown: &str, cause: impl Display) -> Fault {
        let fault = Fault::new(code, text!("cannot {verb} `{shown:.200}`: {cause}"));
        match &self.connection {
            Some(name) => fault
                .within(format_args!("connection `{name}`"))
                .with_data(object! {"connection" => name, "file" => shown}),
            None => fault.with_data(object! {"file" => shown}),
        }
    }
}

pub(super) fn code_of(error: &io::Error) -> &'static str {
    match error.kind() {
        ErrorKind::NotFound => "file.notFound",
        ErrorKind::AlreadyExists => "file.exists",
        ErrorKind::PermissionDenied => "file.denied",
        ErrorKind::StaleNetworkFileHandle => "file.changed",
        ErrorKind::NotConnected => code::CONNECTION,
        ErrorKind::TimedOut => code::TIMEOUT,
        _ => "file.failed",
    }
}

struct Named {
    content: Box<dyn Content>,
    place: Place,
    verb: &'static str,
}

impl Read for Named {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self { content, place, verb } = self;
        let named = |error: io::Error| io::Error::new(error.kind(), place.fault(verb, &place.written, error));
        content.read(buffer).map_err(named)
    }
}

impl Seek for Named {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.content.seek(to)
    }
}
