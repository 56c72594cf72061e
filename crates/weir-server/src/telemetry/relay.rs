//! Live events between nodes. A node sends only those that a follower elsewhere has asked for.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use bytes::Bytes;
use weir_store::{Audience, Listening, News, Peers, Word};
use weir_value::{Duration, Value, json, object};

use super::Topic;
use crate::views;

/// A wish lasts this long. The feed renews those of its followers more than twice as often.
const WISH: Duration = Duration::from_secs(40);

pub(super) struct Relay {
    peers: Peers,
    /// Of followers on other nodes, each with its end.
    wishes: Mutex<BTreeMap<Topic, Instant>>,
    is_wanted: AtomicBool,
}

pub(super) enum Heard {
    Event(Topic, Bytes),
    /// A node may have come that does not know what is wanted.
    Newcomer,
    /// Events may have been lost.
    Gap,
    Nothing,
}

impl Relay {
    pub(super) fn new(peers: Peers) -> Self {
        Self { peers, wishes: Mutex::default(), is_wanted: false.into() }
    }

    pub(super) fn is_wanted(&self) -> bool {
        self.is_wanted.load(SeqCst)
    }

    pub(super) fn ask_for(&self, topics: impl IntoIterator<Item = Topic>) {
        BTreeSet::from_iter(topics).iter().for_each(|topic| self.send(topic, &[]));
    }

    /// What concerns no run, each node tells by itself.
    pub(super) fn pass_on(&self, topic: &Topic, event: impl FnOnce() -> Bytes) {
        if topic.run.is_some() && self.with_wishes(|wishes| wishes.keys().any(|wish| wish.covers(topic))) {
            self.send(topic, &event());
        }
    }

    /// A line of JSON with the topic, and then the event. With none it is a wish.
    fn send(&self, Topic { run, flow }: &Topic, event: &[u8]) {
        let topic = object! {"run" => run.map(views::id), "flow" => flow.as_ref()};
        self.peers.tell(Audience::Feeds, [format!("{topic}\n").as_bytes(), event].concat());
    }

    pub(super) fn listen(&self) -> Listening {
        self.peers.listen()
    }

    pub(super) fn hear(&self, news: News) -> Heard {
        match news {
            News::Word(Word { audience: Audience::Feeds, content }) => match read(&content) {
                Some((topic, [])) => {
                    self.with_wishes(|wishes| wishes.insert(topic, Instant::now() + WISH));
                    Heard::Nothing
                }
                Some((topic, event)) => Heard::Event(topic, Bytes::copy_from_slice(event)),
                None => Heard::Gap,
            },
            News::Reshuffle => Heard::Newcomer,
            News::Gap => Heard::Gap,
            News::Word(_) | News::Letter(_) | News::Dismissed => Heard::Nothing,
        }
    }

    fn with_wishes<T>(&self, look: impl FnOnce(&mut BTreeMap<Topic, Instant>) -> T) -> T {
        let (mut wishes, now) = (self.wishes.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        wishes.retain(|_, end| *end > now);
        let seen = look(&mut wishes);
        self.is_wanted.store(!wishes.is_empty(), SeqCst);
        seen
    }
}

fn read(content: &[u8]) -> Option<(Topic, &[u8])> {
    let (topic, event) = content.split_at(content.iter().position(|&byte| byte == b'\n')? + 1);
    let topic = json::parse(topic).ok()?;
    let member = |name| topic.get(name).and_then(Value::as_str);
    Some((
        Topic { run: member("run").and_then(|run| run.parse().ok()), flow: member("flow").map(Into::into) },
        event,
    ))
}
