//! Functions that read, build and reshape objects.

use foldhash::HashSet;
use weir_value::{Key, List, Object, Result, Text, Value, limits, object, text};

use super::expected;
use super::lists::as_items;
use crate::call::Call;
use crate::eval::index;
use crate::function::Body::{Grow, Plain};
use crate::{Category, Function, parse_path};

pub(super) const CATEGORY: Category = Category {
    title: "Objects",
    introduction: "Null counts as an empty object. Members keep their order; a member that is set again keeps \
        its place.",
    functions: &[
        Function {
            signature: "keys(object)",
            summary: "The names of the members.",
            examples: &[("keys({b: 1, a: 2})", r#"["b", "a"]"#)],
            body: Plain(|call| Ok(call.object(0)?.keys().collect::<List>().into())),
        },
        Function {
            signature: "values(object)",
            summary: "The values of the members.",
            examples: &[("values({b: 1, a: 2})", "[1, 2]")],
            body: Plain(|call| Ok(call.object(0)?.values().collect::<List>().into())),
        },
        Function {
            signature: "entries(object)",
            summary: "A `{key, value}` for each member.",
            examples: &[("entries({a: 1})", r#"[{"key": "a", "value": 1}]"#)],
            body: Plain(|call| {
                let entry = |(name, value): (&Text, &Value)| Ok(object! {"key" => name, "value" => value});
                List::try_collect(call.object(0)?.iter().map(entry)).map(Value::from)
            }),
        },
        Function {
            signature: "fromEntries(list)",
            summary: "An object from `{key, value}` objects or `[key, value]` pairs.",
            examples: &[("fromEntries([{key: 'a', value: 1}, ['b', 2]])", r#"{"a": 1, "b": 2}"#)],
            body: Plain(from_entries),
        },
        Function {
            signature: "get(value, path)",
            summary: "What is at a path given as text, or null. An empty path gives the value itself.",
            examples: &[("get({a: [{b: 7}]}, 'a[0].b')", "7"), ("get({}, 'a.b')", "null")],
            body: Plain(get),
        },
        Function {
            signature: "has(value, path)",
            summary: "Whether something is at a path given as text, even if it is null.",
            examples: &[("has({a: [null]}, 'a[0]')", "true"), ("has({a: 1}, 'b')", "false")],
            body: Plain(|call| Ok(call.value(0).at(&path_argument(call)?).is_some().into())),
        },
        Function {
            signature: "put(object, name, value)",
            summary: "The object with that member set. The name is not a path.",
            examples: &[("put({a: 1}, 'b.c', 2)", r#"{"a": 1, "b.c": 2}"#)],
            body: Grow(|object, member| extend(object, [(&member[0].to_text()?, &member[1])].into_iter())),
        },
        Function {
            signature: "merge(object, ...more)",
            summary: "The members of all the objects. Of two with one name, the later wins.",
            examples: &[("merge({a: 1, b: 1}, null, {b: 2})", r#"{"a": 1, "b": 2}"#)],
            body: Grow(merge),
        },
        Function {
            signature: "mergeDeep(object, other)",
            summary: "As `merge`, but two objects under one name are merged too.",
            examples: &[("mergeDeep({a: {x: 1}}, {a: {y: 2}})", r#"{"a": {"x": 1, "y": 2}}"#)],
            body: Plain(|call| Ok(merge_deep(call.object(0)?, &call.object(1)?).into())),
        },
        Function {
            signature: "pick(object, names)",
            summary: "Only the members with these names, in that order. `names` is a list, or one name.",
            examples: &[("pick({a: 1, b: 2, c: 3}, ['c', 'a', 'x'])", r#"{"c": 3, "a": 1}"#)],
            body: Plain(|call| {
                let object = call.object(0)?;
                let names: Vec<_> = names(call)?;
                Ok(names.iter().filter_map(|name| Some((name, object.get(name)?))).collect::<Object>().into())
            }),
        },
        Function {
            signature: "omit(object, names)",
            summary: "All but the members with these names.",
            examples: &[("omit({a: 1, b: 2}, 'a')", r#"{"b": 2}"#)],
            body: Plain(|call| {
                let names: HashSet<_> = names(call)?;
                Ok(call
                    .object(0)?
                    .iter()
                    .filter(|(name, _)| !names.contains(*name))
                    .collect::<Object>()
                    .into())
            }),
        },
        Function {
            signature: "mapValues(object, (value, name) => new)",
            summary: "The object with each value replaced by that of the lambda.",
            examples: &[("mapValues({a: 1, b: 2}, n => n * 10)", r#"{"a": 10, "b": 20}"#)],
            body: Plain(|call| {
                rebuild(call, |name, value| Ok(Some((name.clone(), call.apply(1, &[value, &name.into()])?))))
            }),
        },
        Function {
            signature: "mapKeys(object, (name, value) => new)",
            summary: "The object with each name replaced by the value of the lambda.",
            examples: &[("mapKeys({orderId: 1}, name => snakeCase(name))", r#"{"order_id": 1}"#)],
            body: Plain(|call| {
                rebuild(call, |name, value| {
                    Ok(Some((call.apply(1, &[&name.into(), value])?.to_text()?, value.clone())))
                })
            }),
        },
        Function {
            signature: "filterValues(object, (value, name) => test)",
            summary: "The members that pass the test.",
            examples: &[("filterValues({a: 0, b: null}, v => v != null)", r#"{"a": 0}"#)],
            body: Plain(|call| {
                rebuild(call, |name, value| {
                    Ok(call
                        .apply(1, &[value, &name.into()])?
                        .is_true()
                        .then(|| (name.clone(), value.clone())))
                })
            }),
        },
    ],
};

fn from_entries(call: &Call<'_>) -> Result<Value> {
    let mut object = Object::new();
    for entry in call.list(0)? {
        let (name, value) = match (entry.get("key"), as_items(entry)) {
            (Some(name), _) => (name, entry.get("value").unwrap_or(Value::NULL)),
            (None, [name, value]) => (name, value),
            _ => {
                let found = entry.describe();
                return Err(call.fault(text!("an entry is `{{key, value}}` or a list of two, not {found}")));
            }
        };
        object.insert(name.to_text()?, value);
    }
    Ok(object.into())
}

fn get(call: &Call<'_>) -> Result<Value> {
    if let position @ Value::Number(_) = call.value(1) {
        return Ok(index(call.value(0), position).into());
    }
    Ok(call.value(0).at(&path_argument(call)?).into())
}

fn path_argument(call: &Call<'_>) -> Result<Vec<Key>> {
    match call.text(1)?.as_str() {
        "" => Ok(Vec::new()),
        path => {
            parse_path(path).map_err(|error| call.fault(text!("in the path `{path:.80}`: {}", error.message)))
        }
    }
}

fn extend<'a>(
    object: &mut Value,
    members: impl Iterator<Item = (&'a Text, &'a Value)> + Clone,
) -> Result<()> {
    match object {
        Value::Object(object) => object.extend(members),
        Value::Null => {
            let mut new = Object::new();
            new.extend(members).map(|()| *object = new.into())
        }
        other => Err(expected("an object", other)),
    }
}

/// Gathers `more` first, so that `object` changes in one step or not at all.
fn merge(object: &mut Value, more: &[Value]) -> Result<()> {
    let mut gathered: Option<Object> = None;
    for other in more.iter().filter_map(Value::present) {
        let other = other.as_object().ok_or_else(|| expected("an object", other))?;
        match &mut gathered {
            Some(gathered) => gathered.extend(other.iter())?,
            None => gathered = Some(other.clone()),
        }
    }
    extend(object, gathered.unwrap_or_default().iter())
}

fn merge_deep(mut object: Object, other: &Object) -> Object {
    for (name, new) in other.iter() {
        match (object.get(name), new) {
            (Some(Value::Object(old)), Value::Object(new)) => {
                object.insert(name, merge_deep(old.clone(), new));
            }
            _ => object.insert(name, new),
        }
    }
    object
}

fn names<C: FromIterator<Text>>(call: &Call<'_>) -> Result<C> {
    as_items(call.whole(1)?).iter().map(Value::to_text).collect()
}

/// A new object from what `change` makes of each member.
fn rebuild(
    call: &Call<'_>,
    change: impl Fn(&Text, &Value) -> Result<Option<(Text, Value)>>,
) -> Result<Value> {
    let old = call.object(0)?;
    let (mut new, mut size) = (Object::with_capacity(old.len()), 0);
    for (name, value) in old.iter() {
        if let Some((name, value)) = change(name, value)? {
            size += name.len() as u64 + value.size();
            limits::check_size(size)?;
            new.insert(name, value);
        }
    }
    Ok(new.into())
}
