//! A [`Node`] to YAML, laid out as a person would write it. Reading it back gives the same tree.

use std::fmt::Write;

use super::yaml::resolve_plain;
use super::{Content, Node};
use crate::Name;

/// The width that lines keep to, where they can be broken.
const WIDTH: usize = 100;
const INDENT: usize = 2;
/// Brackets within brackets are hard to read beyond this.
const DEEPEST_ON_A_LINE: usize = 3;
/// YAML allows a key without `?` before it only up to 1,024 characters.
const LONGEST_PLAIN_KEY: usize = 1000;

pub fn to_yaml(root: &Node) -> String {
    let mut printer = Printer { out: String::new() };
    match &root.content {
        Content::List(items) if !items.is_empty() => printer.items(items, 0),
        Content::Mapping(entries) if !entries.is_empty() => printer.entries(entries, 0),
        Content::Text(text) => printer.out = scalar(text, Within::Block) + "\n",
        _ => printer.out = on_a_line(root, usize::MAX).unwrap_or_default() + "\n",
    }
    printer.out
}

struct Printer {
    out: String,
}

impl Printer {
    fn entries(&mut self, entries: &[(Name, Node)], indent: usize) {
        for (key, value) in entries {
            let key = scalar(key, Within::Block);
            self.start_at(indent);
            if key.len() > LONGEST_PLAIN_KEY {
                _ = writeln!(self.out, "? {key}");
                self.start_at(indent);
            } else {
                self.out += &key;
            }
            self.out += ":";
            self.value(value, indent + INDENT, "\n");
        }
    }

    fn items(&mut self, items: &[Node], indent: usize) {
        for item in items {
            self.start_at(indent);
            self.out += "-";
            self.value(item, indent + INDENT, "");
        }
    }

    /// What follows a `:` or a `-`. Further lines start at `indent`.
    fn value(&mut self, node: &Node, indent: usize, before_block: &str) {
        let room = WIDTH.saturating_sub(self.column() + 1);
        match (on_a_line(node, room), &node.content) {
            (Some(line), _) => _ = writeln!(self.out, " {line}"),
            (None, Content::List(items)) if !items.is_empty() => {
                self.out += before_block;
                self.items(items, indent);
            }
            (None, Content::Mapping(entries)) if !entries.is_empty() => {
                self.out += before_block;
                self.entries(entries, indent);
            }
            (None, Content::Text(text)) if suits_lines(text) => self.lines(text, indent),
            (None, Content::Text(text)) if suits_folding(text) => self.folded(text, indent),
            (None, _) => _ = writeln!(self.out, " {}", on_a_line(node, usize::MAX).unwrap_or_default()),
        }
    }

    fn lines(&mut self, text: &str, indent: usize) {
        self.out += " |";
        if text.trim_start_matches('\n').starts_with([' ', '\t']) {
            _ = write!(self.out, "{INDENT}");
        }
        self.out += match text.len() - text.trim_end_matches('\n').len() {
            0 => "-\n",
            1 => "\n",
            _ => "+\n",
        };
        for line in text.lines() {
            if !line.is_empty() {
                self.start_at(indent);
            }
            _ = writeln!(self.out, "{line}");
        }
    }

    fn folded(&mut self, text: &str, indent: usize) {
        self.out += " >-";
        let mut column = WIDTH;
        for word in text.split(' ') {
            let width = word.chars().count();
            if column + 1 + width > WIDTH {
                self.out += "\n";
                self.start_at(indent);
                column = indent + width;
            } else {
                self.out += " ";
                column += 1 + width;
            }
            self.out += word;
        }
        self.out += "\n";
    }

    fn start_at(&mut self, column: usize) {
        self.out.extend(std::iter::repeat_n(' ', column.saturating_sub(self.column())));
    }

    fn column(&self) -> usize {
        self.out.chars().rev().take_while(|&character| character != '\n').count()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Block,
    Brackets,
}

/// `None` if the node needs more than `room`, or reads better on several lines.
fn on_a_line(node: &Node, room: usize) -> Option<String> {
    let mut line = Line { text: String::new(), room };
    line.node(node, 0).map(|()| line.text)
}

struct Line {
    text: String,
    room: usize,
}

impl Line {
    fn node(&mut self, node: &Node, depth: usize) -> Option<()> {
        let within = if depth == 0 { Within::Block } else { Within::Brackets };
        let is_mapping = |node: &&Node| node.entries().is_some();
        match &node.content {
            Content::Null => self.push("null"),
            Content::Bool(flag) => self.push(if *flag { "true" } else { "false" }),
            Content::Number(_, spelling) => self.push(spelling),
            Content::Text(text) if suits_lines(text) => None,
            Content::Text(text) => self.push(&scalar(text, within)),
            _ if depth == DEEPEST_ON_A_LINE => None,
            Content::List(items) if items.iter().filter(is_mapping).count() > 1 => None,
            Content::List(items) => {
                self.bracketed(["[", "]"], items, |line, item| line.node(item, depth + 1))
            }
            Content::Mapping(entries) => self.bracketed(["{", "}"], entries, |line, (key, value)| {
                line.push(&scalar(key, Within::Brackets))?;
                line.push(": ")?;
                line.node(value, depth + 1)
            }),
        }
    }

    fn bracketed<T>(
        &mut self,
        [open, close]: [&str; 2],
        parts: &[T],
        write: impl Fn(&mut Self, &T) -> Option<()>,
    ) -> Option<()> {
        self.push(open)?;
        for (position, part) in parts.iter().enumerate() {
            self.push(if position == 0 { "" } else { ", " })?;
            write(self, part)?;
        }
        self.push(close)
    }

    fn push(&mut self, more: &str) -> Option<()> {
        self.room = self.room.checked_sub(more.chars().count())?;
        self.text += more;
        Some(())
    }
}

fn scalar(text: &str, within: Within) -> String {
    if needs_no_quotes(text, within) {
        return text.to_owned();
    }
    if text.contains(['"', '\\']) && !text.contains('\'') && text.chars().all(is_visible) {
        return format!("'{text}'");
    }
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted += "\\n",
            '\r' => quoted += "\\r",
            '\t' => quoted += "\\t",
            _ if is_visible(character) => quoted.push(character),
            _ => _ = write!(quoted, "\\u{:04x}", u32::from(character)),
        }
    }
    quoted + "\""
}

fn needs_no_quotes(text: &str, within: Within) -> bool {
    matches!(resolve_plain(text), Ok(Content::Text(_)))
        && text.chars().all(is_visible)
        && text.trim() == text
        && !text.starts_with(|first| "-?:,[]{}#&*!|>'\"%@`".contains(first))
        && !(text.starts_with("...") || text == "<<")
        && !(text.contains(": ") || text.contains(" #") || text.ends_with(':'))
        && (within == Within::Block || !text.contains([',', '[', ']', '{', '}']))
}

/// Whether the character may stand in a file as itself, and is no line break to any reader.
fn is_visible(character: char) -> bool {
    !character.is_control()
        && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn suits_lines(text: &str) -> bool {
    text.trim().contains('\n')
        && text.chars().all(|character| is_visible(character) || "\n\t".contains(character))
}

/// Folding turns a line break into one space, and nothing else.
fn suits_folding(text: &str) -> bool {
    text.contains(' ') && !text.split(' ').any(str::is_empty) && text.chars().all(is_visible)
}
