//! A file on a server, read like one on the disk. If the connection breaks, the reading goes on where it was.

use std::io::{self, Read, Seek, SeekFrom};
use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt};

use super::super::volume::{Facts, Opened, changed};
use super::{Pieces, Remote, is_unreachable, unreachable};

/// A jump starts at a multiple of this, and one ahead by less is no jump. An archive is opened with many small ones.
const BLOCK_BYTES: u64 = 128 << 10;
/// The seconds before each new connection, for as long as none brings a byte.
const PAUSES: [u64; 3] = [0, 1, 3];

pub(super) struct Download {
    remote: Remote,
    key: String,
    facts: Facts,
    /// What follows `held`.
    pieces: Option<Pieces>,
    held: Bytes,
    held_from: u64,
    position: u64,
}

impl Download {
    pub(super) fn open(remote: Remote, key: String) -> io::Result<Opened> {
        let (facts, pieces) = remote.wait(remote.server.fetch(&key, 0))?;
        let (held, held_from, position) = Default::default();
        let download =
            Self { remote, key, facts: facts.clone(), pieces: Some(pieces), held, held_from, position };
        Ok(Opened { facts, content: Box::new(download) })
    }

    fn held_to(&self) -> u64 {
        self.held_from + self.held.len() as u64
    }

    fn advance(&mut self) -> io::Result<()> {
        let (offset, mut pauses) = (self.held_to(), PAUSES.into_iter());
        let Self { remote, key, facts, pieces, .. } = self;
        let mut next = async || -> io::Result<Bytes> {
            let mut open = match pieces.take() {
                Some(open) => open,
                None => match remote.server.fetch(key, offset).await? {
                    (now, open) if now.fingerprint() == facts.fingerprint() => open,
                    _ => return Err(changed()),
                },
            };
            let piece = open.try_next().await?.ok_or_else(|| unreachable("the file ended early"))?;
            *pieces = Some(open);
            Ok(piece)
        };
        self.held = remote.wait(async {
            loop {
                match (next().await, pauses.next()) {
                    (Err(error), Some(pause)) if is_unreachable(&error) => {
                        tokio::time::sleep(Duration::from_secs(pause)).await;
                    }
                    (outcome, _) => return outcome,
                }
            }
        })?;
        self.held_from = offset;
        Ok(())
    }
}

impl Read for Download {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.facts.size {
            // The end of the pieces says whether the file has stayed as it was.
            let is_at_end = self.held_to() == self.facts.size;
            if let Some(mut rest) = self.pieces.take_if(|_| is_at_end) {
                self.remote.wait(async { rest.next().await.transpose() })?;
            }
            return Ok(0);
        }
        if !(self.held_from..self.held_to() + BLOCK_BYTES).contains(&self.position) {
            (self.pieces, self.held) = (None, Bytes::new());
            self.held_from = self.position - self.position % BLOCK_BYTES;
        }
        while self.position >= self.held_to() {
            self.advance()?;
        }
        let length = (&self.held[(self.position - self.held_from) as usize..]).read(buffer)?;
        self.position += length as u64;
        Ok(length)
    }
}

impl Seek for Download {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(by) => self.facts.size.checked_add_signed(by),
            SeekFrom::Current(by) => self.position.checked_add_signed(by),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
