//! Functions that build, search and transform lists.

use std::slice::from_ref;

use weir_value::{Bytes, List, Result, Text, Value, limits};

use super::expected;
use crate::call::{Call, bytes_of};
use crate::function::Body::{Grow, Plain};
use crate::{Category, Function};

pub(super) const CATEGORY: Category = Category {
    title: "Lists",
    introduction: "Null counts as an empty list. `len`, `contains`, `indexOf`, `slice` and `join` are under \
        [Text](#text).",
    functions: &[
        Function {
            signature: "map(list, (item, index) => value)",
            summary: "The value of the lambda for each item.",
            examples: &[("map([1, 2], n => n * 10)", "[10, 20]"), ("map(['a', 'b'], (_, i) => i)", "[0, 1]")],
            body: Plain(|call| call.mapped().map(Value::from)),
        },
        Function {
            signature: "flatMap(list, (item, index) => values)",
            summary: "The lists that the lambda gives, as one. Null adds nothing, and any other value adds itself.",
            examples: &[(
                "flatMap([{tags: ['a', 'b']}, {}, {tags: 'c'}], x => x.tags)",
                r#"["a", "b", "c"]"#,
            )],
            body: Plain(|call| {
                let mut flat = List::new();
                call.each()?.try_for_each(|pair| flat.extend(as_items(&pair?.1)))?;
                Ok(flat.into())
            }),
        },
        Function {
            signature: "filter(list, (item, index) => test)",
            summary: "The items that pass the test.",
            examples: &[("filter([1, 2, 3], n => n != 2)", "[1, 3]")],
            body: Plain(|call| {
                let passed =
                    call.each()?.map(|pair| pair.map(|(item, test)| test.is_true().then(|| item.clone())));
                List::try_collect(passed.filter_map(Result::transpose)).map(Value::from)
            }),
        },
        Function {
            signature: "find(list, (item, index) => test)",
            summary: "The first item that passes the test, or null.",
            examples: &[("find([1, 5, 9], n => n > 3)", "5")],
            body: Plain(|call| Ok(first_where(call, true)?.map(|(_, item)| item).into())),
        },
        Function {
            signature: "findIndex(list, (item, index) => test)",
            summary: "The position of the first item that passes the test, or -1.",
            examples: &[("findIndex([1, 5, 9], n => n > 3)", "1")],
            body: Plain(|call| Ok(first_where(call, true)?.map_or((-1).into(), |(index, _)| index.into()))),
        },
        Function {
            signature: "any(list, (item, index) => test?)",
            summary: "Whether some item passes the test or, without a test, is true.",
            examples: &[("any([1, 5], n => n > 3)", "true"), ("any([])", "false")],
            body: Plain(|call| Ok(first_where(call, true)?.is_some().into())),
        },
        Function {
            signature: "all(list, (item, index) => test?)",
            summary: "Whether every item passes the test or, without a test, is true.",
            examples: &[("all([1, 5], n => n > 3)", "false"), ("all([])", "true")],
            body: Plain(|call| Ok(first_where(call, false)?.is_none().into())),
        },
        Function {
            signature: "reduce(list, (result, item, index) => next, initial)",
            summary: "Folds the items into one result, starting from `initial`.",
            examples: &[("reduce([2, 3, 4], (product, n) => product * n, 1)", "24")],
            body: Plain(|call| {
                call.list(0)?.iter().enumerate().try_fold(call.value(2).clone(), |result, (index, item)| {
                    call.apply(1, &[&result, item, &index.into()])
                })
            }),
        },
        Function {
            signature: "first(list)",
            summary: "The first item, or null.",
            examples: &[("first([7, 8])", "7")],
            body: Plain(|call| Ok(call.list(0)?.first().into())),
        },
        Function {
            signature: "last(list)",
            summary: "The last item, or null.",
            examples: &[("last([7, 8])", "8")],
            body: Plain(|call| Ok(call.list(0)?.last().into())),
        },
        Function {
            signature: "append(list, ...items)",
            summary: "The list with the items added at its end.",
            examples: &[("append([1], 2, [3])", "[1, 2, [3]]"), ("append(null, 1)", "[1]")],
            body: Grow(append),
        },
        Function {
            signature: "concat(first, ...more)",
            summary: "Lists as one list, or texts as one text; bytes, if any part is bytes. Null adds nothing.",
            examples: &[("concat([1], null, [2, 3])", "[1, 2, 3]"), ("concat('no. ', 7)", r#""no. 7""#)],
            body: Grow(concat),
        },
        Function {
            signature: "flatten(list, depth?)",
            summary: "The list with the lists in it opened, `depth` levels down. The default is 1.",
            examples: &[
                ("flatten([1, [2, [3]]])", "[1, 2, [3]]"),
                ("flatten([1, [2, [3]]], 2)", "[1, 2, 3]"),
            ],
            body: Plain(|call| {
                let (items, depth) = (call.list(0)?, call.optional(1, Call::count)?.unwrap_or(1));
                call.whole(0)?;
                let mut flat = List::new();
                flatten(items, depth, &mut flat).map(|()| flat.into())
            }),
        },
        Function {
            signature: "compact(list)",
            summary: "The list without its nulls.",
            examples: &[("compact([0, null, ''])", r#"[0, ""]"#)],
            body: Plain(|call| Ok(call.list(0)?.iter().filter_map(Value::present).collect::<List>().into())),
        },
        Function {
            signature: "zip(list, other)",
            summary: "Pairs of the items at the same position. The shorter list is filled with null.",
            examples: &[("zip([1, 2], ['a'])", r#"[[1, "a"], [2, null]]"#)],
            body: Plain(|call| {
                let (left, right) = (call.list(0)?, call.list(1)?);
                let pair = |index: usize| Ok(List::from_iter([left.get(index), right.get(index)]).into());
                List::try_collect((0..left.len().max(right.len())).map(pair)).map(Value::from)
            }),
        },
        Function {
            signature: "range(start, end?, step?)",
            summary: "The whole numbers from `start` up to, but without, `end`. With one argument, from 0 up to that.",
            examples: &[
                ("range(3)", "[0, 1, 2]"),
                ("range(1, 4)", "[1, 2, 3]"),
                ("range(10, 0, -4)", "[10, 6, 2]"),
            ],
            body: Plain(range),
        },
    ],
};

/// A list's items; none for null; any other value as the only one.
pub(super) fn as_items(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::List(list) => list,
        single => from_ref(single),
    }
}

/// The first item whose test gives `outcome`, after its index.
fn first_where<'c>(call: &'c Call<'_>, outcome: bool) -> Result<Option<(usize, &'c Value)>> {
    for (index, pair) in call.each()?.enumerate() {
        let (item, test) = pair?;
        if test.is_true() == outcome {
            return Ok(Some((index, item)));
        }
    }
    Ok(None)
}

fn append(list: &mut Value, items: &[Value]) -> Result<()> {
    match list {
        Value::List(list) => list.extend(items),
        Value::Null => List::try_collect(items.iter().cloned().map(Ok)).map(|new| *list = new.into()),
        other => Err(expected("a list to append to", other)),
    }
}

fn concat(first: &mut Value, more: &[Value]) -> Result<()> {
    let parts = || std::iter::once(&*first).chain(more).filter_map(Value::present);
    if parts().next().is_none_or(|part| part.as_list().is_some()) {
        return concat_lists(first, more);
    }
    let mut size = 0;
    for part in parts() {
        size += bytes_of(part).ok_or_else(|| expected("text or bytes", part))?.len();
    }
    limits::check_text(size)?;
    if parts().any(|part| matches!(part, Value::Bytes(_))) {
        let mut bytes = match std::mem::take(first) {
            Value::Bytes(bytes) => bytes,
            other => Bytes::from(&*bytes_of(&other).unwrap_or_default()),
        };
        more.iter().filter_map(bytes_of).for_each(|part| bytes.extend_from_slice(&part));
        *first = bytes.into();
    } else {
        // Only a list, an object or bytes can fail to become text.
        let mut text = std::mem::take(first).to_text().unwrap_or_default();
        more.iter().flat_map(Value::to_text).for_each(|part: Text| text += part);
        *first = text.into();
    }
    Ok(())
}

fn concat_lists(first: &mut Value, more: &[Value]) -> Result<()> {
    if let Some(other) = more.iter().find(|part| !matches!(part, Value::Null | Value::List(_))) {
        return Err(expected("a list after a list", other));
    }
    limits::check_list(more.iter().chain([&*first]).map(|part| as_items(part).len()).sum())?;
    match more {
        [only] => append(first, as_items(only)),
        _ => append(first, &more.iter().map(as_items).collect::<Vec<_>>().concat()),
    }
}

fn flatten(items: &[Value], depth: usize, flat: &mut List) -> Result<()> {
    if depth == 0 {
        return flat.extend(items);
    }
    for item in items {
        match item {
            Value::List(inner) => flatten(inner, depth - 1, flat)?,
            _ => flat.push(item.clone())?,
        }
    }
    Ok(())
}

fn range(call: &Call<'_>) -> Result<Value> {
    let (start, end) = if call.has(1) { (call.integer(0)?, call.integer(1)?) } else { (0, call.integer(0)?) };
    let step = call.optional(2, Call::integer)?.unwrap_or(1);
    if step == 0 {
        return Err(call.wrong(2, "above or below 0"));
    }
    let count =
        if (end > start) == (step > 0) { end.abs_diff(start).div_ceil(step.unsigned_abs()) } else { 0 };
    limits::check_list(count.try_into().unwrap_or(usize::MAX))?;
    // Each result lies between `start` and `end`, even where the product alone wraps.
    Ok((0..count as i64).map(|index| start.wrapping_add(index.wrapping_mul(step))).collect::<List>().into())
}
