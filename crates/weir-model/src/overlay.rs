//! Laying an environment's keys over those of `weir.yaml`.

use crate::{Content, Name, Node};

/// Mappings are merged key by key, and all else is replaced. An environment or a section that is left empty, as
/// when its lines are commented out, changes nothing.
pub(crate) fn overlay(settings: &Node, changes: &Node) -> Node {
    if changes.is_null() {
        return settings.clone();
    }
    let Some(sections) = changes.entries() else { return changes.clone() };
    let filled = sections.iter().filter(|(_, section)| !section.is_null()).cloned();
    merge(settings, &Node { content: Content::Mapping(filled.collect()), span: changes.span }, false)
}

fn merge(own: &Node, changes: &Node, is_in_connections: bool) -> Node {
    let (Some(entries), Some(changed)) = (own.entries(), changes.entries()) else { return changes.clone() };
    if is_in_connections && is_another_thing(own, changes) {
        return changes.clone();
    }
    let merged = |(key, node): &(Name, Node)| {
        let is_in_connections = is_in_connections || key.value == "connections";
        (
            key.clone(),
            changes.get(key).map_or_else(|| node.clone(), |new| merge(node, new, is_in_connections)),
        )
    };
    let added = changed.iter().filter(|(key, _)| own.get(key).is_none()).cloned();
    Node { content: Content::Mapping(entries.iter().map(merged).chain(added).collect()), span: own.span }
}

/// The old keys mean nothing beside another `type`, or another place for a secret.
fn is_another_thing(own: &Node, changes: &Node) -> bool {
    let spelling = |node: &Node| node.get("type")?.spelling().map(|name| name.value);
    let is_place =
        |node: &Node| matches!(node.entries(), Some([(key, _)]) if matches!(key.as_str(), "env" | "file"));
    spelling(changes).is_some_and(|new| Some(new) != spelling(own)) || (is_place(own) && is_place(changes))
}
