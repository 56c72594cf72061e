//! XML as plain data, and back.

use weir_value::{Fault, List, Object, Result, Text, Value, text};
use weir_xml::{Builder, Kind, Name, Node, trim};

use super::document;
use crate::call::Call;

const TEXT: &str = "#text";
const XMLNS: &str = "@xmlns";

pub(super) fn from_xml(call: &Call<'_>) -> Result<Value> {
    let [lists] = call.options(1, ["lists"])?;
    let lists = lists.as_list().map_or(std::slice::from_ref(lists), |names| names);
    let xml = document(call, 0)?;
    Ok(Object::from_iter([(xml.root().name().written(), data(xml.root(), lists)?)]).into())
}

fn data(element: Node<'_>, lists: &[Value]) -> Result<Value> {
    let mut members = Object::new();
    for (prefix, namespace) in element.declarations() {
        members.insert(if prefix.is_empty() { XMLNS.into() } else { text!("{XMLNS}:{prefix}") }, namespace);
    }
    for attribute in element.attributes() {
        members.insert(text!("@{}", attribute.name().written()), attribute.value());
    }
    if members.is_empty() && element.elements().next().is_none() {
        return Ok(element.text().into());
    }
    for child in element.elements() {
        let (name, value) = (child.name().written(), data(child, lists)?);
        if members.contains(&name) {
            members.update(&name, |known| {
                let mut list = match std::mem::take(known) {
                    Value::List(list) => list,
                    first => List::from_iter([first]),
                };
                list.push(value).map(|()| *known = list.into())
            })?;
        } else if lists.iter().any(|listed| listed.as_str() == Some(&name)) {
            members.insert(name, vec![value]);
        } else {
            members.insert(name, value);
        }
    }
    let own: String = element.children().filter(|node| node.kind() == Kind::Text).map(Node::value).collect();
    if !own.is_empty() && (element.elements().next().is_none() || !trim(&own).is_empty()) {
        members.insert(TEXT, own);
    }
    Ok(members.into())
}

pub(super) fn to_xml(call: &Call<'_>) -> Result<Value> {
    let object = call.object(0)?;
    let (Some((name, value)), 1) = (object.iter().next(), object.len()) else {
        return Err(
            call.fault(text!("the object must have one member, for the root element, not {}", object.len()))
        );
    };
    let mut builder = Builder::new();
    write(&mut builder, name, value)?;
    Ok(builder.finish()?.into())
}

fn write(builder: &mut Builder, name: &str, value: &Value) -> Result<()> {
    if let Value::List(list) = value {
        return list.iter().try_for_each(|each| match each {
            Value::List(_) => Err(unfit(name, "a list in a list")),
            _ => write(builder, name, each),
        });
    }
    let members = || value.as_object().into_iter().flat_map(Object::iter);
    let own = |prefix: &str| members().find(|(key, _)| declared(key) == Some(prefix))?.1.to_text().ok();
    builder.start(Name::parse(name, |prefix| own(prefix).or_else(|| inherited(builder, prefix)))?)?;
    for (key, member) in members() {
        if let Some(prefix) = declared(key) {
            builder.declare(prefix, &plain(key, member)?)?;
        }
    }
    for (key, member) in members().filter(|(key, member)| declared(key).is_none() && !member.is_null()) {
        if let Some(written) = key.strip_prefix('@') {
            let name =
                Name::parse(written, |prefix| inherited(builder, prefix).filter(|_| !prefix.is_empty()))?;
            builder.attribute(&name, &plain(key, member)?)?;
        }
    }
    for (key, member) in members().filter(|(key, _)| !key.starts_with('@')) {
        if key == TEXT { builder.text(&plain(key, member)?)? } else { write(builder, key, member)? }
    }
    match value {
        Value::Object(_) => {}
        Value::Xml(xml) => builder.copy(xml.root())?,
        _ => builder.text(&value.to_text()?)?,
    }
    builder.end();
    Ok(())
}

/// The prefix that a member of this name declares.
fn declared(key: &str) -> Option<&str> {
    if key == XMLNS { Some("") } else { key.strip_prefix(XMLNS)?.strip_prefix(':') }
}

fn inherited(builder: &Builder, prefix: &str) -> Option<Text> {
    Some(builder.lookup(prefix)).filter(|namespace| !namespace.is_empty()).map(Text::from)
}

fn plain(key: &str, value: &Value) -> Result<Text> {
    match value {
        Value::List(_) | Value::Object(_) => Err(unfit(key, &value.describe())),
        _ => value.to_text(),
    }
}

fn unfit(key: &str, what: &str) -> Fault {
    Fault::expression(text!("jsonToXml: `{key:.80}` is {what}, which XML has no form for"))
}
