//! What a client sent: a body within its limits, and percent-encoded text.

use std::borrow::Cow;
use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::Pin;

use bytes::Bytes;
use hyper::StatusCode;
use hyper::body::{Body, Incoming};
use hyper::header::CONTENT_ENCODING;
use hyper::http::request::Parts;
use percent_encoding::percent_decode;
use tokio::sync::{Semaphore, SemaphorePermit};
use weir_value::{Text, Value, json, text};

use crate::connections::Turns;
use crate::problem::{Problem, Result};

/// The memory that the bodies being received may take together.
const INTAKE_BYTES: usize = 256 << 20;

/// How much the server takes in.
pub(crate) struct Intake {
    body_limit: usize,
    /// A permit is a byte.
    room: Semaphore,
}

impl Intake {
    pub(crate) fn new(body_limit: usize) -> Self {
        Self { body_limit, room: Semaphore::new(INTAKE_BYTES) }
    }

    fn check(&self, bytes: u64) -> Result<()> {
        if bytes <= self.body_limit as u64 {
            return Ok(());
        }
        let detail = text!("the body is larger than the limit of {} bytes", self.body_limit);
        Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail))
    }

    async fn gather(&self, body: &mut Incoming) -> Result<Bytes> {
        self.check(body.size_hint().lower())?;
        let (mut gathered, mut held) = (Vec::new(), None::<SemaphorePermit<'_>>);
        while let Some(frame) = poll_fn(|context| Pin::new(&mut *body).poll_frame(context)).await {
            let frame = frame.map_err(|_| Problem::bad_request("the body is cut short or malformed"))?;
            let Ok(piece) = frame.into_data() else { continue };
            self.check((gathered.len() + piece.len()) as u64)?;
            if gathered.is_empty() && body.is_end_stream() {
                return Ok(piece);
            }
            let room = self.room.try_acquire_many(piece.len() as u32).map_err(|_| {
                Problem::for_now(StatusCode::SERVICE_UNAVAILABLE, "the server is receiving all that it can")
            })?;
            match &mut held {
                Some(held) => held.merge(room),
                None => held = Some(room),
            }
            gathered.extend_from_slice(&piece);
        }
        Ok(gathered.into())
    }
}

/// A body that has yet to be received, so that a request can be refused without it.
pub(crate) struct Unread<'c> {
    pub body: Incoming,
    pub intake: &'c Intake,
    pub turns: &'c Turns,
}

impl Unread<'_> {
    pub(crate) async fn read(&mut self, head: &Parts) -> Result<Bytes> {
        if head.headers.get(CONTENT_ENCODING).is_some_and(|encoding| encoding != "identity") {
            let detail = "a compressed body is not supported; send it without `Content-Encoding`";
            return Err(Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, detail));
        }
        self.turns.give_to_client();
        let bytes = self.intake.gather(&mut self.body).await;
        self.turns.take();
        bytes
    }
}

pub(crate) fn parse_json(body: &[u8]) -> Result<Value> {
    thread_local! {
    /// It is quicker for knowing what the last body was like.
    static PARSER: RefCell<json::Parser<'static>> = RefCell::new(json::Parser::new(None));
    }
    PARSER.with_borrow_mut(|parser| parser.parse(body)).map_err(|error| match error.too_large {
        true => Problem::new(StatusCode::PAYLOAD_TOO_LARGE, text!("the body is over a limit: {error}")),
        false => Problem::bad_request(text!("the body is not valid JSON: {error}")),
    })
}

/// `place` names where `encoded` stood.
pub(crate) fn unescape(encoded: &[u8], place: &str) -> Result<Text> {
    let text = percent_decode(encoded).decode_utf8();
    text.map(Text::from).map_err(|_| Problem::bad_request(text!("the {place} is not UTF-8")))
}

/// The names and values of a query or a form.
pub(crate) fn pairs<'a>(encoded: &'a [u8], place: &'a str) -> impl Iterator<Item = Result<(Text, Text)>> {
    let decode = |part: Option<&[u8]>| {
        let mut part = Cow::from(part.unwrap_or_default());
        if part.contains(&b'+') {
            part.to_mut().iter_mut().filter(|byte| **byte == b'+').for_each(|plus| *plus = b' ');
        }
        unescape(&part, place)
    };
    encoded.split(|&byte| byte == b'&').filter(|pair| !pair.is_empty()).map(move |pair| {
        let mut parts = pair.splitn(2, |&byte| byte == b'=');
        Ok((decode(parts.next())?, decode(parts.next())?))
    })
}

pub(crate) fn query(head: &Parts) -> impl Iterator<Item = Result<(Text, Text)>> {
    pairs(head.uri.query().unwrap_or_default().as_bytes(), "query")
}
