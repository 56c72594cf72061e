//! The line that shows how a stream is getting on.

use std::collections::VecDeque;

use weir_engine::ComponentProgress;
use weir_value::Time;

/// The rate is that over the last so many readings, which come a few times a second.
const KEPT_READINGS: usize = 15;

#[derive(Default)]
pub(crate) struct Meter(VecDeque<Reading>);

#[derive(Clone, Copy)]
struct Reading {
    at: Time,
    /// Those that have come in, and wait nowhere.
    rows: u64,
    /// The same as a share of all, counting on each source that is reading to know its own.
    share: Option<f64>,
}

impl Meter {
    /// Empty if no stream is under way.
    pub(crate) fn describe(&mut self, components: &[ComponentProgress], at: Time) -> String {
        let total = |count: fn(&ComponentProgress) -> u64| components.iter().map(count).sum::<u64>();
        let entered = total(|component| if component.is_source { component.sent } else { 0 });
        let pending = total(|component| if component.is_source { 0 } else { component.pending });
        let rows = entered.saturating_sub(pending);
        let shares = components
            .iter()
            .filter(|component| component.is_source && component.pending + component.sent > 0);
        let share_read = shares.filter_map(|source| source.share_read).reduce(f64::min);
        let latest =
            Reading { at, rows, share: share_read.map(|share| share * rows as f64 / entered.max(1) as f64) };

        if components.is_empty() {
            self.0.clear();
            return String::new();
        }
        if self.0.len() == KEPT_READINGS {
            self.0.pop_front();
        }
        self.0.push_back(latest);
        let mut parts = vec![format!("{} rows", grouped(rows))];
        parts.extend(latest.pace_since(self.0[0]));
        parts.push(format!("{} errors", grouped(total(|component| component.errors))));
        parts.join("  ")
    }
}

impl Reading {
    /// The rate, and the time left at that rate, as far as they are known.
    fn pace_since(self, earlier: Self) -> impl Iterator<Item = String> {
        let seconds = Some(self.at.since(earlier.at).as_secs_f64()).filter(|&seconds| seconds > 0.0);
        let rate =
            seconds.map(|seconds| (self.rows.saturating_sub(earlier.rows) as f64 / seconds).round() as u64);
        let shares = self.share.zip(earlier.share).filter(|(now, before)| now > before);
        let left = shares.zip(seconds).map(|((now, before), seconds)| {
            let left = ((1.0 - now) * seconds / (now - before)).ceil() as u64;
            format!("{:.0}%  {}:{:02} left", (now * 100.0).floor(), left / 60, left % 60)
        });
        rate.map(|rate| format!("{}/s", grouped(rate))).into_iter().chain(left)
    }
}

fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

#[cfg(test)]
mod tests {
    use weir_value::Duration;

    use super::*;

    #[test]
    fn the_line_shows_rows_rate_time_left_and_errors() {
        let reading = |sent, share_read, queued| {
            let idle = ComponentProgress {
                name: "".into(),
                is_source: false,
                received: 0,
                sent: 0,
                errors: 0,
                pending: 0,
                share_read: None,
            };
            [
                ComponentProgress {
                    is_source: true,
                    sent,
                    pending: 1,
                    share_read: Some(share_read),
                    ..idle.clone()
                },
                ComponentProgress { errors: 2, pending: queued, ..idle },
            ]
        };
        let (mut meter, start) = (Meter::default(), Time::default());
        assert_eq!(meter.describe(&reading(10_000, 0.125, 0), start), "10,000 rows  2 errors");
        let later = start.after(Duration::from_secs(20));
        assert_eq!(
            meter.describe(&reading(40_000, 0.5, 20_000), later),
            "20,000 rows  500/s  25%  2:00 left  2 errors"
        );
        assert_eq!(meter.describe(&[], later), "");
    }
}
