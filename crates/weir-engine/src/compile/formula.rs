//! The computed parts of a step: expressions, data with templates in it, and paths to write to.

use weir_expr::{Context, Expr, SyntaxError, SyntaxErrorKind};
use weir_model::{Code, Content, Entries, Expression, Name, Node, Span, Type};
use weir_value::{Duration, Fault, Key, Result, Text, Time, Value, text};

use super::Compiler;

/// An expression with its place in the file.
#[derive(Debug, Clone)]
pub(crate) struct Formula {
    pub expr: Expr,
    pub span: Span,
}

/// Where a step writes.
#[derive(Debug, Clone)]
pub(crate) struct Target {
    pub path: Vec<Key>,
    pub span: Span,
}

impl Target {
    pub(crate) const PIPELINE: Self = Self { path: Vec::new(), span: Span::NOWHERE };

    /// The member of the pipeline that it is, or lies in.
    pub(crate) fn name(&self) -> Option<&Text> {
        if let Some(Key::Member(name)) = self.path.first() { Some(name) } else { None }
    }
}

/// A duration, a count or the like, checked when the flow is compiled unless it has to be computed.
#[derive(Debug, Clone)]
pub(crate) enum Setting<T> {
    Fixed(T),
    Computed(Formula),
}

pub(crate) trait Cast: Copy + Default {
    fn cast(value: &Value) -> Result<Self>;
}

impl Cast for Duration {
    fn cast(value: &Value) -> Result<Self> {
        value.to_duration()
    }
}

impl Cast for Time {
    fn cast(value: &Value) -> Result<Self> {
        value.to_time()
    }
}

impl Cast for i64 {
    fn cast(value: &Value) -> Result<Self> {
        let whole = value.to_number().and_then(|number| number.as_i64());
        whole.ok_or_else(|| Fault::expression(text!("expected a whole number, not {}", value.describe())))
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct AtLeastOne(pub usize);

impl Cast for AtLeastOne {
    fn cast(value: &Value) -> Result<Self> {
        let count = usize::try_from(i64::cast(value)?).ok().filter(|&count| count > 0);
        count.map(Self).ok_or_else(|| Fault::expression(text!("expected at least 1, not {value}")))
    }
}

impl Compiler<'_, '_> {
    pub(crate) fn expression(&mut self, Expression(written): &Expression) -> Formula {
        if written.contains("'${") {
            self.report
                .add(Code::Suspicious, written.span, "between quotes, `${...}` is plain text")
                .hint("leave the quotes out: `${name} == 'x'`");
        }
        self.parsed(written, Expr::parse(written))
    }

    /// An expression whose names are not those of the pipeline.
    pub(crate) fn detached_expression(&mut self, Expression(written): &Expression) -> Formula {
        Formula { expr: self.checked(written, Expr::parse(written)), span: written.span }
    }

    /// Names with their values, such as a step's `input`.
    pub(crate) fn members(&mut self, members: &Entries<Node>) -> Vec<(Text, Formula)> {
        members.iter().map(|(name, value)| (name.value.clone(), self.data(value))).collect()
    }

    pub(crate) fn template(&mut self, written: &Name) -> Formula {
        self.parsed(written, Expr::template(written))
    }

    /// A template that is pointless unless it computes something.
    pub(crate) fn computed_template(&mut self, written: &Name) -> Formula {
        if !written.contains("${") {
            self.report
                .add(Code::Suspicious, written.span, text!("this is always the text `{written}`"))
                .hint(text!("to read a name, write \"${{{written}}}\""));
        }
        self.template(written)
    }

    /// As [`data`](Self::data), but where text is wanted, `007` and `1.10` keep their spelling.
    pub(crate) fn typed_data(&mut self, node: &Node, wanted: Type) -> Formula {
        match node.spelling() {
            Some(spelling) if wanted == Type::Text => self.template(&spelling),
            _ => self.data(node),
        }
    }

    /// Text that will be run, so nothing is spliced into it. It is as written, or one whole `${...}`.
    /// With `advice`, any other `${` is refused.
    pub(crate) fn code(&mut self, node: &Node, advice: Option<&str>) -> Formula {
        let is_one_expression = |text: &str| {
            let inner = text.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
            // `${{ price }}` is a dollar sign before a placeholder.
            inner.is_some_and(|inner| !inner.starts_with('{') && Expr::parse(inner).is_ok())
        };
        match &node.content {
            Content::Text(text) if !is_one_expression(text) => {
                if let Some(advice) = advice.filter(|_| text.contains("${")) {
                    self.report
                        .add(Code::Misplaced, node.span, "data is never spliced into this")
                        .hint(advice);
                }
                Formula { expr: Expr::constant(text), span: node.span }
            }
            Content::List(items) => Formula {
                expr: Expr::list(items.iter().map(|item| self.code(item, advice).expr)),
                span: node.span,
            },
            _ => self.typed_data(node, Type::Text),
        }
    }

    /// A value in which every text is a template.
    pub(crate) fn data(&mut self, node: &Node) -> Formula {
        let expr = match &node.content {
            Content::Text(text) => self.template(&Name::new(text, node.span)).expr,
            Content::List(items) => Expr::list(items.iter().map(|item| self.data(item).expr)),
            Content::Mapping(entries) => {
                Expr::object(entries.iter().map(|(name, node)| (name.value.clone(), self.data(node).expr)))
            }
            Content::Number(number, spelling) => {
                if matches!(spelling.as_bytes(), [b'0', b'0'..=b'9', ..]) {
                    self.report
                        .add(Code::Suspicious, node.span, text!("`{spelling}` is the number {number}"))
                        .hint("to keep the zeros, put it in quotes");
                }
                Expr::constant(number.clone())
            }
            Content::Null | Content::Bool(_) => Expr::constant(node.to_value()),
        };
        Formula { expr, span: node.span }
    }

    pub(crate) fn setting<T: Cast>(&mut self, written: &Name) -> Setting<T> {
        let formula = self.template(written);
        let Some(constant) = formula.expr.as_constant() else { return Setting::Computed(formula) };
        Setting::Fixed(T::cast(constant).unwrap_or_else(|fault| {
            self.report.add(Code::WrongValue, written.span, fault.message());
            T::default()
        }))
    }

    pub(crate) fn path(&mut self, written: &Name) -> Target {
        if written.contains("${") {
            self.report
                .add(
                    Code::BadExpression,
                    written.span,
                    "this names a place in the pipeline, and is never computed",
                )
                .hint("write the name without `${}`; for a computed name, use the function `put`");
        }
        let path = weir_expr::parse_path(written).unwrap_or_else(|error| {
            self.refuse(written, error);
            Vec::new()
        });
        // Whether a write can succeed depends on what lies on its way.
        if let (Some(paths), [first, _, ..]) = (&mut self.paths_read, &path[..]) {
            paths.push(vec![first.clone()]);
        }
        Target { path, span: written.span }
    }

    /// A path to which the step writes one of its results.
    pub(crate) fn result_path(&mut self, written: &Name) -> Target {
        let target = self.path(written);
        self.note_write(target.name(), false);
        target
    }

    fn parsed(&mut self, written: &Name, parsed: Result<Expr, Vec<SyntaxError>>) -> Formula {
        let expr = self.checked(written, parsed);
        for (name, at) in expr.variables().into_iter().filter(|(name, _)| !name.is_empty()) {
            self.usage.member_reads += usize::from(!self.names.is_local(name));
            self.names.note_read(name, || self.report.source.span_within(written, at));
        }
        self.paths_read.iter_mut().for_each(|paths| paths.extend(expr.paths()));
        self.usage.whole_reads += usize::from(expr.reads_whole_pipeline());
        self.has_read_step |= expr.reads_context(Context::Step);
        self.linker.reads_request |= expr.reads_context(Context::Request);
        self.reads_input |= expr.reads_context(Context::Input);
        self.check_header_names(&expr, written.span);
        Formula { expr, span: written.span }
    }

    /// One with capitals is always null, and as an `idempotencyKey` would let every repeat through.
    fn check_header_names(&mut self, expr: &Expr, span: Span) {
        for path in expr.context_paths(Context::Request) {
            if let [Key::Member(part), Key::Member(name), ..] = path
                && part == "headers"
                && name.contains(|letter: char| letter.is_ascii_uppercase())
            {
                self.report
                    .add(Code::Suspicious, span, "the names of a request's headers are in lower case")
                    .hint(format!("write `{}`", name.to_ascii_lowercase()));
            }
        }
    }

    fn checked(&mut self, written: &Name, parsed: Result<Expr, Vec<SyntaxError>>) -> Expr {
        parsed.unwrap_or_else(|errors| {
            errors.into_iter().for_each(|error| self.refuse(written, error));
            // Not a constant, so that nothing complains of its value.
            Expr::variable("".into())
        })
    }

    fn refuse(&mut self, written: &Name, error: SyntaxError) {
        let code = match error.kind {
            SyntaxErrorKind::Malformed => Code::BadExpression,
            SyntaxErrorKind::TooDeep => Code::OverLimit,
            SyntaxErrorKind::UnknownFunction => Code::UnknownFunction,
            SyntaxErrorKind::WrongArguments => Code::WrongArguments,
            SyntaxErrorKind::UnknownContext => Code::UnknownContext,
        };
        let span = self.report.source.span_within(written, error.at);
        self.report.add(code, span, error.message).hint = error.hint;
    }
}
