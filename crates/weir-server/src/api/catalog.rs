//! What flows can be made of, from the declarations, for an editor to make its forms and completions from.

use weir_expr::{Context, functions};
use weir_model::step::{Common, Pacing, TYPES};
use weir_model::{Flow, Input, Member, Outline, Service, Shape};
use weir_value::{List, Value, object, text};

use super::{Call, ok};
use crate::problem::Result;
use crate::views;

pub(super) fn get(call: &Call<'_>) -> Result {
    let step = |(name, outline): &(&str, &Outline)| {
        object! {"type" => *name, "description" => outline.description(), "members" => members(outline)}
    };
    let function = |function: &weir_expr::Function| {
        object! {"name" => function.name(), "signature" => function.signature, "summary" => function.summary}
    };
    let site = call.app.site();
    ok(&object! {
        "editing" => call.app.allows_editing,
        "flow" => members(Flow::OUTLINE),
        "common" => members(Common::OUTLINE),
        "component" => members(Pacing::OUTLINE),
        "steps" => TYPES.iter().map(step).collect::<List>(),
        "services" => weir_services::SERVICES.iter().copied().chain(site.deployment.apis.operations()).map(service).collect::<List>(),
        "functions" => functions::all().map(function).collect::<List>(),
        "context" => context(&site.deployment.settings.vars()),
    })
}

fn members(outline: &Outline) -> List {
    let member = |member: &Member| {
        object! {
            "key" => member.key,
            "required" => member.required,
            "description" => member.description(),
            "shape" => shape(&(member.shape)()),
        }
    };
    outline.members.iter().map(member).collect()
}

fn shape(accepted: &Shape) -> Value {
    let (kind, parts) = match accepted {
        Shape::Data | Shape::Tagged(_) | Shape::Given => ("data", Value::Null),
        Shape::Text => ("text", Value::Null),
        Shape::Template => ("template", Value::Null),
        Shape::Expression => ("expression", Value::Null),
        Shape::Flag => ("flag", Value::Null),
        Shape::Number => ("number", Value::Null),
        Shape::Count => ("count", Value::Null),
        Shape::Duration => ("duration", Value::Null),
        Shape::Step => ("step", Value::Null),
        Shape::Component => ("component", Value::Null),
        Shape::Choice(words) => ("choice", object! {"words" => words.iter().copied().collect::<List>()}),
        Shape::List(item) => ("list", object! {"item" => shape(item)}),
        Shape::Entries(item) => ("entries", object! {"item" => shape(item)}),
        Shape::Record(outline) => ("record", object! {"members" => members(outline)}),
        Shape::Either(shapes) => ("either", object! {"shapes" => shapes.iter().map(shape).collect::<List>()}),
    };
    views::joined(object! {"kind" => kind}, parts)
}

fn service(service: &Service) -> Value {
    let input = |input: &Input| {
        object! {
            "name" => input.name,
            "type" => input.kind.name(),
            "summary" => input.summary,
            "optional" => !input.required,
            "automatic" => input.automatic,
            "connections" => input.connection_types.iter().copied().collect::<List>(),
        }
    };
    let results =
        service.results.iter().map(|result| object! {"name" => result.name, "summary" => result.summary});
    object! {
        "name" => service.name,
        "summary" => service.summary,
        "inputs" => service.inputs.iter().map(input).collect::<List>(),
        "results" => results.collect::<List>(),
    }
}

/// The paths that start with `$$`.
fn context(vars: &Value) -> List {
    let paths = |part: Context| {
        let vars =
            vars.as_object().filter(|_| part == Context::Vars).into_iter().flat_map(|vars| vars.keys());
        let members =
            part.members().unwrap_or_default().iter().copied().chain(vars.map(|name| name.as_str()));
        let root = text!("$$.{}", part.name());
        members.map(move |member| text!("$$.{}.{member}", part.name())).chain([root])
    };
    Context::ALL.into_iter().flat_map(paths).collect()
}
