//! When a connection's next call may start: by its rate limit, and after a pause that the server asked for.

use std::sync::Mutex;

use tokio::time::{Instant, sleep_until};
use weir_value::{Duration, Fault, Result, object, text};

use crate::session::lock;

/// Timers fire late by about this much, which would otherwise be lost from every interval.
const TIMER_SLACK: Duration = Duration::from_millis(2);
/// One mistaken answer must not close the connection until the next restart.
const LONGEST_PAUSE: Duration = Duration::from_hours(1);

pub(super) struct Pace {
    spacing: Option<Duration>,
    /// Its queue is the order of the calls, which one that is cancelled simply leaves.
    next_start: tokio::sync::Mutex<Option<Instant>>,
    paused_until: Mutex<Option<Instant>>,
}

impl Pace {
    pub(super) fn new(spacing: Option<Duration>) -> Self {
        Self { spacing, next_start: Default::default(), paused_until: Mutex::default() }
    }

    pub(super) fn pause(&self, duration: Duration) {
        let mut until = lock(&self.paused_until);
        *until = (*until).max(Some(Instant::now() + duration.min(LONGEST_PAUSE)));
    }

    /// A pause of more than `patience` fails the call as the server would have, so that a `retry` can wait.
    pub(super) async fn await_turn(&self, patience: Duration) -> Result<()> {
        let Some(spacing) = self.spacing else { return self.sit_out_pause(patience).await };
        let mut next_start = self.next_start.lock().await;
        if let Some(start) = next_start.filter(|&start| start > Instant::now()) {
            sleep_until(start).await;
        }
        self.sit_out_pause(patience).await?;
        let now = Instant::now();
        let started = next_start.filter(|&planned| now < planned + TIMER_SLACK).unwrap_or(now);
        *next_start = Some(started + spacing);
        Ok(())
    }

    async fn sit_out_pause(&self, patience: Duration) -> Result<()> {
        while let Some(until) = self.pause_under_way() {
            let left = until - Instant::now();
            if left > patience {
                let millis = left.as_millis() as u64 + 1;
                let message =
                    text!("not sent, since the server has asked for a pause that lasts {millis} ms more");
                let data = object! {"status" => 429, "retryAfter" => millis};
                return Err(Fault::new("http.429", message).with_data(data));
            }
            sleep_until(until).await;
        }
        Ok(())
    }

    fn pause_under_way(&self) -> Option<Instant> {
        let mut until = lock(&self.paused_until);
        *until = until.filter(|&until| until > Instant::now());
        *until
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATIENCE: Duration = Duration::from_secs(30);

    async fn start_times(pace: &Pace, calls: usize) -> Vec<u128> {
        let began = Instant::now();
        let call =
            |_| async { pace.await_turn(PATIENCE).await.map(|()| began.elapsed().as_millis()).unwrap() };
        futures_util::future::join_all((0..calls).map(call)).await
    }

    #[tokio::test(start_paused = true)]
    async fn calls_are_spaced_evenly_and_rest_saves_nothing_up() {
        let pace = Pace::new(Some(Duration::from_millis(100)));
        assert_eq!(start_times(&pace, 3).await, [0, 100, 200]);
        tokio::time::advance(Duration::from_secs(60)).await;
        assert_eq!(start_times(&pace, 3).await, [0, 100, 200]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_pause_holds_every_call_and_ends_in_no_burst() {
        let pace = Pace::new(Some(Duration::from_millis(100)));
        pace.pause(Duration::from_secs(5));
        assert_eq!(start_times(&pace, 3).await, [5000, 5100, 5200]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_long_pause_fails_the_call_with_what_is_left_of_it() {
        let pace = Pace::new(None);
        pace.pause(Duration::MAX);
        let fault = pace.await_turn(PATIENCE).await.unwrap_err();
        assert_eq!(
            (fault.code().as_str(), fault.data().get("retryAfter")),
            ("http.429", Some(&3_600_001.into()))
        );
    }
}
