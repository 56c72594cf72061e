//! Functions on data that may hold a list where one value is expected, or the other way round.

use std::collections::BTreeMap;

use weir_value::{List, Result, Text, Value, limits};

use super::lists::as_items;
use crate::call::Call;
use crate::function::Body::Plain;
use crate::{Category, Function};

pub(super) const CATEGORY: Category = Category {
    title: "Nested lists",
    introduction: "For data that may hold a list where one value is expected, or the other way round.",
    functions: &[
        Function {
            signature: "items(value)",
            summary: "As `list`, but an object gives its values.",
            examples: &[("items({a: 1, b: 2})", "[1, 2]"), ("items('a')", r#"["a"]"#)],
            body: Plain(|call| items(call, call.value(0)).map(Value::from)),
        },
        Function {
            signature: "dig(value, ...names)",
            summary: "What the names lead to, through the first item of any list on the way.",
            examples: &[("dig({lines: [{qty: 2}, {qty: 5}]}, 'lines', 'qty')", "2")],
            body: Plain(|call| {
                let mut value = call.value(0);
                for position in (1..).take_while(|&position| call.has(position)) {
                    while let Value::List(list) = value {
                        value = list.first().unwrap_or(Value::NULL);
                    }
                    value = value.get(&call.text(position)?).unwrap_or(Value::NULL);
                }
                Ok(value.clone())
            }),
        },
        Function {
            signature: "unnest(value, ...paths)",
            summary: "A row for each item of the lists that the paths go through: the value, with the item in the \
                place of its list. A path is a name or a list of names. If it meets no list on the way, the `items` \
                at its end count. Lists side by side advance together, and the shorter gives null.",
            examples: &[
                (
                    "unnest({id: 7, tags: ['a', 'b']}, 'tags')",
                    r#"[{"id": 7, "tags": "a"}, {"id": 7, "tags": "b"}]"#,
                ),
                ("unnest([{at: [{n: 1}, {n: 2}]}], ['at', 'n'])", r#"[{"at": {"n": 1}}, {"at": {"n": 2}}]"#),
                ("unnest({a: [1, 2], b: [3]}, 'a', 'b')", r#"[{"a": 1, "b": 3}, {"a": 2, "b": null}]"#),
            ],
            body: Plain(|call| {
                let mut paths = Paths::default();
                for position in (1..).take_while(|&position| call.has(position)) {
                    let mut end = &mut paths;
                    // No value is deeper.
                    for name in as_items(call.whole(position)?).iter().take(limits::VALUE_DEPTH as usize + 1)
                    {
                        end = end.0.entry(name.to_text()?).or_default();
                    }
                }
                Ok(rows(call, call.value(0), &paths, false)?.unwrap_or_default().into())
            }),
        },
    ],
};

fn items(call: &Call<'_>, value: &Value) -> Result<List> {
    match value {
        Value::List(list) => Ok(list.clone()),
        Value::Object(object) => call.env().spend(object.len() as u64).map(|()| object.values().collect()),
        other => Ok(List::from_iter(as_items(other))),
    }
}

/// Paths, with their common beginnings joined.
#[derive(Default)]
struct Paths(BTreeMap<Text, Self>);

/// `None` if the value stays as it is, in however many rows those beside it make.
fn rows(call: &Call<'_>, value: &Value, paths: &Paths, is_in_list: bool) -> Result<Option<List>> {
    call.env().spend(1 + paths.0.len() as u64)?;
    let mut all = List::new();
    match value {
        _ if paths.0.is_empty() => return (!is_in_list).then(|| items(call, value)).transpose(),
        Value::List(list) => {
            for item in list {
                match rows(call, item, paths, true)? {
                    Some(rows) => all.extend(&rows)?,
                    None => all.push(item.clone())?,
                }
            }
        }
        Value::Object(object) => {
            let mut columns = Vec::new();
            for (name, onward) in &paths.0 {
                let member = object.get(name).unwrap_or(Value::NULL);
                columns.extend(rows(call, member, onward, is_in_list)?.map(|column| (name, column)));
            }
            let Some(longest) = columns.iter().map(|(_, column)| column.len()).max() else { return Ok(None) };
            for index in 0..longest {
                call.env().spend(object.len() as u64)?;
                let mut row = object.clone();
                columns.iter().for_each(|(name, column)| row.insert(*name, column.get(index)));
                all.push(row.into())?;
            }
        }
        _ if is_in_list => return Ok(None),
        _ => {}
    }
    Ok(Some(all))
}
