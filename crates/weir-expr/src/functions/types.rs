//! Casts, and questions about a value's type.

use weir_value::{Fault, List, Number, Value, code, text};

use super::lists::as_items;
use crate::call::Call;
use crate::function::Body::Plain;
use crate::{Category, Function};

pub(super) const CATEGORY: Category = Category {
    title: "Types",
    introduction: "`bytes` is under [Encodings](#encodings).",
    functions: &[
        Function {
            signature: "type(value)",
            summary: "One of `null`, `boolean`, `number`, `string`, `bytes`, `xml`, `array` and `object`, as text.",
            examples: &[("type('7')", r#""string""#), ("type([])", r#""array""#)],
            body: Plain(|call| {
                Ok(Value::from(match call.value(0) {
                    Value::Null => "null",
                    Value::Bool(_) => "boolean",
                    Value::Number(_) => "number",
                    Value::Text(_) => "string",
                    Value::Bytes(_) => "bytes",
                    Value::Xml(_) => "xml",
                    Value::List(_) => "array",
                    Value::Object(_) => "object",
                }))
            }),
        },
        Function {
            signature: "number(value, fallback?)",
            summary: "A number from a number, a Boolean, or numeric text with any white space around it. \
                Anything else gives `fallback`, or fails if there is none.",
            examples: &[
                ("number(' 007.50 ')", "7.5"),
                ("number(true)", "1"),
                ("number('n/a', null)", "null"),
            ],
            body: Plain(|call| match read_number(call.whole(0)?) {
                Some(number) => Ok(number.into()),
                None if call.has(1) => Ok(call.value(1).clone()),
                None => Err(call.wrong(0, "a number")),
            }),
        },
        Function {
            signature: "string(value)",
            summary: "The value as a template writes it: null is empty, bytes are base64, and lists and objects are JSON.",
            examples: &[("string(1.50)", r#""1.5""#), ("string([1, null])", r#""[1,null]""#)],
            body: Plain(|call| call.value(0).to_text().map(Value::from)),
        },
        Function {
            signature: "boolean(value)",
            summary: "Whether the value is true, by the rule of truth.",
            examples: &[("boolean('FALSE')", "false"), ("boolean('no')", "true")],
            body: Plain(|call| Ok(call.value(0).is_true().into())),
        },
        Function {
            signature: "list(value)",
            summary: "A list as it is, an empty list for null, and a list of one for anything else.",
            examples: &[("list('a')", r#"["a"]"#), ("list(null)", "[]")],
            body: Plain(|call| match call.value(0) {
                list @ Value::List(_) => Ok(list.clone()),
                other => Ok(List::from_iter(as_items(other)).into()),
            }),
        },
        Function {
            signature: "required(value, code?)",
            summary: "The value, unless it is null. That fails with `code`, which is `expression` by default.",
            examples: &[("required(0, 'noQuantity')", "0")],
            body: Plain(|call| match call.value(0) {
                Value::Null => {
                    let code = call.optional(1, Call::text)?.unwrap_or(code::EXPRESSION.into());
                    let name = call.spelling(0).map_or("it".into(), |name| text!("`{name}`"));
                    Err(Fault::new(code, text!("{name} has no value")))
                }
                value => Ok(value.clone()),
            }),
        },
        Function {
            signature: "fail(code, message)",
            summary: "Raises an error, as the step `throw` does.",
            examples: &[("2 > 1 ? 'enough' : fail('outOfStock', 'too few')", r#""enough""#)],
            body: Plain(|call| Err(Fault::new(call.text(0)?, call.text(1)?))),
        },
        Function {
            signature: "isNull(value)",
            summary: "Whether the value is null. Unlike `value == null`, it is false for empty text.",
            examples: &[("isNull(null)", "true"), ("isNull('')", "false")],
            body: Plain(|call| Ok(call.value(0).is_null().into())),
        },
        Function {
            signature: "isNumeric(value)",
            summary: "Whether arithmetic accepts the value: a number, or numeric text.",
            examples: &[("isNumeric('1e3')", "true"), ("isNumeric('')", "false")],
            body: Plain(|call| Ok(call.whole(0)?.to_number().is_some().into())),
        },
        Function {
            signature: "isEmpty(value)",
            summary: "Whether the value is null, or a text, bytes, a list or an object with nothing in it.",
            examples: &[("isEmpty({})", "true"), ("isEmpty(0)", "false")],
            body: Plain(|call| {
                Ok(Value::from(match call.value(0) {
                    Value::Bool(_) | Value::Number(_) => false,
                    Value::Text(text) => text.is_empty(),
                    other => !other.is_true(),
                }))
            }),
        },
    ],
};

fn read_number(value: &Value) -> Option<Number> {
    match value {
        Value::Number(number) => Some(number.clone()),
        Value::Bool(flag) => Some(i32::from(*flag).into()),
        _ => value.as_str()?.trim().parse().ok(),
    }
}
