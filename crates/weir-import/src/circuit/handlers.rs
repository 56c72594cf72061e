//! `on_error`: which errors a handler takes, how it retries, and where it falls back to.

use weir_model::step::{Catch, Retry, Throw};
use weir_model::{Code, Count, Duration, Expression, Name, Node, OneOrMore, Report, Span, Spanned, Step};
use weir_value::{Number, Text, code, text};

use super::context::{Lookup, Root};
use super::data::{self, Destination};
use super::fields::{self, Fields};
use crate::write;

/// The words by which an `error_type` is known, in the order in which they are looked for.
const KINDS: [&str; 4] = ["timeout", "auth", "execution", "custom"];
const UNAUTHORIZED: [&str; 2] = ["http.401", "http.403"];

/// What a state runs, which decides the kinds of error that it can tell apart.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Work {
    Function,
    Webhook,
    /// A circuit, or parallel paths. Whatever goes wrong in them is an execution failure.
    States,
}

impl Work {
    fn timeout_codes(self) -> &'static [&'static str] {
        if self == Self::States { &[] } else { &[code::TIMEOUT] }
    }

    fn authorization_codes(self) -> &'static [&'static str] {
        if self == Self::Webhook { &UNAUTHORIZED } else { &[] }
    }
}

/// What a custom handler waits for: a member of the task's output, and its exact value.
pub(super) struct Exception {
    member: &'static str,
    value: Name,
}

impl Exception {
    /// Whether the object `output` holds it.
    pub(super) fn is_in(&self, output: &str) -> Text {
        text!("string({output}.{}) == {}", self.member, write::quoted(&self.value))
    }

    fn is_the_error(&self, work: Work) -> Text {
        let part = if self.member == "error_code" { "code" } else { "message" };
        let own = text!("$$.error.{part} == {}", write::quoted(&self.value));
        if work == Work::Webhook { text!("{own} || {}", self.is_in("$$.error.data.json")) } else { own }
    }
}

struct Handler {
    /// One of [`KINDS`].
    kind: &'static str,
    exception: Option<Exception>,
    /// Its `on` and `when` say which errors the handler takes.
    filter: Catch,
    retry: Option<Retry>,
    fallback: Option<Catch>,
    span: Span,
}

/// In the order in which they are tried.
pub(super) struct Handlers(Vec<Handler>);

impl Handlers {
    pub(super) fn read(fields: &mut Fields<'_>, work: Work, lookup: Lookup<'_>, report: &mut Report) -> Self {
        let written = fields::items(fields.get("on_error", report), report);
        let mut handlers: Vec<_> =
            written.iter().filter_map(|node| read_handler(node, work, lookup, report)).collect();
        handlers.sort_by_key(|handler| handler.exception.is_none());
        Self(handlers)
    }

    pub(super) fn exceptions(&self) -> impl Iterator<Item = &Exception> {
        self.0.iter().filter_map(|handler| handler.exception.as_ref())
    }

    pub(super) fn retries(&self) -> OneOrMore<Retry> {
        let never = |span| Retry { count: Count(Name::new("0", span)), ..Retry::default() };
        let policies = self.deciding(|handler| handler.retry.as_ref(), never);
        OneOrMore(policies.map(|(Catch { on, when, .. }, retry)| Retry { on, when, ..retry }).collect())
    }

    /// Their `next` is as it was written, and may be `End`.
    pub(super) fn catches(&self) -> Vec<Catch> {
        let pass_on = |span| Catch { steps: vec![Step::new(Throw::default(), span)], ..Catch::default() };
        let catches = self.deciding(|handler| handler.fallback.as_ref(), pass_on);
        catches.map(|(Catch { on, when, .. }, catch)| Catch { on, when, ..catch }).collect()
    }

    /// The filter and the `part` of each handler. One that lacks the part must still keep its errors from
    /// the later handlers that would take them, so it gets a `blank`.
    fn deciding<T: Clone>(
        &self,
        part: fn(&Handler) -> Option<&T>,
        blank: fn(Span) -> T,
    ) -> impl Iterator<Item = (Catch, T)> {
        let last_with_part = |kind: Option<&str>| {
            self.0
                .iter()
                .rposition(|handler| part(handler).is_some() && kind.is_none_or(|kind| kind == handler.kind))
        };
        // Only a custom error can be of another kind too.
        let rivals = KINDS.map(|kind| (kind, last_with_part(Some(kind).filter(|kind| *kind != "custom"))));
        self.0.iter().enumerate().filter_map(move |(position, handler)| {
            let has_rival = rivals.iter().any(|&(kind, last)| kind == handler.kind && last > Some(position));
            let part = part(handler).cloned().or_else(|| has_rival.then(|| blank(handler.span)))?;
            Some((handler.filter.clone(), part))
        })
    }
}

fn read_handler(node: &Node, work: Work, lookup: Lookup<'_>, report: &mut Report) -> Option<Handler> {
    let mut fields = Fields::of(node, "a handler, which is an object with `error_type`", report)?;
    let retry = fields.get("retry", report).and_then(|retry| read_retry(retry, report));
    let fallback =
        fields.get("fallback", report).and_then(|fallback| read_fallback(fallback, lookup, report));
    let kind = fields.required_text("error_type", report)?;
    let when = |test| Catch { when: Some(Expression(Name::new(test, kind.span))), ..Catch::default() };
    let on = |codes: &[&str]| Catch {
        on: Some(codes.iter().map(|code| Name::new(*code, kind.span)).collect()),
        ..Catch::default()
    };
    let (lowered, mut exception) = (kind.to_lowercase(), None);
    let word = KINDS.into_iter().find(|word| lowered.contains(word));
    let filter = match word {
        Some("timeout") => on(work.timeout_codes()),
        Some("auth") => on(work.authorization_codes()),
        Some("execution") => match &[work.timeout_codes(), work.authorization_codes()].concat()[..] {
            [] => Catch::default(),
            [other] => when(text!("$$.error.code != '{other}'")),
            others => when(text!("!($$.error.code in ['{}'])", others.join("', '"))),
        },
        Some(_) => when(exception.insert(read_exception(&mut fields, report)?).is_the_error(work)),
        None => {
            let known =
                ["Error.TimeOut", "Error.AuthorizationFailure", "Error.ExecutionFailure", "Error.Custom"];
            report
                .add(Code::UnknownChoice, kind.span, text!("`{kind}` is not a type of error"))
                .suggest(&kind, known);
            return None;
        }
    };
    if filter.on.as_ref().is_some_and(Vec::is_empty) {
        report.add(Code::NoEffect, kind.span, text!("this state never fails with `{kind}`"));
    }
    fields.finish("a handler", report);
    Some(Handler { kind: word?, exception, filter, retry, fallback, span: node.span })
}

fn read_exception(fields: &mut Fields<'_>, report: &mut Report) -> Option<Exception> {
    const MEMBERS: [&str; 2] = ["error_code", "error_message"];
    let written = fields.required_text("exception_type", report)?;
    let value = fields.required_text("exception_value", report)?;
    let is_meant = |member: &&str| member.replace('_', "").eq_ignore_ascii_case(&written.replace("_", ""));
    let member = MEMBERS.into_iter().find(is_meant);
    if member.is_none() {
        let message = text!("`{written}` is not a type of exception");
        report.add(Code::UnknownChoice, written.span, message).suggest(&written, MEMBERS);
    }
    if value.is_empty() {
        report.add(Code::WrongValue, value.span, "`exception_value` cannot be empty");
    }
    Some(Exception { member: member?, value })
}

fn read_retry(node: &Node, report: &mut Report) -> Option<Retry> {
    let mut fields = Fields::of(node, "an object with `attempt` and `delay`", report)?;
    let is_count = |number: &Number| number.as_i64().is_some_and(|count| count >= 0);
    let attempts = fields.number("attempt", "a whole number from 0 up", is_count, report);
    let delay = fields.number("delay", "seconds, from 0 up", |delay| !delay.is_negative(), report);
    let factor = fields.number("step_delay", "a factor, from 0 up", |factor| !factor.is_negative(), report);
    fields.finish("`retry`", report);
    let attempts = attempts.filter(|attempts| !attempts.is_zero())?;
    // Weir takes a rate of 0 for none, so the nearest thing to it stands in.
    let not_zero = |factor: Spanned<Number>| match factor.is_zero() {
        true => Spanned::new(Number::scaled(1, 12), factor.span),
        false => factor,
    };
    Some(Retry {
        count: Count(Name::new(attempts.to_text(), attempts.span)),
        initial_interval: delay.filter(|delay| !delay.is_zero()).map(|delay| seconds(&delay)),
        backoff_rate: factor.filter(|factor| factor.as_i64() != Some(1)).map(not_zero),
        ..Retry::default()
    })
}

fn read_fallback(node: &Node, lookup: Lookup<'_>, report: &mut Report) -> Option<Catch> {
    let mut fields = Fields::of(node, "an object with `next`", report)?;
    let next = fields.required_text("next", report);
    let error = data::object(&mut fields, "error_selector", lookup.starting_at(Root::Error), report);
    let destination = Destination::read(&mut fields, "error_path", report);
    fields.finish("`fallback`", report);
    let error = error.unwrap_or_else(|| write::computed(lookup.whole_error(), node.span));
    let steps = destination.and_then(|destination| destination.store(error)).into_iter().collect();
    Some(Catch { steps, next, ..Catch::default() })
}

pub(super) fn seconds(number: &Spanned<Number>) -> Duration {
    let to_the_microsecond =
        number.round(6, weir_value::Rounding::Ceiling).unwrap_or_else(|_| number.value.clone());
    Duration(Name::new(text!("{to_the_microsecond}s"), number.span))
}
