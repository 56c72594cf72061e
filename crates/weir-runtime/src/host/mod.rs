//! Runs many runs at once, and keeps them in a store: commit, then act.
//!
//! Each run that has something to do is a [task](task). One that only waits is in the store alone, until the
//! [dispatcher](dispatch) claims it again.

mod approvals;
mod bulletins;
mod callers;
mod calls;
mod dispatch;
mod gates;
mod inspection;
mod journal;
mod keeper;
mod launch;
mod lookout;
mod messages;
mod notice;
mod orders;
mod pace;
mod presence;
mod records;
mod task;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

pub use approvals::{Link, Standing};
pub use callers::{Answer, Until};
pub use inspection::{Tallies, Tally};
pub use launch::{Key, Launch, Launched};
pub use messages::Message;
pub use notice::{Listener, Notice};
pub use pace::status_of;
pub use records::Record;
use tokio::sync::{Notify, OnceCell, Semaphore};
use weir_engine::Failure;
use weir_services::Services;
use weir_store::{Backlog, Peers, RunId, Store, Term};
use weir_value::{Duration, Text, Time};

use self::callers::Callers;
use self::gates::Gates;
use self::presence::{Order, Presences};
use crate::Version;

/// What runs get to commit themselves in, once their time to finish is over.
const LAST_CALL: Duration = Duration::from_secs(5);
const LONGEST_BACKOFF: Duration = Duration::from_secs(2);

#[derive(Debug, Clone)]
pub struct Policy {
    /// How many runs may have something to do at once. Further launches are refused.
    pub runs_in_memory: usize,
    /// How long a run is kept after its end. `None` is for ever.
    pub retention: Option<Duration>,
    /// What links to this host start with, if that is known.
    pub public_url: Option<Text>,
}

impl Default for Policy {
    fn default() -> Self {
        Self { runs_in_memory: 10_000, retention: Some(Duration::from_hours(30 * 24)), public_url: None }
    }
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum Refusal {
    #[error("too much is under way")]
    Overloaded,
    #[error("the server is stopping")]
    Stopping,
    #[error("the flow's `concurrency` allows no further run now")]
    Skipped,
    #[error("{}", .0.fault().message())]
    Input(Failure),
    #[error("there is no such run")]
    NoSuchRun,
    #[error("{0}")]
    Conflict(Text),
    #[error(transparent)]
    Store(#[from] weir_store::Error),
}

impl Refusal {
    pub(crate) fn damaged(cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        weir_store::Error::Failed(Arc::new(cause)).into()
    }
}

/// Needs a Tokio runtime with several threads.
#[derive(Clone)]
pub struct Host(Arc<Shared>);

struct Shared {
    store: Arc<dyn Store>,
    services: Services,
    listener: Arc<dyn Listener>,
    policy: Policy,
    /// Each task holds a permit.
    room: Arc<Semaphore>,
    presences: Presences,
    callers: Callers,
    gates: Gates,
    /// Those that are known to be in the store, by id.
    versions: Mutex<HashMap<Text, Arc<Version>>>,
    /// Tells the dispatcher that a run may have become due.
    stir: Notify,
    /// The store's, which signs links.
    link_key: OnceCell<Vec<u8>>,
    /// Until then, no run that is due waits for the dispatcher.
    caught_up_until: Mutex<Instant>,
}

impl Host {
    /// Goes on with the runs that are in the store, until it is [stopped](Self::stop).
    pub fn start(
        store: Arc<dyn Store>,
        services: Services,
        listener: Arc<dyn Listener>,
        policy: Policy,
    ) -> Self {
        services.connections().keep_in(Arc::new(keeper::InStore(Arc::clone(&store))));
        let room = Arc::new(Semaphore::new(policy.runs_in_memory));
        let (presences, callers, gates, versions, stir) = Default::default();
        let host = Self(Arc::new(Shared {
            store,
            services,
            listener,
            policy,
            room,
            presences,
            callers,
            gates,
            versions,
            stir,
            link_key: OnceCell::new(),
            caught_up_until: Instant::now().into(),
        }));
        tokio::spawn(host.clone().dispatch());
        if let Some(peers) = host.peers() {
            tokio::spawn(host.clone().follow_peers(peers.listen()));
        }
        host
    }

    pub fn now(&self) -> Time {
        jiff::Timestamp::now().into()
    }

    pub fn runs_in_memory(&self) -> usize {
        self.0.policy.runs_in_memory - self.0.room.available_permits()
    }

    /// `None` if no other node can share the store.
    pub fn peers(&self) -> Option<&Peers> {
        self.0.store.peers()
    }

    /// Whether it can take runs, as far as is known without asking the store.
    pub fn readiness(&self) -> Result<(), Refusal> {
        if self.0.presences.order() != Order::Work {
            Err(Refusal::Stopping)
        } else if self.peers().is_some_and(|peers| !peers.lease().is_valid()) {
            Err(weir_store::Error::Unavailable("this node's lease has run out".into()).into())
        } else {
            Ok(())
        }
    }

    /// Of all nodes.
    pub async fn backlog(&self) -> Result<Backlog, Refusal> {
        Ok(self.0.store.backlog(self.now()).await?)
    }

    /// For how long this node has not been able to take all the runs that are due.
    pub fn lag(&self) -> Duration {
        lock(&self.0.caught_up_until).elapsed()
    }

    /// Gives the calls under way `grace` to finish, commits every durable run, and leaves it to the next
    /// host. A run that is not durable has that long to end.
    pub async fn stop(&self, grace: Duration) {
        let Shared { presences, room, policy, stir, callers, .. } = &*self.0;
        for (order, patience) in [(Order::Finish, grace), (Order::Leave, LAST_CALL)] {
            presences.give(order);
            stir.notify_one();
            _ = tokio::time::timeout(patience, room.acquire_many(policy.runs_in_memory as u32)).await;
        }
        callers.dismiss_all();
        if let Ok(Err(error)) = tokio::time::timeout(LAST_CALL, self.0.store.leave()).await {
            self.report_trouble(&error);
        }
    }

    pub(crate) fn services(&self) -> &Services {
        &self.0.services
    }

    pub(crate) fn report_trouble(&self, trouble: &dyn std::error::Error) {
        self.tell(Notice::Trouble(trouble));
    }

    fn term(&self) -> Option<Term> {
        self.peers().map(|peers| peers.lease().term)
    }

    /// Tries until the store is well again, or the host stops.
    async fn insist<T, F>(&self, attempt: impl Fn() -> F) -> weir_store::Result<T>
    where
        F: Future<Output = weir_store::Result<T>>,
    {
        let mut backoff = Duration::from_millis(50);
        loop {
            match attempt().await {
                done if done.is_ok() || self.0.presences.order() != Order::Work => return done,
                // The dispatcher tells of a store that is away, once for all runs.
                Ok(_) | Err(weir_store::Error::Unavailable(_)) => {}
                Err(error) => self.report_trouble(&error),
            }
            tokio::time::sleep(backoff).await;
            backoff = LONGEST_BACKOFF.min(backoff * 2);
        }
    }

    /// For what a recorded run asks of the store. An outage pauses the run and is not its failure, so if the host
    /// stops meanwhile, the call stays open for whoever goes on with it.
    async fn outwait<T, F>(&self, attempt: impl Fn() -> F) -> T
    where
        F: Future<Output = weir_store::Result<T>>,
    {
        let Ok(done) = self.insist(attempt).await else { return std::future::pending().await };
        done
    }

    /// Has a run look at what is new for it, wherever it is.
    fn rouse(&self, run: RunId) {
        self.0.presences.of(run).into_iter().for_each(|presence| presence.tell_of_letters());
        self.0.stir.notify_one();
    }

    fn tell(&self, notice: Notice<'_>) {
        self.0.listener.hear(notice);
    }
}

/// What these locks guard is whole at every moment, so a panic elsewhere is no reason to stop.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
