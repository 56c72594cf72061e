//! A parsed path.

use std::ops::Range;

use super::functions::Function;
use super::{Number, Reference};
use crate::{Kind, Text};

#[derive(Debug)]
pub(super) struct Syntax {
    pub expr: Expr,
    /// Each with where it first occurs. Name tests refer to them by position.
    pub prefixes: Vec<(Text, Range<usize>)>,
    pub variables: Vec<Reference>,
    pub calls: Vec<Reference>,
}

#[derive(Debug)]
pub(super) enum Expr {
    Text(Text),
    Number(Number),
    Variable(usize),
    Call(&'static Function, Vec<Self>),
    HostCall(usize, Vec<Self>),
    Negate(Box<Self>),
    /// Operators of one precedence, from left to right. A list, so that a long one needs no stack.
    Chain(Box<Self>, Vec<(Operator, Self)>),
    Union(Vec<Self>),
    Path(Start, Vec<Step>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

#[derive(Debug)]
pub(super) enum Start {
    Context,
    Document,
    Filter(Box<Expr>, Vec<Expr>),
}

#[derive(Debug)]
pub(super) struct Step {
    pub axis: Axis,
    pub test: Test,
    pub predicates: Vec<Expr>,
    /// Whether a predicate may depend on a node's position.
    pub counts: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Axis {
    Ancestor,
    AncestorOrSelf,
    Attribute,
    Child,
    Descendant,
    DescendantOrSelf,
    Following,
    FollowingSibling,
    Namespace,
    Parent,
    Preceding,
    PrecedingSibling,
    Itself,
}

#[derive(Debug, PartialEq)]
pub(super) enum Test {
    Node,
    Kind(Kind),
    Instruction(Text),
    AnyName,
    AnyNameIn(usize),
    Name(Option<usize>, Text),
}

impl Axis {
    pub(super) const NAMES: [(&str, Self); 13] = [
        ("ancestor", Self::Ancestor),
        ("ancestor-or-self", Self::AncestorOrSelf),
        ("attribute", Self::Attribute),
        ("child", Self::Child),
        ("descendant", Self::Descendant),
        ("descendant-or-self", Self::DescendantOrSelf),
        ("following", Self::Following),
        ("following-sibling", Self::FollowingSibling),
        ("namespace", Self::Namespace),
        ("parent", Self::Parent),
        ("preceding", Self::Preceding),
        ("preceding-sibling", Self::PrecedingSibling),
        ("self", Self::Itself),
    ];

    /// The kind of node that a name selects.
    pub(super) fn principal(self) -> Kind {
        match self {
            Self::Attribute => Kind::Attribute,
            Self::Namespace => Kind::Namespace,
            _ => Kind::Element,
        }
    }
}

impl Step {
    pub(super) fn any(axis: Axis) -> Self {
        Self { axis, test: Test::Node, predicates: Vec::new(), counts: false }
    }
}

impl Expr {
    /// Whether, as a predicate, it may depend on the position of the node.
    pub(super) fn counts(&self) -> bool {
        let may_be_number = match self {
            Self::Text(_) | Self::Union(_) | Self::Path(..) => false,
            Self::Call(function, _) => function.gives_number,
            Self::Chain(_, rest) => rest[0].0 as u8 >= Operator::Add as u8,
            _ => true,
        };
        may_be_number || self.reads_position()
    }

    fn reads_position(&self) -> bool {
        match self {
            Self::Call(function, _) if matches!(function.name, "position" | "last") => true,
            Self::Call(_, parts) | Self::HostCall(_, parts) | Self::Union(parts) => {
                parts.iter().any(Self::reads_position)
            }
            Self::Negate(inner) | Self::Path(Start::Filter(inner, _), _) => inner.reads_position(),
            Self::Chain(first, rest) => {
                first.reads_position() || rest.iter().any(|(_, e)| e.reads_position())
            }
            _ => false,
        }
    }
}
