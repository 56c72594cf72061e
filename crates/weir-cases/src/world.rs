//! The services that really run in a case.

use std::io;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use tokio::runtime::{Builder, Runtime};
use weir_runtime::Project;
use weir_services::{LogLine, Reply, Services};
use weir_value::{Duration, Fault, Object, Result, code, text};

/// Simulated time stands still during a real call, so no step's `timeout` could end it.
const REAL_PATIENCE: Duration = Duration::from_secs(60);

/// What the cases of one project share.
pub struct World {
    /// For `real: true`. No connection is opened before it is used.
    pub(crate) connected: Services,
    log: Arc<Mutex<Vec<LogLine>>>,
    runtime: OnceLock<io::Result<Runtime>>,
}

impl World {
    pub fn of(project: &Project) -> Self {
        let world = Self::unconnected();
        world.connected.connections().declare(project.root(), &project.settings().connections);
        world
    }

    pub(crate) fn unconnected() -> Self {
        let log = Arc::default();
        Self { connected: logging_to(&log), log, runtime: OnceLock::new() }
    }

    /// Services that know no connection.
    pub(crate) fn closed(&self) -> Services {
        logging_to(&self.log)
    }

    pub(crate) fn take_log(&self) -> Vec<LogLine> {
        std::mem::take(&mut self.log.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(crate) fn wait_for(&self, reply: Reply) -> Result<Object> {
        let pending = match reply {
            Reply::Now(result) => return result,
            Reply::Later(pending) => pending,
        };
        let runtime = self.runtime.get_or_init(|| Builder::new_current_thread().enable_all().build());
        let runtime = runtime.as_ref().map_err(|error| Fault::new(code::CONNECTION, text!("{error}")))?;
        let answer = runtime.block_on(async { tokio::time::timeout(REAL_PATIENCE, pending).await });
        answer.unwrap_or_else(|_| Err(Fault::new(code::TIMEOUT, text!("no answer within {REAL_PATIENCE:?}"))))
    }
}

fn logging_to(log: &Arc<Mutex<Vec<LogLine>>>) -> Services {
    let log = Arc::clone(log);
    Services::new(Arc::new(move |line| log.lock().unwrap_or_else(PoisonError::into_inner).push(line.clone())))
}

/// A name lookup cannot be interrupted, and is not worth waiting for.
impl Drop for World {
    fn drop(&mut self) {
        self.runtime.take().into_iter().flatten().for_each(Runtime::shutdown_background);
    }
}
