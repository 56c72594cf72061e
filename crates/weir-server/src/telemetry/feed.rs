//! Live events, for clients that follow the server.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};

use bytes::Bytes;
use tokio::sync::mpsc::{self, Receiver, Sender};
use weir_store::RunId;
use weir_value::{Duration, Text, Value};

/// A follower that is so many events behind is dropped, and knows from that to look things up again.
const LAG: usize = 4096;
/// A comment goes out this often, so that proxies keep the connection and a dead one is noticed.
const HEARTBEAT: Duration = Duration::from_secs(15);
const COMMENT: Bytes = Bytes::from_static(b":\n\n");

#[derive(Default)]
pub(crate) struct Feed {
    followers: Mutex<Vec<(Topic, Sender<Bytes>)>>,
    /// Spares each run the lock while nobody follows.
    is_followed: AtomicBool,
}

/// What an event is about, or what a follower wants. A follower wants all that it does not narrow.
#[derive(Default)]
pub(crate) struct Topic {
    pub run: Option<RunId>,
    pub flow: Option<Text>,
}

impl Topic {
    fn covers(&self, event: &Self) -> bool {
        (self.run.is_none() || self.run == event.run) && (self.flow.is_none() || self.flow == event.flow)
    }
}

impl Feed {
    /// The first bytes come at once, and tell the client that it misses nothing from here on.
    pub(crate) fn follow(&self, topic: Topic) -> Receiver<Bytes> {
        let (sender, receiver) = mpsc::channel(LAG);
        let _ = sender.try_send(COMMENT);
        self.change(|followers| {
            followers.retain(|(_, other)| !other.is_closed());
            followers.push((topic, sender));
        });
        receiver
    }

    pub(crate) fn is_followed(&self) -> bool {
        self.is_followed.load(SeqCst)
    }

    pub(crate) fn tell(&self, topic: &Topic, name: &str, data: impl Fn() -> Value) {
        let mut event = None;
        let mut event = || {
            event.get_or_insert_with(|| Bytes::from(format!("event: {name}\ndata: {}\n\n", data()))).clone()
        };
        self.change(|followers| {
            followers
                .retain(|(wanted, follower)| !wanted.covers(topic) || follower.try_send(event()).is_ok());
        });
    }

    pub(crate) async fn keep_alive(&self) -> ! {
        loop {
            tokio::time::sleep(HEARTBEAT).await;
            self.change(|followers| followers.retain(|(_, follower)| follower.try_send(COMMENT).is_ok()));
        }
    }

    pub(crate) fn close(&self) {
        self.change(Vec::clear);
    }

    fn change(&self, change: impl FnOnce(&mut Vec<(Topic, Sender<Bytes>)>)) {
        let mut followers = self.followers.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut followers);
        self.is_followed.store(!followers.is_empty(), SeqCst);
    }
}
