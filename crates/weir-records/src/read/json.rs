//! JSON Lines.

use memchr::{memchr_iter, memrchr};
use weir_value::json::{ParseError, Parser};
use weir_value::{Fault, Projection, Result, Value, text};

use super::buffer::Buffer;
use super::{Content, Deliver, Each};
use crate::fault;

pub(super) fn read_lines(buffer: Buffer, deliver: Deliver) -> Result<()> {
    let cut = |buffer: &mut Buffer| match buffer.has_ended {
        true => Ok(buffer.held().len()),
        false => Ok(memrchr(b'\n', buffer.held()).map_or(0, |last| last + 1)),
    };
    buffer.pump(Value::NULL, cut, deliver)
}

pub(super) fn decode(chunk: &Content, wanted: Option<&Projection>, each: Each) {
    let mut parser = Parser::new(wanted);
    let mut start = 0;
    for (end, line) in memchr_iter(b'\n', chunk.bytes).chain([chunk.bytes.len()]).zip(chunk.line..) {
        let text = chunk.bytes[start..end].trim_ascii_end();
        start = end + 1;
        if !text.is_empty() {
            each(parser.parse(text).map_err(|error| chunk.bad_text(text, line, refusal(&error))));
        }
    }
}

fn refusal(ParseError { problem, column, too_large, .. }: &ParseError) -> Fault {
    match too_large {
        true => Fault::too_large(problem.clone()),
        false => fault::bad_record(text!("invalid JSON: {problem} at column {column}")),
    }
}
