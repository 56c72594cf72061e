//! The method, path and access of an `http` trigger.

use weir_value::{Text, text};

use super::Trigger;
use crate::{Code, Name, Node, Report, Signature};

/// The first is the default.
const METHODS: [&str; 5] = ["POST", "GET", "PUT", "PATCH", "DELETE"];
/// The server answers these itself, with all that lies below them.
const RESERVED: [&str; 3] = ["/api/v1", "/healthz", "/metrics"];
const PARAMETERS: usize = 20;
const PUBLIC: &str = "none";

impl Trigger {
    /// In capitals.
    pub fn http_method(&self) -> &'static str {
        self.method.as_ref().and_then(find_method).unwrap_or(METHODS[0])
    }

    /// The server's own path that `path` is, or lies below.
    pub fn reserved_for_server(path: &str) -> Option<&'static str> {
        let is_below =
            |own: &&str| path.strip_prefix(own).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        RESERVED.into_iter().find(is_below)
    }

    /// Whether its route needs no token.
    pub fn is_public(&self) -> bool {
        self.auth.as_ref().and_then(Node::spelling).is_some_and(|word| word.value == PUBLIC)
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
    match trigger.auth.as_ref().filter(|auth| !auth.is_null()) {
        Some(auth) if trigger.is_public() => check_public(auth, signature, report),
        Some(auth) if auth.get("connection").is_some() => {
            report
                .add(Code::Unsupported, auth.span, "`auth` through a connection is not supported")
                .hint("leave `auth` out to ask for the server's token");
        }
        Some(auth) => auth.refuse("`none`, or no `auth` for the server's token", report),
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
