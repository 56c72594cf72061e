//! The fast path: decodes a source's chunks, and takes each message through a whole chain of
//! components that never wait, on all of the host's threads. Results are taken in the order of the input.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use weir_model::{BadRecord, Encode};
use weir_value::Value;

use super::hearing::has_result;
use super::state::{Chunk, Counts, Message, Station, Trail};
use super::{Component, Pump, Work};
use crate::Failure;
use crate::run::{Attempt, Machine};

/// Enough jobs to keep the threads evenly busy, and few enough that their output stays small.
const JOBS_AT_ONCE: usize = 8;
const MESSAGES_PER_JOB: usize = 512;
/// A chain may make its messages far larger, so a job pauses when it has put out this much.
const HARVEST_SIZE: u64 = 8 << 20;

/// A value, with the place in its job of the message or record that it comes from.
type Numbered = (usize, Value);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Job {
    origin: Origin,
    /// What has yet to enter the chain.
    messages: VecDeque<Numbered>,
    harvest: Harvest,
}

/// What gives a job's messages their trails again, so that the chain need carry only a number.
#[derive(Debug, Clone, Serialize, Deserialize)]
enum Origin {
    Messages(Vec<Trail>),
    Chunk(Chunk),
    /// A chunk that held `count` records, good or bad.
    Decoded {
        reader: u64,
        trail: Trail,
        count: usize,
    },
    /// A decoded chunk, once it is known how many records came before it.
    Records {
        trail: Trail,
        first: u64,
    },
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Harvest {
    /// The messages that have entered the chain.
    entered: u64,
    /// For each component of the chain, without its errors.
    counts: Vec<Counts>,
    /// What came out of the end of the chain: first as far as its sink could have it encoded, and the rest.
    encoded: Value,
    encoded_count: u32,
    #[serde(default)]
    first_encoded: usize,
    sent: Vec<Numbered>,
    /// With the component that failed, and the message as it entered that.
    failures: Vec<(usize, Numbered, Failure)>,
    /// Of the values in both.
    size: u64,
}

impl Job {
    fn new(origin: Origin, messages: VecDeque<Numbered>) -> Self {
        Self { origin, messages, harvest: Harvest::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.messages.len() + self.harvest.entered as usize
    }
}

impl Origin {
    #[inline]
    fn trail_of(&self, number: usize) -> Trail {
        match self {
            Self::Messages(trails) => trails[number],
            Self::Records { trail, first } => trail.then(first + number as u64),
            Self::Chunk(_) | Self::Decoded { .. } => {
                unreachable!("records are numbered before they are gathered")
            }
        }
    }
}

impl Station {
    /// Records are numbered through the whole reading, since a resumed one may cut its chunks elsewhere.
    fn number_records(&mut self, jobs: &mut [Job]) {
        let Self { decoded, running, chunks, .. } = self;
        for job in jobs {
            if let Origin::Decoded { reader, trail, count } = job.origin {
                let so_far = decoded.entry(reader).or_default();
                job.origin = Origin::Records { trail, first: *so_far };
                *so_far += count as u64;
            }
        }
        decoded.retain(|reader, _| {
            running.contains_key(reader) || chunks.iter().any(|chunk| chunk.reader == *reader)
        });
    }
}

impl Pump<'_, '_> {
    /// Jobs that have begun are finished, even under a host that would not have begun them.
    pub(super) fn is_on_fast_path(&self, position: usize) -> bool {
        self.machine.can_work_in_bulk() || !self.state.stations[position].unfinished.is_empty()
    }

    pub(super) fn work_in_bulk(&mut self, position: usize) -> Attempt<bool> {
        let components = self.components;
        let component = &components[position];
        let chain = if self.is_on_fast_path(position) { &component.fused[..] } else { &[] };
        // A follower has messages of its own only if the host has just begun to allow bulk work.
        let is_clear =
            |&link: &usize| self.has_room(link) && (link == position || self.state.stations[link].is_idle());
        if !self.state.stations[position].has_bulk_work(component)
            || !chain.iter().chain([&position]).all(is_clear)
        {
            return Ok(false);
        }
        // The host starts calls only between turns, and reading and writing should go on meanwhile.
        if self.machine.can_work_in_bulk() && self.machine.give_way_to_calls() {
            return Ok(true);
        }
        let jobs = self.take_jobs(position);
        let encode =
            self.encoding_for(*chain.last().unwrap_or(&position)).filter(|_| self.machine.can_work_in_bulk());
        let work = |machine: &mut Machine<'_>, job| {
            Worker { components, chain, machine, job, encode, out: Vec::new() }.work(position)
        };
        let mut jobs = self.machine.in_bulk(jobs, work);
        self.state.stations[position].number_records(&mut jobs);
        let mut jobs = VecDeque::from(jobs);
        while let Some(job) = jobs.front_mut().filter(|_| !self.machine.is_interrupted()) {
            self.gather(position, chain, job)?;
            if jobs.pop_front_if(|job| job.messages.is_empty()).is_none() {
                break;
            }
        }
        self.state.stations[position].unfinished = jobs;
        Ok(true)
    }

    fn take_jobs(&mut self, position: usize) -> Vec<Job> {
        let station = &mut self.state.stations[position];
        if !station.unfinished.is_empty() {
            return std::mem::take(&mut station.unfinished).into();
        }
        let next_job = || match self.components[position].work {
            Work::Source { .. } => {
                station.chunks.pop_front().map(|chunk| Job::new(Origin::Chunk(chunk), VecDeque::new()))
            }
            _ => (station.queue.len() > 0).then(|| {
                let taken = station.queue.take(MESSAGES_PER_JOB).enumerate();
                let (messages, trails) =
                    taken.map(|(number, Message { value, trail, .. })| ((number, value), trail)).unzip();
                Job::new(Origin::Messages(trails), messages)
            }),
        };
        std::iter::from_fn(next_job).take(JOBS_AT_ONCE).collect()
    }

    fn gather(&mut self, position: usize, chain: &[usize], job: &mut Job) -> Attempt<()> {
        let Harvest { entered, counts, encoded, encoded_count, first_encoded, sent, failures, .. } =
            std::mem::take(&mut job.harvest);
        self.machine.account_for(entered + counts.iter().map(|counts| counts.received).sum::<u64>());
        if let Work::Source { .. } = self.components[position].work {
            self.state.stations[position].counts.sent += entered;
        }
        for (&link, counts) in chain.iter().zip(counts) {
            // The head's messages were counted when they were queued.
            self.state.stations[link].counts +=
                if link == position { Counts { received: 0, ..counts } } else { counts };
        }
        for (link, (number, value), failure) in failures {
            self.send_error(link, value, job.origin.trail_of(number), &failure)?;
        }
        let wires = &self.components[*chain.last().unwrap_or(&position)].wires;
        if let (1.., [wire]) = (encoded_count, &wires[..]) {
            let sink = &mut self.state.stations[wire.to];
            sink.counts.received += u64::from(encoded_count);
            let trail = job.origin.trail_of(first_encoded);
            sink.queue.push(Message { value: encoded, trail, encoded: encoded_count });
        }
        sent.into_iter().try_for_each(|(number, value)| self.carry(wires, value, job.origin.trail_of(number)))
    }
}

struct Worker<'a, 't> {
    components: &'a [Component],
    chain: &'a [usize],
    machine: &'a mut Machine<'t>,
    job: Job,
    encode: Option<Encode>,
    out: Vec<u8>,
}

impl Worker<'_, '_> {
    fn work(mut self, head: usize) -> Job {
        let component = &self.components[head];
        // A job that was worked on and not gathered has something in its harvest already.
        self.encode.take_if(|_| self.job.harvest.entered > 0);
        self.job.harvest.counts.resize(self.chain.len(), Counts::default());
        if let (Origin::Chunk(chunk), Work::Source { decode, wanted }) = (&self.job.origin, &component.work) {
            let (Chunk { content, reader, trail }, mut count) = (chunk.clone(), 0);
            decode(&content, wanted.as_ref().filter(|_| !self.chain.is_empty()), &mut |record| {
                match record {
                    Ok(record) if self.has_room() => self.pass_through((count, record)),
                    Ok(record) => self.job.messages.push_back((count, record)),
                    Err(BadRecord { raw, fault }) => {
                        let failure = self.machine.at(component.node, |machine| machine.fail(fault));
                        self.job.harvest.failures.push((head, (count, raw), failure));
                    }
                }
                count += 1;
            });
            self.job.origin = Origin::Decoded { reader, trail, count };
        }
        while self.has_room()
            && let Some(message) = self.job.messages.pop_front()
        {
            self.pass_through(message);
        }
        if !self.out.is_empty() {
            self.job.harvest.encoded = Value::Bytes(self.out[..].into());
        }
        self.job
    }

    /// Records that go through no chain take no more room once they are sent.
    #[inline]
    fn has_room(&self) -> bool {
        (self.job.harvest.size < HARVEST_SIZE || self.chain.is_empty()) && !self.machine.is_interrupted()
    }

    #[inline]
    fn pass_through(&mut self, (number, mut message): Numbered) {
        let harvest = &mut self.job.harvest;
        harvest.entered += 1;
        for (&link, counts) in self.chain.iter().zip(&mut harvest.counts) {
            let component = &self.components[link];
            let original = if component.error_wires.is_empty() { Value::Null } else { message.clone() };
            counts.received += 1;
            let outcome = self.machine.work_on(component.node, &mut message);
            if let Some(failure) = outcome.failure() {
                harvest.size += original.size();
                return harvest.failures.push((link, (number, original), failure.clone()));
            }
            if !has_result(&outcome) {
                return;
            }
            counts.sent += 1;
        }
        harvest.size += message.size();
        if self.encode.is_some_and(|encode| harvest.sent.is_empty() && encode(&message, &mut self.out)) {
            if harvest.encoded_count == 0 {
                harvest.first_encoded = number;
            }
            harvest.encoded_count += 1;
        } else {
            harvest.sent.push((number, message));
        }
    }
}
