//! The conditions of a branch.
//!
//! Circuit compares as Weir does, except that null is not `''` and that only numbers have an order. A
//! comparison gets a guard where one of those could matter, and otherwise stays as it was written.

use weir_model::{Code, Expression, Name, Report};
use weir_value::{Number, Text, Value, text};

use super::context::Lookup;
use super::path::{Cursor, Parsed};
use crate::write;

const NESTING_LIMIT: usize = 64;
/// Each stands before any that begins it.
const COMPARISONS: [&str; 6] = ["==", "!=", "<=", ">=", "<", ">"];

pub(super) fn translate(written: &Name, lookup: Lookup<'_>, report: &mut Report) -> Option<Expression> {
    let test = Cursor::read_all(written, "condition", report, |cursor, report| {
        let test = Parser { cursor, lookup, written, report, depth: 0 }.any_of()?;
        match cursor.peek() {
            None => Ok(test),
            Some(_) => Err(cursor.expected("`&&`, `||` or a comparison such as `==`")),
        }
    });
    test.map(|test| Expression(Name::new(test.text, written.span)))
}

/// How tightly the outermost operator of an expression binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Or,
    And,
    Comparison,
    Operand,
}

/// An expression that gives true or false.
struct Test {
    text: Text,
    binding: Binding,
}

impl Test {
    fn new(binding: Binding, text: Text) -> Self {
        Self { text, binding }
    }

    /// As a part of an expression that binds so.
    fn within(&self, binding: Binding) -> Text {
        if self.binding < binding { text!("({})", self.text) } else { self.text.clone() }
    }

    fn negated(&self) -> Self {
        Self::new(Binding::Operand, text!("!{}", self.within(Binding::Operand)))
    }
}

enum Operand {
    Path(Text),
    Constant(Value),
    Test(Test),
}

impl Operand {
    fn text(&self) -> Text {
        match self {
            Self::Path(path) => path.clone(),
            Self::Constant(value) => write::literal(value),
            Self::Test(test) => test.within(Binding::Operand),
        }
    }

    /// Whether it may be null or `''`.
    fn may_be_blank(&self) -> bool {
        match self {
            Self::Path(_) => true,
            Self::Constant(value) => value.equals(&Value::Null),
            Self::Test(_) => false,
        }
    }

    fn may_be_text(&self) -> bool {
        matches!(self, Self::Path(_) | Self::Constant(Value::Text(_)))
    }
}

struct Parser<'p, 't> {
    cursor: &'p mut Cursor<'t>,
    lookup: Lookup<'p>,
    written: &'p Name,
    report: &'p mut Report,
    depth: usize,
}

impl Parser<'_, '_> {
    fn any_of(&mut self) -> Parsed<Test> {
        self.joined("||", Binding::Or, |parser| parser.joined("&&", Binding::And, Self::comparison))
    }

    fn joined(
        &mut self,
        symbol: &str,
        binding: Binding,
        part: fn(&mut Self) -> Parsed<Test>,
    ) -> Parsed<Test> {
        let mut test = part(self)?;
        while self.eat(symbol) {
            // Taking the text over, instead of copying it, keeps a long chain linear.
            let mut text = if test.binding < binding { test.within(binding) } else { test.text };
            text.extend([" ", symbol, " ", &part(self)?.within(binding)]);
            test = Test::new(binding, text);
        }
        Ok(test)
    }

    fn comparison(&mut self) -> Parsed<Test> {
        let left = self.operand()?;
        let Some(symbol) = COMPARISONS.into_iter().find(|symbol| self.eat(symbol)) else {
            return self.alone(left);
        };
        let right = self.operand()?;
        let is_word =
            |side: &Operand| matches!(side, Operand::Constant(value) if value.to_number().is_none());
        if !matches!(symbol, "==" | "!=") && (is_word(&left) || is_word(&right)) {
            let message = text!("this `{symbol}` is never true: only numbers have an order");
            self.report.add(Code::Suspicious, self.written.span, message);
        }
        Ok(compare(&left, symbol, &right))
    }

    /// An operand where a test is due.
    fn alone(&self, operand: Operand) -> Parsed<Test> {
        match operand {
            Operand::Test(test) => Ok(test),
            Operand::Path(path) => Ok(Test::new(Binding::Comparison, text!("{path} == true"))),
            Operand::Constant(Value::Bool(flag)) => Ok(Test::new(Binding::Operand, text!("{flag}"))),
            Operand::Constant(_) => Err(self.cursor.expected("a comparison such as `==`")),
        }
    }

    fn operand(&mut self) -> Parsed<Operand> {
        match self.cursor.peek() {
            Some('$') => {
                let path = self.cursor.path(self.written.span)?;
                Ok(Operand::Path(self.lookup.expression(&path, self.report)))
            }
            Some('\'' | '"') => Ok(Operand::Constant(self.cursor.quoted()?.into())),
            Some('!' | '(') if self.depth == NESTING_LIMIT => {
                Err(self.cursor.mistake(text!("it is nested deeper than {NESTING_LIMIT} levels")))
            }
            Some('!' | '(') => {
                self.depth += 1;
                let test = self.nested()?;
                self.depth -= 1;
                Ok(Operand::Test(test))
            }
            _ => self.constant().map(Operand::Constant),
        }
    }

    fn nested(&mut self) -> Parsed<Test> {
        if self.eat("!") {
            let operand = self.operand()?;
            return Ok(self.alone(operand)?.negated());
        }
        self.eat("(");
        let test = self.any_of()?;
        if self.eat(")") { Ok(test) } else { Err(self.cursor.expected("`)`")) }
    }

    fn constant(&mut self) -> Parsed<Value> {
        let start = self.cursor.position();
        match self.cursor.word("") {
            "null" => Ok(Value::Null),
            flag @ ("true" | "false") => Ok((flag == "true").into()),
            word => word.parse::<Number>().map(Value::from).map_err(|_| {
                self.cursor.mistake_since(start, "expected a path, a number, true, false or text in quotes")
            }),
        }
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.cursor.peek().is_some() && self.cursor.eat(symbol)
    }
}

fn compare(left: &Operand, symbol: &str, right: &Operand) -> Test {
    let (a, b) = (left.text(), right.text());
    let plain = text!("{a} {symbol} {b}");
    let is_null = |side: &Operand| matches!(side, Operand::Constant(Value::Null));
    match symbol {
        "==" | "!=" if !(left.may_be_blank() && right.may_be_blank()) => {
            Test::new(Binding::Comparison, plain)
        }
        "==" | "!=" if is_null(left) || is_null(right) => Test::new(
            Binding::Comparison,
            text!("type({}) {symbol} 'null'", if is_null(left) { b } else { a }),
        ),
        "==" | "!=" => {
            let agree = match (left, right) {
                (Operand::Path(_), Operand::Path(_)) => {
                    text!("(type({a}) == 'null') {symbol} (type({b}) == 'null')")
                }
                (Operand::Path(path), _) | (_, Operand::Path(path)) => {
                    text!("type({path}) {symbol} 'string'")
                }
                _ => return Test::new(Binding::Comparison, plain),
            };
            match symbol {
                "==" => Test::new(Binding::And, text!("{plain} && {agree}")),
                _ => Test::new(Binding::Or, text!("{plain} || {agree}")),
            }
        }
        _ if left.may_be_text() && right.may_be_text() => {
            Test::new(Binding::And, text!("{plain} && 'number' in [type({a}), type({b})]"))
        }
        _ => Test::new(Binding::Comparison, plain),
    }
}
