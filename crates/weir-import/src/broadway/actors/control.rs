//! Actors that log, wait, steer a loop or clear state.

use std::collections::BTreeMap;

use weir_model::step::{ExitFrom, Wait};
use weir_model::{Content, Duration, Name, Step};
use weir_value::{Text, text};

use super::texts::{PARAMS, message};
use super::{ActorType, State, any, integer, list, text};
use crate::broadway::call::{Built, Call, assign};
use crate::broadway::diagram::{Actor, Diagram, Role};
use crate::broadway::term::Term;
use crate::broadway::translate::exit;
use crate::broadway::variables::Purpose;
use crate::write::quoted;

pub(super) const LOG: &str = "system.utils:Log";

pub(super) const TYPES: &[ActorType] = &[
    ActorType::new("Logger", &[text("message"), any("level"), PARAMS], &[]).with_dynamic_inputs().built(log),
    ActorType::new("Sleep", &[integer("millis")], &[]).built(sleep),
    ActorType::new("LoopStop", &[], &[]).built(|call| leave(call, ExitFrom::Loop)),
    ActorType::new("LoopSkip", &[], &[]).built(|call| leave(call, ExitFrom::Pass)),
    ActorType::new("ResetActors", &[list("actorId")], &[]).built(reset),
];

fn log(call: &mut Call<'_, '_, '_>) -> Built {
    let level = match call.input("level").or(Term::of("error")) {
        level if level.as_text().is_some_and(|level| level.eq_ignore_ascii_case("trace")) => {
            Term::of("debug")
        }
        level => level,
    };
    let input = vec![("message", message(call)), ("level", level)];
    call.invoke(LOG, input, &[])
}

pub(super) fn wait(call: &Call<'_, '_, '_>, millis: &Term) -> Step {
    let duration =
        millis.as_integer().map_or_else(|| text!("${{{millis}}}"), |millis| text!("{}", millis.max(0)));
    Step::new(Wait { duration: Some(Duration(Name::new(duration, call.span))), time: None }, call.span)
}

fn sleep(call: &mut Call<'_, '_, '_>) -> Built {
    let millis = call.input("millis");
    call.add(wait(call, &millis));
    call.compute()
}

/// The rest of the stage runs first.
fn leave(call: &mut Call<'_, '_, '_>, from: ExitFrom) -> Built {
    match call.in_loop() {
        Some(_) if call.is_last && call.actor.role == Role::Plain => {
            call.add_own(exit(from, None, call.span));
            return Ok(());
        }
        Some(_) => call.work.exits.push((from, None)),
        None => {}
    }
    call.compute()
}

/// The actors with state that `actor` may clear.
pub(in crate::broadway) fn reset_by(
    diagram: &Diagram,
    named: &BTreeMap<&Text, Vec<usize>>,
    actor: &Actor,
) -> Vec<usize> {
    let candidates: Vec<usize> = match actor.fixed("actorId") {
        _ if !actor.is("ResetActors") => Vec::new(),
        None => (0..diagram.actors.len()).collect(),
        Some(names) => {
            let names = if let Content::List(names) = &names.content {
                &names[..]
            } else {
                std::slice::from_ref(names)
            };
            names.iter().filter_map(|name| named.get(&name.spelling()?.value)).flatten().copied().collect()
        }
    };
    let has_state = |actor: &usize| {
        diagram.actors[*actor].built_in.as_ref().is_ok_and(|built_in| built_in.state != State::None)
    };
    candidates.into_iter().filter(has_state).collect()
}

/// Each clears its own state when it next runs, so that its outputs can be read until then.
fn reset(call: &mut Call<'_, '_, '_>) -> Built {
    let (names, diagram, mut requests) = (call.input("actorId"), call.flow.diagram, BTreeMap::new());
    for actor in reset_by(diagram, &call.flow.named, call.actor) {
        let request = call.variable(Purpose::Of(actor, "reset"));
        let is_asked = match call.actor.fixed("actorId") {
            Some(_) => Term::of(true),
            None => Term::any(text!(
                "{request} || {} in {}",
                quoted(&diagram.actors[actor].name),
                names.operand()
            )),
        };
        requests.insert(request, is_asked);
    }
    call.add_own(assign(requests, call.span));
    Ok(())
}
