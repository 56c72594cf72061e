//! `weir backup`

use std::path::PathBuf;

use clap::{Args, ValueHint};
use weir_server::Home;
use weir_store::Sqlite;

use super::Stop;

/// Copies a server's store as it is at one moment, also while the server runs.
#[derive(Args)]
pub(crate) struct Backup {
    /// The copy. It must not exist yet.
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    to: PathBuf,

    /// The project's folder.
    #[arg(short, long, default_value = ".", value_name = "DIR", value_hint = ValueHint::DirPath)]
    project: PathBuf,

    /// The store [default: DIR/.weir/store.db].
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    store: Option<PathBuf>,
}

impl Backup {
    pub(crate) fn execute(self) -> Result<(), Stop> {
        let store = super::store_file(self.store)?.unwrap_or_else(|| Home::of(&self.project).store());
        store.metadata().map_err(Stop::cannot("read the store", &store))?;
        if self.to.exists() {
            return Err(Stop::refused(format_args!("{} already exists", self.to.display())));
        }
        Sqlite::backup(&store, &self.to).map_err(|error| {
            Stop::failed(format_args!("cannot copy {} to {}: {error}", store.display(), self.to.display()))
        })
    }
}
