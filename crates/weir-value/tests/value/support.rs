//! Generators for the property tests.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use weir_value::{Bytes, Number, Object, Value};

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

/// Spellings that crowd around the edges of the machine-sized form.
pub(crate) fn spelling() -> impl Strategy<Value = String> {
    let units = prop_oneof![
        (-130..130i128).prop_map(|units| units.to_string()),
        (-3..3i128).prop_map(|beyond| (i128::from(i64::MIN) + beyond).to_string()),
        (-3..3i128).prop_map(|beyond| (i128::from(i64::MAX) + beyond).to_string()),
        any::<i64>().prop_map(|units| units.to_string()),
        any::<i128>().prop_map(|units| units.to_string()),
        (0..60u32, 0..25u32).prop_map(|(twos, fives)| (2u128.pow(twos) * 5u128.pow(fives)).to_string()),
    ];
    (units, prop_oneof![Just(0), -3..0, -21..-15, -45..45])
        .prop_map(|(units, exponent)| format!("{units}e{exponent}"))
}

/// Few enough that they collide, and enough that an object needs its index.
pub(crate) fn name() -> impl Strategy<Value = String> + Clone {
    (0..40).prop_map(|number| format!("n{number}"))
}

pub(crate) fn value() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        spelling().prop_map(|spelling| spelling.parse::<Number>().unwrap().into()),
        vec(any::<char>(), 0..20).prop_map(|text| String::from_iter(text).into()),
        vec(any::<u8>(), 0..5).prop_map(|bytes| Bytes::from(bytes).into()),
    ];
    scalar.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            vec((name(), inner), 0..4).prop_map(|members| Object::from_iter(members).into()),
        ]
    })
}

/// `[[[…]]]`
pub(crate) fn nested(depth: u32) -> Value {
    (0..depth).fold(Value::Null, |inner, _| vec![inner].into())
}
