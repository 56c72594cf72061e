//! Routes and schedules. In Weir each is a trigger of the flow that it starts.

use std::sync::Arc;

use weir_model::{Code, Content, Field, Flow, FlowFile, Name, Node, Report, Source, Span, Trigger};
use weir_value::text;

use super::config::read_file;
use super::keys::Keys;
use super::{list, mapping, word};
use crate::write::{computed, member};

pub struct Entrance {
    name: Name,
    /// The flow, adapter or built-in service that it starts.
    pub target: Name,
    trigger: Node,
}

/// What a group or a route says about its callers.
#[derive(Clone, Default)]
struct Protection {
    /// As in a trigger.
    auth: Option<Node>,
    /// Whether it has something that Weir cannot read, and that may keep callers out in Nexus.
    is_possible: bool,
}

impl Protection {
    /// The last thing to be read of `keys`.
    fn read(keys: &mut Keys<'_>, outer: Self, report: &mut Report) -> Self {
        let is_weirs = |auth: &&Node| auth.get("connection").is_some() || is_none(auth);
        let (auth, acl) = (keys.find("auth"), keys.find("acl"));
        let foreign = auth.filter(|auth| !is_weirs(auth)).or(acl);
        if let Some(foreign) = foreign {
            report
                .add(
                    Code::NoEffect,
                    foreign.span,
                    "Weir cannot check Nexus's users, and asks for its own token instead",
                )
                .hint("`auth: {connection: NAME}` gives callers a credential of their own");
        }
        let is_possible = keys.finish(Code::NoEffect, report) || foreign.is_some() || outer.is_possible;
        Self { auth: auth.filter(is_weirs).cloned().or(outer.auth), is_possible }
    }

    fn into_auth(self, report: &mut Report) -> Node {
        match self.auth {
            Some(auth) if self.is_possible && is_none(&auth) => {
                let message =
                    "a route that Nexus may protect in a way that Weir does not know needs the token";
                report.add(Code::NoEffect, auth.span, message);
                Node::default()
            }
            auth => auth.unwrap_or_default(),
        }
    }
}

fn is_none(auth: &Node) -> bool {
    auth.spelling().is_some_and(|word| word.value == "none")
}

/// `routes/GROUP/routes.yaml`
pub fn routes(report: &mut Report) -> Vec<Entrance> {
    read_file(report, |file, report| {
        let (group, routes) = (file.inner("group", report), file.items("routes", report));
        let mut outer = Protection { auth: None, is_possible: file.finish(Code::NoEffect, report) };
        let mut base = Name::default();
        if let Some(mut group) = group {
            if !group.is_enabled(report) {
                return Vec::new();
            }
            group.pass_over(&["name", "description", "version"]);
            base = group.get("basePath", report).unwrap_or_default();
            outer = Protection::read(&mut group, outer, report);
        }
        routes.into_iter().filter_map(|keys| route(keys, &base, outer.clone(), report)).collect()
    })
}

fn route(mut keys: Keys<'_>, base: &str, outer: Protection, report: &mut Report) -> Option<Entrance> {
    keys.is_enabled(report).then_some(())?;
    keys.pass_over(&["description"]);
    let (name, span) = (keys.get::<Name>("name", report), keys.node.span);
    let [path, method, target] = ["path", "method", "flow"].map(|key| keys.require(key, report));
    let auth = Protection::read(&mut keys, outer, report).into_auth(report);
    let (path, method) = (path?, method?);
    let parts = [base, path.as_str()].map(|part| part.trim_matches('/'));
    let whole = text!("/{}", parts.join("/").trim_matches('/'));
    let members =
        [("type", word("http", span)), ("method", method.write()), ("path", word(&whole, path.span))];
    // Nexus has no optional input, so its flows read such fields without declaring them.
    let access = [("undeclared", Node { content: Content::Bool(!is_none(&auth)), span }), ("auth", auth)];
    let name = name.unwrap_or_else(|| Name::new(text!("{method} {whole}"), span));
    Some(Entrance { name, target: target?, trigger: mapping(members.into_iter().chain(access), span) })
}

/// `config/scheduler.yaml`
pub fn schedules(report: &mut Report) -> Vec<Entrance> {
    read_file(report, |file, report| {
        file.items("schedules", report).into_iter().filter_map(|keys| schedule(keys, report)).collect()
    })
}

fn schedule(mut keys: Keys<'_>, report: &mut Report) -> Option<Entrance> {
    keys.is_enabled(report).then_some(())?;
    keys.pass_over(&["description"]);
    let [name, target] = ["name", "service"].map(|key| keys.require(key, report));
    // Go writes a field that is not set as empty text.
    let [cron, interval] =
        ["cron", "interval"].map(|key| keys.get::<Name>(key, report).filter(|set| !set.is_empty()));
    let (others, span) = (["zone", "input"].map(|key| (key, keys.copy(key))), keys.node.span);
    keys.finish(Code::NoEffect, report);
    let timing = match (cron, interval) {
        (Some(cron), None) => [("type", word("cron", span)), ("schedule", cron.write())],
        (None, Some(interval)) => [("type", word("interval", span)), ("every", interval.write())],
        _ => {
            report.add(Code::Conflict, span, "a schedule has either `cron` or `interval`");
            return None;
        }
    };
    Some(Entrance { name: name?, target: target?, trigger: mapping(timing.into_iter().chain(others), span) })
}

impl Entrance {
    /// Checks it as if `flow` had it. `report` is that of its own file.
    pub fn trigger_for(&self, flow: &Flow, report: &mut Report) -> Option<Trigger> {
        let span = self.target.span;
        let stand_in = [
            ("triggers", list(vec![self.trigger.clone()], span)),
            ("pipeline", moved(&flow.pipeline.write(), span)),
            ("steps", list(Vec::new(), span)),
        ];
        let mut read =
            FlowFile::from_document(Some(&mapping(stand_in, span)), Report::new(Arc::clone(&report.source)));
        for found in read.report.diagnostics() {
            *report.add(found.code, found.span, "") = found.clone();
        }
        read.flow.triggers.pop().filter(|_| !read.report.has_errors())
    }

    /// For a target that is a built-in service, and so has no triggers. `source` is its own file.
    pub fn flow_around_service(&self, source: &Source) -> FlowFile {
        let span = self.target.span;
        let given = self.trigger.get("input").and_then(Node::entries).unwrap_or_default();
        let input = given.iter().map(|(name, value)| (name.clone(), computed(member("$", name), value.span)));
        let input = Node { content: Content::Mapping(input.collect()), span };
        let call = mapping(
            [("type", word("invoke", span)), ("service", self.target.write()), ("input", input)],
            span,
        );
        let flow = [
            ("name", self.name.write()),
            ("namespace", word("nexus", span)),
            ("steps", list(vec![call], span)),
        ];
        // One file may give several flows, and each needs a name that is no flow file's.
        let source = Source::new(text!("{} ({})", source.name, self.name), &source.text);
        FlowFile::from_document(Some(&mapping(flow, span)), Report::new(Arc::new(source)))
    }
}

/// The trigger without its spans, which would mean nothing in the file of its flow.
pub fn detached(trigger: &Trigger, report: &Report) -> Trigger {
    Trigger::read(&moved(&trigger.write(), Span::NOWHERE), &mut Report::new(Arc::clone(&report.source)))
}

fn moved(node: &Node, span: Span) -> Node {
    let content = match &node.content {
        Content::List(items) => Content::List(items.iter().map(|item| moved(item, span)).collect()),
        Content::Mapping(entries) => Content::Mapping(
            entries.iter().map(|(key, value)| (Name::new(&key.value, span), moved(value, span))).collect(),
        ),
        scalar => scalar.clone(),
    };
    Node { content, span }
}
