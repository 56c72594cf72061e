//! The types that flows and services declare for their inputs.

use weir_value::{Value, text};

use crate::{Code, Content, Field, Name, Node, Report, Shape};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Type {
    #[default]
    Any,
    Text,
    Integer,
    Number,
    Boolean,
    Object,
    List,
    Bytes,
}

/// Each type's own name stands before its synonyms.
const NAMES: [(&str, Type); 11] = [
    ("any", Type::Any),
    ("string", Type::Text),
    ("int", Type::Integer),
    ("integer", Type::Integer),
    ("number", Type::Number),
    ("float", Type::Number),
    ("boolean", Type::Boolean),
    ("bool", Type::Boolean),
    ("object", Type::Object),
    ("array", Type::List),
    ("bytes", Type::Bytes),
];

impl Type {
    pub fn name(self) -> &'static str {
        NAMES.iter().find(|(_, known)| *known == self).map_or("", |(name, _)| name)
    }

    pub fn accepts(self, value: &Value) -> bool {
        match (self, value) {
            (Self::Integer, Value::Number(number)) => number.is_whole(),
            (Self::Any, _)
            | (Self::Text | Self::Bytes, Value::Text(_))
            | (Self::Number, Value::Number(_))
            | (Self::Boolean, Value::Bool(_))
            | (Self::Object, Value::Object(_))
            | (Self::List, Value::List(_))
            | (Self::Bytes, Value::Bytes(_)) => true,
            _ => false,
        }
    }

    /// For a message: `a whole number`.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Any => "any value",
            Self::Text => "text",
            Self::Integer => "a whole number",
            Self::Number => "a number",
            Self::Boolean => "true or false",
            Self::Object => "an object",
            Self::List => "a list",
            Self::Bytes => "bytes",
        }
    }
}

/// A type's name, with `?` after it if the field may be absent or null.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Declared {
    pub kind: Type,
    pub optional: bool,
}

impl Field for Declared {
    fn shape() -> Shape {
        Shape::Text
    }

    fn read(node: &Node, report: &mut Report) -> Self {
        let written = Name::read(node, report);
        let name = written.trim_end_matches('?');
        let kind =
            NAMES.iter().find(|(known, _)| *known == name).map(|(_, kind)| *kind).unwrap_or_else(|| {
                report
                    .add(
                        Code::Suspicious,
                        written.span,
                        text!("`{name}` is not a type, so any value is accepted"),
                    )
                    .suggest(name, NAMES.map(|(known, _)| known));
                Type::Any
            });
        Self { kind, optional: written.ends_with('?') }
    }

    fn write(&self) -> Node {
        Content::Text(text!("{}{}", self.kind.name(), if self.optional { "?" } else { "" })).into()
    }
}
