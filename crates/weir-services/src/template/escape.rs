//! How a value is written into each kind of text.

use minijinja::{AutoEscape, Error, Output, State, Value as Jinja};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use weir_value::{Text, json, text};

use super::{data, invalid};

/// All but RFC 3986's unreserved characters.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Escape {
    Html,
    Xml,
    Json,
    Url,
    None,
}

impl Escape {
    pub(super) fn named(name: &str) -> Result<Self, Text> {
        Ok(match name {
            "html" => Self::Html,
            "xml" => Self::Xml,
            "json" => Self::Json,
            "url" => Self::Url,
            "none" => Self::None,
            _ => return Err(text!("`escape` must be html, xml, json, url or none, not `{name:.40}`")),
        })
    }
}

pub(super) fn write(out: &mut Output, state: &mut State, value: &Jinja) -> Result<(), Error> {
    let escape = match state.auto_escape() {
        _ if value.is_safe() || value.is_undefined() => Escape::None,
        AutoEscape::None => Escape::None,
        AutoEscape::Custom(name) => Escape::named(name).map_err(invalid)?,
        _ => Escape::Html,
    };
    let value = data::outward(state, value, 0)?;
    let text =
        if escape == Escape::Json { json::to_text(&value, json::Style::COMPACT) } else { value.to_text() };
    let text = text.map_err(|fault| invalid(fault.message()))?;
    match escape {
        Escape::Html | Escape::Xml => write_markup(out, &text, escape == Escape::Xml),
        Escape::Url => Ok(write!(out, "{}", utf8_percent_encode(&text, RESERVED))?),
        Escape::Json | Escape::None => Ok(out.write_str(&text)?),
    }
}

fn write_markup(out: &mut Output, text: &str, is_xml: bool) -> Result<(), Error> {
    let mut written = 0;
    for (at, character) in text.char_indices() {
        let entity = match (character, is_xml) {
            ('&', _) => "&amp;",
            ('<', _) => "&lt;",
            ('>', _) => "&gt;",
            ('"', _) => "&quot;",
            ('\'', _) => "&#39;",
            // In an attribute, a parser would turn these into spaces.
            ('\t', true) => "&#9;",
            ('\n', true) => "&#10;",
            ('\r', true) => "&#13;",
            ('\0'..' ' | '\u{fffe}' | '\u{ffff}', true) => {
                return Err(invalid(text!("XML cannot hold the character U+{:04X}", u32::from(character))));
            }
            _ => continue,
        };
        out.write_str(&text[written..at])?;
        out.write_str(entity)?;
        written = at + 1;
    }
    Ok(out.write_str(&text[written..])?)
}
