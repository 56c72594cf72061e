//! SQLite, whose calls block and so run on other threads.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rusqlite::types::ValueRef;
use rusqlite::{CachedStatement, Connection, Error, ErrorCode, InterruptHandle, OpenFlags};
use tokio::sync::Mutex;
use tokio::time::timeout;
use weir_value::{Fault, Number, Result, Value, text};

use super::{Column, Holds, PREPARED_STATEMENTS, STOP_INTERVAL, read_float, read_json, read_text, unusable};
use crate::sql::code;
use crate::sql::rows::Rows;
use crate::sql::statement::Bound;

/// How long to wait for another writer.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

pub(in crate::sql) enum Location {
    Memory,
    File(PathBuf),
}

impl Location {
    pub(super) fn of(path: &str, project: &Path) -> Result<Self> {
        match path.strip_prefix("//").unwrap_or(path) {
            "" => Err(unusable("`url` has no file after `sqlite:`")),
            ":memory:" => Ok(Self::Memory),
            path if path.contains('?') => Err(unusable("the `url` of an SQLite file takes no parameters")),
            path => Ok(Self::File(project.join(path))),
        }
    }
}

pub(in crate::sql) struct Link {
    connection: Arc<Mutex<Connection>>,
    interrupter: InterruptHandle,
}

/// Tells blocking work whether its caller has gone.
struct Caller(Arc<()>);

impl Caller {
    fn has_gone(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }
}

impl Link {
    pub(super) fn open(location: &Location) -> Result<Self> {
        let opened = match location {
            Location::Memory => Connection::open_in_memory(),
            Location::File(path) => {
                Connection::open_with_flags(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_URI)
            }
        };
        let connection = opened.map_err(|error| unusable(text!("{error}")))?;
        connection.busy_timeout(BUSY_TIMEOUT).map_err(fault)?;
        connection.set_prepared_statement_cache_capacity(PREPARED_STATEMENTS);
        Ok(Self {
            interrupter: connection.get_interrupt_handle(),
            connection: Arc::new(Mutex::new(connection)),
        })
    }

    async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection, Caller) -> T + Send + 'static,
    ) -> T {
        let (connection, waiting) = (Arc::clone(&self.connection).lock_owned().await, Arc::new(()));
        let caller = Caller(Arc::clone(&waiting));
        match tokio::task::spawn_blocking(move || work(&connection, caller))
            .await
            .map_err(|ended| ended.try_into_panic())
        {
            Ok(done) => done,
            Err(Ok(panic)) => std::panic::resume_unwind(panic),
            // The runtime is shutting down, and is about to drop this too.
            Err(Err(_)) => std::future::pending().await,
        }
    }

    pub(super) async fn command(&self, sql: &str) -> Result<()> {
        let sql = sql.to_owned();
        self.with(move |connection, _| connection.execute_batch(&sql).map_err(fault)).await
    }

    pub(super) async fn command_in_place(&self, sql: &str) -> Result<()> {
        self.connection.lock().await.execute_batch(sql).map_err(fault)
    }

    pub(super) async fn roll_back(&self) -> Result<()> {
        if self.connection.lock().await.is_autocommit() { Ok(()) } else { self.command("rollback").await }
    }

    pub(super) async fn execute_all(&self, statements: Vec<Bound>) -> Result<u64, (usize, Fault)> {
        let execute = |connection: &Connection, caller: &Caller, statement| {
            let (before, mut prepared) = (connection.total_changes(), prepare(connection, statement)?);
            let mut rows = prepared.raw_query();
            // Preparing may have waited long for a lock.
            while !caller.has_gone() && rows.next().map_err(fault)?.is_some() {}
            Ok(changes_since(connection, before))
        };
        self.with(move |connection, caller| {
            let wanted = statements.into_iter().enumerate().take_while(|_| !caller.has_gone());
            wanted
                .map(|(index, statement)| {
                    execute(connection, &caller, statement).map_err(|fault| (index, fault))
                })
                .sum()
        })
        .await
    }

    pub(super) async fn query(&self, statement: Bound, mut rows: Rows) -> Result<(Rows, u64)> {
        self.with(move |connection, caller| {
            let (before, mut prepared) = (connection.total_changes(), prepare(connection, statement)?);
            let (mut found, mut declared) = (prepared.raw_query(), None);
            while !caller.has_gone()
                && let Some(row) = found.next().map_err(fault)?
            {
                // Only the first step prepares a statement anew whose table has changed.
                if declared.is_none() {
                    let columns: Vec<_> = row.as_ref().columns().collect();
                    rows.name_columns(columns.iter().map(|column| column.name().into()).collect())?;
                    declared = Some(columns.iter().map(Declared::of).collect::<Vec<_>>());
                }
                for (index, &declared) in declared.iter().flatten().enumerate() {
                    rows.push(read(row.get_ref(index).map_err(fault)?, declared))?;
                }
            }
            Ok((rows, changes_since(connection, before)))
        })
        .await
    }

    pub(super) async fn describe(&self, sql: String) -> Result<Vec<Column>> {
        let describe = |column: rusqlite::Column<'_>| {
            let holds = match Declared::of(&column) {
                Declared::Text => Holds::Text,
                Declared::Boolean => Holds::Flags,
                Declared::Json | Declared::Other => Holds::Other,
            };
            Column { name: column.name().into(), holds }
        };
        self.with(move |connection, _| {
            let mut prepared = connection.prepare(&sql)?;
            // Only this notices that another connection has changed the table.
            prepared.raw_query().next()?;
            Ok(prepared.columns().map(describe).collect())
        })
        .await
        .map_err(fault)
    }

    pub(super) async fn stop(&self) {
        loop {
            self.interrupter.interrupt();
            if timeout(STOP_INTERVAL, self.connection.lock()).await.is_ok() {
                return;
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Declared {
    Text,
    Boolean,
    Json,
    Other,
}

impl Declared {
    fn of(column: &rusqlite::Column<'_>) -> Self {
        match column.decl_type().unwrap_or("text").to_ascii_lowercase().as_str() {
            "bool" | "boolean" => Self::Boolean,
            "json" => Self::Json,
            name if ["char", "clob", "text", "any", "string"].iter().any(|part| name.contains(part)) => {
                Self::Text
            }
            _ => Self::Other,
        }
    }
}

fn prepare(connection: &Connection, Bound { sql, values }: Bound) -> Result<CachedStatement<'_>> {
    let mut prepared = connection.prepare_cached(&sql).map_err(fault)?;
    // SQLite would take null for a placeholder in one of its own spellings.
    if prepared.parameter_count() != values.len() {
        return Err(Fault::input("a placeholder must be `:name` or `?`"));
    }
    for (index, value) in (1usize..).zip(&values) {
        let text;
        let bound = match value {
            Value::Null => ValueRef::Null,
            Value::Bool(flag) => ValueRef::Integer((*flag).into()),
            Value::Number(number) if let Some(whole) = number.as_i64() => ValueRef::Integer(whole),
            Value::Number(number) if let Some(float) = as_float(number) => ValueRef::Real(float),
            Value::Bytes(bytes) => ValueRef::Blob(bytes),
            other => {
                text = other.to_text()?;
                ValueRef::Text(text.as_bytes())
            }
        };
        prepared.raw_bind_parameter(index, bound).map_err(fault)?;
    }
    Ok(prepared)
}

/// `changes` stays as it was through statements that can change no rows.
fn changes_since(connection: &Connection, total: u64) -> u64 {
    if connection.total_changes() == total { 0 } else { connection.changes() }
}

/// Only a fraction that keeps its digits as a float, also where a column turns that into text.
fn as_float(number: &Number) -> Option<f64> {
    let digits =
        number.to_text().trim_start_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit).count();
    Some(number.to_f64()).filter(|float| digits <= f64::DIGITS as usize && float.is_normal())
}

fn read(cell: ValueRef<'_>, declared: Declared) -> Result<Value> {
    Ok(match (cell, declared) {
        (ValueRef::Null, _) => Value::Null,
        (ValueRef::Integer(flag @ (0 | 1)), Declared::Boolean) => (flag == 1).into(),
        (ValueRef::Integer(whole), _) => whole.into(),
        (ValueRef::Real(float), _) => read_float(float),
        // Any column may hold any text.
        (ValueRef::Text(text), Declared::Json) if let Ok(parsed) = read_json(text) => parsed,
        (ValueRef::Text(text), _) => read_text(text)?,
        (ValueRef::Blob(bytes), _) => Value::Bytes(bytes.into()),
    })
}

fn fault(error: Error) -> Fault {
    let code = match error.sqlite_error_code() {
        Some(ErrorCode::ConstraintViolation) => code::CONSTRAINT,
        Some(ErrorCode::TypeMismatch | ErrorCode::TooBig) => code::VALUE,
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => code::CONFLICT,
        Some(ErrorCode::CannotOpen | ErrorCode::NotADatabase) => weir_value::code::CONNECTION,
        _ => code::FAILED,
    };
    match error {
        Error::SqlInputError { msg, .. } => Fault::new(code, msg),
        Error::MultipleStatement => {
            Fault::new(code, "there are several statements in one text; make `sql` a list")
        }
        other => Fault::new(code, text!("{other}")),
    }
}
