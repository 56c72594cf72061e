//! How far a run may go.

/// How deep flows may call flows.
pub const CALL_DEPTH: u32 = 1000;
/// The branches and concurrent passes that one run may have under way.
pub const FIBERS: usize = 250_000;
