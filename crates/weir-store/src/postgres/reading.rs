//! Looking runs up.

use std::ops::Range;

use tokio_postgres::Row;
use uuid::Uuid;
use weir_value::{Piece, Text, Time};

use super::line::Pool;
use crate::{Chapter, Letter, Query, Result, RunId, Status, Stored, Summary};

fn to_text(bytes: &[u8]) -> Text {
    String::from_utf8_lossy(bytes).into()
}

fn to_summary(row: &Row) -> Summary {
    Summary {
        id: row.get("id"),
        flow: to_text(row.get("flow")),
        version: to_text(row.get("version")),
        status: Status::ALL[row.get::<_, i16>("status") as usize],
        created: Time::from_micros(row.get("created")),
        ended: row.get::<_, Option<_>>("ended").map(Time::from_micros),
    }
}

fn unsigned(number: i64) -> u64 {
    number as u64
}

fn signed(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

pub(super) async fn summary(pool: &Pool, run: RunId) -> Result<Option<Summary>> {
    let sql = "SELECT id, flow, version, status, created, ended FROM runs WHERE id = $1";
    Ok(pool.first(sql, &[&run]).await?.as_ref().map(to_summary))
}

/// Reads the newest of each status from the index whose condition is given. A status that is only said to lie
/// between two equal values stays in the order, so that the primary key will not do.
macro_rules! newest {
    (live: $live:literal, ended: $ended:literal) => {
        concat!(
            "SELECT found.* FROM unnest($1::smallint[]) AS wanted, LATERAL (",
            newest!("NULL::bigint AS ended FROM live_runs WHERE wanted < 3", $live),
            " UNION ALL ",
            newest!("ended FROM ended_runs WHERE wanted >= 3", $ended),
            ") AS found ORDER BY id DESC LIMIT $3"
        )
    };
    ($source:literal, $condition:literal) => {
        concat!(
            "(SELECT id, flow, version, status, created, ",
            $source,
            " AND ",
            $condition,
            " AND status BETWEEN wanted AND wanted AND id < $2 ORDER BY status DESC, id DESC LIMIT $3)"
        )
    };
}

pub(super) async fn summaries(pool: &Pool, query: &Query) -> Result<Vec<Summary>> {
    let statuses: Vec<_> = query.statuses().map(|status| status as i16).collect();
    let (before, limit) = (query.before.unwrap_or(RunId(Uuid::max())), signed(query.limit));
    let rows = match &query.flow {
        None => {
            let sql = newest!(live: "status IN (0, 1, 2)", ended: "status IN (3, 4, 5)");
            pool.all(sql, &[&statuses, &before, &limit]).await
        }
        Some(flow) => {
            let sql = newest!(live: "flow = $4 AND status < 3", ended: "flow = $4 AND status >= 3");
            pool.all(sql, &[&statuses, &before, &limit, &flow.as_bytes()]).await
        }
    };
    Ok(rows?.iter().map(to_summary).collect())
}

pub(super) async fn count(pool: &Pool, flow: &str, statuses: &[Status]) -> Result<u64> {
    let sql = "SELECT (SELECT count(*) FROM live_runs WHERE flow = $1 AND status = ANY ($2) AND status < 3)
        + (SELECT count(*) FROM ended_runs WHERE flow = $1 AND status = ANY ($2) AND status >= 3)";
    let statuses: Vec<_> = statuses.iter().map(|&status| status as i16).collect();
    Ok(unsigned(pool.one(sql, &[&flow.as_bytes(), &statuses]).await?.get(0)))
}

pub(super) async fn load(pool: &Pool, run: RunId) -> Result<Option<Stored>> {
    let sql = "SELECT id, flow, version, status, created, sequence, state,
            (SELECT ended FROM ended_runs WHERE id = $1) AS ended,
            (SELECT max(stop) FROM history WHERE run = $1) AS history_length,
            EXISTS (SELECT FROM letters WHERE run = $1) AS has_letters,
            ARRAY(SELECT part FROM pieces WHERE run = $1 ORDER BY part, start) AS parts,
            ARRAY(SELECT start FROM pieces WHERE run = $1 ORDER BY part, start) AS starts,
            ARRAY(SELECT content FROM pieces WHERE run = $1 ORDER BY part, start) AS contents
        FROM live_runs WHERE id = $1";
    let Some(row) = pool.first(sql, &[&run]).await? else { return Ok(None) };
    let numbers = |column| row.get::<_, Vec<i64>>(column).into_iter().map(unsigned);
    let pieces = numbers("parts").zip(numbers("starts")).zip(row.get::<_, Vec<Vec<u8>>>("contents"));
    Ok(Some(Stored {
        summary: to_summary(&row),
        sequence: unsigned(row.get("sequence")),
        history_length: row.get::<_, Option<_>>("history_length").map_or(0, unsigned),
        state: row.get("state"),
        pieces: pieces.map(|((part, offset), bytes)| Piece { part, offset, bytes }).collect(),
        letters: if row.get("has_letters") { letters(pool, run).await? } else { Vec::new() },
    }))
}

pub(super) async fn history(pool: &Pool, run: RunId, steps: Range<u64>) -> Result<Vec<Chapter>> {
    let sql = "SELECT start, stop, content FROM history WHERE run = $1 AND stop > $2
        AND stop <= coalesce((SELECT min(stop) FROM history WHERE run = $1 AND stop >= $3), $3) ORDER BY stop";
    let rows = pool.all(sql, &[&run, &signed(steps.start), &signed(steps.end)]).await?;
    let chapter =
        |row: &Row| Chapter { steps: unsigned(row.get(0))..unsigned(row.get(1)), content: row.get(2) };
    Ok(rows.iter().map(chapter).collect())
}

fn to_letter(row: &Row) -> Letter {
    Letter {
        number: unsigned(row.get("number")),
        sent: Time::from_micros(row.get("sent")),
        signal: row.get::<_, Option<_>>("signal").map(to_text),
        data: row.get("data"),
        subscription: row.get::<_, Option<_>>("subscription").map(unsigned),
    }
}

pub(super) async fn letters(pool: &Pool, run: RunId) -> Result<Vec<Letter>> {
    let sql = "SELECT number, sent, signal, data, subscription FROM letters WHERE run = $1 ORDER BY +number";
    Ok(pool.all(sql, &[&run]).await?.iter().map(to_letter).collect())
}

pub(super) async fn strays(pool: &Pool, now: Time, most: usize) -> Result<Vec<Letter>> {
    let sql = "SELECT number, sent, signal, data, subscription FROM letters
        WHERE run IS NULL AND starts = 2 AND (expires IS NULL OR expires > $1) ORDER BY +number LIMIT $2";
    Ok(pool.all(sql, &[&now.as_micros(), &signed(most)]).await?.iter().map(to_letter).collect())
}

pub(super) async fn entries(pool: &Pool, prefix: &str) -> Result<Vec<(Text, Vec<u8>)>> {
    // Names are compared by their bytes, and UTF-8 has none as high as this.
    let sql = r"SELECT name, content FROM entries WHERE substr(name, 1, length($1::bytea)) = $1
        AND substr(name, 1, 500) BETWEEN substr($1, 1, 500) AND substr($1, 1, 500) || '\xff'::bytea";
    let rows = pool.all(sql, &[&prefix.as_bytes()]).await?;
    Ok(rows.iter().map(|row| (to_text(row.get(0)), row.get(1))).collect())
}
