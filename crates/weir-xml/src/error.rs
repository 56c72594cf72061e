//! What can go wrong, and where.

use std::fmt;
use std::ops::Range;

use crate::{Node, Text};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// It is not, or would not be, well-formed XML.
    Malformed,
    /// A path is wrong, or its evaluation failed.
    Path,
    /// A path read a variable that has no value.
    Unset,
    /// A path did not select what a change needs.
    Selection,
    /// What was to be copied does not fit its target.
    Mismatch,
    /// It may be right, but it uses a part of a standard that is not implemented.
    Unsupported,
    Stylesheet,
    Schema,
    Wsdl,
    /// A message is not the SOAP that was expected.
    Soap,
    /// An imported file could not be had.
    Missing,
    TooLarge,
    /// The caller's [`Spend`](crate::Spend) ended the job.
    Stopped,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: Text,
    file: Option<Text>,
    line: Option<u32>,
    span: Option<Range<usize>>,
}

impl Error {
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<Text>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), file: None, line: None, span: None }))
    }

    pub(crate) fn malformed(message: impl Into<Text>) -> Self {
        Self::new(ErrorKind::Malformed, message)
    }

    pub(crate) fn path(message: impl Into<Text>) -> Self {
        Self::new(ErrorKind::Path, message)
    }

    pub(crate) fn too_large(message: impl Into<Text>) -> Self {
        Self::new(ErrorKind::TooLarge, message)
    }

    /// Places the error at a node of a parsed document, unless it has such a place already.
    #[must_use]
    pub fn at(self, node: Node<'_>) -> Self {
        match node.line() {
            Some(line) if self.0.line.is_none() => self.spanning(node.span()).on_line(line),
            _ => self,
        }
    }

    /// Names the file, unless one is named already.
    #[must_use]
    pub fn in_file(mut self, file: &str) -> Self {
        self.0.file.get_or_insert_with(|| file.into());
        self
    }

    pub(crate) fn spanning(mut self, span: Range<usize>) -> Self {
        self.0.span = Some(span);
        self
    }

    pub(crate) fn on_line(mut self, line: u32) -> Self {
        self.0.line = Some(line);
        self
    }

    #[must_use]
    pub fn of_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref().filter(|file| !file.is_empty())
    }

    pub fn line(&self) -> Option<u32> {
        self.0.line
    }

    /// Bytes of the [decoded](crate::decode) document or, without a [line](Self::line), of the path.
    pub fn span(&self) -> Option<Range<usize>> {
        self.0.span.clone()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file(), self.line()) {
            (Some(file), Some(line)) => write!(f, "{file}, line {line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}
