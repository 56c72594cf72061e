//! A transaction around several calls: a connection to each database that they have used.

use std::sync::Arc;

use tokio::sync::{Mutex, MutexGuard};
use tokio::time::timeout;
use weir_value::{Fault, Object, Result, code, text};

use super::Database;
use super::lease::{Lease, spoils_link};
use crate::connection::Connected;

/// Dropping it rolls back what is not committed.
#[derive(Default)]
pub(super) struct Transaction(Mutex<Members>);

#[derive(Default)]
pub(super) struct Members {
    /// In the order of their first use.
    leases: Vec<(Arc<Connected<Database>>, Option<Lease>)>,
    /// What has rolled the transaction back.
    loss: Option<Fault>,
}

pub(super) fn lost() -> Fault {
    Fault::new(
        code::TRANSACTION_LOST,
        "the transaction has been rolled back by a restart or an earlier failure",
    )
}

impl Members {
    /// It goes by the name, since a connection is opened anew when its secret changes.
    pub(super) fn lease_of(&mut self, database: &Arc<Connected<Database>>) -> &mut Option<Lease> {
        let known = self.leases.iter().position(|(member, _)| member.name == database.name);
        let position = known.unwrap_or_else(|| {
            self.leases.push((Arc::clone(database), None));
            self.leases.len() - 1
        });
        &mut self.leases[position].1
    }

    pub(super) fn is_lost(&self) -> bool {
        self.loss.is_some()
    }

    pub(super) fn lose(&mut self, cause: Fault) {
        *self = Self { leases: Vec::new(), loss: Some(cause) };
    }
}

impl Transaction {
    /// Its calls take turns.
    pub(super) async fn members(&self) -> MutexGuard<'_, Members> {
        self.0.lock().await
    }

    pub(super) async fn commit(self: Arc<Self>) -> Result<Object> {
        let Members { leases, loss } = std::mem::take(&mut *self.members().await);
        if let Some(cause) = loss {
            return Err(rolled_back(&cause));
        }
        let mut leases: Vec<_> =
            leases.into_iter().filter_map(|(database, lease)| Some((database, lease?))).collect();
        // A connection that has gone is found out here, while it is still certain that nothing is committed.
        for (database, lease) in &mut leases {
            lease.check().await.map_err(|cause| rolled_back(&database.blame(cause)))?;
        }
        let mut committed = Vec::new();
        for (database, mut lease) in leases {
            let unanswered = |_| Err(Fault::new(code::TIMEOUT, "the commit got no answer"));
            match timeout(database.timeout, lease.end(Ok(()))).await.unwrap_or_else(unanswered) {
                Ok(()) => committed.push(format!("`{}`", database.name)),
                Err(cause) => return Err(failed_commit(database.blame(cause), &committed)),
            }
        }
        Ok(Object::new())
    }
}

fn rolled_back(cause: &Fault) -> Fault {
    Fault::new(code::TRANSACTION_LOST, text!("the transaction is rolled back: {}", cause.message()))
}

fn failed_commit(cause: Fault, committed: &[String]) -> Fault {
    let state = match committed {
        [] if !spoils_link(&cause) => return cause,
        [] => "may or may not be committed".into(),
        names => format!("is committed on {}, but perhaps nowhere else", names.join(" and ")),
    };
    Fault::new(code::OUTCOME_UNKNOWN, text!("the transaction {state}: {}", cause.message()))
}
