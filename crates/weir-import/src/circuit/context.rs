//! What a path can start from, and the expression that it becomes there.

use weir_model::{Code, Name, Report};
use weir_value::{Key, Text, text};

use super::path::Path;
use crate::write;

/// What `$` is in a path.
#[derive(Clone, Copy)]
pub(super) enum Root<'a> {
    Pipeline,
    /// This part of the pipeline or, for a path that finds nothing there, all of it.
    NarrowedFirst(&'a str),
    /// The error that a fallback is handling.
    Error,
}

/// The surroundings of a path.
#[derive(Clone, Copy)]
pub(super) struct Lookup<'a> {
    pub state: &'a Name,
    pub root: Root<'a>,
}

/// A part of one of Circuit's own objects.
enum Part {
    Is(&'static str),
    StateName,
    Has(&'static [(&'static str, Self)]),
}

use Part::{Has, Is, StateName};

const CONTEXT: Part = Has(&[
    (
        "system",
        Has(&[
            ("uuid", Is("uuid()")),
            ("current_date", Is("today()")),
            ("current_time", Is("formatDate(now(), '%H:%M:%S')")),
            ("current_date_time", Is("now()")),
            ("timestamp", Is("string(epochMillis(now()))")),
        ]),
    ),
    ("portal", Is("$$.vars.portal")),
    ("requestor", Is("$$.vars.requestor")),
    ("circuit", Has(&[("id", Is("$$.flow.id")), ("name", Is("$$.flow.name"))])),
    (
        "execution",
        Has(&[
            ("id", Is("$$.run.id")),
            ("name", Is("$$.run.id")),
            ("description", Is("null")),
            ("type", Is("null")),
            ("origin", Is("$$.trigger.type")),
            ("start_time", Is("$$.run.startedAt")),
            ("meta", Is("null")),
            ("parent_execution", Is("null")),
        ]),
    ),
    ("state", Has(&[("name", StateName)])),
]);

const ERROR: Part = Has(&[
    ("error_code", Is("$$.error.code")),
    ("error_description", Is("$$.error.message")),
    ("error_message", Is("$$.error.message")),
]);

impl<'a> Lookup<'a> {
    pub(super) fn starting_at(self, root: Root<'a>) -> Self {
        Self { root, ..self }
    }

    /// An operand that gives what `path` selects.
    pub(super) fn expression(self, path: &Path, report: &mut Report) -> Text {
        match self.root {
            _ if path.is_context => self.select(&CONTEXT, path, report),
            Root::Error => self.select(&ERROR, path, report),
            Root::Pipeline => path.under("$"),
            Root::NarrowedFirst(narrowed) => {
                let (inner, outer) = (path.under(narrowed), path.under("$"));
                match (&path.keys[..], path.query.as_str()) {
                    ([], "") => inner,
                    (_, "") => text!("has({narrowed}, {}) ? {inner} : {outer}", write::quoted(&outer)),
                    _ => text!("isEmpty({inner}) ? {outer} : {inner}"),
                }
            }
        }
    }

    pub(super) fn whole_error(self) -> Text {
        self.whole(&ERROR)
    }

    fn select(self, mut part: &Part, path: &Path, report: &mut Report) -> Text {
        let mut keys = &path.keys[..];
        while let (Has(members), [Key::Member(name), rest @ ..]) = (part, keys) {
            let Some((_, member)) = members.iter().find(|(known, _)| name == known) else {
                report
                    .add(
                        Code::Suspicious,
                        path.span,
                        text!("this is always null: nothing is called `{name}`"),
                    )
                    .suggest(name, members.iter().map(|(known, _)| known));
                return "null".into();
            };
            (part, keys) = (member, rest);
        }
        write::path(&self.whole(part), keys) + path.query.as_str()
    }

    fn whole(self, part: &Part) -> Text {
        match part {
            Is(expression) => (*expression).into(),
            StateName => write::quoted(self.state),
            Has(members) => {
                let members: Vec<_> =
                    members.iter().map(|(name, part)| text!("{name}: {}", self.whole(part))).collect();
                text!("{{{}}}", members.join(", "))
            }
        }
    }
}
