//! The words of an expression: names, numbers, quoted texts and symbols.

use std::ops::Range;

use weir_value::{Number, Text, text};

use super::{Parsed, SyntaxError, SyntaxErrorKind::Malformed};

/// What people bring from other languages, and what to write here.
const HABITS: [(&str, &str); 8] = [
    ("=>", "`x => ...` can only be an argument of a function that takes one"),
    ("=", "compare with `==` or `!=`"),
    ("and", "write `&&`"),
    ("&", "write `&&`"),
    ("or", "write `||`"),
    ("|", "write `||`"),
    (".", "a missing member is null, so `a.b` needs no `?.`; a fraction starts with a digit"),
    ("(", "functions take their subject as an argument: `upper(name)`"),
];

#[derive(Clone, Copy)]
pub(super) struct Scanner<'t> {
    text: &'t str,
    position: usize,
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !(c.is_ascii() || c.is_whitespace())
}

impl<'t> Scanner<'t> {
    pub(super) fn new(text: &'t str) -> Self {
        Self { text, position: 0 }
    }

    pub(super) fn rest(&self) -> &'t str {
        &self.text[self.position..]
    }

    /// Where the last thing taken ends.
    pub(super) fn position(&self) -> usize {
        self.position
    }

    /// Where the next thing begins.
    pub(super) fn next_position(&self) -> usize {
        self.text.len() - self.rest().trim_start().len()
    }

    pub(super) fn at_end(&self) -> bool {
        self.next_position() == self.text.len()
    }

    pub(super) fn peek(&self) -> Option<char> {
        self.rest().trim_start().chars().next()
    }

    pub(super) fn sees(&self, symbol: &str) -> bool {
        let is_word = symbol.ends_with(is_name_char);
        self.rest()
            .trim_start()
            .strip_prefix(symbol)
            .is_some_and(|after| !is_word || !after.starts_with(is_name_char))
    }

    pub(super) fn eat(&mut self, symbol: &str) -> bool {
        let seen = self.sees(symbol);
        if seen {
            self.position = self.next_position() + symbol.len();
        }
        seen
    }

    pub(super) fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    /// The text before the next `marker`, which is taken too.
    pub(super) fn take_through(&mut self, marker: &str) -> Option<&'t str> {
        let (before, _) = self.rest().split_once(marker)?;
        self.position += before.len() + marker.len();
        Some(before)
    }

    pub(super) fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'t str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|c| !wanted(c)).unwrap_or(rest.len())];
        self.position += taken.len();
        taken
    }

    pub(super) fn name(&mut self) -> Option<&'t str> {
        self.peek().filter(|&c| is_name_char(c) && !c.is_ascii_digit())?;
        self.position = self.next_position();
        Some(self.take_while(is_name_char))
    }

    pub(super) fn number(&mut self) -> Parsed<Number> {
        let start = self.next_position();
        self.position = start;
        self.take_while(|c| c.is_ascii_digit());
        for lead in [&["."][..], &["e", "E", "e-", "E-", "e+", "E+"]] {
            let mut tails = lead.iter().filter_map(|lead| self.rest().strip_prefix(lead));
            if let Some(digits) = tails.find(|tail| tail.starts_with(|c: char| c.is_ascii_digit())) {
                self.position = self.text.len() - digits.len();
                self.take_while(|c| c.is_ascii_digit());
            }
        }
        let at = start..self.position;
        self.text[at.clone()].parse().map_err(|error| SyntaxError::new(Malformed, text!("{error}"), at))
    }

    /// A text in single or double quotes, if one comes next.
    pub(super) fn quoted(&mut self) -> Parsed<Option<Text>> {
        let Some(quote @ ('\'' | '"')) = self.peek() else { return Ok(None) };
        let start = self.next_position();
        self.position = start + 1;
        let mut text = Text::new();
        loop {
            text.push_str(self.take_while(|c| c != quote && c != '\\'));
            match self.take_char() {
                Some('\\') => self.escape(&mut text)?,
                Some(_) => return Ok(Some(text)),
                None => {
                    return Err(SyntaxError::new(Malformed, "this quote is never closed", start..start + 1));
                }
            }
        }
    }

    fn take_char(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|c| self.position += c.len_utf8())
    }

    /// JSON's escapes. Any other backslash stays, so that `'\d+'` is the pattern that it looks like.
    fn escape(&mut self, text: &mut Text) -> Parsed<()> {
        let start = self.position - 1;
        match self.take_char() {
            Some('n') => text.push('\n'),
            Some('r') => text.push('\r'),
            Some('t') => text.push('\t'),
            Some('f') => text.push('\u{c}'),
            Some('u') => text.push(self.code_point().ok_or_else(|| {
                SyntaxError::new(
                    Malformed,
                    "`\\u` needs the four hex digits of a character",
                    start..start + 2,
                )
            })?),
            Some(plain @ ('\\' | '/' | '\'' | '"')) => text.push(plain),
            other => text.extend(std::iter::once('\\').chain(other)),
        }
        Ok(())
    }

    fn code_point(&mut self) -> Option<char> {
        let first = self.hex_unit()?;
        char::from_u32(first.into()).or_else(|| {
            self.eat("\\").then(|| self.take_char()).flatten().filter(|&c| c == 'u')?;
            char::decode_utf16([first, self.hex_unit()?]).next()?.ok()
        })
    }

    fn hex_unit(&mut self) -> Option<u16> {
        let digits =
            self.rest().get(..4).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
        self.position += 4;
        u16::from_str_radix(digits, 16).ok()
    }

    /// The next name or single character.
    pub(super) fn next_token(&self) -> Range<usize> {
        let start = self.next_position();
        let mut ahead = Self { position: start, ..*self };
        if ahead.take_while(is_name_char).is_empty() {
            ahead.take_char();
        }
        start..ahead.position
    }

    pub(super) fn expected(&self, wanted: &str) -> Box<SyntaxError> {
        // These are spelt rightly, and only out of place.
        let operator = ["&&", "||", "=="].into_iter().find(|operator| self.sees(operator));
        let token = self.next_token();
        let at = operator.map_or(token.clone(), |operator| token.start..token.start + operator.len());
        let message = match &self.text[at.clone()] {
            "" => text!("expected {wanted}, but the expression ends"),
            found => text!("expected {wanted}, found `{found:.40}`"),
        };
        let hint =
            HABITS.iter().find(|(habit, _)| operator.is_none() && self.sees(habit)).map(|(_, hint)| *hint);
        SyntaxError::new(Malformed, message, at).hinting(hint)
    }
}
