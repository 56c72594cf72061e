//! Records as CSV that PostgreSQL's `copy` takes as it is, and that gives the same records back.
//!
//! A block is its header, a zero, and its rows. For each column the header has the kind of its values, its
//! name and a line feed. An empty cell is null, and empty text has quotes.

use std::io::Write;

use weir_value::{Number, Object, Text, Value, json};

const UNKNOWN: u8 = b'?';
const TEXT: u8 = b't';
const NUMBER: u8 = b'n';
const BOOLEAN: u8 = b'b';
const JSON: u8 = b'j';

/// Takes a record that has the members and the types of those before it.
pub(super) fn encode(record: &Value, block: &mut Vec<u8>) -> bool {
    let Some(record) = record.as_object().filter(|record| !record.is_empty()) else { return false };
    let start = block.len();
    let is_taken = (start > 0 || write_header(record, block))
        && fits(record, block)
        && write_row(record.values(), block);
    if !is_taken {
        block.truncate(start);
    }
    is_taken
}

fn write_header(record: &Object, block: &mut Vec<u8>) -> bool {
    for name in record.keys() {
        block.extend([&[UNKNOWN], name.as_bytes(), b"\n"].concat());
    }
    block.push(0);
    !record.keys().any(|name| name.contains(['\n', '\0']))
}

/// Also notes the kinds of the columns that have had only nulls.
fn fits(record: &Object, mut header: &mut [u8]) -> bool {
    for (name, value) in record.iter() {
        let Some([kind @ 1..=u8::MAX, known @ .., b'\n']) = header.split_off_mut(..name.len() + 2) else {
            return false;
        };
        let wanted = match value {
            Value::Null => *kind,
            Value::Text(_) => TEXT,
            Value::Number(_) => NUMBER,
            Value::Bool(_) => BOOLEAN,
            // As JSON, bytes or XML in it would come back as text.
            Value::List(_) | Value::Object(_) if is_plain(value) => JSON,
            _ => return false,
        };
        if known != name.as_bytes() || (*kind != UNKNOWN && *kind != wanted) {
            return false;
        }
        *kind = wanted;
    }
    header.first() == Some(&0)
}

fn is_plain(value: &Value) -> bool {
    match value {
        Value::Bytes(_) | Value::Xml(_) => false,
        Value::List(items) => items.iter().all(is_plain),
        Value::Object(members) => members.values().all(is_plain),
        _ => true,
    }
}

/// Says whether all cells could be written.
pub(super) fn write_row<'v>(cells: impl Iterator<Item = &'v Value>, out: &mut Vec<u8>) -> bool {
    for cell in cells {
        match cell {
            Value::Null => {}
            Value::Text(text) => write_text(text, out),
            Value::Number(number) => _ = write!(out, "{number}"),
            Value::Bytes(_) => return false,
            other if let Ok(text) = other.to_text() => write_text(&text, out),
            _ => return false,
        }
        out.push(b',');
    }
    out.pop();
    out.push(b'\n');
    true
}

/// A line of only `\.` would end the data.
fn write_text(text: &str, out: &mut Vec<u8>) {
    if !text.is_empty() && !text.bytes().any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r' | b'\\')) {
        return out.extend_from_slice(text.as_bytes());
    }
    out.push(b'"');
    for piece in text.split_inclusive('"') {
        out.extend_from_slice(piece.as_bytes());
        out.extend(piece.ends_with('"').then_some(b'"'));
    }
    out.push(b'"');
}

pub(super) struct Block<'b> {
    pub names: Vec<Text>,
    kinds: Vec<u8>,
    pub rows: &'b str,
}

impl<'b> Block<'b> {
    pub(super) fn read(block: &'b Value) -> Option<Self> {
        let Value::Bytes(block) = block else { return None };
        let (header, rows) = str::from_utf8(block).ok()?.split_once('\0')?;
        let columns = header
            .split_terminator('\n')
            .map(|column| Some((Text::from(column.get(1..)?), column.as_bytes()[0])));
        let (names, kinds) = columns.collect::<Option<_>>()?;
        Some(Self { names, kinds, rows })
    }

    pub(super) fn decode(&self) -> Vec<Vec<Value>> {
        let (mut rest, mut rows) = (self.rows, Vec::new());
        while !rest.is_empty() {
            rows.push(self.kinds.iter().map(|&kind| take_cell(&mut rest, kind)).collect());
        }
        rows
    }
}

fn take_cell(rest: &mut &str, kind: u8) -> Value {
    let mut is_quoted = false;
    let is_end = |byte| {
        is_quoted ^= byte == b'"';
        !is_quoted && matches!(byte, b',' | b'\n')
    };
    let (cell, after) = rest.split_at(rest.bytes().position(is_end).unwrap_or(rest.len()));
    *rest = after.get(1..).unwrap_or_default();
    let text = match cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')) {
        _ if cell.is_empty() => return Value::Null,
        Some(quoted) => Text::from(quoted.replace("\"\"", "\"")),
        None => cell.into(),
    };
    match kind {
        NUMBER if let Ok(number) = text.parse::<Number>() => number.into(),
        BOOLEAN | JSON if let Ok(parsed) = json::parse(text.as_bytes()) => parsed,
        _ => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(json: &str) -> Value {
        json::parse(json.as_bytes()).unwrap()
    }

    #[test]
    fn a_block_gives_back_the_records_that_it_took_and_takes_no_others() {
        let taken = [
            r#"{"a": null, "b": "", "c": null}"#,
            r#"{"a": 123456789012345678901234567890.5, "b": "\"a\",\r\n\u0000\"\"", "c": null}"#,
            r#"{"a": -1, "b": "\\.", "c": {"d": ["é", true]}}"#,
            r#"{"a": null, "b": null, "c": []}"#,
        ];
        let refused = [
            r#"{"a": "1", "b": "", "c": null}"#,
            r#"{"a": 1, "b": ""}"#,
            r#"{"a": 1, "x": "", "c": null}"#,
            "{}",
            "1",
        ];
        let mut block = Vec::new();
        assert!(taken.iter().all(|record| encode(&parse(record), &mut block)));
        assert!(!refused.iter().any(|record| encode(&parse(record), &mut block)));
        let block = Value::Bytes(block[..].into());
        let block = Block::read(&block).unwrap();
        let record = |cells| Value::from(block.names.iter().zip::<Vec<Value>>(cells).collect::<Object>());
        assert_eq!(block.decode().into_iter().map(record).collect::<Vec<_>>(), taken.map(parse));
    }
}
