//! What has reached a durable run from outside, from which a test can play the run again.
//!
//! It goes into the history with the next step that ends, so the run holds only what has come since.

use serde::{Deserialize, Serialize};
use weir_value::{Object, Result, Text, Time, Value};

use super::{Machine, Run};
use crate::limits::TAPE_SIZE;
use crate::{Call, CallId, Event};

/// What a contact counts for, besides its data.
const CONTACT_SIZE: u64 = 64;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Taped {
    /// `None` until the run's next turn, since an event comes without a time.
    pub at: Option<Time>,
    pub contact: Contact,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Contact {
    Began {
        trigger: Value,
        request: Value,
    },
    Called {
        call: CallId,
        flow: Text,
        path: Text,
        service: Text,
        session: Option<u64>,
    },
    Answered(CallId, Result<Object>),
    Signalled(Text, Value),
    Cancelled,
    /// The tape is over [`TAPE_SIZE`], and has stopped.
    RanOut,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Tape {
    unreported: Vec<Taped>,
    /// Of all contacts so far.
    size: u64,
}

impl Tape {
    fn add(&mut self, at: Option<Time>, size: u64, contact: impl FnOnce() -> Contact) {
        if self.size > TAPE_SIZE {
            return;
        }
        self.size += CONTACT_SIZE + size;
        match self.size {
            ..=TAPE_SIZE => self.unreported.push(Taped { at, contact: contact() }),
            _ => self.unreported = vec![Taped { at, contact: Contact::RanOut }],
        }
    }

    #[inline]
    pub(super) fn stamp(&mut self, now: Time) {
        let unstamped = self.unreported.iter_mut().rev().take_while(|taped| taped.at.is_none());
        unstamped.for_each(|taped| taped.at = Some(now));
    }

    pub(super) fn take(&mut self) -> Vec<Taped> {
        std::mem::take(&mut self.unreported)
    }
}

impl Run {
    pub(super) fn tape_beginning(&mut self) {
        let Self { tape, trigger, request, is_durable: true, now, .. } = self else { return };
        let began = || Contact::Began { trigger: trigger.clone(), request: request.clone() };
        tape.add(Some(*now), trigger.size() + request.size(), began);
    }

    pub(super) fn tape_event(&mut self, event: &Event) {
        match event {
            _ if !self.is_durable => {}
            Event::CallFinished(call, result) if self.calls.contains_key(call) => {
                let data = result.clone().map_or_else(|fault| fault.data().clone(), Value::from);
                self.tape.add(None, data.size(), || Contact::Answered(*call, result.clone()));
            }
            Event::Signalled(signal) => {
                let signalled = || Contact::Signalled(signal.name.clone(), signal.data.clone());
                self.tape.add(None, signal.data.size(), signalled);
            }
            Event::CancelRequested => self.tape.add(None, 0, || Contact::Cancelled),
            Event::CallFinished(..) | Event::Continued(_) => {}
        }
    }
}

impl Machine<'_> {
    pub(super) fn tape_call(&mut self, call: &Call) {
        if self.run.is_durable && !call.is_commit() {
            let place = &self.site().place;
            self.run.tape.add(Some(self.run.now), place.path.len() as u64, || Contact::Called {
                call: call.id,
                flow: place.flow.clone(),
                path: place.path.clone(),
                service: call.service.clone(),
                session: call.session.as_ref().map(|session| session.id),
            });
        }
    }
}
