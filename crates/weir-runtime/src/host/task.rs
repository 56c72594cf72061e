//! One stay of a run in memory: take a turn, commit, act, wait.

mod committing;

use std::collections::VecDeque;
use std::sync::Arc;

use weir_engine::{Effect, Ending, Event, Run, Turn};
use weir_services::LogLine;
use weir_store::{Letter, Status, Term};
use weir_value::{Duration, Text, Time, text};

use super::calls::Calls;
use super::journal::Journal;
use super::lookout::Lookout;
use super::messages::open_letter;
use super::pace::{Pace, starts_call, status_of};
use super::presence::{Order, Stay};
use super::{Answer, Notice};
use crate::Version;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

pub(super) struct Task {
    stay: Stay,
    pub version: Arc<Version>,
    run: Run,
    /// `None` if the run is not durable.
    journal: Option<Journal>,
    pace: Pace,
    /// In a shared store: this node's when the run was last claimed or committed.
    pub term: Option<Term>,
    calls: Calls,
    pub effects: Vec<Effect>,
    pub letters: VecDeque<Letter>,
    has_heard_cancel: bool,
    /// Whether somebody may wait for its answer on another node.
    pub has_distant_callers: bool,
    progress_told: Time,
}

/// The run is no longer this task's to work on.
struct Gone;

impl Task {
    pub(super) fn new(stay: Stay, version: Arc<Version>, run: Run, journal: Option<Journal>) -> Self {
        let (calls, progress_told) =
            (Calls::new(stay.host.0.services.clone(), run.id().clone()), run.started());
        let (pace, term) = (Pace::new(stay.host.now()), None);
        let (effects, letters, has_heard_cancel, has_distant_callers) = Default::default();
        Self {
            stay,
            version,
            run,
            journal,
            pace,
            term,
            calls,
            effects,
            letters,
            has_heard_cancel,
            has_distant_callers,
            progress_told,
        }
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
        let mut turn = match (taken, self.stay.host.0.presences.order(), &self.journal) {
            (Some(turn), ..) => turn,
            (None, Order::Work, _) | (None, Order::Finish, None) => {
                let mut turn = self.turn();
                has_committed = self.needs_commit(&turn);
                if has_committed {
                    self.commit(&mut turn).await?;
                }
                turn
            }
            (None, _, Some(_)) => return self.hand_over().await,
            (None, _, None) => return Err(Gone),
        };
        if starts_call(&self.effects) {
            self.make_sure_of_claim(&mut turn).await?;
        }
        let has_answers = self.carry_out_effects();
        match turn {
            Turn::Ended(ending) => {
                if self.journal.is_none() {
                    self.tell_status(status_of(&ending), Some(&ending));
                }
                self.stay.host.clear_up_after(self.run.id());
                let (Stay { host, id, .. }, answer) = (&self.stay, Answer::Ending(ending));
                let requests = self.run.unanswered_requests().flat_map(|request| request.parse());
                requests.for_each(|request| host.answer_request(request, &answer));
                host.answer_callers(*id, &answer, self.has_distant_callers);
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
            self.has_heard_cancel = true;
            self.pace.end_rest();
            self.run.deliver(program, Event::CancelRequested, &mut self.effects);
        }
        self.open_letters();
        let now = self.letters.front().map_or_else(|| self.stay.host.now(), |letter| letter.sent);
        let lookout = Lookout::new(Some(&self.stay.presence));
        let turn = self.run.turn(self.version.program(), lookout.moment(now), &mut self.effects);
        if let Some(journal) = &mut self.journal {
            self.effects.iter().for_each(|effect| journal.note(effect, &self.version));
        }
        self.pace.note_turn(
            &turn,
            &self.effects,
            self.calls.are_under_way() || !self.letters.is_empty(),
            now,
        );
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
            match open_letter(signal, &data, subscription) {
                Ok(event) => self.run.deliver(self.version.program(), event, &mut self.effects),
                Err(error) => {
                    journal.note_letter_taken(number);
                    return self.break_off(text!("a signal for the run is damaged in the store: {error}"));
                }
            }
            journal.note_letter_taken(number);
            if subscription.is_some() {
                break;
            }
        }
    }

    /// The next turn is the last.
    fn break_off(&mut self, cause: Text) {
        self.calls.abandon();
        self.letters.clear();
        self.run.break_off(self.version.program(), cause, &mut self.effects);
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
                Effect::Reply(reply) => match reply.request.as_ref().and_then(|request| request.parse().ok())
                {
                    Some(request) => host.answer_request(request, &Answer::Reply(reply)),
                    None => host.answer_callers(*run, &Answer::Reply(reply), self.has_distant_callers),
                },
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
        let alarm = until.into_iter().chain(self.pace.departure(now)).min().map(|alarm| alarm.since(now));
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
            match host.insist(|| host.0.store.letters(*id)).await {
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
