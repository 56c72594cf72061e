//! Many small JSON documents, of which only some members are wanted.
//!
//! The scanner here knows the common spellings and nothing of errors. Whatever it does not accept goes to
//! [`parse`], so a projection can change neither a verdict nor a message.

use jiter::Jiter;

use super::{ParseError, parse};
use crate::limits::VALUE_DEPTH;
use crate::{List, Number, Object, Projection, Text, Value, Wanted};

/// No document up to this length makes a value that is over a limit of size.
const SCANNED_BYTES: usize = 1 << 20;

/// Wider objects are left to [`parse`], since learning a shape takes time with the square of its width.
const WIDEST_SHAPE: usize = 512;
/// After so many members it starts afresh, or documents that all differ would fill the memory.
const MOST_LEARNT: usize = 10_000;

pub struct Parser<'p> {
    wanted: Option<&'p Projection>,
    shape: Shape<'p>,
    learnt: usize,
}

/// The members of the object that was last seen at some place. The next one most likely has the same, spelled
/// the same, and then its names need be neither read nor looked up.
#[derive(Default)]
struct Shape<'p> {
    members: Vec<Member<'p>>,
    /// How many of them are wanted.
    kept: usize,
    /// If it was a list.
    of_items: Option<Box<Self>>,
}

struct Member<'p> {
    /// From the bracket or the comma before its name to the colon after.
    label: Text,
    /// `None` if it is not wanted.
    name: Option<Text>,
    wanted: Option<&'p Projection>,
    inside: Shape<'p>,
}

impl<'p> Parser<'p> {
    pub fn new(wanted: Option<&'p Projection>) -> Self {
        Self { wanted, shape: Shape::default(), learnt: 0 }
    }

    /// As [`parse`], but members outside the projection may be left out.
    pub fn parse(&mut self, json: &[u8]) -> Result<Value, ParseError> {
        str::from_utf8(json).ok().and_then(|json| self.scan(json)).map_or_else(|| parse(json), Ok)
    }

    fn scan(&mut self, json: &str) -> Option<Value> {
        if json.len() > SCANNED_BYTES {
            return None;
        }
        let mut scanner = Scanner { json, at: 0, learnt: self.learnt };
        let value = scanner.value(self.wanted, &mut self.shape, 0).filter(|_| scanner.peek().is_none());
        self.learnt = scanner.learnt;
        if self.learnt > MOST_LEARNT {
            *self = Self::new(self.wanted);
        }
        value
    }
}

struct Scanner<'j> {
    json: &'j str,
    at: usize,
    learnt: usize,
}

impl<'j> Scanner<'j> {
    #[inline(always)]
    fn value<'p>(
        &mut self,
        wanted: Option<&'p Projection>,
        shape: &mut Shape<'p>,
        depth: u32,
    ) -> Option<Value> {
        Some(match self.peek()? {
            b'"' => self.text(|text| Text::from(text))?.into(),
            b'{' => self.object(wanted, shape, depth)?.into(),
            b'[' => self.list(shape, depth)?.into(),
            b't' => self.word("true").map(|()| true)?.into(),
            b'f' => self.word("false").map(|()| false)?.into(),
            b'n' => self.word("null").map(|()| Value::Null)?,
            _ => self.plain_number().map(Number::from).or_else(|| self.any_number())?.into(),
        })
    }

    #[inline(never)]
    fn list(&mut self, shape: &mut Shape<'_>, depth: u32) -> Option<List> {
        let (mut items, shape) = (Vec::new(), shape.of_items.get_or_insert_default());
        self.enclosed(b']', depth, |this| this.value(None, shape, depth + 1).map(|item| items.push(item)))?;
        Some(items.into())
    }

    #[inline(never)]
    fn object<'p>(
        &mut self,
        wanted: Option<&'p Projection>,
        shape: &mut Shape<'p>,
        depth: u32,
    ) -> Option<Object> {
        let mut members = Vec::with_capacity(shape.kept);
        for position in (0..WIDEST_SHAPE).take_while(|_| depth < VALUE_DEPTH) {
            if shape.members.get(position).is_none_or(|expected| self.word(&expected.label).is_none()) {
                let start = self.at;
                if !self.take(if position == 0 { b'{' } else { b',' })
                    || (position == 0 && self.peek()? == b'}')
                {
                    shape.kept = members.len();
                    return self.take(b'}').then(|| Object::of_distinct(members));
                }
                shape.members.truncate(position);
                shape.members.push(self.learn(start, wanted, &members)?);
            }
            match &mut shape.members[position] {
                Member { name: Some(name), wanted, inside, .. } => {
                    let value = self.value(*wanted, inside, depth + 1)?;
                    members.push((name.clone(), value));
                }
                _ => self.skip(depth + 1)?,
            }
        }
        None
    }

    /// Reads the rest of a label that began at `start`. A name that comes twice is not for this scanner.
    #[inline(never)]
    fn learn<'p>(
        &mut self,
        start: usize,
        wanted: Option<&'p Projection>,
        earlier: &[(Text, Value)],
    ) -> Option<Member<'p>> {
        let (name, wanted) = self.name(|name| match wanted.map(|wanted| wanted.get(name)) {
            None => (Some(name.into()), None),
            Some(None) => (None, None),
            Some(Some((name, Wanted::Whole))) => (Some(name.clone()), None),
            Some(Some((name, Wanted::Part(part)))) => (Some(name.clone()), Some(part)),
        })?;
        self.learnt += 1;
        let is_new = earlier.iter().all(|(known, _)| Some(known) != name.as_ref());
        is_new.then(|| Member {
            label: self.json[start..self.at].into(),
            name,
            wanted,
            inside: Shape::default(),
        })
    }

    #[inline(always)]
    fn skip(&mut self, depth: u32) -> Option<()> {
        match self.peek()? {
            b'"' => self.text(|_| ()),
            b'1'..=b'9' if self.plain_number().is_some() => Some(()),
            b't' => self.word("true"),
            b'f' => self.word("false"),
            b'n' => self.word("null"),
            first => self.skip_other(first, depth),
        }
    }

    #[inline(never)]
    fn skip_other(&mut self, first: u8, depth: u32) -> Option<()> {
        match first {
            b'{' => self.enclosed(b'}', depth, |this| this.name(|_| ()).and_then(|()| this.skip(depth + 1))),
            b'[' => self.enclosed(b']', depth, |this| this.skip(depth + 1)),
            _ => self.any_number().map(drop),
        }
    }

    /// Steps over the opening bracket, and has `item` read what stands between the commas.
    #[inline]
    fn enclosed(
        &mut self,
        close: u8,
        depth: u32,
        mut item: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        self.at += 1;
        if depth == VALUE_DEPTH {
            return None;
        }
        if self.take(close) {
            return Some(());
        }
        loop {
            item(self)?;
            if !self.take(b',') {
                return self.take(close).then_some(());
            }
        }
    }

    #[inline]
    fn name<T>(&mut self, read: impl FnOnce(&str) -> T) -> Option<T> {
        if self.peek()? != b'"' {
            return None;
        }
        self.text(read).filter(|_| self.take(b':'))
    }

    #[inline(always)]
    fn text<T>(&mut self, read: impl FnOnce(&str) -> T) -> Option<T> {
        let (bytes, start) = (self.json.as_bytes(), self.at + 1);
        let end = start + plain_length(bytes.get(start..)?);
        if *bytes.get(end)? != b'"' {
            return self.escaped_text(read);
        }
        self.at = end + 1;
        self.json.get(start..end).map(read)
    }

    #[inline(never)]
    fn escaped_text<T>(&mut self, read: impl FnOnce(&str) -> T) -> Option<T> {
        let mut escaped = Jiter::new(&self.json.as_bytes()[self.at..]);
        let text = escaped.known_str().ok().map(read);
        self.at += escaped.current_index();
        text
    }

    /// A few digits, the first not 0, and nothing else. Otherwise it stays where it is.
    #[inline(always)]
    fn plain_number(&mut self) -> Option<i64> {
        let (rest, mut number) = (&self.json.as_bytes()[self.at..], 0);
        for (length, &byte) in rest.iter().enumerate().take(18) {
            match byte {
                b'0'..=b'9' => number = number * 10 + i64::from(byte - b'0'),
                b',' | b'}' | b']' if length > 0 && rest[0] != b'0' => {
                    self.at += length;
                    return Some(number);
                }
                _ => break,
            }
        }
        None
    }

    #[inline(never)]
    fn any_number(&mut self) -> Option<Number> {
        let mut rest = Jiter::new(&self.json.as_bytes()[self.at..]);
        let spelling = rest.next_number_bytes().ok()?;
        self.at += spelling.len();
        Number::from_ascii(spelling).ok()
    }

    #[inline(always)]
    fn word(&mut self, word: &str) -> Option<()> {
        self.json.as_bytes()[self.at..].starts_with(word.as_bytes()).then(|| self.at += word.len())
    }

    #[inline]
    fn take(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    /// The next byte that is not white space.
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.json.as_bytes().get(self.at)? {
                byte @ b'!'.. => return Some(byte),
                b' ' | b'\t' | b'\n' | b'\r' => self.at += 1,
                control => return Some(control),
            }
        }
    }
}

/// The bytes before the first quote, backslash or control character, found eight at a time.
#[inline(always)]
pub(super) fn plain_length(bytes: &[u8]) -> usize {
    const EACH: u64 = u64::MAX / 0xff;
    let below = |word: u64, bound: u64| word.wrapping_sub(EACH * bound) & !word & (EACH * 0x80);
    let (words, rest) = bytes.as_chunks();
    for (index, word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(*word);
        // Flipping bit 1 puts the quote just above the control characters, and no other byte among them.
        let found = below(word ^ (EACH * 2), 0x21) | below(word ^ (EACH * u64::from(b'\\')), 1);
        if found != 0 {
            return index * 8 + found.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + rest.iter().take_while(|byte| !matches!(byte, b'"' | b'\\' | ..0x20)).count()
}
