//! A file as a stream of bytes, for services that send or receive one.

use std::pin::pin;

use bytes::Bytes;
use futures_util::stream::BoxStream;
use futures_util::{Stream, StreamExt, TryStreamExt};
use tokio::io::AsyncWriteExt;
use tokio_util::io::ReaderStream;
use weir_value::{Fault, Object, Result};

use super::content::open;
use super::draft::Draft;
use super::place::{Place, fault};
use crate::Services;
use crate::session::broken_off;

impl Services {
    pub(crate) fn place(&self, connection: Option<&str>, path: &str) -> Result<Place> {
        if connection.is_some() {
            return Err(Fault::input("files on a connection are not supported"));
        }
        Place::resolve(&self.roots, &Object::from_iter([("path", path)]), "path")
    }
}

impl Place {
    pub(crate) async fn stream(&self) -> Result<(u64, BoxStream<'static, Result<Bytes>>)> {
        let (size, file) = self.attempt("read", |path| Ok((path.metadata()?.len(), open(path)?)))?;
        let (chunks, shown) =
            (ReaderStream::with_capacity(tokio::fs::File::from(file), 256 << 10), self.written.clone());
        Ok((size, chunks.map_err(move |error| fault("read", &shown, &error)).boxed()))
    }

    pub(crate) async fn fill(&self, chunks: impl Stream<Item = Result<Bytes>> + Send) -> Result<u64> {
        let failed = |error| fault("write", &self.written, &error);
        let draft = self.attempt("write", |path| Draft::beside(path, &self.roots.ledger))?;
        let mut file = tokio::fs::File::from(draft.file().try_clone().map_err(failed)?);
        let (mut chunks, mut size) = (pin!(chunks), 0);
        while let Some(chunk) = chunks.try_next().await? {
            file.write_all(&chunk).await.map_err(failed)?;
            size += chunk.len() as u64;
        }
        file.flush().await.map_err(failed)?;
        tokio::task::spawn_blocking(|| draft.publish(true)).await.map_err(broken_off)?.map_err(failed)?;
        Ok(size)
    }
}
