//! What can be wrong with a flow's triggers, beyond the kinds of their values.

use weir_value::{Duration, Value, nearest, text};

use super::{Intake, Missed, Queue, Schedule, Trigger, TriggerKind, route};
use crate::{Code, Content, Flow, Node, Report, Span};

impl TriggerKind {
    /// The key that it cannot do without, and its other keys.
    fn keys(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Http => ("path", &["method", "auth", "undeclared", "respond", "idempotencyKey"]),
            Self::Cron => ("schedule", &["zone", "missed", "input"]),
            Self::Interval => ("every", &["missed", "input"]),
            Self::Folder => ("path", &["connection", "pattern", "marker", "stableFor", "every", "input"]),
            Self::Nats => ("stream", &["connection", "subject", "consumer", "deliver", "backlog"]),
            Self::Soap => ("wsdl", &["service", "port", "operation", "signal", "keys", "start", "auth"]),
        }
    }
}

/// `written` is what the triggers of `flow` were read from.
pub(crate) fn check(written: &Node, flow: &Flow, report: &mut Report) {
    let Content::List(nodes) = &written.content else { return };
    for (trigger, node) in flow.triggers.iter().zip(nodes) {
        // Nothing more can be said of one whose type is missing or unknown.
        if node.get("type").and_then(Node::spelling).is_none_or(|word| word.value != trigger.kind.word()) {
            continue;
        }
        check_keys(trigger.kind, node, report);
        match trigger.kind {
            TriggerKind::Http => route::check(trigger, &flow.pipeline, report),
            TriggerKind::Cron | TriggerKind::Interval => {
                Schedule::read(trigger, report);
                check_input(trigger, &[], node.span, flow, report);
            }
            TriggerKind::Folder => {
                Intake::read(trigger, report);
                check_input(trigger, &Intake::FIELDS, node.span, flow, report);
            }
            TriggerKind::Nats => {
                Queue::read(trigger, report);
                if trigger.connection.is_none() {
                    report.add(Code::MissingKey, node.span, "a trigger of type `nats` needs `connection`");
                }
            }
            TriggerKind::Soap => check_soap(trigger, node.span, report),
        }
        if flow.durable == Some(false) {
            check_needs_no_record(trigger, node, report);
        }
    }
}

fn check_keys(kind: TriggerKind, node: &Node, report: &mut Report) {
    let (needed, others) = kind.keys();
    let keys = || node.entries().unwrap_or_default().iter().map(|(key, _)| key);
    let is_declared = |key: &str| Trigger::OUTLINE.members.iter().any(|member| member.key == key);
    let own = || std::iter::once(needed).chain(others.iter().copied());
    for key in
        keys().filter(|key| key.value != "type" && is_declared(key) && own().all(|own| own != key.value))
    {
        report
            .add(Code::UnknownKey, key.span, text!("a trigger of type `{}` has no `{key}`", kind.word()))
            .suggest("", own());
    }
    let is_misspelt = keys().any(|key| !is_declared(key) && nearest(key, [needed]).is_some());
    if node.get(needed).is_none_or(Node::is_null) && !is_misspelt {
        report.add(
            Code::MissingKey,
            node.span,
            text!("a trigger of type `{}` needs `{needed}`", kind.word()),
        );
    }
}

fn check_soap(trigger: &Trigger, whole: Span, report: &mut Report) {
    route::check_auth(trigger, report);
    for (key, given) in [("service", &trigger.service), ("operation", &trigger.operation)] {
        if given.is_none() {
            report.add(Code::MissingKey, whole, text!("a trigger of type `soap` needs `{key}`"));
        }
    }
    if !trigger.start && trigger.keys.is_empty() {
        report
            .add(Code::MissingKey, whole, "no message of this trigger could reach a run")
            .hint("give it `start: true`, `keys`, or both");
    }
}

/// No caller is there to be told of a wrong input, so it is found now. The trigger itself gives `supplied`.
fn check_input(trigger: &Trigger, supplied: &[&str], whole: Span, flow: &Flow, report: &mut Report) {
    for (name, node) in trigger.input.iter() {
        if supplied.contains(&name.as_str()) {
            report.add(Code::Conflict, name.span, text!("the trigger sets `{name}` itself"));
        }
        warn_of_templates(node, report);
    }
    let declared = flow.pipeline.input.as_deref().unwrap_or_default();
    for (name, declared) in declared.iter().filter(|(name, _)| !supplied.contains(&name.as_str())) {
        match trigger.input.iter().find(|(given, _)| given.value == name.value) {
            Some((_, node)) if declared.kind.accepts(&node.to_value()) => {}
            Some((_, node)) if declared.optional && node.is_null() => {}
            Some((_, node)) => node.refuse(declared.kind.describe(), report),
            None if declared.optional => {}
            None => {
                report
                    .add(Code::MissingKey, whole, text!("the trigger does not give the input `{name}`"))
                    .related(name.span, "declared here")
                    .hint("add it to the trigger's `input`, or make it optional with `?`");
            }
        }
    }
}

fn warn_of_templates(node: &Node, report: &mut Report) {
    match &node.content {
        Content::Text(text) if text.contains("${") => {
            report
                .add(Code::Suspicious, node.span, "a trigger's `input` is not evaluated, so this stays text")
                .hint("compute it in a step, where `$$.trigger.time` and `$$.vars` are at hand");
        }
        Content::List(items) => items.iter().for_each(|item| warn_of_templates(item, report)),
        Content::Mapping(entries) => entries.iter().for_each(|(_, item)| warn_of_templates(item, report)),
        _ => {}
    }
}

fn check_needs_no_record(trigger: &Trigger, node: &Node, report: &mut Report) {
    let (key, what) = match trigger.kind {
        TriggerKind::Folder => ("type", "which files it has taken"),
        TriggerKind::Nats | TriggerKind::Soap => ("type", "which messages it has taken"),
        TriggerKind::Http if trigger.idempotency_key.is_some() => {
            ("idempotencyKey", "which keys it has seen")
        }
        TriggerKind::Cron | TriggerKind::Interval if trigger.missed != Missed::Skip => {
            ("missed", "which ticks it has missed")
        }
        _ => return,
    };
    let span = node.get(key).map_or(node.span, |value| value.span);
    report.add(Code::Conflict, span, text!("a flow with `durable: false` cannot remember {what}"));
}

/// A trigger has no pipeline, so its durations are never templates.
pub(super) fn read_duration(written: &crate::Duration, report: &mut Report) -> Option<Duration> {
    let duration = Value::from(&written.0.value).to_duration();
    duration.map_err(|fault| report.add(Code::WrongValue, written.0.span, fault.message())).ok()
}
