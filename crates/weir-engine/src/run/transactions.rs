//! The transactions that are open. The host holds their work, so they do not outlast it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_model::{Service, Transaction};
use weir_value::{Fault, Object, Text, code, text};

use super::{Machine, Next, Outcome};
use crate::Effect;
use crate::steps::Progress;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct TransactionId(u64);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Transactions(BTreeMap<u64, Open>);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Open {
    /// The first that joined it, which is asked to commit it.
    service: Option<Text>,
    /// Whether the run has heard from one of its calls, and so counts on what that did.
    has_work: bool,
    /// Why it cannot be committed.
    loss: Option<Text>,
}

impl Transactions {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// One that is being committed is not.
    pub(super) fn is_open(&self, id: u64) -> bool {
        self.0.contains_key(&id)
    }

    pub(super) fn note_answer(&mut self, id: u64) {
        self.0.entry(id).and_modify(|open| open.has_work = true);
    }

    /// After the host has stopped. One whose calls will all be made again has lost nothing.
    pub(super) fn lose_work(&mut self) {
        for open in self.0.values_mut().filter(|open| open.has_work) {
            open.loss.get_or_insert_with(|| "the run was interrupted while it was open".into());
        }
    }

    pub(super) fn get(&self, id: u64) -> Transaction {
        Transaction { id, is_lost: self.0.get(&id).is_some_and(|open| open.loss.is_some()) }
    }
}

impl Machine<'_> {
    pub(crate) fn enclosing_transaction(&self) -> Option<TransactionId> {
        if self.run.transactions.is_empty() {
            return None;
        }
        self.enclosing_frames().find_map(|frame| frame.progress.transaction())
    }

    /// It takes in the calls under a frame that names it.
    pub(crate) fn begin_transaction(&mut self) -> TransactionId {
        let id = self.new_session();
        self.run.transactions.0.insert(id, Open::default());
        TransactionId(id)
    }

    pub(super) fn join_transaction(&mut self, service: &Service, input: &Object) -> Option<Transaction> {
        let TransactionId(id) =
            self.enclosing_transaction().filter(|_| (service.joins_transaction)(input))?;
        self.run.transactions.0.get_mut(&id)?.service.get_or_insert_with(|| service.name.into());
        Some(self.run.transactions.get(id))
    }

    /// Keeps it from being committed.
    pub(crate) fn spoil_transaction(&mut self, TransactionId(id): TransactionId, cause: &str) {
        self.run.transactions.0.entry(id).and_modify(|open| _ = open.loss.get_or_insert(cause.into()));
    }

    /// Commits if `outcome` is no failure, and else rolls back. It ends with `outcome`, unless the commit fails.
    pub(crate) fn end_transaction(&mut self, id: TransactionId, outcome: Outcome) -> Next {
        let Some(Open { service: Some(service), loss, .. }) = self.run.transactions.0.remove(&id.0) else {
            return Next::End(outcome);
        };
        let outcome = match loss {
            _ if !outcome.is_success() => outcome,
            _ if self.fiber.is_stopping() => Outcome::Cancelled,
            Some(cause) => {
                let message = text!("the transaction is rolled back, because {cause}");
                Outcome::Failed(self.fail(Fault::new(code::TRANSACTION_LOST, message)))
            }
            None => {
                self.push(Progress::Committing(id, Box::new(outcome)));
                // Nobody could say what had become of a commit that was stopped.
                self.push(Progress::Shielded);
                return self.call_to_commit(&service, id.0);
            }
        };
        self.close_transaction(id, outcome)
    }

    pub(super) fn close_transaction(&mut self, TransactionId(id): TransactionId, outcome: Outcome) -> Next {
        self.effects.push(Effect::CloseSession(id));
        Next::End(outcome)
    }
}
