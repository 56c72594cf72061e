//! `weir backup`

use std::path::PathBuf;

use clap::{Args, ValueHint};
use weir_server::Home;
use weir_store::{Location, Sqlite};

use super::Stop;

/// Copies a server's SQLite store as it is at one moment, also while the server runs.
#[derive(Args)]
pub(crate) struct Backup {
    /// The copy. It must not exist yet.
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    to: PathBuf,

    /// The project's folder.
    #[arg(short, long, default_value = ".", value_name = "DIR", value_hint = ValueHint::DirPath)]
    project: PathBuf,

    /// The store [default: WEIR_STORE, or DIR/.weir/store.db].
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    store: Option<PathBuf>,
}

impl Backup {
    pub(crate) fn execute(self) -> Result<(), Stop> {
        let store = match super::store_location(self.store)? {
            None => Home::of(&self.project).store(),
            Some(Location::File(file)) => file,
            Some(Location::Database(_)) => {
                return Err(Stop::refused(
                    "PostgreSQL makes its own backups, also while nodes run: pg_dump --schema=weir --format=custom",
                ));
            }
        };
        store.metadata().map_err(Stop::cannot("read the store", &store))?;
        if self.to.exists() {
            return Err(Stop::refused(format_args!("{} already exists", self.to.display())));
        }
        Sqlite::backup(&store, &self.to).map_err(|error| {
            Stop::failed(format_args!("cannot copy {} to {}: {error}", store.display(), self.to.display()))
        })
    }
}
