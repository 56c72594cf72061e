//! One call, from finding it a connection to stopping it on the server.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use tokio::sync::{oneshot, watch};
use tokio::time::sleep;
use weir_value::{Fault, Object, Result, Text, code, text};

use super::Database;
use super::dialect::Dialect;
use super::lease::{Lease, spoils_link};
use super::transaction::{self, Transaction};
use crate::connection::{Connected, Secrets};
use crate::session::lock;
use crate::{Request, Services};

/// What the calls of all runs share.
#[derive(Default)]
pub(crate) struct Shared {
    transactions: Mutex<HashMap<(Text, u64), Arc<Transaction>>>,
    /// The keys of the steps that have a call under way, or one that is still being stopped.
    busy_steps: watch::Sender<HashSet<Text>>,
}

impl Shared {
    pub(super) fn transaction(&self, run: &Text, id: u64) -> Arc<Transaction> {
        Arc::clone(lock(&self.transactions).entry((run.clone(), id)).or_default())
    }

    pub(crate) fn close(&self, run: &str, session: u64) {
        lock(&self.transactions).remove(&(run.into(), session));
    }

    pub(crate) async fn settle(&self) {
        _ = self.busy_steps.subscribe().wait_for(HashSet::is_empty).await;
    }

    /// Waits until an earlier attempt of the step has been stopped.
    async fn take_turn(self: Arc<Self>, step: Text) -> Turn {
        while !self.busy_steps.send_if_modified(|busy| busy.insert(step.clone())) {
            _ = self.busy_steps.subscribe().wait_for(|busy| !busy.contains(&step)).await;
        }
        Turn { shared: self, step }
    }
}

struct Turn {
    shared: Arc<Shared>,
    step: Text,
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.shared.busy_steps.send_modify(|busy| _ = busy.remove(&self.step));
    }
}

/// What a call does with its connection. If it fails, it leaves nothing of that behind.
pub(super) trait Work: Send + 'static {
    fn run(self, lease: &mut Lease) -> impl Future<Output = Result<Object>> + Send;
}

pub(super) struct Call {
    database: Arc<Connected<Database>>,
    transaction: Option<Arc<Transaction>>,
    shared: Arc<Shared>,
    step: Text,
}

impl Call {
    pub(super) fn new(services: &Services, request: &Request) -> Result<Self> {
        let database = services.connections.named_in::<Database>(&request.input)?;
        let transaction = match request.transaction {
            Some(joined) if joined.is_lost => return Err(database.blame(transaction::lost())),
            joined => joined.map(|joined| services.sql.transaction(&request.run, joined.id)),
        };
        Ok(Self { database, transaction, shared: Arc::clone(&services.sql), step: request.key.clone() })
    }

    pub(super) fn dialect(&self) -> Dialect {
        self.database.dialect()
    }

    pub(super) fn secrets(&self) -> Arc<Secrets> {
        Arc::clone(&self.database.secrets)
    }

    pub(super) fn is_in_transaction(&self) -> bool {
        self.transaction.is_some()
    }

    /// The work has a task of its own, which stays to cancel the statement when this is dropped.
    pub(super) async fn make(self, work: impl Work) -> Result<Object> {
        let (caller, answer) = oneshot::channel();
        tokio::spawn(self.attend_to(work, caller));
        answer.await.unwrap_or_else(|_| Err(Fault::new(code::OUTCOME_UNKNOWN, "the call was broken off")))
    }

    async fn attend_to(self, work: impl Work, mut caller: oneshot::Sender<Result<Object>>) {
        let _turn = Arc::clone(&self.shared).take_turn(self.step.clone()).await;
        let mut members = match &self.transaction {
            Some(transaction) => Some(transaction.members().await),
            None => None,
        };
        if members.as_ref().is_some_and(|members| members.is_lost()) {
            _ = caller.send(Err(self.database.blame(transaction::lost())));
            return;
        }
        let mut own = None;
        let lease = members.as_mut().map_or(&mut own, |members| members.lease_of(&self.database));
        let limit = self.database.timeout;
        let working = async {
            let lease = match &mut *lease {
                Some(lease) => lease,
                vacant => vacant.insert(self.database.lease().await?),
            };
            if self.is_in_transaction() {
                lease.begin_once().await?;
            }
            work.run(lease).await
        };
        let result = tokio::select! {
            biased;
            () = caller.closed() => Err(Fault::new(code::TIMEOUT, "the call was cancelled")),
            result = working => result,
            () = sleep(limit) => Err(Fault::new(code::TIMEOUT, text!("the call took longer than its `timeout` of {limit:?}"))),
        };
        let spoilt = lease.take_if(|lease| lease.is_broken() || result.as_ref().is_err_and(spoils_link));
        if let (Some(members), Some(_), Err(fault)) = (&mut members, &spoilt, &result) {
            members.lose(self.database.blame(fault.clone()));
        }
        // The next call should find the connection in the pool.
        drop(own);
        _ = caller.send(result.map_err(|fault| self.database.blame(fault)));
        if let Some(spoilt) = spoilt {
            spoilt.abandon().await;
        }
    }
}
