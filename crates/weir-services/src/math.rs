//! `system.math`: exact arithmetic on two numbers.

use weir_model::Origin::{Failure, Formula};
use weir_model::{Input, Output, Type};

use crate::builtin::Builtin;

const OPERANDS: &[Input] = &[
    Input::required("num1", Type::Number, "The left operand.").also_called(&["a", "value1"]),
    Input::required("num2", Type::Number, "The right operand.").also_called(&["b", "value2"]),
];

pub(crate) static ADD: Builtin = Builtin::new("system.math:Add", "Adds two numbers exactly.")
    .takes(OPERANDS)
    .gives(&[Output::new("result", Formula("num1 + num2"), "The sum.")])
    .example("num1: 0.1\nnum2: 0.2");

pub(crate) static SUBTRACT: Builtin =
    Builtin::new("system.math:Subtract", "Subtracts `num2` from `num1` exactly.")
        .takes(OPERANDS)
        .gives(&[Output::new("result", Formula("num1 - num2"), "The difference.")])
        .example("num1: 100\nnum2: 7.69");

pub(crate) static MULTIPLY: Builtin = Builtin::new("system.math:Multiply", "Multiplies two numbers exactly.")
    .takes(OPERANDS)
    .gives(&[Output::new("result", Formula("num1 * num2"), "The product.")])
    .example("num1: 3\nnum2: 19.99");

pub(crate) static DIVIDE: Builtin =
    Builtin::new("system.math:Divide", "Divides `num1` by `num2`. A divisor of zero fails the step.")
        .takes(OPERANDS)
        .gives(&[
            Output::new("result", Formula("num1 / num2"), "The quotient, to 28 digits if it is not exact."),
            Output::new("error", Failure, "The message, set only when the step fails."),
        ])
        .example("num1: 10\nnum2: 4");
