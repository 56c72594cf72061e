//! The JavaScript actor. A script gets only those of Broadway's extras that its text shows it to use.

use std::collections::{BTreeMap, BTreeSet};

use weir_model::step::{self, ExitFrom};
use weir_model::{Name, Node, Step};
use weir_script::Script;
use weir_value::{Object, Text, text};

use super::{ActorType, State, any, errors, from_step};
use crate::broadway::call::{Call, data, paths};
use crate::broadway::diagram::{Actor, Diagram, Role};
use crate::broadway::javascript::Tokens;
use crate::broadway::nashorn::{self, LOOP, LOOP_EXIT, LOOP_INDEX};
use crate::broadway::term::{Kind, Term};
use crate::broadway::variables::Purpose;

pub(in crate::broadway) const ARGUMENTS: &str = "flowArgs";
const GLOBALS: &str = "flowGlobals";
const SELF: &str = "self";

/// Scripts see the flow's variables, so none may have a name that means something else to them.
pub(in crate::broadway) const RESERVED: &[&str] = &[ARGUMENTS, LOOP, LOOP_EXIT, SELF, "_"];

pub(super) const TYPES: &[ActorType] =
    &[ActorType::new("JavaScript", &[any("script")], &[from_step("result", Kind::Any)])
        .with_dynamic_inputs()
        .keeping(State::Apart)
        .built(|call| {
            let (variables, into) = (call.dynamic(), call.place("result"));
            let step = step(call, variables, &into)?;
            call.add_own(step);
            Ok(())
        })];

/// Beside the source, a file may hold its translation for an older engine.
fn source(actor: &Actor) -> Option<Name> {
    let takes_script = !actor.is_disabled
        && actor.built_in.as_ref().is_ok_and(|built_in| built_in.input("script").is_some());
    let script = actor.fixed("script").filter(|_| takes_script)?;
    let part = |key| script.get(key).and_then(Node::spelling);
    script.spelling().or_else(|| part("userCode")).or_else(|| part("script"))
}

/// Whether the actor has a script that uses this variable.
pub(in crate::broadway) fn mentions(actor: &Actor, variable: &str) -> bool {
    source(actor)
        .is_some_and(|code| code.contains(variable) && Tokens::of(&code).variables().contains(variable))
}

/// The actors before this one that its script uses as variables.
pub(in crate::broadway) fn earlier_actors(
    diagram: &Diagram,
    named: &BTreeMap<&Text, Vec<usize>>,
    position: usize,
) -> Vec<usize> {
    let actor = &diagram.actors[position];
    let Some(code) = source(actor) else { return Vec::new() };
    let names = Tokens::of(&code)
        .variables()
        .into_iter()
        .filter(|name| !weir_script::is_built_in(name) && actor.input(name).is_none());
    let earlier = |name: &str| named.get(&Text::from(name))?.iter().copied().rfind(|&other| other < position);
    names.filter_map(earlier).collect()
}

/// The step that runs the actor's script, with these variables and whatever else it uses.
pub(super) fn step(
    call: &mut Call<'_, '_, '_>,
    mut input: Vec<(Text, Term)>,
    into: &Text,
) -> Result<Step, Text> {
    if call.actor.input("script").is_some_and(|script| !script.links.is_empty()) {
        return Err("its script is not a constant, and Weir never runs data as code".into());
    }
    let source = source(call.actor).unwrap_or_else(|| Name::new("", call.span));
    let text = source.replace("\r\n", "\n");
    let tokens = Tokens::of(&text);
    let mut used = tokens.variables();
    used.retain(|name| input.iter().all(|(given, _)| given != name));
    let mut output = Vec::new();
    // In Weir, a script also sees the flow's arguments and variables.
    let hidden = tokens.declared_empty().into_iter().filter(|name| used.contains(name));
    input.extend(
        hidden.filter(|name| call.flow.variables.is_taken(name)).map(|name| (name.into(), Term::null())),
    );

    for actor in earlier_actors(call.flow.diagram, &call.flow.named, call.position) {
        let name = call.flow.diagram.actors[actor].name.value.clone();
        if used.contains(name.as_str()) {
            input.push((name, Term::any(call.variable(Purpose::Actor(actor))).or(Term::of(Object::new()))));
        }
    }
    if used.contains(errors::PORT) && matches!(call.actor.role, Role::Handler(_)) {
        input.push((errors::PORT.into(), errors::description(call)));
    }
    for (name, purpose) in [(SELF, Purpose::Of(call.position, "state")), (GLOBALS, Purpose::Shared(GLOBALS))]
    {
        if used.contains(name) {
            let kept = call.variable(purpose);
            input.push((name.into(), Term::any(&kept).or(Term::of(Object::new()))));
            output.push((name.into(), kept));
        }
    }
    if used.contains(ARGUMENTS) {
        input.push((ARGUMENTS.into(), Term::any("$")));
        if tokens.may_change(ARGUMENTS) {
            output.push((ARGUMENTS.into(), "$".into()));
            call.flow
                .set_by_scripts
                .extend(tokens.members_set(ARGUMENTS).map(|name| Name::new(name, source.span)));
        }
    }
    if used.contains(LOOP) {
        steer_loop(call, &tokens, &mut input, &mut output);
    }

    let body = nashorn::to_standard(&tokens);
    if let Err(error) = Script::compile(&body) {
        let line = 1 + body.bytes().take(error.at.start).filter(|&byte| byte == b'\n').count();
        return Err(text!("line {line} of its script is not JavaScript: {error}"));
    }
    let script = step::Script {
        code: Name::new(body, source.span),
        input: data(input, call.span),
        into: Some(Name::new(into, call.span)),
        output: paths(output, call.span),
    };
    Ok(Step::new(script, call.span))
}

/// Gives the variables that stand in for `contextLoop`, and notes what the script may ask of the loop.
fn steer_loop(
    call: &mut Call<'_, '_, '_>,
    tokens: &Tokens<'_>,
    input: &mut Vec<(Text, Term)>,
    output: &mut Vec<(Text, Text)>,
) {
    let called: BTreeSet<_> = nashorn::loop_calls(tokens).map(|(_, method)| method).collect();
    if called.contains("index") {
        input.push((LOOP_INDEX.into(), call.pass_index()));
    }
    let exits = [("stop", ExitFrom::Loop), ("skip", ExitFrom::Pass)];
    let exits: Vec<_> = exits.into_iter().filter(|(method, _)| called.contains(method)).collect();
    if !exits.is_empty() {
        input.push((LOOP_EXIT.into(), Term::null()));
    }
    if !exits.is_empty() && call.in_loop().is_some() {
        let request = call.variable(Purpose::Of(call.position, LOOP_EXIT));
        call.work
            .exits
            .extend(exits.iter().map(|(method, from)| (*from, Some(text!("{request} == '{method}'")))));
        output.push((LOOP_EXIT.into(), request));
    }
}
