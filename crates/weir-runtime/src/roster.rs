//! What the nodes of one store show each other of what they serve.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio::time::timeout;
use weir_store::Peers;
use weir_value::{Duration, Text, encode};

/// How long an upload waits for the other nodes. One that has died is struck off before that.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(crate) struct Roster {
    peers: Peers,
    own: Arc<Mutex<Note>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Note {
    pub offer: Option<Offer>,
    /// Those that its `weir.yaml` declares.
    pub connections: BTreeSet<Text>,
    /// A digest of the uploaded packages that it serves.
    pub uploads: Text,
}

/// The project on a node's disk.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Offer {
    /// Whether it has lost no flow to a mistake.
    pub is_whole: bool,
    /// A newer project has a higher one.
    pub rank: i64,
    pub digest: Text,
}

impl Roster {
    pub(crate) fn new(peers: Peers) -> Self {
        Self { peers, own: Arc::default() }
    }

    pub(crate) fn change_note(&self, change: impl FnOnce(&mut Note)) {
        let mut own = self.own.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut own);
        self.peers.set_note(encode(&*own));
    }

    /// This node's comes first. One that is still starting has none.
    pub(crate) fn notes(&self) -> Vec<Note> {
        let own = self.own.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let others = self.peers.notes().borrow().clone();
        [own].into_iter().chain(others.iter().flat_map(|note| rmp_serde::from_slice(note))).collect()
    }

    /// Of the notes of the other nodes.
    pub(crate) fn changes(&self) -> watch::Receiver<Vec<Vec<u8>>> {
        self.peers.notes()
    }

    /// Returns when every node serves the uploads that this one does.
    pub(crate) async fn await_agreement(&self) {
        let (mut changes, mut own_changes) = (self.changes(), self.peers.own_note());
        let is_agreed = || self.notes().array_windows().all(|[one, next]| one.uploads == next.uploads);
        let agreement = async {
            while !is_agreed() {
                tokio::select! {
                    Ok(()) = changes.changed() => {}
                    Ok(()) = own_changes.changed() => {}
                    else => break,
                }
            }
        };
        _ = timeout(PATIENCE, agreement).await;
    }
}

/// The newest project that a living node has, for as long as one has it. So a node that restarts on its old files
/// changes nothing, and a rollback takes effect with the last node. A project waits until every node has the
/// connections that it came with.
pub(crate) fn elect(notes: &[Note]) -> Option<&Offer> {
    let suits_all = |own: &Note| notes.iter().all(|other| own.connections.is_subset(&other.connections));
    let offers = notes.iter().filter_map(|note| Some((note.offer.as_ref()?, suits_all(note))));
    offers.max_by_key(|&(offer, suits_all)| (offer.is_whole, suits_all, offer)).map(|(offer, _)| offer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_whole_project_that_all_nodes_can_run_is_elected() {
        let node = |rank, is_whole, connections: &[&str]| Note {
            offer: (rank > 0).then(|| Offer { is_whole, rank, digest: Text::new() }),
            connections: connections.iter().map(|&name| name.into()).collect(),
            ..Note::default()
        };
        for (notes, expected) in [
            ([node(1, true, &["a", "b"]), node(2, true, &["a"])], Some(2)),
            ([node(1, true, &["a"]), node(2, true, &["a", "b"])], Some(1)),
            ([node(1, true, &["a"]), node(2, true, &["b"])], Some(2)),
            ([node(1, true, &[]), node(2, false, &[])], Some(1)),
            ([node(0, true, &[]), node(2, false, &["a"])], Some(2)),
            ([node(0, true, &[]), node(0, true, &[])], None),
        ] {
            assert_eq!(elect(&notes).map(|offer| offer.rank), expected);
        }
    }
}
