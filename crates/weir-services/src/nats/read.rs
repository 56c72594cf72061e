//! `Read` and `Describe`: a stretch of a stream, through a consumer that lasts only for the reading.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_nats::jetstream::consumer::{AckPolicy, DeliverPolicy, pull};
use async_nats::jetstream::stream::{State, Stream};
use weir_model::connection::Nats;
use weir_model::{BadRecord, Order};
use weir_value::{Fault, List, Number, Object, Projection, Result, Text, Value, json, object, text};

use super::broker::{Line, refused};
use super::pull::Puller;
use super::{Broker, Message, text_in};
use crate::connection::Connected;
use crate::session::Open;
use crate::{Reply, Request, Services};

const BATCH: usize = 1000;
/// The server removes a consumer that has not been asked for this long, as after a crash.
const FORGOTTEN_AFTER: Duration = Duration::from_secs(30);

pub(super) async fn describe(services: Services, input: Object) -> Result<Object> {
    let broker = services.connections.named_in::<Broker>(&input)?;
    let found =
        async { look_at(&*broker.line().await?, text_in(&input, "stream").unwrap_or_default()).await };
    let (_, state) = found.await.map_err(|fault| broker.blame(fault))?;
    Ok(Object::from_iter([
        ("messages", state.messages),
        ("first", state.first_sequence),
        ("last", state.last_sequence),
    ]))
}

async fn look_at(line: &Line, name: &str) -> Result<(Stream<()>, State)> {
    let stream = line.stream(name).await?;
    let info = line.ask(text!("read the stream `{name}`"), stream.get_info()).await?;
    Ok((stream, info.state))
}

pub(super) fn perform(services: &Services, Request { input, run, session, .. }: Request) -> Reply {
    let Some(session) = session else {
        return match Reader::new(services, &input, Value::NULL) {
            Ok(reader) => Reply::Later(Box::pin(reader.read_all())),
            Err(fault) => Reply::Now(Err(fault)),
        };
    };
    services.sessions.obey(run, session, |position| {
        Ok((Arc::new(Source(Reader::new(services, &input, position)?.into())), None))
    })
}

/// A chunk is a list of messages whose `data` is still bytes, and the format to read them in.
pub(super) fn decode(chunk: &Value, _: Option<&Projection>, each: &mut dyn FnMut(Result<Value, BadRecord>)) {
    let format = chunk.get("format").and_then(Value::as_str).unwrap_or_default();
    for raw in chunk.get("messages").unwrap_or(Value::NULL).items() {
        let (Some(record), Some(Value::Bytes(bytes))) = (raw.as_object(), raw.get("data")) else { continue };
        let data = match format {
            "json" => json::parse(bytes).map_err(|error| text!("JSON: {error}")),
            "text" => str::from_utf8(bytes).map(Value::from).map_err(|_| "UTF-8 text".into()),
            _ => Ok(Value::Bytes(bytes.clone())),
        };
        let with_data = |data| {
            let mut record = record.clone();
            record.insert("data", data);
            Value::from(record)
        };
        each(data.map(with_data).map_err(|wanted| {
            let message = text!("message {} is not {wanted}", raw.get("sequence").unwrap_or(Value::NULL));
            BadRecord { raw: raw.clone(), fault: Fault::new("nats.malformed", message) }
        }));
    }
}

struct Source(tokio::sync::Mutex<Reader>);

impl Open for Source {
    fn obey(self: Arc<Self>, _: Order) -> Reply {
        Reply::Later(Box::pin(async move {
            let mut reader = self.0.lock().await;
            let chunk = reader.next_chunk().await?;
            let Reader { start, after, until, .. } = *reader;
            let span = until.unwrap_or_default().saturating_sub(start).max(1);
            let thousandths = (after.saturating_sub(start).saturating_mul(1000) / span).min(1000);
            Ok(Object::from_iter([
                ("chunks", Value::from(vec![chunk])),
                ("done", reader.is_done().into()),
                ("position", object! {"after" => after, "until" => until}),
                ("progress", Number::scaled(thousandths.into(), 3).into()),
            ]))
        }))
    }
}

struct Reader {
    broker: Arc<Connected<Broker>>,
    stream: Text,
    subject: Text,
    format: Text,
    start: u64,
    /// The last sequence number that has been passed.
    after: u64,
    /// Known once the reading has begun, if not before.
    until: Option<u64>,
    open: Option<Cursor>,
}

struct Cursor {
    stream: Stream<()>,
    name: String,
    puller: Puller,
    deliveries: u64,
    used: Instant,
}

impl Reader {
    fn new(services: &Services, input: &Object, position: &Value) -> Result<Self> {
        let sequence = |name: &str, value: Option<&Value>| {
            let read = |value: &Value| u64::try_from(value.to_number()?.as_i64()?).ok();
            let wrong = || Fault::input(text!("`{name}` must be a sequence number, from 0"));
            value.and_then(Value::present).map(|value| read(value).ok_or_else(wrong)).transpose()
        };
        let reached = |name| sequence(name, position.get(name).or(input.get(name)));
        let (subject, format) = (text_in(input, "subject"), text_in(input, "format").unwrap_or("json"));
        subject.map(Nats::check_filter).transpose().map_err(Fault::input)?;
        if !["json", "text", "bytes"].contains(&format) {
            return Err(Fault::input(text!("`{format:.40}` is none of `json`, `text` and `bytes`")));
        }
        Ok(Self {
            broker: services.connections.named_in(input)?,
            stream: text_in(input, "stream").unwrap_or_default().into(),
            subject: subject.unwrap_or_default().into(),
            format: format.into(),
            start: sequence("after", input.get("after"))?.unwrap_or(0),
            after: reached("after")?.unwrap_or(0),
            until: reached("until")?,
            open: None,
        })
    }

    fn is_done(&self) -> bool {
        self.until.is_some_and(|until| self.after >= until)
    }

    async fn read_all(mut self) -> Result<Object> {
        let mut records = List::new();
        loop {
            let mut outcome = Ok(());
            decode(&self.next_chunk().await?, None, &mut |record| {
                if outcome.is_ok() {
                    outcome = record.map_err(|bad| bad.fault).and_then(|record| records.push(record));
                }
            });
            outcome?;
            if self.is_done() {
                return Ok(Object::from_iter([("records", records)]));
            }
        }
    }

    async fn next_chunk(&mut self) -> Result<Value> {
        let messages = self.advance().await.map_err(|fault| self.broker.blame(fault))?;
        let record = |message: Message| {
            let (data, Message { subject, sequence, time, headers, .. }) = (message.bytes(), message);
            object! {"subject" => subject, "sequence" => sequence, "time" => time, "headers" => headers, "data" => data}
        };
        Ok(
            object! {"format" => &self.format, "messages" => messages.into_iter().map(record).collect::<List>()},
        )
    }

    /// Whenever a cursor is in doubt it is dropped, and the next starts after the last message that was read.
    async fn advance(&mut self) -> Result<Vec<Message>> {
        let is_fresh =
            |cursor: &Cursor| cursor.used.elapsed() < FORGOTTEN_AFTER / 2 && cursor.puller.line.is_sound();
        let cursor = match self.open.take().filter(is_fresh) {
            Some(cursor) => Some(cursor),
            None => self.open_cursor().await?,
        };
        let (Some(mut cursor), Some(until)) = (cursor, self.until) else { return Ok(Vec::new()) };
        let deliveries = cursor.puller.pull(BATCH, &self.broker.secrets).await?;
        let has_more = deliveries.last().is_some_and(|delivery| !delivery.is_last);
        let (mut messages, mut is_whole) = (Vec::new(), true);
        for delivery in deliveries {
            cursor.deliveries += 1;
            is_whole &= delivery.number == cursor.deliveries;
            if is_whole {
                self.after = delivery.message.sequence;
                messages.extend(Some(delivery.message).filter(|message| message.sequence <= until));
            }
        }
        match is_whole && has_more && !self.is_done() {
            true => self.open = Some(Cursor { used: Instant::now(), ..cursor }),
            false => cursor.close().await,
        }
        Ok(messages)
    }

    /// `None` if nothing is left.
    async fn open_cursor(&mut self) -> Result<Option<Cursor>> {
        let line = self.broker.line().await?;
        let (stream, State { last_sequence: last, .. }) = look_at(&line, &self.stream).await?;
        if self.after > last {
            let (name, after) = (&self.stream, self.after);
            return Err(refused(text!(
                "`{name}` ends at {last}, before {after}: it may have been made anew"
            )));
        }
        let until = *self.until.insert(self.until.map_or(last, |until| until.min(last)));
        if self.is_done() {
            return Ok(None);
        }
        let config = pull::Config {
            filter_subject: self.subject.to_string(),
            deliver_policy: DeliverPolicy::ByStartSequence { start_sequence: self.after + 1 },
            ack_policy: AckPolicy::None,
            inactive_threshold: FORGOTTEN_AFTER,
            memory_storage: true,
            num_replicas: 1,
            ..Default::default()
        };
        let made =
            line.ask(text!("read the stream `{}`", self.stream), stream.create_consumer(config)).await?;
        let (name, is_empty) = (made.cached_info().name.clone(), made.cached_info().num_pending == 0);
        let puller = Puller::new(line, &self.stream, &name).await?;
        let cursor = Cursor { stream, name, puller, deliveries: 0, used: Instant::now() };
        if is_empty {
            self.after = until;
            cursor.close().await;
            return Ok(None);
        }
        Ok(Some(cursor))
    }
}

impl Cursor {
    /// If this fails, the server soon removes the consumer by itself.
    async fn close(self) {
        _ = self.puller.line.wait(Duration::ZERO, self.stream.delete_consumer(&self.name)).await;
    }
}
