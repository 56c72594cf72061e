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

pub struct Parser<'p> {
    wanted: Option<&'p Projection>,
    /// The members of the objects now open. Gathering them here lets each be allocated at its final size.
    members: Vec<(Text, Value)>,
}

impl<'p> Parser<'p> {
    pub fn new(wanted: Option<&'p Projection>) -> Self {
        Self { wanted, members: Vec::new() }
    }

    /// As [`parse`], but members outside the projection may be left out.
    pub fn parse(&mut self, json: &[u8]) -> Result<Value, ParseError> {
        str::from_utf8(json).ok().and_then(|json| self.scan(json)).map_or_else(|| parse(json), Ok)
    }

    fn scan(&mut self, json: &str) -> Option<Value> {
        if json.len() > SCANNED_BYTES {
            return None;
        }
        self.members.clear();
        let mut scanner = Scanner { json, at: 0, members: &mut self.members };
        let value = scanner.value(self.wanted, 0)?;
        scanner.peek().is_none().then_some(value)
    }
}

struct Scanner<'j, 'm> {
    json: &'j str,
    at: usize,
    members: &'m mut Vec<(Text, Value)>,
}

impl<'j> Scanner<'j, '_> {
    fn value(&mut self, wanted: Option<&Projection>, depth: u32) -> Option<Value> {
        Some(match self.peek()? {
            b'"' => self.text(|text| Text::from(text))?.into(),
            b'{' => self.object(wanted, depth)?.into(),
            b'[' => {
                let mut items = Vec::new();
                self.enclosed(b']', depth, |this| this.value(None, depth + 1).map(|item| items.push(item)))?;
                List::from(items).into()
            }
            b't' => self.word("true").map(|()| true)?.into(),
            b'f' => self.word("false").map(|()| false)?.into(),
            b'n' => self.word("null").map(|()| Value::Null)?,
            _ => Number::from_ascii(self.number()?).ok()?.into(),
        })
    }

    fn object(&mut self, wanted: Option<&Projection>, depth: u32) -> Option<Object> {
        let first = self.members.len();
        self.enclosed(b'}', depth, |this| {
            let member = this.name(|name| match wanted {
                None => Some((name.into(), None)),
                Some(wanted) => wanted.get(name).map(|(name, inside)| match inside {
                    Wanted::Whole => (name.clone(), None),
                    Wanted::Part(part) => (name.clone(), Some(part)),
                }),
            })?;
            let Some((name, inside)) = member else { return this.skip(depth + 1) };
            this.value(inside, depth + 1).map(|value| this.members.push((name, value)))
        })?;
        Some(self.members.drain(first..).collect())
    }

    fn skip(&mut self, depth: u32) -> Option<()> {
        match self.peek()? {
            b'"' => self.text(|_| ()),
            b'{' => self.enclosed(b'}', depth, |this| this.name(|_| ()).and_then(|()| this.skip(depth + 1))),
            b'[' => self.enclosed(b']', depth, |this| this.skip(depth + 1)),
            _ => self.value(None, depth).map(drop),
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

    #[inline]
    fn text<T>(&mut self, read: impl FnOnce(&str) -> T) -> Option<T> {
        let (bytes, start) = (self.json.as_bytes(), self.at + 1);
        let end = start + plain_length(bytes.get(start..)?);
        if *bytes.get(end)? == b'"' {
            self.at = end + 1;
            return self.json.get(start..end).map(read);
        }
        let mut escaped = Jiter::new(&bytes[self.at..]);
        let text = escaped.known_str().ok().map(read);
        self.at += escaped.current_index();
        text
    }

    #[inline]
    fn number(&mut self) -> Option<&'j [u8]> {
        let rest = &self.json.as_bytes()[self.at..];
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let spelling = match (rest[0], rest.get(digits)) {
            (b'1'..=b'9', Some(b',' | b'}' | b']')) => &rest[..digits],
            _ => &rest[..Jiter::new(rest).next_number_bytes().ok()?.len()],
        };
        self.at += spelling.len();
        Some(spelling)
    }

    #[inline]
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
    #[inline]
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
#[inline]
fn plain_length(bytes: &[u8]) -> usize {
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
