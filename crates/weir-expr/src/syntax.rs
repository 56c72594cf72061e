//! The tree that an expression is parsed into.

use std::ops::Range;

use weir_value::{Key, Text, Value};

use crate::{Context, Function};

/// A parsed expression or template.
#[derive(Debug, Clone)]
pub struct Expr(pub(crate) Node);

#[derive(Debug, Clone)]
pub(crate) enum Node {
    Constant(Value),
    /// `name.a[0]`. `at` is where the name stands in the text.
    Variable {
        name: Text,
        path: Vec<Key>,
        at: Range<usize>,
    },
    /// A lambda's parameter: `up` lambdas outwards, at `position` in its list.
    Parameter {
        name: Text,
        up: usize,
        position: usize,
    },
    /// `$`
    Pipeline,
    /// `$$.part`
    Context(Context),
    /// `@`, in a filter.
    Current,
    Path(Box<Self>, Vec<Key>),
    /// `base[key]`, with a computed key.
    Index(Box<[Self; 2]>),
    /// A path that may select any number of values.
    Query(Box<Self>, Vec<Segment>),
    /// One of RFC 9535's functions, in a filter.
    FilterCall(FilterFunction, Vec<Self>),
    List(Vec<Self>),
    Object(Vec<[Self; 2]>),
    /// Parts joined as text.
    Template(Vec<Self>),
    Not(Box<Self>),
    Negate(Box<Self>),
    Arithmetic(Arithmetic, Box<[Self; 2]>),
    Comparison(Comparison, Box<[Self; 2]>),
    Logic(Logic, Box<[Self; 2]>),
    In(Box<[Self; 2]>),
    /// `test ? a : b`
    Choice(Box<[Self; 3]>),
    Call(&'static Function, Vec<Self>),
    Lambda(Box<Self>),
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Logic {
    And,
    Or,
    /// `??`
    Fallback,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum FilterFunction {
    Length,
    Count,
    Value,
    Match,
    Search,
}

#[derive(Debug, Clone)]
pub(crate) struct Segment {
    /// `..`: select from every descendant too.
    pub descends: bool,
    pub selectors: Vec<Selector>,
}

#[derive(Debug, Clone)]
pub(crate) enum Selector {
    /// A member's name or an item's index.
    Key(Node),
    Wildcard,
    /// Start, end and step; null where left out.
    Slice(Box<[Node; 3]>),
    Filter(Node),
}

impl Expr {
    pub fn constant(value: impl Into<Value>) -> Self {
        Self(Node::Constant(value.into()))
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self(Node::list(items.into_iter().map(|item| item.0).collect()))
    }

    pub fn object(members: impl IntoIterator<Item = (Text, Self)>) -> Self {
        let member = |(name, value): (Text, Self)| [Node::Constant(name.into()), value.0];
        Self(Node::object(members.into_iter().map(member).collect()))
    }

    /// `$`
    pub fn pipeline() -> Self {
        Self(Node::Pipeline)
    }

    /// Reads `name`, whatever characters it has.
    pub fn variable(name: Text) -> Self {
        Self::path(vec![Key::Member(name)])
    }

    /// Reads what an assignment to `path` writes.
    pub fn path(path: Vec<Key>) -> Self {
        Self(match &path[..] {
            [Key::Member(name), rest @ ..] => {
                Node::Variable { name: name.clone(), path: rest.to_vec(), at: 0..0 }
            }
            _ => Node::Path(Box::new(Node::Pipeline), path),
        })
    }

    /// The value, if it depends on nothing.
    pub fn as_constant(&self) -> Option<&Value> {
        self.0.as_constant()
    }

    /// Each name that the expression reads, with where it stands in the text.
    pub fn variables(&self) -> Vec<(&Text, Range<usize>)> {
        let mut found = Vec::new();
        self.0.walk(&mut |node| {
            if let Node::Variable { name, at, .. } = node {
                found.push((name, at.clone()));
            }
        });
        found
    }

    /// The plain paths that it reads, each from its name on.
    pub fn paths(&self) -> Vec<Vec<Key>> {
        let mut found = Vec::new();
        self.0.walk(&mut |node| {
            if let Node::Variable { name, path, .. } = node {
                found.push([&[Key::Member(name.clone())], &path[..]].concat());
            }
        });
        found
    }

    /// Whether the expression reads `$` as a whole.
    pub fn reads_whole_pipeline(&self) -> bool {
        self.any(|node| matches!(node, Node::Pipeline))
    }

    /// Whether it is made only of plain names, `true`, `false`, `&&`, `||`, `!`, `==` and `!=`.
    pub fn is_logic(&self) -> bool {
        !self.any(|node| match node {
            Node::Variable { path, .. } => !path.is_empty(),
            Node::Constant(Value::Bool(_)) | Node::Not(_) | Node::Logic(Logic::And | Logic::Or, _) => false,
            Node::Comparison(Comparison::Equal | Comparison::Unequal, _) => false,
            _ => true,
        })
    }

    pub fn reads_context(&self, part: Context) -> bool {
        self.any(|node| matches!(node, Node::Context(read) if *read == part))
    }

    /// The plain paths that it reads below `$$.part`.
    pub fn context_paths(&self, part: Context) -> Vec<&[Key]> {
        let mut found = Vec::new();
        self.0.walk(&mut |node| {
            if let Node::Path(base, path) = node
                && matches!(**base, Node::Context(read) if read == part)
            {
                found.push(&path[..]);
            }
        });
        found
    }

    fn any(&self, test: impl Fn(&Node) -> bool) -> bool {
        let mut found = false;
        self.0.walk(&mut |node| found |= test(node));
        found
    }
}

impl Node {
    pub(crate) const NULL: Self = Self::Constant(Value::Null);

    pub(crate) fn list(items: Vec<Self>) -> Self {
        let constants: Option<_> = items.iter().map(Self::as_constant).collect();
        constants.map_or(Self::List(items), |list| Self::Constant(Value::List(list)))
    }

    pub(crate) fn object(members: Vec<[Self; 2]>) -> Self {
        let constants: Option<_> = members
            .iter()
            .map(|[name, value]| name.as_constant()?.as_str().zip(value.as_constant()))
            .collect();
        constants.map_or(Self::Object(members), |object| Self::Constant(Value::Object(object)))
    }

    pub(crate) fn as_constant(&self) -> Option<&Value> {
        if let Self::Constant(value) = self { Some(value) } else { None }
    }

    /// How a plain path was written, to name it in a message.
    pub(crate) fn spelling(&self) -> Option<String> {
        let (start, path) = match self {
            Self::Variable { name, path, .. } => (name.to_string(), &path[..]),
            Self::Parameter { name, .. } => (name.to_string(), &[][..]),
            Self::Context(part) => (format!("$$.{}", part.name()), &[][..]),
            Self::Path(base, path) => (base.spelling()?, &path[..]),
            _ => return None,
        };
        Some(path.iter().fold(start, |spelling, key| match key {
            Key::Member(name) => format!("{spelling}.{name}"),
            Key::Index(index) => format!("{spelling}[{index}]"),
        }))
    }

    fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.for_each_child(|child| child.walk(visit));
    }

    fn for_each_child<'a>(&'a self, mut visit: impl FnMut(&'a Self)) {
        use std::slice::from_ref;
        let children: &[Self] = match self {
            Self::Constant(_) | Self::Variable { .. } | Self::Parameter { .. } => &[],
            Self::Pipeline | Self::Context(_) | Self::Current => &[],
            Self::Path(only, _) | Self::Not(only) | Self::Negate(only) | Self::Lambda(only) => from_ref(only),
            Self::Index(pair) | Self::In(pair) | Self::Logic(_, pair) => &pair[..],
            Self::Arithmetic(_, pair) | Self::Comparison(_, pair) => &pair[..],
            Self::Choice(triple) => &triple[..],
            Self::List(all) | Self::Template(all) | Self::Call(_, all) | Self::FilterCall(_, all) => all,
            Self::Object(members) => members.as_flattened(),
            Self::Query(base, segments) => {
                for selector in segments.iter().flat_map(|segment| &segment.selectors) {
                    match selector {
                        Selector::Key(only) | Selector::Filter(only) => visit(only),
                        Selector::Slice(bounds) => bounds.iter().for_each(&mut visit),
                        Selector::Wildcard => {}
                    }
                }
                from_ref(base)
            }
        };
        children.iter().for_each(visit);
    }
}
