//! The sessions that streams hold open, and what every source shares: reading ahead on a thread.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use tokio::sync::mpsc;
use weir_model::{Order, Session};
use weir_value::{Fault, Object, Result, Text, Value, text};

use crate::Reply;

/// The most chunks in one answer, and the bytes after which no more are added.
pub(crate) const ANSWER_CHUNKS: usize = 8;
const ANSWER_BYTES: u64 = 4 << 20;

pub(crate) trait Open: Send + Sync {
    fn obey(self: Arc<Self>, order: Order) -> Reply;

    /// Undoes whatever should not outlast the session, before it returns.
    fn close(&self) {}

    /// Brings all that the last position counts on to the disk.
    fn flush(&self) -> std::io::Result<()> {
        Ok(())
    }

    /// Keeps [`close`](Self::close) from undoing anything.
    fn suspend(&self) {}
}

/// What no two sessions may have at once.
pub(crate) struct Claim {
    pub key: Text,
    /// What the second is told.
    pub refusal: Text,
}

#[derive(Default)]
pub(crate) struct Sessions(Mutex<HashMap<(Text, u64), Entry>>);

struct Entry {
    open: Arc<dyn Open>,
    claim: Option<Text>,
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.open.close();
    }
}

impl Sessions {
    /// Passes the order to its session, which `open` makes if this host has none. It is given the position to
    /// go on from, which is null at first, and must be quick.
    pub(crate) fn obey(
        &self,
        run: Text,
        Session { id, position, order }: Session,
        open: impl FnOnce(&Value) -> Result<(Arc<dyn Open>, Option<Claim>)>,
    ) -> Reply {
        match self.find_or_open((run, id), || open(&position)) {
            Ok(session) => session.obey(order),
            Err(fault) => Reply::Now(Err(fault)),
        }
    }

    fn find_or_open(
        &self,
        key: (Text, u64),
        open: impl FnOnce() -> Result<(Arc<dyn Open>, Option<Claim>)>,
    ) -> Result<Arc<dyn Open>> {
        let mut entries = lock(&self.0);
        if let Some(entry) = entries.get(&key) {
            return Ok(Arc::clone(&entry.open));
        }
        let (open, claim) = open()?;
        if let Some(Claim { key, refusal }) = &claim
            && entries.values().any(|entry| entry.claim.as_ref() == Some(key))
        {
            return Err(Fault::new("file.busy", refusal));
        }
        entries.insert(key, Entry { open: Arc::clone(&open), claim: claim.map(|claim| claim.key) });
        Ok(open)
    }

    pub(crate) fn find(&self, run: &str, id: u64) -> Option<Arc<dyn Open>> {
        lock(&self.0).get(&(run.into(), id)).map(|entry| Arc::clone(&entry.open))
    }

    pub(crate) fn close(&self, run: &str, id: u64) {
        // Closing may wait for a write, which should not hold up the table.
        let entry = lock(&self.0).remove(&(run.into(), id));
        drop(entry);
    }
}

/// A panic elsewhere has been reported there, and must not keep a session from closing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Chunks, and where their source stands after them.
#[derive(Default)]
struct Batch {
    chunks: Vec<Value>,
    position: Value,
    progress: Value,
    /// How the source ended, if it has.
    ending: Option<Result<()>>,
}

/// Where a source puts its chunks.
pub(crate) struct Outlet {
    batch: Batch,
    /// `None` when the source runs on its caller's thread, and all goes in one answer.
    sender: Option<mpsc::Sender<Batch>>,
}

impl Outlet {
    /// Waits while the stream is behind, and breaks once the session has closed.
    pub(crate) fn push(&mut self, chunk: Value, position: Value, progress: Value) -> ControlFlow<()> {
        let Batch { chunks, .. } = &self.batch;
        if chunks.len() >= ANSWER_CHUNKS || chunks.iter().map(Value::size).sum::<u64>() >= ANSWER_BYTES {
            self.flush()?;
        }
        self.batch.chunks.push(chunk);
        (self.batch.position, self.batch.progress) = (position, progress);
        ControlFlow::Continue(())
    }

    /// Hands over what was pushed. A source calls it when more may be long in coming.
    pub(crate) fn flush(&mut self) -> ControlFlow<()> {
        let Some(sender) = &self.sender else { return ControlFlow::Continue(()) };
        let next = Batch { position: self.batch.position.clone(), ..Batch::default() };
        match sender.blocking_send(std::mem::replace(&mut self.batch, next)) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    }
}

type Produce = Box<dyn FnOnce(&mut Outlet) -> Result<()> + Send>;

/// A session that answers [`Order::Read`].
pub(crate) struct Source {
    /// Taken by the first order.
    produce: Mutex<Option<Produce>>,
    is_quick: bool,
    queue: tokio::sync::Mutex<Queue>,
}

#[derive(Default)]
struct Queue {
    batches: Option<mpsc::Receiver<Batch>>,
    /// The answer from now on.
    last: Option<Result<Object>>,
}

impl Source {
    /// `produce` runs on a thread of its own, at most two answers ahead, unless it `is_quick`.
    pub(crate) fn new(
        is_quick: bool,
        produce: impl FnOnce(&mut Outlet) -> Result<()> + Send + 'static,
    ) -> Self {
        Self { produce: Mutex::new(Some(Box::new(produce))), is_quick, queue: Default::default() }
    }

    /// The answer, if there is one without waiting.
    fn try_answer(&self) -> Option<Result<Object>> {
        let mut queue = self.queue.try_lock().ok()?;
        if let Some(produce) = lock(&self.produce).take() {
            let run = |sender| {
                let mut outlet = Outlet { batch: Batch::default(), sender };
                outlet.batch.ending = Some(produce(&mut outlet));
                let _closed = outlet.flush();
                outlet.batch
            };
            if self.is_quick {
                return Some(queue.answer(run(None)));
            }
            let (sender, batches) = mpsc::channel(1);
            queue.batches = Some(batches);
            if let Err(error) = thread::Builder::new().name("source".into()).spawn(|| drop(run(Some(sender))))
            {
                queue.last = Some(Err(broken_off(error)));
            }
        }
        queue.last.clone().or_else(|| {
            let batch = queue.batches.as_mut()?.try_recv().ok()?;
            Some(queue.answer(batch))
        })
    }

    async fn answer(self: Arc<Self>) -> Result<Object> {
        let mut queue = self.queue.lock().await;
        let batch = match &mut queue.batches {
            Some(batches) => batches.recv().await,
            None => None,
        };
        match batch {
            Some(batch) => queue.answer(batch),
            None => queue.last.clone().unwrap_or_else(|| Err(broken_off("its thread ended"))),
        }
    }
}

impl Queue {
    /// A failure comes after the chunks that were read before it.
    fn answer(&mut self, Batch { chunks, position, progress, ending }: Batch) -> Result<Object> {
        let answer = |chunks: Vec<Value>, done: bool| {
            let members = [("chunks", chunks.into()), ("done", done.into()), ("position", position.clone())];
            let progress = if done { Value::from(1) } else { progress.clone() };
            members.into_iter().chain(progress.present().map(|known| ("progress", known.clone()))).collect()
        };
        self.last = ending.map(|ending| ending.map(|()| answer(Vec::new(), true)));
        match &self.last {
            Some(Err(fault)) if chunks.is_empty() => Err(fault.clone()),
            last => Ok(answer(chunks, matches!(last, Some(Ok(_))))),
        }
    }
}

impl Open for Source {
    fn obey(self: Arc<Self>, order: Order) -> Reply {
        if order != Order::Read {
            return Reply::Now(Err(Fault::input("a source can only be read")));
        }
        self.try_answer().map_or_else(|| Reply::Later(Box::pin(self.answer())), Reply::Now)
    }
}

pub(crate) fn broken_off(cause: impl std::fmt::Display) -> Fault {
    Fault::new("file.failed", text!("the work was broken off: {cause}"))
}
