//! Constants, casts, comparisons and Boolean logic.

use weir_value::text;

use super::{ActorType, Port, any, built, gives, number, port, text};
use crate::broadway::call::Call;
use crate::broadway::term::Kind::{Any, Boolean};
use crate::broadway::term::{Cast, Kind, Term};

const VALUE: &[Port] = &[any("value")];
const PAIR: &[Port] = &[any("a"), any("b")];

pub(super) const TYPES: &[ActorType] = &[
    ActorType::new("Const", VALUE, &[gives("value", Any, "#value")]),
    ActorType::new("DeepCopy", VALUE, &[gives("value", Any, "#value")]),
    ActorType::new("NullValue", &[], &[built("value", |_| Term::null())]),
    ActorType::new("ToString", &[port("value", Cast::Text)], &[gives("string", Kind::Text, "#value")]),
    ActorType::new("ToNumber", &[number("value")], &[gives("number", Kind::Number, "#value")]),
    ActorType::new("ToBool", VALUE, &[gives("bool", Boolean, "boolean(#value)")]),
    ActorType::new("IsNull", VALUE, &[gives("result", Boolean, "isNull(#value)")]),
    ActorType::new("NotNull", VALUE, &[gives("result", Boolean, "!isNull(#value)")]),
    ActorType::new("Not", VALUE, &[gives("result", Boolean, "!#value")]),
    ActorType::new("And", PAIR, &[gives("result", Boolean, "#a && #b")]),
    ActorType::new("Or", PAIR, &[gives("result", Boolean, "#a || #b")]),
    ActorType::new(
        "IfElse",
        &[any("test"), any("a"), any("b")],
        &[built("result", |call| choose(call, "test"))],
    ),
    ActorType::new("Elvis", PAIR, &[built("result", |call| choose(call, "a"))]),
    ActorType::new("Equals", PAIR, &[built("result", |call| equal(call.input("a"), call.input("b")))]),
    ActorType::new(
        "NotEquals",
        PAIR,
        &[built("result", |call| not(&equal(call.input("a"), call.input("b"))))],
    ),
    ActorType::new("EqualsIgnoreCase", &[text("a"), text("b")], &[built("result", equal_in_any_case)]),
    ActorType::new("GreaterThan", PAIR, &[built("result", |call| compare(call, ">"))]),
    ActorType::new("GreaterThanEquals", PAIR, &[built("result", |call| compare(call, ">="))]),
    ActorType::new("LessThan", PAIR, &[built("result", |call| compare(call, "<"))]),
    ActorType::new("LessThanEquals", PAIR, &[built("result", |call| compare(call, "<="))]),
];

fn choose(call: &mut Call<'_, '_, '_>, test: &str) -> Term {
    Term::choose(&call.input(test), call.input("a"), call.input("b"))
}

fn equal_in_any_case(call: &mut Call<'_, '_, '_>) -> Term {
    let [a, b] = ["a", "b"].map(|side| call.input(side)).map(|side| match side.as_text() {
        Some(text) => Term::of(text.to_lowercase()),
        None => side.call("lower", Kind::Text),
    });
    Term::new(text!("{a} == {b}"), Boolean)
}

pub(super) fn not(test: &Term) -> Term {
    Term::new(
        test.as_equation().map_or_else(|| text!("!{}", test.operand()), |[a, b]| text!("{a} != {b}")),
        Boolean,
    )
}

/// Values of different types are compared as numbers if both are numeric, and otherwise as text. Weir's `==`
/// does that too, except for text beside a Boolean, a list or a map.
pub(super) fn equal(a: Term, b: Term) -> Term {
    let spells_no_other_type = |side: &Term| {
        side.kind.is_number()
            || side.is_null()
            || side
                .as_text()
                .is_some_and(|text| !matches!(text, "true" | "false") && !text.starts_with(['[', '{']))
    };
    let as_they_are = text!("{} == {}", a.operand(), b.operand());
    let needs_no_cast =
        spells_no_other_type(&a) || spells_no_other_type(&b) || (a.kind == b.kind && a.kind != Any);
    let is_one_word =
        [&a, &b].iter().any(|side| side.kind == Boolean || matches!(side.as_text(), Some("true" | "false")));
    let as_text = text!("{} == {}", a.cast(Cast::Text).operand(), b.cast(Cast::Text).operand());
    let code = match () {
        () if needs_no_cast => as_they_are,
        () if is_one_word => as_text,
        () => text!("{as_they_are} || {as_text}"),
    };
    Term::new(code, Boolean)
}

fn compare(call: &mut Call<'_, '_, '_>, operator: &str) -> Term {
    let [a, b] = ["a", "b"].map(|side| call.input(side).or(Term::of(0)).operand());
    Term::new(text!("{a} {operator} {b}"), Boolean)
}
