//! The functions of XPath 1.0, and four from 2.0 that paths in the wild often use.

use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::syntax::Operator;
use super::{Focus, Item, Number};
use crate::{Error, ErrorKind, Node, Result, Text, collapse, limits, namespace, text, words};

#[derive(Debug)]
pub(super) struct Function {
    pub name: &'static str,
    arity: RangeInclusive<usize>,
    pub gives_number: bool,
    pub body: Body,
}

type Body = for<'a> fn(&Call<'a>) -> Result<Item<'a>>;

pub(super) struct Call<'a> {
    pub arguments: Vec<Item<'a>>,
    pub focus: Focus<'a>,
}

const fn plain(name: &'static str, arity: RangeInclusive<usize>, body: Body) -> Function {
    Function { name, arity, gives_number: false, body }
}

const fn numeric(name: &'static str, arity: RangeInclusive<usize>, body: Body) -> Function {
    Function { name, arity, gives_number: true, body }
}

static FUNCTIONS: &[Function] = &[
    numeric("last", 0..=0, |call| call.focus.node().and_then(|_| number(call.focus.size))),
    numeric("position", 0..=0, |call| call.focus.node().and_then(|_| number(call.focus.position))),
    numeric("count", 1..=1, |call| number(call.nodes()?.len())),
    plain("id", 1..=1, by_id),
    plain("local-name", 0..=1, |call| call.naming(|node| node.local().into())),
    plain("namespace-uri", 0..=1, |call| call.naming(|node| node.name().namespace.clone())),
    plain("name", 0..=1, |call| {
        call.naming(
            |node| if node.name().prefix.is_empty() { node.local().into() } else { node.name().written() },
        )
    }),
    plain("string", 0..=1, |call| string(call.subject()?)),
    plain("concat", 2..=usize::MAX, |call| {
        let mut joined = Text::new();
        for part in call.arguments.iter().map(Item::to_text) {
            limits::check_text(joined.len() + part.len())?;
            joined.push_str(&part);
        }
        string(joined)
    }),
    plain("starts-with", 2..=2, |call| Ok(Item::Bool(call.text(0).starts_with(&*call.text(1))))),
    plain("ends-with", 2..=2, |call| Ok(Item::Bool(call.text(0).ends_with(&*call.text(1))))),
    plain("contains", 2..=2, |call| Ok(Item::Bool(call.text(0).contains(&*call.text(1))))),
    plain("substring-before", 2..=2, |call| {
        string(call.text(0).split_once(&*call.text(1)).unwrap_or_default().0)
    }),
    plain("substring-after", 2..=2, |call| {
        string(call.text(0).split_once(&*call.text(1)).unwrap_or_default().1)
    }),
    plain("substring", 2..=3, |call| {
        let rounded = |position| round(call.number(position).to_f64());
        let first = rounded(1);
        let end = if call.arguments.len() == 3 { first + rounded(2) } else { f64::INFINITY };
        let text = call.text(0);
        let kept = text.chars().zip(1u32..).filter(|&(_, at)| (first..end).contains(&f64::from(at)));
        string(kept.map(|(c, _)| c).collect::<Text>())
    }),
    numeric("string-length", 0..=1, |call| number(call.subject()?.chars().count())),
    plain("normalize-space", 0..=1, |call| string(collapse(&call.subject()?))),
    plain("translate", 3..=3, |call| {
        let (from, to) = (call.text(1), call.text(2));
        let (mut replacements, mut to) = (HashMap::default(), to.chars());
        for c in from.chars() {
            replacements.entry(c).or_insert(to.next());
        }
        let replace = |c| replacements.get(&c).copied().unwrap_or(Some(c));
        string(call.text(0).chars().filter_map(replace).collect::<Text>())
    }),
    plain("upper-case", 1..=1, |call| string(call.text(0).to_uppercase())),
    plain("lower-case", 1..=1, |call| string(call.text(0).as_str().to_lowercase())),
    plain("boolean", 1..=1, |call| Ok(Item::Bool(call.arguments[0].to_bool()))),
    plain("not", 1..=1, |call| Ok(Item::Bool(!call.arguments[0].to_bool()))),
    plain("true", 0..=0, |_| Ok(Item::Bool(true))),
    plain("false", 0..=0, |_| Ok(Item::Bool(false))),
    plain("lang", 1..=1, |call| {
        let language =
            call.focus.node()?.lineage().find_map(|node| node.attribute_in(namespace::XML, "lang"));
        let with_dash = |language: &str| format!("{}-", language.to_ascii_lowercase());
        Ok(Item::Bool(
            language.is_some_and(|language| with_dash(language).starts_with(&with_dash(&call.text(0)))),
        ))
    }),
    numeric("number", 0..=1, |call| match call.arguments.first() {
        Some(argument) => number(argument.to_number()),
        None => number(Number::parse(&call.subject()?)),
    }),
    numeric("sum", 1..=1, |call| {
        call.nodes()?;
        number(call.arguments[0].numbers().fold(Number::Whole(0), |sum, next| sum.apply(Operator::Add, next)))
    }),
    numeric("floor", 1..=1, |call| number(call.number(0).rounded(f64::floor))),
    numeric("ceiling", 1..=1, |call| number(call.number(0).rounded(f64::ceil))),
    numeric("round", 1..=1, |call| number(call.number(0).rounded(round))),
    numeric("abs", 1..=1, |call| match call.number(0) {
        negative if negative.to_f64().is_sign_negative() => number(negative.negated()),
        other => number(other),
    }),
];

pub(super) fn find(name: &str, arguments: usize) -> Result<&'static Function> {
    let Some(function) = FUNCTIONS.iter().find(|function| function.name == name) else {
        return Err(Error::new(
            ErrorKind::Unsupported,
            text!("the XPath function `{name:.80}` is not supported"),
        ));
    };
    let wanted = match (*function.arity.start(), *function.arity.end()) {
        _ if function.arity.contains(&arguments) => return Ok(function),
        (1, 1) => "1 argument".into(),
        (least, usize::MAX) => text!("{least} or more arguments"),
        (least, most) if least == most => text!("{least} arguments"),
        (least, most) => text!("{least} or {most} arguments"),
    };
    Err(Error::path(text!("the XPath function `{name}` takes {wanted}, not {arguments}")))
}

impl<'a> Call<'a> {
    fn text(&self, position: usize) -> Text {
        self.arguments[position].to_text()
    }

    fn number(&self, position: usize) -> Number {
        self.arguments[position].to_number()
    }

    /// The text of the argument, or else of the context node.
    fn subject(&self) -> Result<Text> {
        if self.arguments.is_empty() { self.focus.node().map(Node::text) } else { Ok(self.text(0)) }
    }

    fn nodes(&self) -> Result<&[Node<'a>]> {
        match &self.arguments[0] {
            Item::Nodes(nodes) => Ok(nodes),
            other => other.clone().into_nodes().map(|_| &[][..]),
        }
    }

    fn naming(&self, name: fn(Node<'_>) -> Text) -> Result<Item<'a>> {
        let node =
            if self.arguments.is_empty() { Some(self.focus.node()?) } else { self.nodes()?.first().copied() };
        string(node.map(name).unwrap_or_default())
    }
}

fn string<'a>(text: impl Into<Text>) -> Result<Item<'a>> {
    Ok(Item::Text(text.into()))
}

fn number<'a>(number: impl Into<Number>) -> Result<Item<'a>> {
    Ok(Item::Number(number.into()))
}

/// A half goes up, also below zero.
fn round(number: f64) -> f64 {
    let floor = number.floor();
    (if number - floor >= 0.5 { floor + 1.0 } else { floor }).copysign(number)
}

/// With no DTD, only `xml:id` makes an id.
fn by_id<'a>(call: &Call<'a>) -> Result<Item<'a>> {
    let wanted: Vec<Text> = call.arguments[0].texts().collect();
    let is_wanted = |id| wanted.iter().any(|list| words(list).any(|word| word == id));
    let all = call.focus.node()?.top().descendants();
    Ok(Item::Nodes(
        all.filter(|node| node.attribute_in(namespace::XML, "id").is_some_and(is_wanted)).collect(),
    ))
}
