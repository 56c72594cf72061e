//! The subcommands, and how any of them can end early.

pub(crate) mod backup;
pub(crate) mod check;
mod client;
pub(crate) mod connections;
pub(crate) mod convert;
pub(crate) mod copy_store;
pub(crate) mod deploy;
mod input;
pub(crate) mod new;
pub(crate) mod run;
pub(crate) mod runs;
pub(crate) mod serve;
mod soap;
pub(crate) mod test;

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGINT, SIGTERM};
use weir_runtime::{Contents, Package, Project};
use weir_store::Location;
use weir_value::{Value, json};

const STORE_VARIABLE: &str = "WEIR_STORE";

use crate::render;

/// Why a command did not succeed, with the message if that has yet to be shown.
pub(crate) enum Stop {
    /// The flow ran and failed.
    Failed(Option<String>),
    /// The flow or the command is wrong.
    Refused(Option<String>),
}

impl Stop {
    fn failed(message: impl Display) -> Self {
        Self::Failed(Some(message.to_string()))
    }

    fn refused(message: impl Display) -> Self {
        Self::Refused(Some(message.to_string()))
    }

    pub(crate) fn cannot(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::refused(format_args!("cannot {verb} {}: {error}", path.display()))
    }

    pub(crate) fn announce(self) -> ExitCode {
        let (status, message) = match self {
            Self::Failed(message) => (1, message),
            Self::Refused(message) => (2, message),
        };
        message.iter().for_each(|message| render::error(message));
        ExitCode::from(status)
    }
}

/// Writes to standard output. A reader that has seen enough, as `head` does, is no error.
pub(crate) fn print(
    write: impl FnOnce(&mut BufWriter<StdoutLock<'_>>) -> io::Result<()>,
) -> Result<(), Stop> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Stop::Failed(Some(format!("cannot write the output: {error}"))))
        }
        _ => Ok(()),
    }
}

fn print_json(value: &Value) -> Result<(), Stop> {
    let style = if io::stdout().is_terminal() { json::Style::INDENTED } else { json::Style::COMPACT };
    print(|out| json::write(out, value, style).and_then(|()| out.write_all(b"\n")))
}

/// The first signal sets the flag. The second ends the process, with the status that shells give for it.
fn flag_signals() -> io::Result<Arc<AtomicBool>> {
    let flag = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_shutdown(signal, 128 + signal, Arc::clone(&flag))?;
        signal_hook::flag::register(signal, Arc::clone(&flag))?;
    }
    Ok(flag)
}

/// A zip or a folder, once all that is wrong with it has been shown.
fn open_package(path: &Path, name: Option<&str>) -> Result<(Package, Contents), Stop> {
    let opened = Package::open(path, name);
    opened
        .as_ref()
        .map_or_else(|reports| reports, |(package, _)| &package.reports)
        .iter()
        .for_each(render::report);
    opened.map_err(|_| Stop::Refused(None))
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The root of the project that `file` belongs to.
fn root_of(file: &Path) -> io::Result<PathBuf> {
    Project::root_of(file.parent().unwrap_or(file))
}

fn is_zip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
}

/// Refuses what `--store` gives if it is the address of a database. That may hold a password, so it is not shown.
/// `None` stands for the project's own file.
fn store_location(given: Option<PathBuf>) -> Result<Option<Location>, Stop> {
    let from_environment =
        || std::env::var_os(STORE_VARIABLE).filter(|store| !store.is_empty()).map(Into::into);
    given.or_else(from_environment).map(Location::read).transpose().map_err(Stop::refused)
}
