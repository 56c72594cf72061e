//! Asking a consumer for messages.

use std::sync::Arc;
use std::time::Duration;

use async_nats::jetstream::message::StreamMessage;
use async_nats::{StatusCode, Subject, Subscriber, jetstream};
use futures_util::StreamExt;
use weir_value::{Result, object, text};

use super::Message;
use super::broker::Line;
use crate::connection::Secrets;

/// How long the server keeps a request for which it has nothing.
const EXPIRY: Duration = Duration::from_secs(1);
/// After this much silence, what has come is handed over.
const LULL: Duration = Duration::from_millis(5);
/// For one request, unless a single message may be larger.
pub(super) const BATCH_BYTES: usize = 8 << 20;

pub(super) struct Delivery {
    pub message: Message,
    /// Counts the consumer's deliveries to anybody, from 1.
    pub number: u64,
    pub is_repeat: bool,
    /// Whether the consumer had nothing more at the time.
    pub is_last: bool,
    /// Where it is acknowledged.
    pub reply: Subject,
}

pub(super) struct Puller {
    pub line: Arc<Line>,
    request_subject: Subject,
    inbox: Subject,
    answers: Subscriber,
    /// What the open request may still bring.
    outstanding: usize,
    /// Whether the last request got no answer at all.
    was_ignored: bool,
}

impl Puller {
    pub(super) async fn new(line: Arc<Line>, stream: &str, consumer: &str) -> Result<Self> {
        let inbox = Subject::from(line.client.new_inbox());
        let answers = line.ask("subscribe", line.client.subscribe(inbox.clone())).await?;
        let request_subject = format!("$JS.API.CONSUMER.MSG.NEXT.{stream}.{consumer}").into();
        Ok(Self { line, request_subject, inbox, answers, outstanding: 0, was_ignored: false })
    }

    /// Waits a moment for the first, and takes those that follow at once. The library's batches wait to be full.
    pub(super) async fn pull(&mut self, most: usize, secrets: &Secrets) -> Result<Vec<Delivery>> {
        if self.outstanding == 0 {
            let bytes = BATCH_BYTES.max(self.line.client.max_payload() * 2);
            let request =
                object! {"batch" => most, "max_bytes" => bytes, "expires" => EXPIRY.as_nanos() as u64};
            let (subject, inbox) = (self.request_subject.clone(), self.inbox.clone());
            let asked = self.line.client.publish_with_reply(subject, inbox, request.to_string().into());
            self.line.ask("ask for messages", asked).await?;
            self.outstanding = most;
        }
        let mut deliveries = Vec::new();
        let mut next = self.first_answer().await?;
        while let Some(delivery) = next.map(|answer| self.open(answer, secrets)).transpose()?.flatten() {
            let is_complete = delivery.is_last || self.outstanding == 0;
            deliveries.push(delivery);
            if is_complete {
                break;
            }
            next = tokio::time::timeout(LULL, self.answers.next()).await.ok().flatten();
        }
        Ok(deliveries)
    }

    /// The server may drop a request without a word if it expires just as a message falls due. So only the second
    /// silence in a row means that the server is away.
    async fn first_answer(&mut self) -> Result<Option<async_nats::Message>> {
        let patience = if self.was_ignored { Duration::MAX } else { 2 * EXPIRY };
        let answer = tokio::time::timeout(patience, self.line.wait(EXPIRY, self.answers.next())).await;
        self.was_ignored = answer.is_err();
        let Ok(answer) = answer else {
            self.outstanding = 0;
            return Ok(None);
        };
        answer?.ok_or_else(|| self.line.broken()).map(Some)
    }

    /// `None` at the end of a request.
    fn open(&mut self, answer: async_nats::Message, secrets: &Secrets) -> Result<Option<Delivery>> {
        let Some(reply) = answer.reply.clone() else {
            self.outstanding = 0;
            let (status, words) = (answer.status.unwrap_or_default(), answer.description.unwrap_or_default());
            let is_ordinary = status == StatusCode::TIMEOUT
                || ["Message Size Exceeds MaxBytes", "Batch Completed"].contains(&words.as_str());
            return if is_ordinary {
                Ok(None)
            } else {
                Err(self.line.failed("get messages", text!("{status} {words}")))
            };
        };
        self.outstanding = self.outstanding.saturating_sub(1);
        let answer = jetstream::Message { message: answer, context: self.line.jetstream.clone() };
        let info = answer.info().map_err(|error| self.line.failed("read a message", error))?;
        let (sequence, time, number) = (info.stream_sequence, info.published, info.consumer_sequence);
        let (is_repeat, is_last) = (info.delivered > 1, info.pending == 0);
        let async_nats::Message { subject, headers, payload, .. } = answer.message;
        let stored = StreamMessage { subject, sequence, headers: headers.unwrap_or_default(), payload, time };
        Ok(Some(Delivery { message: Message::new(stored, secrets), number, is_repeat, is_last, reply }))
    }
}
