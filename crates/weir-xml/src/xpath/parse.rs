//! From the text of a path to its syntax.

use std::ops::Range;

use super::syntax::{Axis, Expr, Operator, Start, Step, Syntax, Test};
use super::{Number, Reference, functions};
use crate::name::{continues_name, starts_name};
use crate::{Error, Kind, Name, Result, Text, deeper, is_space, limits, text};

/// From the loosest to the tightest. A spelling comes before any that it starts with.
const LEVELS: [&[(&str, Operator)]; 6] = [
    &[("or", Operator::Or)],
    &[("and", Operator::And)],
    &[("=", Operator::Equal), ("!=", Operator::NotEqual)],
    &[
        ("<=", Operator::LessOrEqual),
        ("<", Operator::Less),
        (">=", Operator::GreaterOrEqual),
        (">", Operator::Greater),
    ],
    &[("+", Operator::Add), ("-", Operator::Subtract)],
    &[("*", Operator::Multiply), ("div", Operator::Divide), ("mod", Operator::Modulo)],
];

const NODE_TYPES: [&str; 4] = ["node", "text", "comment", "processing-instruction"];

pub(super) fn parse(source: &str, host_functions: &[&str]) -> Result<Syntax> {
    if source.len() > limits::PATH_BYTES {
        return Err(Error::too_large(text!("a path is over the limit of {} KiB", limits::PATH_BYTES >> 10)));
    }
    let syntax = Syntax { expr: Expr::Union(Vec::new()), prefixes: vec![], variables: vec![], calls: vec![] };
    let mut parser = Parser { source, host_functions, at: 0, token_end: 0, depth: 0, syntax };
    parser.advance(0);
    let expr = parser.expr()?;
    match parser.rest() {
        "" => Ok(Syntax { expr, ..parser.syntax }),
        _ => Err(parser.expected("an operator or the end")),
    }
}

struct Parser<'s> {
    source: &'s str,
    host_functions: &'s [&'s str],
    /// Always past any white space.
    at: usize,
    token_end: usize,
    depth: usize,
    syntax: Syntax,
}

/// The name without a prefix that `text` starts with, which may be empty.
fn word(text: &str) -> &str {
    let end = text.find(|c| !continues_name(c)).unwrap_or(text.len());
    if text.starts_with(starts_name) { &text[..end] } else { "" }
}

impl<'s> Parser<'s> {
    fn rest(&self) -> &'s str {
        &self.source[self.at..]
    }

    fn advance(&mut self, bytes: usize) {
        self.token_end = self.at + bytes;
        self.at = self.source.len() - self.source[self.token_end..].trim_start_matches(is_space).len();
    }

    fn take(&mut self, token: &str) -> bool {
        let is_there = match word(token) {
            "" => self.rest().starts_with(token),
            _ => word(self.rest()) == token,
        };
        if is_there {
            self.advance(token.len());
        }
        is_there
    }

    fn require(&mut self, token: &str) -> Result<()> {
        if self.take(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn expected(&self, wanted: &str) -> Error {
        let found = match self.rest() {
            "" => "ends".into(),
            rest => text!("has `{rest:.20}`"),
        };
        let end = self.source.ceil_char_boundary(self.at + 1);
        Error::path(text!("the path `{:.80}` needs {wanted} where it {found}", self.source))
            .spanning(self.at..end)
    }

    /// The prefix and the local part of the name that comes next, and the text after it.
    fn peek_name(&self) -> (&'s str, &'s str, &'s str) {
        let first = word(self.rest());
        let after = &self.rest()[first.len()..];
        match after.strip_prefix(':').map(word) {
            Some(local) if !local.is_empty() && !first.is_empty() => {
                (first, local, &after[local.len() + 1..])
            }
            _ => ("", first, after),
        }
    }

    fn name(&mut self) -> Result<(Option<usize>, Name)> {
        let (prefix, local, after) = self.peek_name();
        if local.is_empty() {
            return Err(self.expected("a name or a value"));
        }
        let position = (!prefix.is_empty()).then(|| self.prefix(prefix));
        self.advance(self.rest().len() - after.len());
        Ok((position, Name::new("", local).with_prefix(prefix)))
    }

    fn prefix(&mut self, prefix: &str) -> usize {
        let prefixes = &mut self.syntax.prefixes;
        prefixes.iter().position(|(known, _)| known == prefix).unwrap_or_else(|| {
            prefixes.push((prefix.into(), self.at..self.at + prefix.len()));
            prefixes.len() - 1
        })
    }

    fn expr(&mut self) -> Result<Expr> {
        self.depth += 1;
        if self.depth > limits::PATH_DEPTH {
            return Err(Error::too_large(text!(
                "a path nests over the limit of {} levels",
                limits::PATH_DEPTH
            )));
        }
        let expr = deeper(|| self.level(0));
        self.depth -= 1;
        expr
    }

    fn level(&mut self, level: usize) -> Result<Expr> {
        let Some(operators) = LEVELS.get(level) else { return self.signed() };
        let first = self.level(level + 1)?;
        let mut rest = Vec::new();
        while let Some(&(_, operator)) = operators.iter().find(|(spelling, _)| self.take(spelling)) {
            rest.push((operator, self.level(level + 1)?));
        }
        Ok(if rest.is_empty() { first } else { Expr::Chain(first.into(), rest) })
    }

    fn signed(&mut self) -> Result<Expr> {
        let signs = std::iter::from_fn(|| self.take("-").then_some(())).count();
        let mut parts = vec![self.path()?];
        while self.take("|") {
            parts.push(self.path()?);
        }
        let operand = if parts.len() == 1 { parts.remove(0) } else { Expr::Union(parts) };
        Ok(match signs {
            0 => operand,
            _ if signs % 2 == 1 => Expr::Negate(operand.into()),
            _ => Expr::Negate(Expr::Negate(operand.into()).into()),
        })
    }

    fn path(&mut self) -> Result<Expr> {
        let mut steps = Vec::new();
        let start = match self.primary()? {
            Some(primary) => match self.predicates()? {
                none if none.is_empty() && !self.rest().starts_with('/') => return Ok(primary),
                predicates => Start::Filter(primary.into(), predicates),
            },
            None => match self.rest().strip_prefix('/') {
                Some(after) => {
                    let starts_step = |c| starts_name(c) || matches!(c, '/' | '.' | '@' | '*');
                    if !after.trim_start_matches(is_space).starts_with(starts_step) {
                        self.advance(1);
                        return Ok(Expr::Path(Start::Document, steps));
                    }
                    Start::Document
                }
                None => {
                    steps.push(self.step()?);
                    Start::Context
                }
            },
        };
        loop {
            if self.take("//") {
                steps.push(Step::any(Axis::DescendantOrSelf));
            } else if !self.take("/") {
                return Ok(Expr::Path(start, steps));
            }
            steps.push(self.step()?);
        }
    }

    fn primary(&mut self) -> Result<Option<Expr>> {
        let (start, rest) = (self.at, self.rest());
        let (prefix, local, after) = self.peek_name();
        let is_call = !local.is_empty() && after.trim_start_matches(is_space).starts_with('(');
        Ok(Some(if self.take("$") {
            let name = self.name()?.1;
            self.syntax.variables.push(Reference {
                name,
                span: start..self.token_end,
                arguments: Vec::new(),
            });
            Expr::Variable(self.syntax.variables.len() - 1)
        } else if self.take("(") {
            let inner = self.expr()?;
            self.require(")").map(|()| inner)?
        } else if rest.starts_with(['"', '\'']) {
            Expr::Text(self.literal()?)
        } else if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) {
            let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
            let whole = digits(rest);
            let length =
                rest[whole..].strip_prefix('.').map_or(whole, |fraction| whole + 1 + digits(fraction));
            self.advance(length);
            Expr::Number(Number::parse(&rest[..length]))
        } else if is_call && !(prefix.is_empty() && NODE_TYPES.contains(&local)) {
            self.call()?
        } else {
            return Ok(None);
        }))
    }

    fn literal(&mut self) -> Result<Text> {
        let (quote, rest) = self.rest().split_at(1);
        let (content, _) =
            rest.split_once(quote).ok_or_else(|| self.expected("a closing quote for the text"))?;
        self.advance(content.len() + 2);
        Ok(content.into())
    }

    fn call(&mut self) -> Result<Expr> {
        let start = self.at;
        let name = self.name()?.1;
        self.require("(")?;
        let (mut arguments, mut spans) = (Vec::new(), Vec::<Range<usize>>::new());
        while !self.take(")") {
            if !arguments.is_empty() && !self.take(",") {
                return Err(self.expected("`,` or `)`"));
            }
            let from = self.at;
            arguments.push(self.expr()?);
            spans.push(from..self.token_end);
        }
        let span = start..self.token_end;
        if !name.prefix.is_empty() || self.host_functions.contains(&name.local.as_str()) {
            self.syntax.calls.push(Reference { name, span, arguments: spans });
            return Ok(Expr::HostCall(self.syntax.calls.len() - 1, arguments));
        }
        let function = functions::find(&name.local, arguments.len()).map_err(|error| error.spanning(span))?;
        Ok(Expr::Call(function, arguments))
    }

    fn step(&mut self) -> Result<Step> {
        if self.take("..") {
            return Ok(Step::any(Axis::Parent));
        } else if self.take(".") {
            return Ok(Step::any(Axis::Itself));
        }
        let first = word(self.rest());
        let axis = if self.take("@") {
            Axis::Attribute
        } else if self.rest()[first.len()..].trim_start_matches(is_space).starts_with("::") {
            let named = Axis::NAMES.iter().find(|(name, _)| self.take(name));
            let &(_, axis) = named.ok_or_else(|| self.expected("an axis"))?;
            self.require("::").map(|()| axis)?
        } else {
            Axis::Child
        };
        let (test, predicates) = (self.test()?, self.predicates()?);
        Ok(Step { axis, test, counts: predicates.iter().any(Expr::counts), predicates })
    }

    fn test(&mut self) -> Result<Test> {
        if self.take("*") {
            return Ok(Test::AnyName);
        }
        let first = word(self.rest());
        if !first.is_empty() && self.rest()[first.len()..].starts_with(":*") {
            let prefix = self.prefix(first);
            self.advance(first.len() + 2);
            return Ok(Test::AnyNameIn(prefix));
        }
        let (prefix, name) = self.name()?;
        if prefix.is_some() || !NODE_TYPES.contains(&first) || !self.take("(") {
            return Ok(Test::Name(prefix, name.local));
        }
        let test = match first {
            "node" => Test::Node,
            "text" => Test::Kind(Kind::Text),
            "comment" => Test::Kind(Kind::Comment),
            _ if self.rest().starts_with(['"', '\'']) => Test::Instruction(self.literal()?),
            _ => Test::Kind(Kind::Instruction),
        };
        self.require(")").map(|()| test)
    }

    fn predicates(&mut self) -> Result<Vec<Expr>> {
        let mut predicates = Vec::new();
        while self.take("[") {
            predicates.push(self.expr()?);
            self.require("]")?;
        }
        Ok(predicates)
    }
}
