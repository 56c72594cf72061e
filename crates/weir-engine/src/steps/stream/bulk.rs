//! The fast path: decodes a source's chunks, and takes each message through a whole chain of
//! components that never wait, on all of the host's threads. Results are taken in the order of the input.

use weir_model::BadRecord;
use weir_value::Value;

use super::hearing::has_result;
use super::state::Counts;
use super::{Component, Pump, Work};
use crate::Failure;
use crate::run::{Attempt, Machine};

/// Enough jobs to keep the threads evenly busy, and few enough that their output stays small.
const JOBS_AT_ONCE: usize = 8;
const MESSAGES_PER_JOB: usize = 512;

struct Job {
    /// Chunks, if the component is a source.
    values: Vec<Value>,
    laps: u32,
}

struct Harvest {
    laps: u32,
    /// What the source sent.
    decoded: u64,
    /// For each component of the chain, without its errors.
    counts: Vec<Counts>,
    /// What came out of the end of the chain.
    sent: Vec<Value>,
    /// With the component that failed, and the message as it entered that.
    failures: Vec<(usize, Value, Failure)>,
}

impl Pump<'_, '_> {
    pub(super) fn work_in_bulk(&mut self, position: usize) -> Attempt<bool> {
        let components = self.components;
        let component = &components[position];
        let chain = if self.machine.can_work_in_bulk() { &component.fused[..] } else { &[] };
        // A follower has messages of its own only if the host has just begun to allow bulk work.
        let is_clear =
            |&link: &usize| self.has_room(link) && (link == position || self.state.stations[link].is_idle());
        if !self.state.stations[position].has_bulk_work(component)
            || !chain.iter().chain([&position]).all(is_clear)
        {
            return Ok(false);
        }
        let jobs = self.take_jobs(position);
        let harvests = self
            .machine
            .in_bulk(jobs, |machine, job| Worker::new(components, chain, machine, &job).work(position, job));
        if !self.machine.is_interrupted() {
            harvests.into_iter().try_for_each(|harvest| self.gather(position, chain, harvest))?;
        }
        Ok(true)
    }

    fn take_jobs(&mut self, position: usize) -> Vec<Job> {
        let station = &mut self.state.stations[position];
        let next_job = || match self.components[position].work {
            Work::Source { .. } => {
                station.chunks.pop_front().map(|chunk| Job { values: vec![chunk.value], laps: chunk.laps })
            }
            _ => Some(Job {
                values: station.queue.take(MESSAGES_PER_JOB).map(|message| message.value).collect(),
                laps: 0,
            }),
        };
        std::iter::from_fn(next_job).take_while(|job| !job.values.is_empty()).take(JOBS_AT_ONCE).collect()
    }

    fn gather(&mut self, position: usize, chain: &[usize], harvest: Harvest) -> Attempt<()> {
        let Harvest { laps, decoded, counts, sent, failures } = harvest;
        self.machine.account_for(decoded + counts.iter().map(|counts| counts.received).sum::<u64>());
        self.state.stations[position].counts.sent += decoded;
        for (&link, counts) in chain.iter().zip(counts) {
            // The head's messages were counted when they were queued.
            self.state.stations[link].counts +=
                if link == position { Counts { received: 0, ..counts } } else { counts };
        }
        for (link, value, failure) in failures {
            self.send_error(link, value, laps, &failure)?;
        }
        let wires = &self.components[*chain.last().unwrap_or(&position)].wires;
        sent.into_iter().try_for_each(|value| self.carry(wires, value, laps))
    }
}

struct Worker<'a, 't> {
    components: &'a [Component],
    chain: &'a [usize],
    machine: &'a mut Machine<'t>,
    harvest: Harvest,
}

impl<'a, 't> Worker<'a, 't> {
    fn new(components: &'a [Component], chain: &'a [usize], machine: &'a mut Machine<'t>, job: &Job) -> Self {
        let counts = vec![Counts::default(); chain.len()];
        let harvest = Harvest { laps: job.laps, decoded: 0, counts, sent: Vec::new(), failures: Vec::new() };
        Self { components, chain, machine, harvest }
    }

    fn work(mut self, head: usize, job: Job) -> Harvest {
        let component = &self.components[head];
        for value in job.values {
            let Work::Source { decode, wanted } = &component.work else {
                self.pass_through(value);
                continue;
            };
            decode(&value, wanted.as_ref().filter(|_| !self.chain.is_empty()), &mut |record| match record {
                Ok(record) => {
                    self.harvest.decoded += 1;
                    self.pass_through(record);
                }
                Err(BadRecord { raw, fault }) => {
                    let failure = self.machine.at(component.node, |machine| machine.fail(fault));
                    self.harvest.failures.push((head, raw, failure));
                }
            });
        }
        self.harvest
    }

    #[inline]
    fn pass_through(&mut self, mut message: Value) {
        if self.machine.is_interrupted() {
            return;
        }
        for (&link, counts) in self.chain.iter().zip(&mut self.harvest.counts) {
            let component = &self.components[link];
            let original = if component.error_wires.is_empty() { Value::Null } else { message.clone() };
            counts.received += 1;
            let outcome = self.machine.work_on(component.node, &mut message);
            if let Some(failure) = outcome.failure() {
                return self.harvest.failures.push((link, original, failure.clone()));
            }
            if !has_result(&outcome) {
                return;
            }
            counts.sent += 1;
        }
        self.harvest.sent.push(message);
    }
}
