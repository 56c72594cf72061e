//! Reading: a file into chunks, and a chunk into records.

mod buffer;
mod csv;
mod header;
mod json;
mod unpack;
mod xlsx;

use std::io::{Cursor, Read, Seek};
use std::ops::ControlFlow;

use weir_model::BadRecord;
use weir_value::{Fault, Projection, Result, Value, object, text};

use self::buffer::Buffer;
use crate::limits::WORKBOOK_BYTES;
use crate::{Format, Options, fault, whole};

/// Large enough to be worth a thread's while, and small enough to stay in its cache.
const CHUNK_BYTES: usize = 256 << 10;

/// Whole records, with all that [`decode`] needs to read them.
#[derive(Debug, Clone)]
pub struct Chunk {
    pub content: Value,
    /// Where the next chunk starts.
    pub next: Position,
    /// The bytes taken from the file so far.
    pub taken: u64,
}

/// A place between two records.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Position {
    /// In the file's text, once that is unpacked and in UTF-8. A sheet goes by the line alone.
    pub offset: u64,
    pub line: u64,
}

/// Takes a chunk, and says whether more are wanted.
type Deliver<'d> = &'d mut dyn FnMut(Chunk) -> ControlFlow<()>;
type Each<'e> = &'e mut dyn FnMut(Result<Value, BadRecord>);

pub struct Reader<'o> {
    options: &'o Options,
    chunk_bytes: usize,
    start: Position,
}

impl<'o> Reader<'o> {
    pub fn new(options: &'o Options) -> Self {
        Self { options, chunk_bytes: CHUNK_BYTES, start: Position::default() }
    }

    /// Delivers only what follows a chunk of an earlier reading. What precedes it is passed over undecoded,
    /// since a header, a charset and gzip can only be understood from the top.
    #[must_use]
    pub fn starting_at(self, start: Position) -> Self {
        Self { start, ..self }
    }

    #[must_use]
    pub fn with_chunk_bytes(self, chunk_bytes: usize) -> Self {
        Self { chunk_bytes, ..self }
    }

    pub fn read_file(&self, file: impl Read + Seek, deliver: Deliver) -> Result<()> {
        let read = match self.options.format {
            Format::Xlsx => xlsx::read(file, self, deliver),
            _ => self.read_text(file, false, deliver),
        };
        read.map_err(|fault| fault::in_file(fault, &self.options.file))
    }

    /// Delivers records as they arrive, without waiting for a chunk to fill.
    pub fn read_pipe(&self, pipe: impl Read, deliver: Deliver) -> Result<()> {
        self.read_once(pipe, true, deliver)
    }

    /// For a file that cannot seek, such as an entry of an archive.
    pub fn read_in_order(&self, file: impl Read, deliver: Deliver) -> Result<()> {
        self.read_once(file, false, deliver)
    }

    fn read_once(&self, pipe: impl Read, is_live: bool, deliver: Deliver) -> Result<()> {
        let read = match self.options.format {
            Format::Xlsx => gather(pipe).and_then(|workbook| self.read_file(Cursor::new(workbook), deliver)),
            _ => self.read_text(pipe, is_live, deliver),
        };
        read.map_err(|fault| fault::in_file(fault, &self.options.file))
    }

    fn read_text(&self, input: impl Read, is_live: bool, deliver: Deliver) -> Result<()> {
        let buffer = Buffer::open(input, self, is_live)?;
        match self.options.format {
            Format::JsonLines => json::read_lines(buffer, deliver),
            Format::Json => json::read_items(buffer, deliver),
            _ => csv::read(buffer, deliver),
        }
    }
}

/// A workbook's table of contents is at its end.
fn gather(pipe: impl Read) -> Result<Vec<u8>> {
    let mut workbook = Vec::new();
    if pipe.take(WORKBOOK_BYTES + 1).read_to_end(&mut workbook).map_err(fault::from_io)? as u64
        > WORKBOOK_BYTES
    {
        return Err(Fault::too_large(text!(
            "a workbook from a pipe or an archive has a limit of {} MiB",
            WORKBOOK_BYTES >> 20
        )));
    }
    Ok(workbook)
}

/// Hands over the records of a chunk, in order. Members outside the projection may be left out.
pub fn decode(chunk: &Value, wanted: Option<&Projection>, each: Each) {
    let chunk = Content::of(chunk);
    match chunk.layout.get("kind").and_then(Value::as_str).unwrap_or_default() {
        csv::KIND => csv::decode(&chunk, wanted, each),
        xlsx::KIND => xlsx::decode(&chunk, each),
        kind => json::decode(&chunk, kind, wanted, each),
    }
}

/// A chunk's content, taken apart. It travels as a plain value so that a run can be saved with it.
struct Content<'c> {
    file: &'c str,
    charset: &'c str,
    /// The `kind` of the body, and whatever else that kind needs.
    layout: &'c Value,
    line: u64,
    body: &'c Value,
}

impl<'c> Content<'c> {
    fn pack(options: &Options, layout: &Value, line: u64, body: Value) -> Value {
        let (file, charset) = (&options.file, options.encoding.name());
        object! {"file" => file, "charset" => charset, "layout" => layout, "line" => line, "body" => body}
    }

    fn of(chunk: &'c Value) -> Self {
        let member = |name| chunk.get(name).unwrap_or(Value::NULL);
        Self {
            file: member("file").as_str().unwrap_or_default(),
            charset: member("charset").as_str().unwrap_or_default(),
            layout: member("layout"),
            line: whole(member("line")),
            body: member("body"),
        }
    }

    fn bytes(&self) -> &'c [u8] {
        if let Value::Bytes(bytes) = self.body { bytes } else { &[] }
    }

    /// Text in the wrong charset is the cause of whatever else is wrong with it.
    #[cold]
    fn bad_text(&self, raw: &[u8], line: u64, fault: Fault) -> BadRecord {
        let fault = if str::from_utf8(raw).is_ok() { fault } else { fault::not_text(self.charset) };
        BadRecord { raw: String::from_utf8_lossy(raw).into(), fault: fault::at_line(fault, self.file, line) }
    }
}
