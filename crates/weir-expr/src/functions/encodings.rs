//! JSON, base64, hex, URL and HTML encodings.

use base64::Engine;
use base64::engine::general_purpose::{
    STANDARD, STANDARD_PAD_INDIFFERENT, URL_SAFE_NO_PAD, URL_SAFE_PAD_INDIFFERENT,
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use weir_value::{Bytes, Object, Result, Text, Value, code, json, limits, text};

use super::lists::as_items;
use crate::call::{Call, bytes_of};
use crate::eval::append_text;
use crate::function::Body::Plain;
use crate::{Category, Function};

pub(super) const CATEGORY: Category = Category {
    title: "Encodings",
    introduction: "`data` is bytes, or text, which counts as its UTF-8. In JSON and in templates, bytes are \
        written in base64.",
    functions: &[
        Function {
            signature: "parseJson(text)",
            summary: "The value that JSON text, or its bytes, spells. Numbers keep every digit.",
            examples: &[(r#"parseJson('{"id": 9007199254740993}').id"#, "9007199254740993")],
            body: Plain(|call| {
                json::parse(&call.bytes(0)?)
                    .map_err(|error| error.into_fault(code::EXPRESSION).within("parseJson"))
            }),
        },
        Function {
            signature: "parseJsonAll(text)",
            summary: "The list of the JSON documents that follow each other in the text, as in JSON Lines.",
            examples: &[(r#"parseJsonAll('{"a": 1}{"a": 2}\n3\n')"#, r#"[{"a": 1}, {"a": 2}, 3]"#)],
            body: Plain(|call| {
                json::parse_all(&call.bytes(0)?)
                    .map_err(|error| error.into_fault(code::EXPRESSION).within("parseJsonAll"))
            }),
        },
        Function {
            signature: "toJson(value, options?)",
            summary: "The value as JSON text. The options are `indent` and `sortKeys`, both false by default.",
            examples: &[
                ("toJson({b: 1, a: 2}, {sortKeys: true})", r#""{\"a\":2,\"b\":1}""#),
                ("toJson([1], {indent: true})", r#""[\n  1\n]""#),
            ],
            body: Plain(|call| {
                let [indent, sort_keys] = call.options(1, ["indent", "sortKeys"])?.map(Value::is_true);
                json::to_text(call.value(0), json::Style { indent, sort_keys }).map(Value::from)
            }),
        },
        Function {
            signature: "toBase64(data)",
            summary: "The data in base64.",
            examples: &[("toBase64('ada:secret')", r#""YWRhOnNlY3JldA==""#)],
            body: Plain(|call| Encoding::Base64.write(&call.bytes(0)?)),
        },
        Function {
            signature: "toBase64Url(data)",
            summary: "The data in base64 for URLs: with `-` and `_`, and no padding.",
            examples: &[("toBase64Url('ok??>')", r#""b2s_Pz4""#)],
            body: Plain(|call| Encoding::Base64Url.write(&call.bytes(0)?)),
        },
        Function {
            signature: "fromBase64(text)",
            summary: "The text that base64 of either kind spells. Padding and white space do not matter. \
                For binary data use `bytes`.",
            examples: &[("fromBase64('b2s_Pz4')", r#""ok??>""#)],
            body: Plain(|call| utf8(call, &read_base64(call)?).map(Value::from)),
        },
        Function {
            signature: "toHex(data)",
            summary: "The data in lower-case hex.",
            examples: &[("toHex('é')", r#""c3a9""#)],
            body: Plain(|call| Encoding::Hex.write(&call.bytes(0)?)),
        },
        Function {
            signature: "fromHex(text)",
            summary: "The text that hex spells. For binary data use `bytes`.",
            examples: &[("fromHex('C3A9')", r#""é""#)],
            body: Plain(|call| utf8(call, &read_hex(call)?).map(Value::from)),
        },
        Function {
            signature: "bytes(text, encoding?)",
            summary: "The bytes that the text spells in `utf8` (the default), `base64`, `base64url` or `hex`.",
            examples: &[("len(bytes('é'))", "2"), ("toHex(bytes('/wA=', 'base64'))", r#""ff00""#)],
            body: Plain(bytes),
        },
        Function {
            signature: "fromUtf8(data)",
            summary: "The text that bytes spell in UTF-8.",
            examples: &[("fromUtf8(bytes('6869', 'hex'))", r#""hi""#)],
            body: Plain(|call| utf8(call, &call.bytes(0)?).map(Value::from)),
        },
        Function {
            signature: "urlEncode(data)",
            summary: "The data as one part of a URL: all but letters, digits and `-._~` is percent-encoded.",
            examples: &[("urlEncode('a b/é')", r#""a%20b%2F%C3%A9""#)],
            body: Plain(|call| {
                let mut encoded = Text::new();
                append_url_encoded(&mut encoded, &call.bytes(0)?).map(|()| encoded.into())
            }),
        },
        Function {
            signature: "urlDecode(text)",
            summary: "The text with its percent-encoding undone. A `+` stays.",
            examples: &[("urlDecode('a%20b+%C3%A9')", r#""a b+é""#)],
            body: Plain(|call| url_decode(call, &call.text(0)?).map(Value::from)),
        },
        Function {
            signature: "toQuery(object)",
            summary: "A query string or form body. A list repeats its name, and null is left out.",
            examples: &[("toQuery({q: 'a&b', id: [1, 2], page: null})", r#""q=a%26b&id=1&id=2""#)],
            body: Plain(to_query),
        },
        Function {
            signature: "parseQuery(text)",
            summary: "The fields of a query string or form body. A repeated name gives a list.",
            examples: &[("parseQuery('?q=a+b&id=1&id=2')", r#"{"q": "a b", "id": ["1", "2"]}"#)],
            body: Plain(parse_query),
        },
        Function {
            signature: "escapeHtml(text)",
            summary: "The text, safe as content or as a quoted attribute in HTML or XML.",
            examples: &[(r#"escapeHtml('<a title="R&D">')"#, r#""&lt;a title=&quot;R&amp;D&quot;&gt;""#)],
            body: Plain(escape_html),
        },
    ],
};

/// A way to hand out binary data.
#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Hex,
    Base64,
    Base64Url,
    Bytes,
}

impl Encoding {
    pub(super) const NAMES: [(&str, Self); 4] = [
        ("hex", Self::Hex),
        ("base64", Self::Base64),
        ("base64url", Self::Base64Url),
        ("bytes", Self::Bytes),
    ];

    pub(super) fn write(self, data: &[u8]) -> Result<Value> {
        let base64_length = (data.len() * 4).div_ceil(3);
        match self {
            Self::Hex => limits::check_text(data.len() * 2).map(|()| hex::encode(data).into()),
            Self::Base64 => limits::check_text(base64_length).map(|()| STANDARD.encode(data).into()),
            Self::Base64Url => {
                limits::check_text(base64_length).map(|()| URL_SAFE_NO_PAD.encode(data).into())
            }
            Self::Bytes => Ok(Bytes::from(data).into()),
        }
    }
}

fn bytes(call: &Call<'_>) -> Result<Value> {
    type Reader = fn(&Call<'_>) -> Result<Vec<u8>>;
    const READERS: [(&str, Reader); 4] =
        [("utf8", read_utf8), ("base64", read_base64), ("base64url", read_base64), ("hex", read_hex)];
    let read = call.optional(1, |call, at| call.choice(at, &READERS))?.unwrap_or(read_utf8);
    Encoding::Bytes.write(&read(call)?)
}

fn read_utf8(call: &Call<'_>) -> Result<Vec<u8>> {
    Ok(call.bytes(0)?.into_owned())
}

// These two never quote their input in a fault, since it is often a secret.

fn read_base64(call: &Call<'_>) -> Result<Vec<u8>> {
    let mut spelling = call.text(0)?.as_bytes().to_vec();
    spelling.retain(|byte| !byte.is_ascii_whitespace());
    let is_for_urls = spelling.contains(&b'-') || spelling.contains(&b'_');
    let engine = if is_for_urls { &URL_SAFE_PAD_INDIFFERENT } else { &STANDARD_PAD_INDIFFERENT };
    engine.decode(spelling).map_err(|error| call.fault(text!("the text is not base64 ({error})")))
}

fn read_hex(call: &Call<'_>) -> Result<Vec<u8>> {
    hex::decode(call.text(0)?).map_err(|error| call.fault(text!("the text is not hex ({error})")))
}

fn utf8(call: &Call<'_>, data: &[u8]) -> Result<Text> {
    let not_text = |at| call.fault(text!("the data is not UTF-8 text, from byte {at}"));
    str::from_utf8(data).map(Text::from).map_err(|error| not_text(error.valid_up_to()))
}

fn append_url_encoded(text: &mut Text, data: &[u8]) -> Result<()> {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    let encoded = percent_encode(data, RESERVED);
    limits::check_text(text.len() + encoded.clone().map(str::len).sum::<usize>())
        .map(|()| text.extend(encoded))
}

fn url_decode(call: &Call<'_>, text: &str) -> Result<Text> {
    utf8(call, &std::borrow::Cow::from(percent_decode_str(text)))
}

fn to_query(call: &Call<'_>) -> Result<Value> {
    let mut query = Text::new();
    for (name, values) in call.object(0)?.iter() {
        for value in as_items(values).iter().filter_map(Value::present) {
            let data = bytes_of(value).ok_or_else(|| {
                call.fault(text!("a field cannot hold {}, as `{name:.40}` does", value.describe()))
            })?;
            if !query.is_empty() {
                query.push('&');
            }
            append_url_encoded(&mut query, name.as_bytes())?;
            query.push('=');
            append_url_encoded(&mut query, &data)?;
        }
    }
    Ok(query.into())
}

fn parse_query(call: &Call<'_>) -> Result<Value> {
    let query = call.text(0)?.replace("+", " ");
    let fields = query.strip_prefix('?').unwrap_or(&query).split('&').filter(|field| !field.is_empty());
    limits::check_list(fields.clone().count())?;
    let mut object = Object::new();
    for field in fields {
        let (name, value) = field.split_once('=').unwrap_or((field, ""));
        let value = Value::from(url_decode(call, value)?);
        object.update(&url_decode(call, name)?, |known| {
            match known {
                Value::Null => *known = value,
                Value::List(list) => list.push(value)?,
                _ => *known = vec![std::mem::take(known), value].into(),
            }
            Ok(())
        })?;
    }
    Ok(object.into())
}

fn escape_html(call: &Call<'_>) -> Result<Value> {
    const ENTITIES: [(char, &str); 5] =
        [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
    let mut escaped = Text::new();
    for run in call.text(0)?.split_inclusive(ENTITIES.map(|(special, _)| special)) {
        let ending =
            ENTITIES.iter().find_map(|&(special, entity)| Some((run.strip_suffix(special)?, entity)));
        let (plain, entity) = ending.unwrap_or((run, ""));
        append_text(&mut escaped, plain)?;
        append_text(&mut escaped, entity)?;
    }
    Ok(escaped.into())
}
