//! Random values. Every bit comes from the environment.

use uuid::{Builder, Uuid};
use weir_value::{Number, Result, Text, Value, limits};

use crate::call::Call;
use crate::function::Body::Plain;
use crate::{Category, Function};

pub(super) const CATEGORY: Category = Category {
    title: "Randomness",
    introduction: "Each call gives a new value. For a key that stays the same across retries, use `$$.step.key`.",
    functions: &[
        Function {
            signature: "uuid()",
            summary: "A random UUID (version 4).",
            examples: &[("len(uuid())", "36")],
            body: Plain(|call| Ok(spell(Builder::from_random_bytes(call.env().random().to_le_bytes())))),
        },
        Function {
            signature: "uuidV7()",
            summary: "A UUID that starts with the time in milliseconds, so that later ones sort later.",
            examples: &[("slice(uuidV7(), 0, 15)", r#""01b97732-de80-7""#)],
            body: Plain(|call| {
                let milliseconds = call.env().now().to_timestamp().as_millisecond().max(0).unsigned_abs();
                let [random @ .., _, _, _, _, _, _] = call.env().random().to_le_bytes();
                Ok(spell(Builder::from_unix_timestamp_millis(milliseconds, &random)))
            }),
        },
        Function {
            signature: "random()",
            summary: "A number from 0 up to, but without, 1, with up to 18 places.",
            examples: &[("random() < 1", "true")],
            body: Plain(|call| Ok(Number::scaled(below(call, 10u128.pow(18)) as i128, 18).into())),
        },
        Function {
            signature: "randomInt(lowest, highest)",
            summary: "A whole number from `lowest` to `highest`, both included.",
            examples: &[("randomInt(1, 6) in [1, 2, 3, 4, 5, 6]", "true")],
            body: Plain(|call| match (call.integer(0)?, call.integer(1)?) {
                (lowest, highest) if lowest > highest => Err(call.wrong(1, "at least `lowest`")),
                (lowest, highest) => {
                    let above = below(call, u128::from(highest.abs_diff(lowest)) + 1);
                    Ok(lowest.wrapping_add_unsigned(above as u64).into())
                }
            }),
        },
        Function {
            signature: "randomText(length, characters?)",
            summary: "A text drawn from `characters`, or else from ASCII letters and digits.",
            examples: &[("matches(randomText(6, '0123456789'), '^[0-9]{6}$')", "true")],
            body: Plain(random_text),
        },
        Function {
            signature: "shuffle(list)",
            summary: "The items in random order.",
            examples: &[("sort(shuffle([1, 2, 3]))", "[1, 2, 3]")],
            body: Plain(|call| {
                let mut items = call.list(0)?.to_vec();
                (1..items.len()).for_each(|last| items.swap(last, below(call, last as u128 + 1) as usize));
                Ok(items.into())
            }),
        },
    ],
};

fn spell(uuid: Builder) -> Value {
    Value::from(&*uuid.into_uuid().hyphenated().encode_lower(&mut Uuid::encode_buffer()))
}

/// No bound here is above 2^64, so the remainder's bias is below one part in 2^64.
fn below(call: &Call<'_>, bound: u128) -> u128 {
    call.env().random() % bound
}

fn random_text(call: &Call<'_>) -> Result<Value> {
    let length = call.count(0)?;
    let characters: Vec<char> = match call.optional(1, Call::text)? {
        Some(characters) => characters.chars().collect(),
        None => ('0'..='9').chain('A'..='Z').chain('a'..='z').collect(),
    };
    let widest = characters.iter().max().ok_or_else(|| call.wrong(1, "at least one character"))?;
    limits::check_text(length.saturating_mul(widest.len_utf8()))?;
    let draw = |_| call.env().spend(1).map(|()| characters[below(call, characters.len() as u128) as usize]);
    (0..length).map(draw).collect::<Result<Text>>().map(Value::from)
}
