//! The formats of record files. Nothing here opens a file or starts a thread.
//!
//! Reading has two halves, so that the costly one can run on many threads: [`Reader`] cuts a file into
//! chunks of whole records, and [`decode`] turns any one chunk into values. Writing has two as well:
//! [`Encoder`] turns batches into a body that only ever grows, and later that body into a file.

mod fault;
pub mod limits;
mod options;
mod read;
mod write;

pub use options::{Format, Options};
pub use read::{Chunk, Position, Reader, decode};
pub use write::{Encoded, Encoder, encode_line};

/// A count that was kept in a value.
pub fn whole(value: &weir_value::Value) -> u64 {
    value.to_number().and_then(|number| number.as_i64()).unwrap_or_default().unsigned_abs()
}
