//! The Rust side of a realm: what the running script has used, and what it has handed over.

use std::cell::{Cell, OnceCell, RefCell};

use weir_value::{Fault, Result, Text, Value, code, text};

use crate::limits;
use crate::raw::EnvSlot;

/// About what can be allocated and filled in one unit of work.
const BYTES_PER_UNIT: usize = 32;
/// More than any one block that making an error takes.
const ERROR_BYTES: usize = 64 << 10;

#[derive(Default)]
pub(crate) struct Host {
    pub env: EnvSlot,
    pub ledger: RefCell<Ledger>,
    work: Cell<u64>,
    memory: Cell<usize>,
    peak_memory: Cell<usize>,
    is_showing: Cell<bool>,
    /// Why the script must end. It is never lifted: the realm goes with it.
    stop: OnceCell<Fault>,
    is_ending: Cell<bool>,
}

/// What belongs to one execution.
#[derive(Default)]
pub(crate) struct Ledger {
    pub sent: Vec<Value>,
    pub logged: Vec<Text>,
    /// Large values that are converted only if the script reads them.
    pub deferred: Vec<Value>,
    sent_size: u64,
}

impl Host {
    pub(crate) fn finish(&self) -> Ledger {
        self.work.set(0);
        self.ledger.take()
    }

    pub(crate) fn stop(&self, why: Fault) -> Fault {
        self.stop.get_or_init(|| why).clone()
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.stop.get().map_or(Ok(()), |why| Err(why.clone()))
    }

    /// Whether the script has been stopped. If so, the caller is to throw an error that cannot be caught,
    /// and there will be memory for it: without any, QuickJS throws a null, which can be.
    pub(crate) fn must_end(&self) -> bool {
        self.is_ending.set(self.stop.get().is_some());
        self.is_ending.get()
    }

    pub(crate) fn spend(&self, work: u64) -> Result<()> {
        self.check()?;
        self.work.update(|done| done + work);
        if self.work.get() > limits::WORK {
            let message =
                text!("the script is over its limit of {} million units of work", limits::WORK / 1_000_000);
            return Err(self.stop(Fault::new(code::TIMEOUT, message)));
        }
        self.env.with(|env| env.spend(work)).unwrap_or(Ok(())).map_err(|why| self.stop(why))
    }

    /// Growth counts as work, because one call of a built-in may fill megabytes between two interrupts.
    pub(crate) fn may_grow(&self, bytes: usize) -> bool {
        if self.is_ending.get() {
            return bytes <= ERROR_BYTES;
        }
        if self.memory.get().saturating_add(bytes) > limits::MEMORY {
            let message = text!("the script is over its memory limit of {} MiB", limits::MEMORY >> 20);
            self.stop(Fault::too_large(message));
            return false;
        }
        bytes == 0 || self.spend((bytes / BYTES_PER_UNIT) as u64).is_ok()
    }

    pub(crate) fn resized(&self, old: usize, new: usize) {
        self.memory.update(|memory| memory - old + new);
        self.peak_memory.update(|peak| peak.max(self.memory.get()));
    }

    /// Refuses to nest: showing a value may run a getter that throws that value, to be shown in turn.
    pub(crate) fn showing<T>(&self, show: impl FnOnce() -> Option<T>) -> Option<T> {
        if self.is_showing.replace(true) {
            return None;
        }
        let shown = show();
        self.is_showing.set(false);
        shown
    }

    pub(crate) fn peak_memory(&self) -> usize {
        self.peak_memory.get()
    }
}

impl Ledger {
    /// The messages together obey the limits of one list.
    pub(crate) fn send(&mut self, message: Value) -> Result<()> {
        self.sent_size += message.size();
        weir_value::limits::check_list(self.sent.len() + 1)?;
        weir_value::limits::check_size(self.sent_size)?;
        self.sent.push(message);
        Ok(())
    }

    pub(crate) fn log(&mut self, line: &str) {
        if self.logged.len() < limits::LOG_LINES {
            self.logged.push(shorten(line));
        } else if self.logged.len() == limits::LOG_LINES {
            self.logged
                .push(text!("the script logged more than {} lines; the rest are dropped", limits::LOG_LINES));
        }
    }
}

pub(crate) fn shorten(line: &str) -> Text {
    match line.len() > limits::LINE_BYTES {
        true => text!("{}…", &line[..line.floor_char_boundary(limits::LINE_BYTES)]),
        false => line.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_is_limited_for_each_execution() {
        let host = Host::default();
        host.spend(limits::WORK).unwrap();
        host.finish();
        host.spend(limits::WORK).unwrap();
        let fault = host.spend(1).unwrap_err();
        assert_eq!(fault.to_string(), "timeout: the script is over its limit of 250 million units of work");
    }
}
