//! The tables, and opening a file that has them.

use std::fs::{File, TryLockError};
use std::path::Path;

use rusqlite::{Connection, OpenFlags};

use crate::{Error, Result};

/// "Weir"
const APPLICATION: u32 = 0x5765_6972;

/// The format is the number of these that have been applied. A released one never changes.
const MIGRATIONS: &[&str] = &[include_str!("format-1.sql")];

/// What `live.due` is for a claimed run, and for one that can be claimed at once.
pub(super) const CLAIMED: i64 = -1;
pub(super) const AT_ONCE: i64 = 0;

/// Gives the one connection that writes, and the lock that keeps other processes out.
pub(crate) fn open(path: &Path) -> Result<(Connection, File)> {
    let format = if path.exists() { format_of(&open_for_reading(path)?)? } else { 0 };
    let lock = lock(path)?;
    let mut connection = Connection::open(path)?;
    if format == 0 {
        connection.pragma_update(None, "auto_vacuum", "incremental")?;
    }
    connection.execute_batch(
        "PRAGMA journal_mode = wal;
         PRAGMA synchronous = full;
         PRAGMA fullfsync = on;
         PRAGMA wal_autocheckpoint = 2000;
         PRAGMA journal_size_limit = 16777216;
         PRAGMA cache_size = -8000;
         PRAGMA temp_store = memory;",
    )?;
    connection.set_prepared_statement_cache_capacity(64);
    let transaction = connection.transaction()?;
    for (applied, migration) in (1..).zip(MIGRATIONS).skip(format_of(&transaction)? as usize) {
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "application_id", APPLICATION)?;
        transaction.pragma_update(None, "user_version", applied)?;
    }
    // Whoever had claimed these has gone.
    transaction.execute("UPDATE live SET due = ? WHERE due = ?", (AT_ONCE, CLAIMED))?;
    transaction.commit()?;
    Ok((connection, lock))
}

pub(super) fn open_for_reading(path: &Path) -> Result<Connection> {
    Ok(Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX)?)
}

/// Moves what it can of the log into the file, and holds up neither the writer nor a reader.
pub(super) fn checkpoint(path: &Path) -> Result<()> {
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.execute_batch("PRAGMA synchronous = full; PRAGMA fullfsync = on;")?;
    Ok(connection.query_row("PRAGMA wal_checkpoint(passive)", (), |_| Ok(()))?)
}

/// 0 for an empty file.
pub(super) fn format_of(connection: &Connection) -> Result<u32> {
    let sql =
        "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version";
    let known = MIGRATIONS.len() as u32;
    match connection.query_row(sql, (), |row| <(u32, u32, u32)>::try_from(row))? {
        (0, 0, 0) => Ok(0),
        (APPLICATION, found, _) if found > known => Err(Error::TooNew { found, known }),
        (APPLICATION, found, _) => Ok(found),
        _ => Err(Error::NotAStore),
    }
}

/// On a file of its own, since closing any handle to the database would drop SQLite's locks.
fn lock(path: &Path) -> Result<File> {
    if !path.exists() {
        create_private(path)?;
    }
    let lock = File::create(path.canonicalize()?.with_added_extension("lock"))?;
    match lock.try_lock() {
        Ok(()) => Ok(lock),
        Err(TryLockError::WouldBlock) => Err(Error::InUse),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

/// Runs hold their users' data, so only the owner may read. Fails if the file exists.
pub(super) fn create_private(path: &Path) -> Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    Ok(options.write(true).create_new(true).open(path)?)
}
