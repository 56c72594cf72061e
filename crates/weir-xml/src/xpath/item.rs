//! The values of XPath, their conversions and their comparisons.

use std::cmp::Ordering;

use foldhash::HashSet;

use super::Number;
use super::syntax::Operator;
use crate::{Error, ErrorKind, Fragment, Node, Result, Text, text};

#[derive(Debug, Clone)]
pub enum Item<'a> {
    /// In document order, each once.
    Nodes(Vec<Node<'a>>),
    Text(Text),
    Number(Number),
    Bool(bool),
    /// Nodes that were made during the evaluation. A path cannot look inside them.
    Fragment(Fragment),
}

impl<'a> Item<'a> {
    pub fn to_bool(&self) -> bool {
        match self {
            Self::Nodes(nodes) => !nodes.is_empty(),
            Self::Text(text) => !text.is_empty(),
            Self::Number(number) => number.to_f64().abs() > 0.0,
            Self::Bool(flag) => *flag,
            Self::Fragment(_) => true,
        }
    }

    pub fn to_text(&self) -> Text {
        match self {
            Self::Nodes(nodes) => nodes.first().map(|first| first.text()).unwrap_or_default(),
            Self::Text(text) => text.clone(),
            Self::Number(number) => text!("{number}"),
            Self::Bool(flag) => text!("{flag}"),
            Self::Fragment(fragment) => fragment.document().text(),
        }
    }

    pub fn to_number(&self) -> Number {
        match self {
            Self::Number(number) => *number,
            Self::Bool(flag) => usize::from(*flag).into(),
            _ => Number::parse(&self.to_text()),
        }
    }

    pub fn into_nodes(self) -> Result<Vec<Node<'a>>> {
        match self {
            Self::Nodes(nodes) => Ok(nodes),
            Self::Fragment(_) => Err(Error::path("a path cannot look inside a result tree fragment")),
            other => Err(Error::path(text!("expected nodes, not the value `{:.40}`", other.to_text()))),
        }
    }

    /// The one node that it holds.
    pub fn single(&self) -> Result<Node<'a>> {
        let found = match self {
            Self::Nodes(nodes) => match nodes[..] {
                [node] => return Ok(node),
                [] => "nothing".into(),
                _ => text!("{} nodes", nodes.len()),
            },
            _ => "a value".into(),
        };
        Err(Error::new(ErrorKind::Selection, text!("the path must select one node, but selects {found}")))
    }

    /// About how much work it is to read all of it.
    pub(crate) fn weight(&self) -> u64 {
        match self {
            Self::Nodes(nodes) => nodes.iter().map(|node| node.extent()).sum(),
            Self::Text(text) => text.len() as u64 / 16,
            Self::Fragment(fragment) => fragment.size() / 48,
            Self::Number(_) | Self::Bool(_) => 0,
        }
    }

    /// Holds if it does for any node of a set, in time that grows with the sum of the sets' sizes.
    pub(super) fn compare(&self, operator: Operator, other: &Self) -> bool {
        let is_equality = matches!(operator, Operator::Equal | Operator::NotEqual);
        let wants_equal = operator == Operator::Equal;
        let is_set = |item: &Self| matches!(item, Self::Nodes(_) | Self::Fragment(_));
        match (self, other) {
            (Self::Bool(_), rest) | (rest, Self::Bool(_)) if is_equality || is_set(rest) => {
                holds(operator, Some(self.to_bool().cmp(&other.to_bool())))
            }
            (Self::Number(number), rest) | (rest, Self::Number(number)) if is_equality => {
                rest.numbers().any(|each| (each == *number) == wants_equal)
            }
            (Self::Text(text), rest) | (rest, Self::Text(text)) if is_equality => {
                rest.texts().any(|each| (each == *text) == wants_equal)
            }
            _ if is_equality => {
                let known: HashSet<Text> = self.texts().collect();
                let differs = |text: &Text| known.len() > usize::from(known.contains(text));
                other.texts().any(|text| if wants_equal { known.contains(&text) } else { differs(&text) })
            }
            _ => {
                let is_less = matches!(operator, Operator::Less | Operator::LessOrEqual);
                let numbers = self.numbers().filter(|number| !number.to_f64().is_nan());
                let likeliest =
                    numbers.reduce(|best, next| if (next < best) == is_less { next } else { best });
                likeliest.is_some_and(|a| other.numbers().any(|b| holds(operator, a.partial_cmp(&b))))
            }
        }
    }

    fn each<T>(&self, whole: fn(&Self) -> T, node: fn(Node<'a>) -> T) -> impl Iterator<Item = T> {
        let (nodes, single) = match self {
            Self::Nodes(nodes) => (&nodes[..], None),
            _ => (&[][..], Some(whole(self))),
        };
        nodes.iter().copied().map(node).chain(single)
    }

    /// The text of each node, or of the one value.
    pub(crate) fn texts(&self) -> impl Iterator<Item = Text> {
        self.each(Self::to_text, Node::text)
    }

    pub(super) fn numbers(&self) -> impl Iterator<Item = Number> {
        self.each(Self::to_number, |node| Number::parse(&node.text()))
    }
}

fn holds(operator: Operator, order: Option<Ordering>) -> bool {
    order.is_some_and(match operator {
        Operator::Equal => Ordering::is_eq,
        Operator::NotEqual => Ordering::is_ne,
        Operator::Less => Ordering::is_lt,
        Operator::LessOrEqual => Ordering::is_le,
        Operator::Greater => Ordering::is_gt,
        _ => Ordering::is_ge,
    })
}
