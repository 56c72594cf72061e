//! Actors that run another flow, or a script, once or for each element.

use weir_model::step::{Collect, Invoke, Loop};
use weir_model::{Name, Step};
use weir_value::{Text, text};

use super::{ActorType, Port, any, errors, fabric, from_step, list, script, text};
use crate::broadway::call::{self, Built, Call, assign};
use crate::broadway::diagram::Role;
use crate::broadway::project::flow_id;
use crate::broadway::term::{Kind, Term};
use crate::broadway::variables::Purpose;
use crate::write::{escaped, member};

const FLOW_NAME: Port = text("flowName");
const CLOSE: Port = any("innerFlowClose");
const EACH: &[Port] = &[list("values"), any("script"), FLOW_NAME, CLOSE];
/// What `Mapper` and `Filter` call the element.
const ELEMENT: &str = "value";

pub(super) const TYPES: &[ActorType] = &[
    ActorType::new("InnerFlow", &[FLOW_NAME, CLOSE], &[])
        .with_dynamic_inputs()
        .with_dynamic_outputs()
        .built(inner_flow),
    ActorType::new("Mapper", EACH, &[from_step("values", Kind::List)]).with_dynamic_inputs().built(|call| {
        let results = for_each(call)?;
        give(call, results)
    }),
    ActorType::new("Filter", EACH, &[from_step("values", Kind::List)]).with_dynamic_inputs().built(|call| {
        let (results, values) = (for_each(call)?, call.input("values"));
        let index = call.variable(Purpose::Parameter("position"));
        give(call, text!("filter({values}, (_, {index}) => {results}[{index}])"))
    }),
];

fn inner_flow(call: &mut Call<'_, '_, '_>) -> Built {
    let (name, mut arguments) = (flow_name(call)?, call.dynamic());
    if matches!(call.actor.role, Role::Handler(_)) && call.actor.input(errors::PORT).is_none() {
        arguments.push((errors::PORT.into(), errors::description(call)));
    }
    let into = call.variable(Purpose::Actor(call.position));
    let step = invoke_flow(call, &name, arguments, into)?;
    call.add_own(step);
    Ok(())
}

/// The id of the flow to call.
fn flow_name(call: &mut Call<'_, '_, '_>) -> Result<Term, Text> {
    match (call.actor.fixed(FLOW_NAME.name).and_then(flow_id), call.input(FLOW_NAME.name)) {
        (Some(id), _) => Ok(Term::of(id)),
        (None, name) if name.constant.is_some() => Err("it names no flow".into()),
        (None, name) => Ok(Term::new(text!(r"replacePattern({name}, '\.flow$', '')"), Kind::Text)),
    }
}

/// A step that gives a flow these arguments and no others, and keeps all its outputs in `into`.
pub(super) fn invoke_flow(
    call: &mut Call<'_, '_, '_>,
    id: &Term,
    mut arguments: Vec<(Text, Term)>,
    into: Text,
) -> Result<Step, Text> {
    let mut output = vec![("$".into(), into)];
    let (service, shares_session) = match id.as_text().map(Text::from) {
        // It would be taken for a built-in service, or for a path.
        Some(id) if id.contains([':', '/']) => return Err(text!("`{id}` is not the name of a flow")),
        Some(id) => {
            if let Some(callee) = call.flow.project.callee(&id) {
                arguments.retain(|(name, _)| callee.has_open_inputs || callee.inputs.contains(name));
                // Weir would take those that are left out from the caller's own arguments.
                let left_out =
                    callee.inputs.iter().filter(|name| arguments.iter().all(|(given, _)| given != *name));
                arguments.extend(left_out.map(|name| (name.clone(), Term::null())).collect::<Vec<_>>());
            }
            (escaped(&id), call.flow.project.callee_needs_session(&id))
        }
        None => (call::template(id, call.span).value, call.flow.has_session),
    };
    if shares_session {
        arguments.retain(|(name, _)| name != fabric::SESSION);
        arguments.push((fabric::SESSION.into(), Term::any(fabric::SESSION)));
        output.push((fabric::SESSION.into(), fabric::SESSION.into()));
    }
    let is_missing = id.as_text().is_some_and(|id| call.flow.project.callee(&id.into()).is_none());
    call.work.may_be_unsupported = true;
    Ok(Step::new(
        Invoke { optional: is_missing, ..call::invoke(service, arguments, Some(output), call.span) },
        call.span,
    ))
}

/// Adds the loop that runs the script or the flow for each element, and gives the variable with the results.
fn for_each(call: &mut Call<'_, '_, '_>) -> Result<Text, Text> {
    let (element, answer) =
        (call.variable(Purpose::Parameter("element")), call.variable(Purpose::Shared("answer")));
    let mut arguments = call.dynamic();
    arguments.retain(|(name, _)| name != ELEMENT);
    arguments.push((ELEMENT.into(), Term::any(&element)));
    let (step, result) = match flow_name(call) {
        Ok(name) => {
            let callee = name.as_text().and_then(|name| call.flow.project.callee(&name.into()));
            let outputs = callee.iter().flat_map(|callee| &callee.outputs);
            let chosen = outputs.min_by_key(|output| !matches!(output.as_str(), "value" | "result"));
            let result =
                chosen.map_or_else(|| text!("first(values({answer}))"), |output| member(&answer, output));
            (invoke_flow(call, &name, arguments, answer)?, result)
        }
        Err(_) => (script::step(call, arguments, &answer)?, answer),
    };
    let (results, span) = (call.variable(Purpose::Shared("answers")), call.span);
    let each = Loop {
        items: call.input("values").or(Term::of(Vec::new())).to_node(span),
        item: Name::new(element, span),
        collect: Some(Collect { value: Term::any(result).to_node(span), into: Name::new(&results, span) }),
        steps: vec![step],
        ..Default::default()
    };
    call.add(Step::new(each, span));
    Ok(results)
}

fn give(call: &mut Call<'_, '_, '_>, values: Text) -> Built {
    let (place, values) = (call.place("values"), Term::new(values, Kind::List));
    call.note_output("values", &values);
    call.add_own(assign([(place, values)], call.span));
    Ok(())
}
