//! Looking runs up.

use std::cmp::Reverse;
use std::ops::Range;

use rusqlite::Connection;
use uuid::Uuid;
use weir_value::{Piece, Text, Time};

use super::letters;
use super::schema::AT_ONCE;
use super::sql::Sql;
use crate::{Backlog, Chapter, Query, Result, RunId, Status, Stored, Summary};

macro_rules! summaries {
    ($filter:literal) => {
        concat!("SELECT id, flow, version, status, created, ended FROM runs ", $filter)
    };
}

type SummaryRow = (RunId, String, String, Status, i64, Option<i64>);

fn to_summary((id, flow, version, status, created, ended): SummaryRow) -> Summary {
    let (created, ended) = (Time::from_micros(created), ended.map(Time::from_micros));
    Summary { id, flow: flow.into(), version: version.into(), status, created, ended }
}

pub(super) fn summary(db: &Connection, run: RunId) -> Result<Option<Summary>> {
    Ok(db.first(summaries!("WHERE id = ?"), [run])?.map(to_summary))
}

pub(super) fn count(db: &Connection, flow: &str, statuses: &[Status]) -> Result<u64> {
    let sql = "SELECT count(*) FROM runs INDEXED BY runs_by_flow WHERE flow = ? AND status = ?";
    statuses.iter().map(|&status| db.one::<u64>(sql, (flow, status)).map(Option::unwrap_or_default)).sum()
}

/// Each status is read on its own, which spares every commit an index.
pub(super) fn summaries(db: &Connection, query: &Query) -> Result<Vec<Summary>> {
    let (before, limit) = (query.before.unwrap_or(RunId(Uuid::max())), query.limit);
    let mut found = Vec::new();
    for status in query.statuses() {
        let rows = match query.flow.as_deref() {
            Some(flow) => db.all(
                summaries!("INDEXED BY runs_by_flow WHERE flow = ? AND status = ? AND id < ? ORDER BY id DESC LIMIT ?"),
                (flow, status, before, limit),
            ),
            None => db.all(
                summaries!("INDEXED BY runs_by_status WHERE status = ? AND id < ? ORDER BY id DESC LIMIT ?"),
                (status, before, limit),
            ),
        };
        found.extend(rows?.into_iter().map(to_summary));
    }
    found.sort_by_key(|summary| Reverse(summary.id));
    found.truncate(limit);
    Ok(found)
}

pub(super) fn backlog(db: &Connection, now: Time) -> Result<Backlog> {
    let due = db.one("SELECT count(*) FROM live WHERE due BETWEEN ? AND ?", (AT_ONCE, now.as_micros()))?;
    let queued = db.one("SELECT count(*) FROM runs WHERE status = ?", [Status::Queued])?;
    Ok(Backlog { due: due.unwrap_or(0), queued: queued.unwrap_or(0) })
}

pub(super) fn load(db: &Connection, run: RunId) -> Result<Option<Stored>> {
    let live = db.first("SELECT sequence, state FROM live WHERE run = ?", [run])?;
    let Some(((sequence, state), summary)) = live.zip(summary(db, run)?) else { return Ok(None) };
    let pieces =
        db.all("SELECT part, offset, content FROM pieces WHERE run = ? ORDER BY part, offset", [run])?;
    let pieces = pieces.into_iter().map(|(part, offset, bytes)| Piece { part, offset, bytes }).collect();
    let history_length =
        db.one("SELECT end FROM history WHERE run = ? ORDER BY end DESC LIMIT 1", [run])?.unwrap_or(0);
    Ok(Some(Stored { summary, sequence, history_length, state, pieces, letters: letters::list(db, run)? }))
}

pub(super) fn history(db: &Connection, run: RunId, steps: &Range<u64>) -> Result<Vec<Chapter>> {
    let sql = "SELECT start, end, content FROM history WHERE run = ?1 AND end > ?2
        AND end <= ifnull((SELECT min(end) FROM history WHERE run = ?1 AND end >= ?3), ?3) ORDER BY end";
    let [start, end] = [steps.start, steps.end].map(|step| step.min(i64::MAX as u64));
    let rows = db.all(sql, (run, start, end))?;
    Ok(rows.into_iter().map(|(start, end, content)| Chapter { steps: start..end, content }).collect())
}

pub(super) fn entries(db: &Connection, prefix: &str) -> Result<Vec<(Text, Vec<u8>)>> {
    // Names are compared by their bytes, and UTF-8 has none as high as this.
    let sql = "SELECT name, content FROM entries WHERE name >= ?1 AND name < ?1 || x'ff'";
    let rows: Vec<(String, _)> = db.all(sql, [prefix])?;
    Ok(rows.into_iter().map(|(name, content)| (name.into(), content)).collect())
}
