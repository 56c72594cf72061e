//! Date patterns written in letters, such as `yyyy-MM-dd`.

use std::borrow::Cow;

use weir_value::{Fault, Result, Text, text};

use crate::eval::append_text;

/// The directives that stand for `Z` in UTC, which strftime lacks, each with what it is elsewhere.
const OFFSETS_OR_Z: [(&str, &str); 3] = [("%#:::z", "%:::z"), ("%#z", "%z"), ("%#:z", "%:z")];

/// The format in plain strftime, for a date that is in UTC or is not.
pub(super) fn for_offset(format: &str, is_utc: bool) -> Cow<'_, str> {
    if !format.contains("%#") {
        return format.into();
    }
    let resolve = |part: &str| {
        let replace = |part: String, (own, plain)| part.replace(own, if is_utc { "Z" } else { plain });
        OFFSETS_OR_Z.into_iter().fold(part.to_owned(), replace)
    };
    format.split("%%").map(resolve).collect::<Vec<_>>().join("%%").into()
}

pub(super) fn to_directives(pattern: &str) -> Result<Text> {
    let (mut format, mut is_quoted) = (Text::new(), false);
    let mut characters = pattern.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\'' if characters.next_if_eq(&'\'').is_none() => is_quoted = !is_quoted,
            '%' => append_text(&mut format, "%%")?,
            letter if letter.is_ascii_alphabetic() && !is_quoted => {
                let count = 1 + std::iter::from_fn(|| characters.next_if_eq(&letter)).count();
                append_text(&mut format, &directive(letter, count)?)?;
            }
            literal => append_text(&mut format, literal.encode_utf8(&mut [0; 4]))?,
        }
    }
    if is_quoted { Err(Fault::expression("a quote is not closed")) } else { Ok(format) }
}

fn directive(letter: char, count: usize) -> Result<Text> {
    let number = |directive: char| if count == 1 { text!("%-{directive}") } else { text!("%{directive}") };
    Ok(match (letter, count) {
        ('y' | 'u', 2) => "%y".into(),
        ('y' | 'u', _) => "%Y".into(),
        ('M' | 'L', 1 | 2) => number('m'),
        ('M' | 'L', 3) => "%b".into(),
        ('M' | 'L', _) => "%B".into(),
        ('d', 1 | 2) => number('d'),
        ('D', 1 | 3) => number('j'),
        ('E', ..=3) => "%a".into(),
        ('E', _) => "%A".into(),
        ('H', 1 | 2) => number('H'),
        ('h', 1 | 2) => number('I'),
        ('m', 1 | 2) => number('M'),
        ('s', 1 | 2) => number('S'),
        ('S', ..=9) => text!("%{count}f"),
        ('a', _) => "%p".into(),
        ('z', _) => "%Z".into(),
        ('Z', ..=3) | ('x', 2) => "%z".into(),
        ('x', 3) => "%:z".into(),
        ('x', 1) => "%:::z".into(),
        ('X', ..=3) => OFFSETS_OR_Z[count - 1].0.into(),
        _ => {
            return Err(Fault::expression(text!(
                "`{:.12}` is not supported",
                letter.to_string().repeat(count)
            )));
        }
    })
}
