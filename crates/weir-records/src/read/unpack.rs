//! From the bytes of a file to UTF-8: gzip, byte order marks and other charsets.

use std::cell::Cell;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::rc::Rc;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use weir_value::{Fault, text};

use crate::limits::{UNPACKED_FREELY, UNPACKED_RATIO};

const GZIP: &[u8] = b"\x1f\x8b";

/// Counts the bytes taken from a file and the bytes unpacked from those. Its clones share the counts.
#[derive(Clone, Default)]
pub(super) struct Meter(Rc<Counts>);

#[derive(Default)]
struct Counts {
    taken: Cell<u64>,
    unpacked: Cell<u64>,
}

impl Meter {
    pub(super) fn taken(&self) -> u64 {
        self.0.taken.get()
    }
}

/// The text of `input`. UTF-8 passes untested, so that a stray byte spoils only its own record.
pub(super) fn text<'r>(
    input: impl Read + 'r,
    charset: &'static Encoding,
    meter: &Meter,
) -> io::Result<Box<dyn Read + 'r>> {
    let (mut input, mut start) = (Counted(input, meter.clone()), Vec::new());
    input.by_ref().take(GZIP.len() as u64).read_to_end(&mut start)?;
    let (is_gzip, input) = (start == GZIP, Cursor::new(start).chain(input));
    let input: Box<dyn Read> = match is_gzip {
        true => Box::new(Unpacked(MultiGzDecoder::new(input), meter.clone())),
        false => Box::new(input),
    };
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding((charset != UTF_8).then_some(charset)).utf8_passthru(charset == UTF_8);
    decoder.bom_override(true).strip_bom(true);
    Ok(Box::new(decoder.build(input)))
}

pub(super) struct Counted<R>(pub R, pub Meter);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(input, Meter(counts)) = self;
        input.read(buffer).inspect(|&read| counts.taken.update(|taken| taken + read as u64))
    }
}

impl<R: Seek> Seek for Counted<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

/// Refuses data that unpacks out of all proportion to what was taken from the file.
pub(super) struct Unpacked<R>(pub R, pub Meter);

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(input, Meter(counts)) = self;
        let read = input.read(buffer)?;
        counts.unpacked.update(|unpacked| unpacked + read as u64);
        if counts.unpacked.get() > UNPACKED_FREELY.max(counts.taken.get().saturating_mul(UNPACKED_RATIO)) {
            let message = text!("it unpacks to over the limit of {UNPACKED_RATIO} times its size");
            return Err(io::Error::other(Fault::too_large(message)));
        }
        Ok(read)
    }
}
