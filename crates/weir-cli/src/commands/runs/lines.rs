//! What the API gives, as lines for people.

use weir_value::{Object, Text, Value, object};

/// Empty if there is no such member.
pub(super) fn text(of: &Value, name: &str) -> Text {
    of.get(name).and_then(|member| member.to_text().ok()).unwrap_or_default()
}

pub(super) fn run(run: &Value) -> String {
    let [id, status, created, flow] = ["id", "status", "created", "flow"].map(|name| text(run, name));
    format!("{id}  {status:<9}  {created}  {flow}")
}

pub(super) fn step(step: &Value) -> String {
    let [status, ms, kind, name, flow, path] =
        ["status", "ms", "type", "name", "flow", "path"].map(|name| text(step, name));
    let name = if name.is_empty() { String::new() } else { format!(" `{name}`") };
    format!("{status:<9}  {kind}{name} at {flow} {path}, {ms} ms{}", error(step))
}

pub(super) fn backlog(backlog: &Value) -> String {
    let [flow, stream, waiting, unfinished, failed, trouble] =
        ["flow", "stream", "waiting", "unfinished", "failed", "trouble"].map(|name| text(backlog, name));
    let (waiting, trouble) =
        if trouble.is_empty() { (&*waiting, String::new()) } else { ("?", format!("  {trouble}")) };
    format!("{flow}  {waiting} waiting in {stream}, {unfinished} unfinished, {failed} failed{trouble}")
}

pub(super) fn replayed(answer: &Value) -> String {
    format!("{} replayed", text(answer, "replayed"))
}

pub(super) fn refusal(refusal: &Value) -> String {
    format!("{}  not replayed: {}", text(refusal, "id"), text(refusal, "reason"))
}

/// A run as it is now, in the form of the event that would have told of it.
pub(super) fn as_event(run: &Value) -> Value {
    object! {"run" => run.get("id"), "flow" => run.get("flow"), "status" => run.get("status"), "error" => run.get("error")}
}

pub(super) fn named(name: &str, event: Value) -> Value {
    let members = event.as_object().cloned().unwrap_or_default();
    std::iter::once(("event".into(), name.into())).chain(members).collect::<Object>().into()
}

pub(super) fn event(event: &Value) -> String {
    let run = text(event, "run");
    match &*text(event, "event") {
        "run" => format!("{run}  {:<9}  {}{}", text(event, "status"), text(event, "flow"), error(event)),
        "step" => format!("{run}    {}", step(event.get("step").unwrap_or(Value::NULL))),
        "progress" => {
            let components = event.get("components").and_then(Value::as_list).cloned().unwrap_or_default();
            let sent = components.iter().map(|one| format!("{} {}", text(one, "name"), text(one, "out")));
            format!("{run}    {}", sent.collect::<Vec<_>>().join(", "))
        }
        "deployed" => format!("reloaded, with {} flows", text(event, "flows")),
        _ => event.to_string(),
    }
}

fn error(of: &Value) -> String {
    let error = of.get("error").and_then(Value::present);
    error.map(|error| format!(": {}: {}", text(error, "code"), text(error, "message"))).unwrap_or_default()
}
