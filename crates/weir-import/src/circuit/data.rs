//! How data moves through a state: its paths, its parameters and its selectors.

use weir_model::step::Map;
use weir_model::{Code, Content, Expression, Field, Name, Node, Report, Step};

use super::context::Lookup;
use super::fields::Fields;
use super::path::Path;
use crate::write;

/// A path to read. An empty one, as a form leaves it, counts as absent.
pub(super) fn path(fields: &mut Fields<'_>, key: &'static str, report: &mut Report) -> Option<Path> {
    Path::parse(&fields.text(key, report).filter(|written| !written.is_empty())?, report)
}

/// `None` for `$`, which changes nothing.
pub(super) fn narrowing(path: Option<&Path>, lookup: Lookup<'_>, report: &mut Report) -> Option<Expression> {
    let expression = path.map(|path| Name::new(lookup.expression(path, report), path.span));
    expression.filter(|expression| expression.value != "$").map(Expression)
}

/// Where a result or an error is stored.
pub(super) enum Destination {
    Discarded(Node),
    Whole,
    At(Name),
}

impl Destination {
    pub(super) fn read(fields: &mut Fields<'_>, key: &'static str, report: &mut Report) -> Option<Self> {
        let node = fields.raw(key, report)?;
        if node.is_null() {
            return Some(Self::Discarded(node.clone()));
        }
        let path = Path::parse(&Some(Name::read(node, report)).filter(|path| !path.is_empty())?, report)?;
        if path.is_context || !path.query.is_empty() {
            report
                .add(Code::InvalidImport, path.span, "this path cannot be written to")
                .hint("it must start at `$`, and hold only members and single indexes");
        }
        Some(if path.keys.is_empty() { Self::Whole } else { Self::At(Name::new(path.under("$"), path.span)) })
    }

    /// As a state's `resultPath`.
    pub(super) fn into_result_path(self) -> Option<Node> {
        match self {
            Self::Discarded(null) => Some(null),
            Self::Whole => None,
            Self::At(path) => Some(path.write()),
        }
    }

    /// The step that stores `value`, if there is anything to do.
    pub(super) fn store(self, value: Node) -> Option<Step> {
        match self {
            Self::Discarded(_) => None,
            Self::Whole => Some(replace(value)),
            Self::At(path) => {
                let span = path.span;
                Some(Step::new(Map { set: [(path, value)].into_iter().collect(), ..Map::default() }, span))
            }
        }
    }
}

/// The step that makes `value` the pipeline.
pub(super) fn replace(value: Node) -> Step {
    let span = value.span;
    Step::new(Map { replace: Some(value), ..Map::default() }, span)
}

/// A field that must be an object, with the paths in it looked up.
pub(super) fn object(
    fields: &mut Fields<'_>,
    key: &'static str,
    lookup: Lookup<'_>,
    report: &mut Report,
) -> Option<Node> {
    let node = fields.get(key, report)?;
    if !matches!(node.content, Content::Mapping(_)) {
        node.refuse("an object", report);
    }
    Some(fill(node, lookup, report))
}

/// `node` as Weir data, in which the paths are looked up and all else is constant.
pub(super) fn fill(node: &Node, lookup: Lookup<'_>, report: &mut Report) -> Node {
    write::replace_texts(node, &mut |text| match Path::is_meant(text)
        .then(|| Path::parse(text, report))
        .flatten()
    {
        Some(path) => write::computed(lookup.expression(&path, report), text.span),
        None => Name::new(write::escaped(text), text.span).write(),
    })
}
