//! Files for services that do not block. Dropping one of these futures or streams stops its work.

use std::io::{self, Read};
use std::pin::pin;

use bytes::Bytes;
use futures_util::stream::{self, BoxStream};
use futures_util::{Stream, StreamExt};
use tokio::sync::mpsc;
use tokio_util::io::{StreamReader, SyncIoBridge};
use tokio_util::sync::CancellationToken;
use weir_value::{Fault, Result, text};

use super::Place;
use super::volume::Opened;
use crate::session::broken_off;

const PIECE_BYTES: u64 = 256 << 10;

impl Place {
    /// All of a file that has up to `limit` bytes.
    pub async fn read(&self, limit: u64) -> Result<Vec<u8>> {
        let place = self.clone();
        on_a_thread(self.stop.clone(), move || place.read_whole(limit)).await
    }

    pub(super) fn read_whole(&self, limit: u64) -> Result<Vec<u8>> {
        let Opened { facts, content } = self.open("read")?;
        let mut bytes = Vec::new();
        if facts.size <= limit {
            bytes.reserve_exact(facts.size as usize);
            self.attempt("read", |_| content.take(limit + 1).read_to_end(&mut bytes))?;
        }
        if facts.size.max(bytes.len() as u64) > limit {
            let message = text!("`{}` is over the limit of {} MiB", self.written, limit >> 20);
            return Err(Fault::too_large(message));
        }
        Ok(bytes)
    }

    /// The size of the file, and its content in pieces.
    pub async fn stream(&self) -> Result<(u64, BoxStream<'static, Result<Bytes>>)> {
        let place = self.clone();
        let Opened { facts, content } = on_a_thread(self.stop.clone(), move || place.open("read")).await?;
        let pieces = stream::try_unfold((self.clone(), content), |(place, mut content)| {
            on_a_thread(place.stop.clone(), move || {
                let mut piece = Vec::with_capacity(PIECE_BYTES as usize);
                let read = (&mut content).take(PIECE_BYTES).read_to_end(&mut piece);
                let length = read.map_err(|error| place.fault("read", &place.written, error))?;
                Ok((length > 0).then(|| (piece.into(), (place, content))))
            })
        });
        Ok((facts.size, pieces.boxed()))
    }

    /// Replaces the file whole and at once, and gives its size. An error among the pieces leaves the old one.
    pub async fn fill(&self, pieces: impl Stream<Item = Result<Bytes>> + Send) -> Result<u64> {
        // `None` is the end, so that a sender that was dropped does not pass for one.
        let (sender, mut receiver) = mpsc::channel::<Option<Result<Bytes>>>(4);
        let received = stream::poll_fn(move |context| {
            receiver.poll_recv(context).map(|piece| {
                let piece = piece.unwrap_or_else(|| Some(Err(broken_off("it was stopped"))));
                piece.map(|piece| piece.map_err(io::Error::other))
            })
        });
        let (place, mut content) = (self.clone(), SyncIoBridge::new(StreamReader::new(received.fuse())));
        let mut writing = pin!(on_a_thread(self.stop.clone(), move || {
            place.attempt("write", |path| place.volume.put(path, &mut content, true))
        }));
        let sending = async move {
            let (mut pieces, mut size) = (pin!(pieces), 0);
            loop {
                let piece = pieces.next().await;
                let length = piece.as_ref().and_then(|piece| piece.as_ref().ok()).map(Bytes::len);
                match (sender.send(piece).await, length) {
                    (Ok(()), Some(length)) => size += length as u64,
                    _ => return size,
                }
            }
        };
        tokio::select! {
            biased;
            size = sending => writing.await.map(|()| size),
            Err(fault) = &mut writing => Err(fault),
        }
    }
}

/// Does blocking `work`. If this is dropped first, the places that have `stop` are stopped for good.
pub(super) async fn on_a_thread<T: Send + 'static>(
    stop: CancellationToken,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let guard = stop.drop_guard();
    let done = tokio::task::spawn_blocking(work).await;
    guard.disarm();
    done.unwrap_or_else(|error| Err(broken_off(error)))
}
