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
pub use read::{Chunk, Reader, decode};
pub use write::Encoder;
