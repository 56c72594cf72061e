//! From the JavaScript of Broadway's engine, Nashorn, to the standard language. Every line keeps its number.
//!
//! No built-in is changed for this, since a script that does that cannot share its realm and is far slower.

use std::collections::BTreeSet;
use std::ops::Range;

use weir_script::tokens::{self, Kind};

use super::javascript::Tokens;

pub(super) const LOOP: &str = "contextLoop";
pub(super) const LOOP_INDEX: &str = "loopIndex";
/// The variable in which a script leaves what it asks of the loop.
pub(super) const LOOP_EXIT: &str = "loopExit";

/// The methods of Java's maps, lists and strings, which is what those are in Broadway.
const JAVA_METHODS: &[(&str, &str)] = &[
    ("equals", "other => JSON.stringify(it) == JSON.stringify(other)"),
    ("equalsIgnoreCase", "other => it.toLowerCase() == other?.toLowerCase()"),
    ("contains", "part => it.includes(part)"),
    ("keySet", "() => Object.keys(it)"),
    ("values", "() => Object.values(it)"),
    ("size", "() => (Array.isArray(it) ? it : Object.keys(it)).length"),
    ("isEmpty", "() => (Array.isArray(it) ? it : Object.keys(it)).length == 0"),
    ("get", "key => Object.hasOwn(it, key) ? it[key] : null"),
    ("containsKey", "key => Object.hasOwn(it, key)"),
    ("put", "(key, value) => { const old = it[key] ?? null; it[key] = value; return old }"),
    ("putAll", "more => void Object.assign(it, more)"),
    ("entrySet", "() => Object.entries(it).map(([key, value]) => ({key, value}))"),
    ("getKey", "() => it.key"),
    ("getValue", "() => it.value"),
    ("add", "value => it.push(value) > 0"),
    ("addAll", "more => it.push(...more) > it.length - more.length"),
    ("matches", "pattern => new RegExp(`^(?:${pattern})$`).test(it)"),
    ("replaceFirst", "(pattern, by) => it.replace(new RegExp(pattern), by)"),
    (REPLACE_ALL, "(pattern, by) => it.replace(new RegExp(pattern, 'g'), by)"),
];
/// Nashorn's texts have only Java's, which takes a pattern. Today's JavaScript has its own, which does not.
const REPLACE_ALL: &str = "replaceAll";

/// Bytes of the script, and what takes their place.
type Edit = (Range<usize>, String);

pub(super) fn to_standard(script: &Tokens<'_>) -> String {
    let mut edits = Vec::new();
    rewrite_for_each(script, &mut edits);
    rewrite_loop_calls(script, &mut edits);
    let methods = wrap_receivers(script, &mut edits);
    edits.sort_by_key(|(range, _)| range.start);
    let (mut rewritten, mut copied) = (String::new(), 0);
    for (range, new) in edits {
        rewritten.extend([script.code.get(copied..range.start).unwrap_or_default(), &new]);
        copied = range.end;
    }
    rewritten + &script.code[copied..] + &define_wrapper(&methods)
}

/// `for each (x in values)` becomes a `for (x of ...)`.
fn rewrite_for_each(script: &Tokens<'_>, edits: &mut Vec<Edit>) {
    let is_each =
        |&at: &usize| [script.before(at, 1), script.text(at), script.text(at + 1)] == ["for", "each", "("];
    for each in (0..script.all.len()).filter(is_each) {
        let Some(end) = script.all[each + 1].closed_at else { continue };
        if let Some(keyword) = (each + 2..end).take(3).find(|&at| script.text(at) == "in") {
            edits.push((script.place(each).start..script.place(each + 1).start, String::new()));
            edits.push((
                script.place(keyword).start..script.place(keyword + 1).start,
                "of Object.values((".into(),
            ));
            edits.push((script.place(end), ") ?? []))".into()));
        }
    }
}

/// Where the script calls a method of `contextLoop`, with the method's name.
pub(super) fn loop_calls<'a>(script: &Tokens<'a>) -> impl Iterator<Item = (usize, &'a str)> {
    script.method_calls().filter(|&(at, _)| {
        script.before(at, 2) == LOOP && script.before(at, 3) != "." && script.text(at + 2) == ")"
    })
}

fn rewrite_loop_calls(script: &Tokens<'_>, edits: &mut Vec<Edit>) {
    for (at, method) in loop_calls(script) {
        let new = match method {
            "index" => LOOP_INDEX.into(),
            "stop" => format!("void ({LOOP_EXIT} = 'stop')"),
            // A stop outranks a skip.
            "skip" => format!("void ({LOOP_EXIT} ??= 'skip')"),
            _ => continue,
        };
        edits.push((script.place(at - 2).start..script.place(at + 2).end, new));
    }
}

/// `map.keySet()` becomes `asJava(map).keySet()`. Gives the methods that are called so.
fn wrap_receivers<'a>(script: &Tokens<'a>, edits: &mut Vec<Edit>) -> BTreeSet<&'a str> {
    let mut called = BTreeSet::new();
    for (at, method) in script.method_calls() {
        let is_java = JAVA_METHODS.iter().any(|(name, _)| *name == method)
            && !matches!(script.before(at, 2), "Object" | "Reflect" | "super" | "this");
        let Some(first) = is_java.then(|| chain_start(script, at.checked_sub(2)?)).flatten() else {
            continue;
        };
        let (start, end) = (script.place(first).start, script.place(at - 2).end);
        let follows_word = script.code[..start].ends_with(char::is_alphabetic);
        edits.push((start..start, if follows_word { " asJava(" } else { "asJava(" }.into()));
        edits.push((end..end, ")".into()));
        called.insert(method);
    }
    called
}

/// The first token of the chain of members and calls that ends at `at`. `None` if it starts with a `{}` or a function.
fn chain_start(script: &Tokens<'_>, mut at: usize) -> Option<usize> {
    loop {
        let token = script.all[at];
        let is_bracket = matches!(token.text, ")" | "]");
        let first = match token.kind {
            Kind::Mark if is_bracket => token.inside?,
            Kind::Mark => return None,
            Kind::Word => at,
            // A template is in several pieces if it has a `${}`.
            Kind::Literal => template_start(script, at),
        };
        at = match script.before(first, 1) {
            "." | "?." => first.checked_sub(2)?,
            "new" => return Some(first - 1),
            _ if is_bracket && tokens::ends_in_operand(&script.all[..first]) => first - 1,
            _ => return Some(first),
        };
    }
}

fn template_start(script: &Tokens<'_>, mut at: usize) -> usize {
    while let Some(opener) = at
        .checked_sub(1)
        .filter(|&before| script.text(before) == "}")
        .and_then(|before| script.all[before].inside)
        && script.text(opener) == "${"
    {
        at = opener - usize::from(script.before(opener, 1) != "}");
    }
    at
}

/// A declaration is seen from the first line on, and leaves the script's value as it is.
fn define_wrapper(called: &BTreeSet<&str>) -> String {
    if called.is_empty() {
        return String::new();
    }
    let methods = JAVA_METHODS.iter().filter(|(name, _)| called.contains(name));
    let define = |&(name, java): &(&str, &str)| match name {
        REPLACE_ALL => format!("    {name}: typeof it == 'string' ? ({java}) : it.{name}?.bind?.(it),\n"),
        _ => format!("    {name}: it.{name}?.bind?.(it) ?? ({java}),\n"),
    };
    let methods: String = methods.map(define).collect();
    format!("\nfunction asJava(it) {{\n  return it == null ? it : {{\n{methods}  }}\n}}")
}
