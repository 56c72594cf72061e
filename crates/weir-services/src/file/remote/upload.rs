//! Sending a file so that it appears whole, and removing what was sent if it does not.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use tokio::time::{sleep, timeout};

use super::super::ledger::Note;
use super::super::volume::if_there;
use super::{RUNTIME, Remote, Server, server};
use crate::connection::{Connected, Connections};
use crate::session::lock;

/// How long a failure, or the end of the process, waits for an upload to be undone.
const PATIENCE: Duration = Duration::from_secs(3);
/// After that it is tried so many times more, with pauses that double from a second.
const LATER_ATTEMPTS: u32 = 12;

static UNDER_WAY: (Mutex<usize>, Condvar) = (Mutex::new(0), Condvar::new());

#[async_trait]
pub(super) trait Upload: Send {
    fn piece_bytes(&self) -> usize;

    /// Fails if something is in the way.
    async fn begin(&mut self) -> io::Result<()>;

    /// Takes a whole piece. It may return before the server has it.
    async fn write(&mut self, piece: Bytes) -> io::Result<()>;

    /// Takes the rest, which may be empty, and puts the file in its place.
    async fn finish(&mut self, rest: Bytes) -> io::Result<()>;

    /// What [`Server::discard`] needs, as soon as there may be something to discard.
    fn ticket(&self) -> Option<String>;
}

pub(super) fn put(remote: &Remote, key: &str, content: &mut dyn Read, overwrite: bool) -> io::Result<()> {
    let (_counted, mut upload, mut note) = (Counted::new(), remote.server.upload(key, overwrite), None);
    let unfinished = |upload: &dyn Upload| {
        let (connection, key) = (remote.server.name.to_string(), key.to_owned());
        upload.ticket().map(|ticket| Unfinished { connection, key, ticket })
    };
    let mut send = || {
        remote.wait(upload.begin())?;
        // Most files are small, so the first piece grows as it is needed.
        let (whole, mut piece) = (upload.piece_bytes(), Vec::new());
        loop {
            if note.is_none()
                && let Some(upload) = unfinished(&*upload)
            {
                note = Some(remote.ledger.note(&upload.to_note(), "")?);
            }
            if content.take(whole as u64).read_to_end(&mut piece)? < whole {
                return remote.wait(upload.finish(piece.into()));
            }
            remote.wait(upload.write(std::mem::take(&mut piece).into()))?;
            piece.reserve_exact(whole);
        }
    };
    let sent = send();
    if let Some(left) = unfinished(&*upload).filter(|_| sent.is_err()) {
        drop(upload);
        if !RUNTIME.block_on(left.discard(&remote.server)) {
            left.keep_discarding(Arc::clone(&remote.server), note.unwrap_or_default());
        }
    }
    sent
}

/// Gives uploads that have been stopped a moment to undo themselves, before the process ends.
pub fn await_uploads() {
    drop(UNDER_WAY.1.wait_timeout_while(lock(&UNDER_WAY.0), PATIENCE, |count| *count > 0));
}

struct Counted;

impl Counted {
    fn new() -> Self {
        *lock(&UNDER_WAY.0) += 1;
        Self
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        *lock(&UNDER_WAY.0) -= 1;
        UNDER_WAY.1.notify_all();
    }
}

/// What an upload has on its server, until it is finished.
pub(in crate::file) struct Unfinished {
    connection: String,
    key: String,
    ticket: String,
}

impl Unfinished {
    /// No path on the disk holds U+0000. The last name is the start of the note's.
    fn to_note(&self) -> PathBuf {
        format!("{}\0{}\0{}\0/upload", self.connection, self.key, self.ticket).into()
    }

    pub(in crate::file) fn noted_as(note: &Path) -> Option<Self> {
        let mut parts = note.to_str()?.strip_suffix("\0/upload")?.split('\0').map(String::from);
        Some(Self { connection: parts.next()?, key: parts.next()?, ticket: parts.next()? })
    }

    /// For one that an earlier process has left. The note stays for as long as that does.
    pub(in crate::file) fn discard_later(self, connections: &Connections, mut note: Note) {
        match server(connections, &self.connection) {
            Ok(server) => self.keep_discarding(server, note),
            Err(_) => note.keep(),
        }
    }

    fn keep_discarding(self, server: Arc<Connected<dyn Server>>, mut note: Note) {
        RUNTIME.spawn(async move {
            for attempt in 0..LATER_ATTEMPTS {
                if self.discard(&server).await {
                    return;
                }
                sleep(Duration::from_secs(1 << attempt)).await;
            }
            note.keep();
        });
    }

    async fn discard(&self, server: &Connected<dyn Server>) -> bool {
        let discarded = timeout(PATIENCE, server.discard(&self.key, &self.ticket)).await;
        discarded.is_ok_and(|discarded| if_there(discarded).is_ok())
    }
}
