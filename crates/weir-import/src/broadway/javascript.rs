//! What the text of a script shows.

use std::collections::BTreeSet;
use std::ops::Range;

use weir_script::tokens::{self, Kind, Token};

pub(super) struct Tokens<'a> {
    pub code: &'a str,
    pub all: Vec<Token<'a>>,
}

impl<'a> Tokens<'a> {
    pub(super) fn of(code: &'a str) -> Self {
        Self { code, all: tokens::split(code) }
    }

    /// Empty outside the script.
    pub(super) fn text(&self, at: usize) -> &'a str {
        self.all.get(at).map_or("", |token| token.text)
    }

    pub(super) fn before(&self, at: usize, steps: usize) -> &'a str {
        self.text(at.wrapping_sub(steps))
    }

    fn variable_uses(&self) -> impl Iterator<Item = usize> {
        let is_member = |at| matches!(self.before(at, 1), "." | "?.") && self.before(at, 2) != "this";
        (0..self.all.len()).filter(move |&at| self.all[at].kind == Kind::Word && !is_member(at))
    }

    pub(super) fn variables(&self) -> BTreeSet<&'a str> {
        self.variable_uses().map(|at| self.text(at)).collect()
    }

    /// Where the script calls a method, with the method's name.
    pub(super) fn method_calls(&self) -> impl Iterator<Item = (usize, &'a str)> {
        let is_call = |&at: &usize| matches!(self.before(at, 1), "." | "?.") && self.text(at + 1) == "(";
        (0..self.all.len()).filter(is_call).map(|at| (at, self.text(at)))
    }

    /// The variables of `var name;`, which keeps any value that the name already has.
    pub(super) fn declared_empty(&self) -> BTreeSet<&'a str> {
        let is_empty =
            |&at: &usize| self.before(at, 1) == "var" && !matches!(self.text(at + 1), "=" | "in" | "of");
        self.variable_uses().filter(is_empty).map(|at| self.text(at)).collect()
    }

    /// In bytes of the code.
    pub(super) fn place(&self, at: usize) -> Range<usize> {
        let start = self.all[at].text.as_ptr().addr() - self.code.as_ptr().addr();
        start..start + self.all[at].text.len()
    }

    /// What stands between the quotes, if that has no escapes.
    fn plain_string(&self, at: usize) -> Option<&'a str> {
        let inside = self.text(at).strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?;
        (!inside.contains('\\')).then_some(inside)
    }

    /// For each use of `object`: the member that it names, if it names one outright, and where the use ends.
    fn member_uses(&self, object: &str) -> impl Iterator<Item = (usize, Option<(&'a str, usize)>)> {
        self.variable_uses().filter(move |&at| self.text(at) == object).map(|at| {
            let member = match (self.text(at + 1), self.plain_string(at + 2), self.text(at + 3)) {
                (".", ..) => Some((self.text(at + 2), at + 3)),
                ("[", Some(name), "]") => Some((name, at + 4)),
                _ => None,
            };
            (at, member)
        })
    }

    /// Whether the script may do more with `object` than read members and compare or combine them.
    pub(super) fn may_change(&self, object: &str) -> bool {
        const READS: [&str; 17] =
            ["", ";", ")", "==", "===", "!=", "!==", "<", ">", "<=", ">=", "+", "-", "*", "/", "&&", "||"];
        self.member_uses(object).any(|(at, member)| {
            let is_passed_on = matches!(self.before(at, 1), "delete" | "++" | "--" | "=" | ",")
                || (self.before(at, 1) == "(" && !matches!(self.before(at, 2), "if" | "print"));
            is_passed_on || member.is_none_or(|(_, end)| !READS.contains(&self.text(end)))
        })
    }

    pub(super) fn members_set(&self, object: &str) -> impl Iterator<Item = &'a str> {
        self.member_uses(object).filter_map(|(_, member)| {
            let (name, end) = member?;
            match (name, self.text(end), self.text(end + 2)) {
                (_, "=", _) => Some(name),
                ("put", "(", ",") => self.plain_string(end + 1),
                _ => None,
            }
        })
    }
}
