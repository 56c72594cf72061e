//! One signed request to a bucket, and what its failure means.

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use reqwest::header::CONTENT_LENGTH;
use reqwest::{Body, Client, Method, Response, StatusCode};
use rusty_s3::S3Action;
use tokio::time::{sleep, timeout};
use url::Url;
use weir_value::Text;
use weir_xml::Xml;

use super::super::super::volume::{changed, taken};
use super::super::{Pieces, missing, silent, unreachable};
use super::header;
use crate::root_cause;

/// As far as S3 lets clocks differ.
const SIGNED_FOR: Duration = Duration::from_mins(15);
/// S3 asks its clients to try again after a 500 or a 503.
const PAUSES: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(500)];
const SLICE_BYTES: usize = 256 << 10;
/// A page of the longest keys, each escaped.
const DOCUMENT_BYTES: usize = 16 << 20;

#[derive(Clone)]
pub(super) struct Sender {
    pub client: Client,
    pub timeout: Duration,
}

pub(super) struct Request {
    method: Method,
    url: Url,
    headers: Vec<(&'static str, String)>,
    body: Bytes,
}

impl Request {
    pub(super) fn new<'a, A: S3Action<'a>>(action: &mut A, headers: Vec<(&'static str, String)>) -> Self {
        headers.iter().for_each(|(name, value)| action.headers_mut().insert(*name, value.clone()));
        let method = A::METHOD.to_str().parse().expect("the library knows its methods");
        Self { method, url: action.sign(SIGNED_FOR), headers, body: Bytes::new() }
    }

    pub(super) fn with_body(self, body: Bytes) -> Self {
        Self { body, ..self }
    }

    /// If it was done and only the answer was lost, these would find their own work in the way.
    fn may_be_repeated(&self) -> bool {
        self.method != Method::POST && self.headers.iter().all(|(name, _)| *name != "if-none-match")
    }
}

impl Sender {
    /// The answer, if it is a success.
    pub(super) async fn send(&self, request: &Request) -> io::Result<Response> {
        let mut pauses = PAUSES.into_iter();
        loop {
            let answer = self.send_once(request).await;
            let may_pass = match &answer {
                Ok(answer) => matches!(answer.status().as_u16(), 500 | 502 | 503 | 504),
                Err(error) => error.kind() == ErrorKind::NotConnected && request.may_be_repeated(),
            };
            match (pauses.next().filter(|_| may_pass), answer) {
                (Some(pause), _) => sleep(pause).await,
                (None, Ok(answer)) if !answer.status().is_success() => {
                    let (status, region) =
                        (answer.status(), header(&answer, "x-amz-bucket-region").map(String::from));
                    let document = self.text(answer).await.unwrap_or_default();
                    return Err(Complaint::parse(&document).unwrap_or_default().into_error(status, region));
                }
                (None, answer) => return answer,
            }
        }
    }

    /// A request that takes S3 long gets a 200 at once, and may still fail in the body.
    pub(super) async fn document(&self, request: &Request) -> io::Result<String> {
        let document = self.text(self.send(request).await?).await?;
        match document.contains("<Error").then(|| Complaint::parse(&document)).flatten() {
            Some(complaint) => Err(complaint.into_error(StatusCode::INTERNAL_SERVER_ERROR, None)),
            None => Ok(document),
        }
    }

    pub(super) fn pieces(&self, answer: Response) -> Pieces {
        let limit = self.timeout;
        let pieces = stream::try_unfold(answer, move |mut answer| async move {
            let piece = timeout(limit, answer.chunk()).await.map_err(|_| silent(limit))?;
            Ok(piece.map_err(transport_error)?.map(|piece| (piece, answer)))
        });
        pieces.boxed()
    }

    async fn text(&self, answer: Response) -> io::Result<String> {
        let (mut pieces, mut bytes) = (self.pieces(answer), Vec::new());
        while let Some(piece) = pieces.next().await {
            bytes.extend_from_slice(&piece?);
            if bytes.len() > DOCUMENT_BYTES {
                return Err(not_s3("its answer does not end"));
            }
        }
        String::from_utf8(bytes).map_err(not_s3)
    }

    /// The timeout starts again for as long as the body is being taken, so a slow line is not a dead one.
    async fn send_once(&self, Request { method, url, headers, body }: &Request) -> io::Result<Response> {
        let mut request = self.client.request(method.clone(), url.clone());
        for (name, value) in headers {
            request = request.header(*name, value);
        }
        let has_moved = Arc::new(AtomicBool::new(false));
        if matches!(*method, Method::PUT | Method::POST) {
            let (whole, has_moved) = (body.clone(), Arc::clone(&has_moved));
            let slices = stream::iter((0..body.len()).step_by(SLICE_BYTES)).map(move |start| {
                has_moved.store(start > 0, Ordering::Relaxed);
                io::Result::Ok(whole.slice(start..whole.len().min(start + SLICE_BYTES)))
            });
            request = request.header(CONTENT_LENGTH, body.len()).body(Body::wrap_stream(slices));
        }
        let mut sending = std::pin::pin!(request.send());
        loop {
            match timeout(self.timeout, &mut sending).await {
                Ok(answer) => return answer.map_err(transport_error),
                Err(_) if has_moved.swap(false, Ordering::Relaxed) => {}
                Err(_) => return Err(silent(self.timeout)),
            }
        }
    }
}

#[derive(Default)]
struct Complaint {
    code: Text,
    message: Text,
}

impl Complaint {
    fn parse(document: &str) -> Option<Self> {
        let document =
            Xml::parse(document.trim()).ok().filter(|document| document.root().local() == "Error")?;
        let member = |name| document.root().elements().find(|member| member.local() == name);
        let text = |name| member(name).map(|member| member.text().as_str().into()).unwrap_or_default();
        Some(Self { code: text("Code"), message: text("Message") })
    }

    fn into_error(self, status: StatusCode, region: Option<String>) -> io::Error {
        let kind = match (self.code.as_str(), status.as_u16()) {
            ("NoSuchKey" | "NoSuchUpload" | "", 404) => return missing(),
            ("PreconditionFailed", _) | (_, 412) => return taken(),
            (_, 416) => return changed(),
            ("AccessDenied" | "", 403) | ("InvalidObjectState", _) => ErrorKind::PermissionDenied,
            ("NoSuchBucket" | "ExpiredToken" | "InvalidToken" | "RequestTimeout", _)
            | ("AuthorizationQueryParametersError", _)
            | (_, 300..=399 | 401 | 403 | 429 | 500..) => ErrorKind::NotConnected,
            _ => ErrorKind::Other,
        };
        let words = match self.code.is_empty() {
            true => format!("the server answers {status}"),
            false => format!("the server says {}: {}", self.code, self.message),
        };
        let hint =
            region.filter(|_| status.is_redirection()).map(|region| format!("; the region is {region}"));
        io::Error::new(kind, words + &hint.unwrap_or_default())
    }
}

/// The library's own text would quote the address, which holds the signature.
fn transport_error(error: reqwest::Error) -> io::Error {
    let what = if error.is_connect() { "cannot connect" } else { "the connection was lost" };
    unreachable(format_args!("{what}: {}", root_cause(error)))
}

pub(super) fn not_s3(cause: impl std::fmt::Display) -> io::Error {
    unreachable(format_args!("the server does not answer as S3 does: {cause}"))
}
