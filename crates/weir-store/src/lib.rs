//! Where runs are kept: the [`Store`] trait, in SQLite for one node and in PostgreSQL for many.
//!
//! A store knows nothing of flows. It keeps bytes, decides who may work on a run, and routes letters.
//! Every method that writes is atomic, and has reached the disk when it returns.

mod change;
mod location;
mod peers;
mod postgres;
mod run;
mod sqlite;

use std::sync::Arc;

use async_trait::async_trait;
pub use change::{Commit, Committed, Created, Hold, NewRun, Opening, Seat, Subscription};
pub use location::Location;
pub use peers::{Audience, Lease, Listening, News, Peers, Term, Word};
pub use postgres::{Copied, Postgres};
pub use run::{
    Addressee, Backlog, Chapter, Claims, Document, Keys, Letter, Posted, Query, RunId, Status, Stored,
    Summary,
};
pub use sqlite::Sqlite;
use weir_value::{Text, Time};

/// The signals that may wait for one run, or under one key.
pub const WAITING_SIGNALS: usize = 10_000;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error("another process is using the store")]
    InUse,
    #[error("the store has format {found}, and this version of Weir reads up to format {known}")]
    TooNew { found: u32, known: u32 },
    #[error("the file is not a Weir store")]
    NotAStore,
    /// Nothing has been written, and trying again may help.
    #[error("the store failed: {0}")]
    Failed(Arc<dyn std::error::Error + Send + Sync>),
    /// The database cannot be reached for now. A write may have happened all the same.
    #[error("the store is unavailable: {0}")]
    Unavailable(Text),
}

impl Error {
    fn failed(cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Failed(Arc::new(cause))
    }
}

/// A run is *claimed* by the one node that may work on it. Claiming and committing both advance its
/// sequence number, so the commits of a node that has lost its claim are refused.
#[async_trait]
pub trait Store: Send + Sync {
    /// Unless it is queued or `first` releases it, the run is then claimed by the caller.
    async fn create(&self, run: NewRun, first: Arc<Commit>) -> Result<Created>;

    async fn commit(&self, commit: Arc<Commit>) -> Result<Committed>;

    /// Brings a failed run back on `version`, at the end of its queue if it has one.
    async fn reopen(&self, commit: Arc<Commit>, version: Text) -> Result<Committed>;

    /// Claims up to `most` runs whose time has come, that have letters, or whose node has gone.
    async fn claim(&self, now: Time, most: usize) -> Result<Claims>;

    /// Gives up the claim on a run that could not be worked on.
    async fn postpone(&self, run: RunId, until: Time) -> Result<()>;

    /// `None` if the run has no state.
    async fn load(&self, run: RunId) -> Result<Option<Stored>>;

    /// With no `signal`, the letter asks for a cancellation.
    async fn post(&self, to: Addressee, signal: Option<Text>, data: Vec<u8>, now: Time) -> Result<Posted>;

    /// Those that no commit has taken, oldest first.
    async fn letters(&self, run: RunId) -> Result<Vec<Letter>>;

    async fn summary(&self, run: RunId) -> Result<Option<Summary>>;

    /// Newest first.
    async fn summaries(&self, query: Query) -> Result<Vec<Summary>>;

    /// How many runs of the flow have any of these statuses.
    async fn count(&self, flow: Text, statuses: &'static [Status]) -> Result<u64>;

    async fn document(&self, run: RunId, document: Document) -> Result<Option<Vec<u8>>>;

    /// The chapters of a run's history that hold any of these steps.
    async fn history(&self, run: RunId, steps: std::ops::Range<u64>) -> Result<Vec<Chapter>>;

    /// Something that belongs to no run.
    async fn entry(&self, name: Text) -> Result<Option<Vec<u8>>>;

    /// Those whose names start with `prefix`.
    async fn entries(&self, prefix: Text) -> Result<Vec<(Text, Vec<u8>)>>;

    /// `None` removes it.
    async fn set_entry(&self, name: Text, content: Option<Vec<u8>>) -> Result<()>;

    /// Sets an entry unless it is there, and gives what it holds.
    async fn establish(&self, name: Text, content: Vec<u8>) -> Result<Vec<u8>>;

    /// Removes up to `most` runs that ended before `before`, and signals that have found no run since
    /// then. Says how many runs have gone.
    async fn prune(&self, before: Time, most: usize) -> Result<usize>;

    async fn backlog(&self, now: Time) -> Result<Backlog>;

    /// `None` if no other node can share the store.
    fn peers(&self) -> Option<&Peers> {
        None
    }

    /// Gives up every claim, so that other nodes need not wait for this one's lease to run out.
    async fn leave(&self) -> Result<()> {
        Ok(())
    }
}
