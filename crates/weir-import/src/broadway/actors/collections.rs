//! Actors on lists and maps.

use weir_model::Code;
use weir_value::{Text, Value, text};

use super::logic::equal;
use super::{ActorType, State, any, built, gives, list, port, text};
use crate::broadway::call::{Built, Call, throw, when};
use crate::broadway::term::{Cast, Kind, Term, listed};
use crate::broadway::variables::Purpose;

pub(super) const TYPES: &[ActorType] = &[
    ActorType::new("ConstStrings", &[list("strings")], &[gives("strings", Kind::List, "#strings")]),
    ActorType::new("ConstTable", &[port("table", Cast::Records)], &[gives("table", Kind::List, "#table")]),
    ActorType::new("ArrayBuilder", &[list("input")], &[built("array", build_array)])
        .keeping(State::FirstOutput),
    ActorType::new("ArrayConcat", &[list("input")], &[gives("array", Kind::List, "flatten(#input)")]),
    ActorType::new("ArrayToMap", &[list("keys"), list("values")], &[built("map", pair_up)]),
    ActorType::new("MapCreate", &[], &[built("map", |call| Term::object(&call.dynamic(), call.span))])
        .with_dynamic_inputs(),
    ActorType::new(
        "MapBuild",
        &[port("key", Cast::Text), any("value"), text("duplicateKeys")],
        &[gives("map", Kind::Object, "put(@map, #key, #value)"), gives("previous", Kind::Any, "@map[#key]")],
    )
    .keeping(State::FirstOutput)
    .built(build_map),
    ActorType::new("MapMerge", &[port("maps", Cast::Records), any("mapType")], &[built("map", merge)]),
    ActorType::new(
        "Lookup",
        &[list("lookupKeys"), port("lookupData", Cast::Records)],
        &[built("result", look_up)],
    )
    .with_dynamic_inputs(),
];

fn build_array(call: &mut Call<'_, '_, '_>) -> Term {
    match call.entries("input") {
        _ if !call.may_repeat() => call.input("input").or(Term::of(Vec::new())),
        Some(entries) => Term::new(text!("append({}, {})", call.place("array"), listed(entries)), Kind::List),
        None => call.fill("concat(@array, #input)", Kind::List),
    }
}

fn pair_up(call: &mut Call<'_, '_, '_>) -> Term {
    call.fill("fromEntries(slice(zip(#keys, #values), 0, len(#keys)))", Kind::Object)
}

fn build_map(call: &mut Call<'_, '_, '_>) -> Built {
    let policy = call.input("duplicateKeys");
    if call.may_repeat() && policy.as_text().is_none_or(|policy| policy == "allUnique") {
        let is_repeat = if policy.constant.is_some() {
            "#key in @map"
        } else {
            "#duplicateKeys == 'allUnique' && #key in @map"
        };
        let is_repeat = call.fill(is_repeat, Kind::Boolean);
        let message = Term::template(&[
            Term::of(text!("`{}` already has the key ", call.actor.name)),
            call.input("key"),
        ]);
        call.add(when(&is_repeat, throw("duplicateKey", &message, call.span)));
    }
    call.compute()
}

fn merge(call: &mut Call<'_, '_, '_>) -> Term {
    if call.input("mapType").as_text() == Some("TreeMapIgnoreCase") {
        let message = text!("the keys of `{}` keep their letter case, which counts in Weir", call.actor.name);
        call.flow.report.add(Code::NoEffect, call.span, message);
    }
    match call.entries("maps") {
        Some(maps) => Term::new(text!("merge({})", listed(maps)), Kind::Object),
        None => call.fill("reduce(#maps, (all, next) => merge(all, next), {})", Kind::Object),
    }
}

fn look_up(call: &mut Call<'_, '_, '_>) -> Term {
    let (keys, given) = (call.input("lookupKeys"), call.dynamic());
    let row = Term::any(call.variable(Purpose::Parameter("row")));
    let test = match keys.constant.as_ref().and_then(Value::as_list) {
        Some(keys) => {
            let wanted = |key: &str| {
                given.iter().find(|(name, _)| name == key).map_or_else(Term::null, |(_, value)| value.clone())
            };
            all(keys.iter().filter_map(Value::as_str).map(|key| equal(row.member(key), wanted(key))))
        }
        None => {
            let (key, given) = (call.variable(Purpose::Parameter("key")), Term::object(&given, call.span));
            text!(
                "all({keys}, {key} => {})",
                equal(Term::any(text!("{row}[{key}]")), Term::any(text!("{given}[{key}]")))
            )
        }
    };
    Term::new(text!("find({}, {row} => {test}) ?? {{}}", call.input("lookupData")), Kind::Object)
}

pub(super) fn all(tests: impl Iterator<Item = Term>) -> Text {
    match &tests.collect::<Vec<_>>()[..] {
        [] => "true".into(),
        [only] => only.code.clone(),
        several => several.iter().map(Term::operand).collect::<Vec<_>>().join(" && ").into(),
    }
}
