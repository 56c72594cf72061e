//! Counts, in the text format of Prometheus.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use hyper::StatusCode;
use weir_runtime::Backlog;
use weir_store::Status;
use weir_value::{Duration, Text};

/// The upper bounds of the histogram's buckets, in milliseconds.
const BOUNDS: [u64; 12] = [1, 5, 25, 100, 250, 1_000, 5_000, 30_000, 120_000, 600_000, 3_600_000, 86_400_000];
const SHARDS: usize = 32;

/// Each thread counts in a shard of its own, so that requests on different cores share no memory.
#[derive(Default)]
pub(crate) struct Metrics {
    shards: [Shard; SHARDS],
    pub connections: AtomicUsize,
    pub troubles: AtomicUsize,
}

#[derive(Default)]
#[repr(align(128))]
struct Shard(Mutex<Tally>);

#[derive(Default)]
struct Tally {
    answers: BTreeMap<u16, u64>,
    flows: BTreeMap<Text, Ended>,
}

#[derive(Default)]
struct Ended {
    /// In the order of [`Status::ALL`].
    by_status: [u64; Status::ALL.len()],
    /// The last is for those over every bound.
    by_duration: [u64; BOUNDS.len() + 1],
    seconds: f64,
}

impl Shard {
    fn lock(&self) -> MutexGuard<'_, Tally> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Metrics {
    fn own(&self) -> MutexGuard<'_, Tally> {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static SHARD: usize = THREADS.fetch_add(1, Relaxed) % SHARDS);
        self.shards[SHARD.with(|shard| *shard)].lock()
    }

    pub(crate) fn count_answer(&self, status: StatusCode) {
        *self.own().answers.entry(status.as_u16()).or_default() += 1;
    }

    pub(crate) fn count_run(&self, flow: &Text, status: Status, took: Duration) {
        let mut tally = self.own();
        let ended = match tally.flows.get_mut(flow) {
            Some(ended) => ended,
            None => tally.flows.entry(flow.clone()).or_default(),
        };
        ended.by_status[status as usize] += 1;
        ended.by_duration[BOUNDS.partition_point(|&bound| Duration::from_millis(bound) < took)] += 1;
        ended.seconds += took.as_secs_f64();
    }

    /// `flows` are shown even if they have had no run, so that their first one shows as a rise.
    fn total<'f>(&self, flows: impl Iterator<Item = &'f Text>) -> Tally {
        fn add(sums: &mut [u64], parts: &[u64]) {
            sums.iter_mut().zip(parts).for_each(|(sum, part)| *sum += part);
        }
        let flows = flows.map(|flow| (flow.clone(), Ended::default())).collect();
        let mut total = Tally { flows, ..Tally::default() };
        for tally in self.shards.iter().map(Shard::lock) {
            for (status, count) in &tally.answers {
                *total.answers.entry(*status).or_default() += count;
            }
            for (flow, ended) in &tally.flows {
                let sum = total.flows.entry(flow.clone()).or_default();
                add(&mut sum.by_status, &ended.by_status);
                add(&mut sum.by_duration, &ended.by_duration);
                sum.seconds += ended.seconds;
            }
        }
        total
    }

    pub(crate) fn page<'f>(&self, flows: impl Iterator<Item = &'f Text>) -> Page {
        let (total, mut page) = (self.total(flows), Page::default());
        page.family("weir_runs_total", "counter", "Runs that have ended.");
        for (flow, ended) in &total.flows {
            for status in Status::ALL.iter().filter(|status| status.has_ended()) {
                page.sample(
                    "",
                    &[("flow", flow), ("status", status.name())],
                    ended.by_status[*status as usize],
                );
            }
        }
        page.family("weir_run_duration_seconds", "histogram", "From the start of a run to its end.");
        for (flow, ended) in &total.flows {
            let bounds =
                BOUNDS.iter().map(|&bound| (bound as f64 / 1000.0).to_string()).chain(["+Inf".into()]);
            let mut within = 0;
            for (bound, count) in bounds.zip(ended.by_duration) {
                within += count;
                page.sample("_bucket", &[("flow", flow), ("le", &bound)], within);
            }
            page.sample("_sum", &[("flow", flow)], ended.seconds);
            page.sample("_count", &[("flow", flow)], within);
        }
        page.family("weir_http_responses_total", "counter", "Answers to requests.");
        for (status, count) in &total.answers {
            page.sample("", &[("status", &status.to_string())], count);
        }
        page.family("weir_host_errors_total", "counter", "Errors of the server's own, such as a full disk.");
        page.sample("", &[], self.troubles.load(Relaxed));
        page.gauge("weir_http_connections", "Open connections.", self.connections.load(Relaxed));
        page
    }
}

#[derive(Default)]
pub(crate) struct Page {
    pub text: String,
    family: &'static str,
}

impl Page {
    pub(crate) const MEDIA_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

    pub(crate) fn gauge(&mut self, name: &'static str, help: &str, value: impl Display) {
        self.family(name, "gauge", help);
        self.sample("", &[], value);
    }

    pub(crate) fn backlogs(&mut self, backlogs: &[Backlog]) {
        type Figure = fn(&Backlog) -> Option<u64>;
        let gauges: [(_, _, Figure); _] = [
            ("weir_backlog_reachable", "Whether the consumer could be asked.", |of| {
                Some(of.waiting.is_ok().into())
            }),
            ("weir_backlog_waiting", "Messages that are still the broker's.", |of| of.waiting.clone().ok()),
            ("weir_backlog_unfinished", "Runs of the flow that have not ended.", |of| Some(of.unfinished)),
            ("weir_backlog_failed", "Runs of the flow that have failed, and can be replayed.", |of| {
                Some(of.failed)
            }),
        ];
        for (name, help, figure) in gauges.into_iter().filter(|_| !backlogs.is_empty()) {
            self.family(name, "gauge", help);
            for backlog @ Backlog { flow, stream, consumer, .. } in backlogs {
                let labels = [("flow", &**flow), ("stream", stream), ("consumer", consumer)];
                figure(backlog).into_iter().for_each(|figure| self.sample("", &labels, figure));
            }
        }
    }

    fn family(&mut self, name: &'static str, kind: &str, help: &str) {
        self.family = name;
        let _ = writeln!(self.text, "# HELP {name} {help}\n# TYPE {name} {kind}");
    }

    fn sample(&mut self, suffix: &str, labels: &[(&str, &str)], value: impl Display) {
        let escape = |text: &str| text.replace('\\', r"\\").replace('"', r#"\""#).replace('\n', r"\n");
        let labels: Vec<_> =
            labels.iter().map(|(name, text)| format!("{name}=\"{}\"", escape(text))).collect();
        let labels = if labels.is_empty() { String::new() } else { format!("{{{}}}", labels.join(",")) };
        let _ = writeln!(self.text, "{}{suffix}{labels} {value}", self.family);
    }
}
