//! Circuit's paths. They are JSONPath, except that `[2,3]` is a start and a count, and that a name after
//! a dot may hold a hyphen or start with a digit.

use std::ops::Range;

use weir_expr::Expr;
use weir_model::{Code, Name, Report, Span};
use weir_value::{Key, Text, Value, limits, text};

use crate::write;

pub(super) struct Path {
    /// Whether it starts at `$$`.
    pub is_context: bool,
    /// The members and indexes that it starts with.
    pub keys: Vec<Key>,
    /// What follows them and may select several values, in Weir's notation.
    pub query: Text,
    pub span: Span,
}

impl Path {
    /// Whether a text among constants is to be looked up. `$5` is not.
    pub(super) fn is_meant(text: &str) -> bool {
        let rest = text.strip_prefix("$$").or_else(|| text.strip_prefix('$'));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    }

    pub(super) fn parse(written: &Name, report: &mut Report) -> Option<Self> {
        Cursor::read_all(written, "path", report, |cursor, _| {
            let path = cursor.path(written.span)?;
            if cursor.peek().is_none() {
                Ok(path)
            } else {
                Err(cursor.expected("`.` or `[`; an odd name is written `$['odd name']`"))
            }
        })
    }

    /// The expression, with `base` standing for the path's root.
    pub(super) fn under(&self, base: &str) -> Text {
        write::path(base, &self.keys) + self.query.as_str()
    }
}

pub(super) struct Mistake {
    message: Text,
    at: Range<usize>,
}

pub(super) type Parsed<T> = Result<T, Mistake>;

/// A place in a path or a condition.
pub(super) struct Cursor<'t> {
    text: &'t str,
    rest: &'t str,
}

impl<'t> Cursor<'t> {
    pub(super) fn read_all<T>(
        written: &'t Name,
        what: &str,
        report: &mut Report,
        read: impl FnOnce(&mut Self, &mut Report) -> Parsed<T>,
    ) -> Option<T> {
        let parsed = read(&mut Self { text: written, rest: written.trim_start() }, report);
        let refuse = |Mistake { message, at }| {
            let span = report.source.span_within(written, at);
            report.add(Code::BadExpression, span, text!("invalid {what}: {message}"));
        };
        parsed.map_err(refuse).ok()
    }

    /// The next character that is not a space.
    pub(super) fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start();
        self.rest.chars().next()
    }

    pub(super) fn eat(&mut self, symbol: &str) -> bool {
        self.rest.strip_prefix(symbol).inspect(|rest| self.rest = rest).is_some()
    }

    /// The characters up to the next space, bracket, quote or operator, or one of `more_ends`.
    pub(super) fn word(&mut self, more_ends: &str) -> &'t str {
        let ends =
            |next: char| next.is_whitespace() || "[]()'\"=!<>&|,*".contains(next) || more_ends.contains(next);
        self.take(self.rest.find(ends).unwrap_or(self.rest.len()))
    }

    pub(super) fn quoted(&mut self) -> Parsed<Text> {
        let start = self.position();
        let length = quoted_length(self.rest).ok_or_else(|| self.mistake("this quote is never closed"))?;
        unquote(self.take(length)).ok_or_else(|| self.mistake_since(start, "this text has a broken escape"))
    }

    pub(super) fn path(&mut self, span: Span) -> Parsed<Path> {
        let is_context = self.eat("$$");
        if !is_context && !self.eat("$") {
            return Err(self.expected("`$`"));
        }
        let mut path = Path { is_context, keys: Vec::new(), query: Text::new(), span };
        while let Some(segment) = self.segment()? {
            match segment {
                Segment::Key(_) if path.keys.len() == limits::VALUE_DEPTH as usize => {
                    return Err(self.mistake(text!("it is longer than {} levels", limits::VALUE_DEPTH)));
                }
                Segment::Key(key) if path.query.is_empty() => path.keys.push(key),
                Segment::Key(key) => path.query += write::path("", &[key]),
                Segment::Query(query) => path.query += query,
            }
        }
        Ok(path)
    }

    fn segment(&mut self) -> Parsed<Option<Segment>> {
        let descends = self.eat("..");
        let has_dot = descends || self.eat(".");
        let segment = if self.rest.starts_with('[') {
            self.brackets()?
        } else if !has_dot {
            return Ok(None);
        } else if self.eat("*") {
            Segment::Query("[*]".into())
        } else {
            match self.word(".") {
                "" => return Err(self.expected("a name")),
                name => Segment::Key(Key::Member(name.into())),
            }
        };
        Ok(Some(match segment {
            _ if !descends => segment,
            Segment::Key(key) => {
                Segment::Query(text!("..{}", write::path("", &[key]).trim_start_matches('.')))
            }
            Segment::Query(query) => Segment::Query(text!("..{query}")),
        }))
    }

    fn brackets(&mut self) -> Parsed<Segment> {
        let start = self.position();
        let (selectors, length) =
            split_selectors(self.rest).ok_or_else(|| self.mistake("this bracket is never closed"))?;
        let written = self.take(length);
        let indexes: Option<Vec<i64>> = selectors.iter().map(|selector| selector.parse().ok()).collect();
        let segment = match (indexes.as_deref(), &selectors[..]) {
            (Some(&[index]), _) => Some(Segment::Key(Key::Index(index))),
            (Some(&[first, count]), _) => counted_slice(first, count).map(Segment::Query),
            (_, [name]) if is_quoted(name) => unquote(name).map(|name| Segment::Key(Key::Member(name))),
            _ => is_standard_query(written, &selectors).then(|| Segment::Query(written.into())),
        };
        let wanted = "expected an index, `start,count`, a slice, a name in quotes, `*` or a filter";
        segment.ok_or_else(|| self.mistake_since(start, wanted))
    }

    fn take(&mut self, length: usize) -> &'t str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    pub(super) fn position(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    pub(super) fn expected(&self, wanted: &str) -> Mistake {
        self.mistake(text!("expected {wanted}"))
    }

    /// A mistake at the next character.
    pub(super) fn mistake(&self, message: impl Into<Text>) -> Mistake {
        let length = self.rest.chars().next().map_or(0, char::len_utf8);
        Mistake { message: message.into(), at: self.position()..self.position() + length }
    }

    pub(super) fn mistake_since(&self, start: usize, message: impl Into<Text>) -> Mistake {
        Mistake { message: message.into(), at: start..self.position() }
    }
}

enum Segment {
    Key(Key),
    Query(Text),
}

fn counted_slice(first: i64, count: i64) -> Option<Text> {
    let end = first.checked_add(count).filter(|_| count >= 0)?;
    // Counted from the end, a slice that reaches the end has no number to stop at.
    Some(if first < 0 && end >= 0 { text!("[{first}:]") } else { text!("[{first}:{end}]") })
}

/// Weir's own brackets take more than JSONPath's, such as computed keys, which must not slip in.
fn is_standard_query(written: &str, selectors: &[&str]) -> bool {
    let is_slice =
        |selector: &str| selector.chars().all(|next| next.is_ascii_digit() || "-: ".contains(next));
    let is_standard = |selector: &&str| {
        *selector == "*" || selector.starts_with('?') || is_quoted(selector) || is_slice(selector)
    };
    let query = text!("${written}");
    let has_no_bare_name =
        |expr: Expr| expr.variables().into_iter().all(|(_, at)| query[at].starts_with('$'));
    selectors.iter().all(is_standard) && Expr::parse(&query).is_ok_and(has_no_bare_name)
}

/// The parts between the commas of the bracket that `text` starts with, and the bracket's length.
fn split_selectors(text: &str) -> Option<(Vec<&str>, usize)> {
    let (mut selectors, mut start, mut at, mut depth) = (Vec::new(), 1, 1, 0_usize);
    loop {
        match *text.as_bytes().get(at)? {
            b'\'' | b'"' => at += quoted_length(&text[at..])? - 1,
            end @ (b',' | b']') if depth == 0 => {
                selectors.push(text[start..at].trim());
                start = at + 1;
                if end == b']' {
                    return Some((selectors, start));
                }
            }
            b'[' | b'(' => depth += 1,
            b']' | b')' => depth = depth.checked_sub(1)?,
            _ => {}
        }
        at += 1;
    }
}

fn is_quoted(text: &str) -> bool {
    quoted_length(text) == Some(text.len())
}

/// The length of the quoted text that `text` starts with, quotes included.
fn quoted_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate();
    let (_, quote) = bytes.next().filter(|(_, first)| b"'\"".contains(first))?;
    loop {
        match bytes.next()? {
            (_, b'\\') => _ = bytes.next(),
            (at, byte) if byte == quote => return Some(at + 1),
            _ => {}
        }
    }
}

fn unquote(quoted: &str) -> Option<Text> {
    Expr::parse(quoted).ok()?.as_constant().and_then(Value::as_str).map(Text::from)
}
