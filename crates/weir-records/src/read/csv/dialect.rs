//! The syntax of delimited text: where cells and rows end.
//!
//! A quote that is never properly closed spoils only the line that it opens on. That, and cutting a file
//! without reading its cells, is what a CSV library does not offer.

use memchr::{memchr, memchr2, memrchr};
use weir_value::Text;

use crate::limits::COLUMNS;

const QUOTE: u8 = b'"';
/// Ends a file that was written for DOS.
const END_MARK: u8 = 0x1a;

#[derive(Debug, Clone, Copy)]
pub(super) struct Dialect {
    pub delimiter: u8,
    pub line_break: u8,
}

/// Where the content of a cell is.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    start: usize,
    end: usize,
    is_quoted: bool,
}

impl Cell {
    #[inline]
    pub(super) fn text(self, row: &str) -> Text {
        let text = &row[self.start..self.end];
        if self.is_quoted && text.contains('"') { text.replace("\"\"", "\"").into() } else { text.into() }
    }

    /// Whether a space stands between the cell's content and the delimiter before it, or there is no content.
    pub(super) fn is_spaced(self, row: &[u8]) -> bool {
        match self.is_quoted {
            true => row[..self.start].ends_with(b" \""),
            false => self.start == self.end || row[self.start] == b' ',
        }
    }

    /// Quotes leave no doubt about the content, with or without a space before them.
    pub(super) fn fits_spacing(self, row: &[u8]) -> bool {
        self.is_quoted || self.is_spaced(row)
    }

    pub(super) fn without_space(self, row: &[u8]) -> Self {
        let has_space = !self.is_quoted && row[self.start..self.end].starts_with(b" ");
        Self { start: self.start + usize::from(has_space), ..self }
    }

    pub(super) fn is_empty(self, row: &[u8]) -> bool {
        row[self.start..self.end].iter().all(|&byte| byte.is_ascii_whitespace() || byte == END_MARK)
    }
}

/// The first row of some text. Its cells are left in the caller's list, of at most one more than the limit.
pub(super) struct Scanned<'t> {
    /// Without the line break.
    pub text: &'t [u8],
    pub rest: &'t [u8],
    pub lines: u64,
    pub has_open_quote: bool,
}

impl Scanned<'_> {
    /// Quotes mean that somebody wanted the row, even if they hold nothing.
    pub(super) fn is_blank(&self, cells: &[Cell]) -> bool {
        !self.has_open_quote
            && cells.len() <= COLUMNS
            && cells.iter().all(|cell| !cell.is_quoted && cell.is_empty(self.text))
    }
}

enum Quoted {
    /// `next` is the delimiter or line break that follows, or the end.
    Closed {
        close: usize,
        next: usize,
    },
    /// More text could yet close it.
    Open,
    Broken,
    /// Many writers of tab-separated files never quote, so `"Heroes" album` is meant as it stands.
    Literal,
}

impl Dialect {
    #[inline]
    pub(super) fn scan<'t>(self, text: &'t [u8], cells: &mut Vec<Cell>) -> Scanned<'t> {
        cells.clear();
        let (mut start, mut lines, mut has_open_quote) = (0, 1, false);
        let end = loop {
            let open = start + text[start..].iter().take_while(|&&byte| self.is_padding(byte)).count();
            let (cell, next) = match (text.get(open) == Some(&QUOTE)).then(|| self.quoted(text, open)) {
                None | Some(Quoted::Literal) => self.plain(text, start),
                Some(Quoted::Closed { close, next }) => {
                    lines += text[open..close].iter().filter(|&&byte| byte == self.line_break).count() as u64;
                    (Cell { start: open + 1, end: close, is_quoted: true }, next)
                }
                Some(Quoted::Open | Quoted::Broken) => {
                    has_open_quote = true;
                    break self.line_end(text, open);
                }
            };
            if cells.len() <= COLUMNS {
                cells.push(cell);
            }
            if text.get(next) != Some(&self.delimiter) {
                break next;
            }
            start = next + 1;
        };
        let rest = text.get(end + 1..).unwrap_or_default();
        let end = start.max(without_returns(&text[..end]));
        Scanned { text: &text[..end], rest, lines, has_open_quote }
    }

    /// How much of `text`, which starts a row and ends a line, is whole rows. It agrees with `scan`.
    /// If `is_final`, a quote in the first row that is still open will stay so.
    pub(super) fn whole_rows(self, text: &[u8], is_final: bool) -> usize {
        let (mut whole, mut at) = (0, 0);
        while let Some(open) = memchr(QUOTE, &text[at..]).map(|found| at + found) {
            whole = memrchr(self.line_break, &text[at..open]).map_or(whole, |found| at + found + 1);
            let before = text[..open].iter().rfind(|&&byte| !self.is_padding(byte));
            let starts_cell = before.is_none_or(|&byte| byte == self.delimiter || byte == self.line_break);
            at = match starts_cell.then(|| self.quoted(text, open)) {
                None | Some(Quoted::Literal) => open + 1,
                Some(Quoted::Closed { next, .. }) => next,
                Some(Quoted::Open) if whole > 0 || !is_final => return whole,
                Some(Quoted::Open | Quoted::Broken) => self.line_end(text, open),
            };
        }
        text.len()
    }

    #[inline]
    fn plain(self, text: &[u8], start: usize) -> (Cell, usize) {
        let next = memchr2(self.delimiter, self.line_break, &text[start..])
            .map_or(text.len(), |found| start + found);
        let is_last = text.get(next) != Some(&self.delimiter);
        let end = if is_last { start + without_returns(&text[start..next]) } else { next };
        (Cell { start, end, is_quoted: false }, next)
    }

    fn quoted(self, text: &[u8], open: usize) -> Quoted {
        let mut at = open + 1;
        while let Some(close) = memchr(QUOTE, &text[at..]).map(|found| at + found) {
            if text.get(close + 1) == Some(&QUOTE) {
                at = close + 2;
                continue;
            }
            let is_slack = |byte: u8| self.is_padding(byte) || (byte == b'\r' && byte != self.line_break);
            let next = close + 1 + text[close + 1..].iter().take_while(|&&byte| is_slack(byte)).count();
            return if text.get(next).is_none_or(|&byte| byte == self.delimiter || byte == self.line_break) {
                Quoted::Closed { close, next }
            } else if self.delimiter == b'\t' && !text[open..close].contains(&self.line_break) {
                Quoted::Literal
            } else {
                Quoted::Broken
            };
        }
        Quoted::Open
    }

    #[inline]
    fn is_padding(self, byte: u8) -> bool {
        byte == b' ' && byte != self.delimiter
    }

    pub(super) fn line_end(self, text: &[u8], from: usize) -> usize {
        memchr(self.line_break, &text[from..]).map_or(text.len(), |found| from + found)
    }
}

/// The length of `text` without the carriage returns at its end.
#[inline]
fn without_returns(text: &[u8]) -> usize {
    text.iter().rposition(|&byte| byte != b'\r').map_or(0, |last| last + 1)
}
