//! The tables and functions, all in the schema `weir`.

use weir_postgres::{Connection, Database};

use super::line::{self, Mishap};
use crate::{Error, Result};

const OLDEST_SERVER: i32 = 14;

/// The format is the number of these that have been applied. A released one never changes.
const MIGRATIONS: &[&str] = &[concat!(
    include_str!("format-1/tables.sql"),
    include_str!("format-1/nodes.sql"),
    include_str!("format-1/letters.sql"),
    include_str!("format-1/seats.sql"),
    include_str!("format-1/runs.sql"),
)];

/// Makes the schema if there is none, and brings an older format up to date. Nodes take turns at this.
pub(super) async fn open(database: &Database) -> Result<Connection> {
    let mut connection = line::connect(database, drop, "").await?;
    let transaction = connection.transaction().await?;
    transaction.batch_execute("SELECT pg_advisory_xact_lock(1466263922, 0)").await?;
    let sql = "SELECT current_setting('server_version_num')::integer / 10000,
        EXISTS (SELECT FROM pg_namespace WHERE nspname = 'weir'),
        ARRAY(SELECT tablename::text FROM pg_tables WHERE schemaname = 'weir')";
    let row = transaction.query_one(sql, &[]).await?;
    let (server, has_schema, tables): (i32, bool, Vec<&str>) = (row.get(0), row.get(1), row.get(2));
    if server < OLDEST_SERVER {
        return Err(refusal(format!("it needs PostgreSQL {OLDEST_SERVER} or later, and this is {server}")));
    } else if !tables.is_empty() && !tables.contains(&"store_format") {
        return Err(refusal("the schema `weir` has tables that are not Weir's".into()));
    } else if !has_schema {
        transaction.batch_execute("CREATE SCHEMA weir").await?;
    }
    // The search path would pass over a schema that the user may not use, and hide that cause.
    if tables.is_empty() {
        transaction.batch_execute("CREATE TABLE weir.store_format AS SELECT 0 AS number").await?;
    }
    let found =
        transaction.query_one("SELECT number FROM weir.store_format", &[]).await?.get::<_, i32>(0) as u32;
    let known = MIGRATIONS.len() as u32;
    for migration in MIGRATIONS.get(found as usize..).ok_or(Error::TooNew { found, known })? {
        transaction.batch_execute(migration).await?;
        transaction.batch_execute("UPDATE store_format SET number = number + 1").await?;
    }
    transaction.commit().await?;
    Ok(connection)
}

pub(super) fn refusal(reason: String) -> Error {
    Mishap::Refused(reason).into()
}
