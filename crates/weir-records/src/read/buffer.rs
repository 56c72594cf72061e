//! Text that has been read and not yet handed over, and the loop that cuts it into chunks.

use std::io::{ErrorKind, Read};

use encoding_rs::Encoding;
use memchr::memchr_iter;
use weir_value::{Fault, Result, Value};

use super::unpack::{self, Taken};
use super::{Chunk, Content, Deliver};
use crate::limits::RECORD_BYTES;
use crate::{Options, fault};

/// The first read is small, so that a small file does not pay for a large buffer.
const FIRST_READ: usize = 8 << 10;

pub(super) struct Buffer<'r> {
    pub options: &'r Options,
    pub charset: &'static Encoding,
    /// Whether the next byte may be long in coming.
    pub is_live: bool,
    pub has_ended: bool,
    pub line_break: u8,
    input: Box<dyn Read + 'r>,
    taken: Taken,
    chunk_bytes: usize,
    bytes: Vec<u8>,
    held: usize,
    /// Why the input broke off. The records before that place are delivered first.
    failure: Option<Fault>,
    line: u64,
    offset: u64,
}

impl<'r> Buffer<'r> {
    pub(super) fn open(
        input: impl Read + 'r,
        options: &'r Options,
        chunk_bytes: usize,
        is_live: bool,
    ) -> Result<Self> {
        let taken = Taken::default();
        let (input, charset) = unpack::text(input, options.encoding, &taken).map_err(fault::from_io)?;
        Ok(Self {
            options,
            charset,
            is_live,
            has_ended: false,
            line_break: b'\n',
            input,
            taken,
            chunk_bytes,
            bytes: Vec::new(),
            held: 0,
            failure: None,
            line: 1,
            offset: 0,
        })
    }

    pub(super) fn held(&self) -> &[u8] {
        &self.bytes[..self.held]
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
                    if self.is_live {
                        break;
                    }
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => self.failure = Some(fault::from_io(error)),
            }
        }
        Ok(())
    }

    pub(super) fn discard(&mut self, bytes: usize) {
        self.line += self.lines_before(bytes);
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
                let body = &self.bytes[..end];
                let content = Content::pack(&self.options.file, self.charset.name(), layout, self.line, body);
                self.discard(end);
                let Self { offset, line, .. } = self;
                if deliver(Chunk { content, offset, line, taken: self.taken.get() }).is_break() {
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
