//! What expressions see of a run.

use sha2::{Digest, Sha256};
use weir_expr::{Context, Env};
use weir_value::{Fault, Object, Result, Text, Time, Value, object, text};

use super::fiber::Fiber;
use super::machine::{Interruption, SLICE};
use super::{Frame, Machine};
use crate::Failure;
use crate::steps::Progress;

impl Machine<'_> {
    /// The frames around the current operation, innermost first, on through the fibers that forked it.
    pub(crate) fn enclosing_frames(&self) -> impl Iterator<Item = &Frame> {
        self.ancestry().flat_map(|fiber| fiber.frames.iter().rev())
    }

    /// This fiber, the one that forked it, and so on.
    pub(super) fn ancestry(&self) -> impl Iterator<Item = &Fiber> {
        std::iter::successors(Some(&*self.fiber), |fiber| Some(self.run.fibers.get(fiber.parent?.0)))
    }

    /// The error that the nearest handler of this flow is dealing with.
    pub(crate) fn handled_failure(&self) -> Option<&Failure> {
        let failure = self.enclosing_frames().find_map(|frame| match &frame.progress {
            Progress::Try(phase) => phase.failure().map(Some),
            Progress::Handlers(phase) => phase.failure().map(Some),
            Progress::States(visit) => visit.failure().map(Some),
            Progress::Guard(guarding) => guarding.failure.as_ref().map(Some),
            Progress::Considering(failure) => Some(Some(failure)),
            Progress::Flow(phase) => Some(phase.failure()),
            _ => None,
        });
        failure.flatten()
    }

    /// Where the step stands, and which branch, message and pass of everything around it this is, leaving
    /// out attempts. That needs no state, so it is the same after a retry or a restart.
    pub(super) fn whereabouts(&self) -> impl Iterator<Item = (&str, u64)> {
        let branches = self.ancestry().filter_map(|fiber| match fiber.message {
            Some(lineage) => Some(("", lineage.0)),
            None => Some(("", *fiber.order.last()?)),
        });
        let passes = self.enclosing_frames().filter_map(|frame| {
            Some((self.program[frame.node].site.place.path.as_str(), frame.progress.pass()?))
        });
        std::iter::once((self.site().place.path.as_str(), 0)).chain(branches).chain(passes)
    }

    pub(crate) fn step_key(&self) -> Text {
        let mut hash = Sha256::new();
        for (part, number) in std::iter::once((self.run.id.as_str(), 0)).chain(self.whereabouts()) {
            hash.update((part.len() as u64).to_le_bytes());
            hash.update(part);
            hash.update(number.to_le_bytes());
        }
        let bits = first_bits(hash).to_be_bytes();
        text!("{}", uuid::Builder::from_custom_bytes(bits).into_uuid())
    }

    fn attempt(&self) -> u64 {
        let attempt = |frame: &Frame| match &frame.progress {
            Progress::Retry(attempts) => Some(attempts.current()),
            Progress::Guard(guarding) => Some(guarding.attempt),
            _ => None,
        };
        self.enclosing_frames().find_map(attempt).unwrap_or(1)
    }

    /// Asks the host whether the computation under way has become pointless.
    #[cold]
    pub(super) fn check_watch(&self) -> Result<()> {
        let watch = self.surroundings.moment.watch;
        let now = watch.now();
        let verdict = self.enclosing_frames().find_map(|frame| match &frame.progress {
            Progress::Shielded => Some(None),
            Progress::Timeout(deadline) if deadline.timer.at <= now => {
                Some(Some(Interruption::Deadline(deadline.timer.at)))
            }
            _ => None,
        });
        self.interruption
            .set(verdict.unwrap_or_else(|| watch.is_cancel_requested().then_some(Interruption::Cancel)));
        self.interruption.get().map_or(Ok(()), |_| Err(Fault::expression("interrupted")))
    }
}

fn first_bits(hash: Sha256) -> u128 {
    u128::from_be_bytes(*hash.finalize().first_chunk().expect("SHA-256 gives 32 bytes"))
}

impl Env for Machine<'_> {
    fn variable(&self, name: &str) -> Option<&Value> {
        self.run.scopes.read(self.fiber.scope, name)
    }

    fn pipeline(&self) -> Value {
        self.run.scopes.pipeline(self.fiber.scope)
    }

    fn context(&self, part: Context) -> Value {
        let site = self.site();
        match part {
            Context::Input => self.run.scopes.input(self.fiber.scope).clone(),
            Context::Vars => self.program[site.flow].vars.clone(),
            Context::Run => object! {"id" => &self.run.id, "startedAt" => self.run.started},
            Context::Flow => {
                let file = &self.program[site.flow].file;
                object! {"id" => file.id(), "name" => file.name()}
            }
            Context::Step => {
                object! {"key" => self.step_key(), "name" => site.place.label(), "attempt" => self.attempt()}
            }
            Context::Error => self.handled_failure().map(Failure::to_value).into(),
            Context::Parent => self.run.scopes.around_message(self.fiber.scope).into(),
            Context::Trigger => {
                let mut trigger =
                    Object::from_iter([("type", Value::from("manual")), ("time", self.run.started.into())]);
                let given = self.run.trigger.as_object().into_iter().flat_map(Object::iter);
                given.for_each(|(name, value)| trigger.insert(name, value));
                trigger.into()
            }
            Context::Request => self.run.request.clone(),
        }
    }

    fn now(&self) -> Time {
        self.run.now
    }

    fn random(&self) -> u128 {
        let draws = &self.surroundings.random_draws;
        let draw = draws.replace(draws.get() + 1);
        first_bits(
            Sha256::new()
                .chain_update(self.surroundings.moment.seed.to_le_bytes())
                .chain_update(draw.to_le_bytes()),
        )
    }

    #[inline]
    fn spend(&self, work: u64) -> Result<()> {
        let before = self.work.replace(self.work.get() + work);
        if before / SLICE == self.work.get() / SLICE { Ok(()) } else { self.check_watch() }
    }
}

/// Other names in place of the pipeline's: a service's inputs, or the links of a join.
pub(crate) struct Overlay<'a> {
    pub values: Object,
    pub machine: &'a dyn Env,
}

impl Env for Overlay<'_> {
    fn variable(&self, name: &str) -> Option<&Value> {
        self.values.get(name)
    }

    fn pipeline(&self) -> Value {
        self.values.clone().into()
    }

    fn context(&self, part: Context) -> Value {
        self.machine.context(part)
    }

    fn now(&self) -> Time {
        self.machine.now()
    }

    fn random(&self) -> u128 {
        self.machine.random()
    }

    fn spend(&self, work: u64) -> Result<()> {
        self.machine.spend(work)
    }
}
