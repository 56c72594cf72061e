//! Reading: a file into chunks, and a chunk into records.

mod buffer;
mod json;
mod unpack;

use std::io::Read;
use std::ops::ControlFlow;

use weir_model::BadRecord;
use weir_value::{Bytes, Fault, Projection, Result, Value, object};

use self::buffer::Buffer;
use crate::{Format, Options, fault};

/// Large enough to be worth a thread's while, and small enough to stay in its cache.
const CHUNK_BYTES: usize = 256 << 10;

/// Whole records, with all that [`decode`] needs to read them.
#[derive(Debug, Clone)]
pub struct Chunk {
    pub content: Value,
    /// Where the next chunk starts in the file's text, once that is unpacked and in UTF-8.
    pub offset: u64,
    pub line: u64,
    /// The bytes taken from the file so far.
    pub taken: u64,
}

/// Takes a chunk, and says whether more are wanted.
type Deliver<'d> = &'d mut dyn FnMut(Chunk) -> ControlFlow<()>;
type Each<'e> = &'e mut dyn FnMut(Result<Value, BadRecord>);

pub struct Reader<'o> {
    options: &'o Options,
    chunk_bytes: usize,
}

impl<'o> Reader<'o> {
    pub fn new(options: &'o Options) -> Self {
        Self { options, chunk_bytes: CHUNK_BYTES }
    }

    #[must_use]
    pub fn with_chunk_bytes(self, chunk_bytes: usize) -> Self {
        Self { chunk_bytes, ..self }
    }

    pub fn read_file(&self, file: impl Read, deliver: Deliver) -> Result<()> {
        self.read_text(file, false, deliver)
    }

    /// Delivers records as they arrive, without waiting for a chunk to fill.
    pub fn read_pipe(&self, pipe: impl Read, deliver: Deliver) -> Result<()> {
        self.read_text(pipe, true, deliver)
    }

    fn read_text(&self, input: impl Read, is_live: bool, deliver: Deliver) -> Result<()> {
        let Self { options, chunk_bytes } = *self;
        let read =
            Buffer::open(input, options, chunk_bytes, is_live).and_then(|buffer| match options.format {
                Format::JsonLines => json::read_lines(buffer, deliver),
            });
        read.map_err(|fault| fault::in_file(fault, &options.file))
    }
}

/// Hands over the records of a chunk, in order. Members outside the projection may be left out.
pub fn decode(chunk: &Value, wanted: Option<&Projection>, each: Each) {
    let chunk = Content::of(chunk);
    json::decode(&chunk, wanted, each);
}

/// A chunk's content, taken apart. It travels as a plain value so that a run can be saved with it.
struct Content<'c> {
    file: &'c str,
    charset: &'c str,
    line: u64,
    bytes: &'c [u8],
}

impl<'c> Content<'c> {
    fn pack(file: &str, charset: &str, layout: &Value, line: u64, bytes: &[u8]) -> Value {
        let bytes = Bytes::from(bytes);
        object! {"file" => file, "charset" => charset, "layout" => layout, "line" => line, "body" => bytes}
    }

    fn of(chunk: &'c Value) -> Self {
        let member = |name| chunk.get(name).unwrap_or(Value::NULL);
        Self {
            file: member("file").as_str().unwrap_or_default(),
            charset: member("charset").as_str().unwrap_or_default(),
            line: whole(member("line")),
            bytes: if let Value::Bytes(bytes) = member("body") { bytes } else { &[] },
        }
    }

    /// Text in the wrong charset is the cause of whatever else is wrong with it.
    #[cold]
    fn bad_text(&self, raw: &[u8], line: u64, fault: Fault) -> BadRecord {
        let fault = if str::from_utf8(raw).is_ok() { fault } else { fault::not_text(self.charset) };
        BadRecord { raw: String::from_utf8_lossy(raw).into(), fault: fault::at_line(fault, self.file, line) }
    }
}

fn whole(value: &Value) -> u64 {
    value.to_number().and_then(|number| number.as_i64()).unwrap_or_default().unsigned_abs()
}
