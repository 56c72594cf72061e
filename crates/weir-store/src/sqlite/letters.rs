//! Signals and cancellations on their way to a run.

use rusqlite::Connection;
use weir_value::Time;

use super::runs::rouse;
use super::sql::Sql;
use crate::{Addressee, Commit, Letter, Posted, Result, RunId, Status, Subscription, WAITING_SIGNALS};

pub(super) fn post(
    db: &Connection,
    to: &Addressee,
    signal: Option<&str>,
    data: &[u8],
    now: Time,
) -> Result<Posted> {
    let insert = |run: Option<RunId>, key: Option<&str>| {
        let sql = "INSERT INTO letters (run, signal, key, sent, data) VALUES (?, ?, ?, ?, ?)";
        db.change(sql, (run, signal, key, now.as_micros(), data))
    };
    match *to {
        Addressee::Run(run) => {
            let sql = "SELECT status, (SELECT count(*) FROM letters WHERE run = id)
                    + ifnull((SELECT kept_signals FROM live WHERE run = id), 0)
                FROM runs WHERE id = ?";
            let status = match db.first::<(Status, usize)>(sql, [run])? {
                None => return Ok(Posted::NoSuchRun),
                Some((status, _)) if status.has_ended() => return Ok(Posted::Ended(status)),
                Some((_, WAITING_SIGNALS..)) if signal.is_some() => return Ok(Posted::TooMany),
                Some((status, _)) => status,
            };
            insert(Some(run), None)?;
            if status != Status::Queued || signal.is_none() {
                rouse(db, run)?;
            }
            Ok(Posted::To(run))
        }
        Addressee::Key(ref key) => {
            let sql = "SELECT count(*) FROM letters WHERE run IS NULL AND signal = ? AND key = ?";
            if let Some(WAITING_SIGNALS..) = db.one(sql, (signal, key.as_str()))? {
                return Ok(Posted::TooMany);
            }
            insert(None, Some(key))?;
            let Some(run) = route(db, signal.unwrap_or_default(), key)? else { return Ok(Posted::Kept) };
            rouse(db, run).map(|()| Posted::To(run))
        }
    }
}

/// Writes what a commit says of letters and subscriptions. Gives the runs that get a letter by it.
pub(super) fn settle(db: &Connection, commit: &Commit) -> Result<Vec<RunId>> {
    let (run, mut addressees) = (commit.run, Vec::new());
    for number in &commit.taken_letters {
        db.change("DELETE FROM letters WHERE number = ?", [number])?;
    }
    for number in &commit.unsubscribed {
        db.change("DELETE FROM subscriptions WHERE run = ? AND number = ?", (run, number))?;
    }
    for number in &commit.unsubscribed {
        let sql = "UPDATE letters SET run = NULL WHERE run = ? AND subscription = ? RETURNING signal, key";
        if let Some((signal, key)) = db.first::<(String, String)>(sql, (run, number))? {
            addressees.extend(route(db, &signal, &key)?);
        }
    }
    for Subscription { number, signal, key } in &commit.subscribed {
        db.change(
            "INSERT INTO subscriptions VALUES (?, ?, ?, ?)",
            (run, number, signal.as_str(), key.as_str()),
        )?;
        addressees.extend(route(db, signal, key)?);
    }
    Ok(addressees)
}

/// Gives the oldest waiting letter to the oldest subscription, if there are both.
fn route(db: &Connection, signal: &str, key: &str) -> Result<Option<RunId>> {
    let sql = "SELECT letters.number, subscriptions.run, subscriptions.number
        FROM letters, subscriptions
        WHERE letters.number = (SELECT min(number) FROM letters WHERE run IS NULL AND signal = ?1 AND key = ?2)
            AND subscriptions.rowid = (SELECT min(rowid) FROM subscriptions WHERE signal = ?1 AND key = ?2)";
    let Some((letter, run, subscription)) = db.first::<(u64, RunId, u64)>(sql, (signal, key))? else {
        return Ok(None);
    };
    db.change("DELETE FROM subscriptions WHERE run = ? AND number = ?", (run, subscription))?;
    db.change("UPDATE letters SET run = ?, subscription = ? WHERE number = ?", (run, subscription, letter))?;
    Ok(Some(run))
}

pub(super) fn has_any(db: &Connection, run: RunId) -> Result<bool> {
    Ok(db.first::<()>("SELECT 1 FROM letters WHERE run = ?", [run])?.is_some())
}

pub(super) fn list(db: &Connection, run: RunId) -> Result<Vec<Letter>> {
    let rows = db.all(
        "SELECT number, sent, signal, data, subscription FROM letters WHERE run = ? ORDER BY number",
        [run],
    )?;
    let letter = |(number, sent, signal, data, subscription): (_, _, Option<String>, _, _)| Letter {
        number,
        sent: Time::from_micros(sent),
        signal: signal.map(Into::into),
        data,
        subscription,
    };
    Ok(rows.into_iter().map(letter).collect())
}
