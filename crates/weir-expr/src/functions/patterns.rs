//! Regular expressions.

use std::rc::Rc;

use regex::{Captures, Regex};
use weir_value::{List, Object, Result, Text, Value, limits, text};

use crate::call::Call;
use crate::eval::append_text;
use crate::function::Body::Plain;
use crate::{Category, Function, pattern};

pub(super) const CATEGORY: Category = Category {
    title: "Regular expressions",
    introduction: "Patterns have the [syntax of Rust's `regex`](https://docs.rs/regex/latest/regex/#syntax): \
        no look-around and no back-references, so a search never backtracks. Flags go in the pattern: `(?i)` \
        ignores case, `(?m)` anchors at lines, and `(?s)` lets `.` match a line break.",
    functions: &[
        Function {
            signature: "matches(text, pattern)",
            summary: "Whether the pattern occurs in the text. Use `^` and `$` to test all of it.",
            examples: &[(r"matches('INV-204', '^INV-\d+$')", "true")],
            body: Plain(|call| Ok(regex(call)?.is_match(&call.text(0)?).into())),
        },
        Function {
            signature: "extract(text, pattern)",
            summary: "The first match or, if the pattern has groups, its first group. Null if there is none.",
            examples: &[
                (r"extract('order 66', '\d+')", r#""66""#),
                (r"extract('t=12,v=9', 'v=(\d+)')", r#""9""#),
            ],
            body: Plain(|call| Ok(regex(call)?.captures(&call.text(0)?).map(extracted).into())),
        },
        Function {
            signature: "extractAll(text, pattern)",
            summary: "As `extract`, for every match.",
            examples: &[(r"extractAll('#a and #b', '#(\w+)')", r#"["a", "b"]"#)],
            body: Plain(|call| list_of(call, regex(call)?.captures_iter(&call.text(0)?).map(extracted))),
        },
        Function {
            signature: "captures(text, pattern)",
            summary: "The groups of the first match, each by its name or else its number. Null if there is none.",
            examples: &[(r"captures('12 kg', '(\d+) (?<unit>\w+)')", r#"{"1": "12", "unit": "kg"}"#)],
            body: Plain(captures),
        },
        Function {
            signature: "replacePattern(text, pattern, replacement)",
            summary: "The text with every match replaced. In the replacement, `$0` is the match, `$1` or \
                `${name}` a group, and `$$` a dollar sign.",
            examples: &[(r"replacePattern('Lovelace, Ada', '(\w+), (\w+)', '$2 $1')", r#""Ada Lovelace""#)],
            body: Plain(replace),
        },
        Function {
            signature: "splitPattern(text, pattern)",
            summary: "The parts between matches. Empty text has no parts.",
            examples: &[(r"splitPattern('a, b;c', '[,;]\s*')", r#"["a", "b", "c"]"#)],
            body: Plain(|call| {
                let text = call.text(0)?;
                list_of(call, regex(call)?.split(&text).filter(|_| !text.is_empty()).map(Value::from))
            }),
        },
        Function {
            signature: "escapePattern(text)",
            summary: "A pattern that matches exactly this text.",
            examples: &[("escapePattern('1+1')", r#""1\\+1""#)],
            body: Plain(|call| {
                let text = call.text(0)?;
                pattern::check_length(&text).map(|()| regex::escape(&text).into())
            }),
        },
    ],
};

fn regex(call: &Call<'_>) -> Result<Rc<Regex>> {
    pattern::compile(&call.text(1)?)
}

fn group<'t>(captures: &Captures<'t>, number: usize) -> Option<&'t str> {
    captures.get(number).map(|group| group.as_str())
}

fn extracted(captures: Captures<'_>) -> Value {
    group(&captures, usize::from(captures.len() > 1)).into()
}

fn list_of(call: &Call<'_>, matches: impl Iterator<Item = Value>) -> Result<Value> {
    List::try_collect(matches.map(|found| call.env().spend(1).map(|()| found))).map(Value::from)
}

fn captures(call: &Call<'_>) -> Result<Value> {
    let (text, regex) = (call.text(0)?, regex(call)?);
    let Some(captures) = regex.captures(&text) else { return Ok(Value::Null) };
    let mut groups = Object::new();
    for (number, name) in regex.capture_names().enumerate().skip(1) {
        let name = name.map_or_else(|| text!("{number}"), Text::from);
        groups.extend([(&name, &group(&captures, number).into())].into_iter())?;
    }
    Ok(groups.into())
}

fn replace(call: &Call<'_>) -> Result<Value> {
    let (text, regex, replacement) = (call.text(0)?, regex(call)?, call.text(2)?);
    let pieces = read_replacement(call, &regex, &replacement)?;
    let (mut replaced, mut copied) = (Text::new(), 0);
    for captures in regex.captures_iter(&text) {
        call.env().spend(pieces.len() as u64)?;
        let found = captures.get_match();
        append_text(&mut replaced, &text[copied..found.start()])?;
        for &(literal, number) in &pieces {
            append_text(&mut replaced, literal)?;
            append_text(
                &mut replaced,
                number.and_then(|number| group(&captures, number)).unwrap_or_default(),
            )?;
        }
        copied = found.end();
    }
    append_text(&mut replaced, &text[copied..]).map(|()| replaced.into())
}

/// Literal texts, each with the group that follows it.
///
/// `regex` would read `$1st` as a group named `1st`, and put nothing for a group that does not exist.
fn read_replacement<'r>(
    call: &Call<'_>,
    regex: &Regex,
    mut rest: &'r str,
) -> Result<Vec<(&'r str, Option<usize>)>> {
    let mut pieces = Vec::new();
    while let Some((literal, after)) = rest.split_once('$') {
        limits::check_list(pieces.len())?;
        let braced = after.strip_prefix('{').and_then(|inside| inside.split_once('}'));
        let digits = after.bytes().take_while(u8::is_ascii_digit).count();
        let (name, after) = braced.unwrap_or_else(|| after.split_at(digits));
        if braced.is_none() && digits == 0 {
            pieces.push((&rest[..=literal.len()], None));
            rest = after.strip_prefix('$').unwrap_or(after);
            continue;
        }
        let numbered = name.parse().ok().filter(|&number| number < regex.captures_len());
        let number = numbered.or_else(|| regex.capture_names().position(|known| known == Some(name)));
        let number = number.ok_or_else(|| {
            call.fault(text!("the pattern has no group `{name:.40}`; for a dollar sign write `$$`"))
        })?;
        pieces.push((literal, Some(number)));
        rest = after;
    }
    pieces.push((rest, None));
    Ok(pieces)
}
