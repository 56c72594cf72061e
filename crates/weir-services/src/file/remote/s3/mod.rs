//! `type: s3`. A folder is the start of some keys, up to a `/`.

mod request;
mod upload;

use std::io::{self, ErrorKind};
use std::time::{Duration, UNIX_EPOCH};

use async_trait::async_trait;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::{Certificate, Response, StatusCode};
use rusty_s3::actions::{ListObjectsV2, ListObjectsV2Response};
use rusty_s3::{Bucket, Credentials, UrlStyle};
use url::Url;
use weir_model::connection;
use weir_value::{Fault, Result, Text, code, text};

use self::request::{Request, Sender, not_s3};
use self::upload::Parts;
use super::super::volume::{Facts, Kind, Listed, taken};
use super::{Pieces, Server, Upload, is_unreachable, test_failure};
use crate::connection::{Connector, Opening};
use crate::{http_client, root_cause};

/// The most that S3 copies in one request.
const COPIED_BYTES: u64 = 5 << 30;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub(crate) struct S3 {
    bucket: Bucket,
    credentials: Option<Credentials>,
    /// Empty, or with a `/` at its end.
    prefix: String,
    sender: Sender,
}

impl Connector for S3 {
    type Declared = connection::S3;

    fn open(declared: &connection::S3, opening: &mut Opening<'_>) -> Result<Self> {
        let wrong = |cause: Text| Fault::new(code::CONNECTION, cause);
        let mut secret = |given: &Option<_>| given.as_ref().map(|given| opening.secret(given)).transpose();
        let (key, token) = (secret(&declared.secret_access_key)?, secret(&declared.session_token)?);
        let name = opening.plain(&declared.bucket)?;
        let mut plain = |given: &Option<_>| given.as_ref().map(|given| opening.plain(given)).transpose();
        let credentials = match (plain(&declared.access_key_id)?, key, token) {
            (None, None, None) => None,
            (Some(id), Some(key), None) => Some(Credentials::new(id.as_str(), key.as_str())),
            (Some(id), Some(key), Some(token)) => {
                Some(Credentials::new_with_token(id.as_str(), key.as_str(), token.as_str()))
            }
            _ => return Err(wrong("it needs both `accessKeyId` and `secretAccessKey`".into())),
        };

        let region = plain(&declared.region)?.unwrap_or_else(|| "us-east-1".into());
        let endpoint = plain(&declared.endpoint)?;
        // A name with a dot does not fit Amazon's certificate.
        let is_in_host = declared.virtual_host || endpoint.is_none() && !name.contains('.');
        let endpoint = endpoint.unwrap_or_else(|| text!("https://s3.{region}.amazonaws.com"));
        let style = if is_in_host { UrlStyle::VirtualHost } else { UrlStyle::Path };
        let bucket = Url::parse(&endpoint).ok();
        let bucket =
            bucket.and_then(|url| Bucket::new(url, style, name.to_string(), region.to_string()).ok());
        let bucket = bucket.ok_or_else(|| {
            wrong(text!(
                "`endpoint` must be an address that starts with https:// or http://, and fit `{name}`"
            ))
        })?;
        let prefix = plain(&declared.prefix)?.unwrap_or_default();
        if prefix.split('/').any(|name| matches!(name, "." | "..")) {
            return Err(wrong("`prefix` cannot hold `.` or `..`".into()));
        }

        // An object that was stored with `Content-Encoding` is still to be read as it is.
        let mut client = http_client().no_gzip();
        if let Some(authorities) = plain(&declared.ca)? {
            let authorities =
                Certificate::from_pem_bundle(authorities.as_bytes()).ok().filter(|all| !all.is_empty());
            client = client
                .tls_certs_merge(authorities.ok_or_else(|| wrong("`ca` holds no PEM certificate".into()))?);
        } else if bucket.base_url().scheme() == "http" {
            // Loading the system's certificates takes longer than a small transfer.
            client = client.tls_certs_only([]);
        }
        let client = client.build().map_err(|error| wrong(root_cause(error).into()))?;
        let sender = Sender { client, timeout: super::timeout(declared.timeout) };
        Ok(Self { bucket, credentials, prefix: as_folder(prefix.trim_matches('/')), sender })
    }

    async fn test(&self) -> Result<Text> {
        self.page("", Some(1), None).await.map_err(test_failure)?;
        Ok(text!("{}{}", self.bucket.base_url(), self.prefix))
    }
}

impl S3 {
    fn object(&self, key: &str) -> String {
        format!("{}{key}", self.prefix)
    }

    async fn head(&self, object: &str) -> io::Result<Facts> {
        let mut action = self.bucket.head_object(self.credentials.as_ref(), object);
        facts(&self.sender.send(&Request::new(&mut action, Vec::new())).await?)
    }

    async fn page(
        &self,
        key: &str,
        most: Option<usize>,
        token: Option<String>,
    ) -> io::Result<ListObjectsV2Response> {
        let mut action = self.bucket.list_objects_v2(self.credentials.as_ref());
        action.with_prefix(self.object(&as_folder(key)));
        action.with_delimiter("/");
        most.into_iter().for_each(|most| action.with_max_keys(most));
        token.into_iter().for_each(|token| action.with_continuation_token(token));
        ListObjectsV2::parse_response(&self.sender.document(&Request::new(&mut action, Vec::new())).await?)
            .map_err(not_s3)
    }

    /// Not every server heeds the [`condition`], and none before it has had the whole object.
    /// Whoever may only write is not told what is there.
    async fn require_room(&self, object: &str, overwrite: bool) -> io::Result<()> {
        if overwrite {
            return Ok(());
        }
        match self.head(object).await {
            Ok(_) => Err(taken()),
            Err(error) if is_unreachable(&error) => Err(error),
            Err(_) => Ok(()),
        }
    }

    async fn delete(&self, object: &str) -> io::Result<()> {
        let mut action = self.bucket.delete_object(self.credentials.as_ref(), object);
        self.sender.send(&Request::new(&mut action, Vec::new())).await.map(drop)
    }
}

#[async_trait]
impl Server for S3 {
    /// The answer to a `HEAD` has no room for a reason, which the listing then gives.
    async fn look(&self, key: &str) -> io::Result<Facts> {
        if key.is_empty() {
            return self.page(key, Some(1), None).await.map(|_| Facts::default());
        }
        match self.head(&self.object(key)).await {
            Err(error) if !is_unreachable(&error) => {
                let page = self.page(key, Some(1), None).await?;
                let is_empty = page.contents.is_empty() && page.common_prefixes.is_empty();
                if is_empty { Err(error) } else { Ok(Facts::default()) }
            }
            found => found,
        }
    }

    async fn list(&self, key: &str) -> io::Result<Vec<Listed>> {
        let (folder, mut entries, mut token) = (self.object(&as_folder(key)), Vec::new(), None);
        loop {
            let page = self.page(key, None, token).await?;
            let mut add = |whole: &str, facts: Facts| {
                let name =
                    whole.strip_prefix(&folder).ok_or_else(|| not_s3("it lists a key of another folder"))?;
                // The folder's own marker has no name.
                if !name.is_empty() {
                    let (name, is_folder) =
                        (name.strip_suffix('/').unwrap_or(name).into(), name.ends_with('/'));
                    entries.push(Listed { name, is_folder, facts: Some(facts) });
                }
                io::Result::Ok(())
            };
            page.common_prefixes.iter().try_for_each(|folder| add(&folder.prefix, Facts::default()))?;
            for object in page.contents.iter() {
                let modified =
                    object.last_modified.and_then(|time| Duration::try_from(time.as_duration()).ok());
                let size = object.size.unwrap_or(0);
                add(&object.key, Facts { kind: Kind::File, size, modified, ..Facts::default() })?;
            }
            token = page.next_continuation_token;
            if token.is_none() {
                return Ok(entries);
            }
        }
    }

    async fn fetch(&self, key: &str, offset: u64) -> io::Result<(Facts, Pieces)> {
        let object = self.object(key);
        let range = Vec::from_iter((offset > 0).then(|| ("range", format!("bytes={offset}-"))));
        let mut action = self.bucket.get_object(self.credentials.as_ref(), &object);
        let answer = self.sender.send(&Request::new(&mut action, range)).await?;
        if offset > 0 && answer.status() != StatusCode::PARTIAL_CONTENT {
            return Err(not_s3("it gives no ranges"));
        }
        let rest = facts(&answer)?;
        Ok((Facts { size: offset + rest.size, ..rest }, self.sender.pieces(answer)))
    }

    fn upload<'a>(&'a self, key: &'a str, overwrite: bool) -> Box<dyn Upload + 'a> {
        Box::new(Parts::new(self, self.object(key), overwrite))
    }

    async fn discard(&self, key: &str, id: &str) -> io::Result<()> {
        let object = self.object(key);
        let mut action = self.bucket.abort_multipart_upload(self.credentials.as_ref(), &object, id);
        self.sender.send(&Request::new(&mut action, Vec::new())).await.map(drop)
    }

    async fn append(&self, _: &str, _: &[u8]) -> io::Result<()> {
        Err(io::Error::new(ErrorKind::Unsupported, "S3 cannot append to an object"))
    }

    async fn duplicate(&self, from: &str, to: &str, overwrite: bool) -> io::Result<bool> {
        let (from, to) = (self.object(from), self.object(to));
        if self.head(&from).await?.size > COPIED_BYTES {
            return Ok(false);
        }
        self.require_room(&to, overwrite).await?;
        let mut headers = condition(overwrite);
        headers.push((
            "x-amz-copy-source",
            format!("{}/{}", self.bucket.name(), utf8_percent_encode(&from, ESCAPED)),
        ));
        let mut action = self.bucket.put_object(self.credentials.as_ref(), &to);
        let document = self.sender.document(&Request::new(&mut action, headers)).await?;
        if document.contains("CopyObjectResult") {
            Ok(true)
        } else {
            Err(not_s3("it does not confirm the copy"))
        }
    }

    async fn remove_file(&self, key: &str) -> io::Result<()> {
        self.delete(&self.object(key)).await
    }

    async fn remove_folder(&self, key: &str) -> io::Result<()> {
        self.delete(&self.object(&as_folder(key))).await
    }

    /// An empty object marks it, as in Amazon's console.
    async fn make_folder(&self, key: &str) -> io::Result<()> {
        self.upload(&as_folder(key), true).finish(bytes::Bytes::new()).await
    }
}

fn as_folder(key: &str) -> String {
    if key.is_empty() { String::new() } else { format!("{key}/") }
}

/// The headers that keep a write from replacing an object.
fn condition(overwrite: bool) -> Vec<(&'static str, String)> {
    Vec::from_iter((!overwrite).then(|| ("if-none-match", "*".into())))
}

fn header<'a>(answer: &'a Response, name: &str) -> Option<&'a str> {
    answer.headers().get(name)?.to_str().ok()
}

fn facts(answer: &Response) -> io::Result<Facts> {
    let size = header(answer, "content-length").and_then(|length| length.parse().ok());
    let modified = header(answer, "last-modified").and_then(|time| httpdate::parse_http_date(time).ok());
    Ok(Facts {
        kind: Kind::File,
        size: size.ok_or_else(|| not_s3("it gives no length"))?,
        modified: modified.and_then(|time| time.duration_since(UNIX_EPOCH).ok()),
        tag: header(answer, "etag").map(Text::from),
        ..Facts::default()
    })
}
