//! Statements, and the types that go in and out of them.

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, ErrorCode, OptionalExtension, Params, Row, ToSql};
use uuid::Uuid;

use crate::{Error, Result, RunId, Status};

/// Each statement is prepared once. Rows come as tuples.
pub(super) trait Sql {
    /// Says how many rows have changed.
    fn change(&self, sql: &str, parameters: impl Params) -> Result<usize>;

    fn first<T: FromRow>(&self, sql: &str, parameters: impl Params) -> Result<Option<T>>;

    fn all<T: FromRow>(&self, sql: &str, parameters: impl Params) -> Result<Vec<T>>;

    fn one<T: FromSql>(&self, sql: &str, parameters: impl Params) -> Result<Option<T>> {
        Ok(self.first(sql, parameters)?.map(|(only,)| only))
    }
}

pub(super) trait FromRow: for<'r> TryFrom<&'r Row<'r>, Error = rusqlite::Error> {}

impl<T: for<'r> TryFrom<&'r Row<'r>, Error = rusqlite::Error>> FromRow for T {}

impl Sql for Connection {
    fn change(&self, sql: &str, parameters: impl Params) -> Result<usize> {
        Ok(self.prepare_cached(sql)?.execute(parameters)?)
    }

    fn first<T: FromRow>(&self, sql: &str, parameters: impl Params) -> Result<Option<T>> {
        Ok(self.prepare_cached(sql)?.query_row(parameters, |row| T::try_from(row)).optional()?)
    }

    fn all<T: FromRow>(&self, sql: &str, parameters: impl Params) -> Result<Vec<T>> {
        Ok(self
            .prepare_cached(sql)?
            .query_map(parameters, |row| T::try_from(row))?
            .collect::<rusqlite::Result<_>>()?)
    }
}

impl ToSql for RunId {
    fn to_sql(&self, parameter: Assign<'_>) -> rusqlite::Result<()> {
        self.0.as_bytes().to_sql(parameter)
    }
}

impl FromSql for RunId {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        FromSql::column_result(value).map(|bytes| Self(Uuid::from_bytes(bytes)))
    }
}

impl ToSql for Status {
    fn to_sql(&self, parameter: Assign<'_>) -> rusqlite::Result<()> {
        (*self as u8).to_sql(parameter)
    }
}

impl FromSql for Status {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let number = u8::column_result(value)?;
        Self::ALL.get(usize::from(number)).copied().ok_or(FromSqlError::OutOfRange(number.into()))
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Self::NotAStore,
            _ => Self::failed(error),
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::failed(error)
    }
}
