//! An open file, with many reads or writes under way so that a distant server is no slower than a near one.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use russh_sftp::client::rawsession::PendingWrite;
use russh_sftp::protocol::{Handle, SftpHandle};
use tokio::time::timeout;

use super::super::super::volume::{Facts, changed};
use super::super::{Pieces, RUNTIME};
use super::facts;
use super::session::Session;

const BYTES_UNDER_WAY: u64 = 4 << 20;
const REQUESTS_UNDER_WAY: u64 = 64;

/// A file or a folder. Dropping it closes it.
pub(super) struct Open {
    pub session: Arc<Session>,
    pub handle: SftpHandle,
    is_closed: bool,
}

impl Open {
    pub(super) fn new(session: &Arc<Session>, Handle { handle, .. }: Handle) -> Self {
        Self { session: Arc::clone(session), handle, is_closed: false }
    }

    pub(super) async fn facts(&self) -> io::Result<Facts> {
        self.session.judge(self.session.sftp.fstat(&self.handle).await).map(|found| facts(&found.attrs))
    }

    /// A file that is not at the end as it was `before` ends in an error.
    pub(super) fn pieces(self, offset: u64, before: Facts) -> Pieces {
        let (step, size) = (self.session.read_bytes, before.size);
        let file = Arc::new(self);
        let last = Arc::clone(&file);
        let reads = stream::iter((offset..size).step_by(step as usize))
            .map(move |start| Arc::clone(&file).read(start, step.min(size - start) as usize));
        let check = async move {
            if last.facts().await?.fingerprint() == before.fingerprint() { Ok(None) } else { Err(changed()) }
        };
        let check = stream::once(check).try_filter_map(|none| async move { Ok(none) });
        reads.buffered(at_once(step)).chain(check).boxed()
    }

    /// A server may answer with less than was asked for.
    async fn read(self: Arc<Self>, start: u64, length: usize) -> io::Result<Bytes> {
        let mut piece = Vec::new();
        while piece.len() < length {
            let (offset, wanted) = (start + piece.len() as u64, (length - piece.len()) as u32);
            match self.session.judge(self.session.sftp.read(&self.handle, offset, wanted).await) {
                Ok(answer) if answer.data.is_empty() => return Err(changed()),
                Ok(answer) if piece.is_empty() => piece = answer.data,
                Ok(answer) => piece.extend(answer.data),
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Err(changed()),
                Err(error) => return Err(error),
            }
        }
        piece.truncate(length);
        Ok(piece.into())
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        if !self.is_closed && self.session.is_usable() {
            let (session, handle) = (Arc::clone(&self.session), std::mem::take(&mut self.handle));
            // The answer is of no use, and waiting for it would keep a silent server's session.
            RUNTIME.spawn(async move { timeout(Duration::from_secs(1), session.sftp.close(handle)).await });
        }
    }
}

pub(super) struct Writer {
    file: Open,
    offset: u64,
    under_way: VecDeque<PendingWrite>,
}

impl Writer {
    pub(super) fn new(file: Open, offset: u64) -> Self {
        Self { file, offset, under_way: VecDeque::new() }
    }

    pub(super) fn request_bytes(&self) -> usize {
        self.file.session.write_bytes as usize
    }

    pub(super) async fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let step = self.file.session.write_bytes;
        for part in bytes.chunks(step as usize) {
            self.await_all_but(at_once(step) - 1).await?;
            let Open { session, handle, .. } = &self.file;
            self.under_way.push_back(session.judge(session.sftp.write_nowait(handle, self.offset, part))?);
            self.offset += part.len() as u64;
        }
        Ok(())
    }

    /// Some servers store a file only when it is closed, and say then if they could not.
    pub(super) async fn close(mut self) -> io::Result<Arc<Session>> {
        self.await_all_but(0).await?;
        let Open { session, handle, is_closed } = &mut self.file;
        if session.can_flush {
            session.judge(session.sftp.fsync(&*handle).await)?;
        }
        *is_closed = true;
        session.judge(session.sftp.close(&*handle).await).map(|_| Arc::clone(session))
    }

    async fn await_all_but(&mut self, left: usize) -> io::Result<()> {
        while self.under_way.len() > left
            && let Some(write) = self.under_way.pop_front()
        {
            let answer = write.await;
            self.file.session.judge(answer)?;
        }
        Ok(())
    }
}

fn at_once(request_bytes: u64) -> usize {
    (BYTES_UNDER_WAY / request_bytes).min(REQUESTS_UNDER_WAY) as usize
}
