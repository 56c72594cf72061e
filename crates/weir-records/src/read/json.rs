//! JSON Lines, and JSON files that hold a list of records.

use memchr::{memchr_iter, memchr2_iter, memrchr};
use weir_value::json::{ParseError, Parser};
use weir_value::{Fault, Projection, Result, object, text};

use super::buffer::Buffer;
use super::{Content, Deliver, Each};
use crate::fault;

pub(super) const LINES: &str = "jsonLines";
const ITEMS: &str = "jsonItems";

/// Take the places of the comma and the line break that end a record. JSON cannot hold them anywhere else.
const ITEM_END: u8 = 0x1e;
const LINE_END: u8 = 0x1f;

const CONTROL: &str = "JSON cannot hold a control character";

pub(super) fn read_lines(buffer: Buffer, deliver: Deliver) -> Result<()> {
    let cut = |buffer: &mut Buffer| match buffer.has_ended {
        true => Ok(buffer.held().len()),
        false => Ok(memrchr(b'\n', buffer.held()).map_or(0, |last| last + 1)),
    };
    buffer.pump(&object! {"kind" => LINES}, cut, deliver)
}

pub(super) fn read_items(buffer: Buffer, deliver: Deliver) -> Result<()> {
    let mut splitter = Splitter::default();
    buffer.pump(&object! {"kind" => ITEMS}, |buffer| splitter.cut(buffer), deliver)
}

#[derive(Default, Clone, Copy, PartialEq)]
enum Stage {
    #[default]
    Start,
    List,
    AfterList,
    /// The file is no list, so each value in it is a record.
    Values,
}

/// Marks where records end, following only brackets and quotes.
#[derive(Default)]
struct Splitter {
    stage: Stage,
    /// The brackets open inside the current record.
    depth: usize,
    is_in_text: bool,
    /// Whether the last byte was a backslash that escapes the next.
    is_escaped: bool,
    /// The bytes held that have been looked at.
    seen: usize,
}

impl Splitter {
    fn cut(&mut self, buffer: &mut Buffer) -> Result<usize> {
        let (whole, problem) = self.mark(buffer.held_mut());
        let whole = match (problem, self.stage) {
            _ if whole > 0 => whole,
            (Some(problem), _) => return Err(buffer.fault_at(self.seen, fault::malformed(problem))),
            (None, Stage::List) if buffer.has_ended => {
                let unfinished = buffer.held().len() - buffer.held().trim_ascii_start().len();
                let problem =
                    "the list is never closed: the file is cut short, or this record lacks a bracket";
                return Err(buffer.fault_at(unfinished, fault::malformed(problem)));
            }
            (None, _) if buffer.has_ended => buffer.held().len(),
            (None, _) => 0,
        };
        self.seen -= whole;
        buffer.count_lines(memchr_iter(LINE_END, &buffer.held()[..whole]).count());
        Ok(whole)
    }

    /// Returns the end of the last whole record, and what stopped the search if anything did.
    fn mark(&mut self, bytes: &mut [u8]) -> (usize, Option<&'static str>) {
        let mut whole = 0;
        while let Some(byte) = bytes.get_mut(self.seen) {
            match (*byte, self.stage) {
                (ITEM_END | LINE_END, _) if !self.is_in_text => return (whole, Some(CONTROL)),
                _ if self.is_in_text => {
                    if !self.pass_text(bytes) {
                        return (whole, Some(CONTROL));
                    }
                    continue;
                }
                (b' ' | b'\t' | b'\r' | b'\n', Stage::Start | Stage::List | Stage::AfterList) => {}
                (_, Stage::AfterList) => {
                    return (
                        whole,
                        Some(
                            "there is more after the list; if each line is a record, set `format` to `jsonl`",
                        ),
                    );
                }
                (b'[', Stage::Start) => (*byte, self.stage) = (b' ', Stage::List),
                (_, Stage::Start) => {
                    self.stage = Stage::Values;
                    continue;
                }
                (b'"', _) => self.is_in_text = true,
                (b'[' | b'{', _) => self.depth += 1,
                (b']' | b'}', _) if self.depth > 0 => self.depth -= 1,
                (b',' | b']', Stage::List) | (b'\n', Stage::Values) if self.depth == 0 => {
                    self.stage = if *byte == b']' { Stage::AfterList } else { self.stage };
                    whole = self.seen + 1;
                    *byte = if *byte == b'\n' { LINE_END } else { ITEM_END };
                }
                _ => {}
            }
            self.seen += 1;
        }
        (whole, None)
    }

    /// A line break ends a text too, so that a lost quote does not turn the rest of the file inside out.
    /// False if it meets one of the marks.
    fn pass_text(&mut self, bytes: &[u8]) -> bool {
        let rest = &bytes[self.seen..];
        self.seen += rest.iter().position(|byte| matches!(byte, b'"' | b'\\' | ..b' ')).unwrap_or(rest.len());
        let Some(&byte) = bytes.get(self.seen) else {
            self.is_escaped &= rest.is_empty();
            return true;
        };
        let is_escaped = self.is_escaped && rest[0] == byte;
        self.is_escaped = byte == b'\\' && !is_escaped;
        self.is_in_text = byte != b'\n' && (byte != b'"' || is_escaped);
        let is_mark = matches!(byte, ITEM_END | LINE_END);
        self.seen += usize::from(byte != b'\n' && !is_mark);
        !is_mark
    }
}

pub(super) fn decode(chunk: &Content, kind: &str, wanted: Option<&Projection>, each: Each) {
    let (bytes, mut parser) = (chunk.bytes(), Parser::new(wanted));
    let (mut start, mut line) = (0, chunk.line);
    let are_lines = kind == LINES;
    let (item_end, line_end) = if are_lines { (b'\n', b'\n') } else { (ITEM_END, LINE_END) };
    for end in memchr2_iter(item_end, line_end, bytes).chain([bytes.len()]) {
        let piece = &bytes[start..end];
        let text = piece.trim_ascii();
        if !text.is_empty() {
            each(parser.parse(text).map_err(|error| {
                let indent = &piece[..piece.len() - piece.trim_ascii_start().len()];
                let fault = refusal(&error, text, are_lines);
                chunk.bad_text(text, line + line_breaks(indent) + error.line as u64 - 1, fault)
            }));
        }
        line += u64::from(bytes.get(end) == Some(&line_end)) + if are_lines { 0 } else { line_breaks(piece) };
        start = end + 1;
    }
}

fn line_breaks(bytes: &[u8]) -> u64 {
    memchr_iter(b'\n', bytes).count() as u64
}

/// Names the cause where the text is one of the things that people take for JSON.
fn refusal(
    ParseError { problem, line, column, too_large }: &ParseError,
    text: &[u8],
    are_lines: bool,
) -> Fault {
    if *too_large {
        return Fault::too_large(problem.clone());
    }
    let line = text.split(|&byte| byte == b'\n').nth(line - 1).unwrap_or_default();
    let cause = match line.split_at(line.len().min(column - 1)) {
        _ if are_lines && text == b"[" => {
            "a list never closes; if the file is one list, set `format` to `json`"
        }
        ([.., b'\r'], _) if are_lines => "a line ends in a lone CR; save the file with LF or CRLF",
        (_, [b'N', b'a', b'N', ..] | [b'I', b'n', b'f', ..] | [b'-', b'I', ..]) => {
            "NaN and Infinity are not numbers in JSON"
        }
        (_, [b'/', b'/' | b'*', ..] | [b'#', ..]) => "it cannot hold comments",
        (_, [b'`', b'`', b'`', ..]) => "this is a Markdown fence",
        _ => problem,
    };
    fault::bad_record(text!("invalid JSON: {cause}"))
}
