//! Text that has been read and not yet handed over, and the loop that cuts it into chunks.

use std::io::{ErrorKind, Read};

use encoding_rs::UTF_8;
use memchr::{memchr, memchr_iter, memmem};
use weir_value::{Bytes, Fault, Result, Value};

use super::unpack::{self, Meter};
use super::{Chunk, Content, Deliver, Position, Reader};
use crate::limits::RECORD_BYTES;
use crate::{Options, fault};

/// The first read is small, so that a small file does not pay for a large buffer.
const FIRST_READ: usize = 8 << 10;

pub(super) struct Buffer<'r> {
    pub options: &'r Options,
    /// Whether the next byte may be long in coming.
    pub is_live: bool,
    pub has_ended: bool,
    pub line_break: u8,
    input: Box<dyn Read + 'r>,
    meter: Meter,
    chunk_bytes: usize,
    bytes: Vec<u8>,
    held: usize,
    /// Why the input broke off. The records before that place are delivered first.
    failure: Option<Fault>,
    line: u64,
    overwritten_lines: u64,
    offset: u64,
    start: Position,
}

impl<'r> Buffer<'r> {
    pub(super) fn open(input: impl Read + 'r, reader: &Reader<'r>, is_live: bool) -> Result<Self> {
        let Reader { options, chunk_bytes, start } = *reader;
        let meter = Meter::default();
        let input = unpack::text(input, options.encoding, &meter).map_err(fault::from_io)?;
        Ok(Self {
            options,
            is_live,
            has_ended: false,
            line_break: b'\n',
            input,
            meter,
            chunk_bytes,
            bytes: Vec::new(),
            held: 0,
            failure: None,
            line: 1,
            overwritten_lines: 0,
            offset: 0,
            start,
        })
    }

    pub(super) fn held(&self) -> &[u8] {
        &self.bytes[..self.held]
    }

    pub(super) fn held_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[..self.held]
    }

    /// Whether [`fill`](Self::fill) could add anything.
    pub(super) fn can_fill(&self) -> bool {
        self.failure.is_none() && self.held <= RECORD_BYTES
    }

    /// Places `fault` at the line where `held()[index]` stands.
    pub(super) fn fault_at(&self, index: usize, fault: Fault) -> Fault {
        fault::at_line(fault, &self.options.file, self.line + self.lines_before(index))
    }

    fn lines_before(&self, index: usize) -> u64 {
        memchr_iter(self.line_break, &self.bytes[..index]).count() as u64
    }

    /// Reads more. Doubling what is held keeps the search for the end of a long record linear.
    pub(super) fn fill(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)?;
        if self.held > RECORD_BYTES {
            return Err(self.fault_at(0, fault::over_long()));
        }
        let goal = self.chunk_bytes.max(self.held * 2).min(RECORD_BYTES + 1);
        while self.held < goal && !self.has_ended && self.failure.is_none() {
            if self.held == self.bytes.len() || self.offset > 0 && self.bytes.len() < goal {
                self.bytes.resize((self.bytes.len() * 4).max(FIRST_READ).min(goal), 0);
            }
            let end = goal.min(self.bytes.len());
            match self.input.read(&mut self.bytes[self.held..end]) {
                Ok(0) => self.has_ended = true,
                Ok(read) => {
                    self.held += read;
                    self.spoil_replacements(read);
                    // A long record is searched again only when a line has ended.
                    let has_line = || memchr(self.line_break, &self.held()[self.held - read..]).is_some();
                    if self.is_live && (self.held <= self.chunk_bytes || has_line()) {
                        break;
                    }
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => self.failure = Some(fault::from_io(error)),
            }
        }
        Ok(())
    }

    /// A decoder puts U+FFFD for what is not text in its charset. Breaking that gets the record refused.
    fn spoil_replacements(&mut self, read: usize) {
        if self.options.encoding != UTF_8 {
            let fresh = &mut self.bytes[self.held.saturating_sub(read + 2)..self.held];
            let places: Vec<_> = memmem::find_iter(fresh, "\u{fffd}").collect();
            places.into_iter().for_each(|place| fresh[place..place + 3].fill(0xff));
        }
    }

    /// Notes line breaks in the next chunk that its cutter has overwritten.
    pub(super) fn count_lines(&mut self, overwritten: usize) {
        self.overwritten_lines = overwritten as u64;
    }

    pub(super) fn discard(&mut self, bytes: usize) {
        self.line += self.lines_before(bytes) + self.overwritten_lines;
        self.offset += bytes as u64;
        self.bytes.copy_within(bytes..self.held, 0);
        self.held -= bytes;
    }

    /// Delivers all the rest. `cut` says how many of the bytes held are whole records.
    pub(super) fn pump(
        mut self,
        layout: &Value,
        mut cut: impl FnMut(&mut Self) -> Result<usize>,
        deliver: Deliver,
    ) -> Result<()> {
        loop {
            let end = cut(&mut self)?;
            if end > 0 {
                let known = self.start.offset.saturating_sub(self.offset).min(end as u64) as usize;
                let content = (known < end).then(|| {
                    let (line, body) = (self.line.max(self.start.line), Bytes::from(&self.bytes[known..end]));
                    Content::pack(self.options, layout, line, body.into())
                });
                self.discard(end);
                let (next, taken) = (Position { offset: self.offset, line: self.line }, self.meter.taken());
                if content.is_some_and(|content| deliver(Chunk { content, next, taken }).is_break()) {
                    return Ok(());
                }
            } else if self.has_ended {
                return Ok(());
            } else {
                self.fill()?;
            }
        }
    }
}
