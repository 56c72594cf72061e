//! `Query` as the source of a stream.
//!
//! The result is fetched as fast as the server gives it, and waits on disk for a stream that is slower. So the
//! connection and its locks are soon free, also for a sink of the same stream.

mod backlog;
mod pager;

use std::sync::{Arc, Mutex};

use tokio::task::AbortHandle;
use weir_model::Order;
use weir_value::{Fault, Object, Result, Value};

use self::backlog::Backlog;
pub(super) use self::pager::{Pager, decode};
use super::call::Call;
use super::rows::Rows;
use super::script::Script;
use crate::Reply;
use crate::session::{Claim, Open, lock};

struct Source {
    backlog: Arc<Backlog>,
    fetching: Mutex<Fetching>,
}

enum Fetching {
    Planned(Box<(Call, Script)>),
    Begun(AbortHandle),
    Closed,
}

pub(super) fn open(call: Call, input: &Object, position: &Value) -> Result<(Arc<dyn Open>, Option<Claim>)> {
    let (mut script, backlog) = (Script::new(&call, input)?, Arc::<Backlog>::default());
    let key = input.get("key").and_then(Value::as_str);
    if let Some(key) = key {
        script.order_by(call.dialect(), key, position.get("after"));
    }
    let script =
        script.giving(Rows::in_pages(call.secrets(), Pager::new(Arc::clone(&backlog), key, position)));
    Ok((
        Arc::new(Source { backlog, fetching: Mutex::new(Fetching::Planned(Box::new((call, script)))) }),
        None,
    ))
}

impl Source {
    fn begin_once(&self) {
        let mut fetching = lock(&self.fetching);
        *fetching = match std::mem::replace(&mut *fetching, Fetching::Closed) {
            Fetching::Planned(plan) => {
                let ((call, script), backlog) = (*plan, Arc::clone(&self.backlog));
                let task = tokio::spawn(async move { backlog.end(call.make(script).await.map(drop)) });
                Fetching::Begun(task.abort_handle())
            }
            other => other,
        };
    }
}

impl Open for Source {
    fn obey(self: Arc<Self>, order: Order) -> Reply {
        if order != Order::Read {
            return Reply::Now(Err(Fault::input("a source can only be read")));
        }
        Reply::Later(Box::pin(async move {
            self.begin_once();
            self.backlog.answer().await
        }))
    }

    fn close(&self) {
        if let Fetching::Begun(task) = std::mem::replace(&mut *lock(&self.fetching), Fetching::Closed) {
            task.abort();
        }
    }
}
