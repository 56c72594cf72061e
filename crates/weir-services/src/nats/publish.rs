//! `Publish`: messages with ids, sent ahead of their acknowledgements.

use std::time::Duration;

use async_nats::header::NATS_MESSAGE_ID;
use async_nats::jetstream::context::{PublishError, PublishErrorKind};
use async_nats::jetstream::message::PublishMessage;
use async_nats::{HeaderMap, HeaderName, HeaderValue, Subject};
use bytes::Bytes;
use weir_model::connection::Nats;
use weir_value::{Fault, Object, Result, Value, object, text};

use super::broker::Line;
use super::pull::BATCH_BYTES;
use super::{Broker, text_in};
use crate::{Request, Services};

/// The most messages that await their acknowledgement.
const WINDOW: usize = 1000;

pub(super) async fn publish(services: Services, Request { input, key, .. }: Request) -> Result<Object> {
    let broker = services.connections.named_in::<Broker>(&input)?;
    let subject = text_in(&input, "subject").unwrap_or_default();
    Nats::check_subject(subject).map_err(Fault::input)?;
    let (id, headers) = (text_in(&input, "id").unwrap_or(&key), headers(&input)?);
    if id.trim().is_empty() {
        return Err(Fault::input("`id` is empty"));
    }
    let message = |id: &str, data: &Value| {
        let mut headers = headers.clone();
        headers.insert(NATS_MESSAGE_ID, header_value("id", id)?);
        Ok((headers, payload(data)?))
    };
    let messages: Vec<_> = match (input.get("data"), input.get("records").and_then(Value::as_list)) {
        (Some(data), None) => vec![message(id, data)?],
        (None, Some(records)) => records
            .iter()
            .enumerate()
            .map(|(index, data)| message(&text!("{id}:{index}"), data))
            .collect::<Result<_>>()?,
        _ => return Err(Fault::input("give either `data` or `records`")),
    };
    let published = async { send(&*broker.line().await?, subject.into(), messages).await };
    Ok(Object::from_iter([("published", published.await.map_err(|fault| broker.blame(fault))?)]))
}

async fn send(line: &Line, subject: Subject, messages: Vec<(HeaderMap, Bytes)>) -> Result<Value> {
    let (mut messages, mut last, mut duplicates) = (messages.into_iter().peekable(), None, 0_u64);
    while messages.peek().is_some() {
        let window = async {
            let (mut awaited, mut bytes) = (Vec::new(), 0);
            while let Some((headers, payload)) =
                messages.next_if(|_| awaited.len() < WINDOW && bytes < BATCH_BYTES)
            {
                bytes += payload.len();
                let message = PublishMessage::build().headers(headers).payload(payload);
                awaited.push(line.jetstream.send_publish(subject.clone(), message).await?);
            }
            for acknowledgement in awaited {
                duplicates += u64::from(last.insert(acknowledgement.await?).duplicate);
            }
            Ok(())
        };
        line.wait(Duration::ZERO, window).await?.map_err(|error| fault(line, &subject, &error))?;
    }
    let (stream, sequence) = last.map(|last| (last.stream, last.sequence)).unzip();
    Ok(object! {"stream" => stream, "sequence" => sequence, "duplicates" => duplicates})
}

fn fault(line: &Line, subject: &str, error: &PublishError) -> Fault {
    match error.kind() {
        PublishErrorKind::StreamNotFound => {
            line.failed(format_args!("publish to `{subject}`"), "no stream takes it")
        }
        PublishErrorKind::MaxPayloadExceeded => Fault::too_large(text!("{error}")),
        PublishErrorKind::BrokenPipe => line.broken(),
        _ => line.failed(format_args!("publish to `{subject}`"), error),
    }
}

fn payload(data: &Value) -> Result<Bytes> {
    Ok(match data {
        Value::Bytes(bytes) => Bytes::copy_from_slice(bytes),
        Value::Null => Bytes::from_static(b"null"),
        other => Bytes::copy_from_slice(other.to_text()?.as_bytes()),
    })
}

fn headers(input: &Object) -> Result<HeaderMap> {
    let mut headers = HeaderMap::new();
    for (name, values) in input.get("headers").and_then(Value::as_object).into_iter().flat_map(Object::iter) {
        let valid = name.parse::<HeaderName>().ok().filter(|_| !name.is_empty());
        let valid = valid.ok_or_else(|| Fault::input(text!("{name:?} is not a valid header name")))?;
        if valid == NATS_MESSAGE_ID {
            return Err(Fault::input(text!("`{name}` is set by `id`")));
        }
        for value in values.items() {
            headers.append(valid.clone(), header_value(name, &value.to_text()?)?);
        }
    }
    Ok(headers)
}

fn header_value(name: &str, value: &str) -> Result<HeaderValue> {
    value.parse().map_err(|_| Fault::input(text!("the value of `{name}` holds a line break")))
}
