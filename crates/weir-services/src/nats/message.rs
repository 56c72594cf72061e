//! A message of a stream, as flows see it.

use std::borrow::Cow;

use async_nats::HeaderMap;
use async_nats::jetstream::message::StreamMessage;
use bytes::Bytes;
use weir_value::{Object, Text, Time, Value, json};

use crate::connection::Secrets;

pub struct Message {
    pub subject: Text,
    /// Its number in the stream.
    pub sequence: u64,
    /// When the server stored it.
    pub time: Time,
    /// By lower-case name. One that is repeated is joined with commas.
    pub headers: Object,
    pub(super) payload: Bytes,
}

impl Message {
    pub(super) fn new(stored: StreamMessage, secrets: &Secrets) -> Self {
        let StreamMessage { subject, sequence, headers, payload, time } = stored;
        let payload = match secrets.hide_in_data(&payload) {
            Cow::Borrowed(_) => payload,
            Cow::Owned(hidden) => hidden.into(),
        };
        Self {
            subject: hidden(&subject, secrets),
            sequence,
            time: Time::from_micros((time.unix_timestamp_nanos() / 1000) as i64),
            headers: by_name(&headers, secrets),
            payload,
        }
    }

    /// The input of its run. As in a request, the members of a JSON object, and anything else as `body`.
    pub fn input(&self) -> Object {
        let body = match (json::parse(&self.payload), str::from_utf8(&self.payload)) {
            (Ok(Value::Object(members)), _) => return members,
            (Ok(other), _) => other,
            (_, Ok(text)) => text.into(),
            (_, Err(_)) => self.bytes(),
        };
        Object::from_iter([("body", body)])
    }

    pub(super) fn bytes(&self) -> Value {
        Value::Bytes(self.payload[..].into())
    }
}

fn hidden(text: &str, secrets: &Secrets) -> Text {
    String::from_utf8_lossy(&secrets.hide_in_data(text.as_bytes())).into()
}

/// The library forgets their order, so they are sorted to be the same each time.
fn by_name(headers: &HeaderMap, secrets: &Secrets) -> Object {
    let mut all: Vec<_> = headers
        .iter()
        .map(|(name, values)| {
            let values: Vec<_> = values.iter().map(|value| value.as_str()).collect();
            (Text::from(AsRef::<str>::as_ref(name)).to_ascii_lowercase(), hidden(&values.join(", "), secrets))
        })
        .collect();
    all.sort();
    all.into_iter().collect()
}
