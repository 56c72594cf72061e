//! How far a run may go.

/// How deep flows may call flows.
pub const CALL_DEPTH: u32 = 1000;
/// The branches and concurrent passes that one run may have under way.
pub const FIBERS: usize = 250_000;
/// Their number times how deep they nest, since each keeps its place in all that are around it.
pub const FIBERS_BY_DEPTH: usize = 10_000_000;
/// The components of one stream.
pub const COMPONENTS: usize = 1000;
/// How often each message, or what follows from it, may go round a cycle of wires before that is counted.
pub const FREE_LAPS: u32 = 1000;
/// The further laps of all messages together. A limit for each would take hours to stop a few thousand.
pub const CYCLE_LAPS: u32 = 1_000_000;
/// The messages that may wait at a component in a cycle.
pub const CYCLE_MESSAGES: usize = 1_000_000;
/// Their [size](weir_value::Value::size), together.
pub const CYCLE_SIZE: u64 = 256 << 20;
/// The files among which one component may divide its records.
pub const SINK_FILES: usize = 1000;
/// The [size](weir_value::Value::size) to which a run's history abridges the pipeline.
pub const HISTORY_SIZE: u64 = 4 << 10;
/// The [size](weir_value::Value::size) of all that a run's history keeps of its calls and signals.
pub const TAPE_SIZE: u64 = 256 << 10;
/// A signal's name, and any key by which a run is found.
pub const KEY_BYTES: usize = 1024;
