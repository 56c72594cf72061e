//! The one thread that writes. Whatever has queued up during one flush shares the next.

use std::fs::File;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use rusqlite::Connection;
use tokio::sync::oneshot;

use crate::{Error, Result};

/// Keeps a transaction short enough for the writes behind it.
const BATCH: usize = 1024;

pub(super) struct Writer {
    /// Both are `None` only while it is dropped.
    jobs: Option<mpsc::Sender<Box<dyn Job>>>,
    thread: Option<JoinHandle<()>>,
}

trait Job: Send {
    fn write(&mut self, connection: &Connection) -> Result<()>;

    fn tell(self: Box<Self>, committed: Result<()>);
}

struct Write<F, T> {
    write: F,
    result: Option<T>,
    caller: oneshot::Sender<Result<T>>,
}

impl<T: Send, F: Fn(&Connection) -> Result<T> + Send> Job for Write<F, T> {
    fn write(&mut self, connection: &Connection) -> Result<()> {
        (self.write)(connection).map(|result| self.result = Some(result))
    }

    fn tell(self: Box<Self>, committed: Result<()>) {
        let Self { result, caller, .. } = *self;
        _ = caller.send(committed.map(|()| result.expect("what is committed has been written")));
    }
}

impl Writer {
    pub(super) fn start(connection: Connection, lock: File) -> Result<Self> {
        let (jobs, queue) = mpsc::channel();
        let thread = thread::Builder::new().name("store".into()).spawn(move || {
            while let Ok(first) = queue.recv() {
                write_together(&connection, [first].into_iter().chain(queue.try_iter()).take(BATCH));
            }
            drop((connection, lock));
        })?;
        Ok(Self { jobs: Some(jobs), thread: Some(thread) })
    }

    /// `write` may be called again, if what it shared a transaction with has failed.
    pub(super) async fn write<T: Send + 'static>(
        &self,
        write: impl Fn(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (caller, told) = oneshot::channel();
        _ = self.jobs.as_ref().map(|jobs| jobs.send(Box::new(Write { write, result: None, caller })));
        told.await.map_err(Error::failed)?
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.jobs = None;
        _ = self.thread.take().map(JoinHandle::join);
    }
}

/// If that fails, each is tried alone, so that one bad write does not take the others with it.
fn write_together(connection: &Connection, mut jobs: impl Iterator<Item = Box<dyn Job>>) {
    let mut taken: Vec<_> = jobs.next().into_iter().collect();
    let committed = in_transaction(connection, || {
        taken[0].write(connection)?;
        jobs.try_for_each(|job| taken.push_mut(job).write(connection))
    });
    let is_settled = committed.is_ok() || taken.len() == 1;
    for mut job in taken {
        let own =
            if is_settled { committed.clone() } else { in_transaction(connection, || job.write(connection)) };
        job.tell(own);
    }
}

fn in_transaction(connection: &Connection, write: impl FnOnce() -> Result<()>) -> Result<()> {
    let order = |sql| Ok(connection.prepare_cached(sql)?.execute(()).map(drop)?);
    // After some errors SQLite has rolled back by itself, and then this fails harmlessly.
    order("BEGIN IMMEDIATE")
        .and_then(|()| write())
        .and_then(|()| order("COMMIT"))
        .inspect_err(|_| _ = order("ROLLBACK"))
}
