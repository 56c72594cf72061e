//! One open connection to any of the three databases.

mod joining;
mod mysql;
mod postgres;
mod sqlite;

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use deadpool::managed::{Manager, Metrics, RecycleResult};
use tokio::time::timeout;
use weir_value::{Fault, List, Number, Object, Result, Text, Value, json, text};

use super::code;
use super::dialect::Dialect;
use super::rows::Rows;
use super::statement::Bound;
use crate::connection::Opening;

/// For logging in, and for a sign of life.
const PATIENCE: Duration = Duration::from_secs(5);
/// A link that has been idle for longer is checked before it is used.
const TRUSTED_FOR: Duration = Duration::from_secs(1);
/// How often a statement is told to stop, since it may not have begun at the first time.
const STOP_INTERVAL: Duration = Duration::from_millis(100);
/// For each link.
const PREPARED_STATEMENTS: usize = 100;

pub(super) enum Server {
    Postgres(Box<weir_postgres::Database>),
    Mysql(mysql_async::Opts),
    Sqlite(sqlite::Location),
}

pub(super) enum Link {
    Postgres(Box<postgres::Link>),
    Mysql(mysql::Link),
    Sqlite(sqlite::Link),
}

pub(super) struct Column {
    pub name: Text,
    pub holds: Holds,
}

/// As much of a column's type as decides how a record's member is written to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holds {
    Text,
    /// Which are numbers to the database.
    Flags,
    /// Times that the database takes only without a zone.
    LocalTimes,
    /// What `copy` would need spelt in a way of its own.
    BytesOrLists,
    Other,
}

impl Server {
    pub(super) fn at(url: &str, password: Option<&str>, opening: &Opening<'_>) -> Result<Self> {
        match url.split_once(':') {
            _ if weir_postgres::is_url(url) => {
                postgres::locate(url, password, opening).map(Box::new).map(Self::Postgres)
            }
            Some(("mysql" | "mariadb", _)) => mysql::locate(url, password, opening).map(Self::Mysql),
            Some(("sqlite", path)) => sqlite::Location::of(path, opening.project).map(Self::Sqlite),
            _ => Err(unusable("`url` must start with `postgres://`, `mysql://` or `sqlite:`")),
        }
    }

    pub(super) fn dialect(&self) -> Dialect {
        match self {
            Self::Postgres(_) => Dialect::Postgres,
            Self::Mysql(_) => Dialect::Mysql,
            Self::Sqlite(_) => Dialect::Sqlite,
        }
    }

    pub(super) fn allows_one_link(&self) -> bool {
        matches!(self, Self::Sqlite(sqlite::Location::Memory))
    }
}

impl Manager for Server {
    type Type = Link;
    type Error = Fault;

    async fn create(&self) -> Result<Link> {
        match self {
            Self::Postgres(database) => {
                postgres::Link::open(database).await.map(Box::new).map(Link::Postgres)
            }
            Self::Mysql(options) => mysql::Link::open(options).await.map(Link::Mysql),
            Self::Sqlite(location) => sqlite::Link::open(location).map(Link::Sqlite),
        }
    }

    async fn recycle(&self, link: &mut Link, metrics: &Metrics) -> RecycleResult<Fault> {
        if metrics.last_used() > TRUSTED_FOR || matches!(link, Link::Postgres(link) if link.is_closed()) {
            link.check().await?;
        }
        Ok(())
    }
}

macro_rules! on_any {
    ($any:expr, $link:ident => $act:expr) => {
        match $any {
            Link::Postgres($link) => $act,
            Link::Mysql($link) => $act,
            Link::Sqlite($link) => $act,
        }
    };
}

impl Link {
    pub(super) fn dialect(&self) -> Dialect {
        match self {
            Self::Postgres(_) => Dialect::Postgres,
            Self::Mysql(_) => Dialect::Mysql,
            Self::Sqlite(_) => Dialect::Sqlite,
        }
    }

    /// For SQL of Weir's own, without values.
    pub(super) async fn command(&mut self, sql: &str) -> Result<()> {
        on_any!(self, link => link.command(sql).await)
    }

    /// For a command that waits for no lock, and so is not worth another thread.
    pub(super) async fn quick_command(&mut self, sql: &str) -> Result<()> {
        match self {
            Self::Sqlite(link) => link.command_in_place(sql).await,
            _ => self.command(sql).await,
        }
    }

    /// Gives the rows affected, or else the position of the statement that has failed.
    pub(super) async fn execute_all(&mut self, statements: Vec<Bound>) -> Result<u64, (usize, Fault)> {
        if statements.is_empty() {
            return Ok(0);
        }
        on_any!(self, link => link.execute_all(statements).await)
    }

    pub(super) async fn execute(&mut self, statements: Vec<Bound>) -> Result<()> {
        self.execute_all(statements).await.map(drop).map_err(|(_, fault)| fault)
    }

    pub(super) async fn query(&mut self, statement: Bound, rows: Rows) -> Result<Object> {
        let (rows, affected) = on_any!(self, link => link.query(statement, rows).await)?;
        rows.finish(affected)
    }

    /// The rows of a query of Weir's own.
    pub(super) async fn look_up(&mut self, sql: Text, values: Vec<Value>) -> Result<List> {
        let results = self.query(Bound { sql, values }, Rows::in_list(Arc::default())).await?;
        Ok(results.get("rows").and_then(Value::as_list).cloned().unwrap_or_default())
    }

    /// `table` is quoted.
    pub(super) async fn columns_of(&mut self, table: &str) -> Result<Vec<Column>> {
        let sql = format!("select * from {table} limit 0");
        on_any!(self, link => link.describe(sql).await)
    }

    /// Runs PostgreSQL's `copy ... from stdin`.
    pub(super) async fn copy(&mut self, command: &str, parts: Vec<Bytes>) -> Result<()> {
        let Self::Postgres(link) = self else { unreachable!("no other database's table takes `copy`") };
        link.copy(command, parts).await
    }

    /// Does nothing outside a transaction.
    pub(super) async fn roll_back(&mut self) -> Result<()> {
        match self {
            Self::Sqlite(link) => link.roll_back().await,
            _ => self.command("rollback").await,
        }
    }

    pub(super) async fn check(&mut self) -> Result<()> {
        if let Self::Sqlite(_) = self {
            return Ok(());
        }
        let silent = |_| Err(unusable(text!("the server has not answered within {PATIENCE:?}")));
        timeout(PATIENCE, self.command("select 1")).await.unwrap_or_else(silent)
    }

    /// Returns when the statement under way, if there is one, has stopped.
    pub(super) async fn stop(&mut self) {
        on_any!(self, link => link.stop().await);
    }
}

fn unusable(cause: impl Into<Text>) -> Fault {
    Fault::new(weir_value::code::CONNECTION, cause)
}

fn unreadable(cause: impl std::fmt::Display) -> Fault {
    Fault::new(code::VALUE, text!("{cause}"))
}

/// By the class of an SQLSTATE.
fn code_of_state(state: &str) -> &'static str {
    match state.get(..2) {
        Some("08") => weir_value::code::CONNECTION,
        Some("22") => code::VALUE,
        Some("23" | "44") => code::CONSTRAINT,
        Some("40") => code::CONFLICT,
        _ => code::FAILED,
    }
}

/// The shortest decimal that reads back as `float`. What is no number is text, as PostgreSQL spells it.
fn read_float(float: impl std::fmt::LowerExp) -> Value {
    match text!("{float:e}").as_str() {
        "inf" => "Infinity".into(),
        "-inf" => "-Infinity".into(),
        other => other.parse::<Number>().map_or_else(|_| other.into(), Value::from),
    }
}

fn read_text(bytes: &[u8]) -> Result<Value> {
    str::from_utf8(bytes).map(Value::from).map_err(|_| unreadable("its text is not UTF-8"))
}

fn read_json(bytes: &[u8]) -> Result<Value> {
    json::parse(bytes).map_err(|error| error.into_fault(code::VALUE))
}

/// The time in UTC and without a zone, if `value` is text with a time and a zone.
pub(super) fn in_utc(value: &Value) -> Option<Value> {
    let instant: jiff::Timestamp = value.as_str()?.parse().ok()?;
    Some(text!("{}", jiff::tz::Offset::UTC.to_datetime(instant)).into())
}
