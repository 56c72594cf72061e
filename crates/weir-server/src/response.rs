//! What goes back to a client.

use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use hyper::StatusCode;
use hyper::body::{Frame, SizeHint};
use hyper::header::{CONTENT_TYPE, HeaderValue};
use tokio::sync::mpsc::Receiver;
use weir_store::RunId;
use weir_value::{Value, json, object};

use crate::views;

pub(crate) type Response = hyper::Response<Body>;

pub(crate) const JSON: &str = "application/json";

pub(crate) enum Body {
    Whole(Bytes),
    /// Goes on until the sender is dropped.
    Feed(Receiver<Bytes>),
}

impl Body {
    pub(crate) const EMPTY: Self = Self::Whole(Bytes::new());

    pub(crate) fn json(value: &Value) -> Self {
        let mut bytes = Vec::with_capacity(256);
        json::write(&mut bytes, value, json::Style::COMPACT).expect("writing to memory cannot fail");
        Self::Whole(bytes.into())
    }
}

pub(crate) fn bare(status: StatusCode, body: Body) -> Response {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response
}

pub(crate) fn typed(status: StatusCode, media_type: &'static str, body: Body) -> Response {
    let mut response = bare(status, body);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}

pub(crate) fn json(status: StatusCode, value: &Value) -> Response {
    typed(status, JSON, Body::json(value))
}

pub(crate) fn accepted(run: RunId) -> Response {
    json(StatusCode::ACCEPTED, &object! {"id" => views::id(run)})
}

impl hyper::body::Body for Body {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let next = match self.get_mut() {
            Self::Whole(bytes) => Poll::Ready((!bytes.is_empty()).then(|| std::mem::take(bytes))),
            Self::Feed(events) => events.poll_recv(context),
        };
        next.map(|bytes| bytes.map(Frame::data).map(Ok))
    }

    fn is_end_stream(&self) -> bool {
        matches!(self, Self::Whole(bytes) if bytes.is_empty())
    }

    fn size_hint(&self) -> SizeHint {
        match self {
            Self::Whole(bytes) => SizeHint::with_exact(bytes.len() as u64),
            Self::Feed(_) => SizeHint::new(),
        }
    }
}
