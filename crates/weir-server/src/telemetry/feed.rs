//! Live events, for clients that follow the server.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};

use bytes::Bytes;
use tokio::sync::mpsc::{self, Receiver, Sender};
use weir_store::{Peers, RunId};
use weir_value::{Duration, Text, Value};

use super::relay::{Heard, Relay};

/// A follower that is so many events behind is dropped, and knows from that to look things up again.
const LAG: usize = 4096;
/// A comment goes out this often, so that proxies keep the connection and a dead one is noticed.
const HEARTBEAT: Duration = Duration::from_secs(15);
/// The time that the other nodes get to learn of a new follower.
const SPREADING: Duration = Duration::from_millis(100);
const COMMENT: Bytes = Bytes::from_static(b":\n\n");

pub(crate) struct Feed {
    followers: Mutex<Vec<(Topic, Sender<Bytes>)>>,
    /// Spares each run the lock while nobody follows.
    is_followed: AtomicBool,
    /// If the store is shared.
    relay: Option<Relay>,
}

/// What an event is about, or what a follower wants. A follower wants all that it does not narrow.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Topic {
    pub run: Option<RunId>,
    pub flow: Option<Text>,
}

impl Topic {
    pub(super) fn covers(&self, event: &Self) -> bool {
        (self.run.is_none() || self.run == event.run) && (self.flow.is_none() || self.flow == event.flow)
    }
}

impl Feed {
    pub(crate) fn new(peers: Option<Peers>) -> Self {
        Self { followers: Mutex::default(), is_followed: false.into(), relay: peers.map(Relay::new) }
    }

    /// The first bytes come at once, and tell the client that it misses nothing from here on.
    pub(crate) async fn follow(&self, topic: Topic) -> Receiver<Bytes> {
        let (sender, receiver) = mpsc::channel(LAG);
        let _ = sender.try_send(COMMENT);
        self.change(|followers| {
            followers.retain(|(_, other)| !other.is_closed());
            followers.push((topic.clone(), sender));
        });
        if let Some(relay) = &self.relay {
            relay.ask_for([topic]);
            tokio::time::sleep(SPREADING).await;
        }
        receiver
    }

    pub(crate) fn is_followed(&self) -> bool {
        self.is_followed.load(SeqCst) || self.relay.as_ref().is_some_and(Relay::is_wanted)
    }

    pub(crate) fn tell(&self, topic: &Topic, name: &str, data: impl Fn() -> Value) {
        let mut event = None;
        let mut event = || {
            event.get_or_insert_with(|| Bytes::from(format!("event: {name}\ndata: {}\n\n", data()))).clone()
        };
        self.relay.iter().for_each(|relay| relay.pass_on(topic, &mut event));
        self.tell_followers(topic, event);
    }

    fn tell_followers(&self, topic: &Topic, mut event: impl FnMut() -> Bytes) {
        self.change(|followers| {
            followers
                .retain(|(wanted, follower)| !wanted.covers(topic) || follower.try_send(event()).is_ok());
        });
    }

    /// Passes on what happens on the other nodes.
    pub(crate) async fn follow_peers(&self) -> ! {
        if let Some(relay) = &self.relay {
            let mut news = relay.listen();
            while let Some(news) = news.next().await {
                match relay.hear(news) {
                    Heard::Event(topic, event) => self.tell_followers(&topic, || event.clone()),
                    Heard::Newcomer => self.renew_wishes(),
                    Heard::Gap => self.close(),
                    Heard::Nothing => {}
                }
            }
        }
        std::future::pending().await
    }

    fn renew_wishes(&self) {
        if let Some(relay) = &self.relay {
            self.change(|followers| relay.ask_for(followers.iter().map(|(topic, _)| topic.clone())));
        }
    }

    pub(crate) async fn keep_alive(&self) -> ! {
        loop {
            tokio::time::sleep(HEARTBEAT).await;
            self.change(|followers| followers.retain(|(_, follower)| follower.try_send(COMMENT).is_ok()));
            self.renew_wishes();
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
