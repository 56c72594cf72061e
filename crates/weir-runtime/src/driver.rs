//! Drives one run in memory, on the calling thread, until it ends.

use std::collections::HashMap;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use tokio::runtime::Runtime;
use tokio::task::AbortHandle;
use weir_engine::{
    Call, CallId, ComponentProgress, Effect, Ending, Event, Failure, Moment, Program, Run, Start, StepEnded,
    Turn, Watch,
};
use weir_services::{Level, LogLine, Reply, Request, Services};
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

    fn cancelling(&mut self);

    /// Told a few times a second, of the first stream under way. There are no components if none is.
    fn progress(&mut self, components: &[ComponentProgress], now: Time);

    /// The run is about to wait, so this is the time to flush.
    fn idle(&mut self);
}

pub struct Driver {
    log: Arc<dyn Fn(&LogLine) + Send + Sync>,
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
        let services = Services::new(Arc::clone(&log));
        Self {
            log,
            services,
            lookout: Lookout { cancel, clock: Clock::start() },
            runtime: None,
            calls: HashMap::new(),
            answers: mpsc::channel(),
        }
    }

    pub fn run(
        &mut self,
        program: &Program,
        input: Value,
        observer: &mut dyn Observer,
    ) -> io::Result<Ending> {
        let id = text!("{}", uuid::Builder::from_random_bytes(random_bytes()?).into_uuid());
        let mut run =
            Run::new(program, Start { id, input, now: self.now(), tracing: observer.wants_trace() });
        let mut effects = Vec::new();
        let (mut is_cancelled, mut progress_told) = (false, self.now());
        loop {
            if !is_cancelled && self.lookout.is_cancel_requested() {
                is_cancelled = true;
                observer.cancelling();
                run.deliver(program, Event::CancelRequested, &mut effects);
            }
            let (now, seed) = (self.now(), u128::from_ne_bytes(random_bytes()?));
            let moment = Moment { now, seed, watch: &self.lookout, workers: Some(&Threads) };
            let turn = run.turn(program, moment, &mut effects);
            if now.since(progress_told) >= PROGRESS_INTERVAL {
                progress_told = now;
                observer.progress(&run.stream_progress(program), now);
            }
            for effect in effects.drain(..) {
                self.carry_out(effect, &run, observer)?;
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

    fn carry_out(&mut self, effect: Effect, run: &Run, observer: &mut dyn Observer) -> io::Result<()> {
        match effect {
            Effect::StartCall(call) => self.start(call, run)?,
            Effect::CancelCall(call) => self.calls.remove(&call).iter().for_each(AbortHandle::abort),
            Effect::CloseSession(session) => self.services.close(run.id(), session),
            Effect::Log { flow, message } => {
                (self.log)(&LogLine {
                    level: Level::Info,
                    message,
                    target: None,
                    run: run.id().clone(),
                    flow,
                });
            }
            Effect::ReportCleanupFailure(failure) => observer.cleanup_failed(&failure),
            Effect::Trace(step) => observer.step_ended(&step),
        }
        Ok(())
    }

    fn start(&mut self, Call { id, service, input, session, flow }: Call, run: &Run) -> io::Result<()> {
        let service = weir_services::find(service).expect("the program was compiled against these services");
        let answers = self.answers.0.clone();
        // Sending fails only when the driver has gone, and then nobody wants the answer.
        let answer = move |result| drop(answers.send((id, result)));
        match self.services.perform(Request { service, input, run: run.id().clone(), flow, session }) {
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

/// A name lookup cannot be interrupted, and is not worth waiting for.
impl Drop for Driver {
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

fn random_bytes() -> io::Result<[u8; 16]> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(io::Error::other).map(|()| bytes)
}
