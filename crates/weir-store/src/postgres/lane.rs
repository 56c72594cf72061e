//! Writing each batch exactly once, whatever becomes of the connection.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;
use weir_postgres::Database;

use super::lease::Standing;
use super::line::{Line, Mishap, PATIENCE, Parameters};
use super::wire::Outcome;
use crate::{Result, Term};

/// Between two tries.
const PAUSE: Duration = Duration::from_millis(100);
/// What a batch gets for each byte, on top of the usual patience.
const TIME_PER_BYTE: Duration = Duration::from_nanos(200);

/// The numbers are stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Traffic {
    /// Commits that concern their own run alone.
    Plain = 0,
    Tied = 1,
    Claims = 2,
}

pub(super) struct Lane {
    traffic: Traffic,
    line: Line,
    standing: Arc<Standing>,
    term: Term,
    /// In this term.
    written: i64,
    /// Whether the next batch may have been written already.
    is_in_doubt: bool,
}

impl Lane {
    pub(super) fn new(traffic: Traffic, database: &Arc<Database>, standing: &Arc<Standing>) -> Self {
        let (line, standing) = (Line::new(database, None), Arc::clone(standing));
        Self { traffic, line, term: standing.term(), standing, written: 0, is_in_doubt: false }
    }

    /// `sql` takes the node, the lane and the batch's number before the `parameters`. Once a batch has gone out
    /// this waits until its fate is known. It is unknown only if the term has ended, with all its claims.
    pub(super) async fn send(
        &mut self,
        sql: &'static str,
        parameters: &Parameters<'_>,
        bytes: usize,
    ) -> Result<Vec<Outcome>> {
        if self.is_in_doubt {
            self.give_up_term().await?;
        }
        let mut patience = PATIENCE + TIME_PER_BYTE * u32::try_from(bytes).unwrap_or(u32::MAX);
        loop {
            let term = self.standing.term();
            if term != self.term {
                (self.term, self.written) = (term, 0);
                if std::mem::take(&mut self.is_in_doubt) {
                    return Err(Mishap::Dismissed.into());
                }
            }
            let (lane, batch) = (term.0 + self.traffic as i64, self.written + 1);
            let own: &Parameters<'_> = &[&term.0, &lane, &batch];
            let was_in_doubt = std::mem::replace(&mut self.is_in_doubt, true);
            let mishap = match self.line.query(sql, &[own, parameters].concat(), patience).await {
                Ok(rows) => {
                    (self.written, self.is_in_doubt) = (batch, false);
                    return Ok(rows.iter().map(Outcome::from).collect());
                }
                Err(mishap) => mishap,
            };
            self.is_in_doubt = was_in_doubt || matches!(mishap, Mishap::Broken(_));
            match mishap {
                Mishap::Dismissed => self.standing.end(term).await?,
                // The earlier try may still be on its way, so its number cannot go to another batch.
                Mishap::Refused(_) if was_in_doubt => self.standing.end(term).await?,
                Mishap::Refused(_) => return Err(mishap.into()),
                Mishap::Broken(_) | Mishap::Unreachable(_) => {
                    sleep(PAUSE).await;
                    if !self.is_in_doubt {
                        return Err(mishap.into());
                    } else if let Mishap::Broken(_) = mishap {
                        patience += PATIENCE;
                    }
                }
            }
        }
    }

    /// Nobody will learn what the last batch has claimed, so it all has to be taken from this node.
    async fn give_up_term(&mut self) -> Result<()> {
        self.standing.end(self.term).await.map(|()| self.is_in_doubt = false)
    }
}
