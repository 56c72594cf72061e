//! A node's standing among the others that share its store, and what they tell each other through it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use tokio::sync::{broadcast, mpsc, watch};

use crate::RunId;

#[derive(Clone)]
pub struct Peers {
    pub(crate) lease: watch::Receiver<Lease>,
    pub(crate) own_note: watch::Sender<Vec<u8>>,
    pub(crate) notes: watch::Receiver<Vec<Vec<u8>>>,
    pub(crate) news: broadcast::Sender<News>,
    pub(crate) outbox: mpsc::Sender<Word>,
    /// Whether a word has been lost, which the others have yet to be told.
    pub(crate) has_lost_word: Arc<AtomicBool>,
}

/// A node that has been dismissed joins anew, with another term and without the claims that it had.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Term(pub(crate) i64);

#[derive(Debug, Clone, Copy)]
pub struct Lease {
    pub term: Term,
    /// Counted from before the renewal was sent, so never later than the database thinks.
    pub(crate) until: Instant,
}

impl Lease {
    /// While it is, no other node can have taken a run that was claimed or committed in this term.
    pub fn is_valid(&self) -> bool {
        Instant::now() < self.until
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum News {
    /// Another node has sent a letter to a run, which may be one that this node has.
    Letter(RunId),
    /// A node has come or gone, so there may be runs to claim.
    Reshuffle,
    /// This node's term has ended, and the next has begun.
    Dismissed,
    /// Some news may have been missed.
    Gap,
    Word(Word),
}

/// What one node tells all the others. One that misses it hears of a [`News::Gap`] instead.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Word {
    pub audience: Audience,
    pub content: Arc<[u8]>,
}

/// The numbers are sent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Hosts = 0,
    Feeds = 1,
}

pub struct Listening(broadcast::Receiver<News>);

impl Peers {
    pub fn lease(&self) -> Lease {
        *self.lease.borrow()
    }

    /// Waits until there is one.
    pub async fn valid_lease(&self) -> Option<Lease> {
        self.lease.clone().wait_for(Lease::is_valid).await.ok().map(|lease| *lease)
    }

    /// The others see it for as long as this node lives.
    pub fn set_note(&self, note: Vec<u8>) {
        self.own_note.send_if_modified(|own| std::mem::replace(own, note) != *own);
    }

    pub fn own_note(&self) -> watch::Receiver<Vec<u8>> {
        self.own_note.subscribe()
    }

    /// One for each other node that lives. It is empty until that node has set one.
    pub fn notes(&self) -> watch::Receiver<Vec<Vec<u8>>> {
        self.notes.clone()
    }

    pub fn tell(&self, audience: Audience, content: Vec<u8>) {
        // A flood of events must leave room for answers.
        let has_room = audience == Audience::Hosts || self.outbox.capacity() > self.outbox.max_capacity() / 2;
        if !has_room || self.outbox.try_send(Word { audience, content: content.into() }).is_err() {
            self.has_lost_word.store(true, Ordering::SeqCst);
        }
    }

    pub fn listen(&self) -> Listening {
        Listening(self.news.subscribe())
    }
}

impl Listening {
    /// `None` when the store has gone.
    pub async fn next(&mut self) -> Option<News> {
        match self.0.recv().await {
            Ok(news) => Some(news),
            Err(broadcast::error::RecvError::Lagged(_)) => Some(News::Gap),
            Err(broadcast::error::RecvError::Closed) => None,
        }
    }
}
