//! Copying a SQLite store into an empty PostgreSQL one.

use std::path::Path;
use std::pin::pin;

use rusqlite::types::ValueRef;
use sha2::{Digest, Sha256};
use tokio_postgres::binary_copy::BinaryCopyInWriter;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Column, Transaction};
use weir_postgres::Database;

use super::schema::{self, refusal};
use crate::{Result, RunId, sqlite};

/// Each table with its columns, and the query that finds them in SQLite. Rows come in their order of arrival.
const TABLES: &[(&str, &str, &str)] = &[
    (
        "live_runs",
        "id, created, sequence, due, kept_signals, status, has_seat, flow, version, key, state",
        "SELECT id, created, sequence, due, kept_signals, status, id IN (SELECT run FROM seats), flow, version, key, state
        FROM live JOIN runs ON id = run",
    ),
    (
        "ended_runs",
        "id, created, ended, status, flow, version, key",
        "SELECT id, created, ended, status, flow, version, key FROM runs WHERE ended IS NOT NULL",
    ),
    ("pieces", "run, part, start, content", "SELECT run, part, offset, content FROM pieces"),
    ("documents", "run, kind, content", "SELECT run, kind, content FROM documents"),
    ("history", "run, start, stop, content", "SELECT run, start, end, content FROM history"),
    (
        "letters",
        "number, run, subscription, sent, expires, starts, signal, data",
        "SELECT number, run, iif(run IS NULL, NULL, subscription), sent, expires, starts, signal, data FROM letters",
    ),
    ("addresses", "letter, topic, key", "SELECT letter, signal, key FROM addresses ORDER BY letter"),
    ("subscriptions", "run, number, topic, key", "SELECT run, number, signal, key FROM subscriptions ORDER BY rowid"),
    ("seats", "run, quota, standing, flow, key", "SELECT run, quota, standing, flow, key FROM seats ORDER BY rowid"),
    ("entries", "name, content", "SELECT name, content FROM entries"),
];

/// How many runs have been copied.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Copied {
    pub ended: u64,
    pub unfinished: u64,
}

pub(super) async fn copy(from: &Path, to: &Database) -> Result<Copied> {
    let (source, _lock) = sqlite::open_alone(from)?;
    let mut target = schema::open(to).await?;
    let transaction = target.transaction().await?;
    // A node that starts meanwhile waits until all is there.
    transaction.batch_execute("LOCK TABLE nodes; SET LOCAL idle_in_transaction_session_timeout = 0").await?;
    let is_used = "SELECT WHERE EXISTS (SELECT FROM runs) OR EXISTS (SELECT FROM entries)
        OR EXISTS (SELECT FROM letters) OR EXISTS (SELECT FROM nodes WHERE expires > clock_timestamp())";
    if transaction.query_opt(is_used, &[]).await?.is_some() {
        return Err(refusal(
            "the database has a Weir store that is or was in use; copy into a new one".into(),
        ));
    }
    for (table, columns, query) in TABLES {
        copy_table(&source, query, &transaction, table, columns).await?;
    }
    transaction.batch_execute("SELECT setval('letters_number_seq', max(number)) FROM letters").await?;
    let counts = transaction.query_one("SELECT count(ended), count(*) - count(ended) FROM runs", &[]).await?;
    transaction.commit().await?;
    Ok(Copied { ended: counts.get::<_, i64>(0) as u64, unfinished: counts.get::<_, i64>(1) as u64 })
}

async fn copy_table(
    source: &rusqlite::Connection,
    query: &str,
    target: &Transaction<'_>,
    table: &str,
    columns: &str,
) -> Result<()> {
    let described = target.prepare(&format!("SELECT {columns} FROM {table}")).await?;
    let types: Vec<_> = described.columns().iter().map(|column| column.type_().clone()).collect();
    let sink = target.copy_in(&format!("COPY {table} ({columns}) FROM STDIN BINARY")).await?;
    let (mut writer, mut query) = (pin!(BinaryCopyInWriter::new(sink, &types)), source.prepare(query)?);
    let mut rows = query.query(())?;
    while let Some(row) = rows.next()? {
        let values = described.columns().iter().enumerate().map(|(at, column)| convert(row, at, column));
        writer.as_mut().write_raw(values.collect::<rusqlite::Result<Vec<_>>>()?).await?;
    }
    Ok(writer.finish().await.map(drop)?)
}

fn convert(row: &rusqlite::Row<'_>, at: usize, column: &Column) -> rusqlite::Result<Box<dyn ToSql + Sync>> {
    Ok(match *column.type_() {
        Type::UUID => Box::new(row.get::<_, Option<RunId>>(at)?),
        Type::BOOL => Box::new(row.get::<_, bool>(at)?),
        Type::INT2 => Box::new(row.get::<_, i16>(at)?),
        Type::INT4 => Box::new(row.get::<_, i32>(at)?),
        Type::INT8 => Box::new(row.get::<_, Option<i64>>(at)?),
        _ => Box::new(match (row.get_ref(at)?, column.name()) {
            (ValueRef::Null, _) => None,
            (value, "key" | "topic") => Some(Sha256::digest(value.as_bytes()?).to_vec()),
            (value, _) => Some(value.as_bytes()?.to_vec()),
        }),
    })
}
