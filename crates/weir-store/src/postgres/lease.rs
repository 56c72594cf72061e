//! Keeping this node's lease, and dismissing the nodes that have not kept theirs.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};
use std::time::{Duration, Instant};

use tokio::sync::{Mutex, Notify, broadcast, mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use weir_postgres::Database;

use super::line::{Line, Mishap, PATIENCE, Pool};
use super::notifications::{self, Radio};
use crate::{Lease, News, Peers, Result, Term};

const RENEWALS_PER_LEASE: u32 = 5;
/// How much news may be unread, and how many words unsent.
const BACKLOG: usize = 8192;

/// What the lanes know of the lease.
pub(super) struct Standing {
    lease: watch::Receiver<Lease>,
    /// A term that is not to be renewed.
    ended: AtomicI64,
    /// Held during a renewal.
    has_left: Mutex<bool>,
    /// Brings the next renewal forward.
    stir: Arc<Notify>,
}

impl Standing {
    pub(super) fn term(&self) -> Term {
        self.lease.borrow().term
    }

    /// Returns when another has begun.
    pub(super) async fn end(&self, term: Term) -> Result<()> {
        if self.term() == term {
            self.ended.store(term.0, SeqCst);
            self.stir.notify_one();
        }
        let mut lease = self.lease.clone();
        let has_begun = timeout(PATIENCE, lease.wait_for(|lease| lease.term != term)).await;
        if matches!(has_begun, Ok(Ok(_))) { Ok(()) } else { Err(Mishap::Dismissed.into()) }
    }

    /// Frees this node's runs for the others at once.
    pub(super) async fn leave(&self, pool: &Pool) -> Result<()> {
        *self.has_left.lock().await = true;
        // It goes round again if a lane is still at work.
        let expire = "UPDATE nodes SET expires = '-infinity' WHERE id = $1 RETURNING id";
        while pool.first(expire, &[&self.term().0]).await?.is_some() {
            dismiss_expired(pool).await?;
        }
        Ok(())
    }
}

async fn dismiss_expired(pool: &Pool) -> Result<()> {
    pool.all("SELECT dismiss_expired()", &[]).await.map(drop)
}

struct Tenant {
    line: Line,
    length: Duration,
    own_note: watch::Receiver<Vec<u8>>,
    notes: watch::Sender<Vec<Vec<u8>>>,
}

/// Returns when this node has a lease, and has seen the notes of the others.
pub(super) async fn join(
    database: &Arc<Database>,
    pool: &Arc<Pool>,
    length: Duration,
    tasks: &mut JoinSet<()>,
) -> Result<(Peers, Arc<Standing>)> {
    let (news, (outbox, unsent)) = (broadcast::Sender::new(BACKLOG), mpsc::channel(BACKLOG));
    let ((own_note, noted), (seen, notes)) = (watch::channel(Vec::new()), watch::channel(Vec::new()));
    let radio = Radio { name: rand::random(), news: news.clone(), stir: Arc::default() };
    let line = Line::new(database, Some(Box::new(radio.clone())));
    let mut tenant = Tenant { line, length, own_note: noted, notes: seen };
    let (leases, lease) = watch::channel(tenant.renew(None).await?);
    let standing = Arc::new(Standing {
        lease: lease.clone(),
        ended: 0.into(),
        has_left: false.into(),
        stir: radio.stir,
    });
    tenant.look_around(standing.term()).await?;

    // Dismissing may have to wait for a lock, which renewing must not.
    let (dismissals, mut wanted) = mpsc::channel(1);
    tasks.spawn(tenant.keep(leases, Arc::clone(&standing), news.clone(), dismissals));
    let has_lost_word = Arc::default();
    tasks.spawn(notifications::send(radio.name, unsent, Arc::clone(&has_lost_word), Arc::clone(pool)));
    let pool = Arc::clone(pool);
    tasks.spawn(async move {
        while wanted.recv().await.is_some() {
            _ = dismiss_expired(&pool).await;
        }
    });
    Ok((Peers { lease, own_note, notes, news, outbox, has_lost_word }, standing))
}

impl Tenant {
    async fn keep(
        mut self,
        leases: watch::Sender<Lease>,
        standing: Arc<Standing>,
        news: broadcast::Sender<News>,
        dismissals: mpsc::Sender<()>,
    ) {
        let interval = self.length / RENEWALS_PER_LEASE;
        // When the database has been away, perhaps until just now, the others have had no chance to renew.
        let mut is_lenient_until = Instant::now() + 2 * interval;
        loop {
            let has_left = standing.has_left.lock().await;
            if *has_left {
                return;
            }
            let term = standing.term();
            let beat = async {
                let lease =
                    self.renew(Some(term).filter(|term| standing.ended.load(SeqCst) != term.0)).await?;
                leases.send_replace(lease);
                if lease.term != term {
                    _ = news.send(News::Dismissed);
                }
                self.look_around(lease.term).await
            };
            match beat.await {
                Ok(true) if is_lenient_until <= Instant::now() => _ = dismissals.try_send(()),
                Ok(_) => {}
                Err(_) => is_lenient_until = Instant::now() + self.length,
            }
            drop(has_left);
            tokio::select! {
                () = sleep(interval) => {}
                () = standing.stir.notified() => {}
                Ok(()) = self.own_note.changed() => {}
            }
        }
    }

    /// It leaves time to renew on another connection.
    fn patience(&self) -> Duration {
        (self.length / 2).clamp(Duration::from_secs(2), PATIENCE)
    }

    /// Begins a new term if there is none, or if it has ended.
    async fn renew(&mut self, mut current: Option<Term>) -> Result<Lease> {
        let (note, milliseconds) =
            (self.own_note.borrow_and_update().clone(), self.length.as_millis() as i64);
        loop {
            // The lanes have the numbers after it. At random, since a failover can wind a sequence back.
            let term = current.unwrap_or_else(|| Term(rand::random_range(1..1 << 60) * 4));
            let (until, is_new) = (Instant::now() + self.length, current.take().is_none());
            let (sql, patience) = ("SELECT WHERE renew($1, $2, $3, $4)", self.patience());
            if !self.line.query(sql, &[&term.0, &is_new, &milliseconds, &note], patience).await?.is_empty() {
                return Ok(Lease { term, until });
            }
        }
    }

    /// Says whether the lease of any other node has run out.
    async fn look_around(&mut self, term: Term) -> Result<bool> {
        let sql = "SELECT note, expires < clock_timestamp() FROM nodes WHERE id <> $1 ORDER BY id";
        let others = self.line.query(sql, &[&term.0], self.patience()).await?;
        let notes: Vec<_> = others.iter().map(|row| row.get(0)).collect();
        self.notes.send_if_modified(|known| std::mem::replace(known, notes) != *known);
        Ok(others.iter().any(|row| row.get(1)))
    }
}
