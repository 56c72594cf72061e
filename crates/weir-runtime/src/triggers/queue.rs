//! `nats`: a run for each message, which is acknowledged once that run is committed.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};
use tokio::task::JoinSet;
use weir_model::Queue;
use weir_services::nats::{Consumer, Message};
use weir_store::Status;
use weir_value::{Duration, Text, object, text};

use super::{Armed, Setback};
use crate::{Host, Key, Launch, Refusal};

pub(super) const UNFINISHED: &[Status] = &[Status::Queued, Status::Running, Status::Waiting];
/// How long to wait for runs to end, when there are as many as may be.
const CROWDED: Duration = Duration::from_millis(25);

#[derive(Default)]
pub(super) struct Taker {
    consumer: Option<Box<Consumer>>,
    /// Those that have been fetched, and may have no run yet.
    held: Vec<Message>,
}

/// Stays the same while the flow's id and the trigger's subject do.
pub(super) fn consumer_name(flow: &str, queue: &Queue) -> Text {
    queue.consumer.clone().unwrap_or_else(|| {
        let digest = hex::encode(&Sha256::digest(format!("{flow} {}", queue.subject))[..4]);
        let legible = flow.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        text!("weir-{legible:.100}-{digest}")
    })
}

impl Taker {
    /// What it fetches is started by the next call, and so on the flow as it is after the wait.
    pub(super) async fn start_due(&mut self, host: &Host, armed: &Armed) -> Result<Duration, Setback> {
        let queue = armed.read(Queue::read).expect("the task belongs to a nats trigger");
        let (flow, services) = (armed.version.flow_id(), host.services());
        if !self.held.is_empty() {
            start_in_order(host, self.held.iter().map(|message| launch(armed, &queue, message))).await?;
            self.held.clear();
        }
        let mut consumer = match self.consumer.take().filter(|consumer| consumer.is_current(services)) {
            Some(consumer) => consumer,
            None => Box::new(Consumer::open(services, &queue, &consumer_name(flow, &queue)).await?),
        };
        consumer.acknowledge().await?;
        let room = queue.backlog.saturating_sub(host.count_runs(flow, UNFINISHED).await? as usize);
        if room > 0 {
            self.held = consumer.fetch(room).await?;
        }
        self.consumer = Some(consumer);
        Ok(if room > 0 { Duration::ZERO } else { CROWDED })
    }
}

fn launch(armed: &Armed, Queue { stream, .. }: &Queue, message: &Message) -> Launch {
    let Message { subject, sequence, time, headers, .. } = message;
    Launch {
        trigger: object! {
            "type" => armed.trigger().kind.word(),
            "time" => *time,
            "stream" => stream,
            "subject" => subject,
            "sequence" => *sequence,
            "headers" => headers.clone(),
        },
        // A stream that is made anew has the same numbers, but not the same times.
        key: Key::Given(text!("nats {stream} {sequence} {}", time.as_micros())),
        must_run: true,
        takes_any_input: true,
        ..Launch::new(armed.version.clone(), message.input().into())
    }
}

/// Those of one `concurrency` key are committed one after the other. All others share their commits.
async fn start_in_order(host: &Host, launches: impl Iterator<Item = Launch>) -> Result<(), Refusal> {
    let mut queues = BTreeMap::<_, Vec<_>>::new();
    for (position, launch) in launches.enumerate() {
        queues.entry(host.queue_of(&launch).ok_or(position)).or_default().push(launch);
    }
    let starts: JoinSet<_> = queues.into_values().map(|queue| start_each(host.clone(), queue)).collect();
    starts.join_all().await.into_iter().collect()
}

async fn start_each(host: Host, launches: Vec<Launch>) -> Result<(), Refusal> {
    for launch in launches {
        while let Err(refusal) = host.launch(launch.clone()).await {
            let Refusal::Overloaded = refusal else { return Err(refusal) };
            tokio::time::sleep(CROWDED).await;
        }
    }
    Ok(())
}
