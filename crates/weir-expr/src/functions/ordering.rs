//! Sorting and extremes, over one total order of all values.

use std::cmp::Ordering;

use weir_value::{List, Result, Value};

use super::lists::as_items;
use crate::call::Call;
use crate::function::Body::Plain;
use crate::{Category, Function};

pub(super) const CATEGORY: Category = Category {
    title: "Ordering",
    introduction: "Numbers go by value, and texts by code point. Where every key but the nulls is a number or \
        numeric text, all go by value. A key that is a list orders by its first item, then its second, and so \
        on, each by these rules. Mixed types go null, Booleans, numbers, texts, bytes, lists, objects. Items \
        that tie keep their order.",
    functions: &[
        Function {
            signature: "sort(list, item => key?)",
            summary: "The items in ascending order of their keys, or of themselves.",
            examples: &[
                ("sort(['10', '9', 8])", r#"[8, "9", "10"]"#),
                ("sort(['b', 'C', 'a'], s => lower(s))", r#"["a", "b", "C"]"#),
                ("sort(['bb', 'c', 'aa'], s => [len(s), s])", r#"["c", "aa", "bb"]"#),
            ],
            body: Plain(|call| sort(call, order)),
        },
        Function {
            signature: "sortDescending(list, item => key?)",
            summary: "The items in descending order.",
            examples: &[("sortDescending([1, 3, 2])", "[3, 2, 1]")],
            body: Plain(|call| sort(call, descending)),
        },
        Function {
            signature: "reverse(list)",
            summary: "The items from last to first.",
            examples: &[("reverse([1, 3, 2])", "[2, 3, 1]")],
            body: Plain(|call| Ok(call.list(0)?.iter().rev().collect::<List>().into())),
        },
        Function {
            signature: "min(list, item => value?)",
            summary: "The least item, or the least value of the lambda. Nulls do not count; null if nothing is left.",
            examples: &[("min([3, null, 2])", "2"), ("min([])", "null")],
            body: Plain(|call| extreme(call, order)),
        },
        Function {
            signature: "max(list, item => value?)",
            summary: "The greatest item, or the greatest value of the lambda.",
            examples: &[("max(['9', '10'])", r#""10""#), ("max(['fig', 'pear'], s => len(s))", "4")],
            body: Plain(|call| extreme(call, descending)),
        },
        Function {
            signature: "minBy(list, item => key)",
            summary: "The first item with the least key. Null keys do not count.",
            examples: &[("minBy(['pear', 'fig'], s => len(s))", r#""fig""#)],
            body: Plain(|call| extreme_item(call, order)),
        },
        Function {
            signature: "maxBy(list, item => key)",
            summary: "The first item with the greatest key.",
            examples: &[("maxBy(['pear', 'fig', 'plum'], s => len(s))", r#""pear""#)],
            body: Plain(|call| extreme_item(call, descending)),
        },
    ],
};

type Order = fn(&Value, &Value) -> Ordering;

fn sort(call: &Call<'_>, order: Order) -> Result<Value> {
    let keys = with_numbers_read(&call.mapped()?);
    let mut pairs: Vec<_> = keys.iter().zip(call.list(0)?).collect();
    pairs.sort_by(|(a, _), (b, _)| order(a, b));
    Ok(pairs.into_iter().map(|(_, item)| item).collect::<List>().into())
}

fn extreme(call: &Call<'_>, order: Order) -> Result<Value> {
    let values = call.mapped()?;
    Ok(position_of_first(&values, order).map(|at| &values[at]).into())
}

fn extreme_item(call: &Call<'_>, order: Order) -> Result<Value> {
    let items = call.list(0)?;
    Ok(position_of_first(&call.mapped()?, order).map(|at| &items[at]).into())
}

fn position_of_first(keys: &List, order: Order) -> Option<usize> {
    let keys = with_numbers_read(keys);
    let present = keys.iter().enumerate().filter(|(_, key)| !key.is_null());
    present.min_by(|(_, a), (_, b)| order(a, b)).map(|(at, _)| at)
}

/// Turns numeric text into numbers in each column of the keys that holds nothing else.
///
/// Deciding pair by pair, as `<` does, would go in circles: `'9' < '10' < '1a' < '9'`.
fn with_numbers_read(keys: &List) -> List {
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    enum Column {
        Numbers,
        NumericText,
        Mixed,
    }
    let mut columns = Vec::new();
    for cells in keys.iter().map(as_items) {
        columns.resize(columns.len().max(cells.len()), Column::Numbers);
        for (column, cell) in columns.iter_mut().zip(cells).filter(|(column, _)| **column != Column::Mixed) {
            *column = (*column).max(match cell {
                Value::Null | Value::Number(_) => Column::Numbers,
                _ if cell.to_number().is_some() => Column::NumericText,
                _ => Column::Mixed,
            });
        }
    }
    if !columns.contains(&Column::NumericText) {
        return keys.clone();
    }
    let read = |(cell, column): (&Value, &Column)| match column {
        Column::NumericText => cell.to_number().map(|number| number.into_owned()).into(),
        Column::Numbers | Column::Mixed => cell.clone(),
    };
    let read_key = |key: &Value| match key {
        Value::List(cells) => cells.iter().zip(&columns).map(read).collect::<List>().into(),
        single => read((single, &columns[0])),
    };
    keys.iter().map(read_key).collect()
}

fn descending(a: &Value, b: &Value) -> Ordering {
    order(b, a)
}

/// Objects all tie.
fn order(a: &Value, b: &Value) -> Ordering {
    let rank = |value: &Value| match value {
        Value::Null => 0,
        Value::Bool(_) => 1,
        Value::Number(_) => 2,
        Value::Text(_) => 3,
        Value::Bytes(_) => 4,
        Value::Xml(_) => 5,
        Value::List(_) => 6,
        Value::Object(_) => 7,
    };
    match (a, b) {
        (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
        (Value::Number(a), Value::Number(b)) => a.cmp(b),
        (Value::Text(a), Value::Text(b)) => a.cmp(b),
        (Value::Bytes(a), Value::Bytes(b)) => a.cmp(b),
        (Value::List(a), Value::List(b)) => {
            let difference = a.iter().zip(b).map(|(a, b)| order(a, b)).find(|order| order.is_ne());
            difference.unwrap_or(a.len().cmp(&b.len()))
        }
        _ => rank(a).cmp(&rank(b)),
    }
}
