//! PostgreSQL.

mod read;
mod write;

use std::collections::HashMap;
use std::pin::pin;

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt, TryStreamExt, stream};
use tokio::time::timeout;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{Kind, Type};
use tokio_postgres::{Error, RowStream, Statement};
use weir_postgres::{Connection, Database, describe};
use weir_value::{Fault, Result, Text, object, text};

use self::read::Cell;
use self::write::Parameter;
use super::{Column, Holds, PREPARED_STATEMENTS, STOP_INTERVAL, code_of_state, unusable};
use crate::connection::Opening;
use crate::sql::code;
use crate::sql::rows::Rows;
use crate::sql::statement::Bound;

/// How many statements of a batch are sent ahead of their answers.
const PIPELINE: usize = 256;

pub(super) fn locate(url: &str, password: Option<&str>, opening: &Opening<'_>) -> Result<Database> {
    let mut database =
        Database::from_url(url, opening.project).map_err(|error| unusable(text!("{error}")))?;
    let config = database.config_mut();
    if let Some(password) = password {
        config.password(password);
    }
    config
        .get_password()
        .into_iter()
        .for_each(|password| opening.secrets.add(&String::from_utf8_lossy(password)));
    Ok(database)
}

pub(in crate::sql) struct Link {
    connection: Connection,
    prepared: HashMap<Text, Statement>,
}

impl Link {
    pub(super) async fn open(database: &Database) -> Result<Self> {
        let connection = database.connect().await.map_err(|error| unusable(text!("{error}")))?;
        // A time without a zone then means the same to every server.
        connection.batch_execute("set time zone 'UTC'").await.map_err(fault)?;
        Ok(Self { connection, prepared: HashMap::new() })
    }

    pub(super) fn is_closed(&self) -> bool {
        self.connection.is_closed()
    }

    pub(super) async fn command(&self, sql: &str) -> Result<()> {
        self.connection.batch_execute(sql).await.map_err(fault)
    }

    async fn prepare(&mut self, sql: &Text) -> Result<Statement, Error> {
        if let Some(known) = self.prepared.get(sql) {
            return Ok(known.clone());
        }
        if self.prepared.len() == PREPARED_STATEMENTS {
            self.prepared.clear();
        }
        let statement = self.connection.prepare(sql).await?;
        self.prepared.insert(sql.clone(), statement.clone());
        Ok(statement)
    }

    pub(super) async fn execute_all(&mut self, statements: Vec<Bound>) -> Result<u64, (usize, Fault)> {
        let (mut affected, mut ready) = (0, Vec::new());
        for (index, bound) in statements.iter().enumerate() {
            // A statement may need what those before it have made.
            if !self.prepared.contains_key(&bound.sql) {
                affected += self.send_all(std::mem::take(&mut ready)).await?;
            }
            ready.push((
                index,
                self.prepare(&bound.sql).await.map_err(|error| (index, fault(error)))?,
                bound,
            ));
        }
        Ok(affected + self.send_all(ready).await?)
    }

    async fn send_all(&mut self, ready: Vec<(usize, Statement, &Bound)>) -> Result<u64, (usize, Fault)> {
        let mut sendings = Vec::with_capacity(ready.len().min(PIPELINE));
        let mut affected = 0;
        for group in ready.chunks(PIPELINE) {
            for (_, statement, bound) in group {
                sendings.push(self.connection.execute_raw(statement, parameters(bound)));
            }
            let answers: Vec<_> = stream::iter(sendings.drain(..)).buffered(PIPELINE).collect().await;
            for ((index, _, bound), answer) in group.iter().zip(answers) {
                affected += answer.map_err(fault).map_err(|fault| {
                    // It was prepared for the types that its table had then.
                    self.prepared.retain(|sql, _| *sql != bound.sql || fault.code() == code::CONSTRAINT);
                    (*index, fault)
                })?;
            }
        }
        Ok(affected)
    }

    pub(super) async fn query(&mut self, bound: Bound, mut rows: Rows) -> Result<(Rows, u64)> {
        let (statement, found) = match self.start(&bound).await {
            // In a transaction this fails too, but the next attempt is prepared anew.
            Err(stale) if is_stale(&stale) => self.start(&bound).await.map_err(|_| stale),
            started => started,
        }
        .map_err(fault)?;
        rows.name_columns(statement.columns().iter().map(|column| column.name().into()).collect())?;
        let mut found = pin!(found);
        while let Some(row) = found.try_next().await.map_err(fault)? {
            for index in 0..row.len() {
                rows.push(row.try_get::<_, Cell>(index).map_err(fault)?.0)?;
            }
        }
        Ok((rows, found.rows_affected().unwrap_or(0)))
    }

    async fn start(&mut self, bound: &Bound) -> Result<(Statement, RowStream), Error> {
        let statement = self.prepare(&bound.sql).await?;
        let found = self.connection.query_raw(&statement, parameters(bound)).await;
        Ok((statement, found.inspect_err(|_| _ = self.prepared.remove(&bound.sql))?))
    }

    pub(super) async fn describe(&self, sql: String) -> Result<Vec<Column>> {
        let describe = |column: &tokio_postgres::Column| {
            let holds = match base_of(column.type_()) {
                base if *base == Type::BYTEA || matches!(base.kind(), Kind::Array(_)) => Holds::BytesOrLists,
                base if is_text(base) => Holds::Text,
                _ => Holds::Other,
            };
            Column { name: column.name().into(), holds }
        };
        Ok(self.connection.prepare(&sql).await.map_err(fault)?.columns().iter().map(describe).collect())
    }

    pub(super) async fn copy(&self, command: &str, parts: Vec<Bytes>) -> Result<()> {
        let mut sink = pin!(self.connection.copy_in(command).await.map_err(fault)?);
        for part in parts {
            sink.feed(part).await.map_err(fault)?;
        }
        sink.finish().await.map(drop).map_err(fault)
    }

    pub(super) async fn stop(&self) {
        let mut answered = pin!(self.connection.check_connection());
        loop {
            self.connection.cancel_query().await;
            if timeout(STOP_INTERVAL, &mut answered).await.is_ok() {
                return;
            }
        }
    }
}

fn parameters(bound: &Bound) -> Vec<Parameter<'_>> {
    bound.values.iter().map(Parameter).collect()
}

fn base_of(kind: &Type) -> &Type {
    if let Kind::Domain(base) = kind.kind() { base_of(base) } else { kind }
}

fn is_text(kind: &Type) -> bool {
    matches!(*kind, Type::TEXT | Type::VARCHAR | Type::BPCHAR | Type::NAME | Type::CHAR)
        || kind.name() == "citext"
}

/// Whether the columns of a result have changed since its statement was prepared.
fn is_stale(error: &Error) -> bool {
    error.as_db_error().and_then(|told| told.routine()) == Some("RevalidateCachedQuery")
}

fn fault(error: Error) -> Fault {
    let Some(told) = error.as_db_error() else {
        let is_lost = error.is_closed()
            || std::error::Error::source(&error).is_some_and(|cause| cause.is::<std::io::Error>());
        return if is_lost { unusable(describe(&error)) } else { Fault::input(describe(&error)) };
    };
    let state = told.code().code();
    let code = match *told.code() {
        _ if state.starts_with("57P") => weir_value::code::CONNECTION,
        _ if is_stale(&error) => code::CONFLICT,
        SqlState::LOCK_NOT_AVAILABLE => code::CONFLICT,
        SqlState::RAISE_EXCEPTION => code::CONSTRAINT,
        SqlState::PROGRAM_LIMIT_EXCEEDED | SqlState::CARDINALITY_VIOLATION => code::VALUE,
        _ => code_of_state(state),
    };
    let advice = match *told.code() {
        SqlState::INDETERMINATE_DATATYPE | SqlState::AMBIGUOUS_FUNCTION => {
            Some("Cast the placeholder, as in `:n::int`.")
        }
        _ => told.hint(),
    };
    let parts: Vec<_> = [Some(told.message()), told.detail(), advice].into_iter().flatten().collect();
    Fault::new(code, parts.join(": "))
        .with_data(object! {"state" => state, "constraint" => told.constraint()})
}
