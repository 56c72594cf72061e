//! The kinds of value that a key of a flow file can have, and how each is read.

use weir_value::{Number, Text};

use crate::{Content, Node, Outline, Report, Span, Spanned, Variants};

/// Something that a file can hold under a key.
pub trait Field: Default + PartialEq {
    /// Whether null is a value of its own. Otherwise it means that the key was left out.
    const HOLDS_NULL: bool = false;

    fn shape() -> Shape;

    /// Reports any mistake, and then gives the default as a placeholder.
    fn read(node: &Node, report: &mut Report) -> Self;

    /// What `read` would read as this.
    fn write(&self) -> Node;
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
    /// A mapping whose `type` says which record it is.
    Tagged(Variants),
    /// Text, or where to find it: see [`Given`](crate::connection::Given).
    Given,
    Step,
    /// A step with the keys of [`Pacing`](crate::step::Pacing).
    Component,
    Either(Box<[Self; 2]>),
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

impl<T> FromIterator<(Name, T)> for Entries<T> {
    fn from_iter<I: IntoIterator<Item = (Name, T)>>(entries: I) -> Self {
        Self(entries.into_iter().collect())
    }
}

/// A list of records that may be written as one of them alone.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct OneOrMore<T>(pub Vec<T>);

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

impl Field for Name {
    fn shape() -> Shape {
        Shape::Text
    }

    fn read(node: &Node, report: &mut Report) -> Self {
        read_or_refuse(node.spelling(), node, "text", report)
    }

    fn write(&self) -> Node {
        Node { content: Content::Text(self.value.clone()), span: self.span }
    }
}

/// Where a number or a Boolean means the same as its spelling, it needs no quotes.
fn write_bare(written: &Name) -> Node {
    let content = match (written.parse(), written.parse::<Number>()) {
        (Ok(flag), _) => Content::Bool(flag),
        (_, Ok(number)) if number.to_text() == written.value => {
            Content::Number(number, written.value.clone())
        }
        _ => return written.write(),
    };
    Node { content, span: written.span }
}

macro_rules! computed_fields {
    ($($field:ident: $wanted:literal, $write:path;)+) => {$(
        impl Field for $field {
            fn shape() -> Shape {
                Shape::$field
            }

            fn read(node: &Node, report: &mut Report) -> Self {
                read_or_refuse(node.spelling().map(Self), node, $wanted, report)
            }

            fn write(&self) -> Node {
                $write(&self.0)
            }
        }
    )+};
}

computed_fields! {
    Template: "text", Name::write;
    Expression: "an expression", write_bare;
    Duration: "a duration", write_bare;
    Count: "a whole number", write_bare;
}

impl Field for Node {
    const HOLDS_NULL: bool = true;

    fn shape() -> Shape {
        Shape::Data
    }

    fn read(node: &Node, _: &mut Report) -> Self {
        node.clone()
    }

    fn write(&self) -> Node {
        self.clone()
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

    fn write(&self) -> Node {
        Content::Bool(*self).into()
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

    fn write(&self) -> Node {
        Content::Number(self.value.clone(), self.to_text()).into()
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

    fn write(&self) -> Node {
        self.as_ref().map(T::write).unwrap_or_default()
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

    fn write(&self) -> Node {
        Content::List(self.iter().map(T::write).collect()).into()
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

    fn write(&self) -> Node {
        Content::Mapping(self.iter().map(|(key, value)| (key.clone(), value.write())).collect()).into()
    }
}

impl<T: Field> Field for OneOrMore<T> {
    fn shape() -> Shape {
        Shape::Either(Box::new([T::shape(), Vec::<T>::shape()]))
    }

    fn read(node: &Node, report: &mut Report) -> Self {
        Self(if let Content::List(_) = node.content {
            Vec::read(node, report)
        } else {
            vec![T::read(node, report)]
        })
    }

    fn write(&self) -> Node {
        if let [only] = &self.0[..] { only.write() } else { self.0.write() }
    }
}

impl From<Content> for Node {
    fn from(content: Content) -> Self {
        Self { content, span: Span::default() }
    }
}
