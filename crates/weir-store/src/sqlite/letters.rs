//! Signals and cancellations on their way to a run.

use rusqlite::Connection;
use weir_value::{Text, Time};

use super::runs::rouse;
use super::sql::Sql;
use crate::{
    Addressee, Commit, Keys, Letter, Opening, Posted, Result, RunId, Status, Subscription, WAITING_SIGNALS,
};

/// What `letters.starts` is for one that may start a run.
const HELD_BACK: u8 = 1;
const STRAY: u8 = 2;

pub(super) fn post(
    db: &Connection,
    to: &Addressee,
    signal: Option<&str>,
    data: &[u8],
    now: Time,
) -> Result<Posted> {
    match to {
        Addressee::Run(run) => post_to_run(db, *run, signal, data, now),
        Addressee::Once(run, document) => {
            let (sql, kind) = ("SELECT 1 FROM documents WHERE run = ? AND kind = ?", document.number());
            if db.first::<()>(sql, (run, kind))?.is_some() {
                return Ok(Posted::Repeated);
            }
            let posted = post_to_run(db, *run, signal, data, now)?;
            if let Posted::To(_) = posted {
                db.change("INSERT INTO documents VALUES (?, ?, ?)", (run, kind, data))?;
            }
            Ok(posted)
        }
        Addressee::Key(key) => {
            let keys = Keys { keys: vec![key.clone()], may_start: false, expires: None };
            post_to_keys(db, &keys, signal.unwrap_or_default(), data, now)
        }
        Addressee::Keys(keys) => post_to_keys(db, keys, signal.unwrap_or_default(), data, now),
    }
}

fn post_to_run(db: &Connection, run: RunId, signal: Option<&str>, data: &[u8], now: Time) -> Result<Posted> {
    let sql = "SELECT status, (SELECT count(*) FROM letters WHERE run = id)
            + ifnull((SELECT kept_signals FROM live WHERE run = id), 0)
        FROM runs WHERE id = ?";
    match db.first::<(Status, usize)>(sql, [run])? {
        None => return Ok(Posted::NoSuchRun),
        Some((status, _)) if status.has_ended() => return Ok(Posted::Ended(status)),
        Some((_, WAITING_SIGNALS..)) if signal.is_some() => return Ok(Posted::TooMany),
        Some(_) => {}
    }
    let sql = "INSERT INTO letters (run, signal, sent, starts, data) VALUES (?, ?, ?, 0, ?)";
    db.change(sql, (run, signal, now.as_micros(), data))?;
    rouse(db, run).map(|()| Posted::To(run))
}

fn post_to_keys(db: &Connection, to: &Keys, signal: &str, data: &[u8], now: Time) -> Result<Posted> {
    if to.may_start && !is_wanted(db, signal, &to.keys)? {
        return Ok(Posted::Unwanted);
    }
    for key in &to.keys {
        let sql = "SELECT count(*) FROM addresses WHERE key = ? AND signal = ?";
        if let Some(WAITING_SIGNALS..) = db.one(sql, (key.as_str(), signal))? {
            return Ok(Posted::TooMany);
        }
    }
    let starts = if to.may_start { HELD_BACK } else { 0 };
    let sql = "INSERT INTO letters (signal, sent, expires, starts, data) VALUES (?, ?, ?, ?, ?)";
    db.change(sql, (signal, now.as_micros(), to.expires.map(Time::as_micros), starts, data))?;
    let letter = db.last_insert_rowid();
    for key in &to.keys {
        db.change("INSERT OR IGNORE INTO addresses VALUES (?, ?, ?)", (key.as_str(), signal, letter))?;
    }
    let Some(run) = route_any(db, signal, &to.keys, now)? else { return Ok(Posted::Kept) };
    rouse(db, run).map(|()| Posted::To(run))
}

/// Whether a run waits for the signal under any of the keys, or holds one.
fn is_wanted(db: &Connection, signal: &str, keys: &[Text]) -> Result<bool> {
    let sql = "SELECT 1 FROM subscriptions WHERE signal IN (?, '') AND key = ?";
    let found = keys.iter().find_map(|key| db.first::<()>(sql, (signal, key.as_str())).transpose());
    Ok(found.transpose()?.is_some())
}

/// Says whether the signal may start a run. A stray that may is taken.
pub(super) fn open(db: &Connection, Opening { signal, keys, stray }: &Opening) -> Result<bool> {
    let is_free = !is_wanted(db, signal, keys)?;
    match stray {
        Some(number) if is_free => {
            Ok(db.change("DELETE FROM letters WHERE number = ? AND run IS NULL", [number])? == 1)
        }
        Some(number) => {
            db.change("UPDATE letters SET starts = ? WHERE number = ?", (HELD_BACK, number)).map(|_| false)
        }
        None => Ok(is_free),
    }
}

/// What a commit has changed for others.
#[derive(Default)]
pub(super) struct Settled {
    /// The runs that have got a letter.
    pub addressees: Vec<RunId>,
    pub has_strays: bool,
}

/// Writes what a commit says of letters and subscriptions. A letter that may have become a stray is marked as
/// one, since starting its run checks that again.
pub(super) fn settle(db: &Connection, commit: &Commit) -> Result<Settled> {
    let (run, now, mut settled) = (commit.run, commit.now, Settled::default());
    for number in &commit.taken_letters {
        db.change("DELETE FROM letters WHERE number = ?", [number])?;
    }
    for number in &commit.unsubscribed {
        let sql = "DELETE FROM subscriptions WHERE run = ? AND number = ? RETURNING signal = '', key";
        if let Some((true, key)) = db.first::<(bool, String)>(sql, (run, number))? {
            let sql = "UPDATE letters SET starts = ?
                WHERE number IN (SELECT letter FROM addresses WHERE key = ?) AND +starts = ?";
            settled.has_strays |= db.change(sql, (STRAY, key, HELD_BACK))? > 0;
        }
    }
    for number in &commit.unsubscribed {
        let sql =
            "UPDATE letters SET run = NULL, starts = min(starts, 1) * ? WHERE run = ? AND subscription = ?
            RETURNING number, signal, starts > 0";
        if let Some((letter, signal, may_start)) =
            db.first::<(u64, String, bool)>(sql, (STRAY, run, number))?
        {
            let keys: Vec<(String,)> = db.all("SELECT key FROM addresses WHERE letter = ?", [letter])?;
            let keys: Vec<Text> = keys.into_iter().map(|(key,)| key.into()).collect();
            settled.addressees.extend(route_any(db, &signal, &keys, now)?);
            settled.has_strays |= may_start;
        }
    }
    for Subscription { number, signal, key } in &commit.subscribed {
        db.change(
            "INSERT INTO subscriptions VALUES (?, ?, ?, ?)",
            (run, number, signal.as_str(), key.as_str()),
        )?;
        settled.addressees.extend(route(db, signal, key, now)?);
    }
    Ok(settled)
}

fn route_any(db: &Connection, signal: &str, keys: &[Text], now: Time) -> Result<Option<RunId>> {
    keys.iter().find_map(|key| route(db, signal, key, now).transpose()).transpose()
}

/// Gives the oldest waiting letter to the oldest subscription, if there are both.
fn route(db: &Connection, signal: &str, key: &str, now: Time) -> Result<Option<RunId>> {
    let sql = "SELECT letter, subscriptions.run, subscriptions.number
        FROM subscriptions CROSS JOIN addresses CROSS JOIN letters ON letters.number = letter
        WHERE subscriptions.rowid = (SELECT min(rowid) FROM subscriptions WHERE signal = ?1 AND key = ?2)
            AND addresses.signal = ?1 AND addresses.key = ?2
            AND letters.run IS NULL AND (expires IS NULL OR expires > ?3)
        ORDER BY letter LIMIT 1";
    let Some((letter, run, subscription)) =
        db.first::<(u64, RunId, u64)>(sql, (signal, key, now.as_micros()))?
    else {
        return Ok(None);
    };
    db.change("DELETE FROM subscriptions WHERE run = ? AND number = ?", (run, subscription))?;
    db.change("UPDATE letters SET run = ?, subscription = ? WHERE number = ?", (run, subscription, letter))?;
    Ok(Some(run))
}

pub(super) fn strays(db: &Connection, now: Time, most: usize) -> Result<Vec<Letter>> {
    let sql = "SELECT number, sent, signal, data, NULL FROM letters
        WHERE run IS NULL AND starts = ? AND (expires IS NULL OR expires > ?) ORDER BY number LIMIT ?";
    Ok(db.all(sql, (STRAY, now.as_micros(), most))?.into_iter().map(to_letter).collect())
}

pub(super) fn has_any(db: &Connection, run: RunId) -> Result<bool> {
    Ok(db.first::<()>("SELECT 1 FROM letters WHERE run = ?", [run])?.is_some())
}

pub(super) fn list(db: &Connection, run: RunId) -> Result<Vec<Letter>> {
    let sql = "SELECT number, sent, signal, data, subscription FROM letters WHERE run = ? ORDER BY number";
    Ok(db.all(sql, [run])?.into_iter().map(to_letter).collect())
}

fn to_letter(
    (number, sent, signal, data, subscription): (u64, i64, Option<String>, Vec<u8>, Option<u64>),
) -> Letter {
    Letter { number, sent: Time::from_micros(sent), signal: signal.map(Into::into), data, subscription }
}
