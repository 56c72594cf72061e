//! A JSON Schema reduced to what a call is checked against, with no references left in it.
//!
//! A reduced schema may have `types`, `enum`, `items`, `properties`, `required` and `others`, which is `refused` or
//! `unusual`. It never refuses what the whole schema allows: whatever it cannot express, it lets pass.

use weir_value::{List, Object, Value};

use super::document::resolve;
use super::{entries, list, member, word};

/// Schemas refer to each other in circles and in great numbers, so they are followed only this far.
const DEPTH: usize = 6;
const SCHEMAS: usize = 2000;

pub(super) fn reduce(root: &Value, schema: &Value) -> Value {
    // What is deepest goes first, so that every member of a large body is still known.
    let attempt = |depth| Reducer { root, schemas_left: SCHEMAS }.reduce(schema, depth);
    (1..=DEPTH).rev().find_map(attempt).unwrap_or_default().into()
}

struct Reducer<'d> {
    root: &'d Value,
    schemas_left: usize,
}

impl<'d> Reducer<'d> {
    /// `None` if it is too large.
    fn reduce(&mut self, schema: &'d Value, depth: usize) -> Option<Object> {
        let mut reduced = Object::new();
        if depth == 0 {
            return Some(reduced);
        }
        let (mut parts, mut is_nullable) = (Vec::new(), false);
        self.gather(schema, &mut parts, &mut is_nullable, DEPTH)?;
        let first = |keyword| parts.iter().find_map(|part| part.get(keyword));
        if parts.iter().any(|part| is_file(part)) {
            return Some(reduced);
        }
        if let Some(types) = first("type") {
            let named = types.items().cloned();
            reduced.insert("types", named.chain(is_nullable.then(|| "null".into())).collect::<List>());
        }
        if let Some(choices) =
            first("enum").cloned().or_else(|| first("const").map(|only| vec![only.clone()].into()))
        {
            reduced.insert("enum", choices);
        }
        if let Some(items) = first("items").filter(|_| first("prefixItems").is_none()) {
            reduced.insert("items", self.reduce(items, depth - 1)?);
        }
        let (mut properties, mut exempt) = (Object::new(), Vec::new());
        for (name, property) in parts.iter().flat_map(|part| entries(part, "properties")) {
            let target = resolve(self.root, property).unwrap_or(property);
            // A file is given beside the body.
            if [property, target].iter().any(|it| member(it, "readOnly").is_true() || is_file(it)) {
                exempt.push(name.as_str());
            }
            properties.insert(name, self.reduce(property, depth - 1)?);
        }
        let required = parts.iter().flat_map(|part| list(part, "required"));
        let required: List =
            required.filter(|name| name.as_str().is_some_and(|name| !exempt.contains(&name))).collect();
        if !required.is_empty() {
            reduced.insert("required", required);
        }
        if !properties.is_empty() {
            let is_open =
                ["oneOf", "anyOf", "patternProperties", "discriminator", "if"].map(first) != [None; 5];
            match first("additionalProperties") {
                _ if is_open => {}
                Some(Value::Bool(false)) => reduced.insert("others", "refused"),
                Some(_) => {}
                None => reduced.insert("others", "unusual"),
            }
            reduced.insert("properties", properties);
        }
        Some(reduced)
    }

    /// The schemas that all apply where `schema` does. A choice between one schema and null is that schema.
    fn gather(
        &mut self,
        schema: &'d Value,
        parts: &mut Vec<&'d Value>,
        is_nullable: &mut bool,
        depth: usize,
    ) -> Option<()> {
        self.schemas_left = self.schemas_left.checked_sub(1)?;
        let (Ok(target), 1..) = (resolve(self.root, schema), depth) else { return Some(()) };
        *is_nullable |= [schema, target]
            .iter()
            .any(|it| member(it, "nullable").is_true() || member(it, "x-nullable").is_true());
        match target.get("anyOf").or(target.get("oneOf")).and_then(Value::as_list).map(|choices| &choices[..])
        {
            Some([only, null] | [null, only]) if word(null, "type") == "null" => {
                *is_nullable = true;
                return self.gather(only, parts, is_nullable, depth - 1);
            }
            _ => parts.push(target),
        }
        list(target, "allOf").iter().try_for_each(|part| self.gather(part, parts, is_nullable, depth - 1))
    }
}

fn is_file(schema: &Value) -> bool {
    word(schema, "type") == "file"
        || word(schema, "format") == "binary"
        || schema.get("contentMediaType").is_some()
        || schema.get("items").is_some_and(is_file)
}
