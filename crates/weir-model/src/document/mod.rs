//! A YAML or JSON document as a tree that remembers where each part was written.

mod json;
mod print;
mod yaml;

use std::collections::BTreeMap;

use weir_value::{Number, Text, Value, text};

use crate::{Code, Name, Report, Span};

/// How deep the lists and mappings of a file may nest.
pub const NESTING_LIMIT: usize = 200;
/// The values in a file, with every YAML alias counted as what it repeats.
pub const NODE_LIMIT: usize = 2_000_000;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Node {
    pub content: Content,
    pub span: Span,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Content {
    #[default]
    Null,
    Bool(bool),
    /// With its spelling, which is what counts where text is expected: `007`, `1.10`.
    Number(Number, Text),
    Text(Text),
    List(Vec<Node>),
    Mapping(Vec<(Name, Node)>),
}

/// Reads the report's file: as JSON if it is named so, otherwise as YAML. `None` if it is malformed.
pub fn parse(report: &mut Report) -> Option<Node> {
    let is_json = report.source.name.to_ascii_lowercase().ends_with(".json");
    if is_json { parse_json(report) } else { parse_yaml(report) }
}

pub use json::parse as parse_json;
pub use print::to_yaml;
pub use yaml::parse as parse_yaml;

impl Node {
    pub fn is_null(&self) -> bool {
        self.content == Content::Null
    }

    pub fn entries(&self) -> Option<&[(Name, Self)]> {
        if let Content::Mapping(entries) = &self.content { Some(entries) } else { None }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries()?.iter().find(|(known, _)| known.value == key).map(|(_, node)| node)
    }

    /// A scalar other than null, as it was spelt.
    pub fn spelling(&self) -> Option<Name> {
        let spelling = match &self.content {
            Content::Text(spelling) | Content::Number(_, spelling) => spelling.clone(),
            Content::Bool(flag) => text!("{flag}"),
            _ => return None,
        };
        Some(Name::new(spelling, self.span))
    }

    /// The data as it stands: `${...}` stays text.
    pub fn to_value(&self) -> Value {
        match &self.content {
            Content::Null => Value::Null,
            Content::Bool(flag) => (*flag).into(),
            Content::Number(number, _) => number.clone().into(),
            Content::Text(text) => text.into(),
            Content::List(items) => Value::List(items.iter().map(Self::to_value).collect()),
            Content::Mapping(entries) => {
                Value::Object(entries.iter().map(|(key, node)| (&key.value, node.to_value())).collect())
            }
        }
    }

    /// Reports that the node is not `wanted`.
    pub fn refuse(&self, wanted: &str, report: &mut Report) {
        let found = match self.content {
            Content::Null => "nothing".into(),
            Content::List(_) => "a list".into(),
            Content::Mapping(_) => "a mapping".into(),
            _ => self.to_value().describe(),
        };
        report.add(Code::WrongValue, self.span, text!("expected {wanted}, found {found}"));
    }
}

/// A mapping of `entries`, less those whose key has come before.
fn mapping(mut entries: Vec<(Name, Node)>, report: &mut Report) -> Content {
    let mut seen = BTreeMap::new();
    entries.retain(|(key, _)| {
        let Some(&first) = seen.get(&key.value) else {
            return seen.insert(key.value.clone(), key.span).is_none();
        };
        report
            .add(Code::DuplicateKey, key.span, text!("the key `{key}` occurs twice"))
            .related(first, "first here");
        false
    });
    Content::Mapping(entries)
}

fn refuse_nesting<T>(span: Span, report: &mut Report) -> Option<T> {
    report.add(
        Code::OverLimit,
        span,
        text!("the file is nested deeper than the limit of {NESTING_LIMIT} levels"),
    );
    None
}

fn refuse_node_count<T>(span: Span, report: &mut Report) -> Option<T> {
    report.add(Code::OverLimit, span, text!("the file holds more than the limit of {NODE_LIMIT} values"));
    None
}
