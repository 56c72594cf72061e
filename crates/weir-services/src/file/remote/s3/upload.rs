//! A small object goes in one request, and a large one in parts, of which several are under way.

use std::collections::BTreeMap;
use std::io;

use async_trait::async_trait;
use bytes::Bytes;
use rusty_s3::actions::{CompleteMultipartUploadResponse, CreateMultipartUpload};
use tokio::task::JoinSet;

use super::super::Upload;
use super::request::{Request, not_s3};
use super::{S3, condition, header};

/// S3 takes 10,000 parts, and some that speak its protocol want them all of one size.
const PART_BYTES: usize = 16 << 20;
const PARTS: usize = 10_000;
const PARTS_UNDER_WAY: usize = 2;

pub(super) struct Parts<'a> {
    server: &'a S3,
    object: String,
    overwrite: bool,
    id: Option<String>,
    tags: BTreeMap<usize, String>,
    under_way: JoinSet<io::Result<(usize, String)>>,
}

impl<'a> Parts<'a> {
    pub(super) fn new(server: &'a S3, object: String, overwrite: bool) -> Self {
        Self { server, object, overwrite, id: None, tags: BTreeMap::new(), under_way: JoinSet::new() }
    }

    async fn await_all_but(&mut self, left: usize) -> io::Result<()> {
        while self.under_way.len() > left
            && let Some(part) = self.under_way.join_next().await
        {
            self.tags.extend([part??]);
        }
        Ok(())
    }
}

#[async_trait]
impl Upload for Parts<'_> {
    fn piece_bytes(&self) -> usize {
        PART_BYTES
    }

    async fn begin(&mut self) -> io::Result<()> {
        self.server.require_room(&self.object, self.overwrite).await
    }

    async fn write(&mut self, piece: Bytes) -> io::Result<()> {
        let S3 { bucket, credentials, sender, .. } = self.server;
        if self.id.is_none() {
            let mut action = bucket.create_multipart_upload(credentials.as_ref(), &self.object);
            let document = sender.document(&Request::new(&mut action, Vec::new())).await?;
            self.id =
                Some(CreateMultipartUpload::parse_response(&document).map_err(not_s3)?.upload_id().into());
        }
        self.await_all_but(PARTS_UNDER_WAY - 1).await?;
        let number = self.tags.len() + self.under_way.len() + 1;
        if number > PARTS {
            return Err(io::Error::other(format!(
                "it is over the limit of {} GiB",
                (PARTS as u64 * PART_BYTES as u64) >> 30
            )));
        }
        let id = self.id.as_deref().unwrap_or_default();
        let mut action = bucket.upload_part(credentials.as_ref(), &self.object, number as u16, id);
        let (request, sender) = (Request::new(&mut action, Vec::new()).with_body(piece), sender.clone());
        self.under_way.spawn(async move {
            let answer = sender.send(&request).await?;
            header(&answer, "etag")
                .map(|tag| (number, tag.into()))
                .ok_or_else(|| not_s3("a part has no ETag"))
        });
        Ok(())
    }

    async fn finish(&mut self, rest: Bytes) -> io::Result<()> {
        let S3 { bucket, credentials, sender, .. } = self.server;
        let Some(id) = self.id.clone() else {
            let mut action = bucket.put_object(credentials.as_ref(), &self.object);
            let request = Request::new(&mut action, condition(self.overwrite)).with_body(rest);
            return sender.send(&request).await.map(drop);
        };
        if !rest.is_empty() {
            self.write(rest).await?;
        }
        self.await_all_but(0).await?;
        let request = {
            let tags = self.tags.values().map(String::as_str);
            let mut action = bucket.complete_multipart_upload(credentials.as_ref(), &self.object, &id, tags);
            Request::new(&mut action, condition(self.overwrite))
                .with_body(action.body().map_err(io::Error::other)?.into())
        };
        let document = sender.document(&request).await?;
        CompleteMultipartUploadResponse::parse(document.trim()).map(drop).map_err(not_s3)
    }

    fn ticket(&self) -> Option<String> {
        self.id.clone()
    }
}
