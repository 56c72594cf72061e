//! How a host has a service performed, and what the calls share.

use std::io;
use std::path::Path;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio_util::sync::CancellationToken;
use weir_model::{Dropped, Service, Session, Transaction};
use weir_value::{Fault, Object, Result, Text, text};

use crate::builtin::Builtin;
use crate::connection::Connections;
use crate::file::{Disk, Ledger, Place, Roots};
use crate::session::{self, Sessions};
use crate::{LogLine, http, sql, state};

/// Performs the services that have effects. Clones share one pool of connections and one table of
/// sessions, which close when the last clone is dropped.
#[derive(Clone)]
pub struct Services {
    pub(crate) log: Arc<dyn Fn(&LogLine) + Send + Sync>,
    pub(crate) connections: Arc<Connections>,
    pub(crate) http: Arc<http::Client>,
    pub(crate) disk: Arc<Disk>,
    pub(crate) sessions: Arc<Sessions>,
    pub(crate) sql: Arc<sql::Shared>,
    pub(crate) state: Arc<state::Memory>,
    pub(crate) has_written_stdout: Arc<AtomicBool>,
}

pub struct Request {
    pub service: &'static Service,
    /// Already checked against the declared types, and without nulls for optional inputs.
    pub input: Object,
    pub run: Text,
    pub flow: Text,
    /// For a source or a sink in a stream. Only the first order of a session reads `input`.
    pub session: Option<Session>,
    /// `$$.step.key`
    pub key: Text,
    pub transaction: Option<Transaction>,
    /// Whether the run has been committed with this call, so that after a crash it comes again as it is.
    pub is_recorded: bool,
    /// Whether it may have been made before a crash, so that finding its work done is no failure.
    pub may_be_repeat: bool,
    pub dropped: Dropped,
}

pub enum Reply {
    Now(Result<Object>),
    /// Needs a Tokio runtime with IO and time. Dropping it cancels the call.
    Later(Pin<Box<dyn Future<Output = Result<Object>> + Send>>),
}

impl Reply {
    /// Does blocking `work`: here if it `is_quick`, and else on another thread.
    pub(crate) fn after(is_quick: bool, work: impl FnOnce() -> Result<Object> + Send + 'static) -> Self {
        if is_quick {
            return Self::Now(work());
        }
        Self::Later(Box::pin(async move {
            tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| Err(session::broken_off(error)))
        }))
    }
}

impl Services {
    /// Does no work: whatever a service needs is made when it is first called.
    pub fn new(log: Arc<dyn Fn(&LogLine) + Send + Sync>) -> Self {
        Self {
            log,
            connections: Arc::default(),
            http: Arc::default(),
            disk: Arc::default(),
            sessions: Arc::default(),
            sql: Arc::default(),
            state: Arc::default(),
            has_written_stdout: Arc::default(),
        }
    }

    /// Keeps every file service inside the folders `roots`, which must exist. A relative path starts at the
    /// first. A path that leads elsewhere, and standard input or output, fail with `file.denied`.
    ///
    /// A path is judged just before each use, so this is no defence against a process that swaps links
    /// in the roots at that moment.
    pub fn confined_to(mut self, roots: impl IntoIterator<Item = impl AsRef<Path>>) -> io::Result<Self> {
        Arc::make_mut(&mut self.disk).roots = Roots::only(roots)?;
        Ok(self)
    }

    /// Keeps a note in `folder` of each draft and spool, and reads those that a crash has left there.
    /// No other process may be using the folder.
    pub fn with_ledger_in(mut self, folder: &Path) -> io::Result<Self> {
        Arc::make_mut(&mut self.disk).ledger = Ledger::open(folder)?;
        Ok(self)
    }

    /// The runs for which an earlier process has left drafts or spools. The empty name stands for none.
    pub fn runs_with_leftovers(&self) -> Vec<Text> {
        self.disk.ledger.runs_with_leftovers()
    }

    /// Removes those of a run that will not go on.
    pub fn clear_up_after(&self, run: &str) -> io::Result<()> {
        self.disk.ledger.clear_up_after(run, &self.connections)
    }

    /// Where a file service would look for `path`, if it may.
    pub fn place(&self, connection: Option<&str>, path: &str) -> Result<Place> {
        Place::new(self, connection, path.into(), &CancellationToken::new())
    }

    pub fn connections(&self) -> &Arc<Connections> {
        &self.connections
    }

    pub fn log(&self, line: &LogLine) {
        (self.log)(line);
    }

    /// Ends a session, if it is open. Whatever it has not published is gone when this returns.
    pub fn close(&self, run: &str, session: u64) {
        self.sessions.close(run, session);
        self.sql.close(run, session);
    }

    /// Waits until what was cancelled has stopped on its server too, or that has been given up.
    pub async fn settle(&self) {
        self.sql.settle().await;
    }

    /// Brings what a session has written to the disk, so that its position may be committed. It blocks.
    pub fn flush(&self, run: &str, session: u64) -> io::Result<()> {
        self.sessions.find(run, session).map_or(Ok(()), |open| open.flush())
    }

    /// Ends a session, but leaves what it takes to go on from any position that it has given.
    pub fn suspend(&self, run: &str, session: u64) {
        self.sessions.find(run, session).into_iter().for_each(|open| open.suspend());
        self.close(run, session);
    }

    /// Whether a flow has used standard output for records, so that nothing else should go there.
    pub fn has_written_stdout(&self) -> bool {
        self.has_written_stdout.load(Ordering::Relaxed)
    }

    /// Needs no async runtime itself, so a flow that only logs never pays for one.
    pub fn perform(&self, request: Request) -> Reply {
        if let Some(definition) = request.service.definition {
            return crate::openapi::perform(self, &definition.data, &request);
        }
        let name = request.service.name;
        match Builtin::named(name).and_then(|builtin| builtin.perform) {
            Some(perform) => perform(self, request),
            None => Reply::Now(Err(Fault::input(text!("`{name}` is not a service with effects to perform")))),
        }
    }
}
