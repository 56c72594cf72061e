//! An `.adapter` file, as a flow that makes one call of `system.sql`.

use weir_model::{Code, Entries, Field, FlowFile, Name, Node, Report, Span};
use weir_value::{Object, text};

use super::keys::Keys;
use super::{list, mapping, statement, word};
use crate::write::{computed, escaped, literal};

const OPERATIONS: [&str; 4] = ["select", "insert", "update", "delete"];
/// These mean what they mean in a flow.
const SHARED: [&str; 6] = ["name", "namespace", "description", "pipeline", "acl", "logTarget"];

pub(crate) fn import(mut report: Report) -> FlowFile {
    let root = crate::parse(&mut report);
    if root.as_ref().is_some_and(Node::is_null) {
        report.add(Code::MissingKey, (0..0).into(), "the adapter is empty");
    }
    let flow = root.as_ref().and_then(|root| Keys::of(root, &mut report)).map(|mut keys| {
        let (span, shared) = (keys.node.span, SHARED.map(|key| (key, keys.copy(key))));
        let steps = steps(&mut keys, &mut report).unwrap_or_default();
        keys.finish(Code::UnknownKey, &mut report);
        mapping(shared.into_iter().chain([("steps", list(steps, span))]), span)
    });
    FlowFile::from_document(flow.as_ref(), report)
}

fn steps(keys: &mut Keys<'_>, report: &mut Report) -> Option<Vec<Node>> {
    Keys::among(keys.get("type", report), &["sql"], report);
    let operation = Keys::among(keys.require("operation", report), &OPERATIONS, report);
    let (connection, sql) = (keys.require("connection", report), keys.require("sql", report));
    let renamed: Entries<Name> = keys.get("outputMap", report).unwrap_or_default();
    let (is_select, connection, sql) = (operation? == "select", connection?, sql?);
    let (span, (statement, params)) = (sql.span, statement::bind(&sql, report)?);
    let connection = Name::new(escaped(&connection), connection.span).write();
    let input =
        mapping([("connection", connection), ("sql", word(&statement, span)), ("params", params)], span);
    let call = |service, output| {
        let name = word(operation.unwrap_or_default(), span);
        let what = [("name", name), ("type", word("invoke", span)), ("service", word(service, span))];
        mapping(what.into_iter().chain([("input", input), ("output", output)]), span)
    };
    if is_select {
        let query = call("system.sql:Query", mapping([("rows", word("results", span))], span));
        return Some([query].into_iter().chain(renaming(&renamed, span)).chain([merging(span)]).collect());
    }
    if let Some((column, _)) = renamed.first() {
        report.add(Code::NoEffect, column.span, "only a `select` has columns to rename");
    }
    Some(vec![call("system.sql:Execute", Node::default())])
}

fn renaming(renamed: &Entries<Name>, span: Span) -> Option<Node> {
    let names: Object = renamed.iter().map(|(column, field)| (&column.value, &field.value)).collect();
    let rows =
        text!("map(results, row => mapKeys(row, column => {}[column] ?? column))", literal(&names.into()));
    let set = mapping([("results", computed(rows, span))], span);
    (!renamed.is_empty()).then(|| mapping([("type", word("map", span)), ("set", set)], span))
}

fn merging(span: Span) -> Node {
    let merged = computed("merge($, first(results) ?? {}, {results: results, row: first(results)})", span);
    mapping([("type", word("map", span)), ("replace", merged)], span)
}
