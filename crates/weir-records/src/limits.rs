//! How large the parts of a record file may be.

/// One record, as it stands in the file.
pub const RECORD_BYTES: usize = 32 << 20;
/// How many times its own size compressed data may unpack to, once it is past [`UNPACKED_FREELY`].
pub const UNPACKED_RATIO: u64 = 250;
pub const UNPACKED_FREELY: u64 = 32 << 20;
/// The columns of a table, which is also the most that a sheet has.
pub const COLUMNS: usize = 16_384;
