//! Writing names, paths and constants in Weir's own notation, so that a vendor's text stays text.

use std::fmt::{Display, Write};

use weir_model::step::Throw;
use weir_model::{Content, Expression, Name, Node, Span, Step, Template};
use weir_value::{Key, Text, Value, text};

/// An expression that gives exactly `text`.
pub fn quoted(text: &str) -> Text {
    let mut written = Text::from("'");
    for character in text.chars() {
        match character {
            '\'' | '\\' => written.extend(['\\', character]),
            '\n' => written.push_str("\\n"),
            '\r' => written.push_str("\\r"),
            '\t' => written.push_str("\\t"),
            _ if character.is_control() => _ = write!(written, "\\u{:04x}", u32::from(character)),
            _ => written.push(character),
        }
    }
    // A path to write to may not hold `${` at all, and a condition is warned of it.
    written.replace("${", "$\\u007b") + "'"
}

/// An expression that gives exactly `value`.
pub fn literal(value: &Value) -> Text {
    match value {
        Value::Text(text) => quoted(text),
        Value::List(items) => text!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(", ")),
        Value::Object(members) => {
            let member = |(name, value): (&Text, _)| {
                text!("{}: {}", if is_word(name) { name.clone() } else { quoted(name) }, literal(value))
            };
            text!("{{{}}}", members.iter().map(member).collect::<Vec<_>>().join(", "))
        }
        Value::Bytes(_) => text!("bytes({value}, 'base64')"),
        Value::Xml(xml) => text!("xml({})", quoted(&xml.to_string())),
        Value::Null | Value::Bool(_) | Value::Number(_) => text!("{value}"),
    }
}

/// Whether `name` can stand in an expression without quotes.
pub fn is_word(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(|character| character.is_alphanumeric() || character == '_')
        && !matches!(name, "null" | "true" | "false" | "in")
}

/// The member `name` of `base`, which is a path, a call or in brackets: `order.id`, `order['odd name']`.
/// Of `$`, it is the bare name where that can be.
pub fn member(base: &str, name: &str) -> Text {
    match (base, is_word(name)) {
        ("$", true) => name.into(),
        (_, true) => text!("{base}.{name}"),
        (_, false) => text!("{base}[{}]", quoted(name)),
    }
}

/// What lies at `keys` in `base`. From `$`, it serves both to read and to name where to write.
pub fn path(base: &str, keys: &[Key]) -> Text {
    keys.iter().fold(base.into(), |base, key| match key {
        Key::Member(name) => member(&base, name),
        Key::Index(index) => text!("{base}[{index}]"),
    })
}

/// A template that gives exactly `text`.
pub fn escaped(text: &str) -> Text {
    text.replace("${", "$${").into()
}

/// Data that gives the value of `expression`.
pub fn computed(expression: impl Display, span: Span) -> Node {
    Node { content: Content::Text(text!("${{{expression}}}")), span }
}

/// `node`, with what `replace` gives in the place of each text. Keys stay.
pub fn replace_texts(node: &Node, replace: &mut impl FnMut(&Name) -> Node) -> Node {
    let content = match &node.content {
        Content::Text(text) => return replace(&Name::new(text, node.span)),
        Content::List(items) => {
            Content::List(items.iter().map(|item| replace_texts(item, replace)).collect())
        }
        Content::Mapping(entries) => Content::Mapping(
            entries.iter().map(|(key, value)| (key.clone(), replace_texts(value, replace))).collect(),
        ),
        scalar => scalar.clone(),
    };
    Node { content, span: node.span }
}

/// A step that fails with exactly this code and message, if `condition` holds or there is none.
pub fn throw(code: &str, message: &str, condition: Option<Text>, span: Span) -> Step {
    let [code, message] = [code, message].map(|text| Some(Template(Name::new(escaped(text), span))));
    let mut step = Step::new(Throw { code, message, data: None }, span);
    step.common.condition = condition.map(|condition| Expression(Name::new(condition, span)));
    step
}
