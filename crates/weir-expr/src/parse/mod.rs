//! Text to [`Expr`]: a Pratt parser that reads characters directly, since templates and JSONPath
//! give the same character different meanings.

mod operand;
mod path;
mod scanner;

use std::ops::Range;

use weir_value::{Text, text};

pub(crate) use self::path::key_of;
pub use self::path::parse_path;
use self::scanner::Scanner;
use crate::syntax::{Arithmetic, Comparison, Expr, Logic, Node};

/// How tall the tree may grow: each bracket, call and operator in a row adds a level.
const NESTING_LIMIT: usize = 256;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SyntaxError {
    pub kind: SyntaxErrorKind,
    pub message: Text,
    /// What to write instead, or what the message leaves out.
    pub hint: Option<Text>,
    /// Bytes of the parsed text.
    pub at: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SyntaxErrorKind {
    Malformed,
    TooDeep,
    UnknownFunction,
    WrongArguments,
    UnknownContext,
}

impl SyntaxError {
    fn new(kind: SyntaxErrorKind, message: impl Into<Text>, at: Range<usize>) -> Box<Self> {
        Box::new(Self { kind, message: message.into(), hint: None, at })
    }

    fn hinting(mut self: Box<Self>, hint: Option<impl Into<Text>>) -> Box<Self> {
        self.hint = hint.map(Into::into);
        self
    }

    fn suggesting<'a>(self: Box<Self>, name: &str, known: impl IntoIterator<Item = &'a str>) -> Box<Self> {
        self.hinting(weir_value::nearest(name, known).map(|near| text!("did you mean `{near}`?")))
    }
}

type Parsed<T = Node> = Result<T, Box<SyntaxError>>;

impl Expr {
    /// Parses a bare expression, in which `${a}` means `(a)`.
    pub fn parse(text: &str) -> Result<Self, Vec<SyntaxError>> {
        Parser::new(text).finish(|parser| {
            let node = parser.expression()?;
            if parser.scanner.at_end() { Ok(node) } else { Err(parser.scanner.expected("an operator")) }
        })
    }

    /// Parses text with `${...}` in it. One that stands alone keeps its value's type.
    pub fn template(text: &str) -> Result<Self, Vec<SyntaxError>> {
        Parser::new(text).finish(Parser::template)
    }
}

struct Parser<'t> {
    scanner: Scanner<'t>,
    /// The parameters of the lambdas now open, innermost last.
    lambdas: Vec<Vec<&'t str>>,
    open_filters: usize,
    /// Levels above the node being parsed.
    depth: usize,
    /// The deepest level reached by the operand being parsed. An operator after it pushes it all down.
    reach: usize,
    /// Mistakes after which parsing can go on.
    mistakes: Vec<SyntaxError>,
}

#[derive(Clone, Copy)]
enum Operator {
    Arithmetic(Arithmetic),
    Comparison(Comparison),
    Logic(Logic),
    In,
}

/// Symbols with their binding power. A symbol stands before any that begins it.
const OPERATORS: [(&str, u8, Operator); 15] = [
    ("??", 1, Operator::Logic(Logic::Fallback)),
    ("||", 2, Operator::Logic(Logic::Or)),
    ("&&", 3, Operator::Logic(Logic::And)),
    ("==", 4, Operator::Comparison(Comparison::Equal)),
    ("!=", 4, Operator::Comparison(Comparison::Unequal)),
    ("<=", 5, Operator::Comparison(Comparison::AtMost)),
    (">=", 5, Operator::Comparison(Comparison::AtLeast)),
    ("<", 5, Operator::Comparison(Comparison::Less)),
    (">", 5, Operator::Comparison(Comparison::Greater)),
    ("in", 5, Operator::In),
    ("+", 6, Operator::Arithmetic(Arithmetic::Add)),
    ("-", 6, Operator::Arithmetic(Arithmetic::Subtract)),
    ("*", 7, Operator::Arithmetic(Arithmetic::Multiply)),
    ("/", 7, Operator::Arithmetic(Arithmetic::Divide)),
    ("%", 7, Operator::Arithmetic(Arithmetic::Remainder)),
];

impl<'t> Parser<'t> {
    fn new(text: &'t str) -> Self {
        let scanner = Scanner::new(text);
        Self { scanner, lambdas: Vec::new(), open_filters: 0, depth: 0, reach: 0, mistakes: Vec::new() }
    }

    fn finish(mut self, parse: impl FnOnce(&mut Self) -> Parsed) -> Result<Expr, Vec<SyntaxError>> {
        match parse(&mut self) {
            Ok(node) if self.mistakes.is_empty() => return Ok(Expr(node)),
            Ok(_) => {}
            Err(error) => self.mistakes.push(*error),
        }
        Err(self.mistakes)
    }

    fn template(&mut self) -> Parsed {
        let mut parts = Vec::new();
        let mut literal = Text::new();
        while let Some(before) = self.scanner.take_through("${") {
            if let Some(before_escape) = before.strip_suffix('$') {
                literal.extend([before_escape, "${"]);
                continue;
            }
            literal.push_str(before);
            if !literal.is_empty() {
                parts.push(Node::Constant(std::mem::take(&mut literal).into()));
            }
            parts.push(self.enclosed("}")?);
        }
        literal.push_str(self.scanner.rest());
        if !literal.is_empty() || parts.is_empty() {
            parts.push(Node::Constant(literal.into()));
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { Node::Template(parts) })
    }

    /// An expression and the bracket that closes it.
    fn enclosed(&mut self, close: &str) -> Parsed {
        let node = self.expression()?;
        self.scanner.expect(close).map(|()| node)
    }

    fn expression(&mut self) -> Parsed {
        self.nested(|parser| {
            let test = parser.operation(0)?;
            if !parser.scanner.eat("?") {
                return Ok(test);
            }
            parser.push_down()?;
            Ok(Node::Choice(Box::new([test, parser.enclosed(":")?, parser.expression()?])))
        })
    }

    /// An operand and the operators after it that bind tighter than `power`.
    fn operation(&mut self, power: u8) -> Parsed {
        let mut left = self.unary()?;
        while let Some(&(_, next_power, operator)) =
            OPERATORS.iter().find(|(symbol, next_power, _)| *next_power > power && self.scanner.eat(symbol))
        {
            self.push_down()?;
            let pair = Box::new([left, self.nested(|parser| parser.operation(next_power))?]);
            left = match operator {
                Operator::Arithmetic(operator) => Node::Arithmetic(operator, pair),
                Operator::Comparison(operator) => Node::Comparison(operator, pair),
                Operator::Logic(operator) => Node::Logic(operator, pair),
                Operator::In => Node::In(pair),
            };
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed {
        if self.scanner.eat("!") {
            return Ok(Node::Not(Box::new(self.nested(Self::unary)?)));
        }
        if self.scanner.eat("-") {
            return Ok(match self.nested(Self::unary)? {
                Node::Constant(weir_value::Value::Number(number)) => Node::Constant(number.negated().into()),
                operand => Node::Negate(Box::new(operand)),
            });
        }
        let start = self.scanner.next_position();
        let operand = self.operand()?;
        self.segments(operand, start)
    }

    /// Parses one level further down the tree.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let reach = std::mem::replace(&mut self.reach, self.depth);
        self.depth += 1;
        self.push_down()?;
        let parsed = parse(self)?;
        self.depth -= 1;
        self.reach = self.reach.max(reach);
        Ok(parsed)
    }

    /// Notes that what has been parsed at this level gets a new parent.
    fn push_down(&mut self) -> Parsed<()> {
        self.reach += 1;
        if self.reach <= NESTING_LIMIT {
            return Ok(());
        }
        let message = text!("the expression is nested deeper than the limit of {NESTING_LIMIT} levels");
        Err(SyntaxError::new(SyntaxErrorKind::TooDeep, message, self.scanner.next_token()))
    }

    /// Items between commas, through `close`. A last comma is allowed.
    fn separated<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.scanner.eat(close) {
            items.push(item(self)?);
            if !self.scanner.eat(",") && !self.scanner.sees(close) {
                return Err(self.scanner.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }
}
