//! From the bytes of a file to UTF-8: gzip, byte order marks and other charsets.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::rc::Rc;

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use flate2::read::MultiGzDecoder;
use weir_value::{Fault, text};

use crate::limits::{UNPACKED_FREELY, UNPACKED_RATIO};

const GZIP: &[u8] = b"\x1f\x8b";
/// Stands for bytes that are not text in their charset. It is not UTF-8, so its record will be refused.
const MALFORMED: u8 = 0xff;

/// The bytes taken from a file, shared between the layers that read it.
pub(super) type Taken = Rc<Cell<u64>>;

/// The text of `input`, and the charset that it was in.
pub(super) fn text<'r>(
    input: impl Read + 'r,
    charset: &'static Encoding,
    taken: &Taken,
) -> io::Result<(Box<dyn Read + 'r>, &'static Encoding)> {
    let input = peek(Counted(input, Rc::clone(taken)))?;
    let mut input = peek(match input.get_ref().0.get_ref().starts_with(GZIP) {
        true => Box::new(Unpacked::new(MultiGzDecoder::new(input), taken)) as Box<dyn Read>,
        false => Box::new(input),
    })?;
    let start = input.get_mut().0;
    let (charset, mark) = Encoding::for_bom(start.get_ref()).unwrap_or((charset, 0));
    start.set_position(mark as u64);
    if charset == UTF_8 {
        return Ok((Box::new(input), charset));
    }
    let decoder = Some(charset.new_decoder_without_bom_handling());
    Ok((Box::new(Transcoded { input: BufReader::new(input), decoder, ready: Cursor::default() }), charset))
}

/// Reads enough to tell a signature, and puts it back. Plain ASCII starts none, so a pipe is not kept waiting.
fn peek<R: Read>(mut input: R) -> io::Result<io::Chain<Cursor<Vec<u8>>, R>> {
    let mut start = Vec::new();
    input.by_ref().take(1).read_to_end(&mut start)?;
    if start.iter().any(|&first| first == GZIP[0] || !first.is_ascii()) {
        input.by_ref().take(2).read_to_end(&mut start)?;
    }
    Ok(Cursor::new(start).chain(input))
}

pub(super) struct Counted<R>(pub R, pub Taken);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&read| self.1.update(|taken| taken + read as u64))
    }
}

/// Refuses data that unpacks out of all proportion to what was taken from the file.
pub(super) struct Unpacked<R> {
    input: R,
    taken: Taken,
    given: u64,
}

impl<R> Unpacked<R> {
    pub(super) fn new(input: R, taken: &Taken) -> Self {
        Self { input, taken: Rc::clone(taken), given: 0 }
    }
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.input.read(buffer)?;
        self.given += read as u64;
        if self.given > UNPACKED_FREELY.max(self.taken.get().saturating_mul(UNPACKED_RATIO)) {
            let message = text!("it unpacks to over the limit of {UNPACKED_RATIO} times its size");
            return Err(io::Error::other(Fault::too_large(message)));
        }
        Ok(read)
    }
}

struct Transcoded<R> {
    input: BufReader<R>,
    /// `None` after the end.
    decoder: Option<Decoder>,
    ready: Cursor<Vec<u8>>,
}

impl<R: Read> Read for Transcoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let (Some(decoder), []) = (&mut self.decoder, self.ready.fill_buf()?) {
            let bytes = self.input.fill_buf()?;
            let is_last = bytes.is_empty();
            self.ready.set_position(0);
            let text = self.ready.get_mut();
            text.resize(bytes.len() * 3 + 16, 0);
            let (result, read, written) = decoder.decode_to_utf8_without_replacement(bytes, text, is_last);
            text.truncate(written);
            self.input.consume(read);
            match result {
                DecoderResult::Malformed(..) => text.push(MALFORMED),
                DecoderResult::InputEmpty if is_last => self.decoder = None,
                DecoderResult::InputEmpty | DecoderResult::OutputFull => {}
            }
        }
        self.ready.read(buffer)
    }
}
