//! What a value is expected to be like, and how it differs.

use similar::{ChangeTag, TextDiff};
use weir_expr::{Bindings, Expr};
use weir_model::{Content, Name, Node, Span};
use weir_value::{Object, Text, Time, Value, object, text};

use crate::Problem;
use crate::reader::Reader;

/// What a test calls the value.
const SUBJECT: &str = "it";
/// The [sizes](Value::size) to which a value is abridged.
const IN_A_MESSAGE: u64 = 300;
const IN_A_DIFF: u64 = 256 << 10;
const DIFF_CONTEXT: usize = 3;
const DIFF_LINES: usize = 60;

#[derive(Debug, Clone)]
pub(crate) struct Pattern {
    kind: Kind,
    span: Span,
}

#[derive(Debug, Clone)]
enum Kind {
    Exact(Value),
    /// As it is written, and with the time that `now()` gives.
    Test(Expr, Text, Time),
    List(Vec<Pattern>),
    /// The value may have more members.
    Object(Vec<(Text, Pattern)>),
}

/// The first place at which a value does not fit.
struct Mismatch<'a> {
    /// Innermost first.
    path: Vec<Text>,
    pattern: &'a Pattern,
    found: &'a Value,
}

impl Reader<'_> {
    pub(crate) fn pattern(&mut self, node: &Node) -> Pattern {
        let kind = match &node.content {
            Content::List(items) => Kind::List(items.iter().map(|item| self.pattern(item)).collect()),
            Content::Mapping(entries) => Kind::Object(
                entries.iter().map(|(name, member)| (name.value.clone(), self.pattern(member))).collect(),
            ),
            Content::Text(written) => {
                let expr = self.template(&Name::new(written, node.span));
                let names = expr.variables();
                match !names.is_empty() && names.iter().all(|(name, _)| *name == SUBJECT) {
                    true => Kind::Test(expr.clone(), written.clone(), self.now),
                    false => Kind::Exact(self.constant(&expr, node.span)),
                }
            }
            _ => Kind::Exact(node.to_value()),
        };
        Pattern { kind, span: node.span }
    }
}

impl Pattern {
    pub(crate) fn fits(&self, value: &Value) -> bool {
        self.mismatch(value).is_none()
    }

    /// `subject` names the value.
    pub(crate) fn judge(&self, subject: &str, value: &Value) -> Option<Problem> {
        let Mismatch { path, pattern, found } = self.mismatch(value)?;
        let subject = path.iter().rev().fold(subject.to_owned(), |subject, step| subject + step.as_str());
        let shown = |value: &Value| readable(value).abridged(IN_A_MESSAGE);
        let (expected, actual) = match (&pattern.kind, readable(found)) {
            (Kind::Exact(Value::Text(expected)), Value::Text(found)) if expected.contains('\n') => {
                let diff = diff(&expected.replace("\r", "\\r"), &found.replace("\r", "\\r"));
                return Some(Problem {
                    diff,
                    ..Problem::at(pattern.span, text!("{subject} is another text"))
                });
            }
            _ => self.sides(value),
        };
        let message = match (&pattern.kind, found) {
            (Kind::List(expected), Value::List(found)) => {
                text!("{subject} has a length of {}, not {}", found.len(), expected.len())
            }
            (Kind::List(_), _) => text!("{subject} is {}, not a list", shown(found)),
            (Kind::Object(_), _) => text!("{subject} is {}, not an object", shown(found)),
            (Kind::Exact(expected), _) => text!("{subject} is {}, not {}", shown(found), shown(expected)),
            (Kind::Test(expr, _, now), _) => match test(expr, found, *now) {
                Ok(_) => text!("{subject} is {}, for which this is not true", shown(found)),
                Err(fault) => {
                    text!("{subject} is {}, for which this fails: {}", shown(found), fault.message())
                }
            },
        };
        let lines = |side: &Value| format!("{:#}\n", side.abridged(IN_A_DIFF));
        let has_parts = matches!(self.kind, Kind::List(_) | Kind::Object(_));
        let diff = if has_parts { diff(&lines(&expected), &lines(&actual)) } else { Vec::new() };
        Some(Problem { diff, ..Problem::at(pattern.span, message) })
    }

    fn mismatch<'a>(&'a self, found: &'a Value) -> Option<Mismatch<'a>> {
        let below = |step: Text, mut mismatch: Mismatch<'a>| {
            mismatch.path.push(step);
            mismatch
        };
        let fits = match (&self.kind, found) {
            (Kind::List(expected), Value::List(items)) if expected.len() == items.len() => {
                let mut pairs = expected.iter().zip(items).enumerate();
                return pairs.find_map(|(at, (expected, item))| {
                    expected.mismatch(item).map(|mismatch| below(text!("[{at}]"), mismatch))
                });
            }
            (Kind::Object(expected), Value::Object(members)) => {
                return expected.iter().find_map(|(name, expected)| {
                    let mismatch = expected.mismatch(members.get(name).unwrap_or(Value::NULL))?;
                    Some(below(text!(".{name}"), mismatch))
                });
            }
            (Kind::List(_) | Kind::Object(_), _) => false,
            (Kind::Test(expr, _, now), _) => test(expr, found, *now) == Ok(true.into()),
            (Kind::Exact(expected @ Value::Text(_)), Value::Xml(xml)) => {
                expected.to_xml().is_some_and(|expected| expected.is_ok_and(|expected| expected == *xml))
            }
            (Kind::Exact(expected), _) => expected == found || *expected == readable(found),
        };
        (!fits).then_some(Mismatch { path: Vec::new(), pattern: self, found })
    }

    /// What was expected and what was found, such that they differ only where the value does not fit.
    fn sides(&self, found: &Value) -> (Value, Value) {
        match (&self.kind, found) {
            (Kind::List(expected), Value::List(items)) => {
                let both = expected.iter().zip(items).map(|(expected, item)| expected.sides(item));
                let (mut left, mut right): (Vec<_>, Vec<_>) = both.unzip();
                left.extend(expected.iter().skip(items.len()).map(Self::written));
                right.extend(items.iter().skip(expected.len()).cloned());
                (left.into(), right.into())
            }
            (Kind::Object(expected), Value::Object(members)) => {
                let (mut left, mut right) = (Object::new(), Object::new());
                for (name, expected) in expected {
                    let (wanted, member) = expected.sides(members.get(name).unwrap_or(Value::NULL));
                    left.insert(name, wanted);
                    right.insert(name, member);
                }
                (left.into(), right.into())
            }
            _ if self.fits(found) => (readable(found), readable(found)),
            _ => (self.written(), readable(found)),
        }
    }

    fn written(&self) -> Value {
        match &self.kind {
            Kind::Exact(value) => readable(value),
            Kind::Test(_, written, _) => written.into(),
            Kind::List(items) => Value::List(items.iter().map(Self::written).collect()),
            Kind::Object(members) => {
                Value::Object(members.iter().map(|(name, member)| (name, member.written())).collect())
            }
        }
    }
}

fn test(expr: &Expr, value: &Value, now: Time) -> weir_value::Result<Value> {
    expr.evaluate(&Bindings::new(object! {SUBJECT => value}, now))
}

/// Bytes as text, if they are UTF-8.
pub(crate) fn readable(value: &Value) -> Value {
    match value {
        Value::Bytes(bytes) if let Ok(text) = str::from_utf8(bytes) => text.into(),
        other => other.clone(),
    }
}

fn diff(expected: &str, found: &str) -> Vec<String> {
    let (diff, mut lines) = (TextDiff::from_lines(expected, found), Vec::new());
    for group in diff.grouped_ops(DIFF_CONTEXT) {
        lines.extend((!lines.is_empty()).then(|| "  …".to_owned()));
        for change in group.iter().flat_map(|operation| diff.iter_changes(operation)) {
            let sign = match change.tag() {
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
                ChangeTag::Equal => ' ',
            };
            let ending = if change.missing_newline() { " (no line break)" } else { "" };
            lines.push(format!("{sign} {}{ending}", change.value().trim_end_matches('\n')));
        }
    }
    if let more @ 1.. = lines.len().saturating_sub(DIFF_LINES) {
        lines.splice(DIFF_LINES.., [format!("  … {more} more lines")]);
    }
    lines
}
