//! Starting a run.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, oneshot};
use weir_engine::{Admission, Effect, Event, Pauses, Run, Signal, Slot, Start, Turn};
use weir_model::{Access, Overflow, Trigger};
use weir_store::{Created, NewRun, Opening, RunId, Seat, Status};
use weir_value::{Text, Value, text};

use super::journal::Journal;
use super::lookout::Lookout;
use super::pace::status_of;
use super::presence::{Order, Stay};
use super::records::mark_name;
use super::task::Task;
use super::{Answer, Host, Notice, Refusal, Until};
use crate::Version;

#[derive(Clone)]
pub struct Launch {
    pub version: Arc<Version>,
    pub input: Value,
    /// Members of `$$.trigger`.
    pub trigger: Value,
    /// `$$.request`. It is stored.
    pub request: Value,
    pub key: Key,
    /// A trigger's own bookkeeping, committed with the run, or in its place if it is a repeat or skipped.
    pub marks: Vec<(Text, Value)>,
    /// Whether it queues even if the flow's `concurrency` would skip it. Only for a durable run.
    pub must_run: bool,
    /// Whether wrong input makes a run that fails, and so is kept, instead of a refusal.
    pub takes_any_input: bool,
    /// With these, even if there are none yet, the run is recorded.
    pub pauses: Option<Pauses>,
    pub until: Until,
}

/// Launches of one flow that have the same key make one run. Such a run is always recorded.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Key {
    None,
    Given(Text),
    /// The `idempotencyKey` of the trigger at this position, if it has one.
    OfTrigger(usize),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Launched {
    pub id: RunId,
    pub is_new: bool,
    /// `None` if none was waited for, or if the host has stopped first.
    pub answer: Option<Answer>,
}

impl Launch {
    pub fn new(version: Arc<Version>, input: Value) -> Self {
        let (trigger, request, marks, must_run) = Default::default();
        Self {
            version,
            input,
            trigger,
            request,
            key: Key::None,
            marks,
            must_run,
            takes_any_input: false,
            pauses: None,
            until: Until::Recorded,
        }
    }
}

impl Host {
    /// Once a run has begun to act, dropping this does not stop it.
    pub async fn launch(&self, launch: Launch) -> Result<Launched, Refusal> {
        self.launch_with(launch, None).await
    }

    /// Where the store is shared, only that can hold a flow's `concurrency` for all nodes.
    pub fn records_all_runs_of(&self, version: &Version) -> bool {
        version.is_durable() || (version.file().flow.concurrency.is_some() && self.peers().is_some())
    }

    /// The key under which the run would queue, if its flow has `concurrency`.
    pub(crate) fn queue_of(&self, launch: &Launch) -> Option<Text> {
        let (now, program) = (self.now(), launch.version.program());
        let start =
            Start { input: launch.input.clone(), now, trigger: launch.trigger.clone(), ..Start::default() };
        Run::new(program, start).slot(program, Lookout::new(None).moment(now)).map(|slot| slot.key)
    }

    /// A signal is there before the run's first turn, and is recorded as its input.
    pub(super) async fn launch_with(
        &self,
        launch: Launch,
        opened_by: Option<(Signal, Opening)>,
    ) -> Result<Launched, Refusal> {
        let Launch { version, input, trigger, request, key, marks, must_run, takes_any_input, pauses, until } =
            launch;
        if self.0.presences.order() != Order::Work {
            return Err(Refusal::Stopping);
        }
        let (now, program) = (self.now(), version.program());
        let (id, flow) = (RunId::new(now, rand::random()), &version.file().flow);
        let (given_key, position) = match key {
            Key::None => (None, None),
            Key::Given(key) => (Some(key), None),
            Key::OfTrigger(position) => (None, Some(position)),
        };
        let keyed = position.and_then(|at| flow.triggers.get(at)).filter(|at| at.idempotency_key.is_some());
        let is_durable = self.records_all_runs_of(&version)
            || given_key.is_some()
            || keyed.is_some()
            || !marks.is_empty()
            || pauses.is_some();
        let (signal, opening) = opened_by.unzip();
        let recorded = signal.as_ref().map_or(&input, |signal| &signal.data);
        let journal = is_durable.then(|| Journal::new(id, now, recorded));
        let start = Start { id: text!("{id}"), input, now, tracing: false, is_durable, trigger, request };
        let mut run = Run::new(program, start);
        if let Some(pauses) = pauses {
            run.deliver(program, Event::Continued(pauses), &mut Vec::new());
        }
        if let Some(signal) = signal {
            run.deliver(program, Event::Signalled(signal), &mut Vec::new());
        }
        let Admission { idempotency_key, slot } = match takes_any_input {
            true => {
                Admission { idempotency_key: None, slot: run.slot(program, Lookout::new(None).moment(now)) }
            }
            false => {
                run.admission(program, Lookout::new(None).moment(now), position).map_err(Refusal::Input)?
            }
        };

        let Some(mut journal) = journal else {
            let answer = self.launch_unrecorded(id, version, run, slot, until).await?;
            return Ok(Launched { id, is_new: true, answer });
        };
        marks.into_iter().for_each(|(name, value)| journal.set_entry(mark_name(&name), value));
        let new = NewRun {
            flow: version.flow_id().clone(),
            version: version.id().clone(),
            created: now,
            key: given_key.or_else(|| Some(key_of_caller(keyed?, &idempotency_key?))),
            seat: slot.map(|Slot { key, limit, overflow }| Seat {
                key,
                limit,
                queues: must_run || overflow == Overflow::Queue,
            }),
            opening,
        };
        // On the heap, so that a launch which records nothing has little to move about.
        Box::pin(async move {
            let stay = Stay::begin(self, id, self.take_room()?);
            self.keep_version(&version).await?;
            self.launch_recorded(id, Task::new(stay, version, run, Some(journal)), new, until).await
        })
        .await
    }

    async fn launch_recorded(
        &self,
        id: RunId,
        mut task: Task,
        new: NewRun,
        until: Until,
    ) -> Result<Launched, Refusal> {
        let (waiting, (tell, told)) = (self.0.callers.wait_for(id, until), oneshot::channel());
        // A first turn before the first commit spares a commit, but must not keep an acknowledgement waiting.
        let is_slow = until == Until::Recorded && task.version.program().has_scripts();
        tokio::spawn(async move {
            let turn = (new.key.is_none() && new.seat.is_none() && !is_slow).then(|| task.turn());
            let created = task.create(new, turn.as_ref()).await;
            let is_admitted = matches!(created, Ok(Created::Admitted(_)));
            _ = tell.send(created);
            if is_admitted {
                task.drive(turn).await;
            }
        });
        match told.await.map_err(Refusal::damaged)?? {
            Created::Admitted(_) | Created::Queued => {
                Ok(Launched { id, is_new: true, answer: waiting.answer().await })
            }
            Created::Skipped => Err(Refusal::Skipped),
            Created::Forestalled => Ok(Launched { id, is_new: false, answer: None }),
            Created::Duplicate(id) => {
                let waiting = self.0.callers.wait_for(id, until);
                let answer = match self.stored_answer(id, until).await? {
                    None => waiting.answer().await,
                    given => given,
                };
                Ok(Launched { id, is_new: false, answer })
            }
        }
    }

    /// A run that ends in its first turn needs no task.
    async fn launch_unrecorded(
        &self,
        id: RunId,
        version: Arc<Version>,
        mut run: Run,
        slot: Option<Slot>,
        until: Until,
    ) -> Result<Option<Answer>, Refusal> {
        let (mut effects, started) = (Vec::new(), run.started());
        let turn = slot
            .is_none()
            .then(|| run.turn(version.program(), Lookout::new(None).moment(started), &mut effects));
        let turn = match turn {
            Some(Turn::Ended(ending)) if effects.iter().all(|effect| matches!(effect, Effect::Reply(_))) => {
                let status = status_of(&ending);
                self.tell(Notice::Status {
                    run: id,
                    version: &version,
                    status,
                    started,
                    ending: Some(&ending),
                });
                let reply = |effect| {
                    if let Effect::Reply(reply) = effect { Some(Answer::Reply(reply)) } else { None }
                };
                let mut answers = effects.into_iter().filter_map(reply).chain([Answer::Ending(ending)]);
                return Ok(answers.find(|answer| until.is_met_by(answer)));
            }
            other => other,
        };
        let (stay, waiting) = (Stay::begin(self, id, self.take_room()?), self.0.callers.wait_for(id, until));
        let pass = slot
            .map(|slot| self.0.gates.join(version.flow_id(), slot).ok_or(Refusal::Skipped))
            .transpose()?;
        let mut task = Task::new(stay, version, run, None);
        task.effects = effects;
        tokio::spawn(async move {
            let _pass = match pass {
                Some(pass) => Some(pass.await_turn().await),
                None => None,
            };
            task.tell_status(Status::Running, None);
            task.drive(turn).await;
        });
        Ok(waiting.answer().await)
    }

    pub(super) fn take_room(&self) -> Result<OwnedSemaphorePermit, Refusal> {
        Arc::clone(&self.0.room).try_acquire_owned().map_err(|_| Refusal::Overloaded)
    }
}

/// A caller may choose what a route computes, and must not take the key of a tick, a file or another caller.
fn key_of_caller(trigger: &Trigger, key: &str) -> Text {
    match trigger.access() {
        Access::Token => text!("route {key}"),
        Access::Public => text!("open route {key}"),
        Access::Connection(name) => text!("caller {:?} {key}", name.as_str()),
    }
}
