//! The threads among which a stream shares out its work.

use weir_engine::Workers;

/// One for each core, started when they are first needed.
pub(crate) struct Threads;

impl Workers for Threads {
    fn run_all(&self, mut tasks: Vec<Box<dyn FnOnce() + Send + '_>>) {
        if tasks.len() == 1 {
            return tasks.remove(0)();
        }
        rayon_core::in_place_scope_fifo(|scope| {
            tasks.into_iter().for_each(|task| scope.spawn_fifo(|_| task()))
        });
    }
}
