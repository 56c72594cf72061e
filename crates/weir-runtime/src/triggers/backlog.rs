//! How far each `nats` trigger is behind. It is asked anew each time, so every node gives the same answer.

use tokio::task::JoinSet;
use weir_model::Queue;
use weir_services::nats::Consumer;
use weir_store::Status;
use weir_value::{Duration, Text, text};

use super::Armed;
use super::queue::{UNFINISHED, consumer_name};
use crate::{Deployment, Host, Refusal};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Backlog {
    pub flow: Text,
    pub stream: Text,
    pub consumer: Text,
    /// The messages that are still the broker's, or why it does not say.
    pub waiting: Result<u64, Text>,
    /// Of the flow's runs, whatever has started them.
    pub unfinished: u64,
    pub failed: u64,
}

impl Backlog {
    /// With a broker. It is well within the time that a scrape of the metrics gets.
    pub const PATIENCE: Duration = Duration::from_secs(3);

    pub async fn all(host: &Host, deployment: &Deployment) -> Result<Vec<Self>, Refusal> {
        let mut asked = JoinSet::new();
        for armed in deployment.flows.values().flat_map(|version| Armed::all_of(version, host)) {
            if let Some(queue) = armed.read(Queue::read) {
                asked.spawn(Self::of(host.clone(), armed.version.flow_id().clone(), queue));
            }
        }
        let mut backlogs = asked.join_all().await.into_iter().collect::<Result<Vec<_>, _>>()?;
        backlogs.sort();
        Ok(backlogs)
    }

    /// Counts in the order in which a message moves, so that one may be counted twice but is not missed.
    async fn of(host: Host, flow: Text, queue: Queue) -> Result<Self, Refusal> {
        let consumer = consumer_name(&flow, &queue);
        let waiting =
            match tokio::time::timeout(Self::PATIENCE, Consumer::waiting(host.services(), &queue, &consumer))
                .await
            {
                Ok(waiting) => waiting.map_err(|fault| fault.message().clone()),
                Err(_) => {
                    Err(text!("connection `{}`: no answer within {:?}", queue.connection, Self::PATIENCE))
                }
            };
        let unfinished = host.count_runs(&flow, UNFINISHED).await?;
        let failed = host.count_runs(&flow, &[Status::Failed]).await?;
        Ok(Self { flow, stream: queue.stream, consumer, waiting, unfinished, failed })
    }
}
