//! The store of one node, in one file.

mod letters;
mod reading;
mod runs;
mod schema;
mod seats;
mod sql;
mod writer;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use rusqlite::Connection;
use tokio::sync::Semaphore;
use weir_value::{Text, Time};

pub(crate) use self::schema::open as open_alone;
use self::sql::Sql;
use self::writer::Writer;
use crate::{
    Addressee, Backlog, Chapter, Claims, Commit, Committed, Created, Document, Error, Letter, NewRun, Posted,
    Query, Result, RunId, Status, Store, Stored, Summary,
};

const READERS: usize = 4;

pub struct Sqlite {
    path: PathBuf,
    /// Opened as they are needed. They close before the writer, which then tidies the log away.
    idle_readers: Arc<Mutex<Vec<Connection>>>,
    reading: Semaphore,
    writer: Writer,
}

impl Sqlite {
    /// Makes the file if there is none, and brings an older format up to date.
    pub fn open(path: &Path) -> Result<Self> {
        let (connection, lock) = schema::open(path)?;
        let writer = Writer::start(connection, lock)?;
        Ok(Self {
            path: path.to_owned(),
            idle_readers: Arc::default(),
            reading: Semaphore::new(READERS),
            writer,
        })
    }

    /// Copies the store as it is at one moment, whether or not a server is using it. `to` must not exist.
    pub fn backup(from: &Path, to: &Path) -> Result<()> {
        let connection = schema::open_for_reading(from)?;
        if schema::format_of(&connection)? == 0 {
            return Err(Error::NotAStore);
        }
        let copy = schema::create_private(to)?;
        // An absolute path cannot be taken for a URI.
        let written = connection.execute("VACUUM INTO ?", [std::path::absolute(to)?.to_string_lossy()]);
        written
            .map_err(Error::from)
            .and_then(|_| Ok(copy.sync_all()?))
            .inspect_err(|_| _ = std::fs::remove_file(to))
    }

    /// Sees the store as it is at one moment, and never waits for the writer.
    async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let _turn = self.reading.acquire().await;
        let (idle, path) = (Arc::clone(&self.idle_readers), self.path.clone());
        let read = move || {
            let spare = idle.lock().ok().and_then(|mut idle| idle.pop());
            let mut connection = spare.map_or_else(|| schema::open_for_reading(&path), Ok)?;
            let result = read(&*connection.transaction()?);
            _ = idle.lock().map(|mut idle| idle.push(connection));
            result
        };
        tokio::task::spawn_blocking(read).await.map_err(Error::failed)?
    }
}

#[async_trait]
impl Store for Sqlite {
    async fn create(&self, run: NewRun, first: Arc<Commit>) -> Result<Created> {
        self.writer.write(move |db| runs::create(db, &run, &first)).await
    }

    async fn commit(&self, commit: Arc<Commit>) -> Result<Committed> {
        self.writer.write(move |db| runs::commit(db, &commit)).await
    }

    async fn reopen(&self, commit: Arc<Commit>, version: Text) -> Result<Committed> {
        self.writer.write(move |db| runs::reopen(db, &commit, &version)).await
    }

    async fn claim(&self, now: Time, most: usize) -> Result<Claims> {
        self.writer.write(move |db| runs::claim(db, now, most)).await
    }

    async fn postpone(&self, run: RunId, until: Time) -> Result<()> {
        self.writer.write(move |db| runs::postpone(db, run, until)).await
    }

    async fn load(&self, run: RunId) -> Result<Option<Stored>> {
        self.read(move |db| reading::load(db, run)).await
    }

    async fn post(&self, to: Addressee, signal: Option<Text>, data: Vec<u8>, now: Time) -> Result<Posted> {
        self.writer.write(move |db| letters::post(db, &to, signal.as_deref(), &data, now)).await
    }

    async fn letters(&self, run: RunId) -> Result<Vec<Letter>> {
        self.read(move |db| letters::list(db, run)).await
    }

    async fn summary(&self, run: RunId) -> Result<Option<Summary>> {
        self.read(move |db| reading::summary(db, run)).await
    }

    async fn summaries(&self, query: Query) -> Result<Vec<Summary>> {
        self.read(move |db| reading::summaries(db, &query)).await
    }

    async fn count(&self, flow: Text, statuses: &'static [Status]) -> Result<u64> {
        self.read(move |db| reading::count(db, &flow, statuses)).await
    }

    async fn document(&self, run: RunId, document: Document) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT content FROM documents WHERE run = ? AND kind = ?";
        self.read(move |db| db.one(sql, (run, document.number()))).await
    }

    async fn history(&self, run: RunId, steps: Range<u64>) -> Result<Vec<Chapter>> {
        self.read(move |db| reading::history(db, run, &steps)).await
    }

    async fn entry(&self, name: Text) -> Result<Option<Vec<u8>>> {
        self.read(move |db| db.one("SELECT content FROM entries WHERE name = ?", [name.as_str()])).await
    }

    async fn entries(&self, prefix: Text) -> Result<Vec<(Text, Vec<u8>)>> {
        self.read(move |db| reading::entries(db, &prefix)).await
    }

    async fn set_entry(&self, name: Text, content: Option<Vec<u8>>) -> Result<()> {
        let entries = [(name, content)];
        self.writer.write(move |db| runs::set_entries(db, &entries)).await
    }

    async fn establish(&self, name: Text, content: Vec<u8>) -> Result<Vec<u8>> {
        let sql =
            "INSERT INTO entries VALUES (?, ?) ON CONFLICT DO UPDATE SET content = content RETURNING content";
        self.writer
            .write(move |db| db.one(sql, (name.as_str(), &content)).map(Option::unwrap_or_default))
            .await
    }

    async fn prune(&self, before: Time, most: usize) -> Result<usize> {
        let (runs, pages) = self.writer.write(move |db| runs::prune(db, before, most)).await?;
        // The file shrinks only at a checkpoint, and a quiet server would not come to one by itself.
        if pages > 0 && runs < most {
            let path = self.path.clone();
            tokio::task::spawn_blocking(move || schema::checkpoint(&path)).await.map_err(Error::failed)??;
        }
        Ok(runs)
    }

    async fn backlog(&self, now: Time) -> Result<Backlog> {
        self.read(move |db| reading::backlog(db, now)).await
    }
}
