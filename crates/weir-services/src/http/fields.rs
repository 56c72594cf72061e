//! Objects written as headers, queries and forms, so that the text in them stays text.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use weir_value::{Fault, Object, Result, Text, Value, text};

/// All but the unreserved characters of RFC 3986.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Well inside what a `HeaderMap` holds without panicking, with room for the headers added later.
const MOST_HEADERS: usize = 1000;

pub(crate) const FORM: &str = "application/x-www-form-urlencoded";

pub(crate) fn escaped(text: &str) -> PercentEncode<'_> {
    utf8_percent_encode(text, ESCAPED)
}

pub(super) fn url_encoded(input: &str, object: &Object) -> Result<String> {
    let encode = |(name, value): (&Text, Text)| format!("{}={}", escaped(name), escaped(&value));
    Ok(pairs(input, object)?.into_iter().map(encode).collect::<Vec<_>>().join("&"))
}

/// Refuses a name or a value that could add a header of its own.
pub fn headers(object: &Object) -> Result<HeaderMap> {
    let pairs = pairs("headers", object)?;
    if pairs.len() > MOST_HEADERS {
        return Err(Fault::too_large(text!("{} headers are over the limit of {MOST_HEADERS}", pairs.len())));
    }
    pairs.iter().map(|(name, value)| header(name, value)).collect()
}

/// Any header may be a credential, so a refusal never quotes the value.
pub(super) fn header(name: &str, value: &str) -> Result<(HeaderName, HeaderValue)> {
    let header_name = name.parse().map_err(|_| Fault::input(text!("{name:?} is not a valid header name")))?;
    let value = HeaderValue::from_bytes(value.as_bytes()).map_err(|_| {
        Fault::input(text!(
            "the value of the header `{name}` holds a line break or another control character"
        ))
    })?;
    Ok((header_name, value))
}

/// A list repeats its name, and null is left out.
fn pairs<'a>(input: &str, object: &'a Object) -> Result<Vec<(&'a Text, Text)>> {
    let each = object.iter().flat_map(|(name, value)| value.items().map(move |item| (name, item)));
    each.map(|(name, item)| match item {
        Value::List(_) | Value::Object(_) => Err(Fault::input(text!(
            "`{input}.{name}` holds {}, where only text, numbers and Booleans can be sent",
            item.describe()
        ))),
        _ => Ok((name, item.to_text()?)),
    })
    .collect()
}
