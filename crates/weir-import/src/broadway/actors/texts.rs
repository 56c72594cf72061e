//! Actors on text, JSON and CSV.

use weir_value::{Text, text};

use super::{ActorType, Port, State, any, built, flagged, gives, integer, list, port, text};
use crate::broadway::call::{Built, Call, assign};
use crate::broadway::java;
use crate::broadway::term::{Cast, Kind, Term, listed};

const STRING: &[Port] = &[text("string")];
const DELIMITER: Port = text("delimiter").or(r#"",""#);
const REGEX: Port = any("regex");
const STREAM: Port = port("stream", Cast::Stream);
const HEADER: Port = any("header").or("true");
pub(super) const PARAMS: Port = any("params");

pub(super) const TYPES: &[ActorType] = &[
    ActorType::new("Uppercase", STRING, &[gives("string", Kind::Text, "upper(#string)")]),
    ActorType::new("Lowercase", STRING, &[gives("string", Kind::Text, "lower(#string)")]),
    ActorType::new("Trim", STRING, &[gives("string", Kind::Text, "trim(#string)")]),
    ActorType::new(
        "Concat",
        &[list("elements"), DELIMITER],
        &[gives("string", Kind::Text, "join(#elements, #delimiter)")],
    ),
    ActorType::new(
        "StringFormat",
        &[text("format"), PARAMS],
        &[built("string", |call| formatted(call, "format"))],
    )
    .with_dynamic_inputs(),
    ActorType::new("StringBuild", &[list("input"), DELIMITER], &[built("string", build_string)])
        .keeping(State::FirstOutput),
    ActorType::new(
        "Substring",
        &[port("string", Cast::Text), integer("begin"), integer("end")],
        &[built("string", substring)],
    ),
    ActorType::new("Split", &[text("string"), DELIMITER, REGEX], &[built("strings", split)]).of(Kind::Text),
    ActorType::new(
        "Replace",
        &[text("string"), text("search"), text("replace"), REGEX],
        &[built("string", replace)],
    ),
    ActorType::new("Regex", &[text("input"), text("pattern")], &[built("strings", extract)]),
    ActorType::new(
        "StringPos",
        &[port("string", Cast::Text), text("substring"), REGEX],
        &[
            built("found", |call| Term::new(text!("{} >= 0", position(call).operand()), Kind::Boolean)),
            built("position", position),
        ],
    ),
    // Bytes that come from text, or go back to it, may as well stay text.
    ActorType::new(
        "StringsToBytes",
        &[port("strings", Cast::Stream)],
        &[gives("stream", Kind::Text, "#strings")],
    ),
    ActorType::new("BytesToStrings", &[STREAM], &[gives("strings", Kind::List, "[#stream]")]).of(Kind::Text),
    ActorType::new("JsonStringify", &[any("object")], &[gives("string", Kind::Text, "toJson(#object)")]),
    ActorType::new(
        "JsonParser",
        &[STREAM, any("single").or("true")],
        &[flagged("object", Kind::Any, "single", ["parseJson(#stream)", "parseJsonAll(#stream)"])],
    ),
    ActorType::new("CsvParser", &[STREAM, HEADER, DELIMITER], &[built("object", parse_csv)]),
    ActorType::new(
        "CsvBuilder",
        &[port("maps", Cast::Records), list("columns"), HEADER, DELIMITER],
        &[built("csv", write_csv)],
    )
    .keeping(State::Apart)
    .built(build_csv),
];

/// The input `format`, with each `${name}` filled in from the dynamic inputs and `params`.
pub(super) fn formatted(call: &mut Call<'_, '_, '_>, format: &str) -> Term {
    let (format, named, params) = (call.input(format), call.dynamic(), call.input(PARAMS.name));
    let entries = call.entries(PARAMS.name);
    let known =
        |name: &str| match (named.iter().find(|(known, _)| known == name), name.parse::<usize>(), &entries) {
            (Some((_, value)), ..) => Some(value.clone()),
            (None, Ok(position), Some(entries)) => {
                Some(entries.get(position).cloned().unwrap_or_else(Term::null))
            }
            _ => params.is_null().then(Term::null),
        };
    if let Some(parts) = format.as_text().and_then(|format| parts(format, known)) {
        return Term::template(&parts);
    }
    let named = (!named.is_empty()).then(|| Term::object(&named, call.span));
    let arguments = [format].into_iter().chain(named).chain((!params.is_null()).then_some(params));
    Term::new(text!("fillIn({})", listed(arguments)), Kind::Text)
}

/// As [`formatted`], but a message that was linked in with nothing to fill it from stays as it is.
pub(super) fn message(call: &mut Call<'_, '_, '_>) -> Term {
    let is_alone = call.dynamic().is_empty() && call.input(PARAMS.name).is_null();
    match call.uncast("message") {
        linked if is_alone && linked.constant.is_none() => linked.cast(Cast::Text),
        _ => formatted(call, "message"),
    }
}

/// `None` if only a run can tell what some name stands for.
fn parts(mut format: &str, known: impl Fn(&str) -> Option<Term>) -> Option<Vec<Term>> {
    let mut parts = Vec::new();
    while let Some((before, (name, after))) =
        format.split_once("${").and_then(|(before, inside)| Some((before, inside.split_once('}')?)))
    {
        parts.extend([Term::of(before), known(name)?]);
        format = after;
    }
    parts.push(Term::of(format));
    Some(parts)
}

/// The text is its own state, and null until it has a first part, which may be empty.
fn build_string(call: &mut Call<'_, '_, '_>) -> Term {
    let entries = call.entries("input");
    let more = match entries.as_deref() {
        Some([only]) => only.clone().cast(Cast::Text),
        _ => call.fill("join(#input, #delimiter)", Kind::Text),
    };
    if !call.may_repeat() {
        return more;
    }
    let (so_far, delimiter) = (call.place("string"), call.input("delimiter"));
    let between = if delimiter.as_text() == Some("") {
        Text::new()
    } else {
        text!("isNull({so_far}) ? '' : {delimiter}, ")
    };
    let grown = Term::new(text!("concat({so_far}, {between}{more})"), Kind::Text);
    match entries {
        Some(_) => grown,
        None => Term::choose(
            &call.fill("isEmpty(#input)", Kind::Boolean),
            Term::new(so_far, Kind::Text).or_null(),
            grown,
        ),
    }
}

fn substring(call: &mut Call<'_, '_, '_>) -> Term {
    let (string, begin, end) = (call.input("string"), call.input("begin"), call.input("end"));
    let at_least_0 = |bound: &Term| {
        bound.as_integer().map_or_else(|| text!("max([{bound}, 0])"), |at| text!("{}", at.max(0)))
    };
    let end = match end.as_integer() {
        Some(0) => Text::new(),
        Some(_) => text!(", {}", at_least_0(&end)),
        None => text!(", {} == 0 ? null : {}", end.operand(), at_least_0(&end)),
    };
    Term::new(text!("slice({string}, {}{end})", at_least_0(&begin)), Kind::Text)
}

/// A call of one of two functions, as the input `regex` says. The second input is what to look for.
fn search(
    call: &mut Call<'_, '_, '_>,
    [by_pattern, by_text]: [&str; 2],
    [within, sought]: [&str; 2],
    kind: Kind,
) -> Term {
    let (within, sought) = (call.input(within), call.input(sought));
    let [pattern_rest, text_rest] = match call.built_in.input("replace") {
        Some(_) => {
            [java::replacement(call.input("replace")), call.input("replace")].map(|new| text!(", {new}"))
        }
        None => Default::default(),
    };
    let by_pattern = text!("{by_pattern}({within}, {}{pattern_rest})", java::pattern(sought.clone()));
    let by_text = text!("{by_text}({within}, {sought}{text_rest})");
    Term::choose(&call.input(REGEX.name), Term::new(by_pattern, kind), Term::new(by_text, kind))
}

fn split(call: &mut Call<'_, '_, '_>) -> Term {
    let parts = search(call, ["splitPattern", "split"], ["string", "delimiter"], Kind::List);
    let string = call.uncast("string");
    let is_empty = match string.as_text() {
        Some(string) => Term::of(string.is_empty()),
        None => Term::any(text!("{} == ''", string.operand())),
    };
    Term::choose(&is_empty, Term::list(&[Term::of("")]), parts)
}

fn replace(call: &mut Call<'_, '_, '_>) -> Term {
    search(call, ["replacePattern", "replace"], ["string", "search"], Kind::Text)
}

fn position(call: &mut Call<'_, '_, '_>) -> Term {
    search(call, ["indexOfPattern", "indexOf"], ["string", "substring"], Kind::Integer)
}

fn extract(call: &mut Call<'_, '_, '_>) -> Term {
    Term::new(
        text!("extractGroups({}, {})", call.input("input"), java::pattern(call.input("pattern"))),
        Kind::List,
    )
}

/// A call with those options that differ from the function's defaults.
fn csv(
    call: &mut Call<'_, '_, '_>,
    function: &str,
    subject: &str,
    mut options: Vec<(Text, Term)>,
    kind: Kind,
) -> Term {
    options.push(("delimiter".into(), call.input("delimiter")));
    options.retain(|(_, value)| !matches!(value.code.as_str(), "true" | "','" | "[]"));
    let options = (!options.is_empty()).then(|| Term::object(&options, call.span));
    Term::new(text!("{function}({})", listed([call.input(subject)].into_iter().chain(options))), kind)
}

fn parse_csv(call: &mut Call<'_, '_, '_>) -> Term {
    let options = vec![("header".into(), call.input("header"))];
    csv(call, "parseCsv", "stream", options, Kind::List)
}

/// Flows build a file a row at a time, so only the first run writes the header.
fn write_csv(call: &mut Call<'_, '_, '_>) -> Term {
    let mut header = call.input("header");
    if call.may_repeat() {
        header = Term::choose(&header, Term::any(text!("!{}", call.state())), Term::of(false));
    }
    let options = vec![("columns".into(), call.input("columns")), ("header".into(), header)];
    csv(call, "toCsv", "maps", options, Kind::Text)
}

fn build_csv(call: &mut Call<'_, '_, '_>) -> Built {
    call.compute()?;
    if call.may_repeat() {
        let has_begun = call.state();
        call.add(assign([(has_begun, Term::of(true))], call.span));
    }
    Ok(())
}
