//! Group commit: whatever has queued up while one batch is written goes into the next.

use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use weir_postgres::Database;

use super::lane::{Lane, Traffic};
use super::lease::Standing;
use super::line::PATIENCE;
use super::schema::refusal;
use super::wire::{Batch, Order, Outcome, Verdict};
use crate::{Error, Result, WAITING_SIGNALS};

/// These keep a batch short enough for the writes behind it.
const ORDERS: usize = 512;
const BYTES: usize = 4 << 20;
/// PostgreSQL hangs up on a message of 1 GiB, which would leave the batch in doubt for ever.
const LARGEST: usize = 900 << 20;

const WRITE: &str = "SELECT * FROM unnest(write($1, $2, $3, $4, $5, $6, $7, $8, $9, $10))";

pub(super) struct Writer {
    plain: mpsc::UnboundedSender<Job>,
    tied: mpsc::UnboundedSender<Job>,
}

struct Job {
    order: Arc<Order>,
    caller: oneshot::Sender<Result<Vec<Verdict>>>,
}

impl Writer {
    pub(super) fn start(database: &Arc<Database>, standing: &Arc<Standing>, tasks: &mut JoinSet<()>) -> Self {
        let [plain, tied] = [Traffic::Plain, Traffic::Tied].map(|traffic| {
            let (jobs, queue) = mpsc::unbounded_channel();
            tasks.spawn(work(Lane::new(traffic, database, standing), traffic, queue));
            jobs
        });
        Self { plain, tied }
    }

    pub(super) async fn write(&self, order: Order) -> Result<Vec<Verdict>> {
        let (size, order) = (order.size(), Arc::new(order));
        if size > LARGEST {
            return Err(refusal(format!(
                "a commit of {size} bytes is over the limit of {} MiB",
                LARGEST >> 20
            )));
        }
        if !order.has_ties() {
            let verdicts = submit(&self.plain, &order).await?;
            if verdicts != [Verdict::Fenced] {
                return Ok(verdicts);
            }
        }
        submit(&self.tied, &order).await
    }
}

async fn submit(jobs: &mpsc::UnboundedSender<Job>, order: &Arc<Order>) -> Result<Vec<Verdict>> {
    let (caller, told) = oneshot::channel();
    _ = jobs.send(Job { order: Arc::clone(order), caller });
    told.await.map_err(Error::failed)?
}

async fn work(mut lane: Lane, traffic: Traffic, mut queue: mpsc::UnboundedReceiver<Job>) {
    while let Some(first) = queue.recv().await {
        let (mut bytes, mut jobs) = (first.order.size(), vec![first]);
        while jobs.len() < ORDERS
            && bytes < BYTES
            && let Ok(job) = queue.try_recv()
        {
            bytes += jobs.push_mut(job).order.size();
        }
        tokio::select! {
            biased;
            () = write_together(&mut lane, traffic, jobs) => {}
            never = turn_away(&mut queue) => never,
        }
    }
}

/// A batch that is in doubt waits for as long as the database is away. Those behind it need not.
async fn turn_away(queue: &mut mpsc::UnboundedReceiver<Job>) -> ! {
    loop {
        tokio::time::sleep(2 * PATIENCE).await;
        while let Ok(job) = queue.try_recv() {
            _ = job
                .caller
                .send(Err(Error::Unavailable("PostgreSQL has not answered an earlier write".into())));
        }
    }
}

/// If the batch is refused, each is tried alone, so that one bad write does not take the others with it.
async fn write_together(lane: &mut Lane, traffic: Traffic, jobs: Vec<Job>) {
    match write(lane, traffic, &jobs).await {
        Ok(verdicts) => jobs.into_iter().zip(verdicts).for_each(|(job, own)| _ = job.caller.send(Ok(own))),
        Err(Error::Failed(_)) if jobs.len() > 1 => {
            for job in jobs {
                let verdicts = write(lane, traffic, std::slice::from_ref(&job)).await;
                _ = job.caller.send(verdicts.map(|verdicts| verdicts.concat()));
            }
        }
        Err(error) => jobs.into_iter().for_each(|job| _ = job.caller.send(Err(error.clone()))),
    }
}

/// Gives the verdicts for each job.
async fn write(lane: &mut Lane, traffic: Traffic, jobs: &[Job]) -> Result<Vec<Vec<Verdict>>> {
    let Batch { posts, changes, pieces, documents, chapters } = jobs.iter().map(|job| &*job.order).collect();
    let (has_ties, most_signals) = (traffic == Traffic::Tied, WAITING_SIGNALS as i64);
    let bytes = jobs.iter().map(|job| job.order.size()).sum();
    let outcomes = lane
        .send(WRITE, &[&has_ties, &most_signals, &posts, &changes, &pieces, &documents, &chapters], bytes)
        .await?;
    let mut verdicts = vec![Vec::new(); jobs.len()];
    outcomes.into_iter().for_each(|Outcome { item, verdict }| verdicts[item].push(verdict));
    Ok(verdicts)
}
