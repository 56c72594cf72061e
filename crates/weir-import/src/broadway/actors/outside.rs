//! Actors on files, HTTP and the environment.
//!
//! An actor's `interface` is an address, or the name of one in the project's `vars`.

use weir_value::{Text, code, text};

use super::{ActorType, Output, Port, State, any, from_step, gives, port, text};
use crate::broadway::call::{Built, Call, assign, throw, when};
use crate::broadway::diagram::Input;
use crate::broadway::term::{Cast, Kind, Term};
use crate::write::member;

const INTERFACE: Port = text("interface");
const PATH: Port = text("path");
const AT_PATH: &[Port] = &[INTERFACE, PATH];
const FROM_TO: &[Port] = &[INTERFACE, text("from"), text("to")];
const METHOD: Port = text("method").or(r#""GET""#);
const STATUS: Output = from_step("status", Kind::Integer);
const HEADER: Output = from_step("header", Kind::Object);

const FILE: &str = "file://";

pub(super) const TYPES: &[ActorType] = &[
    ActorType::new("FileRead", AT_PATH, &[from_step("stream", Kind::Text)]).built(read),
    ActorType::new("FileWrite", &[INTERFACE, PATH, port("stream", Cast::Stream), any("append")], &[])
        .keeping(State::Apart)
        .built(write),
    ActorType::new(
        "ls",
        &[INTERFACE, text("path").or(r#"".""#), any("pattern")],
        &[from_step("result", Kind::List)],
    )
    .built(|call| {
        let [path] = paths(call, ["path"])?;
        let pattern = Some(call.input("pattern")).filter(|pattern| pattern.as_text() != Some(""));
        let input = vec![("path", path), ("pattern", pattern.unwrap_or_else(Term::null))];
        call.invoke("system.file:List", input, &[("entries", "result")])
    }),
    ActorType::new("cp", FROM_TO, &[]).built(|call| transfer(call, "system.file:Copy")),
    ActorType::new("mv", FROM_TO, &[]).built(|call| transfer(call, "system.file:Move")),
    ActorType::new("rm", AT_PATH, &[]).built(|call| change(call, "system.file:Delete", &[("deleted", "")])),
    ActorType::new("md", AT_PATH, &[]).built(|call| change(call, "system.file:MakeFolder", &[])),
    ActorType::new(
        "Http",
        &[INTERFACE, PATH, METHOD, any("headers"), any("params"), port("stream", Cast::Stream)],
        &[from_step("stream", Kind::Text), STATUS, HEADER],
    )
    .built(|call| request(call, ("body", "stream"))),
    ActorType::new(
        "HttpJson",
        &[INTERFACE, PATH, METHOD, any("headers"), any("params"), any("stream")],
        &[from_step("result", Kind::Any), from_step("stream", Kind::Text), STATUS, HEADER],
    )
    .built(|call| request(call, ("json", "result"))),
    ActorType::new("SysEnv", &[port("name", Cast::Text)], &[gives("value", Kind::Any, "$$.vars[#name]")]),
];

/// The interface's address, which is made sure to start with `scheme`. Empty if there is no interface.
fn address(call: &mut Call<'_, '_, '_>, scheme: &str) -> Result<Term, Text> {
    let interface = call.uncast(INTERFACE.name).cast(Cast::Text);
    let address = match interface.as_text() {
        Some(address) if address.is_empty() || (address.starts_with(scheme) && address.contains("://")) => {
            return Ok(interface);
        }
        Some(address) if address.contains("://") => {
            return Err(text!("its interface does not start with `{scheme}`"));
        }
        Some(name) => member("$$.vars", name),
        None => text!("$$.vars[{interface}] ?? {}", interface.operand()),
    };
    let advice = text!("` is no `{scheme}` address, and `vars` in weir.yaml has none of that name");
    let message = Term::template(&[
        Term::of(text!("`{}` cannot run: its interface `", call.actor.name)),
        interface,
        Term::of(advice),
    ]);
    call.add(when(
        &Term::any(text!("!startsWith({address}, '{scheme}')")),
        throw(code::UNSUPPORTED, &message, call.span),
    ));
    call.work.may_be_unsupported = true;
    Ok(Term::new(address, Kind::Text))
}

fn joined(base: &Term, path: Term) -> Term {
    match base.as_text() {
        Some("") => path.cast(Cast::Text),
        _ => Term::new(text!("joinPath({base}, {path})"), Kind::Text),
    }
}

fn paths<const N: usize>(call: &mut Call<'_, '_, '_>, ports: [&str; N]) -> Result<[Term; N], Text> {
    let address = address(call, FILE)?;
    let folder = match address.as_text() {
        Some(address) => Term::of(address.trim_start_matches(FILE)),
        None => Term::new(text!("after({address}, '{FILE}')"), Kind::Text),
    };
    Ok(ports.map(|port| joined(&folder, call.input(port))))
}

/// A file that is only written or sent on need not be text.
fn read(call: &mut Call<'_, '_, '_>) -> Built {
    let [path] = paths(call, ["path"])?;
    let (diagram, position) = (call.flow.diagram, call.position);
    let only_sends_on = |&reader: &usize| {
        let reader = &diagram.actors[reader];
        let is_whole =
            |input: &Input| matches!(&input.links[..], [link] if link.is_plain() && link.position.is_none());
        let mut fed =
            reader.inputs.iter().filter(|input| input.links.iter().any(|link| link.actor == Some(position)));
        (reader.is("FileWrite") || reader.is("Http"))
            && fed.all(|input| input.name.value == "stream" && is_whole(input))
    };
    let variables = &call.flow.variables;
    let is_opaque = call.actor.externals.is_empty()
        && !variables.is_exposed(position)
        && variables.readers(position).all(only_sends_on);
    let encoding = if is_opaque { Term::of("bytes") } else { Term::null() };
    call.invoke("system.file:Read", vec![("path", path), ("encoding", encoding)], &[("content", "stream")])?;
    if is_opaque {
        call.note_output("stream", &Term::new("", Kind::Bytes));
    }
    Ok(())
}

/// In a loop, the actor keeps its file open for as long as the path stays the same.
fn write(call: &mut Call<'_, '_, '_>) -> Built {
    let [path] = paths(call, ["path"])?;
    let open = call.may_repeat().then(|| call.state());
    let otherwise =
        open.as_ref().map_or_else(Term::null, |open| Term::any(text!("{open} == {}", path.operand())));
    let append = Term::choose(&call.input("append"), Term::of(true), otherwise);
    let content = match call.input("stream") {
        bytes if bytes.kind == Kind::Bytes => bytes.or(Term::of("")),
        text => text,
    };
    call.work.changes_files = true;
    call.invoke(
        "system.file:Write",
        vec![("path", path.clone()), ("content", content), ("append", append)],
        &[],
    )?;
    call.work.steps.extend(open.map(|open| assign([(open, path)], call.span)));
    Ok(())
}

fn transfer(call: &mut Call<'_, '_, '_>, service: &str) -> Built {
    let [from, to] = paths(call, ["from", "to"])?;
    call.work.changes_files = true;
    call.invoke(service, vec![("from", from), ("to", to), ("overwrite", Term::of(true))], &[])
}

fn change(call: &mut Call<'_, '_, '_>, service: &str, results: &[(&str, &str)]) -> Built {
    let [path] = paths(call, ["path"])?;
    call.work.changes_files = true;
    call.invoke(service, vec![("path", path)], results)
}

/// `params` are the query, except that `HttpJson` sends them as the body if it has no other and may have one.
fn request(call: &mut Call<'_, '_, '_>, answer: (&str, &str)) -> Built {
    let url = joined(&address(call, "http")?, call.input("path"));
    let (mut query, mut data) = (
        call.input("params"),
        if call.uncast("stream").is_null() { Term::null() } else { call.input("stream") },
    );
    let (method, mut headers) = (call.input("method").cast(Cast::Text), call.input("headers"));
    if call.actor.is("HttpJson") {
        let has_no_body = match method.as_text() {
            Some(method) => {
                Term::of(["GET", "HEAD", "DELETE"].contains(&method.to_ascii_uppercase().as_str()))
            }
            None => Term::any(text!("upper({method}) in ['GET', 'HEAD', 'DELETE']")),
        };
        if data.is_null() && !query.is_null() {
            data = Term::choose(&has_no_body, Term::null(), query.clone());
            query = Term::choose(&has_no_body, query, Term::null());
        } else if !data.is_null() {
            let given =
                Some(headers).filter(|headers| !headers.is_null()).map(|headers| text!(", {headers}"));
            headers = Term::any(text!(
                "merge({{'Content-Type': 'application/json'}}{})",
                given.unwrap_or_default()
            ));
        }
    }
    // Left out, the body would be taken from an argument that happens to be called `data`.
    let data = if data.is_null() { Term::any("null") } else { data };
    let input = vec![
        ("url", url),
        ("method", method),
        ("query", query),
        ("headers", headers),
        ("data", data),
        ("timeout", Term::of(30)),
    ];
    let mut results = vec![answer, ("body", "stream"), ("status", "status"), ("headers", "header")];
    results.dedup();
    call.invoke("system.http:Request", input, &results)
}
