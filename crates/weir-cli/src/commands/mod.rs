//! The subcommands, and how any of them can end early.

pub(crate) mod check;
pub(crate) mod convert;
mod input;
pub(crate) mod new;
pub(crate) mod run;

use std::fmt::Display;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::Path;
use std::process::ExitCode;

use crate::render;

/// Why a command did not succeed, with the message if that has yet to be shown.
pub(crate) enum Stop {
    /// The flow ran and failed.
    Failed(Option<String>),
    /// The flow or the command is wrong.
    Refused(Option<String>),
}

impl Stop {
    fn refused(message: impl Display) -> Self {
        Self::Refused(Some(message.to_string()))
    }

    fn cannot(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Self {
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
