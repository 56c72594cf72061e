//! Making, committing, claiming and removing runs.

use rusqlite::Connection;
use weir_value::{Packed, Text, Time};

use super::letters::Settled;
use super::schema::{AT_ONCE, CLAIMED};
use super::sql::Sql;
use super::{letters, seats};
use crate::{Claims, Commit, Committed, Created, Document, Hold, NewRun, Result, RunId, Status};

pub(super) fn create(db: &Connection, new: &NewRun, first: &Commit) -> Result<Created> {
    let (run, flow, key) = (first.run, new.flow.as_str(), new.key.as_deref());
    let twin = key.map(|key| db.one("SELECT id FROM runs WHERE flow = ? AND key = ?", (flow, key)));
    if let Some(twin) = twin.transpose()?.flatten() {
        return set_entries(db, &first.entries).map(|()| Created::Duplicate(twin));
    }
    if !new.opening.as_ref().map_or(Ok(true), |opening| letters::open(db, opening))? {
        return Ok(Created::Forestalled);
    }
    let is_queued = match &new.seat {
        Some(seat) if !seat.queues && !seats::has_room(db, flow, &seat.key, seat.limit)? => {
            return set_entries(db, &first.entries).map(|()| Created::Skipped);
        }
        Some(seat) => !seats::join(db, run, flow, &seat.key, seat.limit)?,
        None => false,
    };
    let status = if is_queued { Status::Queued } else { first.status.unwrap_or(Status::Running) };
    db.change(
        "INSERT INTO runs (id, flow, version, status, created, ended, key) VALUES (?, ?, ?, ?, ?, ?, ?)",
        (run, flow, new.version.as_str(), status, new.created.as_micros(), ended(first), key),
    )?;
    if let Some(state) = &first.state {
        let due = if is_queued { None } else { due(first) };
        db.change(
            "INSERT INTO live (run, sequence, due, kept_signals, state) VALUES (?, ?, ?, ?, ?)",
            (run, first.sequence + 1, due, first.kept_signals, &state.root),
        )?;
    }
    let committed = write_the_rest(db, first)?;
    Ok(if is_queued { Created::Queued } else { Created::Admitted(committed) })
}

pub(super) fn commit(db: &Connection, commit: &Commit) -> Result<Committed> {
    let Commit { run, sequence, kept_signals, .. } = *commit;
    let changed = match &commit.state {
        Some(state) => db.change(
            "UPDATE live SET sequence = sequence + 1, kept_signals = ?, state = ? WHERE run = ? AND sequence = ?",
            (kept_signals, &state.root, run, sequence),
        ),
        None => db.change("DELETE FROM live WHERE run = ? AND sequence = ?", (run, sequence)),
    };
    if changed? == 0 {
        return Ok(Committed::Fenced);
    }
    if commit.state.is_none() {
        db.change("DELETE FROM pieces WHERE run = ?", [run])?;
    } else if due(commit) != Some(CLAIMED) {
        db.change("UPDATE live SET due = ? WHERE run = ?", (due(commit), run))?;
    }
    if let Some(status) = commit.status {
        db.change("UPDATE runs SET status = ?, ended = ? WHERE id = ?", (status, ended(commit), run))?;
    }
    write_the_rest(db, commit)
}

pub(super) fn reopen(db: &Connection, again: &Commit, version: &str) -> Result<Committed> {
    let committed = commit(db, again)?;
    if committed != Committed::Fenced {
        let (status, due) = match seats::rejoin(db, again.run)? {
            true => (Status::Running, Some(AT_ONCE)),
            false => (Status::Queued, None),
        };
        db.change(
            "UPDATE runs SET status = ?, version = ?, ended = NULL WHERE id = ?",
            (status, version, again.run),
        )?;
        db.change("UPDATE live SET due = ? WHERE run = ?", (due, again.run))?;
        db.change(
            "DELETE FROM documents WHERE run = ? AND kind = ?",
            (again.run, Document::Ending.number()),
        )?;
    }
    Ok(committed)
}

fn ended(commit: &Commit) -> Option<i64> {
    commit.ends_run().then_some(commit.now.as_micros())
}

fn due(commit: &Commit) -> Option<i64> {
    match commit.hold {
        _ if ended(commit).is_some() => None,
        Hold::Keep => Some(CLAIMED),
        Hold::Release(until) => until.map(|until| until.as_micros().max(AT_ONCE)),
    }
}

fn write_the_rest(db: &Connection, commit: &Commit) -> Result<Committed> {
    let run = commit.run;
    if let Some(Packed { pieces, discarded_parts, .. }) = &commit.state {
        for part in discarded_parts {
            db.change("DELETE FROM pieces WHERE run = ? AND part = ?", (run, part))?;
        }
        for piece in pieces {
            db.change(
                "INSERT INTO pieces VALUES (?, ?, ?, ?)",
                (run, piece.part, piece.offset, &piece.bytes),
            )?;
        }
    }
    for (kind, content) in &commit.documents {
        db.change("INSERT OR IGNORE INTO documents VALUES (?, ?, ?)", (run, kind.number(), content))?;
    }
    if let Some(chapter) = &commit.history {
        db.change(
            "INSERT INTO history VALUES (?, ?, ?, ?)",
            (run, chapter.steps.end, chapter.steps.start, &chapter.content),
        )?;
    }
    set_entries(db, &commit.entries)?;
    let Settled { addressees: mut roused, has_strays } = letters::settle(db, commit)?;
    if ended(commit).is_some() {
        db.change("DELETE FROM letters WHERE run = ?", [run])?;
        roused.extend(seats::leave(db, run, commit.state.is_some())?);
    } else if commit.hold != Hold::Keep && letters::has_any(db, run)? {
        roused.push(run);
    }
    roused.iter().try_for_each(|&run| rouse(db, run))?;
    roused.extend(has_strays.then_some(run));
    Ok(Committed::Done { roused })
}

/// Lets a run be claimed at once, unless it is claimed. Only a cancellation brings one out of its queue.
pub(super) fn rouse(db: &Connection, run: RunId) -> Result<()> {
    let sql = "UPDATE live SET due = ?1 WHERE run = ?2 AND due IS NOT ?3
        AND ((SELECT status FROM runs WHERE id = ?2) != ?4
            OR EXISTS (SELECT 1 FROM letters WHERE run = ?2 AND signal IS NULL))";
    db.change(sql, (AT_ONCE, run, CLAIMED, Status::Queued)).map(drop)
}

pub(super) fn set_entries(db: &Connection, entries: &[(Text, Option<Vec<u8>>)]) -> Result<()> {
    entries.iter().try_for_each(|(name, content)| {
        let changed = match content {
            Some(content) => db.change("REPLACE INTO entries VALUES (?, ?)", (name.as_str(), content)),
            None => db.change("DELETE FROM entries WHERE name = ?", [name.as_str()]),
        };
        changed.map(drop)
    })
}

pub(super) fn claim(db: &Connection, now: Time, most: usize) -> Result<Claims> {
    let sql = "SELECT run, sequence + 1 FROM live WHERE due BETWEEN ? AND ? ORDER BY due LIMIT ?";
    let runs: Vec<(RunId, u64)> = db.all(sql, (AT_ONCE, now.as_micros(), most))?;
    for (run, sequence) in &runs {
        db.change("UPDATE live SET due = ?, sequence = ? WHERE run = ?", (CLAIMED, sequence, run))?;
    }
    let next = db.one("SELECT due FROM live WHERE due >= ? ORDER BY due LIMIT 1", [AT_ONCE])?;
    Ok(Claims { runs, strays: letters::strays(db, now, most)?, next: next.map(Time::from_micros) })
}

pub(super) fn postpone(db: &Connection, run: RunId, until: Time) -> Result<()> {
    db.change("UPDATE live SET due = ? WHERE run = ? AND due = ?", (until.as_micros(), run, CLAIMED))
        .map(drop)
}

/// Gives the number of runs that have gone, and of pages.
pub(super) fn prune(db: &Connection, before: Time, most: usize) -> Result<(usize, usize)> {
    // A run that began later has ended later, so its id spares looking at it.
    let old: Vec<(RunId,)> = db.all(
        "SELECT id FROM runs WHERE status IN (?, ?, ?) AND id < ? AND ended < ? LIMIT ?",
        (
            Status::Succeeded,
            Status::Failed,
            Status::Cancelled,
            RunId::new(before, 0),
            before.as_micros(),
            most,
        ),
    )?;
    for &run in &old {
        db.change("DELETE FROM runs WHERE id = ?", run)?;
        for table in ["live", "pieces", "documents", "history", "seats"] {
            db.change(&format!("DELETE FROM {table} WHERE run = ?"), run)?;
        }
    }
    db.change(
        "DELETE FROM letters INDEXED BY letters_waiting WHERE run IS NULL AND sent < ?",
        [before.as_micros()],
    )?;
    // Gives a row for each page that it frees.
    let pages = db.all::<()>(&format!("PRAGMA incremental_vacuum({})", 16 * most), ())?;
    Ok((old.len(), pages.len()))
}
