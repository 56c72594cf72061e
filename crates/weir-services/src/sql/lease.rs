//! A connection that is out of its pool, and the transaction and savepoints that are open on it.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use deadpool::managed::Object;
use tokio::runtime::Handle;
use tokio::time::timeout;
use weir_value::{Fault, Result, code};

use super::dialect::Dialect;
use super::link::{Link, Server};

/// How long a server gets to stop a statement or to roll back. Then its connection is closed regardless.
const PATIENCE: Duration = Duration::from_secs(3);

/// Dropping it rolls back whatever is open.
pub(super) struct Lease {
    /// Taken only when the lease ends.
    link: Option<Object<Server>>,
    /// The transaction, and the savepoints in it.
    depth: usize,
    is_broken: bool,
    /// A session may be closed from any thread.
    runtime: Handle,
}

/// Whether the statement may still be running, or the connection is gone.
pub(super) fn spoils_link(fault: &Fault) -> bool {
    [code::CONNECTION, code::TIMEOUT, code::TOO_LARGE].contains(&fault.code().as_str())
}

impl Lease {
    pub(super) fn new(link: Object<Server>) -> Self {
        Self { link: Some(link), depth: 0, is_broken: false, runtime: Handle::current() }
    }

    pub(super) fn is_in_transaction(&self) -> bool {
        self.depth > 0
    }

    /// Whether work that was to stay may have been rolled back, or the reverse.
    pub(super) fn is_broken(&self) -> bool {
        self.is_broken
    }

    pub(super) async fn begin_once(&mut self) -> Result<()> {
        if self.is_in_transaction() { Ok(()) } else { self.begin().await }
    }

    /// Begins a transaction or, inside one, a part that can be rolled back alone.
    pub(super) async fn begin(&mut self) -> Result<()> {
        let depth = self.depth;
        self.depth += 1;
        let begun = match (depth, self.dialect()) {
            // A reader that turns into a writer is refused at once, where a writer waits its turn.
            (0, Dialect::Sqlite) => self.command("begin immediate").await,
            (0, _) => self.command("begin").await,
            _ => self.quick_command(&format!("savepoint weir_{depth}")).await,
        };
        begun.inspect_err(|_| self.is_broken = true)
    }

    /// Keeps what was done since the last [`begin`](Self::begin) if `result` is good, and else rolls it back.
    pub(super) async fn end<T>(&mut self, result: Result<T>) -> Result<T> {
        if self.is_broken || result.as_ref().is_err_and(spoils_link) {
            self.is_broken = true;
            return result;
        }
        let closed = self.close(result.is_ok()).await;
        self.is_broken = closed.is_err();
        result.and_then(|done| closed.map(|()| done))
    }

    async fn close(&mut self, keeps: bool) -> Result<()> {
        match self.depth - 1 {
            0 if keeps => self.command("commit").await?,
            0 => self.roll_back().await?,
            depth => {
                if !keeps {
                    self.command(&format!("rollback to savepoint weir_{depth}")).await?;
                }
                self.quick_command(&format!("release savepoint weir_{depth}")).await?;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// Stops the statement that may be under way, and rolls back.
    pub(super) async fn abandon(mut self) {
        let has_stopped = timeout(PATIENCE, self.stop()).await.is_ok();
        // A server may yet apply the cancellation to a later statement. A database in memory has only this connection.
        if !has_stopped || self.dialect() != Dialect::Sqlite {
            self.link.take().map(Object::take);
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(mut link) = self.link.take().filter(|_| self.depth > 0) {
            self.runtime.spawn(async move {
                if !matches!(timeout(PATIENCE, link.roll_back()).await, Ok(Ok(()))) {
                    drop(Object::take(link));
                }
            });
        }
    }
}

impl Deref for Lease {
    type Target = Link;

    fn deref(&self) -> &Link {
        self.link.as_ref().expect("the lease has not ended")
    }
}

impl DerefMut for Lease {
    fn deref_mut(&mut self) -> &mut Link {
        self.link.as_mut().expect("the lease has not ended")
    }
}
