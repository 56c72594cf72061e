//! The text of a file, and places in it.

use std::ops::{Deref, Range};

use weir_value::Text;
use weir_value::json::BYTE_ORDER_MARK;

#[derive(Debug, PartialEq, Eq)]
pub struct Source {
    /// What messages call the file.
    pub name: Text,
    pub text: String,
}

impl Source {
    /// The largest flow file, in bytes.
    pub const SIZE_LIMIT: usize = 16 << 20;

    pub fn new(name: impl Into<Text>, text: &str) -> Self {
        Self { name: name.into(), text: text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).to_owned() }
    }

    /// The file's name without its folder and extension.
    pub fn stem(&self) -> &str {
        let file = self.name.rsplit(['/', '\\']).next().unwrap_or_default();
        file.rsplit_once('.').map_or(file, |(stem, _)| stem)
    }

    /// The line of `span`, from 1.
    pub fn line(&self, span: Span) -> usize {
        1 + self.text.bytes().take(span.range().start).filter(|&byte| byte == b'\n').count()
    }

    /// Where `part` of the scalar `whole` stands. If escapes hide that, all of the scalar.
    pub fn span_within(&self, whole: &Spanned<Text>, part: Range<usize>) -> Span {
        let written = self.text.get(whole.span.range()).unwrap_or_default();
        let found = match written.find(whole.trim_end()).filter(|_| part.end <= whole.trim_end().len()) {
            Some(offset) => Some(offset + part.start..offset + part.end),
            None => find_across_lines(written, whole, part),
        };
        let start = whole.span.range().start;
        found.map_or(whole.span, |found| (start + found.start..start + found.end).into())
    }
}

/// For a scalar of several lines, which differs from how it is `written` in white space alone.
fn find_across_lines(written: &str, whole: &str, part: Range<usize>) -> Option<Range<usize>> {
    fn marks(text: &str) -> impl Iterator<Item = (usize, char)> {
        text.char_indices().filter(|(_, mark)| !mark.is_whitespace())
    }
    let mut found: Option<Range<usize>> = None;
    for ((at, mark), (written_at, written_mark)) in marks(whole).zip(marks(written)) {
        if mark != written_mark {
            return None;
        }
        if part.contains(&at) {
            found.get_or_insert(written_at..written_at).end = written_at + mark.len_utf8();
        }
    }
    found
}

/// A range of bytes in a [`Source`]. The default is no place, which is what placeholders have.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Default for Span {
    fn default() -> Self {
        Self::NOWHERE
    }
}

impl Span {
    pub const NOWHERE: Self = Self { start: u32::MAX, end: u32::MAX };

    pub fn is_nowhere(self) -> bool {
        self == Self::default()
    }

    pub fn range(self) -> Range<usize> {
        if self.is_nowhere() { 0..0 } else { self.start as usize..self.end as usize }
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        let narrow = |offset: usize| offset.try_into().unwrap_or(u32::MAX);
        Self { start: narrow(range.start), end: narrow(range.end) }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}

impl<T> Spanned<T> {
    pub fn new(value: impl Into<T>, span: Span) -> Self {
        Self { value: value.into(), span }
    }
}

impl<T> Deref for Spanned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: std::fmt::Display> std::fmt::Display for Spanned<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.value.fmt(f)
    }
}
