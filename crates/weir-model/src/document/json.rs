//! JSON to a [`Node`]. A YAML parser would do, but for tabs and for escaped surrogate pairs.

use std::sync::Arc;

use jiter::{Jiter, JiterError, Peek};
use weir_value::{Number, Text, json, text};

use super::{Content, NESTING_LIMIT, NODE_LIMIT, Node};
use crate::{Code, Name, Report, Span};

pub fn parse(report: &mut Report) -> Option<Node> {
    let source = Arc::clone(&report.source);
    let mut reader =
        Reader { text: &source.text, jiter: Jiter::new(source.text.as_bytes()), nodes: 0, report };
    let root = reader.node(0)?;
    reader.step(Jiter::finish).map(|()| root)
}

struct Reader<'a> {
    text: &'a str,
    jiter: Jiter<'a>,
    nodes: usize,
    report: &'a mut Report,
}

impl<'a> Reader<'a> {
    fn step<T>(&mut self, read: impl FnOnce(&mut Jiter<'a>) -> Result<T, JiterError>) -> Option<T> {
        let refuse = |error: JiterError| {
            let at = self.text.floor_char_boundary(error.index);
            self.report.add(
                Code::Syntax,
                (at..at).into(),
                text!("invalid JSON: {}", json::describe_syntax(&error)),
            );
        };
        read(&mut self.jiter).map_err(refuse).ok()
    }

    fn node(&mut self, depth: usize) -> Option<Node> {
        let peek = self.step(Jiter::peek)?;
        let start = self.jiter.current_index();
        self.nodes += 1;
        let content = match peek {
            _ if self.nodes > NODE_LIMIT => super::refuse_node_count((start..start).into(), self.report)?,
            Peek::Array | Peek::Object if depth == NESTING_LIMIT => {
                super::refuse_nesting((start..start + 1).into(), self.report)?
            }
            Peek::Array => self.list(depth + 1)?,
            Peek::Object => self.mapping(depth + 1)?,
            Peek::String => Content::Text(self.step(|jiter| jiter.known_str().map(Text::from))?),
            Peek::Null => self.step(Jiter::known_null).map(|()| Content::Null)?,
            Peek::True | Peek::False => Content::Bool(self.step(|jiter| jiter.known_bool(peek))?),
            _ => {
                let number = self.step(|jiter| jiter.known_number_bytes(peek).map(Number::from_ascii))?;
                let span = self.span_from(start);
                let number =
                    number.map_err(|error| self.report.add(Code::OverLimit, span, text!("{error}"))).ok()?;
                Content::Number(number, self.text[span.range()].into())
            }
        };
        Some(Node { content, span: self.span_from(start) })
    }

    fn list(&mut self, depth: usize) -> Option<Content> {
        let mut items = Vec::new();
        let mut next = self.step(Jiter::known_array)?;
        while next.is_some() {
            items.push(self.node(depth)?);
            next = self.step(Jiter::array_step)?;
        }
        Some(Content::List(items))
    }

    fn mapping(&mut self, depth: usize) -> Option<Content> {
        let mut entries = Vec::new();
        let mut before = self.jiter.current_index();
        let mut next = self.step(|jiter| Ok(jiter.known_object()?.map(Text::from)))?;
        while let Some(key) = next {
            // The parser has passed the comma, the key and the colon; the key is what lies in quotes.
            let passed = &self.text[before..self.jiter.current_index()];
            let span = before + passed.find('"')?..before + passed.rfind('"')? + 1;
            entries.push((Name::new(key, span.into()), self.node(depth)?));
            before = self.jiter.current_index();
            next = self.step(|jiter| Ok(jiter.next_key()?.map(Text::from)))?;
        }
        Some(super::mapping(entries, self.report))
    }

    fn span_from(&self, start: usize) -> Span {
        (start..self.jiter.current_index()).into()
    }
}
