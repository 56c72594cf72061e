//! Drives one run in memory, on the calling thread, until it ends.

use std::collections::HashMap;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use tokio::runtime::Runtime;
use tokio::task::AbortHandle;
use weir_engine::{
    Call, CallId, ComponentProgress, Effect, Ending, Event, Failure, Moment, Program, Run, Signal, Start,
    StepEnded, Turn, Watch,
};
use weir_services::{LogLine, Reply, Request, Services};
use weir_store::RunId;
use weir_value::{Object, Result, Time, Value, text};

use crate::clock::Clock;
use crate::threads::Threads;

/// The cancel flag may be set by a signal handler, which cannot wake anybody.
const CANCEL_POLL: Duration = Duration::from_millis(50);

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

/// Hears what a run has to tell as it goes.
pub trait Observer {
    fn wants_trace(&self) -> bool;

    fn step_ended(&mut self, step: &StepEnded);

    fn cleanup_failed(&mut self, failure: &Failure);

    fn replied(&mut self, reply: &weir_engine::Reply);

    fn cancelling(&mut self);

    /// The run waits for nothing but `signal`, which cannot come.
    fn stranded(&mut self, signal: &str);

    /// Told a few times a second, of the first stream under way. There are no components if none is.
    fn progress(&mut self, components: &[ComponentProgress], now: Time);

    /// The run is about to wait, so this is the time to flush.
    fn idle(&mut self);
}

pub struct Driver {
    services: Services,
    lookout: Lookout,
    /// Started by the first call that has to wait. Most runs never pay for it.
    runtime: Option<Runtime>,
    calls: HashMap<CallId, AbortHandle>,
    answers: (mpsc::Sender<Answer>, mpsc::Receiver<Answer>),
}

struct Lookout {
    cancel: Arc<AtomicBool>,
    clock: Clock,
}

type Answer = (CallId, Result<Object>);

impl Driver {
    /// Setting `cancel` cancels the run.
    pub fn new(log: Arc<dyn Fn(&LogLine) + Send + Sync>, cancel: Arc<AtomicBool>) -> Self {
        Self {
            services: Services::new(log),
            lookout: Lookout { cancel, clock: Clock::start() },
            runtime: None,
            calls: HashMap::new(),
            answers: mpsc::channel(),
        }
    }

    pub fn services(&self) -> &Services {
        &self.services
    }

    /// `signals` are all that the run will get. If it comes to wait for any other, it is cancelled.
    pub fn run(
        &mut self,
        program: &Program,
        input: Value,
        signals: Vec<Signal>,
        observer: &mut dyn Observer,
    ) -> io::Result<Ending> {
        let id = text!("{}", RunId::new(self.now(), rand::random()));
        let mut run = Run::new(
            program,
            Start { id, input, now: self.now(), tracing: observer.wants_trace(), ..Start::default() },
        );
        let mut effects = Vec::new();
        signals.into_iter().for_each(|signal| run.deliver(program, Event::Signalled(signal), &mut effects));
        let (mut is_cancelled, mut progress_told) = (false, self.now());
        loop {
            if !is_cancelled && self.lookout.is_cancel_requested() {
                is_cancelled = true;
                observer.cancelling();
                run.deliver(program, Event::CancelRequested, &mut effects);
            }
            let (now, seed) = (self.now(), rand::random());
            let moment = Moment { now, seed, watch: &self.lookout, workers: Some(&Threads) };
            let turn = run.turn(program, moment, &mut effects);
            if now.since(progress_told) >= PROGRESS_INTERVAL {
                progress_told = now;
                observer.progress(&run.stream_progress(program), now);
            }
            for effect in effects.drain(..) {
                self.carry_out(effect, program, &run, observer)?;
            }
            let patience = match turn {
                Turn::Ended(ending) => return Ok(ending),
                Turn::GaveWay => Duration::ZERO,
                Turn::Waiting { until } => {
                    until.map_or(CANCEL_POLL, |until| until.since(self.now()).min(CANCEL_POLL))
                }
            };
            let answers = &self.answers.1;
            let first = answers.try_recv().ok().or_else(|| {
                observer.idle();
                answers.recv_timeout(patience).ok()
            });
            if first.is_none()
                && self.calls.is_empty()
                && run.next_timer().is_none()
                && !patience.is_zero()
                && let Some(signal) = { run.awaited_signals().next().cloned() }
            {
                // A `finally` that waits for a signal is not stopped even by this.
                if std::mem::replace(&mut is_cancelled, true) {
                    return Ok(Ending::Cancelled);
                }
                observer.stranded(&signal);
                run.deliver(program, Event::CancelRequested, &mut effects);
            }
            for (call, result) in first.into_iter().chain(answers.try_iter()) {
                self.calls.remove(&call);
                run.deliver(program, Event::CallFinished(call, result), &mut effects);
            }
        }
    }

    /// Whether a flow has used standard output for records, so that nothing else should go there.
    pub fn has_written_stdout(&self) -> bool {
        self.services.has_written_stdout()
    }

    fn now(&self) -> Time {
        self.lookout.now()
    }

    fn carry_out(
        &mut self,
        effect: Effect,
        program: &Program,
        run: &Run,
        observer: &mut dyn Observer,
    ) -> io::Result<()> {
        match effect {
            Effect::StartCall(call) => self.start(call, program, run)?,
            Effect::CancelCall(call) => self.calls.remove(&call).iter().for_each(AbortHandle::abort),
            Effect::CloseSession(session) => self.services.close(run.id(), session),
            Effect::Log { flow, message } => self.services.log(&LogLine::info(message, run.id(), flow)),
            Effect::Reply(reply) => observer.replied(&reply),
            Effect::Commit | Effect::Subscribe(_) | Effect::Unsubscribe(_) => {}
            Effect::ReportCleanupFailure(failure) => observer.cleanup_failed(&failure),
            Effect::Trace(step) => observer.step_ended(&step),
        }
        Ok(())
    }

    fn start(
        &mut self,
        Call {
            id, service, input, session, flow, key, transaction, is_recorded, may_be_repeat, dropped, ..
        }: Call,
        program: &Program,
        run: &Run,
    ) -> io::Result<()> {
        let service = program.defined_service(&service).or_else(|| weir_services::find(&service));
        let service = service.expect("the program was compiled against these services");
        let answers = self.answers.0.clone();
        // Sending fails only when the driver has gone, and then nobody wants the answer.
        let answer = move |result| drop(answers.send((id, result)));
        match self.services.perform(Request {
            service,
            input,
            run: run.id().clone(),
            flow,
            session,
            key,
            transaction,
            is_recorded,
            may_be_repeat,
            dropped,
        }) {
            Reply::Now(result) => answer(result),
            Reply::Later(result) => {
                let task = self.runtime()?.spawn(async move { answer(result.await) });
                self.calls.insert(id, task.abort_handle());
            }
        }
        Ok(())
    }

    fn runtime(&mut self) -> io::Result<&Runtime> {
        let runtime = match self.runtime.take() {
            Some(started) => started,
            None => tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?,
        };
        Ok(self.runtime.insert(runtime))
    }
}

impl Watch for Lookout {
    fn now(&self) -> Time {
        self.clock.now()
    }

    fn is_cancel_requested(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            self.calls.values().for_each(AbortHandle::abort);
            runtime.block_on(self.services.settle());
            // A name lookup cannot be interrupted, and is not worth waiting for.
            runtime.shutdown_background();
        }
        weir_services::await_uploads();
    }
}
