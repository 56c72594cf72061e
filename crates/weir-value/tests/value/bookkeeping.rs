//! Sizes, depths and the index of an object stay exact as a value changes.

use std::hash::{BuildHasher, RandomState};

use proptest::collection::vec;
use proptest::prelude::*;
use weir_value::limits::VALUE_DEPTH;
use weir_value::{Key, List, Object, Result, Text, Value, code};

use crate::support::{name, nested, seeded, value};

#[derive(Debug, Clone)]
enum Change {
    Set(Value),
    Add(Value),
    Remove,
}

fn apply(target: &mut Value, path: &[Key], change: Change) -> Result<()> {
    match change {
        Change::Set(new) => target.update_at(path, |old| {
            *old = new;
            Ok(())
        }),
        Change::Add(more) => target.update_at(path, |old| match (old, more) {
            (Value::List(list), Value::List(more)) => list.extend(&more),
            (Value::List(list), item) => list.push(item),
            (Value::Object(object), Value::Object(more)) => object.extend(more.iter()),
            _ => Ok(()),
        }),
        Change::Remove => {
            target.remove_at(path);
            Ok(())
        }
    }
}

fn change() -> impl Strategy<Value = (Vec<Key>, Change)> {
    let member = name().prop_map(|name| Key::Member(name.into()));
    let rest = vec(prop_oneof![member.clone(), (-2..2i64).prop_map(Key::Index)], 0..2);
    let path = (member, rest).prop_map(|(first, rest)| [vec![first], rest].concat());
    (path, prop_oneof![value().prop_map(Change::Set), value().prop_map(Change::Add), Just(Change::Remove)])
}

/// A copy that shares nothing and was measured from scratch, with its members in the opposite order.
fn rebuilt(value: &Value) -> Value {
    match value {
        Value::List(list) => Value::List(list.iter().map(rebuilt).collect()),
        Value::Object(object) => {
            Value::Object(object.iter().rev().map(|(name, value)| (name, rebuilt(value))).collect())
        }
        _ => value.clone(),
    }
}

fn size_and_depth(value: &Value) -> (u64, u32) {
    let members: Vec<_> = match value {
        Value::List(list) => list.iter().map(|item| (0, item)).collect(),
        Value::Object(object) => object.iter().map(|(name, value)| (16 + name.len() as u64, value)).collect(),
        scalar => return (scalar.size(), 0),
    };
    members.into_iter().fold((96, 1), |(size, depth), (name, member)| {
        let (member_size, member_depth) = size_and_depth(member);
        (size + name + member_size, depth.max(member_depth + 1))
    })
}

fn wrapped(value: &Value, levels: u32) -> Value {
    (0..levels).fold(value.clone(), |inner, _| vec![inner].into())
}

proptest! {
    #![proptest_config(seeded(50))]

    #[test]
    fn size_and_depth_stay_exact_and_copies_stay_apart(start in vec((name(), value()), 0..30), changes in vec(change(), 40)) {
        let mut value = Value::from(Object::from_iter(start));
        let hasher = RandomState::new();
        for (path, change) in changes {
            let (shared, before) = (value.clone(), rebuilt(&value));
            let failed = apply(&mut value, &path, change).is_err();
            prop_assert_eq!(&shared, &before);
            prop_assert!(!failed || value == before);

            let (fresh, (size, depth)) = (rebuilt(&value), size_and_depth(&value));
            prop_assert_eq!(value.size(), size);
            prop_assert_eq!((&value, &fresh), (&fresh, &value));
            prop_assert_eq!(hasher.hash_one(&value), hasher.hash_one(&fresh));
            prop_assert!(wrapped(&value, VALUE_DEPTH - depth).check_limits().is_ok());
            prop_assert!(wrapped(&value, VALUE_DEPTH - depth + 1).check_limits().is_err());
        }
    }
}

#[test]
fn growing_past_a_limit_fails_and_changes_nothing() {
    let too_large = (0..30).fold(Value::Null, |half, _| vec![half.clone(), half].into());
    for excess in [too_large, nested(VALUE_DEPTH)] {
        let mut list = List::from_iter([1]);
        assert_eq!(list.extend(&[2.into(), excess.clone()]).unwrap_err().code(), code::TOO_LARGE);
        assert_eq!(list, List::from_iter([1]));

        let mut object = Object::from_iter([("a", 1)]);
        let more = [(&Text::from("a"), Value::NULL), (&Text::from("b"), &excess)];
        assert_eq!(object.extend(more.into_iter()).unwrap_err().code(), code::TOO_LARGE);
        assert_eq!(object, Object::from_iter([("a", 1)]));
    }
}
