//! Functions that group items or treat lists as sets. All are hash-based.

use foldhash::{HashMap, HashSet};
use weir_value::{List, Object, Result, Text, Value};

use crate::call::Call;
use crate::function::Body::Plain;
use crate::{Category, Function};

pub(super) const CATEGORY: Category = Category {
    title: "Grouping and sets",
    introduction: "Results keep the order in which keys first occur. A key that names a member is written as \
        a template writes it, so null is `''`. Elsewhere two keys are the same only if their types are too: \
        `1` is not `'1'`.",
    functions: &[
        Function {
            signature: "groupBy(list, (item, index) => key)",
            summary: "An object with the list of items for each key.",
            examples: &[("groupBy(['ab', 'c', 'de'], s => len(s))", r#"{"2": ["ab", "de"], "1": ["c"]}"#)],
            body: Plain(|call| gather(call, |group: &mut Vec<Value>, item| group.push(item.clone()))),
        },
        Function {
            signature: "countBy(list, (item, index) => key?)",
            summary: "An object with the number of items for each key.",
            examples: &[("countBy(['a', 'b', 'a'])", r#"{"a": 2, "b": 1}"#)],
            body: Plain(|call| gather(call, |count: &mut usize, _| *count += 1)),
        },
        Function {
            signature: "keyBy(list, (item, index) => key)",
            summary: "An object with the last item for each key: a table to look items up in.",
            examples: &[("keyBy([{id: 7, name: 'Ada'}], x => x.id)['7'].name", r#""Ada""#)],
            body: Plain(|call| gather(call, Value::clone_from)),
        },
        Function {
            signature: "partition(list, (item, index) => test)",
            summary: "Two lists: the items that pass the test, and those that do not.",
            examples: &[("partition([1, 2, 3], n => n % 2 == 1)", "[[1, 3], [2]]")],
            body: Plain(|call| {
                let mut sides = [Vec::new(), Vec::new()];
                for pair in call.each()? {
                    let (item, test) = pair?;
                    sides[usize::from(!test.is_true())].push(item.clone());
                }
                Ok(List::from_iter(sides).into())
            }),
        },
        Function {
            signature: "chunk(list, size)",
            summary: "The items in lists of `size`. The last may be shorter.",
            examples: &[("chunk([1, 2, 3], 2)", "[[1, 2], [3]]")],
            body: Plain(|call| match call.integer(1)?.try_into() {
                Ok(size @ 1..) => {
                    Ok(call.list(0)?.chunks(size).map(List::from_iter).collect::<List>().into())
                }
                _ => Err(call.wrong(1, "1 or more")),
            }),
        },
        Function {
            signature: "unique(list, (item, index) => key?)",
            summary: "The first item for each key, or each distinct item.",
            examples: &[("unique([2, 1, 2.0])", "[2, 1]"), ("unique(['a', 'A'], s => lower(s))", r#"["a"]"#)],
            body: Plain(|call| {
                let (keys, mut seen) = (call.mapped()?, HashSet::default());
                let firsts = keys.iter().zip(call.list(0)?).filter(|(key, _)| seen.insert(*key));
                Ok(firsts.map(|(_, item)| item).collect::<List>().into())
            }),
        },
        Function {
            signature: "intersection(list, other)",
            summary: "The items of `list` that are in `other`.",
            examples: &[("intersection([1, 2, 3], [3, 1])", "[1, 3]")],
            body: Plain(|call| by_membership(call, true)),
        },
        Function {
            signature: "difference(list, other)",
            summary: "The items of `list` that are not in `other`.",
            examples: &[("difference([1, 2, 3], [3, 1])", "[2]")],
            body: Plain(|call| by_membership(call, false)),
        },
    ],
};

/// An object with a member for each key, to which `add` has added each of its items.
fn gather<G: Default + Into<Value>>(call: &Call<'_>, add: impl Fn(&mut G, &Value)) -> Result<Value> {
    let mut groups: Vec<(Text, G)> = Vec::new();
    let mut positions = HashMap::default();
    for (key, item) in call.mapped()?.iter().zip(call.list(0)?) {
        let position = *positions.entry(key.to_text()?).or_insert_with_key(|name| {
            groups.push((name.clone(), G::default()));
            groups.len() - 1
        });
        add(&mut groups[position].1, item);
    }
    drop(positions);
    Ok(Object::from_iter(groups).into())
}

fn by_membership(call: &Call<'_>, is_member: bool) -> Result<Value> {
    call.whole(0).and(call.whole(1))?;
    let other: HashSet<_> = call.list(1)?.iter().collect();
    Ok(call.list(0)?.iter().filter(|item| other.contains(item) == is_member).collect::<List>().into())
}
