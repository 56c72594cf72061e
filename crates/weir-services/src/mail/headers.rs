//! Addresses and headers, written so that the text in them stays text.

use base64::prelude::{BASE64_STANDARD, Engine};
use lettre::message::Mailbox;
use lettre::message::header::{HeaderName, HeaderValue};
use weir_value::{Fault, Result, Value, text};

/// A word cannot be folded, and RFC 5322 allows a line 998 characters.
const LONGEST_WORD: usize = 900;
/// Keeps an encoded word, with the header's name before it, near the line length that RFC 2047 sets.
const ENCODED_BYTES: usize = 39;

/// One text is one address, so that a comma in a form's field adds no recipient.
pub(super) fn mailbox(input: &str, written: &Value) -> Result<Mailbox> {
    let read = match written {
        Value::Text(text) => text.trim().parse::<Mailbox>().ok().map(|read| (read.name, read.email)),
        Value::Object(parts) if parts.keys().all(|key| key == "name" || key == "address") => {
            let name = parts.get("name").map(Value::to_text).transpose()?.map(String::from);
            let address = parts.get("address").and_then(Value::as_str).unwrap_or_default();
            address.trim().parse().ok().map(|address| (name, address))
        }
        _ => None,
    };
    let (name, address) = read.ok_or_else(|| {
        let shown =
            written.get("address").filter(|_| written.as_object().is_some_and(|parts| parts.len() < 3));
        let shown = shown.unwrap_or(written).describe();
        Fault::input(text!("`{input}` holds {shown}, which is not one mail address"))
    })?;
    Ok(Mailbox::new(name.map(|name| one_line(&name)).filter(|name| !name.is_empty()), address))
}

pub(super) fn header(name: &str, value: &str) -> Result<HeaderValue> {
    let name = HeaderName::new_from_ascii(name.into())
        .map_err(|_| Fault::input(text!("{name:?} is not a valid header name")))?;
    let value = one_line(value);
    // A reader would decode what looks like an encoded word.
    if value.contains("=?") || value.split(' ').any(|word| word.len() > LONGEST_WORD) {
        let encoded = encoded_words(&value);
        return Ok(HeaderValue::dangerous_new_pre_encoded(name, value, encoded));
    }
    Ok(HeaderValue::new(name, value))
}

/// A space takes the place of each run of line breaks and other control characters.
pub(super) fn one_line(text: &str) -> String {
    text.split(char::is_control).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ").trim().into()
}

fn encoded_words(mut text: &str) -> String {
    let mut words = Vec::new();
    while !text.is_empty() {
        let (word, rest) = text.split_at(text.floor_char_boundary(ENCODED_BYTES));
        words.push(format!("=?utf-8?b?{}?=", BASE64_STANDARD.encode(word)));
        text = rest;
    }
    words.join("\r\n ")
}
