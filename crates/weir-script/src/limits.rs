//! What one execution of a script may use.

/// The bytes of JavaScript values that may exist at once.
pub const MEMORY: usize = 256 << 20;
/// The bytes of stack. This leaves most of a 2 MiB thread to the caller and to converting values.
pub const STACK: usize = 768 << 10;
/// In the units of [`weir_expr::Env::spend`], each about 20 ns.
pub const WORK: u64 = 250_000_000;
/// The lines that are logged. One more says that the rest were dropped.
pub const LOG_LINES: usize = 1000;
/// The bytes that are kept of a logged line, or of the message of an error.
pub const LINE_BYTES: usize = 8 << 10;
