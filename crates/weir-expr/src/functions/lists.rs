use weir_value::{Fault, List, Result, Value, text};

use crate::function::Body::{Grow, Plain};
use crate::{Category, Function};

pub(super) const CATEGORY: Category = Category {
    title: "Lists",
    introduction: "Null counts as an empty list.",
    functions: &[
        Function {
            signature: "map(list, (item, index) => value)",
            summary: "The value of the lambda for each item.",
            examples: &[("map([1, 2], n => n * 10)", "[10, 20]")],
            body: Plain(|call| {
                let items = call.list(0)?.iter().enumerate();
                List::try_collect(items.map(|(index, item)| call.apply(1, &[item, &index.into()])))
                    .map(Value::from)
            }),
        },
        Function {
            signature: "append(list, ...items)",
            summary: "The list with the items added at its end.",
            examples: &[("append([1], 2, [3])", "[1, 2, [3]]"), ("append(null, 1)", "[1]")],
            body: Grow(append),
        },
    ],
};

fn append(list: &mut Value, items: &[Value]) -> Result<()> {
    match list {
        Value::List(list) => list.extend(items),
        Value::Null => List::try_collect(items.iter().cloned().map(Ok)).map(|new| *list = new.into()),
        other => Err(Fault::expression(text!("`list` must be a list, not {}", other.describe()))),
    }
}
