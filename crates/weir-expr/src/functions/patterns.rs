//! Regular expressions.

use std::ops::Range;
use std::rc::Rc;

use weir_value::{List, Object, Result, Text, Value, limits, text};

use crate::call::Call;
use crate::eval::append_text;
use crate::function::Body::Plain;
use crate::pattern::{Groups, Pattern};
use crate::{Category, Function, pattern};

pub(super) const CATEGORY: Category = Category {
    title: "Regular expressions",
    introduction: "Patterns have the [syntax of Rust's `regex`](https://docs.rs/regex/latest/regex/#syntax), \
        whose searches never backtrack. Look-around and back-references work too, but do: such a search fails \
        with `tooLarge` after a million steps back. Flags go in the pattern: `(?i)` \
        ignores case, `(?m)` anchors at lines, and `(?s)` lets `.` match a line break.",
    functions: &[
        Function {
            signature: "matches(text, pattern)",
            summary: "Whether the pattern occurs in the text. Use `^` and `$` to test all of it.",
            examples: &[(r"matches('INV-204', '^INV-\d+$')", "true")],
            body: Plain(|call| Ok(regex(call)?.is_match(&call.text(0)?)?.into())),
        },
        Function {
            signature: "extract(text, pattern)",
            summary: "The first match or, if the pattern has groups, its first group. Null if there is none.",
            examples: &[
                (r"extract('order 66', '\d+')", r#""66""#),
                (r"extract('t=12,v=9', 'v=(\d+)')", r#""9""#),
                (r"extract('12 at $30', '(?<=\$)\d+')", r#""30""#),
            ],
            body: Plain(|call| {
                let (text, regex) = (call.text(0)?, regex(call)?);
                let first = regex.matches(&text).next().transpose()?;
                Ok(first.map(|groups| extracted(&text, &groups)).into())
            }),
        },
        Function {
            signature: "extractAll(text, pattern)",
            summary: "As `extract`, for every match.",
            examples: &[(r"extractAll('#a and #b', '#(\w+)')", r#"["a", "b"]"#)],
            body: Plain(|call| gather(call, |text, groups, all| all.push(extracted(text, groups)))),
        },
        Function {
            signature: "extractGroups(text, pattern)",
            summary: "As `extractAll`, but with every group of every match, in one list.",
            examples: &[(r"extractGroups('a=1 b=2', '(\w)=(\d)')", r#"["a", "1", "b", "2"]"#)],
            body: Plain(|call| {
                gather(call, |text, groups, all| {
                    let mut numbers = usize::from(groups.len() > 1)..groups.len();
                    numbers.try_for_each(|number| all.push(group(text, groups, number).into()))
                })
            }),
        },
        Function {
            signature: "indexOfPattern(text, pattern)",
            summary: "Where the first match starts, or -1.",
            examples: &[(r"indexOfPattern('café 12', '\d')", "5")],
            body: Plain(|call| {
                let (text, regex) = (call.text(0)?, regex(call)?);
                let first = regex.matches(&text).next().transpose()?;
                Ok(first.map_or((-1).into(), |groups| text[..whole(&groups).start].chars().count().into()))
            }),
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
            body: Plain(split),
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

fn regex(call: &Call<'_>) -> Result<Rc<Pattern>> {
    pattern::compile(&call.text(1)?)
}

fn group<'t>(text: &'t str, groups: &Groups, number: usize) -> Option<&'t str> {
    text.get(groups.get(number)?.clone()?)
}

fn whole(groups: &Groups) -> Range<usize> {
    groups[0].clone().unwrap_or_default()
}

fn extracted(text: &str, groups: &Groups) -> Value {
    group(text, groups, usize::from(groups.len() > 1)).into()
}

/// The list that `add` makes of the matches.
fn gather(call: &Call<'_>, mut add: impl FnMut(&str, &Groups, &mut List) -> Result<()>) -> Result<Value> {
    let (text, regex, mut all) = (call.text(0)?, regex(call)?, List::new());
    for groups in regex.matches(&text) {
        call.env().spend(1)?;
        add(&text, &groups?, &mut all)?;
    }
    Ok(all.into())
}

fn split(call: &Call<'_>) -> Result<Value> {
    let (text, regex, mut parts, mut start) = (call.text(0)?, regex(call)?, List::new(), 0);
    if !text.is_empty() {
        for groups in regex.matches(&text) {
            call.env().spend(1)?;
            let found = whole(&groups?);
            parts.push(text.get(start..found.start).unwrap_or_default().into())?;
            start = found.end;
        }
        parts.push(text[start..].into())?;
    }
    Ok(parts.into())
}

fn captures(call: &Call<'_>) -> Result<Value> {
    let (text, regex) = (call.text(0)?, regex(call)?);
    let Some(found) = regex.matches(&text).next().transpose()? else { return Ok(Value::Null) };
    let mut groups = Object::new();
    for (number, name) in regex.group_names().into_iter().enumerate().skip(1) {
        let name = name.map_or_else(|| text!("{number}"), Text::from);
        groups.extend([(&name, &group(&text, &found, number).into())].into_iter())?;
    }
    Ok(groups.into())
}

fn replace(call: &Call<'_>) -> Result<Value> {
    let (text, regex, replacement) = (call.text(0)?, regex(call)?, call.text(2)?);
    let pieces = read_replacement(call, &regex.group_names(), &replacement)?;
    let (mut replaced, mut copied) = (Text::new(), 0);
    for groups in regex.matches(&text) {
        call.env().spend(pieces.len() as u64)?;
        let groups = groups?;
        let found = whole(&groups);
        append_text(&mut replaced, text.get(copied..found.start).unwrap_or_default())?;
        for &(literal, number) in &pieces {
            append_text(&mut replaced, literal)?;
            append_text(
                &mut replaced,
                number.and_then(|number| group(&text, &groups, number)).unwrap_or_default(),
            )?;
        }
        copied = found.end;
    }
    append_text(&mut replaced, &text[copied..]).map(|()| replaced.into())
}

/// Literal texts, each with the group that follows it.
///
/// `regex` would read `$1st` as a group named `1st`, and put nothing for a group that does not exist.
fn read_replacement<'r>(
    call: &Call<'_>,
    names: &[Option<&str>],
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
        let numbered = name.parse().ok().filter(|&number| number < names.len());
        let number = numbered.or_else(|| names.iter().position(|known| *known == Some(name)));
        let number = number.ok_or_else(|| {
            call.fault(text!("the pattern has no group `{name:.40}`; for a dollar sign write `$$`"))
        })?;
        pieces.push((literal, Some(number)));
        rest = after;
    }
    pieces.push((rest, None));
    Ok(pieces)
}
