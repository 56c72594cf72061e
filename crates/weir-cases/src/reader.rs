//! Checking the parts of a case, and turning its data into values.

use weir_engine::Program;
use weir_expr::{Bindings, Expr, SyntaxError};
use weir_model::{Code, Content, Entries, Name, Node, Report, Span};
use weir_value::{Duration, Object, Result, Time, Value, text};

use crate::steps::{Selection, Steps};

pub(crate) struct Reader<'r> {
    pub report: &'r mut Report,
    pub program: &'r Program,
    pub steps: &'r Steps,
    /// When the run starts.
    pub now: Time,
}

/// Data whose templates are filled in for each call.
#[derive(Debug, Clone)]
pub(crate) struct Formula {
    pub expr: Expr,
    pub span: Span,
}

impl Reader<'_> {
    pub(crate) fn template(&mut self, written: &Name) -> Expr {
        self.parsed(written, Expr::template(written))
    }

    pub(crate) fn expression(&mut self, written: &Name) -> Formula {
        Formula { expr: self.parsed(written, Expr::parse(written)), span: written.span }
    }

    fn parsed(&mut self, written: &Name, parsed: Result<Expr, Vec<SyntaxError>>) -> Expr {
        parsed.unwrap_or_else(|errors| {
            for SyntaxError { message, hint, at, .. } in errors {
                let span = self.report.source.span_within(written, at);
                self.report.add(Code::BadExpression, span, message).hint = hint;
            }
            Expr::constant(Value::Null)
        })
    }

    pub(crate) fn formula(&mut self, node: &Node) -> Formula {
        let expr = match &node.content {
            Content::Text(text) => self.template(&Name::new(text, node.span)),
            Content::List(items) => Expr::list(items.iter().map(|item| self.formula(item).expr)),
            Content::Mapping(entries) => self.object_formula(entries),
            _ => Expr::constant(node.to_value()),
        };
        Formula { expr, span: node.span }
    }

    pub(crate) fn object_formula(&mut self, entries: &[(Name, Node)]) -> Expr {
        Expr::object(entries.iter().map(|(name, node)| (name.value.clone(), self.formula(node).expr)))
    }

    /// Data whose templates have no names to read.
    pub(crate) fn value(&mut self, node: &Node) -> Value {
        match &node.content {
            Content::Text(text) => {
                let expr = self.template(&Name::new(text, node.span));
                self.constant(&expr, node.span)
            }
            Content::List(items) => Value::List(items.iter().map(|item| self.value(item)).collect()),
            Content::Mapping(entries) => self.object(entries).into(),
            _ => node.to_value(),
        }
    }

    pub(crate) fn object(&mut self, entries: &[(Name, Node)]) -> Object {
        entries.iter().map(|(name, node)| (&name.value, self.value(node))).collect()
    }

    pub(crate) fn constant(&mut self, expr: &Expr, span: Span) -> Value {
        if let Some((name, _)) = expr.variables().first() {
            self.report
                .add(Code::BadExpression, span, text!("nothing is called `{name}` here"))
                .hint("for the characters `${`, write `$${`; in a pattern, the value is called `it`");
        }
        let evaluated = expr.evaluate(&Bindings::new(Value::Null, self.now));
        self.checked(evaluated, span)
    }

    pub(crate) fn duration(&mut self, written: &weir_model::Duration) -> Duration {
        self.checked(Value::from(&written.0.value).to_duration(), written.0.span)
    }

    pub(crate) fn checked<T: Default>(&mut self, result: Result<T>, span: Span) -> T {
        result.unwrap_or_else(|fault| {
            self.report.add(Code::WrongValue, span, fault.message());
            T::default()
        })
    }

    pub(crate) fn steps_called(&mut self, name: &Name) -> Selection {
        let found = self.steps.called(name);
        if found.is_empty() {
            let message = text!("the flow has no step named `{name}`");
            self.report.add_unknown(Code::UnknownTarget, name, message, self.steps.names());
        }
        found
    }

    /// Reports each of `given` that is not `known`.
    pub(crate) fn check_names<T>(&mut self, given: &Entries<T>, known: &[&str], what: &str) {
        for (name, _) in given.iter().filter(|(name, _)| !known.contains(&name.as_str())) {
            self.report.add_unknown(Code::UnknownParameter, name, text!("{what} `{name}`"), known);
        }
    }
}
