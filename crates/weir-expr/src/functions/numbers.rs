//! Functions on numbers. None of them goes through a float.

use weir_value::limits::NUMBER_DIGITS;
use weir_value::{Number, Result, Rounding, Text, Value, text};

use crate::call::Call;
use crate::eval::append_text;
use crate::function::Body::Plain;
use crate::{Category, Function};

pub(super) const CATEGORY: Category = Category {
    title: "Numbers",
    introduction: "Numeric text counts as a number; null does not. A negative `places` rounds to tens, \
        hundreds and so on. `min` and `max` are under [Ordering](#ordering).",
    functions: &[
        Function {
            signature: "sum(list, (item, index) => value?)",
            summary: "The total of the items, or of the lambda's values.",
            examples: &[
                ("sum([0.1, '0.2'])", "0.3"),
                ("sum([{qty: 2}, {}], l => l.qty ?? 0)", "2"),
                ("sum([])", "0"),
            ],
            body: Plain(|call| sum(call).map(Value::from)),
        },
        Function {
            signature: "average(list, (item, index) => value?)",
            summary: "The mean of the items, or of the lambda's values. Null for an empty list.",
            examples: &[("average([1, 2])", "1.5")],
            body: Plain(|call| match call.list(0)?.len() {
                0 => Ok(Value::Null),
                count => sum(call)?.divide(&count.into()).map(Value::from),
            }),
        },
        Function {
            signature: "round(number, places?)",
            summary: "The nearest number with that many places, 0 by default. A half goes away from zero.",
            examples: &[("round(-2.5)", "-3"), ("round(1.005, 2)", "1.01"), ("round(1250, -2)", "1300")],
            body: Plain(|call| round(call, Rounding::HalfUp)),
        },
        Function {
            signature: "roundEven(number, places?)",
            summary: "As `round`, but a half goes to the even neighbour: banker's rounding.",
            examples: &[("roundEven(2.5)", "2")],
            body: Plain(|call| round(call, Rounding::HalfEven)),
        },
        Function {
            signature: "floor(number, places?)",
            summary: "Rounds down.",
            examples: &[("floor(-1.2)", "-2")],
            body: Plain(|call| round(call, Rounding::Floor)),
        },
        Function {
            signature: "ceil(number, places?)",
            summary: "Rounds up.",
            examples: &[("ceil(1.201, 2)", "1.21")],
            body: Plain(|call| round(call, Rounding::Ceiling)),
        },
        Function {
            signature: "trunc(number, places?)",
            summary: "Rounds towards zero.",
            examples: &[("trunc(-1.8)", "-1")],
            body: Plain(|call| round(call, Rounding::Down)),
        },
        Function {
            signature: "abs(number)",
            summary: "The number without its sign.",
            examples: &[("abs(-1.5)", "1.5")],
            body: Plain(|call| Ok(magnitude(&*call.number(0)?).into())),
        },
        Function {
            signature: "clamp(number, lowest, highest)",
            summary: "The number, or the bound that it passes.",
            examples: &[("clamp(120, 0, 100)", "100")],
            body: Plain(|call| match (call.number(1)?, call.number(2)?) {
                (lowest, highest) if lowest > highest => Err(call.wrong(2, "at least `lowest`")),
                (lowest, highest) => Ok(call.number(0)?.clamp(lowest, highest).into_owned().into()),
            }),
        },
        Function {
            signature: "pow(number, exponent)",
            summary: "The number to a whole power.",
            examples: &[("pow(2, 64)", "18446744073709551616"), ("pow(10, -2)", "0.01")],
            body: Plain(|call| power(&*call.number(0)?, call.integer(1)?).map(Value::from)),
        },
        Function {
            signature: "sqrt(number)",
            summary: "The square root. One that never ends is rounded to 28 significant digits.",
            examples: &[("sqrt(2.25)", "1.5"), ("sqrt(2)", "1.414213562373095048801688724")],
            body: Plain(|call| call.number(0)?.square_root().map(Value::from)),
        },
        Function {
            signature: "formatNumber(number, places, options?)",
            summary: "The rounded number as text with exactly that many places. The options are `point` \
                (default `.`) and `thousands` (default none).",
            examples: &[
                ("formatNumber(7.5, 2)", r#""7.50""#),
                ("formatNumber(-1234567.891, 2, {point: ',', thousands: '.'})", r#""-1.234.567,89""#),
            ],
            body: Plain(format_number),
        },
    ],
};

fn sum(call: &Call<'_>) -> Result<Number> {
    call.each()?.enumerate().try_fold(Number::ZERO, |total, (index, pair)| {
        let (_, value) = pair?;
        match value.to_number() {
            Some(number) => total.add(&number),
            None => Err(call.fault(text!("cannot add {}, at item {index}", value.describe()))),
        }
    })
}

fn round(call: &Call<'_>, rounding: Rounding) -> Result<Value> {
    call.number(0)?.round(call.optional(1, Call::integer)?.unwrap_or(0), rounding).map(Value::from)
}

fn magnitude(number: &Number) -> Number {
    if number.is_negative() { number.negated() } else { number.clone() }
}

/// By squaring, so an overflow shows within a few steps, and no step is larger than the result.
fn power(base: &Number, exponent: i64) -> Result<Number> {
    let (one, times) = (Number::from(1), exponent.unsigned_abs());
    let mut result = one.clone();
    for bit in (0..u64::BITS - times.leading_zeros()).rev() {
        result = result.multiply(&result)?;
        if times >> bit & 1 == 1 {
            result = result.multiply(base)?;
        }
    }
    if exponent < 0 { one.divide(&result) } else { Ok(result) }
}

fn format_number(call: &Call<'_>) -> Result<Value> {
    let places = call.count(1)?;
    if places as i64 > NUMBER_DIGITS {
        return Err(call.wrong(1, &text!("at most {NUMBER_DIGITS}")));
    }
    let [point, thousands] = call.options(2, ["point", "thousands"])?;
    let (point, thousands) = (point.present().map_or(Ok(".".into()), Value::to_text)?, thousands.to_text()?);
    let number = call.number(0)?.round(places as i64, Rounding::HalfUp)?;
    let digits = magnitude(&number).to_text();
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));

    let mut text = Text::from(if number.is_negative() { "-" } else { "" });
    for (index, digit) in whole.char_indices() {
        if index > 0 && (whole.len() - index) % 3 == 0 {
            append_text(&mut text, &thousands)?;
        }
        text.push(digit);
    }
    if places > 0 {
        append_text(&mut text, &text!("{point}{fraction:0<places$}"))?;
    }
    Ok(text.into())
}
