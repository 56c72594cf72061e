//! Telling a circuit from other JSON. It has no wrapper and no version to go by.

use weir_model::Node;

pub(super) const TYPES: [&str; 10] =
    ["pass", "branch", "parallel", "wait", "batch", "success", "failure", "function", "webhook", "circuit"];

/// Whether the text, which may be malformed, has `"type":` before a type of state.
pub(crate) fn mentions_states(text: &str) -> bool {
    text.split("\"type\"").skip(1).any(|after| {
        let value = after.trim_start().strip_prefix(':').and_then(|rest| rest.trim_start().strip_prefix('"'));
        value.and_then(|value| value.split_once('"')).is_some_and(|(word, _)| TYPES.contains(&word))
    })
}

pub(crate) fn may_be_state(node: &Node) -> bool {
    ["type", "next", "start"].iter().any(|key| node.get(key).is_some())
}

/// Enough for a file that was named as a flow.
pub(crate) fn has_a_state(root: &Node) -> bool {
    root.entries().unwrap_or_default().iter().any(|(_, node)| may_be_state(node))
}

/// What a file that was only found in a folder must be, so that data with a `type` in it is passed over.
pub(crate) fn is_mostly_states(root: &Node) -> bool {
    let entries = root.entries().unwrap_or_default();
    let has_known_type = |node: &Node| {
        node.get("type").and_then(Node::spelling).is_some_and(|word| TYPES.contains(&word.as_str()))
    };
    let is_state = |node| has_known_type(node) || (node.get("type").is_some() && node.get("next").is_some());
    2 * entries.iter().filter(|(_, node)| is_state(node)).count() > entries.len()
}
