//! Writes a server's log on a thread of its own, so that a reader who stalls holds up nothing else.

use std::io::{self, Write};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

/// While this much waits to be written, further lines are dropped.
const BYTES: usize = 8 << 20;
/// Lets lines gather, so that a busy server does not wake the thread for each.
const REST: Duration = Duration::from_millis(2);
/// How long the last lines may take.
const PATIENCE: Duration = Duration::from_secs(1);

static STATE: Mutex<State> =
    Mutex::new(State { is_open: false, is_writing: false, waiting: Vec::new(), dropped: 0 });
static CHANGED: Condvar = Condvar::new();

struct State {
    is_open: bool,
    is_writing: bool,
    waiting: Vec<u8>,
    dropped: u64,
}

/// Dropping it waits for what is left to be written.
pub(crate) struct Backlog(());

impl Backlog {
    /// `tell_dropped` gets the number of lines that were lost, once there is room to say so.
    pub(crate) fn open(
        mut out: impl Write + Send + 'static,
        tell_dropped: impl Fn(u64) + Send + 'static,
    ) -> io::Result<Self> {
        thread::Builder::new().name("log".into()).spawn(move || {
            loop {
                let (lines, dropped) = take_lines();
                if dropped > 0 {
                    tell_dropped(dropped);
                }
                // If standard error is gone, there is nowhere left to complain.
                let _ = out.write_all(&lines);
                state().is_writing = false;
                CHANGED.notify_all();
                thread::sleep(REST);
            }
        })?;
        state().is_open = true;
        Ok(Self(()))
    }
}

impl Drop for Backlog {
    fn drop(&mut self) {
        let is_behind = |state: &mut State| state.is_writing || !state.waiting.is_empty();
        let waited = CHANGED.wait_timeout_while(state(), PATIENCE, is_behind);
        waited.unwrap_or_else(PoisonError::into_inner).0.is_open = false;
    }
}

/// Says whether a backlog is open, and has seen to the line.
pub(crate) fn offer(line: &[u8]) -> bool {
    let mut state = state();
    match state.waiting.len() {
        _ if !state.is_open => return false,
        BYTES.. => state.dropped += 1,
        0 => {
            state.waiting.extend_from_slice(line);
            CHANGED.notify_all();
        }
        _ => state.waiting.extend_from_slice(line),
    }
    true
}

/// With the number of those that were dropped after them.
fn take_lines() -> (Vec<u8>, u64) {
    let waited = CHANGED.wait_while(state(), |state| state.waiting.is_empty());
    let mut state = waited.unwrap_or_else(PoisonError::into_inner);
    state.is_writing = true;
    (std::mem::take(&mut state.waiting), std::mem::take(&mut state.dropped))
}

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}
