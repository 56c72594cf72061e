//! Passing on what the host does: to the log, the metrics, the feed and the traces.

mod feed;
mod log;
mod metrics;
mod relay;
mod traces;

use std::sync::atomic::Ordering::Relaxed;

use weir_engine::{Failure, StepEnded};
use weir_runtime::{Listener, Notice, Version};
use weir_store::{Peers, RunId, Status};
use weir_value::{List, Time, Value, object, text};

use self::feed::Feed;
pub(crate) use self::feed::Topic;
pub(crate) use self::log::Log;
pub use self::log::{Level, LogSink};
use self::metrics::Metrics;
pub(crate) use self::metrics::Page;
pub(crate) use self::traces::Traces;
use crate::site::Site;
use crate::views;

pub(crate) struct Telemetry {
    pub log: Log,
    pub metrics: Metrics,
    pub feed: Feed,
    pub traces: Option<Traces>,
}

impl Telemetry {
    pub(crate) fn new(log: Log, traces: Option<Traces>, peers: Option<Peers>) -> Self {
        Self { log, metrics: Metrics::default(), feed: Feed::new(peers), traces }
    }

    /// A file's mistakes are logged when they appear, and not again with each change elsewhere.
    pub(crate) fn deployed(&self, site: &Site, previous: Option<&Site>) {
        for (file, report) in &site.reports {
            let before = previous.and_then(|previous| previous.reports.get(file));
            if before.is_none_or(|before| before.diagnostics() != report.diagnostics()) {
                self.log.report(report);
            }
        }
        let fields = || object! {"flows" => site.deployment.flows.len()};
        if previous.is_some() {
            self.log.write(Level::Info, "reloaded", fields);
        }
        if site.deployment.is_borrowed && previous.is_none_or(|previous| !previous.deployment.is_borrowed) {
            self.log.write(
                Level::Info,
                "serves the flows of another node, and not those on its disk",
                fields,
            );
        }
        self.feed.tell(&Topic::default(), "deployed", fields);
    }

    pub(crate) fn trouble(&self, error: &dyn std::error::Error) {
        self.metrics.troubles.fetch_add(1, Relaxed);
        self.log.write(Level::Error, &error.to_string(), Value::default);
    }

    fn tell(&self, run: RunId, version: Option<&Version>, name: &str, data: impl Fn() -> Value) {
        if self.feed.is_followed() {
            let topic = Topic { run: Some(run), flow: version.map(|version| version.flow_id().clone()) };
            self.feed.tell(&topic, name, || views::joined(object! {"run" => views::id(run)}, data()));
        }
    }

    fn run_ended(
        &self,
        run: RunId,
        version: &Version,
        status: Status,
        times: [Time; 2],
        failure: Option<&Failure>,
    ) {
        let (flow, took) = (version.flow_id(), times[1].since(times[0]));
        self.metrics.count_run(flow, status, took);
        if let Some(traces) = &self.traces {
            traces.run(run, flow, status, times, failure);
        }
        let level = match failure {
            Some(_) => Level::Error,
            None if version.is_durable() => Level::Info,
            None => Level::Debug,
        };
        self.log.write(level, "run ended", || {
            let fields = object! {
                "run" => views::id(run), "flow" => flow, "status" => status.name(), "ms" => views::milliseconds(took),
            };
            views::joined(fields, failure.map(error_fields).into())
        });
    }

    fn step_ended(&self, run: RunId, version: &Version, step: &StepEnded) {
        self.tell(run, Some(version), "step", || object! {"step" => views::step(step)});
        if let Some(traces) = &self.traces {
            traces.step(run, step);
        }
    }
}

/// Without the error's data, which may be large or private.
fn error_fields(failure: &Failure) -> Value {
    let fault = failure.fault();
    object! {"code" => fault.code(), "error" => text!("{:.1000}", fault.message()), "step" => failure.place().label()}
}

impl Listener for Telemetry {
    fn hear(&self, notice: Notice<'_>) {
        match notice {
            Notice::Status { run, version, status, started, ending } => {
                let failure = views::failure_of(ending);
                if status.has_ended() {
                    self.run_ended(run, version, status, [started, jiff::Timestamp::now().into()], failure);
                }
                self.tell(run, Some(version), "run", || {
                    let error = failure.map(views::failure);
                    object! {"flow" => version.flow_id(), "status" => status.name(), "error" => error}
                });
            }
            Notice::Step { run, version, step } => self.step_ended(run, version, step),
            Notice::Progress { run, components } => self.tell(run, None, "progress", || {
                object! {"components" => components.iter().map(views::component).collect::<List>()}
            }),
            Notice::CleanupFailed { run, failure } => {
                self.log.write(Level::Warn, "error during cleanup", || {
                    views::joined(object! {"run" => views::id(run)}, error_fields(failure))
                })
            }
            Notice::Trouble(error) => self.trouble(error),
        }
    }
}
