//! The OpenAPI document of a project's own routes.

use hyper::Method;
use weir_model::{Access, Declared, Entries, Respond, Type};
use weir_services::connection::Connections;
use weir_value::{List, Object, Text, Value, object, text};

use super::Route;
use crate::access;
use crate::response::JSON;

const SCHEMES: &str = "securitySchemes";

/// `components` are those of the API's own document, which has the token and the problems.
pub(crate) fn document(routes: &[Route], components: Value, connections: &Connections) -> Value {
    let (mut paths, mut components) = (Object::new(), components.as_object().cloned().unwrap_or_default());
    let mut schemes = components.get(SCHEMES).and_then(Value::as_object).cloned().unwrap_or_default();
    for route in routes {
        if let Access::Connection(name) = &route.access
            && let Ok((proof, _)) = connections.proof_for(name)
        {
            schemes.insert(scheme_name(name), access::security_scheme(&proof));
        }
        let pattern = route.pattern();
        let mut methods = paths.get(&pattern).and_then(Value::as_object).cloned().unwrap_or_default();
        methods.insert(route.method().as_str().to_lowercase(), operation(route));
        paths.insert(pattern, methods);
    }
    components.insert(SCHEMES, schemes);
    let info = object! {"title" => "The routes of the project", "version" => "1"};
    object! {"openapi" => "3.1.0", "info" => info, "paths" => paths, "components" => components}
}

fn operation(route: &Route) -> Value {
    let flow = &route.version.file().flow;
    let in_path: Vec<_> = route.trigger().route_parameters().collect();
    let others = flow.pipeline.input.as_ref().map(|declared| {
        declared.iter().filter(|(name, _)| !in_path.contains(&name.as_str())).cloned().collect::<Entries<_>>()
    });
    let has_body = !matches!(route.method(), Method::GET | Method::DELETE);

    let mut parameters = Vec::new();
    for name in in_path {
        let kind = route.wanted().kind_of(name).filter(|kind| *kind != Type::Any).unwrap_or(Type::Text);
        parameters.push(parameter(name, "path", Declared { kind, optional: false }));
    }
    let in_query = others.iter().filter(|_| !has_body).flat_map(|others| others.iter());
    parameters.extend(in_query.map(|(name, declared)| parameter(name, "query", *declared)));

    let security = match &route.access {
        Access::Public => vec![],
        Access::Token => vec![object! {"token" => List::new()}],
        Access::Connection(name) => vec![Object::from_iter([(scheme_name(name), List::new())]).into()],
    };
    let mut operation = Object::from_iter([
        ("operationId", Value::from(operation_id(route))),
        ("summary", route.version.flow_id().into()),
        ("security", security.into()),
        ("parameters", parameters.into()),
        ("responses", responses(route)),
    ]);
    if let Some(description) = &flow.description {
        operation.insert("description", &description.value);
    }
    if has_body {
        let is_required = others.iter().flat_map(|others| others.iter()).any(|(_, field)| !field.optional);
        let media = object! {"schema" => fields(others.as_ref())};
        let content = object! {JSON => &media, "application/x-www-form-urlencoded" => media};
        operation.insert("requestBody", object! {"required" => is_required, "content" => content});
    }
    operation.into()
}

fn scheme_name(connection: &str) -> Text {
    text!("connection.{connection}")
}

fn operation_id(route: &Route) -> Text {
    match route.position {
        0 => route.version.flow_id().clone(),
        position => text!("{}#{}", route.version.flow_id(), position + 1),
    }
}

fn responses(route: &Route) -> Value {
    let answer = |description: &str, schema: Value| {
        object! {"description" => description, "content" => object! {JSON => object! {"schema" => schema}}}
    };
    let (status, answer) = match route.trigger().respond {
        Respond::Accepted => {
            ("202", answer("The run is recorded.", object! {"$ref" => "#/components/schemas/Accepted"}))
        }
        Respond::Output => {
            let output = fields(route.version.file().flow.pipeline.output.as_ref());
            ("200", answer("The flow's output, unless a `reply` step answers first.", output))
        }
    };
    object! {status => answer, "default" => object! {"$ref" => "#/components/responses/Problem"}}
}

fn parameter(name: &str, place: &str, declared: Declared) -> Value {
    let schema = schema(Declared { optional: false, ..declared });
    object! {"name" => name, "in" => place, "required" => !declared.optional, "schema" => schema}
}

/// With nothing declared, anything goes.
fn fields(declared: Option<&Entries<Declared>>) -> Value {
    let Some(declared) = declared else { return object! {} };
    let properties: Object = declared.iter().map(|(name, field)| (&name.value, schema(*field))).collect();
    let required = declared.iter().filter(|(_, field)| !field.optional).map(|(name, _)| &name.value);
    object! {"type" => "object", "properties" => properties, "required" => required.collect::<List>()}
}

fn schema(Declared { kind, optional }: Declared) -> Value {
    let name = match kind {
        Type::Any => return object! {},
        Type::Text | Type::Bytes => "string",
        Type::Integer => "integer",
        Type::Number | Type::Boolean | Type::Object | Type::List => kind.name(),
    };
    object! {"type" => if optional { List::from_iter([name, "null"]).into() } else { Value::from(name) }}
}
