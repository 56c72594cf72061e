//! Reading the fields of a state, which may be spelt in snake_case or camelCase.

use weir_model::{Code, Content, Field, Name, Node, Report, Span, Spanned};
use weir_value::{Number, nearest, text};

/// Fields that mean something in some type of state, so that one which does nothing deserves a warning.
const SHARED: [&str; 7] =
    ["input_path", "parameters", "result_selector", "result_path", "output_path", "on_error", "timeout"];

pub(super) struct Fields<'n> {
    entries: &'n [(Name, Node)],
    asked: Vec<&'static str>,
    pub span: Span,
}

impl<'n> Fields<'n> {
    /// `what` says what `node` should be, if it is no object.
    pub(super) fn of(node: &'n Node, what: &str, report: &mut Report) -> Option<Self> {
        let Some(entries) = node.entries() else {
            node.refuse(what, report);
            return None;
        };
        Some(Self { entries, asked: Vec::new(), span: node.span })
    }

    /// The field as it stands, even if it is null.
    pub(super) fn raw(&mut self, key: &'static str, report: &mut Report) -> Option<&'n Node> {
        self.asked.push(key);
        let mut found = self.entries.iter().filter(|(written, _)| spells(written, key));
        let (first, value) = found.next()?;
        for (again, _) in found {
            report
                .add(Code::DuplicateKey, again.span, text!("`{again}` is another spelling of `{first}`"))
                .related(first.span, "first here");
        }
        Some(value)
    }

    pub(super) fn get(&mut self, key: &'static str, report: &mut Report) -> Option<&'n Node> {
        self.raw(key, report).filter(|value| !value.is_null())
    }

    pub(super) fn require(&mut self, key: &'static str, report: &mut Report) -> Option<&'n Node> {
        let found = self.get(key, report);
        if found.is_none() {
            report.add(Code::MissingKey, self.span, text!("`{key}` is missing"));
        }
        found
    }

    pub(super) fn text(&mut self, key: &'static str, report: &mut Report) -> Option<Name> {
        text(self.get(key, report)?, report)
    }

    pub(super) fn required_text(&mut self, key: &'static str, report: &mut Report) -> Option<Name> {
        text(self.require(key, report)?, report)
    }

    /// A number, or numeric text, for which `fits` holds. `wanted` says which those are.
    pub(super) fn number(
        &mut self,
        key: &'static str,
        wanted: &str,
        fits: impl FnOnce(&Number) -> bool,
        report: &mut Report,
    ) -> Option<Spanned<Number>> {
        let node = self.get(key, report)?;
        let number = node.spelling().and_then(|spelling| spelling.parse().ok()).filter(fits);
        if number.is_none() {
            node.refuse(wanted, report);
        }
        number.map(|number| Spanned { value: number, span: node.span })
    }

    pub(super) fn flag(&mut self, key: &'static str, report: &mut Report) -> Option<Spanned<bool>> {
        self.get(key, report).map(|node| Spanned::new(bool::read(node, report), node.span))
    }

    /// Warns of the fields that nobody asked for, if they look as if they were meant to count.
    pub(super) fn finish(self, owner: &str, report: &mut Report) {
        let is_given = |key: &str| self.entries.iter().any(|(written, _)| spells(written, key));
        let absent: Vec<_> = self.asked.iter().filter(|key| !is_given(key)).collect();
        for (written, _) in self.entries {
            if self.asked.iter().any(|key| spells(written, key)) {
                continue;
            }
            if SHARED.iter().any(|key| spells(written, key)) {
                report.add(Code::NoEffect, written.span, text!("`{written}` has no effect in {owner}"));
            } else if let Some(near) =
                nearest(written, &absent).filter(|near| near.len().abs_diff(written.len()) < 3)
            {
                report
                    .add(Code::Suspicious, written.span, text!("the unknown field `{written}` is ignored"))
                    .hint(text!("did you mean `{near}`?"));
            }
        }
    }
}

/// Whether `written` is the snake_case `key`, or its camelCase form.
fn spells(written: &str, key: &str) -> bool {
    let letters = written.chars().flat_map(|letter| {
        letter.is_ascii_uppercase().then_some('_').into_iter().chain([letter.to_ascii_lowercase()])
    });
    letters.eq(key.chars())
}

fn text(node: &Node, report: &mut Report) -> Option<Name> {
    Some(Name::read(node, report)).filter(|name| !name.span.is_nowhere())
}

pub(super) fn items<'n>(node: Option<&'n Node>, report: &mut Report) -> &'n [Node] {
    match node {
        Some(Node { content: Content::List(items), .. }) => return items,
        Some(other) => other.refuse("an array", report),
        None => {}
    }
    &[]
}
