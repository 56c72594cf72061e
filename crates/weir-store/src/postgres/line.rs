//! A connection that is made again whenever it has broken, and a pool of them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, Semaphore};
use tokio::time::timeout;
use tokio_postgres::types::ToSql;
use tokio_postgres::{Notification, Row, Statement};
use weir_postgres::{Connection, Database, describe};

use crate::{Error, Result};

/// How long a statement may take before its connection is taken for dead. Each further try gets longer.
pub(super) const PATIENCE: Duration = Duration::from_secs(5);
const POOLED: usize = 4;

/// Whatever the server's defaults are, a commit is flushed, and a statement goes by its index and is planned once.
/// One that waits for a lock is given up with its connection.
const SETTINGS: &str = "
    SET search_path = weir;
    SET default_transaction_isolation = 'read committed';
    SET statement_timeout = 0;
    SET lock_timeout = 0;
    SET idle_in_transaction_session_timeout = '1min';
    SET plan_cache_mode = force_generic_plan;
    SET enable_seqscan = off;
    SET enable_bitmapscan = off;
    SET enable_sort = off;
    SET max_parallel_workers_per_gather = 0;
    SET jit = off;
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
    SELECT set_config(name, 'lz4', false) FROM pg_settings
    WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals);
    SELECT set_config('client_connection_check_interval', '1s', false) WHERE version() LIKE '%linux%';";

pub(super) type Parameters<'p> = [&'p (dyn ToSql + Sync)];

pub(super) enum Mishap {
    /// The statement has not been sent.
    Unreachable(String),
    /// The statement may have been committed, and may yet be.
    Broken(String),
    /// The server has turned the statement down, and would again.
    Refused(String),
    /// This node's term has ended, and the statement has written nothing.
    Dismissed,
}

impl From<tokio_postgres::Error> for Mishap {
    fn from(error: tokio_postgres::Error) -> Self {
        let code = error.code().map(|code| code.code());
        match code.map(|code| (code, code.get(..2))) {
            Some(("WR001", _)) => Self::Dismissed,
            // A primary that has become a standby; and the classes for connections, deadlocks and shutdowns.
            None | Some(("25006", _) | (_, Some("08" | "40" | "57"))) => Self::Broken(describe(&error)),
            Some(_) => Self::Refused(describe(&error)),
        }
    }
}

impl From<Mishap> for Error {
    fn from(mishap: Mishap) -> Self {
        match mishap {
            Mishap::Unreachable(cause) | Mishap::Broken(cause) => Self::Unavailable(cause.into()),
            Mishap::Dismissed => Self::Unavailable("this node has lost its lease".into()),
            Mishap::Refused(cause) => Self::failed(std::io::Error::other(cause)),
        }
    }
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Self {
        Mishap::from(error).into()
    }
}

/// What a line does with each new connection.
pub(super) trait Ear: Send + Sync {
    /// Gives the `LISTEN` statements, and what is to hear the notifications.
    fn tune_in(&self) -> (&'static str, Box<dyn FnMut(Notification) + Send>);

    fn has_tuned_in(&self);
}

pub(super) struct Line {
    database: Arc<Database>,
    ear: Option<Box<dyn Ear>>,
    open: Option<(Connection, HashMap<&'static str, Statement>)>,
}

pub(super) async fn connect(
    database: &Database,
    hear: impl FnMut(Notification) + Send + 'static,
    statements: &str,
) -> Result<Connection, Mishap> {
    let connection = database.connect_and_listen(hear).await;
    let connection = connection.map_err(|error| Mishap::Unreachable(error.to_string()))?;
    match timeout(PATIENCE, connection.batch_execute(&format!("{SETTINGS}{statements}"))).await {
        Ok(Ok(())) => Ok(connection),
        Ok(Err(error)) => Err(Mishap::Unreachable(describe(&error))),
        Err(_) => Err(Mishap::Unreachable(silence(PATIENCE))),
    }
}

fn silence(patience: Duration) -> String {
    format!("PostgreSQL has not answered within {patience:.1?}")
}

impl Line {
    pub(super) fn new(database: &Arc<Database>, ear: Option<Box<dyn Ear>>) -> Self {
        Self { database: Arc::clone(database), ear, open: None }
    }

    pub(super) async fn query(
        &mut self,
        sql: &'static str,
        parameters: &Parameters<'_>,
        patience: Duration,
    ) -> Result<Vec<Row>, Mishap> {
        self.open.take_if(|(connection, _)| connection.is_closed());
        let (connection, prepared) = match &mut self.open {
            Some(open) => open,
            closed => {
                let (statements, hear) =
                    self.ear.as_ref().map_or(("", Box::new(drop) as _), |ear| ear.tune_in());
                let connection = connect(&self.database, hear, statements).await?;
                self.ear.iter().for_each(|ear| ear.has_tuned_in());
                closed.insert((connection, HashMap::new()))
            }
        };
        let query = async {
            let statement = match prepared.entry(sql) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(connection.prepare(sql).await?),
            };
            Ok(connection.query(&*statement, parameters).await?)
        };
        let rows = timeout(patience, query).await.unwrap_or_else(|_| Err(Mishap::Broken(silence(patience))));
        if let Err(Mishap::Broken(_)) = rows {
            self.open = None;
        }
        rows
    }
}

/// For statements that do no harm if they are made twice.
pub(super) struct Pool {
    lines: [Mutex<Line>; POOLED],
    idle: Semaphore,
}

impl Pool {
    pub(super) fn new(database: &Arc<Database>) -> Self {
        Self {
            lines: std::array::from_fn(|_| Line::new(database, None).into()),
            idle: Semaphore::new(POOLED),
        }
    }

    pub(super) async fn all(&self, sql: &'static str, parameters: &Parameters<'_>) -> Result<Vec<Row>> {
        let _turn = timeout(6 * PATIENCE, self.idle.acquire())
            .await
            .map_err(|_| Mishap::Broken(silence(6 * PATIENCE)))?;
        let mut line = self.lines.iter().find_map(|line| line.try_lock().ok()).expect("each turn has a line");
        match line.query(sql, parameters, PATIENCE).await {
            Err(Mishap::Broken(_)) => Ok(line.query(sql, parameters, 12 * PATIENCE).await?),
            rows => Ok(rows?),
        }
    }

    pub(super) async fn first(&self, sql: &'static str, parameters: &Parameters<'_>) -> Result<Option<Row>> {
        Ok(self.all(sql, parameters).await?.into_iter().next())
    }

    /// For a statement that always gives a row.
    pub(super) async fn one(&self, sql: &'static str, parameters: &Parameters<'_>) -> Result<Row> {
        self.first(sql, parameters)
            .await?
            .ok_or_else(|| Mishap::Refused(format!("no row came of {sql}")).into())
    }
}
