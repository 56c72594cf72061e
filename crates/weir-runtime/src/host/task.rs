//! One stay of a run in memory: take a turn, commit, act, wait.

use std::collections::VecDeque;
use std::sync::Arc;

use tokio::sync::OwnedSemaphorePermit;
use weir_engine::{Effect, Ending, Event, Run, Signal, Turn};
use weir_services::LogLine;
use weir_store::{Commit, Committed, Created, Hold, Letter, NewRun, RunId, Status};
use weir_value::{Duration, Time};

use super::calls::Calls;
use super::inspection::CONTINUE;
use super::journal::Journal;
use super::lookout::Lookout;
use super::messages::Envelope;
use super::presence::{Order, Presence};
use super::{Answer, Host, Notice, Refusal};
use crate::Version;

/// A run whose next timer is nearer than this stays in memory. So does one with large values, for this long.
const STAY: Duration = Duration::from_secs(2);
/// A shorter wait is not worth a commit to say so.
const NOTABLE_WAIT: Duration = Duration::from_millis(250);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);
const LONGEST_BACKOFF: Duration = Duration::from_secs(5);

pub(super) struct Task {
    stay: Stay,
    pub version: Arc<Version>,
    run: Run,
    /// `None` if the run is not durable.
    journal: Option<Journal>,
    calls: Calls,
    pub effects: Vec<Effect>,
    pub letters: VecDeque<Letter>,
    has_heard_cancel: bool,
    /// Since when it has done nothing but wait.
    idle_since: Option<Time>,
    progress_told: Time,
}

/// A run's place in memory.
pub(super) struct Stay {
    host: Host,
    id: RunId,
    presence: Arc<Presence>,
    _room: OwnedSemaphorePermit,
}

/// The run is no longer this task's to work on.
struct Gone;

impl Stay {
    pub(super) fn begin(host: &Host, id: RunId, _room: OwnedSemaphorePermit) -> Self {
        Self { host: host.clone(), id, presence: host.0.presences.enter(id), _room }
    }
}

impl Drop for Stay {
    fn drop(&mut self) {
        self.host.0.presences.leave(self.id, &self.presence);
        if std::thread::panicking() {
            self.host.0.callers.dismiss(self.id);
        }
    }
}

impl Task {
    pub(super) fn new(stay: Stay, version: Arc<Version>, run: Run, journal: Option<Journal>) -> Self {
        let (calls, progress_told) =
            (Calls::new(stay.host.0.services.clone(), run.id().clone()), run.started());
        let (effects, letters, has_heard_cancel, idle_since) = Default::default();
        Self {
            stay,
            version,
            run,
            journal,
            calls,
            effects,
            letters,
            has_heard_cancel,
            idle_since,
            progress_told,
        }
    }

    /// Makes the run in the store. With no `turn` it has had none, since it may have to queue or be a repeat.
    pub(super) async fn create(&mut self, new: NewRun, turn: Option<&Turn>) -> Result<Created, Refusal> {
        let (status, commit) = self.take_commit(turn.unwrap_or(&Turn::GaveWay));
        let created = self.stay.host.0.store.create(new, Arc::clone(&commit)).await?;
        match &created {
            Created::Admitted(committed) => _ = self.after_commit(status, &commit, committed, turn),
            Created::Queued => self.tell_status(Status::Queued, None),
            Created::Duplicate(_) | Created::Skipped | Created::Forestalled => {}
        }
        Ok(created)
    }

    /// `turn` is one whose effects have yet to be carried out, and that needs no commit.
    pub(super) async fn drive(mut self, mut turn: Option<Turn>) {
        while self.step(turn.take()).await.is_ok() {}
        if self.journal.is_some() {
            self.calls.suspend_sessions();
        }
    }

    async fn step(&mut self, taken: Option<Turn>) -> Result<(), Gone> {
        let mut has_committed = taken.is_some();
        let turn = match (taken, self.stay.host.0.presences.order(), &self.journal) {
            (Some(turn), ..) => turn,
            (None, Order::Work, _) | (None, Order::Finish, None) => {
                let turn = self.turn();
                has_committed = self.needs_commit(&turn);
                if has_committed {
                    self.commit(&turn).await?;
                }
                turn
            }
            (None, _, Some(_)) => return self.hand_over().await,
            (None, _, None) => return Err(Gone),
        };
        let has_answers = self.carry_out_effects();
        match turn {
            Turn::Ended(ending) => {
                if self.journal.is_none() {
                    self.tell_status(status_of(&ending), Some(&ending));
                }
                self.stay.host.clear_up_after(self.run.id());
                let (requests, answer) = (self.run.unanswered_requests(), Answer::Ending(ending));
                for waited_for in requests.flat_map(|request| request.parse()).chain([self.stay.id]) {
                    self.stay.host.0.callers.answer(waited_for, &answer);
                }
                return Err(Gone);
            }
            _ if self.journal.as_ref().is_some_and(|journal| journal.is_released) => return Err(Gone),
            Turn::Waiting { until } if !has_answers && self.letters.is_empty() => self.wait(until).await,
            _ if has_committed => {}
            _ => tokio::task::yield_now().await,
        }
        self.gather_news().await;
        Ok(())
    }

    pub(super) fn turn(&mut self) -> Turn {
        let program = self.version.program();
        if !self.has_heard_cancel && self.stay.presence.is_cancelled() {
            (self.has_heard_cancel, self.idle_since) = (true, None);
            self.run.deliver(program, Event::CancelRequested, &mut self.effects);
        }
        self.open_letters();
        let now = self.letters.front().map_or_else(|| self.stay.host.now(), |letter| letter.sent);
        let lookout = Lookout::new(Some(&self.stay.presence));
        let turn = self.run.turn(self.version.program(), lookout.moment(now), &mut self.effects);
        if let Some(journal) = &mut self.journal {
            self.effects.iter().for_each(|effect| journal.note(effect, &self.version));
        }
        let starts_call = self.effects.iter().any(|effect| matches!(effect, Effect::StartCall(_)));
        let is_busy = starts_call || self.calls.are_under_way() || !self.letters.is_empty();
        let is_idle = matches!(turn, Turn::Waiting { .. }) && !is_busy;
        self.idle_since = is_idle.then(|| self.idle_since.filter(|_| self.effects.is_empty()).unwrap_or(now));
        self.tell_progress(now);
        turn
    }

    /// Stops at one that was sent after a timer had run out, since that has to fire first. Stops after one
    /// that came by key too: the run may then wait for another that has been kept, and is older than the next.
    fn open_letters(&mut self) {
        let Some(journal) = &mut self.journal else { return };
        while let Some(Letter { number, signal, data, subscription, .. }) =
            self.letters.pop_front_if(|letter| self.run.next_timer().is_none_or(|timer| letter.sent < timer))
        {
            if subscription.is_some_and(|subscription| !self.run.is_subscribed(subscription)) {
                continue;
            }
            let signalled = |name| {
                let envelope: Envelope = rmp_serde::from_slice(&data).unwrap_or_default();
                Signal { name, subscription, ..envelope.signal }
            };
            let event = match signal {
                None => Event::CancelRequested,
                Some(name) if name == CONTINUE => {
                    Event::Continued(rmp_serde::from_slice(&data).unwrap_or_default())
                }
                Some(name) => Event::Signalled(signalled(name)),
            };
            self.run.deliver(self.version.program(), event, &mut self.effects);
            journal.note_letter_taken(number);
            if subscription.is_some() {
                break;
            }
        }
    }

    /// Whether the run will do nothing for at least this long, unless it is told something.
    fn will_rest(&self, duration: Duration, now: Time) -> bool {
        self.idle_since.is_some() && self.run.next_timer().is_none_or(|timer| timer.since(now) >= duration)
    }

    fn needs_commit(&self, turn: &Turn) -> bool {
        let Some(journal) = &self.journal else { return false };
        let now = self.stay.host.now();
        matches!(turn, Turn::Ended(_)) || journal.wants_commit(now) || self.will_rest(NOTABLE_WAIT, now)
    }

    fn take_commit(&mut self, turn: &Turn) -> (Status, Arc<Commit>) {
        let now = self.stay.host.now();
        let (status, ending) = match turn {
            Turn::Ended(ending) => (status_of(ending), Some(ending)),
            _ if self.will_rest(NOTABLE_WAIT, now) => (Status::Waiting, None),
            _ => (Status::Running, None),
        };
        let may_leave = self.will_rest(STAY, now) && !self.calls.has_sessions();
        let journal = self.journal.as_mut().expect("only a durable run is committed");
        let mut commit = journal.take_commit(&mut self.run, self.version.program(), status, ending, now);
        if may_leave
            && (!journal.has_large_values() || self.idle_since.is_some_and(|since| now.since(since) >= STAY))
        {
            commit.hold = Hold::Release(self.run.next_timer());
        }
        (status, Arc::new(commit))
    }

    async fn commit(&mut self, turn: &Turn) -> Result<(), Gone> {
        let (status, commit) = self.take_commit(turn);
        let committed = self.persist(&commit).await?;
        self.after_commit(status, &commit, &committed, Some(turn))
    }

    /// The run does nothing until the store is well again.
    async fn persist(&self, commit: &Arc<Commit>) -> Result<Committed, Gone> {
        let (host, mut backoff) = (&self.stay.host, Duration::from_millis(50));
        // After a flush that failed, a later one proves nothing. Resuming checks what is really there.
        if let Err(error) = self.calls.flush_sessions() {
            host.tell(Notice::Trouble(&error));
        }
        loop {
            match host.0.store.commit(Arc::clone(commit)).await {
                Ok(committed) => return Ok(committed),
                Err(_) if host.0.presences.order() != Order::Work => return Err(Gone),
                Err(error) => host.tell(Notice::Trouble(&error)),
            }
            tokio::time::sleep(backoff).await;
            backoff = LONGEST_BACKOFF.min(backoff * 2);
        }
    }

    fn after_commit(
        &mut self,
        status: Status,
        commit: &Commit,
        committed: &Committed,
        turn: Option<&Turn>,
    ) -> Result<(), Gone> {
        let (Committed::Done { roused }, Some(journal)) = (committed, &mut self.journal) else {
            return Err(Gone);
        };
        journal.note_committed(status, commit, self.stay.host.now());
        if commit.status.is_some() {
            self.tell_steps();
            self.tell_status(status, if let Some(Turn::Ended(ending)) = turn { Some(ending) } else { None });
        }
        roused.iter().for_each(|&run| self.stay.host.rouse(run));
        Ok(())
    }

    /// Takes no further turn, which could leave a call that is not `repeatable` recorded and never made.
    async fn hand_over(&mut self) -> Result<(), Gone> {
        while self.calls.are_under_way() && self.stay.host.0.presences.order() != Order::Leave {
            self.wait(None).await;
        }
        self.idle_since = None;
        let (_, mut commit) = self.take_commit(&Turn::GaveWay);
        Arc::make_mut(&mut commit).hold = Hold::Release(Some(self.stay.host.now()));
        self.persist(&commit).await.and(Err(Gone))
    }

    /// Says whether any call was answered at once.
    fn carry_out_effects(&mut self) -> bool {
        let (Stay { host, id: run, .. }, version) = (&self.stay, &*self.version);
        let mut answers = Vec::new();
        for effect in self.effects.drain(..) {
            match effect {
                Effect::StartCall(call) => {
                    answers.extend(self.calls.start(call, version.program(), host, self.journal.as_mut()))
                }
                Effect::CancelCall(call) => self.calls.cancel(call),
                Effect::CloseSession(session) => self.calls.close_session(session),
                Effect::Reply(reply) => {
                    let request = reply.request.as_ref().and_then(|request| request.parse().ok());
                    host.0.callers.answer(request.unwrap_or(*run), &Answer::Reply(reply))
                }
                Effect::Log { flow, message } => {
                    host.0.services.log(&LogLine::info(message, self.run.id(), flow))
                }
                Effect::ReportCleanupFailure(failure) => {
                    host.tell(Notice::CleanupFailed { run: *run, failure: &failure })
                }
                Effect::Trace(step) => host.tell(Notice::Step { run: *run, version, step: &step }),
                Effect::Commit | Effect::Subscribe(_) | Effect::Unsubscribe(_) => {}
            }
        }
        let has_answers = !answers.is_empty();
        answers.into_iter().for_each(|answer| self.run.deliver(version.program(), answer, &mut self.effects));
        has_answers
    }

    async fn wait(&mut self, until: Option<Time>) {
        let now = self.stay.host.now();
        let leaves = self.idle_since.map(|since| since.after(STAY)).filter(|&leaves| leaves > now);
        let alarm = until.into_iter().chain(leaves).min().map(|alarm| alarm.since(now));
        tokio::select! {
            answer = self.calls.next_answer() => self.run.deliver(self.version.program(), answer, &mut self.effects),
            () = self.stay.presence.bell.notified() => {}
            () = async { tokio::time::sleep(alarm.unwrap_or_default()).await }, if alarm.is_some() => {}
        }
    }

    async fn gather_news(&mut self) {
        while let Some(answer) = self.calls.ready_answer() {
            self.run.deliver(self.version.program(), answer, &mut self.effects);
        }
        let Stay { host, id, presence, .. } = &self.stay;
        if self.journal.is_some() && presence.has_letters() {
            match host.0.store.letters(*id).await {
                Ok(letters) => self.letters = letters.into(),
                Err(error) => host.tell(Notice::Trouble(&error)),
            }
        }
    }

    /// So that they are heard before the status that they have led to.
    fn tell_steps(&mut self) {
        let (Stay { host, id: run, .. }, version) = (&self.stay, &*self.version);
        self.effects.retain(|effect| {
            let Effect::Trace(step) = effect else { return true };
            host.tell(Notice::Step { run: *run, version, step });
            false
        });
    }

    fn tell_progress(&mut self, now: Time) {
        if now.since(self.progress_told) >= PROGRESS_INTERVAL {
            self.progress_told = now;
            let components = &self.run.stream_progress(self.version.program());
            if !components.is_empty() {
                self.stay.host.tell(Notice::Progress { run: self.stay.id, components });
            }
        }
    }

    pub(super) fn tell_status(&self, status: Status, ending: Option<&Ending>) {
        let (run, version, started) = (self.stay.id, &*self.version, self.run.started());
        self.stay.host.tell(Notice::Status { run, version, status, started, ending });
    }
}

pub fn status_of(ending: &Ending) -> Status {
    match ending {
        Ending::Succeeded(_) => Status::Succeeded,
        Ending::Failed(_) => Status::Failed,
        Ending::Cancelled => Status::Cancelled,
    }
}
