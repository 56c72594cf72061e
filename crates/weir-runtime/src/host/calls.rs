//! The calls that one run has under way, and the sessions that they have opened.

use std::collections::{BTreeSet, HashMap};
use std::future::poll_fn;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::{Mutex, PoisonError};
use std::task::Poll;

use tokio::task::{AbortHandle, JoinSet};
use weir_engine::{Call, CallId, Event, Program};
use weir_services::{Question, Reply, Request, Services, StateCall};
use weir_value::{Fault, Object, Result, Text, code, text};

use super::Host;
use super::journal::Journal;

type Later = Pin<Box<dyn Future<Output = Result<Object>> + Send>>;

pub(super) struct Calls {
    services: Services,
    run: Text,
    /// A run that has nothing to do but wait for its one call makes that itself, which spares a task.
    /// The mutex is never locked: it only lets a task be borrowed across an `await`.
    own: Option<(CallId, Mutex<Later>)>,
    /// Whether the tasks that close the sockets of a cancelled call have yet to get their turn.
    has_cancelled: bool,
    running: JoinSet<Result<Object>>,
    ids: HashMap<tokio::task::Id, CallId>,
    handles: HashMap<CallId, AbortHandle>,
    sessions: BTreeSet<u64>,
}

impl Calls {
    pub(super) fn new(services: Services, run: Text) -> Self {
        let (running, ids, handles, sessions) = Default::default();
        Self { services, run, own: None, has_cancelled: false, running, ids, handles, sessions }
    }

    pub(super) fn are_under_way(&self) -> bool {
        self.own.is_some() || !self.handles.is_empty()
    }

    pub(super) fn has_sessions(&self) -> bool {
        !self.sessions.is_empty()
    }

    /// Gives the answer, if there is one at once.
    pub(super) fn start(
        &mut self,
        call: Call,
        program: &Program,
        host: &Host,
        journal: Option<&mut Journal>,
    ) -> Option<Event> {
        let Call {
            id,
            service,
            input,
            session,
            flow,
            key,
            transaction,
            is_recorded,
            may_be_repeat,
            dropped,
            ..
        } = call;
        self.sessions.extend(session.as_ref().map(|session| session.id));
        self.sessions.extend(transaction.map(|transaction| transaction.id));
        let declared = program.defined_service(&service).or_else(|| weir_services::find(&service));
        let reply = match (StateCall::of(&service, &input), declared) {
            (Some(call), _) => keep_state(call, host.clone(), journal),
            _ if service == Question::SERVICE => {
                host.ask(input, journal).unwrap_or_else(|fault| Reply::Now(Err(fault)))
            }
            (None, Some(service)) => self.services.perform(Request {
                service,
                input,
                run: self.run.clone(),
                flow,
                session,
                key,
                transaction,
                is_recorded,
                may_be_repeat,
                dropped,
            }),
            (None, None) => {
                Reply::Now(Err(Fault::new(code::UNSUPPORTED, text!("no service named `{service}`"))))
            }
        };
        match reply {
            Reply::Now(result) => return Some(Event::CallFinished(id, result)),
            Reply::Later(later) => {
                self.hand_off();
                self.own = Some((id, later.into()));
            }
        }
        None
    }

    fn hand_off(&mut self) {
        if let Some((id, later)) = self.own.take() {
            let handle = self.running.spawn(later.into_inner().unwrap_or_else(PoisonError::into_inner));
            self.ids.insert(handle.id(), id);
            self.handles.insert(id, handle);
        }
    }

    pub(super) fn cancel(&mut self, call: CallId) {
        self.has_cancelled = true;
        self.own.take_if(|(own, _)| *own == call);
        if let Some(handle) = self.handles.remove(&call) {
            self.ids.remove(&handle.id());
            handle.abort();
        }
    }

    /// Never, if no call is under way. Nothing is lost if it is dropped.
    pub(super) async fn next_answer(&mut self) -> Event {
        if std::mem::take(&mut self.has_cancelled) {
            tokio::task::yield_now().await;
        }
        if let (Some((id, later)), true) = (&mut self.own, self.handles.is_empty()) {
            let later = later.get_mut().unwrap_or_else(PoisonError::into_inner);
            let panicked = |_| Poll::Ready(Err(Fault::new(code::OUTCOME_UNKNOWN, "the call panicked")));
            let poll = poll_fn(|cx| {
                catch_unwind(AssertUnwindSafe(|| later.as_mut().poll(cx))).unwrap_or_else(panicked)
            });
            let answer = Event::CallFinished(*id, poll.await);
            self.own = None;
            return answer;
        }
        self.hand_off();
        while let Some(ended) = self.running.join_next_with_id().await {
            if let Some(answer) = self.answer(ended) {
                return answer;
            }
        }
        std::future::pending().await
    }

    /// For before a turn, during which the calls have to go on without the run.
    pub(super) fn ready_answer(&mut self) -> Option<Event> {
        self.hand_off();
        loop {
            let ended = self.running.try_join_next_with_id()?;
            if let Some(answer) = self.answer(ended) {
                return Some(answer);
            }
        }
    }

    /// `None` for a call that has been cancelled.
    fn answer(
        &mut self,
        ended: Result<(tokio::task::Id, Result<Object>), tokio::task::JoinError>,
    ) -> Option<Event> {
        let (task, result) = ended
            .unwrap_or_else(|panic| (panic.id(), Err(Fault::new(code::OUTCOME_UNKNOWN, text!("{panic}")))));
        let call = self.ids.remove(&task)?;
        self.handles.remove(&call);
        Some(Event::CallFinished(call, result))
    }

    pub(super) fn close_session(&mut self, session: u64) {
        self.sessions.remove(&session);
        self.services.close(&self.run, session);
    }

    /// A commit may count on what the sessions have written only after this.
    pub(super) fn flush_sessions(&self) -> io::Result<()> {
        let flush = || self.sessions.iter().try_for_each(|&session| self.services.flush(&self.run, session));
        if self.has_sessions() { tokio::task::block_in_place(flush) } else { Ok(()) }
    }

    /// Cancels every call, and closes every session.
    pub(super) fn abandon(&mut self) {
        *self = Self::new(self.services.clone(), self.run.clone());
    }

    /// For a durable run, which somebody else will go on with.
    pub(super) fn suspend_sessions(&mut self) {
        std::mem::take(&mut self.sessions)
            .into_iter()
            .for_each(|session| self.services.suspend(&self.run, session));
    }
}

impl Drop for Calls {
    fn drop(&mut self) {
        self.own = None;
        self.sessions.iter().for_each(|&session| self.services.close(&self.run, session));
    }
}

/// A durable run's values go into its next commit.
fn keep_state(call: StateCall, host: Host, journal: Option<&mut Journal>) -> Reply {
    let (StateCall::Get { key, .. } | StateCall::Set { key, .. }) = &call;
    let name = text!("state:{key}");
    let unreachable = |refusal| Fault::new(code::CONNECTION, text!("{refusal}"));
    let own = journal.as_ref().and_then(|journal| journal.entry(&name)).cloned();
    match (call, journal) {
        (StateCall::Get { default, .. }, _) if let Some(own) = own => {
            Reply::Now(Ok(StateCall::results(own, default)))
        }
        (StateCall::Get { default, .. }, journal) => {
            let is_recorded = journal.is_some();
            Reply::Later(Box::pin(async move {
                let found = host.entry(name, is_recorded).await.map_err(unreachable)?;
                Ok(StateCall::results(found, default))
            }))
        }
        (StateCall::Set { value, .. }, Some(journal)) => {
            journal.set_entry(name, value);
            Reply::Now(Ok(Object::new()))
        }
        (StateCall::Set { value, .. }, None) => Reply::Later(Box::pin(async move {
            host.set_entry(name, value).await.map(|()| Object::new()).map_err(unreachable)
        })),
    }
}
