//! The method, path and access of an `http` trigger.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use weir_value::{Text, text};

use super::{Trigger, TriggerKind};
use crate::record::record;
use crate::{Code, Field, Name, Node, Report, Signature, Span};

/// The first is the default.
const METHODS: [&str; 5] = ["POST", "GET", "PUT", "PATCH", "DELETE"];
/// The server answers these itself, with all that lies below them.
const RESERVED: [&str; 6] = [Trigger::APPROVALS, "/designer", "/healthz", "/metrics", "/readyz", "/soap"];
/// Other products' projects often have their routes below `/api/v1` too, so only these are taken there.
const RESERVED_IN_API: [&str; 13] = [
    "/api/v1/backlogs",
    "/api/v1/catalog",
    "/api/v1/connections",
    "/api/v1/diagnostics",
    "/api/v1/events",
    "/api/v1/file",
    "/api/v1/flows",
    "/api/v1/openapi.json",
    "/api/v1/packages",
    "/api/v1/preview",
    "/api/v1/routes",
    "/api/v1/runs",
    "/api/v1/signals",
];
const PARAMETERS: usize = 20;
const PUBLIC: &str = "none";

record! {
    pub struct TriggerAuth {
        /// The connection that has the caller's secret.
        required "connection" => connection: Name,
    }
}

/// Who may call a trigger.
#[derive(Debug, Clone, PartialEq)]
pub enum Access {
    Token,
    Public,
    Connection(Name),
}

impl Trigger {
    pub const API: &str = "/api/v1";
    pub const APPROVALS: &str = "/-/approvals";

    /// In capitals.
    pub fn http_method(&self) -> &'static str {
        self.method.as_ref().and_then(find_method).unwrap_or(METHODS[0])
    }

    /// The path, if this is an `http` trigger.
    pub fn route(&self) -> Option<&Name> {
        self.path.as_ref().filter(|_| self.kind == TriggerKind::Http)
    }

    pub fn route_parameters(&self) -> impl Iterator<Item = &str> {
        let segments = self.route().into_iter().flat_map(|path| path.split('/'));
        segments.filter_map(|segment| segment.strip_prefix(':'))
    }

    /// The route with each parameter spelt in another way.
    pub fn route_with(&self, parameter: impl Fn(&str) -> Text) -> String {
        let spell = |segment: &str| segment.strip_prefix(':').map_or_else(|| segment.into(), &parameter);
        self.route().into_iter().flat_map(|path| path.split('/')).map(spell).collect::<Vec<_>>().join("/")
    }

    /// The same for routes that fit the same requests.
    pub fn route_claim(&self) -> (&'static str, String) {
        (self.http_method(), self.route_with(|_| ":".into()))
    }

    /// The server's own path that `path` is, or lies below.
    pub fn reserved_for_server(path: &str) -> Option<&'static str> {
        let is_below =
            |own: &&str| path.strip_prefix(own).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        let reserved: &[_] = if is_below(&Self::API) { &RESERVED_IN_API } else { &RESERVED };
        reserved.iter().copied().find(is_below)
    }

    pub fn access(&self) -> Access {
        match self.auth.as_ref().and_then(|auth| auth.get("connection")?.spelling()) {
            Some(connection) => Access::Connection(connection),
            None if self.is_public() => Access::Public,
            None => Access::Token,
        }
    }

    /// Whether its route is open to all.
    pub fn is_public(&self) -> bool {
        self.auth.as_ref().and_then(Node::spelling).is_some_and(|word| word.value == PUBLIC)
    }
}

/// Which flow has each route of a project: the first to claim it.
#[derive(Default)]
pub struct RouteOwners(BTreeMap<(&'static str, String), Text>);

/// A claim to a route that has an owner.
pub struct RouteClash(Text);

impl RouteOwners {
    pub fn claim(&mut self, trigger: &Trigger, flow: &Text) -> Result<(), RouteClash> {
        let Some(path) = trigger.route() else { return Ok(()) };
        match self.0.entry(trigger.route_claim()) {
            Entry::Vacant(free) => _ = free.insert(flow.clone()),
            Entry::Occupied(taken) => {
                let (method, owner) = (trigger.http_method(), taken.get());
                return Err(RouteClash(text!("`{method} {path}` is already a route of `{owner}`")));
            }
        }
        Ok(())
    }
}

impl RouteClash {
    pub fn report(self, span: Span, report: &mut Report) {
        report.add(Code::Duplicate, span, self.0).hint("give this trigger another path or method");
    }
}

fn find_method(written: &Name) -> Option<&'static str> {
    METHODS.into_iter().find(|known| known.eq_ignore_ascii_case(written))
}

pub(super) fn check(trigger: &Trigger, signature: &Signature, report: &mut Report) {
    if let Some(method) = trigger.method.as_ref().filter(|method| find_method(method).is_none()) {
        report
            .add(Code::UnknownChoice, method.span, text!("`{method}` is not a method that can start a flow"))
            .suggest(method, METHODS);
    }
    if let Some(path) = &trigger.path
        && let Some(mistake) = path_mistake(path)
    {
        report.add(Code::WrongValue, path.span, mistake);
    }
    if let Some(auth) = trigger.auth.as_ref().filter(|_| trigger.is_public()) {
        check_public(auth, signature, report);
        if trigger.takes_undeclared {
            report.add(
                Code::Conflict,
                auth.span,
                "a route that anyone may call cannot take `undeclared` fields",
            );
        }
    }
    check_auth(trigger, report);
}

pub(super) fn check_auth(trigger: &Trigger, report: &mut Report) {
    match trigger.auth.as_ref().filter(|auth| !auth.is_null() && !trigger.is_public()) {
        Some(auth) if auth.entries().is_some() => _ = TriggerAuth::read(auth, report),
        Some(auth) => {
            auth.refuse("`none`, `{connection: NAME}`, or no `auth` for the server's token", report)
        }
        None => {}
    }
}

/// Otherwise a stranger could set any name of the pipeline, and would be shown all of it.
fn check_public(auth: &Node, signature: &Signature, report: &mut Report) {
    let undeclared = match (&signature.input, &signature.output) {
        (Some(_), Some(_)) => return,
        (None, Some(_)) => "`pipeline.input`",
        (Some(_), None) => "`pipeline.output`",
        (None, None) => "`pipeline.input` and `pipeline.output`",
    };
    report
        .add(Code::MissingKey, auth.span, text!("a flow that anyone may call must declare {undeclared}"))
        .hint("only declared fields get in and out; `{}` declares none");
}

fn path_mistake(path: &str) -> Option<Text> {
    let Some(below_root) = path.strip_prefix('/') else { return Some("a route starts with `/`".into()) };
    if let Some(own) = Trigger::reserved_for_server(path) {
        return Some(text!("`{own}` belongs to the server"));
    }
    let mut parameters = Vec::new();
    below_root.split_terminator('/').find_map(|segment| match segment.strip_prefix(':') {
        Some(name) if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || c == '_') => {
            Some(text!("`{segment}` is not a parameter, which is a whole segment of letters, digits and `_`"))
        }
        Some(name) if parameters.contains(&name) => Some(text!("the parameter `{segment}` occurs twice")),
        Some(_) if parameters.len() == PARAMETERS => Some(text!("a route can have {PARAMETERS} parameters")),
        Some(name) => {
            parameters.push(name);
            None
        }
        None => segment_mistake(segment),
    })
}

fn segment_mistake(segment: &str) -> Option<Text> {
    if matches!(segment, "" | "." | "..") {
        return Some(text!("a route cannot hold `/{segment}/`"));
    }
    let is_plain = |c: &char| c.is_ascii_alphanumeric() || "-._~!$&'()+,;=:@".contains(*c);
    Some(match segment.chars().find(|c| !is_plain(c))? {
        '{' | '}' => "a parameter is written as `:name`".into(),
        '*' => "a route has no wildcards: `:name` stands for one segment".into(),
        '?' => {
            "a route has no query: the fields of a request's query reach the pipeline by themselves".into()
        }
        other => text!("a route cannot hold {other:?}"),
    })
}
