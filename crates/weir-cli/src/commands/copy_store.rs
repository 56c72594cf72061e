//! `weir copy-store`

use std::io::Write;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use weir_server::Home;
use weir_store::{Copied, Error, Location, Postgres};

use super::client::block_on;
use super::{STORE_VARIABLE, Stop};

/// Copies the SQLite store of a stopped server into PostgreSQL, with its unfinished runs.
#[derive(Args)]
pub(crate) struct CopyStore {
    /// The project's folder.
    #[arg(short, long, default_value = ".", value_name = "DIR", value_hint = ValueHint::DirPath)]
    project: PathBuf,

    /// The SQLite store [default: DIR/.weir/store.db].
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    from: Option<PathBuf>,

    /// A postgres:// URL of a database that no node has used [default: WEIR_STORE].
    #[arg(long, value_name = "URL", value_hint = ValueHint::Url)]
    to: Option<PathBuf>,
}

impl CopyStore {
    pub(crate) fn execute(self) -> Result<(), Stop> {
        let Some(Location::Database(database)) = super::store_location(self.to)? else {
            return Err(Stop::refused(format_args!(
                "give a postgres:// URL with --to, or in {STORE_VARIABLE}"
            )));
        };
        let file = match self.from.map(Location::read).transpose().map_err(Stop::refused)? {
            None => Home::of(&self.project).store(),
            Some(Location::File(file)) => file,
            Some(Location::Database(_)) => return Err(Stop::refused("--from is a SQLite file")),
        };
        file.metadata().map_err(Stop::cannot("read the store", &file))?;
        let (from, to) = (file.display(), database.to_string());
        let Copied { ended, unfinished } = block_on(async {
            Postgres::copy_from_sqlite(&file, *database).await.map_err(|error| match error {
                Error::InUse => Stop::refused(format_args!("a server is using {from}; stop it first")),
                error => Stop::failed(format_args!("cannot copy {from} to {to}: {error}")),
            })
        })?;
        super::print(|out| {
            writeln!(out, "Copied {unfinished} unfinished and {ended} ended runs to {to}")?;
            writeln!(out, "Do not serve {from} again, or the unfinished ones will go on twice.")
        })
    }
}
