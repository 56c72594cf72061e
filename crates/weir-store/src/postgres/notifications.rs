//! News, by `NOTIFY`.
//!
//! A notification holds a little text. So words are written in base64, each with a space after it, and the whole is
//! cut into slices. Those of one transaction arrive together and in order, provided that no two are alike.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tokio::sync::{Notify, broadcast, mpsc};
use tokio_postgres::Notification;

use super::line::{Ear, Pool};
use crate::{Audience, News, Word};

/// PostgreSQL takes fewer than 8000 bytes.
const SLICE: usize = 7900;
/// It stands for those that have been lost.
const NO_WORD: &str = "- ";
const WORDS_AT_ONCE: usize = 1024;
/// After each sending, so that a busy node sends many words at once.
const PAUSE: Duration = Duration::from_millis(5);

pub(super) async fn send(
    name: u64,
    mut unsent: mpsc::Receiver<Word>,
    has_lost_word: Arc<AtomicBool>,
    pool: Arc<Pool>,
) {
    let mut words = Vec::new();
    while unsent.recv_many(&mut words, WORDS_AT_ONCE).await > 0 {
        let mut text = String::from(if has_lost_word.swap(false, SeqCst) { NO_WORD } else { "" });
        for Word { audience, content } in words.drain(..) {
            text += &format!("{}{} ", audience as u8, BASE64_STANDARD.encode(content));
        }
        let slice = |start: usize| format!("{name} {start} {}", &text[start..text.len().min(start + SLICE)]);
        let slices: Vec<_> = (0..text.len()).step_by(SLICE).map(slice).collect();
        let sql = "SELECT pg_notify('weir_words', slice) FROM unnest($1::text[]) AS slice";
        has_lost_word.fetch_or(pool.all(sql, &[&slices]).await.is_err(), SeqCst);
        tokio::time::sleep(PAUSE).await;
    }
}

#[derive(Clone)]
pub(super) struct Radio {
    /// By which it knows its own words.
    pub name: u64,
    pub news: broadcast::Sender<News>,
    /// Told when the nodes have changed.
    pub stir: Arc<Notify>,
}

impl Ear for Radio {
    fn tune_in(&self) -> (&'static str, Box<dyn FnMut(Notification) + Send>) {
        let mut reception = Reception { radio: self.clone(), unfinished: String::new() };
        let channels = "LISTEN weir_words; LISTEN weir_letters; LISTEN weir_nodes";
        (channels, Box::new(move |notification| _ = reception.hear(&notification)))
    }

    fn has_tuned_in(&self) {
        _ = self.news.send(News::Gap);
    }
}

struct Reception {
    radio: Radio,
    /// The start of a word.
    unfinished: String,
}

impl Reception {
    /// `None` for what no node has sent.
    fn hear(&mut self, notification: &Notification) -> Option<()> {
        let Radio { name, news, stir } = &self.radio;
        match notification.channel() {
            "weir_letters" => _ = news.send(News::Letter(notification.payload().parse().ok()?)),
            "weir_nodes" => {
                stir.notify_one();
                _ = news.send(News::Reshuffle);
            }
            _ => {
                let (sender, rest) = notification.payload().split_once(' ')?;
                let (_start, slice) = rest.split_once(' ').filter(|_| sender.parse() != Ok(*name))?;
                for part in slice.split_inclusive(' ') {
                    self.unfinished += part;
                    if part.ends_with(' ') {
                        _ = news.send(
                            read_word(&std::mem::take(&mut self.unfinished)).map_or(News::Gap, News::Word),
                        );
                    }
                }
            }
        }
        Some(())
    }
}

fn read_word(text: &str) -> Option<Word> {
    let (audience, content) = text.trim_end().split_at_checked(1)?;
    let audience = *[Audience::Hosts, Audience::Feeds].get(audience.parse::<usize>().ok()?)?;
    Some(Word { audience, content: BASE64_STANDARD.decode(content).ok()?.into() })
}
