//! A connection of `type: sql`: a pool of links to one server.

use std::time::Duration;

use deadpool::managed::{Pool, PoolError, QueueMode};
use weir_model::connection::Sql;
use weir_value::{Fault, Result, Text, Value, code, text};

use super::dialect::Dialect;
use super::lease::Lease;
use super::link::Server;
use crate::connection::{Connector, Opening};

const POOL_SIZE: usize = 10;
const TIMEOUT: Duration = Duration::from_mins(10);
/// Transactions that each wait for a second connection would otherwise hold on to their first until `TIMEOUT`.
const POOL_PATIENCE: Duration = Duration::from_mins(1);

pub(crate) struct Database {
    pool: Pool<Server>,
    /// For each call.
    pub(super) timeout: Duration,
}

impl Connector for Database {
    type Declared = Sql;

    fn open(declared: &Sql, opening: &mut Opening<'_>) -> Result<Self> {
        let url = opening.plain(&declared.url)?;
        let password = declared.password.as_ref().map(|password| opening.secret(password)).transpose()?;
        let server = Server::at(url.trim(), password.as_deref(), opening)?;
        let size = if server.allows_one_link() { 1 } else { declared.pool.map_or(POOL_SIZE, |size| size.0) };
        let pool = Pool::builder(server).max_size(size).queue_mode(QueueMode::Lifo).build();
        let timeout = declared.timeout.map_or(TIMEOUT, |timeout| timeout.0);
        Ok(Self { pool: pool.expect("a pool without timeouts needs no runtime"), timeout })
    }

    async fn test(&self) -> Result<Text> {
        let (product, sql) = match self.dialect() {
            Dialect::Postgres => ("PostgreSQL", "show server_version"),
            Dialect::Mysql => ("MySQL", "select version()"),
            Dialect::Sqlite => {
                ("SQLite", "select sqlite_version() from (select count(*) from sqlite_schema)")
            }
        };
        let mut lease = self.lease().await?;
        lease.check().await?;
        let rows = lease.look_up(sql.into(), Vec::new()).await?;
        let version = rows.first().and_then(Value::as_object).and_then(|row| row.values().next()?.as_str());
        Ok(text!("{product} {}", version.unwrap_or_default()))
    }
}

impl Database {
    pub(super) fn dialect(&self) -> Dialect {
        self.pool.manager().dialect()
    }

    pub(super) async fn lease(&self) -> Result<Lease> {
        match tokio::time::timeout(POOL_PATIENCE, self.pool.get()).await {
            Ok(Ok(link)) => Ok(Lease::new(link)),
            Ok(Err(PoolError::Backend(fault))) => Err(fault),
            Ok(Err(other)) => Err(Fault::new(code::CONNECTION, text!("{other}"))),
            Err(_) => Err(Fault::new(
                code::CONNECTION,
                text!(
                    "its whole `pool` of {} has been in use for {POOL_PATIENCE:?}",
                    self.pool.status().max_size
                ),
            )),
        }
    }
}
