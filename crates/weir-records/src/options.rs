//! What a flow can say about a record file, and what the file's name says.

use encoding_rs::{Encoding, UTF_8};
use weir_value::{Fault, Object, Result, Text, Value, text};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    JsonLines,
}

const FORMATS: [(&str, Format); 2] = [("jsonl", Format::JsonLines), ("ndjson", Format::JsonLines)];

#[derive(Debug, Clone)]
pub struct Options {
    /// What messages call the file.
    pub(crate) file: Text,
    pub(crate) format: Format,
    pub(crate) encoding: &'static Encoding,
}

impl Options {
    /// `usual` is the format if neither `input` nor the file's extension names one.
    pub fn new(file: Text, input: &Object, usual: Option<Format>) -> Result<Self> {
        let name = input.get("format").and_then(Value::as_str).unwrap_or(&file).to_lowercase();
        let named = FORMATS.iter().find(|(known, _)| name.rsplit('.').next() == Some(known));
        let format = named.map(|(_, format)| *format).or(usual);
        let format = format.ok_or_else(|| Fault::input(text!("`{name}` names no format; set `format`")))?;
        Ok(Self { file, format, encoding: UTF_8 })
    }
}
