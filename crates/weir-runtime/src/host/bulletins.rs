//! What the hosts of one store tell each other, so that a request need not reach the node that has its run.

use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};
use weir_store::{Audience, Listening, News, RunId, Word};
use weir_value::{Duration, encode};

use super::{Answer, Host, Notice};

/// How often a node looks in the store for answers that it has not been told of.
const SWEEP: Duration = Duration::from_secs(2);
/// With many callers it looks less often, and rests this many times as long as it has worked.
const REST_PER_SWEEP: u32 = 20;

#[derive(Serialize, Deserialize)]
pub(super) enum Bulletin {
    /// The store has the run's reply, or its ending.
    Answered(RunId),
    /// To a request that came as a message. The store does not have it.
    Answer(RunId, Answer),
    /// This reaches a run in the middle of a long computation, as its letter does not.
    Cancelled(RunId),
}

#[derive(Debug, thiserror::Error)]
#[error("this node was out of touch for longer than `server.lease`, and its runs have been taken from it")]
struct Dismissed;

impl Host {
    pub(super) fn answer_callers(&self, run: RunId, answer: &Answer, some_are_distant: bool) {
        self.0.callers.answer(run, answer);
        if some_are_distant {
            self.spread(|| Bulletin::Answered(run));
        }
    }

    pub(super) fn answer_request(&self, request: RunId, answer: &Answer) {
        if !self.0.callers.answer(request, answer) {
            self.spread(|| Bulletin::Answer(request, answer.clone()));
        }
    }

    pub(super) fn spread(&self, bulletin: impl FnOnce() -> Bulletin) {
        if let Some(peers) = self.peers() {
            peers.tell(Audience::Hosts, encode(&bulletin()));
        }
    }

    pub(super) async fn follow_peers(self, mut news: Listening) {
        let hear = async {
            while let Some(news) = news.next().await {
                self.hear(news);
            }
        };
        tokio::select! {
            () = hear => {}
            never = self.sweep() => never,
        }
    }

    fn hear(&self, news: News) {
        match news {
            News::Letter(run) => self.0.presences.of(run).iter().for_each(|run| run.tell_of_letters()),
            News::Reshuffle => self.0.stir.notify_one(),
            // Each run then takes a turn, and commits if the term has changed.
            News::Gap => self.0.presences.tell_all_of_letters(),
            News::Dismissed => {
                self.tell(Notice::Trouble(&Dismissed));
                self.hear(News::Gap);
            }
            News::Word(Word { audience: Audience::Hosts, content }) => {
                match rmp_serde::from_slice(&content) {
                    Ok(Bulletin::Answered(run)) if self.0.callers.wait_on(run) => {
                        let host = self.clone();
                        tokio::spawn(async move { host.answer_from_store(run).await });
                    }
                    Ok(Bulletin::Answer(request, answer)) => _ = self.0.callers.answer(request, &answer),
                    Ok(Bulletin::Cancelled(run)) => {
                        self.0.presences.of(run).iter().for_each(|run| run.cancel())
                    }
                    // A newer node may know other bulletins.
                    Ok(Bulletin::Answered(_)) | Err(_) => {}
                }
            }
            News::Word(_) => {}
        }
    }

    async fn sweep(&self) -> ! {
        loop {
            let began = Instant::now();
            for run in self.0.callers.awaited() {
                if self.0.presences.of(run).is_none() {
                    self.answer_from_store(run).await;
                }
            }
            sleep(SWEEP.max(began.elapsed() * REST_PER_SWEEP).min(Duration::from_mins(1))).await;
        }
    }

    /// If the store fails, the next sweep tries again.
    async fn answer_from_store(&self, run: RunId) {
        for answer in self.stored_answers(run).await.into_iter().flatten() {
            self.0.callers.answer(run, &answer);
        }
    }
}
