//! How large the parts of a record file may be.

/// One record, as it stands in the file.
pub const RECORD_BYTES: usize = 32 << 20;
/// How many times its own size compressed data may unpack to, once it is past [`UNPACKED_FREELY`].
pub const UNPACKED_RATIO: u64 = 250;
pub const UNPACKED_FREELY: u64 = 32 << 20;
/// The columns of a table, which is also the most that a sheet has.
pub const COLUMNS: usize = 16_384;
/// The rows of a sheet, and the UTF-16 units in one of its cells, as Excel has them.
pub const SHEET_ROWS: u64 = 1 << 20;
pub const CELL_LENGTH: usize = 32_767;
/// What of a workbook is held in memory: its table of texts, or all of it if it comes through a pipe.
pub const WORKBOOK_BYTES: u64 = 256 << 20;
/// The blank rows that are passed in search of a delimited file's first rows.
pub const LEADING_BLANK_ROWS: usize = 10_000;
