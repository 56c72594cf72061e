//! Paths: the segments after an operand, and the plain paths that name where to write.

use weir_value::{Key, Value, limits, text};

use super::scanner::Scanner;
use super::{Parsed, Parser, SyntaxError, SyntaxErrorKind};
use crate::syntax::{Node, Segment, Selector};

/// Parses a path to one place: `box.size.width`, `crew[2].cabin`, `['a.b']`, `$.total` or `$`.
///
/// Outside brackets a name may hold anything but `.` and `[`, so `content-type` needs no quotes.
pub fn parse_path(text: &str) -> Result<Vec<Key>, SyntaxError> {
    let mut scanner = Scanner::new(text);
    let rooted = text == "$" || text.starts_with("$.") || text.starts_with("$[");
    if rooted {
        scanner.eat("$");
    }
    let mut path = Vec::new();
    while !scanner.rest().is_empty() || (path.is_empty() && !rooted) {
        check_length(path.len() + 1, &scanner).map_err(|error| *error)?;
        path.push(plain_key(&mut scanner, rooted || !path.is_empty()).map_err(|error| *error)?);
    }
    Ok(path)
}

/// A path that is longer than any value is deep could never find anything.
fn check_length(segments: usize, scanner: &Scanner<'_>) -> Parsed<()> {
    if segments <= limits::VALUE_DEPTH as usize {
        return Ok(());
    }
    let message = text!("the path is longer than the limit of {} levels", limits::VALUE_DEPTH);
    Err(SyntaxError::new(SyntaxErrorKind::TooDeep, message, scanner.next_token()))
}

fn plain_key(scanner: &mut Scanner<'_>, needs_dot: bool) -> Parsed<Key> {
    if scanner.eat("[") {
        let key = match scanner.quoted()? {
            Some(name) => Key::Member(name),
            None => {
                let unexpected = scanner.expected("an index or a name in quotes");
                Key::Index(scanner.take_while(|c| c != ']').trim().parse().map_err(|_| unexpected)?)
            }
        };
        return scanner.expect("]").map(|()| key);
    }
    if needs_dot {
        scanner.expect(".")?;
    }
    match scanner.take_while(|c| c != '.' && c != '[') {
        "" => Err(scanner.expected("a name")),
        name => Ok(Key::Member(name.into())),
    }
}

/// The key that `value` stands for between brackets.
pub(crate) fn key_of(value: &Value) -> Option<Key> {
    match value {
        Value::Text(name) => Some(Key::Member(name.clone())),
        Value::Number(index) => index.as_i64().map(Key::Index),
        _ => None,
    }
}

impl Parser<'_> {
    /// The segments that follow `base`, which began at `start`.
    pub(super) fn segments(&mut self, mut base: Node, start: usize) -> Parsed {
        let mut query: Vec<Segment> = Vec::new();
        let mut length = 0;
        while let Some(mut segment) = self.segment()? {
            length += 1;
            check_length(length, &self.scanner)?;
            match &mut segment.selectors[..] {
                [Selector::Key(key)] if query.is_empty() && !segment.descends => {
                    base = self.select(base, std::mem::replace(key, Node::NULL), start)?;
                }
                _ => query.push(segment),
            }
        }
        if query.is_empty() {
            return Ok(base);
        }
        self.push_down()?;
        Ok(Node::Query(Box::new(base), query))
    }

    fn select(&mut self, mut base: Node, key: Node, start: usize) -> Parsed {
        let fixed = key.as_constant().and_then(key_of);
        match (&mut base, fixed) {
            (Node::Pipeline, Some(Key::Member(name))) => {
                Ok(Node::Variable { name, path: Vec::new(), at: start..self.scanner.position() })
            }
            (Node::Variable { path, .. } | Node::Path(_, path), Some(key)) => {
                path.push(key);
                Ok(base)
            }
            (_, Some(key)) => self.push_down().map(|()| Node::Path(Box::new(base), vec![key])),
            (_, None) => self.push_down().map(|()| Node::Index(Box::new([base, key]))),
        }
    }

    fn segment(&mut self) -> Parsed<Option<Segment>> {
        let descends = self.scanner.eat("..");
        let selectors = if self.scanner.eat("[") {
            if self.scanner.sees("]") {
                return Err(self.scanner.expected("an index, a name, `*` or a filter"));
            }
            self.separated("]", Self::selector)?
        } else if !descends && !self.scanner.eat(".") {
            return Ok(None);
        } else if self.scanner.eat("*") {
            vec![Selector::Wildcard]
        } else {
            let name = self.scanner.name().ok_or_else(|| {
                let hint = "for an item write `list[0]`; for an odd name, `object['odd name']`";
                self.scanner.expected("a member's name").hinting(Some(hint))
            })?;
            vec![Selector::Key(Node::Constant(name.into()))]
        };
        Ok(Some(Segment { descends, selectors }))
    }

    fn selector(&mut self) -> Parsed<Selector> {
        if self.scanner.eat("*") {
            return Ok(Selector::Wildcard);
        }
        if self.scanner.eat("?") {
            self.open_filters += 1;
            let test = self.expression()?;
            self.open_filters -= 1;
            return Ok(Selector::Filter(test));
        }
        let first = if self.scanner.sees(":") { Node::NULL } else { self.expression()? };
        if !self.scanner.sees(":") {
            return Ok(Selector::Key(first));
        }
        Ok(Selector::Slice(Box::new([first, self.slice_bound()?, self.slice_bound()?])))
    }

    fn slice_bound(&mut self) -> Parsed {
        let is_given = self.scanner.eat(":") && !matches!(self.scanner.peek(), Some(':' | ',' | ']'));
        if is_given { self.expression() } else { Ok(Node::NULL) }
    }
}
