//! YAML 1.2 to a [`Node`], with the core schema: only null, Booleans and numbers are not text.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use granit_parser::{Event, Parser, ScalarStyle, ScanError, StrInput, Tag};
use weir_value::{Number, ParseNumberError, text};

use super::{Content, NESTING_LIMIT, NODE_LIMIT, Node};
use crate::{Code, Name, Report, Source, Span};

const NO_BREAK_SPACE: char = '\u{a0}';

pub fn parse(report: &mut Report) -> Option<Node> {
    let source = Arc::clone(&report.source);
    // The parser reads a whole line ahead, so its own limit is what meets a line of brackets.
    let options = granit_parser::options! { flow_nesting_limit: NESTING_LIMIT };
    let events = Parser::new_from_str_with_options(&source.text, options);
    Reader { events, anchors: BTreeMap::new(), read: Weight::default(), deepest: 0, report }.document()
}

struct Reader<'a> {
    events: Parser<'a, StrInput<'a>>,
    anchors: BTreeMap<usize, Anchored>,
    read: Weight,
    /// The greatest depth reached within the node being read.
    deepest: usize,
    report: &'a mut Report,
}

struct Anchored {
    node: Node,
    weight: Weight,
    height: usize,
}

#[derive(Clone, Copy, Default)]
struct Weight {
    nodes: usize,
    bytes: usize,
}

impl<'a> Reader<'a> {
    fn document(&mut self) -> Option<Node> {
        let mut root = None;
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, _) => {
                    return root.or(Some(Node { content: Content::Null, span: (0..0).into() }));
                }
                (event, span) if event.is_node() => match self.node(event, span, 0)? {
                    node if root.is_none() => root = Some(node),
                    node if node.is_null() => {}
                    _ => {
                        self.report
                            .add(Code::Unsupported, span, "a second YAML document")
                            .hint("give each its own file");
                    }
                },
                _ => {}
            }
        }
    }

    fn next(&mut self) -> Option<(Event<'a>, Span)> {
        let (event, span) = self.events.next()?.map_err(|error| self.refuse(&error)).ok()?;
        Some((event, span.byte_range().unwrap_or_default().into()))
    }

    fn refuse(&mut self, error: &ScanError) {
        let source = Arc::clone(&self.report.source);
        let at = source.text.floor_char_boundary(error.marker().byte_offset().unwrap_or_default());
        if matches!(error.kind(), granit_parser::ErrorKind::RecursionLimitExceeded) {
            super::refuse_nesting::<()>((at..at).into(), self.report);
            return;
        }
        let diagnostic =
            self.report.add(Code::Syntax, (at..at).into(), text!("invalid YAML: {}", error.info()));
        // A no-break space cannot be seen, and the parser often stumbles only on the next line.
        let number = error.marker().line();
        let line = |number: usize| source.text.lines().nth(number.saturating_sub(1)).unwrap_or_default();
        if let Some(pasted) =
            (number.max(2) - 1..=number).find(|&number| line(number).contains(NO_BREAK_SPACE))
        {
            diagnostic
                .hint(text!("line {pasted} has a no-break space, which YAML does not take for a space"));
        } else if line(number).contains(" ${") && !line(number).contains("\"${") {
            diagnostic.hint("put a value that holds `${...}` in quotes");
        }
    }

    fn node(&mut self, event: Event<'a>, span: Span, depth: usize) -> Option<Node> {
        let (anchor, before) = (event.anchor_id(), self.read);
        let outer_deepest = std::mem::replace(&mut self.deepest, depth);
        let is_tagged_text = event.tag().is_some_and(|tag| self.is_text_tag(tag, span));
        let bytes = event.scalar().map_or(0, |(text, _)| text.len());
        self.account(Weight { nodes: 1, bytes }, span)?;
        let node = match event {
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. } if !is_tagged_text => {
                self.plain(&value, span)
            }
            Event::Scalar { value, .. } => Node { content: Content::Text(value.as_ref().into()), span },
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, span, depth)?,
            _ if depth == NESTING_LIMIT => super::refuse_nesting(span, self.report)?,
            Event::SequenceStart { .. } => self
                .children(span, depth)
                .map(|(items, span)| Node { content: Content::List(items), span })?,
            _ => {
                self.children(span, depth).map(|(items, span)| Node { content: self.mapping(items), span })?
            }
        };
        if let Some(anchor) = anchor {
            let weight =
                Weight { nodes: self.read.nodes - before.nodes, bytes: self.read.bytes - before.bytes };
            // The copy that is kept for aliases takes memory too.
            self.account(weight, span)?;
            self.anchors
                .insert(anchor, Anchored { node: node.clone(), weight, height: self.deepest - depth });
        }
        self.deepest = self.deepest.max(outer_deepest);
        Some(node)
    }

    /// The nodes up to the end of the open list or mapping, and its whole span.
    fn children(&mut self, open: Span, depth: usize) -> Option<(Vec<Node>, Span)> {
        let mut children: Vec<Node> = Vec::new();
        loop {
            match self.next()? {
                (event, span) if event.is_node() => children.push(self.node(event, span, depth + 1)?),
                (_, close) => {
                    // A block has no closing bracket, and its end is reported where the next thing starts.
                    let last =
                        children.last().filter(|_| close.range().is_empty()).map_or(close, |last| last.span);
                    let start = open.range().start;
                    return Some((children, (start..last.range().end.max(start)).into()));
                }
            }
        }
    }

    fn mapping(&mut self, children: Vec<Node>) -> Content {
        let (mut entries, mut merged) = (Vec::with_capacity(children.len() / 2), Vec::new());
        let mut children = children.into_iter();
        while let (Some(key), Some(value)) = (children.next(), children.next()) {
            let written = self.report.source.text.get(key.span.range()).unwrap_or_default();
            match (key.spelling(), value) {
                (_, Node { content: Content::List(several), .. }) if written == "<<" => {
                    merged.extend(several)
                }
                (_, value) if written == "<<" => merged.push(value),
                (Some(name), value) => entries.push((name, value)),
                (None, value) if key.is_null() => entries.push((Name::new(written, key.span), value)),
                (None, _) => key.refuse("text as a key", self.report),
            }
        }
        if !merged.is_empty() {
            self.merge(&mut entries, merged);
        }
        super::mapping(entries, self.report)
    }

    /// `<<: *base` adds the entries that the mapping does not have itself.
    fn merge(&mut self, entries: &mut Vec<(Name, Node)>, bases: Vec<Node>) {
        let mut present: BTreeSet<_> = entries.iter().map(|(key, _)| key.value.clone()).collect();
        for base in bases {
            match base.content {
                Content::Mapping(more) => {
                    entries.extend(more.into_iter().filter(|(key, _)| present.insert(key.value.clone())))
                }
                _ => base.refuse("a mapping to merge", self.report),
            }
        }
    }

    fn alias(&mut self, anchor: usize, span: Span, depth: usize) -> Option<Node> {
        let Some(&Anchored { weight, height, .. }) = self.anchors.get(&anchor) else {
            self.report.add(Code::Syntax, span, "an alias inside what it stands for");
            return None;
        };
        self.deepest = depth + height;
        if self.deepest > NESTING_LIMIT {
            return super::refuse_nesting(span, self.report);
        }
        self.account(weight, span)?;
        Some(Node { content: self.anchors[&anchor].node.content.clone(), span })
    }

    fn account(&mut self, more: Weight, span: Span) -> Option<()> {
        self.read = Weight { nodes: self.read.nodes + more.nodes, bytes: self.read.bytes + more.bytes };
        if self.read.nodes > NODE_LIMIT {
            return super::refuse_node_count(span, self.report);
        }
        if self.read.bytes > 2 * Source::SIZE_LIMIT {
            let message =
                text!("aliases expand the file beyond the limit of {} MiB", Source::SIZE_LIMIT >> 19);
            self.report.add(Code::OverLimit, span, message);
            return None;
        }
        Some(())
    }

    fn is_text_tag(&mut self, tag: &Tag, span: Span) -> bool {
        let is_text = tag.is_yaml_core_schema_tag("str");
        if !is_text {
            self.report
                .add(Code::Unsupported, span, text!("the YAML tag `{}` is not supported", tag.original()))
                .hint("put a value that starts with `!` in quotes");
        }
        is_text
    }

    fn plain(&mut self, spelling: &str, span: Span) -> Node {
        let content = resolve_plain(spelling).unwrap_or_else(|out_of_range| {
            self.report
                .add(Code::OverLimit, span, text!("{out_of_range}"))
                .hint("if it is text, put it in quotes");
            Content::Null
        });
        Node { content, span }
    }
}

/// What a scalar without quotes means.
pub(super) fn resolve_plain(spelling: &str) -> Result<Content, ParseNumberError> {
    let radix = |prefix, radix| {
        let digits = spelling.strip_prefix(prefix).filter(|digits| !digits.starts_with('+'))?;
        u64::from_str_radix(digits, radix).ok().map(Number::from)
    };
    Ok(match spelling {
        "" | "~" | "null" | "Null" | "NULL" => Content::Null,
        "true" | "True" | "TRUE" => Content::Bool(true),
        "false" | "False" | "FALSE" => Content::Bool(false),
        _ => match radix("0x", 16).or_else(|| radix("0o", 8)).map_or_else(|| spelling.parse(), Ok) {
            Err(ParseNumberError::Malformed) => Content::Text(spelling.into()),
            number => Content::Number(number?, spelling.into()),
        },
    })
}
