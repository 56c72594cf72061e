//! Reading a message straight from its stream, whatever its headers hold.

use async_nats::jetstream::ErrorCode;
use async_nats::jetstream::message::StreamMessage;
use async_nats::jetstream::response::Response;
use async_nats::jetstream::stream::RawMessage;
use async_nats::{HeaderMap, HeaderName, HeaderValue};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use weir_model::Queue;
use weir_value::Result;

use super::Message;
use super::broker::Line;
use crate::connection::Secrets;

const AIM: &str = "read a message";

pub(super) struct Stored {
    pub message: Message,
    /// The server passes on any bytes, and the library hangs up on a subject or a header that it cannot parse.
    pub breaks_line: bool,
}

#[derive(Serialize)]
struct Wanted {
    seq: u64,
    next_by_subj: String,
}

#[derive(Deserialize)]
struct Found {
    message: RawMessage,
}

/// The first of the queue's messages behind the number `after`.
pub(super) async fn next_stored(
    line: &Line,
    queue: &Queue,
    after: u64,
    secrets: &Secrets,
) -> Result<Option<Stored>> {
    let next_by_subj = if queue.subject.is_empty() { ">".to_owned() } else { queue.subject.to_string() };
    let wanted = Wanted { seq: after + 1, next_by_subj };
    let asked = line.jetstream.request(format!("STREAM.MSG.GET.{}", queue.stream), &wanted);
    let answer: Response<Found> = line.ask(AIM, asked).await?;
    let mut raw = match answer {
        Response::Ok(Found { message }) => message,
        Response::Err { error } if error.error_code() == ErrorCode::NO_MESSAGE_FOUND => return Ok(None),
        Response::Err { error } => return Err(line.failed(AIM, error)),
    };
    let block = BASE64_STANDARD.decode(raw.headers.take().unwrap_or_default());
    let (headers, are_sound) = read_headers(&block.map_err(|error| line.failed(AIM, error))?);
    let is_odd = |character: char| character.is_whitespace() || character == char::REPLACEMENT_CHARACTER;
    let breaks_line = !are_sound || raw.subject.contains(is_odd);
    let bare = StreamMessage::try_from(raw).map_err(|error| line.failed(AIM, error))?;
    Ok(Some(Stored { message: Message::new(StreamMessage { headers, ..bare }, secrets), breaks_line }))
}

/// Those that can be read, and whether that is all of them.
fn read_headers(block: &[u8]) -> (HeaderMap, bool) {
    let unfolded = String::from_utf8_lossy(block).replace("\r\n ", " ").replace("\r\n\t", "\t");
    let (mut lines, mut headers) = (unfolded.lines(), HeaderMap::new());
    let mut are_sound =
        lines.next().is_none_or(|version| version == "NATS/1.0") && str::from_utf8(block).is_ok();
    for line in lines.filter(|line| !line.is_empty()) {
        let parts = line.split_once(':');
        match parts.map(|(name, value)| (name.parse::<HeaderName>(), value.trim().parse::<HeaderValue>())) {
            Some((Ok(name), Ok(value))) => headers.append(name, value),
            _ => are_sound = false,
        }
    }
    (headers, are_sound)
}
