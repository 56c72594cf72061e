//! The limit on how many runs of one key are under way, and the queue behind it.

use rusqlite::Connection;

use super::sql::Sql;
use crate::{Result, RunId, Status};

const QUEUED: u8 = 0;
const SEATED: u8 = 1;
const AWAY: u8 = 2;

/// Whether a newcomer would be seated at once.
pub(super) fn has_room(db: &Connection, flow: &str, key: &str, limit: usize) -> Result<bool> {
    Ok(first_in_queue(db, flow, key)?.is_none() && count_seated(db, flow, key)? < limit)
}

/// Says whether the run is seated.
pub(super) fn join(db: &Connection, run: RunId, flow: &str, key: &str, limit: usize) -> Result<bool> {
    let is_seated = has_room(db, flow, key, limit)?;
    let standing = if is_seated { SEATED } else { QUEUED };
    db.change("INSERT INTO seats VALUES (?, ?, ?, ?, ?)", (run, flow, key, limit, standing))
        .map(|_| is_seated)
}

/// Says whether the run may go on, which one that needs no seat may.
pub(super) fn rejoin(db: &Connection, run: RunId) -> Result<bool> {
    let seat: Option<(String, String, usize)> =
        db.first("DELETE FROM seats WHERE run = ? RETURNING flow, key, quota", [run])?;
    seat.map_or(Ok(true), |(flow, key, limit)| join(db, run, &flow, &key, limit))
}

/// Gives the runs that are seated in its place.
pub(super) fn leave(db: &Connection, run: RunId, may_return: bool) -> Result<Vec<RunId>> {
    let mut seated = Vec::new();
    let Some((flow, key)) =
        db.first::<(String, String)>("SELECT flow, key FROM seats WHERE run = ?", [run])?
    else {
        return Ok(seated);
    };
    match may_return {
        true => set_standing(db, run, AWAY)?,
        false => _ = db.change("DELETE FROM seats WHERE run = ?", [run])?,
    }
    while let Some((next, limit)) = first_in_queue(db, &flow, &key)?
        && count_seated(db, &flow, &key)? < limit
    {
        set_standing(db, next, SEATED)?;
        db.change("UPDATE runs SET status = ? WHERE id = ?", (Status::Running, next))?;
        seated.push(next);
    }
    Ok(seated)
}

fn set_standing(db: &Connection, run: RunId, standing: u8) -> Result<()> {
    db.change("UPDATE seats SET standing = ? WHERE run = ?", (standing, run)).map(drop)
}

fn first_in_queue(db: &Connection, flow: &str, key: &str) -> Result<Option<(RunId, usize)>> {
    let sql =
        "SELECT run, quota FROM seats WHERE flow = ? AND key = ? AND standing = ? ORDER BY rowid LIMIT 1";
    db.first(sql, (flow, key, QUEUED))
}

fn count_seated(db: &Connection, flow: &str, key: &str) -> Result<usize> {
    let sql = "SELECT count(*) FROM seats WHERE flow = ? AND key = ? AND standing = ?";
    db.one(sql, (flow, key, SEATED)).map(Option::unwrap_or_default)
}
