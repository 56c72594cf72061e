//! Changing XML at a path.

use weir_value::{Result, Value, text};
use weir_xml::edit::{self, Content, Position};
use weir_xml::xpath::Item;

use super::document;
use super::query::Query;
use crate::call::Call;

pub(super) fn set(call: &Call<'_>) -> Result<Value> {
    let [namespaces, variables, rename, create] =
        call.options(3, ["namespaces", "variables", "rename", "create"])?;
    let value = piece(call, 2, call.whole(2)?)?;
    let subject = document(call, 0)?;
    Query::new(call, Some(subject.clone()), namespaces, variables)?.run(|query| {
        let found = query.evaluate()?;
        let is_missing = matches!(&found, Item::Nodes(nodes) if nodes.is_empty());
        if is_missing && create.is_true() {
            return Ok(edit::create(
                subject.root(),
                &query.xpath,
                &query,
                content(&value),
                rename.is_true(),
            )?
            .into());
        }
        Ok(edit::set(&subject, found.single()?, content(&value), rename.is_true())?.into())
    })
}

pub(super) fn insert(call: &Call<'_>) -> Result<Value> {
    let [namespaces, variables, position] = call.options(3, ["namespaces", "variables", "position"])?;
    let position = match position.to_text()?.as_str() {
        "" | "last" => Position::Last,
        "first" => Position::First,
        "before" => Position::Before,
        "after" => Position::After,
        _ => {
            return Err(call.fault(text!(
                "`position` must be first, last, before or after, not {}",
                position.describe()
            )));
        }
    };
    let (subject, pieces) = (document(call, 0)?, pieces(call, 2)?);
    let contents: Vec<_> = pieces.iter().map(content).collect();
    Query::new(call, Some(subject.clone()), namespaces, variables)?
        .run(|query| Ok(edit::insert(&subject, query.evaluate()?.single()?, position, &contents)?.into()))
}

pub(super) fn remove(call: &Call<'_>) -> Result<Value> {
    let query = Query::read(call)?;
    let subject = query.subject.as_ref().ok_or_else(|| call.wrong(0, "XML"))?;
    query.run(|query| Ok(edit::remove(subject, &query.evaluate()?.into_nodes()?)?.into()))
}

/// An argument that is one piece of content or a list of them, each as XML or as text.
pub(super) fn pieces(call: &Call<'_>, position: usize) -> Result<Vec<Value>> {
    match call.whole(position)? {
        Value::List(list) => list.iter().map(|each| piece(call, position, each)).collect(),
        single => piece(call, position, single).map(|piece| vec![piece]),
    }
}

fn piece(call: &Call<'_>, position: usize, value: &Value) -> Result<Value> {
    match value {
        Value::Xml(_) => Ok(value.clone()),
        Value::List(_) | Value::Object(_) => Err(call.wrong(position, "XML or text")),
        _ => value.to_text().map(Value::from),
    }
}

fn content(piece: &Value) -> Content<'_> {
    match piece {
        Value::Xml(xml) => Content::Element(xml.root()),
        _ => Content::Text(piece.as_str().unwrap_or_default()),
    }
}
