//! Polling a future again on the spot when it wakes itself.
//!
//! hyper passes a request's body through a channel with both ends in one task, so each body wakes that
//! task. Tokio would queue it again, and rouse an idle worker with a system call.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::task::{Context, Poll, Wake, Waker};

const IDLE: u8 = 0;
const POLLING: u8 = 1;
/// Another poll is certain to come.
const WOKEN: u8 = 2;

struct Relay {
    state: AtomicU8,
    task: Waker,
}

impl Wake for Relay {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        if self.state.swap(WOKEN, AcqRel) == IDLE {
            self.task.wake_by_ref();
        }
    }
}

/// It must stay in the task that first polls it.
pub(crate) async fn in_place<F: Future>(mut future: Pin<&mut F>) -> F::Output {
    let task = poll_fn(|context| Poll::Ready(context.waker().clone())).await;
    let relay = Arc::new(Relay { state: IDLE.into(), task });
    let waker = Waker::from(Arc::clone(&relay));
    poll_fn(|_| {
        // Only once more, so that a future which wakes itself to give way does so.
        for _ in 0..2 {
            relay.state.swap(POLLING, AcqRel);
            let polled = future.as_mut().poll(&mut Context::from_waker(&waker));
            if polled.is_ready() || relay.state.compare_exchange(POLLING, IDLE, AcqRel, Acquire).is_ok() {
                return polled;
            }
        }
        relay.task.wake_by_ref();
        Poll::Pending
    })
    .await
}
