//! What stands between operators: literals, names, calls and brackets.

use std::ops::Range;

use weir_value::{Text, Value, text};

use super::SyntaxErrorKind::{UnknownContext, UnknownFunction, WrongArguments};
use super::{Parsed, Parser, SyntaxError};
use crate::syntax::{FilterFunction, Node};
use crate::{Context, Function, functions};

const FILTER_FUNCTIONS: [(&str, usize, FilterFunction); 5] = [
    ("length", 1, FilterFunction::Length),
    ("count", 1, FilterFunction::Count),
    ("value", 1, FilterFunction::Value),
    ("match", 2, FilterFunction::Match),
    ("search", 2, FilterFunction::Search),
];

impl<'t> Parser<'t> {
    pub(super) fn operand(&mut self) -> Parsed {
        let start = self.scanner.next_position();
        if let Some(name) = self.scanner.name() {
            let at = start..self.scanner.position();
            return if self.scanner.eat("(") { self.call(name, at) } else { Ok(self.named(name, at)) };
        }
        if let Some(text) = self.scanner.quoted()? {
            return Ok(Node::Constant(text.into()));
        }
        match self.scanner.peek() {
            Some('0'..='9') => Ok(Node::Constant(self.scanner.number()?.into())),
            _ if self.scanner.eat("(") => self.enclosed(")"),
            _ if self.scanner.eat("${") => self.enclosed("}"),
            _ if self.scanner.eat("$$") => self.context(),
            _ if self.scanner.eat("$") => Ok(Node::Pipeline),
            _ if self.scanner.eat("[") => self.separated("]", Self::expression).map(Node::list),
            _ if self.scanner.eat("{") => self.separated("}", Self::member).map(Node::object),
            _ if self.open_filters > 0 && self.scanner.eat("@") => Ok(Node::Current),
            _ => Err(self.scanner.expected("a value")),
        }
    }

    fn named(&self, name: &str, at: Range<usize>) -> Node {
        let parameter = self.lambdas.iter().rev().enumerate().find_map(|(up, parameters)| {
            let position = parameters.iter().position(|parameter| *parameter == name)?;
            Some(Node::Parameter { name: name.into(), up, position })
        });
        match name {
            "null" => Node::NULL,
            "true" | "false" => Node::Constant((name == "true").into()),
            _ => parameter.unwrap_or_else(|| Node::Variable { name: name.into(), path: Vec::new(), at }),
        }
    }

    /// `name: value`, `'name': value`, `[computed]: value`, or `name` alone for `name: name`.
    fn member(&mut self) -> Parsed<[Node; 2]> {
        let at = self.scanner.next_token();
        let key = if let Some(name) = self.scanner.name() {
            if !self.scanner.sees(":") {
                return Ok([Node::Constant(name.into()), self.named(name, at)]);
            }
            Node::Constant(name.into())
        } else if let Some(name) = self.scanner.quoted()? {
            Node::Constant(name.into())
        } else if self.scanner.eat("[") {
            self.enclosed("]")?
        } else {
            return Err(self.scanner.expected("a member's name"));
        };
        self.scanner.expect(":")?;
        Ok([key, self.expression()?])
    }

    /// What follows `$$`.
    fn context(&mut self) -> Parsed {
        let Some((name, at)) = self.dotted_name() else {
            let member = |part: Context| [Node::Constant(part.name().into()), Node::Context(part)];
            return Ok(Node::Object(Context::ALL.map(member).into()));
        };
        let Some(part) = Context::ALL.into_iter().find(|part| part.name() == name) else {
            self.unknown_context("$$", name, at, &Context::ALL.map(Context::name));
            return Ok(Node::NULL);
        };
        let before_member = self.scanner;
        if let Some(members) = part.members()
            && let Some((member, at)) = self.dotted_name()
            && !members.contains(&member)
        {
            self.unknown_context(&format!("$$.{name}"), member, at, members);
        }
        self.scanner = before_member;
        Ok(Node::Context(part))
    }

    fn dotted_name(&mut self) -> Option<(&'t str, Range<usize>)> {
        let mut ahead = self.scanner;
        let at = ahead.eat(".").then(|| ahead.next_token())?;
        let name = ahead.name()?;
        self.scanner = ahead;
        Some((name, at))
    }

    fn unknown_context(&mut self, owner: &str, name: &str, at: Range<usize>, known: &[&str]) {
        let error = SyntaxError::new(UnknownContext, text!("`{owner}` has no member `{name}`"), at);
        let mut error = error.suggesting(name, known.iter().copied());
        error.hint.get_or_insert_with(|| text!("it has {}", known.join(", ")));
        self.mistakes.push(*error);
    }

    fn call(&mut self, name: &str, at: Range<usize>) -> Parsed {
        let arguments = self.separated(")", Self::argument)?;
        let (parameters, arguments): (Vec<_>, Vec<_>) = arguments.into_iter().unzip();
        if self.open_filters > 0
            && parameters.iter().all(Option::is_none)
            && let Some(&(.., function)) =
                FILTER_FUNCTIONS.iter().find(|&&(known, arity, _)| known == name && arity == arguments.len())
        {
            return Ok(Node::FilterCall(function, arguments));
        }
        let mistake = match functions::find(name) {
            Some(function) => match check_arguments(function, &parameters) {
                Ok(()) => match functions::check_constants(function, &arguments) {
                    Ok(()) => return Ok(Node::Call(function, hold_back_variables(function, arguments))),
                    Err(message) => SyntaxError::new(WrongArguments, message, at),
                },
                Err(message) => SyntaxError::new(WrongArguments, message, at)
                    .hinting(Some(text!("write `{}`", function.signature))),
            },
            None => SyntaxError::new(UnknownFunction, text!("no function named `{name}`"), at)
                .suggesting(name, functions::all().map(Function::name)),
        };
        self.mistakes.push(*mistake);
        Ok(Node::NULL)
    }

    /// An argument, after the number of its parameters if it is a lambda.
    fn argument(&mut self) -> Parsed<(Option<usize>, Node)> {
        let Some(parameters) = self.lambda_parameters() else { return Ok((None, self.expression()?)) };
        let count = parameters.len();
        self.lambdas.push(parameters);
        let body = self.nested(Self::expression)?;
        self.lambdas.pop();
        Ok((Some(count), Node::Lambda(Box::new(body))))
    }

    /// Takes `x =>` or `(x, y) =>`, or nothing.
    fn lambda_parameters(&mut self) -> Option<Vec<&'t str>> {
        let mut ahead = self.scanner;
        let bracketed = ahead.eat("(");
        let mut parameters = vec![ahead.name()?];
        while bracketed && ahead.eat(",") {
            parameters.push(ahead.name()?);
        }
        ((!bracketed || ahead.eat(")")) && ahead.eat("=>")).then(|| {
            self.scanner = ahead;
            parameters
        })
    }
}

/// `given` has an entry for each argument: the number of its parameters, if it is a lambda.
fn check_arguments(function: &Function, given: &[Option<usize>]) -> Result<(), Text> {
    let name = function.name();
    if let Some(missing) = function.parameters().skip(given.len()).find(|parameter| !parameter.optional) {
        return Err(text!("`{name}` needs its argument `{}`", missing.name));
    }
    for (position, given) in given.iter().enumerate() {
        let Some(parameter) = function.parameter(position) else {
            return Err(text!("`{name}` takes no argument {}", position + 1));
        };
        let problem = match (parameter.lambda_parameters, *given) {
            (Some(_), None) => "must be a lambda, such as `x => x.id`",
            (None, Some(_)) => "cannot be a lambda",
            (Some(most), Some(count)) if count > most => "has too many parameters",
            _ => continue,
        };
        return Err(text!("argument {} of `{name}` {problem}", position + 1));
    }
    Ok(())
}

/// The option `variables` of an XPath is left for its function to work out, as a lambda is.
fn hold_back_variables(function: &Function, mut arguments: Vec<Node>) -> Vec<Node> {
    if function.parameters().any(|parameter| parameter.name == "xpath")
        && let Some(Node::Object(options)) = arguments.get_mut(function.parameters().count() - 1)
        && let Some([_, variables @ Node::Object(_)]) = options
            .iter_mut()
            .rfind(|[name, _]| name.as_constant().and_then(Value::as_str) == Some("variables"))
    {
        *variables = Node::Lambda(Box::new(std::mem::replace(variables, Node::NULL)));
    }
    arguments
}
