//! A durable consumer that gives its messages in the stream's order, whoever else has been sent some.
//!
//! JetStream goes on delivering while earlier messages are unacknowledged, with another node or with one that
//! has died. So wherever deliveries have a gap, the messages in it are read straight from the stream, and given
//! first. Nobody waits for anybody, and a message may be given more than once.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use async_nats::Subject;
use async_nats::jetstream::consumer::{AckPolicy, DeliverPolicy, Info, pull};
use async_nats::jetstream::context::ConsumerInfoErrorKind;
use async_nats::jetstream::stream::Stream;
use weir_model::{Deliver, Queue};
use weir_value::{Result, Text, text};

use super::broker::{Line, refused};
use super::pull::{BATCH_BYTES, Delivery, Puller};
use super::stored::{Stored, next_stored};
use super::{Broker, Message};
use crate::Services;
use crate::connection::{Connected, Secrets};

/// The most messages that are delivered and not acknowledged, among all nodes.
const BATCH: usize = 256;
/// A repeat does no harm, and those that a crash has left should come again soon.
const ACK_WAIT: Duration = Duration::from_secs(5);

pub struct Consumer {
    broker: Arc<Connected<Broker>>,
    queue: Queue,
    stream: Stream<()>,
    puller: Puller,
    /// As it was last seen.
    info: Info,
    delivered: VecDeque<Delivery>,
    /// Every message up to this one has been given here, or acknowledged by somebody.
    given: u64,
    /// The number of a delivery that would leave no gap.
    expected: Option<u64>,
    unacknowledged: Vec<Subject>,
}

impl Consumer {
    /// Makes it on the server if it is missing. After any failure it must be opened anew.
    pub async fn open(services: &Services, queue: &Queue, name: &str) -> Result<Self> {
        let broker = services.connections.get::<Broker>(&queue.connection)?;
        let opened = async {
            let line = broker.line().await?;
            let stream = line.stream(&queue.stream).await?;
            let info = match look_up(&line, &stream, queue, name).await? {
                Some(info) => info,
                None => create(&line, &stream, queue, name).await?,
            };
            let delivered = undeliverable(&line, queue, &info, &broker.secrets).await?;
            let puller = Puller::new(line, &queue.stream, name).await?;
            let (broker, queue, given) = (Arc::clone(&broker), queue.clone(), floor(&info));
            let (expected, unacknowledged) = Default::default();
            Ok(Self { broker, queue, stream, puller, info, delivered, given, expected, unacknowledged })
        };
        opened.await.map_err(|fault| broker.blame(fault))
    }

    /// How many messages have yet to be acknowledged.
    pub async fn waiting(services: &Services, queue: &Queue, name: &str) -> Result<u64> {
        let broker = services.connections.get::<Broker>(&queue.connection)?;
        let counted = async {
            let line = broker.line().await?;
            let info = find(&line, &line.stream(&queue.stream).await?, queue, name).await?;
            Ok(info.num_pending + info.num_ack_pending as u64)
        };
        counted.await.map_err(|fault| broker.blame(fault))
    }

    /// False once the connection has been edited, or its secret replaced.
    pub fn is_current(&self, services: &Services) -> bool {
        services
            .connections
            .get::<Broker>(&self.queue.connection)
            .is_ok_and(|now| Arc::ptr_eq(&now, &self.broker))
    }

    /// Waits a moment for messages. All that were given before must have been dealt with.
    pub async fn fetch(&mut self, most: usize) -> Result<Vec<Message>> {
        self.in_order(most.min(BATCH)).await.map_err(|fault| self.broker.blame(fault))
    }

    /// For all that was given. The server has heard it when this returns.
    pub async fn acknowledge(&mut self) -> Result<()> {
        let (line, mut replies) = (&self.puller.line, std::mem::take(&mut self.unacknowledged));
        let Some(last) = replies.pop() else { return Ok(()) };
        let told = line.ask("acknowledge", async {
            for reply in replies {
                line.client.publish(reply, "".into()).await?;
            }
            line.client.request(last, "".into()).await.map(drop)
        });
        told.await.map_err(|fault| self.broker.blame(fault))
    }

    async fn in_order(&mut self, most: usize) -> Result<Vec<Message>> {
        if self.delivered.is_empty() {
            self.delivered = self.puller.pull(most, &self.broker.secrets).await?.into();
        }
        if self.delivered.iter().zip(self.expected.unwrap_or(0)..).any(|(delivery, next)| !delivery.is(next))
        {
            self.catch_up().await?;
        }
        let (mut messages, mut bytes) = (Vec::new(), 0);
        while messages.len() < most
            && bytes < BATCH_BYTES
            && let Some(delivery) = self.delivered.pop_front()
        {
            let message = match self.missed_before(&delivery).await? {
                Some(missed) => {
                    self.delivered.push_front(delivery);
                    missed
                }
                None => {
                    self.expected = (!delivery.is_repeat).then_some(delivery.number + 1);
                    self.unacknowledged.push(delivery.reply);
                    delivery.message
                }
            };
            (self.given, bytes) = (self.given.max(message.sequence), bytes + message.payload.len());
            messages.push(message);
        }
        Ok(messages)
    }

    /// Learns what others have acknowledged, which then need not be read.
    async fn catch_up(&mut self) -> Result<()> {
        let info = find(&self.puller.line, &self.stream, &self.queue, &self.info.name).await?;
        // One that was made anew may belong to a new stream, which counts from 1 again.
        self.given =
            if info.created == self.info.created { self.given.max(floor(&info)) } else { floor(&info) };
        self.info = info;
        Ok(())
    }

    async fn missed_before(&self, delivery: &Delivery) -> Result<Option<Message>> {
        let sequence = delivery.message.sequence;
        if sequence <= self.given + 1 || self.expected.is_some_and(|next| delivery.is(next)) {
            return Ok(None);
        }
        let next = next_stored(&self.puller.line, &self.queue, self.given, &self.broker.secrets).await?;
        Ok(next.map(|next| next.message).filter(|next| next.sequence < sequence))
    }
}

impl Delivery {
    fn is(&self, number: u64) -> bool {
        self.number == number && !self.is_repeat
    }
}

/// The messages that have been sent and can never arrive, as if they had. Each would else break the line again
/// and again, and hold up all behind it.
async fn undeliverable(
    line: &Line,
    queue: &Queue,
    info: &Info,
    secrets: &Secrets,
) -> Result<VecDeque<Delivery>> {
    let (mut after, last, mut found) = (floor(info), info.delivered.stream_sequence, VecDeque::new());
    while info.num_ack_pending > 0
        && after < last
        && let Some(Stored { message, breaks_line }) = next_stored(line, queue, after, secrets).await?
    {
        after = message.sequence;
        if breaks_line && after <= last {
            // Of the figures in this subject, the server goes by the message's number alone.
            let reply = format!("$JS.ACK.{}.{}.1.{after}.0.0.0", queue.stream, info.name).into();
            found.push_back(Delivery { message, number: 0, is_repeat: true, is_last: false, reply });
        }
    }
    Ok(found)
}

/// Up to here, every message has been acknowledged or was never wanted.
fn floor(info: &Info) -> u64 {
    match info.config.deliver_policy {
        DeliverPolicy::ByStartSequence { start_sequence } => {
            info.ack_floor.stream_sequence.max(start_sequence.saturating_sub(1))
        }
        _ => info.ack_floor.stream_sequence,
    }
}

async fn find(line: &Line, stream: &Stream<()>, queue: &Queue, name: &str) -> Result<Info> {
    let found = look_up(line, stream, queue, name).await?;
    found.ok_or_else(|| refused(text!("the stream `{}` has no consumer `{name}`", queue.stream)))
}

async fn look_up(line: &Line, stream: &Stream<()>, queue: &Queue, name: &str) -> Result<Option<Info>> {
    match line.wait(Duration::ZERO, stream.consumer_info(name)).await? {
        Ok(info) => match flaw(&info, queue) {
            Some(flaw) => Err(refused(text!("the consumer `{name}` cannot be used, since {flaw}"))),
            None => Ok(Some(info)),
        },
        Err(error) if error.kind() == ConsumerInfoErrorKind::NotFound => Ok(None),
        Err(error) => Err(line.failed(text!("use the stream `{}`", queue.stream), error)),
    }
}

/// What could lose messages, or their order, in one that somebody else has made.
fn flaw(Info { config, .. }: &Info, queue: &Queue) -> Option<Text> {
    let has_known_start =
        matches!(config.deliver_policy, DeliverPolicy::All | DeliverPolicy::ByStartSequence { .. });
    Some(match config {
        _ if config.deliver_subject.is_some() => "it is not a pull consumer".into(),
        _ if config.ack_policy != AckPolicy::Explicit => "its acknowledgements are not explicit".into(),
        _ if config.max_deliver > 0 => "it gives up on a message after `max_deliver` deliveries".into(),
        _ if config.headers_only => "it delivers only headers".into(),
        _ if !has_known_start => "it starts neither at the first message nor at a sequence number".into(),
        _ if config.filter_subject != queue.subject.as_str() || !config.filter_subjects.is_empty() => {
            "its filter is not the trigger's `subject`".into()
        }
        _ => return None,
    })
}

async fn create(line: &Line, stream: &Stream<()>, queue: &Queue, name: &str) -> Result<Info> {
    let aim = text!("make a consumer of `{}`", queue.stream);
    let deliver_policy = match queue.deliver {
        Deliver::All => DeliverPolicy::All,
        Deliver::New => {
            let start_sequence = line.ask(&aim, stream.get_info()).await?.state.last_sequence + 1;
            DeliverPolicy::ByStartSequence { start_sequence }
        }
    };
    let config = pull::Config {
        durable_name: Some(name.into()),
        filter_subject: queue.subject.to_string(),
        deliver_policy,
        ack_policy: AckPolicy::Explicit,
        ack_wait: ACK_WAIT,
        max_ack_pending: BATCH as i64,
        ..Default::default()
    };
    Ok(line.ask(&aim, stream.create_consumer(config)).await?.cached_info().clone())
}
