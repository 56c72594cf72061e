//! Functions on text, and those that treat a text and a list alike.

use std::ops::Range;

use weir_value::{Bytes, List, Result, Text, Value, limits};

use super::lists::as_items;
use crate::call::Call;
use crate::eval::append_text;
use crate::function::Body::Plain;
use crate::{Category, Function};

pub(super) const CATEGORY: Category = Category {
    title: "Text",
    introduction: "Null counts as empty text, and a number or a Boolean as its spelling. Positions start at 0. \
        Positions and lengths count characters (Unicode code points), not bytes.",
    functions: &[
        Function {
            signature: "len(value)",
            summary: "How many characters, items, members or bytes the value has.",
            examples: &[("len('größe')", "5"), ("len([1, 2])", "2"), ("len(null)", "0")],
            body: Plain(|call| {
                Ok(Value::from(match call.value(0) {
                    Value::List(list) => list.len(),
                    Value::Object(object) => object.len(),
                    Value::Bytes(bytes) => bytes.len(),
                    _ => call.text(0)?.chars().count(),
                }))
            }),
        },
        Function {
            signature: "upper(text)",
            summary: "The text in upper case.",
            examples: &[("upper('Straße')", r#""STRASSE""#)],
            body: Plain(|call| recase(call, str::to_uppercase)),
        },
        Function {
            signature: "lower(text)",
            summary: "The text in lower case.",
            examples: &[("lower('ÉCOLE')", r#""école""#)],
            body: Plain(|call| recase(call, str::to_lowercase)),
        },
        Function {
            signature: "capitalize(text)",
            summary: "The text with its first character in upper case.",
            examples: &[("capitalize('élan vital')", r#""Élan vital""#)],
            body: Plain(|call| Ok(capitalize(&call.text(0)?).into())),
        },
        Function {
            signature: "camelCase(text)",
            summary: "The words of the text as a `camelCase` name.",
            examples: &[("camelCase('Order ID')", r#""orderId""#)],
            body: Plain(|call| join_words(call, "", capitalize)),
        },
        Function {
            signature: "snakeCase(text)",
            summary: "The words of the text as a `snake_case` name.",
            examples: &[("snakeCase('parseHTTPHeader2')", r#""parse_http_header2""#)],
            body: Plain(|call| join_words(call, "_", |word| word.into())),
        },
        Function {
            signature: "kebabCase(text)",
            summary: "The words of the text as a `kebab-case` name.",
            examples: &[("kebabCase('Spring sale, 2030!')", r#""spring-sale-2030""#)],
            body: Plain(|call| join_words(call, "-", |word| word.into())),
        },
        Function {
            signature: "trim(text, characters?)",
            summary: "The text without white space, or any of `characters`, at its ends.",
            examples: &[("trim('  a b ')", r#""a b""#), ("trim('/a/b/', '/')", r#""a/b""#)],
            body: Plain(|call| Ok(call.text(0)?.trim_matches(trimmed(call)?).into())),
        },
        Function {
            signature: "trimStart(text, characters?)",
            summary: "As `trim`, at the start only.",
            examples: &[("trimStart('00420', '0')", r#""420""#)],
            body: Plain(|call| Ok(call.text(0)?.trim_start_matches(trimmed(call)?).into())),
        },
        Function {
            signature: "trimEnd(text, characters?)",
            summary: "As `trim`, at the end only.",
            examples: &[("trimEnd(' a ')", r#"" a""#)],
            body: Plain(|call| Ok(call.text(0)?.trim_end_matches(trimmed(call)?).into())),
        },
        Function {
            signature: "split(text, separator)",
            summary: "The parts between separators. An empty separator gives the characters, and empty text no parts.",
            examples: &[
                ("split('a,,b', ',')", r#"["a", "", "b"]"#),
                ("split('ab', '')", r#"["a", "b"]"#),
                ("split('', ',')", "[]"),
            ],
            body: Plain(|call| match (call.text(0)?, call.text(1)?) {
                (text, separator) if text.is_empty() || separator.is_empty() => {
                    list_of(text.split_inclusive(|_| true))
                }
                (text, separator) => list_of(text.split(separator.as_str())),
            }),
        },
        Function {
            signature: "lines(text)",
            summary: "The lines of the text, without their LF or CRLF endings.",
            examples: &[(r"lines('a\r\nb\n')", r#"["a", "b"]"#)],
            body: Plain(|call| list_of(call.text(0)?.lines())),
        },
        Function {
            signature: "join(list, separator?)",
            summary: "The items as one text, each written as a template writes it.",
            examples: &[("join(['a', 1, null], '-')", r#""a-1-""#), ("join(['a', 'b'])", r#""ab""#)],
            body: Plain(join),
        },
        Function {
            signature: "replace(text, old, new)",
            summary: "The text with every `old` replaced. Neither is a pattern.",
            examples: &[("replace('1.2.3', '.', '-')", r#""1-2-3""#)],
            body: Plain(replace),
        },
        Function {
            signature: "contains(whole, part)",
            summary: "The same as `part in whole`, for a text, a list or an object.",
            examples: &[("contains('teapot', 'pot')", "true"), ("contains([1, 2], 3)", "false")],
            body: Plain(|call| call.contains(0, 1).map(Value::from)),
        },
        Function {
            signature: "startsWith(text, start)",
            summary: "Whether the text starts with `start`.",
            examples: &[("startsWith('INV-7', 'INV')", "true")],
            body: Plain(|call| Ok(call.text(0)?.starts_with(call.text(1)?.as_str()).into())),
        },
        Function {
            signature: "endsWith(text, end)",
            summary: "Whether the text ends with `end`.",
            examples: &[("endsWith('a.csv', '.json')", "false")],
            body: Plain(|call| Ok(call.text(0)?.ends_with(call.text(1)?.as_str()).into())),
        },
        Function {
            signature: "indexOf(whole, part)",
            summary: "Where `part` first occurs in a text or a list, or -1.",
            examples: &[("indexOf('crème', 'm')", "3"), ("indexOf([5, 6], 7)", "-1")],
            body: Plain(index_of),
        },
        Function {
            signature: "slice(whole, start, end?)",
            summary: "The part of a text, a list or bytes from `start` up to, but without, `end`. \
                A negative position counts from the end.",
            examples: &[("slice('crème', 1, 3)", r#""rè""#), ("slice([1, 2, 3], -2)", "[2, 3]")],
            body: Plain(slice),
        },
        Function {
            signature: "before(text, marker)",
            summary: "What comes before the first `marker`; all of the text if there is none.",
            examples: &[("before('ada@example.com', '@')", r#""ada""#)],
            body: Plain(|call| Ok(around(&call.text(0)?, &call.text(1)?).0.into())),
        },
        Function {
            signature: "after(text, marker)",
            summary: "What comes after the first `marker`; empty text if there is none.",
            examples: &[("after('a=b=c', '=')", r#""b=c""#)],
            body: Plain(|call| Ok(around(&call.text(0)?, &call.text(1)?).1.into())),
        },
        Function {
            signature: "truncate(text, length, ending?)",
            summary: "The text, cut to `length` if it is longer. A cut text ends in `ending`, which counts.",
            examples: &[("truncate('watermelon', 6, '…')", r#""water…""#)],
            body: Plain(truncate),
        },
        Function {
            signature: "padStart(text, length, filler?)",
            summary: "The text, filled at its start up to `length`. The default filler is a space.",
            examples: &[("padStart(42, 5, '0')", r#""00042""#)],
            body: Plain(|call| Ok((padding(call)? + call.text(0)?).into())),
        },
        Function {
            signature: "padEnd(text, length, filler?)",
            summary: "The text, filled at its end up to `length`.",
            examples: &[("padEnd('ab', 5, '.-')", r#""ab.-.""#)],
            body: Plain(|call| Ok((call.text(0)? + padding(call)?).into())),
        },
        Function {
            signature: "repeat(text, times)",
            summary: "The text, that many times over.",
            examples: &[("repeat('ab', 3)", r#""ababab""#)],
            body: Plain(|call| repeat(&call.text(0)?, call.count(1)?).map(Value::from)),
        },
        Function {
            signature: "fillIn(text, ...sources)",
            summary: "The text with each `${name}` replaced from the first source that has it: a member of an \
                object, or of an object in a list, or the item of a list at that position. A name that none has \
                gives empty text. Nothing is evaluated.",
            examples: &[("fillIn('${0} x ${sku}${gone}', {sku: 'A-1'}, [3])", r#""3 x A-1""#)],
            body: Plain(fill_in),
        },
        Function {
            signature: "joinPath(...parts)",
            summary: "The parts that are not empty, with one `/` between them. It also serves for addresses.",
            examples: &[("joinPath('/data/', null, '/in', 'a.csv')", r#""/data/in/a.csv""#)],
            body: Plain(join_path),
        },
    ],
};

/// A change of case can triple the bytes, so the result is tested before it is copied into a value.
fn recase(call: &Call<'_>, change: fn(&str) -> String) -> Result<Value> {
    let changed = change(&call.text(0)?);
    limits::check_text(changed.len()).map(|()| changed.into())
}

fn capitalize(text: &str) -> Text {
    let (first, rest) = text.split_at(offset(text, 1));
    Text::from(first.to_uppercase()) + rest
}

/// Joins the words in lower case, with `later` applied to all but the first.
fn join_words(call: &Call<'_>, separator: &str, later: fn(&str) -> Text) -> Result<Value> {
    let mut name = Text::new();
    for mut run in call.text(0)?.split(|c: char| !c.is_alphanumeric()) {
        while !run.is_empty() {
            let word;
            (word, run) = run.split_at(first_word_length(run));
            let word = word.to_lowercase();
            name += if name.is_empty() { word.into() } else { Text::from(separator) + later(&word) };
        }
    }
    Ok(name.into())
}

/// A word starts at a capital, unless that is inside an abbreviation such as the `HTTP` of `HTTPHeader`.
fn first_word_length(run: &str) -> usize {
    let later_capitals = run.char_indices().skip(1).filter(|(_, c)| c.is_uppercase());
    let mut starts = later_capitals.filter(|&(at, capital)| {
        !run[..at].ends_with(char::is_uppercase)
            || run[at + capital.len_utf8()..].starts_with(char::is_lowercase)
    });
    starts.next().map_or(run.len(), |(at, _)| at)
}

/// Whether a character is one to trim.
fn trimmed(call: &Call<'_>) -> Result<impl Fn(char) -> bool> {
    let mut chosen = call.optional(1, Call::text)?.map(|text| text.chars().collect::<Vec<_>>());
    chosen.iter_mut().for_each(|chosen| chosen.sort_unstable());
    Ok(move |c: char| chosen.as_ref().map_or(c.is_whitespace(), |chosen| chosen.binary_search(&c).is_ok()))
}

fn list_of<'t>(parts: impl Iterator<Item = &'t str> + Clone) -> Result<Value> {
    let count = parts.clone().count();
    limits::check_list(count)?;
    let mut list = Vec::with_capacity(count);
    list.extend(parts.map(Value::from));
    Ok(list.into())
}

fn join(call: &Call<'_>) -> Result<Value> {
    let (items, separator) = (call.list(0)?, call.text(1)?);
    limits::check_text(separator.len().saturating_mul(items.len().saturating_sub(1)))?;
    let mut joined = Text::new();
    for (index, item) in items.iter().enumerate() {
        append_text(&mut joined, if index == 0 { "" } else { &separator })?;
        append_text(&mut joined, &item.to_text()?)?;
    }
    Ok(joined.into())
}

fn replace(call: &Call<'_>) -> Result<Value> {
    let (text, old, new) = (call.text(0)?, call.text(1)?, call.text(2)?);
    if old.is_empty() {
        return Ok(text.into());
    }
    if new.len() > old.len() {
        let growth = text.matches(old.as_str()).count().saturating_mul(new.len() - old.len());
        limits::check_text(growth.saturating_add(text.len()))?;
    }
    Ok(text.replace(&old, &new).into())
}

fn index_of(call: &Call<'_>) -> Result<Value> {
    let position = match call.whole(0)? {
        Value::List(list) => list.iter().position(|item| item.equals(call.value(1))),
        Value::Null => None,
        _ => {
            let text = call.text(0)?;
            text.find(call.text(1)?.as_str()).map(|at| text[..at].chars().count())
        }
    };
    Ok(position.map_or((-1).into(), Value::from))
}

fn slice(call: &Call<'_>) -> Result<Value> {
    let (start, end) = (call.integer(1)?, call.optional(2, Call::integer)?);
    let within = |len: usize| -> Range<usize> {
        let place = |at: i64| (if at < 0 { at + len as i64 } else { at }).clamp(0, len as i64) as usize;
        place(start)..end.map_or(len, place).max(place(start))
    };
    Ok(match call.value(0) {
        Value::Null => Value::Null,
        Value::List(list) => List::from_iter(&list[within(list.len())]).into(),
        Value::Bytes(bytes) => Bytes::from(&bytes[within(bytes.len())]).into(),
        _ => {
            let text = call.text(0)?;
            let range = within(text.chars().count());
            let rest = &text[offset(&text, range.start)..];
            rest[..offset(rest, range.len())].into()
        }
    })
}

/// The byte at which the character at `position` starts, or the end.
fn offset(text: &str, position: usize) -> usize {
    text.char_indices().nth(position).map_or(text.len(), |(at, _)| at)
}

fn around<'t>(text: &'t str, marker: &str) -> (&'t str, &'t str) {
    text.split_once(marker).unwrap_or((text, ""))
}

fn truncate(call: &Call<'_>) -> Result<Value> {
    let (text, length, ending) = (call.text(0)?, call.count(1)?, call.text(2)?);
    if offset(&text, length) == text.len() {
        return Ok(text.into());
    }
    let ending = &ending[..offset(&ending, length)];
    let kept = &text[..offset(&text, length - ending.chars().count())];
    Ok((Text::from(kept) + ending).into())
}

fn padding(call: &Call<'_>) -> Result<Text> {
    let missing = call.count(1)?.saturating_sub(call.text(0)?.chars().count());
    let filler = call.optional(2, Call::text)?.unwrap_or_else(|| " ".into());
    match filler.chars().count() {
        0 => Err(call.wrong(2, "at least one character")),
        width => Ok(repeat(&filler, missing / width)? + &filler[..offset(&filler, missing % width)]),
    }
}

fn repeat(text: &str, times: usize) -> Result<Text> {
    limits::check_text(text.len().saturating_mul(times)).map(|()| text.repeat(times).into())
}

fn fill_in(call: &Call<'_>) -> Result<Value> {
    let (template, mut filled) = (call.text(0)?, Text::new());
    let mut rest = template.as_str();
    while let Some((before, (name, after))) =
        rest.split_once("${").and_then(|(before, inside)| Some((before, inside.split_once('}')?)))
    {
        append_text(&mut filled, before)?;
        for source in (1..).take_while(|&position| call.has(position)) {
            let items = as_items(call.value(source));
            call.env().spend(1 + items.len() as u64)?;
            let member = items.iter().find_map(|item| item.get(name));
            let is_listed = call.value(source).as_object().is_none();
            if let Some(found) =
                member.or_else(|| items.get(name.parse::<usize>().ok().filter(|_| is_listed)?))
            {
                append_text(&mut filled, &found.to_text()?)?;
                break;
            }
        }
        rest = after;
    }
    append_text(&mut filled, rest).map(|()| filled.into())
}

fn join_path(call: &Call<'_>) -> Result<Value> {
    let mut path = Text::new();
    for position in (0..).take_while(|&position| call.has(position)) {
        let part = call.text(position)?;
        if !(path.is_empty() || part.is_empty() || path.ends_with('/')) {
            path.push('/');
        }
        let part = if path.is_empty() { &part } else { part.trim_start_matches('/') };
        append_text(&mut path, part)?;
    }
    Ok(path.into())
}
