//! The store that many nodes share. What a write does is in the schema's functions, under `format-1`.

mod copy;
mod lane;
mod lease;
mod line;
mod notifications;
mod reading;
mod schema;
mod wire;
mod writer;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::Mutex;
use tokio::task::JoinSet;
use tokio_postgres::config::TargetSessionAttrs;
use uuid::Uuid;
use weir_postgres::Database;
use weir_value::{Text, Time};

pub use self::copy::Copied;
use self::lane::{Lane, Traffic};
use self::lease::Standing;
use self::line::Pool;
use self::wire::{Change, Order, Post, Purpose, Verdict};
use self::writer::Writer;
use crate::{
    Addressee, Backlog, Chapter, Claims, Commit, Committed, Created, Document, Letter, NewRun, Peers, Posted,
    Query, Result, RunId, Status, Store, Stored, Summary,
};

const BEFORE_ALL: RunId = RunId(Uuid::nil());

/// One node's part in it. Dropping it without [`leave`](Store::leave) is like a crash.
pub struct Postgres {
    writer: Writer,
    claims: Mutex<Lane>,
    pool: Arc<Pool>,
    peers: Peers,
    standing: Arc<Standing>,
    /// Where pruning goes on, if it has stopped short.
    pruned_up_to: Mutex<RunId>,
    _tasks: JoinSet<()>,
}

impl Postgres {
    /// Makes the schema if there is none, and joins the nodes. Their runs go to others if they have not been heard
    /// from for the length of their `lease`.
    pub async fn open(database: Database, lease: Duration) -> Result<Self> {
        let (database, mut tasks) = (Arc::new(primary_of(database)), JoinSet::new());
        schema::open(&database).await?;
        let pool = Arc::new(Pool::new(&database));
        let (peers, standing) = lease::join(&database, &pool, lease, &mut tasks).await?;
        Ok(Self {
            writer: Writer::start(&database, &standing, &mut tasks),
            claims: Lane::new(Traffic::Claims, &database, &standing).into(),
            pool,
            peers,
            standing,
            pruned_up_to: BEFORE_ALL.into(),
            _tasks: tasks,
        })
    }

    /// Copies all of a SQLite store or nothing. No server may be using that, and none may have used this.
    pub async fn copy_from_sqlite(file: &Path, database: Database) -> Result<Copied> {
        copy::copy(file, &primary_of(database)).await
    }

    async fn change(&self, commit: Arc<Commit>, purpose: Purpose) -> Result<Vec<Verdict>> {
        self.writer.write(Order::Change(Change { commit, purpose })).await
    }
}

fn primary_of(mut database: Database) -> Database {
    database.config_mut().target_session_attrs(TargetSessionAttrs::ReadWrite);
    database
}

fn committed(verdicts: Vec<Verdict>) -> Committed {
    let roused = |verdict| if let Verdict::Roused(run) = verdict { Some(run) } else { None };
    verdicts
        .into_iter()
        .map(roused)
        .collect::<Option<_>>()
        .map_or(Committed::Fenced, |roused| Committed::Done { roused })
}

#[async_trait]
impl Store for Postgres {
    async fn create(&self, run: NewRun, first: Arc<Commit>) -> Result<Created> {
        let verdicts = self.change(first, Purpose::Create(run.into())).await?;
        Ok(match verdicts.first() {
            Some(Verdict::Queued) => Created::Queued,
            Some(Verdict::Duplicate(twin)) => Created::Duplicate(*twin),
            Some(Verdict::Skipped) => Created::Skipped,
            Some(Verdict::Forestalled) => Created::Forestalled,
            _ => Created::Admitted(committed(verdicts)),
        })
    }

    async fn commit(&self, commit: Arc<Commit>) -> Result<Committed> {
        self.change(commit, Purpose::Advance).await.map(committed)
    }

    async fn reopen(&self, commit: Arc<Commit>, version: Text) -> Result<Committed> {
        self.change(commit, Purpose::Reopen(version)).await.map(committed)
    }

    async fn claim(&self, now: Time, most: usize) -> Result<Claims> {
        let (sql, mut claims) = ("SELECT * FROM unnest(claim($1, $2, $3, $4, $5))", Claims::default());
        let outcomes = self.claims.lock().await.send(sql, &[&now.as_micros(), &(most as i64)], 0).await?;
        for outcome in outcomes {
            match outcome.verdict {
                Verdict::Claimed(run, sequence) => claims.runs.push((run, sequence)),
                Verdict::Next(next) => claims.next = next,
                // The runs are claimed now, so they must be told of. Strays are listed again.
                _ => claims.strays = reading::strays(&self.pool, now, most).await.unwrap_or_default(),
            }
        }
        Ok(claims)
    }

    async fn postpone(&self, run: RunId, until: Time) -> Result<()> {
        let sql = "UPDATE live_runs SET node = NULL, due = $2 WHERE id = $1 AND +node = $3";
        self.pool.all(sql, &[&run, &until.as_micros(), &self.standing.term().0]).await.map(drop)
    }

    async fn load(&self, run: RunId) -> Result<Option<Stored>> {
        reading::load(&self.pool, run).await
    }

    async fn post(&self, to: Addressee, signal: Option<Text>, data: Vec<u8>, now: Time) -> Result<Posted> {
        Ok(match self.writer.write(Order::Post(Post { to, signal, data, sent: now })).await?[..] {
            [Verdict::Roused(run)] => Posted::To(run),
            [Verdict::Kept] => Posted::Kept,
            [Verdict::Unwanted] => Posted::Unwanted,
            [Verdict::Repeated] => Posted::Repeated,
            [Verdict::NoSuchRun] => Posted::NoSuchRun,
            [Verdict::Ended(status)] => Posted::Ended(status),
            [Verdict::TooMany] => Posted::TooMany,
            ref other => unreachable!("a letter cannot come to {other:?}"),
        })
    }

    async fn letters(&self, run: RunId) -> Result<Vec<Letter>> {
        reading::letters(&self.pool, run).await
    }

    async fn summary(&self, run: RunId) -> Result<Option<Summary>> {
        reading::summary(&self.pool, run).await
    }

    async fn summaries(&self, query: Query) -> Result<Vec<Summary>> {
        reading::summaries(&self.pool, &query).await
    }

    async fn count(&self, flow: Text, statuses: &'static [Status]) -> Result<u64> {
        reading::count(&self.pool, &flow, statuses).await
    }

    async fn document(&self, run: RunId, document: Document) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT content FROM documents WHERE run = $1 AND kind = $2";
        Ok(self.pool.first(sql, &[&run, &document.number()]).await?.map(|row| row.get(0)))
    }

    async fn history(&self, run: RunId, steps: Range<u64>) -> Result<Vec<Chapter>> {
        reading::history(&self.pool, run, steps).await
    }

    async fn entry(&self, name: Text) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT content FROM entries WHERE sha256(name) = sha256($1)";
        Ok(self.pool.first(sql, &[&name.as_bytes()]).await?.map(|row| row.get(0)))
    }

    async fn entries(&self, prefix: Text) -> Result<Vec<(Text, Vec<u8>)>> {
        reading::entries(&self.pool, &prefix).await
    }

    async fn set_entry(&self, name: Text, content: Option<Vec<u8>>) -> Result<()> {
        self.pool.all("SELECT set_entry($1, $2)", &[&name.as_bytes(), &content]).await.map(drop)
    }

    async fn establish(&self, name: Text, content: Vec<u8>) -> Result<Vec<u8>> {
        let sql = "INSERT INTO entries VALUES ($1, $2)
            ON CONFLICT (sha256(name)) DO UPDATE SET content = entries.content RETURNING content";
        Ok(self.pool.one(sql, &[&name.as_bytes(), &content]).await?.get(0))
    }

    async fn prune(&self, before: Time, most: usize) -> Result<usize> {
        let mut after = self.pruned_up_to.lock().await;
        let (below, moment, limit) = (RunId::new(before, 0), before.as_micros(), most as i64);
        let row = self.pool.one("SELECT prune($1, $2, $3, $4)", &[&*after, &below, &moment, &limit]).await?;
        let gone: Vec<RunId> = row.get(0);
        *after = gone.last().copied().filter(|_| gone.len() == most).unwrap_or(BEFORE_ALL);
        Ok(gone.len())
    }

    async fn backlog(&self, now: Time) -> Result<Backlog> {
        let sql = "SELECT (SELECT count(*) FROM live_runs WHERE due <= $1),
            (SELECT count(*) FROM seats WHERE standing = 0)";
        let row = self.pool.one(sql, &[&now.as_micros()]).await?;
        Ok(Backlog { due: row.get::<_, i64>(0) as usize, queued: row.get::<_, i64>(1) as usize })
    }

    fn peers(&self) -> Option<&Peers> {
        Some(&self.peers)
    }

    async fn leave(&self) -> Result<()> {
        self.standing.leave(&self.pool).await
    }
}
