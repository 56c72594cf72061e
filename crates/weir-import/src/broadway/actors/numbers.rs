//! Arithmetic, counting and randomness.

use super::{ActorType, Port, State, gives, integer, list, number};
use crate::broadway::term::Kind::{Any, Integer, List, Number, Text};

const PAIR: &[Port] = &[number("a"), number("b")];
const INPUTS: &[Port] = &[number("input1"), number("input2")];

pub(super) const TYPES: &[ActorType] = &[
    ActorType::new("MathAdd", PAIR, &[gives("result", Number, "#a + #b")]),
    ActorType::new("MathSubtract", PAIR, &[gives("result", Number, "#a - #b")]),
    ActorType::new("MathMultiply", PAIR, &[gives("result", Number, "#a * #b")]),
    ActorType::new("MathDivide", PAIR, &[gives("result", Number, "#a / #b")]),
    ActorType::new("MathPower", PAIR, &[gives("result", Number, "pow(#a, #b)")]),
    ActorType::new(
        "MathDivMod",
        PAIR,
        &[gives("div", Integer, "(#a - #a % #b) / #b"), gives("mod", Number, "#a % #b")],
    ),
    ActorType::new("MathMax", INPUTS, &[gives("result", Number, "max([#input1, #input2])")]),
    ActorType::new("MathMin", INPUTS, &[gives("result", Number, "min([#input1, #input2])")]),
    ActorType::new("Count", &[], &[gives("value", Integer, "(@value ?? 0) + 1")]).keeping(State::FirstOutput),
    ActorType::new(
        "ForLoop",
        &[integer("from"), integer("to"), integer("step").or("1")],
        &[gives("i", List, "range(#from, #to, #step)")],
    )
    .of(Integer),
    ActorType::new(
        "RandomNumber",
        &[integer("minimum"), integer("maximum")],
        &[gives("value", Integer, "randomInt(#minimum, #maximum)")],
    ),
    ActorType::new(
        "RandomFromCollection",
        &[list("collection")],
        &[gives(
            "value",
            Any,
            "isEmpty(#collection) ? null : #collection[randomInt(0, len(#collection) - 1)]",
        )],
    ),
    ActorType::new("RandomUUID", &[], &[gives("value", Text, "uuid()")]),
];
