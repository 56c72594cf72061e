//! The kinds of value that a key of a flow file can have, and how each is read.

use weir_value::{Number, Text};

use crate::{Content, Node, Outline, Report, Spanned};

/// Something that a file can hold under a key.
pub trait Field: Default {
    /// Whether null is a value of its own. Otherwise it means that the key was left out.
    const HOLDS_NULL: bool = false;

    fn shape() -> Shape;

    /// Reports any mistake, and then gives the default as a placeholder.
    fn read(node: &Node, report: &mut Report) -> Self;
}

/// What a field accepts, for the JSON Schema and the reference.
#[derive(Debug)]
pub enum Shape {
    Data,
    Text,
    Template,
    Expression,
    Flag,
    Number,
    Count,
    Duration,
    Choice(&'static [&'static str]),
    List(Box<Self>),
    /// A mapping whose keys are the user's.
    Entries(Box<Self>),
    Record(&'static Outline),
    Step,
}

/// Text that is taken literally.
pub type Name = Spanned<Text>;

/// Text in which `${...}` is evaluated.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Template(pub Name);

/// An expression that needs no `${}` around it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Expression(pub Name);

/// Milliseconds, text such as `30s`, or a template that gives either.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Duration(pub Name);

/// A whole number, or a template that gives one.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Count(pub Name);

/// A mapping whose keys are the user's, in the order of the file.
#[derive(Debug, Clone, PartialEq)]
pub struct Entries<T>(pub Vec<(Name, T)>);

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> std::ops::Deref for Entries<T> {
    type Target = [(Name, T)];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> Entries<T> {
    pub fn names(&self) -> impl Iterator<Item = &Text> + Clone {
        self.iter().map(|(name, _)| &name.value)
    }
}

fn read_or_refuse<T: Default>(read: Option<T>, node: &Node, wanted: &str, report: &mut Report) -> T {
    read.unwrap_or_else(|| {
        node.refuse(wanted, report);
        T::default()
    })
}

macro_rules! scalar_fields {
    ($($field:ty: $shape:ident, $wanted:literal, $wrap:expr;)+) => {$(
        impl Field for $field {
            fn shape() -> Shape {
                Shape::$shape
            }

            fn read(node: &Node, report: &mut Report) -> Self {
                read_or_refuse(node.spelling().map($wrap), node, $wanted, report)
            }
        }
    )+};
}

scalar_fields! {
    Name: Text, "text", std::convert::identity;
    Template: Template, "text", Self;
    Expression: Expression, "an expression", Self;
    Duration: Duration, "a duration", Self;
    Count: Count, "a whole number", Self;
}

impl Field for Node {
    const HOLDS_NULL: bool = true;

    fn shape() -> Shape {
        Shape::Data
    }

    fn read(node: &Node, _: &mut Report) -> Self {
        node.clone()
    }
}

impl Field for bool {
    fn shape() -> Shape {
        Shape::Flag
    }

    fn read(node: &Node, report: &mut Report) -> Self {
        let flag = if let Content::Bool(flag) = node.content { Some(flag) } else { None };
        read_or_refuse(flag, node, "true or false", report)
    }
}

impl Field for Spanned<Number> {
    fn shape() -> Shape {
        Shape::Number
    }

    fn read(node: &Node, report: &mut Report) -> Self {
        let number = node.spelling().and_then(|spelling| spelling.parse::<Number>().ok());
        read_or_refuse(number.map(|number| Self::new(number, node.span)), node, "a number", report)
    }
}

impl<T: Field> Field for Option<T> {
    const HOLDS_NULL: bool = T::HOLDS_NULL;

    fn shape() -> Shape {
        T::shape()
    }

    fn read(node: &Node, report: &mut Report) -> Self {
        Some(T::read(node, report))
    }
}

/// One scalar stands for a list of one: `on: timeout`.
impl<T: Field> Field for Vec<T> {
    fn shape() -> Shape {
        Shape::List(Box::new(T::shape()))
    }

    fn read(node: &Node, report: &mut Report) -> Self {
        let items = match &node.content {
            Content::Null => Some(&[][..]),
            Content::List(items) => Some(&items[..]),
            Content::Mapping(_) => None,
            _ => matches!(T::shape(), Shape::Text).then_some(std::slice::from_ref(node)),
        };
        let items = read_or_refuse(items, node, "a list, with `-` before each item", report);
        items.iter().map(|item| T::read(item, report)).collect()
    }
}

impl<T: Field> Field for Entries<T> {
    fn shape() -> Shape {
        Shape::Entries(Box::new(T::shape()))
    }

    fn read(node: &Node, report: &mut Report) -> Self {
        let entries = read_or_refuse(node.entries(), node, "a mapping", report);
        Self(entries.iter().map(|(key, value)| (key.clone(), T::read(value, report))).collect())
    }
}
