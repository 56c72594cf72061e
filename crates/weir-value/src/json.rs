//! JSON straight to and from [`Value`], with every digit of every number kept.

mod projected;

use std::io::{self, Write};

use base64::display::Base64Display;
use base64::prelude::BASE64_STANDARD;
use jiter::{Jiter, JiterError, JiterErrorType, LinePosition, Peek};

pub use self::projected::Parser;
use crate::limits::{TEXT_BYTES, VALUE_DEPTH};
use crate::{Fault, List, Number, Object, Result, Text, Value, code, text};

pub const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{problem} at line {line}, column {column}")]
pub struct ParseError {
    pub problem: Text,
    pub line: usize,
    pub column: usize,
    /// The JSON may be well formed, but is over a limit.
    pub too_large: bool,
}

impl ParseError {
    /// A fault with `code`, or with `tooLarge` if that is the cause.
    pub fn into_fault(self, code: &str) -> Fault {
        match self.too_large {
            true => Fault::new(code::TOO_LARGE, text!("{self}")),
            false => Fault::new(code, text!("invalid JSON: {self}")),
        }
    }
}

/// Reads one JSON document. Of two members with one name, the later wins.
pub fn parse(json: &[u8]) -> Result<Value, ParseError> {
    read(json, Reader::document)
}

/// Reads any number of documents, one after the other, as a list.
pub fn parse_all(json: &[u8]) -> Result<Value, ParseError> {
    read(json, |reader| {
        let mut all = List::new();
        while reader.jiter.finish().is_err() {
            let peek = reader.jiter.peek()?;
            all.push(reader.value(peek, 0)?)?;
        }
        Ok(all.into())
    })
}

fn read<'j>(
    json: &'j [u8],
    whole: fn(&mut Reader<'j>) -> Result<Value, Box<Refusal>>,
) -> Result<Value, ParseError> {
    let json = json.strip_prefix(BYTE_ORDER_MARK.as_bytes()).unwrap_or(json);
    let mut reader = Reader { jiter: Jiter::new(json), members: Vec::new() };
    whole(&mut reader).map_err(|refusal| {
        let (problem, index, too_large) = match *refusal {
            Refusal::Syntax(error) => (describe_syntax(&error), error.index, false),
            Refusal::Limit(problem) => (problem, reader.jiter.current_index(), true),
        };
        let LinePosition { line, column } = LinePosition::find(json, index);
        ParseError { problem, line, column: column.max(1), too_large }
    })
}

/// What is wrong, without where.
pub fn describe_syntax(error: &JiterError) -> Text {
    match &error.error_type {
        JiterErrorType::JsonError(problem) => {
            text!("{problem}").replace("EOF while parsing", "the text ends inside")
        }
        JiterErrorType::WrongType { .. } => "expected value".into(),
    }
}

enum Refusal {
    Syntax(JiterError),
    Limit(Text),
}

impl From<JiterError> for Box<Refusal> {
    #[cold]
    fn from(error: JiterError) -> Self {
        Self::new(Refusal::Syntax(error))
    }
}

impl From<Fault> for Box<Refusal> {
    #[cold]
    fn from(too_large: Fault) -> Self {
        Self::new(Refusal::Limit(too_large.message().clone()))
    }
}

struct Reader<'j> {
    jiter: Jiter<'j>,
    /// The members of the objects now open. Gathering them here lets each be allocated at its final size.
    members: Vec<(Text, Value)>,
}

impl Reader<'_> {
    fn document(&mut self) -> Result<Value, Box<Refusal>> {
        let peek = self.jiter.peek()?;
        let value = self.value(peek, 0)?;
        self.jiter.finish()?;
        value.check_limits()?;
        Ok(value)
    }

    fn value(&mut self, peek: Peek, depth: u32) -> Result<Value, Box<Refusal>> {
        Ok(match peek {
            Peek::String => self.jiter.known_str()?.into(),
            Peek::Null => self.jiter.known_null().map(|()| Value::Null)?,
            Peek::True | Peek::False => self.jiter.known_bool(peek)?.into(),
            Peek::Array | Peek::Object if depth == VALUE_DEPTH => {
                return Err(Refusal::Limit(text!("nesting is over the limit of {VALUE_DEPTH} levels")).into());
            }
            Peek::Array => self.list(depth + 1)?.into(),
            Peek::Object => self.object(depth + 1)?.into(),
            _ => Number::from_ascii(self.jiter.known_number_bytes(peek)?)
                .map_err(|out_of_range| Refusal::Limit(text!("{out_of_range}")))?
                .into(),
        })
    }

    fn list(&mut self, depth: u32) -> Result<List, Box<Refusal>> {
        let mut list = List::new();
        let mut next = self.jiter.known_array()?;
        while let Some(peek) = next {
            list.push(self.value(peek, depth)?)?;
            next = self.jiter.array_step()?;
        }
        Ok(list)
    }

    fn object(&mut self, depth: u32) -> Result<Object, Box<Refusal>> {
        let first = self.members.len();
        let mut next = self.jiter.known_object()?.map(Text::from);
        while let Some(name) = next {
            let peek = self.jiter.peek()?;
            let value = self.value(peek, depth)?;
            self.members.push((name, value));
            next = self.jiter.next_key()?.map(Text::from);
        }
        Ok(self.members.drain(first..).collect())
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Style {
    /// A line for each member, indented by two spaces.
    pub indent: bool,
    pub sort_keys: bool,
}

impl Style {
    pub const COMPACT: Self = Self { indent: false, sort_keys: false };
    pub const INDENTED: Self = Self { indent: true, sort_keys: false };
}

pub fn write(out: &mut impl Write, value: &Value, style: Style) -> io::Result<()> {
    Writer { out, style, depth: 0 }.value(value)
}

/// Fails with `tooLarge` as soon as the text passes the limit.
pub fn to_text(value: &Value, style: Style) -> Result<Text> {
    let mut out = Capped(Vec::new());
    match write(&mut out, value, style) {
        Ok(()) => Ok(String::from_utf8_lossy(&out.0).into()),
        Err(_) => Err(Fault::too_large(text!(
            "a value of {} bytes makes a text over the limit of {} MiB",
            value.size(),
            TEXT_BYTES >> 20
        ))),
    }
}

struct Capped(Vec<u8>);

impl Write for Capped {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > TEXT_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Writer<'w, W> {
    out: &'w mut W,
    style: Style,
    depth: usize,
}

impl<W: Write> Writer<'_, W> {
    fn value(&mut self, value: &Value) -> io::Result<()> {
        match value {
            Value::Null => self.out.write_all(b"null"),
            Value::Bool(flag) => self.out.write_all(if *flag { b"true" } else { b"false" }),
            Value::Number(number) => match number.as_i64() {
                Some(whole) => self.out.write_all(itoa::Buffer::new().format(whole).as_bytes()),
                None => write!(self.out, "{number}"),
            },
            Value::Text(text) => self.text(text),
            Value::Bytes(bytes) => write!(self.out, "\"{}\"", Base64Display::new(bytes, &BASE64_STANDARD)),
            Value::Xml(_) => self.text(&value.to_text().map_err(io::Error::other)?),
            Value::List(list) => self.enclose(*b"[]", list.iter(), Self::value),
            Value::Object(object) if self.style.sort_keys => {
                let mut members: Vec<_> = object.iter().collect();
                members.sort_unstable_by_key(|(name, _)| *name);
                self.enclose(*b"{}", members.into_iter(), Self::member)
            }
            Value::Object(object) => self.enclose(*b"{}", object.iter(), Self::member),
        }
    }

    fn text(&mut self, text: &str) -> io::Result<()> {
        if projected::plain_length(text.as_bytes()) < text.len() {
            return Ok(serde_json::to_writer(&mut *self.out, text)?);
        }
        self.out.write_all(b"\"")?;
        self.out.write_all(text.as_bytes())?;
        self.out.write_all(b"\"")
    }

    fn member(&mut self, (name, value): (&Text, &Value)) -> io::Result<()> {
        self.text(name)?;
        self.out.write_all(b":")?;
        if self.style.indent {
            self.out.write_all(b" ")?;
        }
        self.value(value)
    }

    fn enclose<T>(
        &mut self,
        [open, close]: [u8; 2],
        items: impl ExactSizeIterator<Item = T>,
        write_item: impl Fn(&mut Self, T) -> io::Result<()>,
    ) -> io::Result<()> {
        if items.len() == 0 {
            return self.out.write_all(&[open, close]);
        }
        self.depth += 1;
        for (position, item) in items.enumerate() {
            self.out.write_all(&[if position == 0 { open } else { b',' }])?;
            self.break_line()?;
            write_item(self, item)?;
        }
        self.depth -= 1;
        self.break_line()?;
        self.out.write_all(&[close])
    }

    #[inline]
    fn break_line(&mut self) -> io::Result<()> {
        if self.style.indent { write!(self.out, "\n{:1$}", "", self.depth * 2) } else { Ok(()) }
    }
}
