//! XPath 1.0. A [`Path`] is parsed once, and becomes an [`XPath`] when its prefixes are given namespaces.

mod eval;
mod functions;
mod item;
mod number;
mod parse;
mod pattern;
mod syntax;

use std::ops::Range;
use std::sync::Arc;

use self::eval::Evaluator;
pub use self::item::Item;
pub use self::number::Number;
pub(crate) use self::pattern::Pattern;
use self::syntax::{Axis, Expr, Syntax, Test};
use crate::{Error, ErrorKind, Kind, Name, Node, Result, Text, namespace, text};

/// What a path may ask of the world outside it.
pub trait Host<'a> {
    fn variable(&self, name: &Name) -> Result<Item<'a>> {
        Err(Error::new(ErrorKind::Unset, text!("`${}` has no value", name.written())))
    }

    /// Calls a function that is not XPath's own.
    fn call(&self, name: &Name, _arguments: Vec<Item<'a>>, _context: Option<Node<'a>>) -> Result<Item<'a>> {
        Err(Error::path(text!("there is no function `{}`", name.written())))
    }

    /// As [`Spend`](crate::Spend).
    fn spend(&self, _work: u64) -> Result<()> {
        Ok(())
    }
}

/// A host with no variables, no functions and no deadline.
impl Host<'_> for () {}

/// A variable that a path reads, or a call that it leaves to the [`Host`].
#[derive(Debug, Clone)]
pub struct Reference {
    /// The namespace is empty until the path is bound.
    pub name: Name,
    /// All of it in the path's text, with the `$` or the brackets.
    pub span: Range<usize>,
    /// Where each argument of a call is.
    pub arguments: Vec<Range<usize>>,
}

#[derive(Debug, Clone)]
pub struct Path(Arc<Syntax>);

impl Path {
    /// Any function with a prefix is left to the host.
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_with(text, &[])
    }

    /// Also leaves to the host the `functions` without a prefix.
    pub fn parse_with(text: &str, functions: &[&str]) -> Result<Self> {
        parse::parse(text, functions).map(|syntax| Self(Arc::new(syntax)))
    }

    pub fn variables(&self) -> &[Reference] {
        &self.0.variables
    }

    /// A call comes after those in its arguments.
    pub fn calls(&self) -> &[Reference] {
        &self.0.calls
    }

    pub fn prefixes(&self) -> impl Iterator<Item = &Text> {
        self.0.prefixes.iter().map(|(prefix, _)| prefix)
    }

    /// A name without a prefix has no namespace, so `lookup` is never asked for the default one.
    pub fn bind(&self, lookup: impl Fn(&str) -> Option<Text>) -> Result<XPath> {
        let resolve = |(prefix, span): &(Text, Range<usize>)| match prefix.as_str() {
            "xml" => Ok(namespace::XML.into()),
            _ => lookup(prefix).ok_or_else(|| {
                Error::path(text!("the prefix `{prefix:.80}` is not declared")).spanning(span.clone())
            }),
        };
        Ok(XPath {
            namespaces: self.0.prefixes.iter().map(resolve).collect::<Result<_>>()?,
            path: self.clone(),
        })
    }
}

/// The context node, and its place among those being worked through.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Focus<'a> {
    pub node: Option<Node<'a>>,
    pub position: usize,
    pub size: usize,
}

impl<'a> Focus<'a> {
    pub(crate) fn on(node: impl Into<Option<Node<'a>>>) -> Self {
        Self { node: node.into(), position: 1, size: 1 }
    }
}

#[derive(Debug, Clone)]
pub struct XPath {
    path: Path,
    /// One for each prefix of the path.
    namespaces: Vec<Text>,
}

impl XPath {
    /// Parses `text`, and binds it to the prefixes that are in scope at `place`.
    pub fn at(text: &str, place: Node<'_>) -> Result<Self> {
        Path::parse(text)
            .and_then(|path| path.bind(|prefix| place.lookup(prefix)))
            .map_err(|error| error.at(place))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The name of a variable or a call, with its namespace.
    pub fn name_of(&self, reference: &Reference) -> Name {
        let position = self.path.prefixes().position(|prefix| *prefix == reference.name.prefix);
        Name { namespace: self.namespace(position).clone(), ..reference.name.clone() }
    }

    fn namespace(&self, prefix: Option<usize>) -> &Text {
        static NONE: Text = Text::new();
        prefix.map_or(&NONE, |position| &self.namespaces[position])
    }

    /// Without a `context`, whatever needs a context node fails.
    pub fn evaluate<'a>(&self, context: Option<Node<'a>>, host: &dyn Host<'a>) -> Result<Item<'a>> {
        self.evaluate_at(Focus::on(context), host)
    }

    pub(crate) fn evaluate_at<'a>(&self, focus: Focus<'a>, host: &dyn Host<'a>) -> Result<Item<'a>> {
        Evaluator { xpath: self, host }.item(&self.path.0.expr, focus)
    }

    /// The nodes that the longest start of the path selects, and the names in the steps after it.
    pub(crate) fn missing<'a>(
        &self,
        context: Node<'a>,
        host: &dyn Host<'a>,
    ) -> Result<(Vec<Node<'a>>, Vec<Missing>)> {
        let refusal = || Error::new(ErrorKind::Selection, "only steps that are plain names can be created");
        let Expr::Path(start, steps) = &self.path.0.expr else { return Err(refusal()) };
        let evaluator = Evaluator { xpath: self, host };
        let mut nodes = evaluator.start(start, Focus::on(context))?;
        let mut missing: Vec<Missing> = Vec::new();
        for step in steps {
            if missing.is_empty() {
                let found = evaluator.step(step, &nodes)?;
                if !found.is_empty() {
                    nodes = found;
                    continue;
                }
            }
            let follows_attribute = matches!(missing.last(), Some((Kind::Attribute, _)));
            let (Axis::Child | Axis::Attribute, Test::Name(prefix, local), [], false) =
                (step.axis, &step.test, &step.predicates[..], follows_attribute)
            else {
                return Err(refusal());
            };
            let written = prefix.map(|position| self.path.0.prefixes[position].0.clone()).unwrap_or_default();
            let name = Name::new(self.namespace(*prefix).clone(), local.clone()).with_prefix(written);
            missing.push((step.axis.principal(), name));
        }
        Ok((nodes, missing))
    }
}

type Missing = (Kind, Name);
