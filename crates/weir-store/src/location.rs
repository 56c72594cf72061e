//! Where a store is.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use weir_postgres::Database;

use crate::{Postgres, Result, Sqlite, Store};

/// It is shown without a password.
#[derive(Debug)]
pub enum Location {
    File(PathBuf),
    Database(Box<Database>),
}

impl Location {
    /// A path, or a `postgres://` URL.
    pub fn read(written: PathBuf) -> Result<Self, String> {
        let text = written.to_string_lossy();
        if weir_postgres::is_url(&text) {
            let database = Database::from_url(&text, Path::new("")).map_err(|error| error.to_string())?;
            return Ok(Self::Database(database.into()));
        }
        match text.split_once("://") {
            Some((scheme, _)) => {
                Err(format!("a store is a file or a postgres:// URL, not a {scheme}:// address"))
            }
            // libpq's other form would make a file, with the password in its name.
            None if text.contains("host=") || text.contains("dbname=") => {
                Err("write a PostgreSQL store as a URL: postgres://USER@HOST/DATABASE".into())
            }
            None => Ok(Self::File(written)),
        }
    }

    pub fn file(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// For `lease`, see [`Postgres::open`].
    pub async fn open(self, lease: Duration) -> Result<Arc<dyn Store>> {
        Ok(match self {
            Self::File(path) => Arc::new(Sqlite::open(&path)?),
            Self::Database(database) => Arc::new(Postgres::open(*database, lease).await?),
        })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Database(database) => database.fmt(f),
        }
    }
}
