//! The triggers that start runs by themselves. Each has a task, which outlasts the edits of its flow.
//!
//! A launch has a key that names its tick, file or message, so two attempts make one run, whichever nodes
//! make them. Keys go when their runs are pruned. Marks, which are committed with the run, stay.

mod backlog;
mod folder;
mod inbox;
mod queue;
mod ticks;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tokio::sync::watch;
use tokio::task::JoinSet;
use weir_model::{Intake, Queue, Report, Schedule, Trigger};
use weir_value::{Duration, Fault, Object, Text, Time, Value, object, text};

pub use self::backlog::Backlog;
use self::folder::Watcher;
use self::queue::{Taker, consumer_name};
use self::ticks::Ticker;
use crate::{Deployment, Host, Key, Launch, Refusal, Version};

/// How long a trigger rests after trouble, or when the host can take no more.
const BACK_OFF: Duration = Duration::from_secs(1);

/// A trigger, as the flow that is deployed now has it.
#[derive(Clone)]
struct Armed {
    version: Arc<Version>,
    position: usize,
    /// A flow that is not durable has asked for nothing to be recorded, so it does without keys and marks. Unless
    /// the store is shared, since every node would then start the same run.
    is_recorded: bool,
}

impl Armed {
    fn all_of(version: &Arc<Version>, host: &Host) -> impl Iterator<Item = Self> {
        let is_recorded = version.is_durable() || host.peers().is_some();
        (0..version.file().flow.triggers.len()).map(move |position| Self {
            version: Arc::clone(version),
            position,
            is_recorded,
        })
    }

    fn trigger(&self) -> &Trigger {
        &self.version.file().flow.triggers[self.position]
    }

    fn launch(&self, input: Object, time: Time, key: Text, mark: (Text, Value)) -> Launch {
        let mut launch = Launch::new(Arc::clone(&self.version), input.into());
        launch.trigger = object! {"type" => self.trigger().kind.word(), "time" => time};
        if self.is_recorded {
            (launch.key, launch.marks) = (Key::Given(key), vec![mark]);
        }
        launch
    }

    /// For reading again what has been checked, and so has no mistakes.
    fn read<T>(&self, read: fn(&Trigger, &mut Report) -> Option<T>) -> Option<T> {
        read(self.trigger(), &mut Report::new(Arc::clone(self.version.file().source())))
    }
}

#[derive(Debug, thiserror::Error)]
enum Setback {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("{}", .0.message())]
    Outside(#[from] Fault),
}

#[derive(Debug, thiserror::Error)]
#[error("a `{kind}` trigger of `{flow}`: {cause}")]
struct Trouble {
    kind: &'static str,
    flow: Text,
    cause: Text,
}

fn complain(host: &Host, armed: &Armed, cause: impl std::fmt::Display) {
    let (kind, flow) = (armed.trigger().kind.word(), armed.version.flow_id().into());
    host.report_trouble(&Trouble { kind, flow, cause: text!("{cause}") });
}

enum Duty {
    Ticks(Ticker),
    Files(Watcher),
    Messages(Taker),
}

impl Duty {
    /// Starts what is due, again and again, until the trigger is withdrawn or the host stops.
    async fn perform(mut self, host: Host, mut current: watch::Receiver<Armed>) {
        let mut lasting = None;
        loop {
            let armed = current.borrow_and_update().clone();
            let done = match &mut self {
                Self::Ticks(ticker) => ticker.start_due(&host, &armed).await,
                Self::Files(watcher) => watcher.start_due(&host, &armed).await,
                Self::Messages(taker) => taker.start_due(&host, &armed).await,
            };
            let pause = match done {
                Ok(pause) => {
                    lasting = None;
                    pause
                }
                Err(Setback::Refused(Refusal::Stopping)) => return,
                Err(setback) => {
                    let cause = text!("{setback}");
                    if lasting.replace(cause.clone()).as_ref() != Some(&cause) {
                        complain(&host, &armed, cause);
                    }
                    armed.read(Intake::read).and_then(|intake| intake.every).unwrap_or_default().max(BACK_OFF)
                }
            };
            if let Ok(Err(_withdrawn)) = tokio::time::timeout(pause, current.changed()).await {
                return;
            }
        }
    }
}

/// Keeps a task for each trigger of the latest deployment. Dropping this ends them.
pub(crate) async fn supervise(host: Host, mut deployments: watch::Receiver<Arc<Deployment>>) {
    let (mut posts, mut tasks) = (BTreeMap::<Text, watch::Sender<Armed>>::new(), JoinSet::new());
    loop {
        let deployment = Arc::clone(&deployments.borrow_and_update());
        let mut before = std::mem::take(&mut posts);
        let mut marked = BTreeSet::new();
        for (name, armed, duty) in deployment.flows.values().flat_map(|version| duties(version, &host)) {
            if armed.is_recorded {
                marked.insert(name.clone());
            }
            let post = before.remove(&name).unwrap_or_else(|| {
                let (post, current) = watch::channel(armed.clone());
                tasks.spawn(duty.perform(host.clone(), current));
                post
            });
            post.send_replace(armed);
            posts.insert(name, post);
        }
        drop(before);
        while tasks.try_join_next().is_some() {}
        // A flow that is broken now may be mended, and must then know what it has missed. A node with no flows
        // may only have started before those that have them.
        if !deployment.reports.iter().any(Report::has_errors)
            && (host.peers().is_none() || !deployment.flows.is_empty())
            && let Err(refusal) = ticks::forget_all_but(&host, &marked).await
        {
            host.report_trouble(&refusal);
        }
        if deployments.changed().await.is_err() {
            return;
        }
    }
}

/// Each has a name that stays the same while its flow's id and its schedule, folder or consumer do.
fn duties(version: &Arc<Version>, host: &Host) -> impl Iterator<Item = (Text, Armed, Duty)> {
    let now = host.now();
    let mut namesakes = BTreeMap::<Text, usize>::new();
    let mut name = move |what: Text| {
        let count = namesakes.entry(what.clone()).or_default();
        *count += 1;
        text!("{} #{count}", joined([version.flow_id(), &what]))
    };
    Armed::all_of(version, host).filter_map(move |armed| {
        if let Some(queue) = armed.read(Queue::read) {
            let (consumer, Queue { connection, stream, subject, .. }) =
                (consumer_name(version.flow_id(), &queue), queue);
            let name = name(text!("nats {connection} {stream} {consumer} {subject}"));
            return Some((name, armed, Duty::Messages(Taker::default())));
        }
        if let Some(schedule) = armed.read(Schedule::read) {
            let name = name(text!("{schedule}"));
            return Some((name.clone(), armed, Duty::Ticks(Ticker::new(&name, schedule, now))));
        }
        let folder = match armed.read(Intake::read)? {
            Intake { folder, connection: Some(name), .. } => text!("{name}\0{}", folder.display()),
            Intake { folder, .. } => folder.to_string_lossy().into(),
        };
        let watcher = Watcher::new(version.flow_id(), &folder);
        Some((name(text!("{folder}/")), armed, Duty::Files(watcher)))
    })
}

/// Makes a name of the user's own texts, so that it is neither another such name nor the start of one.
fn joined(parts: [&str; 2]) -> Value {
    Vec::from(parts.map(Value::from)).into()
}
